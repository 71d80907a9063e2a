-- `diff` ties an anchor only to the code under it, and a preview checks only the projects that it
-- can affect.

drop function jarvis.naming;

-- BEGIN copied from migrations/current/. `make migration` rewrites this part.

-- migrations/current/diff/bearing.sql
create or replace function jarvis.is_prose(path text) returns boolean
language sql immutable
return path ~* '\.(mdx?|rst|txt|adoc)$';

-- The memories that the changed code cites. In a file that cites more than two, each citation is
-- about its own part of the file, so only those near a change count.
create or replace function jarvis.cited_at(source bigint, touched jsonb)
returns table (memory_id bigint, path text)
language plpgsql stable as $$
declare
    files constant text[] := array(
        select file from jsonb_object_keys(touched) as file where not jarvis.is_prose(file));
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

-- The memories that name a changed file, or have an anchor at it or at a folder above it. The
-- caller narrows an anchor to its glob or symbol. Naming a file says little if more than two
-- memories do, or if the memory names more than ten.
create or replace function jarvis.naming(source bigint, touched jsonb)
returns table (memory_id bigint, path text, because text, anchor text)
language plpgsql stable as $$
begin
    return query
    select mention.memory_id, file, 'anchor', mention.written
    from jsonb_object_keys(touched) as file, string_to_array(file, '/') as names,
        generate_series(0, cardinality(names)) as depth, jarvis.code_mentions as mention
    where mention.source_id = source and mention.form = 'anchor'
        and mention.path = case depth when 0 then '.' else array_to_string(names[:depth], '/') end
    union
    select named.id, file, 'named', null
    from jsonb_object_keys(touched) as file
    cross join lateral (
        select array_agg(distinct mention.memory_id) as ids from jarvis.code_mentions as mention
        where mention.source_id = source and mention.path = file and mention.form in ('text', 'link')
    ) as naming
    cross join unnest(naming.ids) as named (id)
    where cardinality(naming.ids) <= 2 and not jarvis.is_prose(file) and 10 >= (
        select count(distinct mention.path) from jarvis.code_mentions as mention
        where mention.memory_id = named.id and mention.is_there);
end;
$$;

-- Each live memory that is tied to a changed file, or has a scope or a path guard. The caller
-- matches those globs, as the hooks do. A citation of a retired memory counts for its successors.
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
            select memory_id, path, 'cited' as because, null as anchor
            from jarvis.cited_at(source, touched)
            union all
            select * from jarvis.naming(source, touched)
            union all
            select m.id, null, null, null from jarvis.memories as m
            where not m.deleted and (
                m.project_id = any(projects) and m.paths <> '{}'
                or m.id = any(rules) and m.guards ?| '{deny_paths,ask_paths}')
        ),
        tied as materialized (
            select in_force.id, coalesce(
                jsonb_agg(jsonb_build_object('file', path, 'because', because, 'anchor', anchor))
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
jarvis.is_near, jarvis.is_prose, jarvis.cited_at, jarvis.naming, jarvis.bearing_on
to jarvis_writer;

-- migrations/current/diff/changes.sql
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

-- migrations/current/diff/diff.sql
-- Whether a change to this project can give another one a finding: its rules load there, or a link
-- or an imported edge may lead here from there. Publishing this project cannot change the answer.
create or replace function jarvis.reaches_others(home jarvis.projects) returns boolean
language plpgsql stable as $$
declare
    own constant bigint[] := array(select id from jarvis.sources where project_id = home.id);
begin
    return home.is_global
        or exists (
            select from jarvis.links
            where workspace_id = home.workspace_id and project_name = home.name and source_id <> all(own))
        or exists (
            select from jarvis.edges where workspace_id = home.workspace_id and stated_by is null);
end;
$$;

-- A project as it would be after a publish, which is given as {steps, finish, touched}. `known` has
-- the other side's paths as its keys; each memory at any other path gets its `related` ones.
-- Raising JV000 rolls the publish back, and the variables keep their values.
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
            'findings', api.check(project, all_projects => jarvis.reaches_others(home)),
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

-- migrations/current/memories/preview.sql
-- api.preview runs with the caller's rights, so it returns only findings that the caller may see.
create or replace function api.preview(
    project text, steps jsonb, finish jsonb default null, name text default null
) returns jsonb
language plpgsql as $$
declare
    is_reaching constant boolean := jarvis.reaches_others(jarvis.project(project));
    before constant jsonb := api.check(project, name, is_reaching);
    after jsonb;
begin
    begin
        perform api.publish(
            project, (jarvis.repository(project)).generation, steps, finish => finish);
        after := api.check(project, name, is_reaching);
        raise sqlstate 'JV000';
    exception when sqlstate 'JV000' then null;
    end;
    return jarvis.compared(project, before, after);
end;
$$;

-- END copied from migrations/current/.
