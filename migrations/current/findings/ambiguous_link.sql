-- Finds links whose target matches more than one node.
create or replace view jarvis.ambiguous_link with (security_invoker = true) as
select
    node.workspace_id,
    node.project_id,
    'warning' as severity,
    node.name as subject,
    link.line,
    format('line %s links to "%s", which could be %s', link.line, link.target, (
        select string_agg(jarvis.label(id, node.project_id), ' or ' order by id)
        from unnest(link.matches[1:5]) as id
    )) as detail,
    'Link by path. Until then the link leads nowhere.' as remedy
from jarvis.links as link
-- Without statistics, as after a first sync, a plain join would start from every node.
cross join
    lateral (
        select * from jarvis.nodes
        where id = link.memory_id
        limit 1 -- noqa: AM09
    ) as node
where cardinality(link.matches) > 1;

grant select on jarvis.ambiguous_link to jarvis_reader;
