-- Finds live nodes that share a title or an alias. Two files that are titled only by their names,
-- such as Cart/total.md and Order/total.md, are not reported, as their folders tell them apart.
-- In jarvis.names, form 4 is a title, and form 6 a name or alias from an import.
create or replace view jarvis.duplicate_node with (security_invoker = true) as
-- Counting needs no sort, and leaves few names to look at.
with repeated as materialized (
    select project_id, key from jarvis.names
    where form in (4, 6)
    group by project_id, key
    having count(*) > 1
),

namesakes as materialized (
    select array_agg(distinct named.node_id) as ids, min(named.name) as name
    from repeated
    cross join
        lateral (
            select * from jarvis.names
            where key = repeated.key and project_id = repeated.project_id
            order by node_id
        ) as named
    where
        named.form in (4, 6)
        and named.node_id not in (select unnest(jarvis.retired_ids()))
    group by named.project_id, named.key
    having min(named.node_id) < max(named.node_id)
)

select distinct on (node.id)
    node.workspace_id,
    node.project_id,
    'warning' as severity,
    node.name as subject,
    null::integer as line,
    format(
        'is called "%s", and so is the %s %s', namesakes.name, earlier.kind, earlier.name
    ) as detail,
    'Merge them, or rename one.' as remedy
from namesakes
cross join lateral unnest(namesakes.ids[2:]) as later (id)
cross join lateral jarvis.node(later.id) as node
cross join lateral jarvis.node(namesakes.ids[1]) as earlier
where
    not (
        strpos('/' || node.name, '/' || node.title || '.md') > 0
        and strpos('/' || earlier.name, '/' || earlier.title || '.md') > 0
    )
order by node.id, earlier.id;

grant select on jarvis.duplicate_node to jarvis_reader;
