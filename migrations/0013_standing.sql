-- What is retired, and what is stale because it rests on something retired. Both are derived on
-- every read, never stored, so they cannot lag behind the files. The small lookups ask for generic
-- plans: under row security, to plan one takes ten times as long as to run it.

-- The retiring edges that take effect. The successor's own status counts only as it is stated:
-- reversing a reversal reinstates nothing.
create view jarvis.successions with (security_invoker = true) as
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
create view jarvis.retirements with (security_invoker = true) as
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

create function jarvis.retired_ids() returns bigint[]
language plpgsql stable set plan_cache_mode = force_generic_plan as $$
declare
    workspace constant integer := jarvis.current_workspace();
begin
    return array(
        select distinct node_id from jarvis.retirements where workspace_id = workspace order by 1);
end;
$$;

create function jarvis.retired_as(node bigint) returns text
language plpgsql stable set plan_cache_mode = force_generic_plan as $$
begin
    return (
        select status from jarvis.retirements where node_id = node
        order by precedence, status limit 1);
end;
$$;

-- Whatever replaced this node, and whatever replaced that.
create function jarvis.successors(node bigint) returns setof bigint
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

-- Premise edges from a successor to what it replaced. They make nothing stale.
create function jarvis.exempt_edges() returns bigint[]
language plpgsql stable set plan_cache_mode = force_generic_plan as $$
declare
    workspace constant integer := jarvis.current_workspace();
begin
    return array(
        select premise.id
        from (
            select distinct from_id from jarvis.edges
            where workspace_id = workspace and retires_as is not null) as successor
        cross join lateral (
            select id, to_id from jarvis.edges
            where from_id = successor.from_id and carries_premise offset 0) as premise
        where (
                select true from jarvis.edges
                where to_id = premise.to_id and workspace_id = workspace
                    and retires_as is not null limit 1)
            and successor.from_id in (select jarvis.successors(premise.to_id)));
end;
$$;

-- These nodes and all that rests on them, nearest first. UNION on the id alone visits a node once,
-- so a cycle costs nothing; the CYCLE clause would walk every path.
create function jarvis.resting_on(ids bigint[], exempt bigint[]) returns table (node_id bigint)
language sql stable
begin atomic
    with recursive walk (id) as (
        select unnest(ids)
        union
        select next.from_id
        from walk cross join lateral (
            select edge.from_id from jarvis.edges as edge
            where edge.to_id = walk.id and edge.carries_premise and edge.id <> all(exempt)
            order by edge.from_id
        ) as next
    )

    select id from walk;
end;

-- This node and all that it rests on, nearest first.
create function jarvis.premises_of(node bigint, exempt bigint[]) returns table (node_id bigint)
language sql stable
begin atomic
    with recursive walk (id) as (
        select node
        union
        select next.to_id
        from walk cross join lateral (
            select edge.to_id from jarvis.edges as edge
            where edge.from_id = walk.id and edge.carries_premise and edge.id <> all(exempt)
            order by edge.to_id
        ) as next
    )

    select id from walk;
end;

-- Every stale node, with its nearest retired premise and the first step towards it.
create function jarvis.stale_nodes(
    retired bigint[] default jarvis.retired_ids(), exempt bigint[] default jarvis.exempt_edges()
) returns table (node_id bigint, via_id bigint, cause_id bigint)
language plpgsql stable as $$
declare
    places jsonb;
    children jsonb;
begin
    -- Each node hangs under its premise that the walk reached first. That is a forest, so the
    -- second walk hands each cause down in one pass. The jsonb objects serve as hash maps.
    select jsonb_object_agg(walk.id, walk.place) into places
    from jarvis.resting_on(retired, exempt) with ordinality as walk (id, place);

    select jsonb_object_agg(parent, ids) into children
    from (
        select first.to_id as parent, jsonb_agg(node.key::bigint) as ids
        from jsonb_each(places) as node
        cross join lateral (
            select edge.to_id from jarvis.edges as edge
            where edge.from_id = node.key::bigint and edge.carries_premise
                and edge.id <> all(exempt)
            order by (places -> edge.to_id::text)::integer nulls last limit 1) as first
        where node.value::integer > cardinality(retired)
        group by first.to_id) as grouped;

    return query
    with recursive handed (id, via, cause) as (
        select seed, null::bigint, seed from unnest(retired) as seed
        union all
        select child::bigint, handed.id, handed.cause
        from handed cross join lateral jsonb_array_elements(children -> handed.id::text) as child
    )
    select id, via, cause from handed where via is not null;
end;
$$;

