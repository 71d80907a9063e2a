-- Search finds an imported node by its aliases, and fewer links are reported as dangling.

create index names_imported_terms on jarvis.names using gin (jarvis.terms_of(name))
with (fastupdate = off) where form = 6;

-- BEGIN copied from migrations/current/. `make migration` rewrites this part.

-- migrations/current/findings/cites_retired.sql
-- Whether an accepted record's link to a retired one is history, which nobody should rewrite. It is
-- not if the retired record had a successor already, as their numbers show.
create or replace function jarvis.cites_as_history(citing bigint, cited bigint) returns boolean
language plpgsql stable as $$
begin
    return exists (
        select from jarvis.memories as record
        where record.id = citing and record.status = 'active' and record.adr_number ~ '^\d+$'
            and not exists (
                select from jarvis.memories as successor
                where successor.id = any(array(select jarvis.successors(cited)))
                    and lpad(successor.adr_number, 20, '0') < lpad(record.adr_number, 20, '0')));
end;
$$;

create or replace function jarvis.cites_a_successor(citing bigint, cited bigint) returns boolean
language plpgsql stable as $$
declare
    later constant bigint[] := array(select jarvis.successors(cited));
begin
    return exists (select from jarvis.edges where from_id = citing and to_id = any(later));
end;
$$;

-- Finds live nodes that link to a retired one, and not to its successor as well. Premises are left
-- to stale_premise, which reports them as errors.
create or replace view jarvis.cites_retired with (security_invoker = true) as
select distinct on (edge.from_id, edge.to_id)
    node.workspace_id,
    node.project_id,
    'warning' as severity,
    node.name as subject,
    (
        select min(link.line) from jarvis.links as link
        where link.memory_id = node.id and link.target_id = edge.to_id
    ) as line,
    format(
        'links to %s, which %s',
        jarvis.label(edge.to_id, node.project_id), jarvis.fate(edge.to_id, node.project_id)
    ) as detail,
    'Link to what is in force now, unless the history is the point.' as remedy
from jarvis.citations(jarvis.retired_ids()) as edge
cross join lateral jarvis.node(edge.from_id) as node
where
    jarvis.retired_as(node.id) is null
    and node.id not in (select jarvis.successors(edge.to_id))
    and not jarvis.cites_as_history(node.id, edge.to_id)
    and not jarvis.cites_a_successor(node.id, edge.to_id)
order by edge.from_id, edge.to_id;

grant execute on function
jarvis.node, jarvis.citations, jarvis.cites_as_history, jarvis.cites_a_successor
to jarvis_reader;

-- migrations/current/findings/dangling_link.sql
-- Whether a link is a Markdown link to a page outside the source's folders, or excluded from them.
-- Such a link is not meant to reach a memory, so it is not reported as dangling.
create or replace function jarvis.leaves_source(link jarvis.links, source jarvis.sources)
returns boolean
language sql stable
begin atomic
    select
        (link).relation = 'mentions' and (link).target ~* '\.(md|mdc|html)$'
        and (link).path is not null and (
            starts_with((link).path, '../') or (
                (source).kind = 'git' and not exists (
                    select 1 from jsonb_array_elements_text((source).folders) as folder
                    where folder = '.' or starts_with((link).path, folder || '/')
                )
            ) or exists (
                select 1 from jsonb_array_elements_text(nullif((source).exclusions, 'null')) as glob
                where jarvis.covers_subject(glob, (link).path)
            )
        );
end;

-- migrations/current/search/imports.sql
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
begin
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
        where (n.terms && wanted or n.id = any(by_alias)) and n.project_id = any(projects)
            and (n.source_id is null or n.source_id = any(sources))
            and not listed @> jsonb_build_array(jsonb_build_object('id', n.id))
        order by score desc, n.id limit enough) as best
    cross join jarvis.cards(array[best.id]) as shown
    where jarvis.in_module(shown.card ->> 'module', in_use);
end;
$$;

-- END copied from migrations/current/.
