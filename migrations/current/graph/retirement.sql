-- Which nodes are retired, and what replaced them.

-- The retiring edges that take effect. The successor's own status counts only as it is stated:
-- reversing a reversal reinstates nothing.
create or replace view jarvis.successions with (security_invoker = true) as
select
    edge.workspace_id,
    edge.to_id as node_id,
    edge.from_id as successor_id,
    edge.retires_as as status
from jarvis.edges as edge
where
    edge.retires_as is not null and edge.from_id <> edge.to_id
    and (
        select
            successor.project_id = replaced.project_id
            and successor.status not in ('proposed', 'rejected')
            -- A private file can retire its owner's other private files, and nothing of the team's.
            and (coalesce(successor_source.shared, true) or not coalesce(own_source.shared, true))
        from jarvis.nodes as successor
        inner join jarvis.nodes as replaced on edge.to_id = replaced.id
        left join jarvis.sources as successor_source on successor.source_id = successor_source.id
        left join jarvis.sources as own_source on replaced.source_id = own_source.id
        where successor.id = edge.from_id
    );

-- Every reason for which a node is retired. The lowest precedence gives its status.
create or replace view jarvis.retirements with (security_invoker = true) as
select workspace_id, id as node_id, status, 1 as precedence
from jarvis.nodes
where jarvis.is_retired(status)
union all
select workspace_id, node_id, status, 2 as precedence
from jarvis.successions
union all
-- A file that says it was replaced is believed, even if its successor cannot be found.
select
    workspace_id,
    memory_id as node_id,
    case relation when 'reverses' then 'reversed' else 'superseded' end as status,
    3 as precedence
from jarvis.links
where inbound and target_id is null and relation in ('supersedes', 'reverses');

create or replace function jarvis.retired_ids() returns bigint[]
language plpgsql stable set plan_cache_mode = force_generic_plan as $$
declare
    workspace constant integer := jarvis.current_workspace();
begin
    return array(
        select distinct node_id from jarvis.retirements where workspace_id = workspace order by 1);
end;
$$;

create or replace function jarvis.retired_as(node bigint) returns text
language plpgsql stable set plan_cache_mode = force_generic_plan as $$
begin
    return (
        select status from jarvis.retirements where node_id = node
        order by precedence, status limit 1);
end;
$$;

-- Whatever replaced this node, and whatever replaced that.
create or replace function jarvis.successors(node bigint) returns setof bigint
language plpgsql stable set plan_cache_mode = force_generic_plan as $$
begin
    return query
    with recursive later (id) as (
        select successor_id from jarvis.successions where node_id = node
        union
        select next.successor_id
        from later cross join lateral (
            select successor_id from jarvis.successions where node_id = later.id offset 0) as next
    )
    select id from later;
end;
$$;

grant select on jarvis.successions, jarvis.retirements to jarvis_reader;
grant execute on function jarvis.retired_ids, jarvis.retired_as, jarvis.successors to jarvis_reader;