-- The status in effect of each node and, if it is stale, the retired premise that makes it so.
create function jarvis.standing(ids bigint[])
returns table (node_id bigint, status text, cause_id bigint)
language plpgsql stable set jit = off as $$
declare
    retired constant bigint[] := jarvis.retired_ids();
    exempt constant bigint[] := jarvis.exempt_edges();
    few constant integer := cardinality(retired) + 200;
    causes jsonb;
begin
    -- Walk from the cheaper end. Where much is stale, a few nodes each meet a retired premise soon.
    if cardinality(ids) <= 60
        and (select count(*) from (
            select from jarvis.resting_on(retired, exempt) limit few) as reached) = few
    then
        select jsonb_object_agg(id, cause.node_id) into causes
        from unnest(ids) as id
        cross join lateral (
            select premise.node_id from jarvis.premises_of(id, exempt) as premise
            where premise.node_id = any(retired) limit 1) as cause
        where cause.node_id <> id;
    else
        select jsonb_object_agg(stale.node_id, stale.cause_id) into causes
        from jarvis.stale_nodes(retired, exempt) as stale;
    end if;

    return query
    select node.id,
        case when node.id in (select unnest(retired))
            then jarvis.retired_as(node.id) else node.status end,
        (causes -> node.id::text)::bigint
    from (select distinct unnest(ids) as id) as wanted
    cross join lateral (select * from jarvis.nodes where id = wanted.id limit 1) as node;
end;
$$;

-- A node's name as a target, for someone in project `seen_from`.
create function jarvis.label(node bigint, seen_from bigint) returns text
language plpgsql stable as $$
begin
    return (
        select case when n.project_id = seen_from then n.name
            else format('@%s/%s', (select name from jarvis.projects where id = n.project_id), n.name)
        end
        from jarvis.nodes as n where n.id = node);
end;
$$;

-- "was reversed by a.md", and what is in force now if that has been replaced too.
create function jarvis.fate(node bigint, seen_from bigint) returns text
language plpgsql stable set plan_cache_mode = force_generic_plan as $$
declare
    direct constant bigint[] := array(
        select distinct successor_id from jarvis.successions where node_id = node);
begin
    return concat(
        'was ', jarvis.retired_as(node),
        ' by ' || (
            select string_agg(jarvis.label(id, seen_from), ' and ' order by id)
            from unnest(direct[:3]) as id),
        ' (now ' || (
            select jarvis.label(id, seen_from) from jarvis.successors(node) as id
            where id <> all(direct) and jarvis.retired_as(id) is null limit 1) || ')');
end;
$$;

-- Nodes as the API shows them. `warning` says in a sentence why one is retired or stale.
create function jarvis.cards(ids bigint[]) returns table (node_id bigint, card jsonb)
language plpgsql stable set jit = off as $$
begin
    return query
    with judged as materialized (
        select standing.*, node.project_id, node.kind, node.name, node.title, node.description,
            node.observations
        from jarvis.standing(ids) as standing
        cross join lateral (
            select * from jarvis.nodes where id = standing.node_id limit 1) as node
    ),
    causes as materialized (
        select cause_id, project_id, format('Rests on %s, which %s.',
            jarvis.label(cause_id, project_id), jarvis.fate(cause_id, project_id)) as warning
        from judged where cause_id is not null group by cause_id, project_id
    )
    select judged.node_id,
        jsonb_build_object(
            'id', judged.node_id, 'project', project.name, 'kind', judged.kind,
            'title', judged.title, 'status', judged.status, 'stale', judged.cause_id is not null,
            'warning', case when jarvis.is_retired(judged.status)
                then format('This %s.', jarvis.fate(judged.node_id, judged.project_id))
                else causes.warning end
        ) || coalesce(
            (
                select jsonb_build_object(
                    'path', m.path, 'description', m.description, 'tier', m.tier, 'type', m.type,
                    'topic', m.topic, 'module', m.module, 'refs', m.refs, 'source', source.name)
                from jarvis.memories as m
                inner join jarvis.sources as source on m.source_id = source.id
                where m.id = judged.node_id),
            jsonb_build_object(
                'name', judged.name, 'description', judged.description,
                'observations', judged.observations))
    from judged
    inner join jarvis.projects as project on judged.project_id = project.id
    left join causes
        on judged.cause_id = causes.cause_id and judged.project_id = causes.project_id;
end;
$$;

grant select on jarvis.successions, jarvis.retirements to jarvis_reader;
grant execute on function
jarvis.retired_ids, jarvis.retired_as, jarvis.successors, jarvis.exempt_edges, jarvis.resting_on,
jarvis.premises_of, jarvis.stale_nodes, jarvis.standing, jarvis.label, jarvis.fate, jarvis.cards
to jarvis_reader;
