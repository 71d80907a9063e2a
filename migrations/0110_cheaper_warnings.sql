-- A warning costs little to work out, and a diff checks other projects only if it can reach them.

drop function jarvis.code_faults_of(bigint);

-- BEGIN copied from migrations/current/. `make migration` rewrites this part.

-- migrations/current/code/warnings.sql
-- For each of these memories, a sentence on its first finding of `missing_code` or `code_changed`.
-- Every search and every start asks. So memories without one cost a single scan of a small index,
-- no later finding is worked out, and the sources are filtered here, and not by row policies.
create or replace function jarvis.code_warnings(ids bigint[]) returns jsonb
language plpgsql stable security definer set search_path = pg_catalog, pg_temp
set plan_cache_mode = force_generic_plan set enable_seqscan = off as $$
declare
    suspects constant jarvis.code_mentions[] := array(
        select mention from jarvis.code_mentions as mention
        where memory_id = any(ids) and (
            changed_in is not null or was_there or not is_there and form in ('link', 'anchor')));
    visible bigint[];
    accepting bigint[];
begin
    if cardinality(suspects) = 0 then
        return null;
    end if;
    visible := jarvis.visible_sources();
    accepting := array(
        select project_id from jarvis.sources
        where id = any(visible) and accept ?| '{missing_code,code_changed}');
    return (
        select jsonb_object_agg(suspect.memory_id, format(
            'May be out of date: it %s.', jarvis.clip(translate(first.detail, e'\n', ' '), 200)))
        from (
            select memory_id, array_agg(distinct line order by line) as lines from unnest(suspects)
            where source_id = any(visible) and form <> 'past' group by memory_id) as suspect
        cross join lateral (
            select on_line.detail
            from unnest(suspect.lines) as candidate (line)
            cross join lateral (
                select fault.detail from jarvis.code_faults as fault
                where fault.memory_id = suspect.memory_id and fault.line = candidate.line and not (
                    fault.project_id = any(accepting)
                    and jarvis.is_accepted(fault.project_id, fault.check_name, fault.subject))
                order by fault.detail limit 1) as on_line
            limit 1) as first);
end;
$$;

-- migrations/current/diff/changes.sql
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

-- migrations/current/diff/diff.sql
-- Whether a change to this project can give another a finding.
create or replace function jarvis.reaches_others(home jarvis.projects) returns boolean
language plpgsql stable as $$
declare
    own constant bigint[] := array(select id from jarvis.sources where project_id = home.id);
begin
    return home.is_global
        or exists (
            select from jarvis.links
            where workspace_id = home.workspace_id and (project_name = home.name) <> (source_id = any(own)))
        or exists (
            select from jarvis.edges where workspace_id = home.workspace_id and stated_by is null);
end;
$$;

-- A project as it would be after a publish, which is given as {steps, finish, touched}. Each memory
-- whose path is not among the `known` gets its `related` ones.
create or replace function jarvis.outlook(project text, side jsonb, known jsonb) returns jsonb
language plpgsql as $$
declare
    most_compared constant integer := 100;  -- more new memories than this are an import
    home constant jarvis.projects := jarvis.project(project);
    source constant jarvis.sources := jarvis.repository(project);
    is_reaching constant boolean := jarvis.reaches_others(home);  -- the same for both sides
    new text[];
    seen jsonb;
begin
    begin
        perform api.publish(project, source.generation, side -> 'steps', finish => side -> 'finish');
        new := array(
            select path from jarvis.memories
            where source_id = source.id and not deleted and not known ? path);
        select jsonb_build_object(
            'findings', api.check(project, all_projects => is_reaching),
            'bearing', jarvis.bearing_on(home, source.id, coalesce(side -> 'touched', '{}')),
            'is_import', cardinality(new) > most_compared,
            'memories', coalesce(jsonb_object_agg(m.path, cards.card || jsonb_build_object(
                'guards', m.guards, 'blob', m.blob
            ) || case when cardinality(new) <= most_compared and m.path = any(new) then (
                select jsonb_build_object('related', coalesce(jsonb_agg(card order by place), '[]'))
                from jarvis.akin(m.id, new) as ids,
                    unnest(ids) with ordinality as alike (node_id, place)
                inner join jarvis.cards(ids) using (node_id)
                where not jarvis.is_retired(cards.card ->> 'status')) else '{}' end), '{}'))
        into seen
        from jarvis.cards(array(
            select id from jarvis.memories where source_id = source.id and not deleted)) as cards
        cross join lateral (select * from jarvis.memories where id = cards.node_id limit 1) as m;
        raise sqlstate 'JV000';
    exception when sqlstate 'JV000' then null;
    end;
    return seen;
end;
$$;

grant execute on function
jarvis.reaches_others, jarvis.outlook, jarvis.finding_key, jarvis.added_findings, api.diff to jarvis_writer;

-- END copied from migrations/current/.
