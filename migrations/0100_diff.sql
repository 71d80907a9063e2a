-- BEGIN copied from migrations/current/. `make migration` rewrites this part.

-- migrations/current/diff/akin.sql
create or replace function jarvis.gist(memory jarvis.memories) returns text
language sql immutable
return left(coalesce(
    case when (memory).kind = 'decision' then jarvis.what_was_decided((memory).body) end,
    (memory).description
), 500);

-- The terms of a memory's title and gist as a vector of length 1. A rare term weighs more, and one
-- in the title double. A few memories cannot show that a term is rare, so ten more are assumed.
create or replace function jarvis.gist_vector(memory jarvis.memories, corpus jarvis.corpus)
returns table (term text, weight double precision)
language plpgsql stable as $$
declare
    titled constant text[] := jarvis.terms_of(left(memory.title, 300));
begin
    return query
    select weighed.term, weighed.weight / sqrt(sum(weighed.weight ^ 2) over ())
    from (
        select own.term, case when own.term = any(titled) then 2 else 1 end
            * ln((corpus.memories + 10) / (known.memories + 0.5)::float) as weight
        from (select distinct unnest(titled || jarvis.terms_of(jarvis.gist(memory)))) as own (term),
            jarvis.seek(corpus, own.term, false, 1) as known
        where own.term !~ '^(adr)?[0-9]*$') as weighed;
end;
$$;

-- At most three live memories, the most alike first, other than those at the `new` paths of its own
-- source and those to which it states a relation. SECURITY DEFINER, as api.search is, for the index.
create or replace function jarvis.akin(memory bigint, new text[]) returns bigint[]
language plpgsql stable security definer set search_path = pg_catalog, pg_temp set jit = off as $$
declare
    least_alike constant double precision := 0.27;
    visible constant bigint[] := jarvis.visible_sources();
    own jarvis.memories;
    project text;
    corpus jarvis.corpus;
begin
    select * into own from jarvis.memories where id = memory and source_id = any(visible);
    select name into strict project from jarvis.projects where id = own.project_id;
    corpus := jarvis.corpus_of(array[own.source_id], '{}');
    return array(
        with mine as materialized (select * from jarvis.gist_vector(own, corpus))
        select other.id
        from jsonb_array_elements(api.search(own.title || ' ' || jarvis.gist(own), project, 15)) as hit
        cross join lateral (
            select m as memory, m.id from jarvis.memories as m
            where m.id = case when jsonb_typeof(hit -> 'id') = 'number' then (hit -> 'id')::bigint end
                and (m.source_id <> own.source_id or m.path <> all(new))
                and (select shared from jarvis.sources where id = m.source_id)
                and not jarvis.is_retired(hit ->> 'status')
                and not exists (
                    select from jarvis.edges
                    where relation <> 'mentions'
                        and (from_id, to_id) in ((own.id, m.id), (m.id, own.id)))
            offset 0) as other
        cross join lateral (
            select sum(mine.weight * theirs.weight) as likeness, count(*) as terms
            from jarvis.gist_vector(other.memory, corpus) as theirs inner join mine using (term)
        ) as shared
        where shared.likeness >= least_alike and shared.terms > 1
        order by shared.likeness desc, other.id limit 3);
end;
$$;

grant execute on function jarvis.akin to jarvis_writer;

-- migrations/current/diff/bearing.sql
create or replace function jarvis.is_near(spans jsonb, line integer, reach integer) returns boolean
language sql immutable
return exists (
    select from jsonb_array_elements(spans) as span
    where line between (span -> 0)::integer - reach and (span -> 1)::integer + reach
);

-- The memories that the changed code cites. A file that cites many has a part for each, so there
-- only a citation near the change counts. A page of prose is no code.
create or replace function jarvis.cited_at(source bigint, touched jsonb)
returns table (memory_id bigint, path text)
language plpgsql stable as $$
declare
    files constant text[] := array(
        select file from jsonb_object_keys(touched) as file where file !~* '\.(mdx?|rst|txt|adoc)$');
    cited constant bigint[] := array(
        with citation as materialized (
            select * from jarvis.code_citations as c where c.source_id = source and c.path = any(files)
        )
        select record.memory_id from jarvis.records_of(source) as record
        where (record.series, record.number) in (select series, number from citation)
        union
        select m.id from jarvis.memories as m
        where m.source_id = source and not m.deleted
            and m.path = any(array(select cited_path from citation)));
