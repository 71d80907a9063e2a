-- Finds nodes that rest on a retired one, directly or through other premises.
create or replace view jarvis.stale_premise with (security_invoker = true) as
with stale as materialized (
    select found.via_id, found.cause_id, node.id, node.workspace_id, node.project_id, node.name
    from jarvis.stale_nodes() as found
    inner join jarvis.nodes as node on found.node_id = node.id
),

-- Many nodes share a cause, which is put into words once.
cause as materialized (
    select
        cause_id,
        project_id,
        format(
            'rests on %s, which %s',
            jarvis.label(cause_id, project_id), jarvis.fate(cause_id, project_id)
        ) as story
    from stale
    group by cause_id, project_id
)

select
    stale.workspace_id,
    stale.project_id,
    'error' as severity,
    stale.name as subject,
    (
        select min(link.line) from jarvis.links as link
        where link.memory_id = stale.id and link.target_id = stale.via_id
    ) as line,
    case
        when stale.via_id = stale.cause_id then cause.story
        else format('through %s, %s', jarvis.label(stale.via_id, stale.project_id), cause.story)
    end as detail,
    case
        when stale.via_id = stale.cause_id
            then 'If it still holds, point it at what is in force now. If not, retire it.'
        else 'Mend what it rests on, then see whether it still holds.'
    end as remedy
from stale
inner join cause on stale.cause_id = cause.cause_id and stale.project_id = cause.project_id;

grant select on jarvis.stale_premise to jarvis_reader;
