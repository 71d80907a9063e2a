-- BEGIN copied from migrations/current/. `make migration` rewrites this part.

-- migrations/current/code/citations.sql
-- The lines that cite these memories of a source. A path outranks a number. Of several records with
-- one number, the nearest to the citing file is meant, and `rivals` are the others as near.
create or replace function jarvis.citing_lines(source bigint, ids bigint[])
returns table (memory_id bigint, path text, line integer, sense text, rivals bigint[])
language plpgsql stable set jit = off as $$
begin
    return query
    with record as materialized (
        select * from jarvis.records_of(source)
        union all
        select null, own.path collate "default", own.series, own.number
        from jarvis.code_citations as own
        -- A heading in a longer document may only sum a record up, so it is no rival.
        where own.source_id = source and own.sense = 'self' and own.line = 0
    ),
    wanted as materialized (
        select r.*, array(
            select jsonb_build_object('id', rival.memory_id, 'path', rival.path)
            from record as rival
            where (rival.series, rival.number) = (r.series, r.number) and rival.path <> r.path
        ) as namesakes
        from record as r where r.memory_id = any(ids)
    )
    select m.id, c.path collate "default", c.line, c.sense, '{}'::bigint[]
    from jarvis.memories as m
    cross join lateral (
        select * from jarvis.code_citations as c
        where c.source_id = source and c.cited_path = m.path offset 0) as c
    where m.id = any(ids) and m.source_id = source and not m.deleted and c.sense <> 'foreign'
    union
    select wanted.memory_id, c.path collate "default", c.line, c.sense, coalesce(near.tied, '{}')
    from wanted
    cross join lateral (
        select * from jarvis.code_citations as c
        where c.source_id = source and c.number = wanted.number offset 0) as c
    cross join lateral (
        select max(lead) as lead, array_agg(id) filter (where lead = 0 and id is not null) as tied
        from (
            select (namesake ->> 'id')::bigint as id,
                jarvis.shared_folders(c.path collate "default", namesake ->> 'path')
                - jarvis.shared_folders(c.path collate "default", wanted.path) as lead
            from unnest(wanted.namesakes) as namesake) as compared) as near
    where c.series = wanted.series and c.sense not in ('foreign', 'self')
        and coalesce(near.lead, 0) <= 0
        and (c.cited_path is null or not exists (
            select from jarvis.memories as named
            where named.source_id = source and named.path = c.cited_path and not named.deleted));
end;
$$;

-- Whether a file tells what once was, so that nobody should bring it up to date: a changelog, an
-- archived or dated document, a dated report, a log, or a numbered migration.
create or replace function jarvis.is_chronicle(path text) returns boolean
language sql immutable
return path ~* (
    '(^|/)(change[-_]?logs?|changes|history|news|release[-_]?notes)'
    || '([-_.][^/]*)?\.(mdx?|rst|txt|adoc)$|(^|/)(changelog|changes|history|news)$'
    || '|(^|/)(\.changesets?|changelogs?(\.d)?|release[-_]?notes|newsfragments)/'
    || '|(^|/)(_?archived?(/.*|[-_][^/]*)|(19|20)\d\d-[^/]*)\.(mdx?|rst|txt|adoc)$'
    || '|(19|20)\d\d-\d\d-\d\d[^/]*\.(mdx?|rst|txt|adoc|json|[ct]sv|html)$|\.(jsonl|ndjson|log)$'
    || '|(^|/)migrat(e|ions?)/(v\d+__|\d{3})[^/]*(/[^/]*)?$'
);

-- END copied from migrations/current/.