begin
    return query
    with line as materialized (
        select * from jarvis.citing_lines(source, cited) as citing
        where citing.path = any(files) and citing.sense = 'plain'
    ),
    file as (select line.path, count(distinct line.memory_id) as records from line group by 1)
    select distinct line.memory_id, line.path from line inner join file using (path)
    where file.records <= 2 or jarvis.is_near(touched -> line.path, line.line, 10);
end;
$$;

-- The memories that are anchored to a changed file, or that name it. A file that many memories name
-- is a landmark, and a memory that names many files is an overview; neither says much.
create or replace function jarvis.naming(source bigint, touched jsonb)
returns table (memory_id bigint, path text, because text)
language plpgsql stable as $$
begin
    return query
    select mention.memory_id, file, 'anchor'
    from jsonb_object_keys(touched) as file, string_to_array(file, '/') as names,
        generate_series(1, cardinality(names)) as depth, jarvis.code_mentions as mention
    where mention.source_id = source and mention.form = 'anchor'
        and mention.path = array_to_string(names[:depth], '/')
    union
    select named.id, file, 'named'
    from jsonb_object_keys(touched) as file
    cross join lateral (
        select array_agg(distinct mention.memory_id) as ids from jarvis.code_mentions as mention
        where mention.source_id = source and mention.path = file and mention.form in ('text', 'link')
    ) as naming
    cross join unnest(naming.ids) as named (id)
    where cardinality(naming.ids) <= 2 and file !~* '\.(mdx?|rst|txt|adoc)$' and 10 >= (
        select count(distinct mention.path) from jarvis.code_mentions as mention
        where mention.memory_id = named.id and mention.is_there);
end;
$$;

-- Each memory in force that bears on a changed file, or that has globs which may. The caller
-- matches those, as the hooks do. A retired memory gives its place to its successors.
create or replace function jarvis.bearing_on(home jarvis.projects, source bigint, touched jsonb)
returns jsonb
language plpgsql stable as $$
declare
    projects constant bigint[] := jarvis.scope(home.name, false);
    rules constant bigint[] := jarvis.rule_ids(home);
    shared_sources constant bigint[] := array(select id from jarvis.sources where shared);
begin
    return to_jsonb(array(
        with tie as (
            select memory_id, path, 'cited' as because from jarvis.cited_at(source, touched)
            union all
            select * from jarvis.naming(source, touched)
            union all
            select m.id, null, null from jarvis.memories as m
            where not m.deleted and (
                m.project_id = any(projects) and m.paths <> '{}'
                or m.id = any(rules) and m.guards ?| '{deny_paths,ask_paths}')
        ),
        tied as materialized (
            select in_force.id, coalesce(jsonb_agg(jsonb_build_object('file', path, 'because', because))
                filter (where path is not null), '[]') as ties
            from tie
            cross join lateral (
                select memory_id
                union
                select jarvis.successors(memory_id) where because = 'cited') as in_force (id)
            group by in_force.id
        )
        select jsonb_build_object(
            'memory', cards.card, 'ties', tied.ties,
            'guards', case when tied.id = any(rules) then m.guards else '{}' end)
        from tied
        inner join jarvis.cards(array(select id from tied)) as cards on tied.id = cards.node_id
        cross join lateral (select * from jarvis.memories where id = tied.id limit 1) as m
        where not jarvis.is_retired(cards.card ->> 'status') and m.source_id = any(shared_sources)));
end;
$$;

grant execute on function
jarvis.is_near, jarvis.cited_at, jarvis.naming, jarvis.bearing_on to jarvis_writer;

