-- Finds nodes that rest on a retired one, directly or through other premises.

-- The findings about the nodes `among`, or about all if that is null.
create or replace function jarvis.stale_findings(among bigint[])
returns table (
    workspace_id integer, project_id bigint, severity text, subject text, line integer,
    detail text, remedy text
)
language sql stable
begin atomic
    with stale as materialized (
        select found.via_id, found.cause_id, node.id, node.workspace_id, node.project_id, node.name
        from (
            select node_id, via_id, cause_id from jarvis.stale_nodes()
            where among is null
            union all
            select node_id, via_id, cause_id from jarvis.stale_among(among)
            where among is not null
        ) as found
        cross join lateral (
            select * from jarvis.nodes
            where id = found.node_id
            order by id limit 1
        ) as node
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
            -- Calling jarvis.label for each of thousands of nodes would take most of the time.
            else format('through %s, %s', coalesce((
                select via.name from jarvis.nodes as via
                where via.id = stale.via_id and via.project_id + 0 = stale.project_id
            ), jarvis.label(stale.via_id, stale.project_id)), cause.story)
        end as detail,
        case
            when stale.via_id = stale.cause_id
                then 'If it still holds, point it at what is in force now. If not, retire it.'
            else 'Mend what it rests on, then see whether it still holds.'
        end as remedy
    from stale
    inner join cause
        on stale.cause_id = cause.cause_id and stale.project_id = cause.project_id;
end;

create or replace view jarvis.stale_premise with (security_invoker = true) as
select workspace_id, project_id, severity, subject, line, detail, remedy
from jarvis.stale_findings(null);

grant execute on function jarvis.stale_findings to jarvis_reader;
grant select on jarvis.stale_premise to jarvis_reader;
