-- Finds the nodes that are stale because they rest on a retired node. Retirement and staleness are
-- worked out on every read and never stored, so they cannot lag behind the files. The small lookups
-- here and in retirement.sql use generic plans, because under row security planning one takes ten
-- times as long as running it.

-- Returns the premise edges that lead from a successor to a node that it replaced. These edges make
-- nothing stale.
create or replace function jarvis.exempt_edges() returns bigint[]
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

-- Returns these nodes and every node that rests on them, nearest first. UNION on the id alone
-- visits each node once, so cycles cost nothing; the CYCLE clause would walk every path.
create or replace function jarvis.resting_on(ids bigint[], exempt bigint[])
returns table (node_id bigint)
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

-- The first rows of jarvis.resting_on. A sort would read all of a node's dependents to return one.
create or replace function jarvis.nearest_resting_on(ids bigint[], exempt bigint[], most integer)
returns bigint[]
language plpgsql stable set enable_sort = off set plan_cache_mode = force_generic_plan as $$
begin
    return array(select * from jarvis.resting_on(ids, exempt) limit most);
end;
$$;

-- This node and all that it rests on, nearest first.
create or replace function jarvis.premises_of(node bigint, exempt bigint[])
returns table (node_id bigint)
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

-- Gives each stale node its nearest retired premise (`cause_id`) and the first node on the way
-- there (`via_id`). `reached` holds the retired nodes and then those that rest on them, nearest
-- first.
create or replace function jarvis.with_causes(reached bigint[], retired bigint[], exempt bigint[])
returns table (node_id bigint, via_id bigint, cause_id bigint)
language plpgsql stable as $$
declare
    places jsonb;
    children jsonb;
begin
    -- Each node is made the child of whichever of its premises was reached first. This forms trees
    -- with retired roots, so a second walk can pass each root down as the cause. The jsonb objects
    -- serve as hash maps.
    select jsonb_object_agg(walk.id, walk.place) into places
    from unnest(reached) with ordinality as walk (id, place);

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

-- Returns every stale node of the workspace.
create or replace function jarvis.stale_nodes(
    retired bigint[] default jarvis.retired_ids(), exempt bigint[] default jarvis.exempt_edges()
) returns table (node_id bigint, via_id bigint, cause_id bigint)
language plpgsql stable as $$
begin
    return query
    select * from jarvis.with_causes(
        array(select * from jarvis.resting_on(retired, exempt)), retired, exempt);
end;
$$;

-- Returns the rows of jarvis.stale_nodes for these nodes. It reads only what they rest on, however
-- much else is stale.
create or replace function jarvis.stale_among(ids bigint[])
returns table (node_id bigint, via_id bigint, cause_id bigint)
language plpgsql stable set jit = off set enable_seqscan = off as $$
declare
    workspace constant integer := jarvis.current_workspace();
    ground bigint[];
    retired bigint[];
    exempt bigint[];
    dependents jsonb;
begin
    ground := array(
        with recursive walk (id) as (
            select unnest(ids)
            union
            select next.to_id
            from walk cross join lateral (
                select to_id from jarvis.edges where from_id = walk.id and carries_premise offset 0
            ) as next
        )
        select id from walk);
    retired := array(
        select distinct reason.node_id from jarvis.retirements as reason
        where reason.workspace_id = workspace and reason.node_id = any(ground) order by 1);
    if retired = '{}' then
        return;
    end if;
    exempt := array(
        select edge.id
        from unnest(retired) as replaced, jarvis.successors(replaced) as successor,
            lateral (
                select id from jarvis.edges
                where from_id = successor and to_id = replaced and carries_premise offset 0) as edge);

    -- The way back is taken over these edges alone, since much else may rest on a retired node.
    select jsonb_object_agg(to_id, resting) into dependents
    from (
        select to_id, jsonb_agg(from_id order by from_id) as resting from jarvis.edges
        where from_id = any(ground) and carries_premise and id <> all(exempt)
        group by to_id) as grouped;
    return query
    with recursive walk (id) as (
        select unnest(retired)
        union
        select jsonb_array_elements(dependents -> walk.id::text)::bigint from walk
    )
    select * from jarvis.with_causes(array(select id from walk), retired, exempt) as stale
    where stale.node_id in (select unnest(ids));
end;
$$;

-- The status in effect of each node and, if it is stale, the retired premise that makes it so.
create or replace function jarvis.standing(ids bigint[])
returns table (node_id bigint, status text, cause_id bigint)
language plpgsql stable set jit = off as $$
declare
    retired constant bigint[] := jarvis.retired_ids();
    exempt constant bigint[] := case when retired <> '{}' then jarvis.exempt_edges() end;
    is_long_list constant boolean := cardinality(ids) > 60;
    few constant integer :=
        cardinality(retired) + 200 + case when is_long_list then cardinality(ids) else 0 end;
    reached constant bigint[] := case
        when retired <> '{}' then jarvis.nearest_resting_on(retired, exempt, few) end;
    causes jsonb;
begin
    if retired = '{}' then
        causes := '{}';
    -- If few nodes are stale, that walk has found them all. Otherwise it is cheaper to start from
    -- the nodes that are asked for: from each until it meets a retired premise, or from all at once.
    elsif cardinality(reached) < few then
        select jsonb_object_agg(stale.node_id, stale.cause_id) into causes
        from jarvis.with_causes(reached, retired, exempt) as stale;
    elsif is_long_list then
        select jsonb_object_agg(stale.node_id, stale.cause_id) into causes
        from jarvis.stale_among(ids) as stale;
    else
        select jsonb_object_agg(id, cause.node_id) into causes
        from unnest(ids) as id
        cross join lateral (
            select premise.node_id from jarvis.premises_of(id, exempt) as premise
            where premise.node_id = any(retired) limit 1) as cause
        where cause.node_id <> id;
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

grant execute on function
jarvis.exempt_edges, jarvis.resting_on, jarvis.nearest_resting_on, jarvis.premises_of,
jarvis.with_causes, jarvis.stale_nodes, jarvis.stale_among, jarvis.standing
to jarvis_reader;
