-- Which nodes are retired, and what replaced them.

-- Whether a node with this stated status can retire another. One that is retired itself still can,
-- so reversing a reversal reinstates nothing.
create or replace function jarvis.was_accepted(status text) returns boolean
language sql immutable
return status not in ('proposed', 'rejected');

-- Whether a retiring edge takes effect. A private file can retire its owner's other private files,
-- but none of the team's.
create or replace function jarvis.may_retire(
    successor_status text, same_project boolean, successor_shared boolean, replaced_shared boolean
) returns boolean
language sql immutable
return jarvis.was_accepted(successor_status) and same_project
and (successor_shared or not replaced_shared);

-- The retiring edges that take effect.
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
            jarvis.may_retire(
                successor.status, successor.project_id = replaced.project_id,
                coalesce(successor_source.shared, true), coalesce(own_source.shared, true)
            )
        from jarvis.nodes as successor
        inner join jarvis.nodes as replaced on edge.to_id = replaced.id
        left join jarvis.sources as successor_source on successor.source_id = successor_source.id
        left join jarvis.sources as own_source on replaced.source_id = own_source.id
        where successor.id = edge.from_id
    );

-- One row for each reason why a node is retired. If it has several, the row with the lowest
-- precedence gives its status.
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

-- Records in provenance when these memories begin or cease to name a successor that cannot be
-- found. Such a link retires its memory but makes no edge, so jarvis.standing_at would miss it.
-- The rows have the relation `superseded_by` or `reversed_by`, and no `to_id`.
create or replace function jarvis.record_unfound_successors(
    memory_ids bigint[], who text, moment timestamptz
) returns void
language plpgsql as $$
begin
    insert into jarvis.provenance (
        workspace_id, project_id, source_id, change, node_id, relation, status, origin, publisher,
        changed_at)
    select memory.workspace_id, memory.project_id, memory.source_id,
        case when recorded.node_id is null then 'created' else 'removed' end,
        node_id, status || '_by', status, memory.path, who, moment
    from (
        select distinct node_id, status from jarvis.retirements
        where node_id = any(memory_ids) and precedence = 3) as stated
    full join (
        select node_id, status from jarvis.provenance
        where node_id = any(memory_ids) and relation is not null and to_id is null and not opening
        group by node_id, status
        having sum(case change when 'created' then 1 else -1 end) > 0) as recorded
        using (node_id, status)
    cross join lateral (
        select workspace_id, project_id, source_id, path from jarvis.memories
        where id = node_id limit 1) as memory
    where stated.node_id is null or recorded.node_id is null;
end;
$$;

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

-- Returns the nodes that replaced this one, directly or through a chain of successors.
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
grant execute on function
jarvis.was_accepted, jarvis.may_retire, jarvis.retired_ids, jarvis.retired_as, jarvis.successors
to jarvis_reader;
