-- Finds pairs of active nodes that are joined by `contradicts`.
create or replace view jarvis.contradiction with (security_invoker = true) as
select distinct on (least(node.id, other.id), greatest(node.id, other.id), node.project_id)
    node.workspace_id,
    node.project_id,
    'error' as severity,
    node.name as subject,
    (
        select min(link.line) from jarvis.links as link
        where link.memory_id = node.id and link.target_id = other.id
    ) as line,
    format(
        'contradicts %s, and both are active', jarvis.label(other.id, node.project_id)
    ) as detail,
    'Let one supersede the other, or reword them so that both can hold.' as remedy
from jarvis.edges as edge
inner join jarvis.nodes as node on edge.from_id = node.id
inner join jarvis.nodes as other on edge.to_id = other.id
where
    edge.relation = 'contradicts' and node.status = 'active' and other.status = 'active'
    and not array[node.id, other.id] && (select jarvis.retired_ids())
order by least(node.id, other.id), greatest(node.id, other.id), node.project_id, node.id;

grant select on jarvis.contradiction to jarvis_reader;