-- migrations/current/diff/changes.sql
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
    select held and not is_hard, format('no longer arrives at "%s"', glob)
    from jarvis.globs_only_in(was -> 'paths', now -> 'paths') as glob where holds
    union all
    select false, format('arrives at "%s"', glob)
    from jarvis.globs_only_in(now -> 'paths', was -> 'paths') as glob where holds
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
        cross join lateral (
            select nullif(bool_or(loosens), false) as loosens,
                array_agg(reason order by not loosens, ordinality) as reasons
            from jarvis.reasons(was.value, now.value) with ordinality
            where (was.value -> 'blob', was.value -> 'path', was.value -> 'status')
                is distinct from (now.value -> 'blob', now.value -> 'path', now.value -> 'status')
        ) as said
        cross join lateral (
            select case
                when was.value is null then 'added'
                when now.value is null then 'deleted'
                when jarvis.is_retired(now.value ->> 'status')
                    and not jarvis.is_retired(was.value ->> 'status') then 'retired'
                when said.loosens then 'loosened'
                when was.value -> 'blob' <> now.value -> 'blob'
                    or was.value -> 'status' <> now.value -> 'status' then 'updated'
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

-- migrations/current/diff/diff.sql
-- A project as it would be after a publish, which is given as {steps, finish, touched}. Each memory
-- whose path is not among the `known` gets its `related` ones.
create or replace function jarvis.outlook(project text, side jsonb, known jsonb) returns jsonb
language plpgsql as $$
declare
    most_compared constant integer := 100;  -- more new memories than this are an import
    home constant jarvis.projects := jarvis.project(project);
    source constant jarvis.sources := jarvis.repository(project);
    new text[];
    seen jsonb;
begin
    begin
        perform api.publish(project, source.generation, side -> 'steps', finish => side -> 'finish');
        new := array(
            select path from jarvis.memories
            where source_id = source.id and not deleted and not known ? path);
        select jsonb_build_object(
            'findings', api.check(all_projects => true),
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

-- What makes a finding the same one after its line has moved, a file has been renamed, or more has
-- happened to the thing that it is about.
create or replace function jarvis.finding_key(finding jsonb, renames jsonb) returns text
language sql immutable
return concat_ws(
    e'\n', finding ->> 'check', finding ->> 'project',
    coalesce(renames ->> (finding ->> 'subject'), finding ->> 'subject'),
    (
        select string_agg(coalesce(renames ->> word, word), ' ' order by place)
        from regexp_split_to_table(
            regexp_replace(finding ->> 'detail', '\mline [0-9]+|, which .*', '', 'g'), ',? '
        ) with ordinality as part (word, place)
    )
);

-- The findings that only `after` has. Where there are more of one sort than before, those on
-- `touched` lines are the new ones.
create or replace function jarvis.added_findings(
    before jsonb, after jsonb, renames jsonb, touched jsonb
) returns jsonb
language plpgsql immutable as $$
begin
    return to_jsonb(array(
        with earlier as (
            select jarvis.finding_key(finding, renames) as key, count(*) as times
            from jsonb_array_elements(before) as finding group by 1
        ),
        later as (
            select finding, place, key, row_number() over (
                partition by key
                order by jarvis.is_near(
                    touched -> (finding ->> 'subject'), (finding ->> 'line')::integer, 0), place
            ) as nth
            from jsonb_array_elements(after) with ordinality as listed (finding, place),
                jarvis.finding_key(finding, '{}') as key
        )
        select finding from later left join earlier using (key)
        where nth > coalesce(times, 0) order by place));
end;
$$;

-- Like api.preview, this runs with the caller's rights.
create or replace function api.diff(
    project text, unmerged jsonb, merged jsonb, renames jsonb default '{}'
) returns jsonb
language plpgsql set jit = off as $$
declare
    before constant jsonb := jarvis.outlook(project, unmerged, null);
    after constant jsonb := jarvis.outlook(project, merged, (
        select coalesce(jsonb_object_agg(name, true), '{}')
        from jsonb_object_keys(before -> 'memories') as path,
            unnest(array[path, renames ->> path]) as name
        where name is not null));
begin
    return jsonb_build_object(
        'changes', jarvis.changes_between(before -> 'memories', after -> 'memories', renames),
        'findings', jarvis.compared(project, '[]', jarvis.added_findings(
            before -> 'findings', after -> 'findings', renames, merged -> 'touched')),
        'bearing', (after -> 'bearing') || (before -> 'bearing'),
        'is_import', after -> 'is_import');
end;
$$;
comment on function api.diff is
'Compares the project as it would be after two publishes, each given as {steps, finish, touched}: '
'the memories that change, the new findings, and what bears on the touched lines. Nothing is stored.';

grant execute on function
jarvis.outlook, jarvis.finding_key, jarvis.added_findings, api.diff to jarvis_writer;

-- END copied from migrations/current/.
