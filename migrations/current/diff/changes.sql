-- What became of each memory between two states of a project, and whether it now holds less firmly.
-- Here a memory is its card, with `guards` and `blob` added.

-- The globs that are in the first list and not in the second.
create or replace function jarvis.globs_only_in(one jsonb, other jsonb) returns setof text
language sql immutable
begin atomic
    select glob from jsonb_array_elements_text(one) as glob
    where not coalesce(other ? glob, false);
end;

-- A sentence for each change to a hard rule's guards. A glob that was rewritten counts as one
-- removed and one added, since nothing says which of two globs covers more.
create or replace function jarvis.guard_changes(was jsonb, now jsonb)
returns table (loosens boolean, reason text)
language plpgsql immutable as $$
declare
    guarding constant text[] := '{deny_commands,ask_commands,deny_paths,ask_paths}';
begin
    return query
    with guard as (
        select sort, glob,
            case when was -> ('deny_' || sort) ? glob then 2
                when was -> ('ask_' || sort) ? glob then 1 else 0 end as had,
            case when now -> ('deny_' || sort) ? glob then 2
                when now -> ('ask_' || sort) ? glob then 1 else 0 end as has
        from (
            select distinct split_part(key, '_', 2) as sort, glob
            from unnest(guarding) as key, unnest(array[was, now]) as side,
                jsonb_array_elements_text(side -> key) as glob) as named
    )
    select has < had, format(
        case (had, has)
            when (2, 1) then 'asks about %s"%s", which it denied'
            when (1, 2) then 'denies %s"%s", which it asked about'
            when (2, 0) then 'no longer denies %s"%s"'
            when (1, 0) then 'no longer asks about %s"%s"'
            when (0, 2) then 'denies %s"%s"'
            else 'asks about %s"%s"'
        end, case sort when 'paths' then 'changes to ' end, glob)
    from guard where had <> has order by sort, glob;

    if not now ?| guarding then
        return;
    end if;
    -- Guards that are all new loosen nothing, however narrow they are.
    return query
    select was ?| guarding, format('lets "%s" pass (%s)', glob, key)
    from unnest('{except_commands,except_paths}'::text[]) as key,
        jarvis.globs_only_in(now -> key, was -> key) as glob
    union all
    select false, format('no longer lets "%s" pass (%s)', glob, key)
    from unnest('{except_commands,except_paths}'::text[]) as key,
        jarvis.globs_only_in(was -> key, now -> key) as glob
    union all
    select
        was ?| guarding and now ? key and not coalesce(now -> key @> (was -> key), false),
        format('%s is %s%s', key, coalesce(now ->> key, 'gone'), ', and was ' || (was ->> key))
    from unnest('{on_branches,released_in}'::text[]) as key
    where not coalesce(now -> key @> (was -> key) and now -> key <@ (was -> key), false)
        and (was ? key or now ? key);
end;
$$;

-- The guards that a memory enforces.
create or replace function jarvis.guards_in_force(memory jsonb) returns jsonb
language sql immutable
return case
    when memory @> '{"tier": "hard", "status": "active"}' then memory -> 'guards' else '{}'
end;

-- A sentence for each way in which agents meet a memory differently. Either side may be null.
create or replace function jarvis.reasons(was jsonb, now jsonb)
returns table (loosens boolean, reason text)
language plpgsql immutable as $$
declare
    held constant boolean := was ->> 'status' = 'active';
    holds constant boolean := now ->> 'status' = 'active';
    is_hard constant boolean := now ->> 'tier' = 'hard';
begin
    return query
    select coalesce(listed.loosens, false), listed.reason
    from (
        values
        (false, 'was ' || (was ->> 'path'), was -> 'path' <> now -> 'path'),
        (
            held, case when jarvis.is_retired(now ->> 'status')
                then rtrim(substr(now ->> 'warning', length('This ') + 1), '.')
                else format('is %s, and was %s', now ->> 'status', was ->> 'status') end,
            was -> 'status' <> now -> 'status'
        ),
        (
            held and array_position(jarvis.tiers(), now ->> 'tier')
                > array_position(jarvis.tiers(), was ->> 'tier'),
            format('is %s, and was %s', now ->> 'tier', was ->> 'tier'),
            was -> 'tier' <> now -> 'tier'
        ),
        (
            held and now ->> 'module' is not null,
            coalesce('belongs to module "' || (now ->> 'module') || '"', 'belongs to no module'),
            was -> 'module' <> now -> 'module' and holds
        )
    ) as listed (loosens, reason, applies)
    where applies
    union all
    -- A hard rule loads at startup, whatever its scope.
    select held and not is_hard, format('no longer arrives at "%s"', string_agg(glob, '", "'))
    from jarvis.globs_only_in(was -> 'paths', now -> 'paths') as glob where holds having count(*) > 0
    union all
    select false, format('arrives at "%s"', string_agg(glob, '", "'))
    from jarvis.globs_only_in(now -> 'paths', was -> 'paths') as glob where holds having count(*) > 0
    union all
    select * from jarvis.guard_changes(jarvis.guards_in_force(was), jarvis.guards_in_force(now));
end;
$$;

-- The memories that differ. Both states map paths to memories, and `renames` old paths to new ones.
create or replace function jarvis.changes_between(before jsonb, after jsonb, renames jsonb)
returns jsonb
language plpgsql immutable as $$
begin
    return to_jsonb(array(
        with was as (
            select case when after ? (renames ->> key) then renames ->> key else key end as path, value
            from jsonb_each(before)
        )
        select jsonb_build_object(
            'path', path, 'change', named.change, 'before', was.value - 'blob',
            'after', now.value - '{blob,id,related}'::text[] || jsonb_build_object('id', was.value -> 'id'),
            'loosens', coalesce(said.loosens, now.value is null and was.value ->> 'status' = 'active'),
            'reasons', coalesce(said.reasons, '{}'),
            'related', coalesce(now.value -> 'related', '[]'))
        from was
        full join jsonb_each(after) as now (path, value) using (path)
        -- Another file can retire a memory, and a symbolic link can change its scope.
        cross join lateral (
            select (was.value -> 'blob', was.value -> 'status', was.value -> 'paths')
                is distinct from (now.value -> 'blob', now.value -> 'status', now.value -> 'paths')
        ) as compared (is_updated)
        cross join lateral (
            select nullif(bool_or(loosens), false) as loosens,
                array_agg(reason order by not loosens, ordinality) as reasons
            from jarvis.reasons(was.value, now.value) with ordinality
            where is_updated or was.value -> 'path' <> now.value -> 'path'
        ) as said
        cross join lateral (
            select case
                when was.value is null then 'added'
                when now.value is null then 'deleted'
                when jarvis.is_retired(now.value ->> 'status')
                    and not jarvis.is_retired(was.value ->> 'status') then 'retired'
                when said.loosens then 'loosened'
                when is_updated then 'updated'
                when was.value ->> 'path' <> path then 'renamed'
            end as change) as named
        where named.change is not null
        order by path collate "C"));
end;
$$;

grant execute on function
jarvis.globs_only_in, jarvis.guard_changes, jarvis.guards_in_force, jarvis.reasons,
jarvis.changes_between
to jarvis_writer;
