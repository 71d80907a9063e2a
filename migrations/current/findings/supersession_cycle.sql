-- Finds nodes that replace themselves, directly or through their successors.
create or replace view jarvis.supersession_cycle with (security_invoker = true) as
select distinct on (node.id)
    node.workspace_id,
    node.project_id,
    'error' as severity,
    node.name as subject,
    null::integer as line,
    case
        when edge.from_id = edge.to_id then format('%s itself', edge.relation)
        else format(
            '%s %s, which in the end replaces it, so neither is in force',
            edge.relation, jarvis.label(edge.to_id, node.project_id)
        )
    end as detail,
    'Decide which one holds, and remove the statement that retires it.' as remedy
from jarvis.edges as edge
-- Without statistics, as after a first sync, a plain join would start from every node.
cross join
    lateral (
        select * from jarvis.nodes
        where id = edge.from_id
        limit 1 -- noqa: AM09
    ) as node
where
    edge.retires_as is not null and (
        edge.from_id = edge.to_id or (
            edge.to_id in (select jarvis.successors(edge.from_id))
            and edge.from_id in (select jarvis.successors(edge.to_id))
        )
    )
order by node.id, edge.to_id;

grant select on jarvis.supersession_cycle to jarvis_reader;
