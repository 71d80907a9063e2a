-- Finds the memories that bear on changed code. `touched` maps each path to its changed spans of
-- lines, as [first, last].

create or replace function jarvis.is_near(spans jsonb, line integer, reach integer) returns boolean
language sql immutable
return exists (
    select from jsonb_array_elements(spans) as span
    where line between (span -> 0)::integer - reach and (span -> 1)::integer + reach
);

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
