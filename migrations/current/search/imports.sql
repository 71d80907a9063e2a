-- Presents what `jarvis graph import` brought as search results: its nodes, and the observations
-- that it added to memories.

-- The text that is searched. A memory's own text is in the search index already.
create or replace function jarvis.imported_text(
    is_memory boolean, name text, title text, description text, observations text[]
) returns text
language sql immutable
return array_to_string(
    case when not is_memory then array[name, nullif(title, name), description] end || observations,
    e'\n'
);

-- Returns the nodes whose imported text or aliases match a query, scored as notes are. `listed`
-- holds the memories that search lists already.
create or replace function jarvis.matching_imports(
    projects bigint[], sources bigint[], sought jarvis.sought[], usual_bytes double precision,
    in_use text, listed jsonb, enough integer
) returns setof jsonb
language plpgsql stable set enable_bitmapscan = on as $$
declare
    wanted constant text[] := array(select term collate "default" from unnest(sought) where not weak);
    by_alias constant bigint[] := array(
        select node_id from jarvis.names
        where form = 6 and jarvis.terms_of(name) && wanted and project_id = any(projects));
    -- The project is tested later: here it would make Postgres list all of the project's nodes.
    matching constant bigint[] := by_alias || array(select id from jarvis.nodes where terms && wanted);
begin
    if matching = '{}' then
        return;
    end if;
    return query
    select jsonb_build_object('path', best.name, 'tier', 'soft', 'type', 'context', 'topic', best.name)
        || shown.card || jsonb_build_object(
            'imported', best.source_id is null, 'score', best.score::real,
            'snippet', jarvis.snippet(best.text, -1, sought))
    from (
        select n.id, n.name, n.source_id, imported.text,
            (0.5 + jarvis.saturated(1, octet_length(imported.text) / usual_bytes))
                * (select sum(weight) from unnest(sought) where term = any(n.terms || alias.terms))
                as score
        from jarvis.nodes as n,
            lateral (
                select array_agg(name) as names, jarvis.terms_of(string_agg(name, ' ')) as terms
                from jarvis.names
                where n.id = any(by_alias) and node_id = n.id and form = 6 and name <> n.name
            ) as alias,
            jarvis.imported_text(
                n.source_id is not null, n.name, n.title, n.description,
                alias.names || n.observations
            ) as imported (text)
        where n.id = any(matching) and n.project_id = any(projects)
            and (n.source_id is null or n.source_id = any(sources))
            and not listed @> jsonb_build_array(jsonb_build_object('id', n.id))
        order by score desc, n.id limit enough) as best
    cross join jarvis.cards(array[best.id]) as shown
    where jarvis.in_module(shown.card ->> 'module', in_use);
end;
$$;
