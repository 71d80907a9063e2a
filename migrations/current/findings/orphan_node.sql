-- Finds imported nodes that have no edge. Memories are left out, since a memory is useful without
-- any link.
create or replace view jarvis.orphan_node with (security_invoker = true) as
select
    node.workspace_id,
    node.project_id,
    'warning' as severity,
    node.name as subject,
    null::integer as line,
    format('this %s has no edge', node.kind) as detail,
    'Link to it from a memory, or import it with "removed": true.' as remedy
from jarvis.nodes as node
where
    node.source_id is null
    and not exists (
        select 1 from jarvis.edges as edge
        where edge.from_id = node.id
    )
    and not exists (
        select 1 from jarvis.edges as edge
        where edge.to_id = node.id
    );

grant select on jarvis.orphan_node to jarvis_reader;
