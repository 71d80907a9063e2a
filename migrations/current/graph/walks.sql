-- The functions behind `why`, `impact` and the picture of the graph around a node.

-- Breadth first from a root, so each node appears once, under its nearest parent. `why` follows
-- premises, `impact` follows them backwards, and `around` follows every edge both ways.
create or replace function jarvis.walk(
    root bigint, direction text, max_depth integer, enough integer
) returns table (node_id bigint, depth integer, parent_id bigint, relation text)
language plpgsql stable as $$
declare
    seen bigint[] := array[root];
    frontier bigint[] := array[root];
    parents bigint[];
    relations text[];
    level integer := 0;
begin
    while frontier is not null and coalesce(level < max_depth, true)
        and coalesce(cardinality(seen) <= enough, true)
    loop
        level := level + 1;
        select array_agg(id), array_agg(parent), array_agg(name) into frontier, parents, relations
        from (
            select distinct on (next.id) next.id, parent, next.name
            from unnest(frontier) as parent
            cross join lateral (
                select edge.to_id, edge.relation from jarvis.edges as edge
                where edge.from_id = parent
                    and (direction = 'around' or (direction = 'why' and edge.carries_premise))
                union all
                select edge.from_id, edge.relation from jarvis.edges as edge
                where edge.to_id = parent
                    and (direction = 'around' or (direction = 'impact' and edge.carries_premise))
                offset 0) as next (id, name)
            where next.id not in (select unnest(seen))
            order by next.id, next.name = 'mentions', parent, next.name) as reached;
        seen := seen || frontier;
        return query
        select step.id, level, step.parent, step.name
        from unnest(frontier, parents, relations) as step (id, parent, name);
    end loop;
end;
$$;

create or replace function jarvis.tree(root bigint, direction text, max_depth integer) returns jsonb
language plpgsql stable as $$
begin
    return coalesce((
        with walk as materialized (
            select * from jarvis.walk(root, direction, max_depth, null)
        )
        select jsonb_agg(
            card || jsonb_build_object('depth', depth, 'via', relation, 'parent', parent_id)
            order by depth, coalesce(card ->> 'path', card ->> 'name') collate "C")
        from walk inner join jarvis.cards(array(select node_id from walk)) using (node_id)), '[]');
end;
$$;

create or replace function api.why(project text, target text, depth integer default null)
returns jsonb
language sql stable
return jarvis.tree(jarvis.find(project, target), 'why', depth);
comment on function api.why is
'What a node rests on, nearest first. `via` is the relation that leads to each from its `parent`.';

create or replace function api.impact(project text, target text, depth integer default null)
returns jsonb
language sql stable
return jarvis.tree(jarvis.find(project, target), 'impact', depth);
comment on function api.impact is
'What rests on a node, nearest first. `via` is the relation that leads from each to its `parent`.';

-- Returns the nodes that explain these nodes' warnings: those on the way to a retired premise, and
-- the successors of the retired ones. `via` maps each stale node to its `via_id`.
create or replace function jarvis.explanation(ids bigint[], via jsonb) returns setof bigint
language plpgsql stable as $$
begin
    return query
    with recursive way (id) as (
        select unnest(ids)
        union
        select (via -> way.id::text)::bigint from way where via ? way.id::text
    )
    select id from way
    union
    select successor_id from jarvis.successions where node_id = any(array(select id from way));
end;
$$;

-- Returns up to `enough` of a project's nodes in the order of their interest: retired nodes and
-- their successors, then stale nodes, then those with the most edges.
create or replace function jarvis.highlights(project bigint, stale bigint[], enough integer)
returns bigint[]
language plpgsql stable as $$
declare
    retired constant bigint[] := jarvis.retired_ids();
begin
    return array(
        -- Edges are counted only for the nodes that may still be among the first.
        select id from (
            select node.id, shaken.place, node.id in (
                select unnest(retired) union select successor_id from jarvis.successions) as leads
            from jarvis.nodes as node
            left join unnest(stale) with ordinality as shaken (id, place) on node.id = shaken.id
            where node.project_id = project
            order by leads desc, shaken.place nulls last
            fetch first (enough) rows with ties) as node
        order by leads desc, place nulls last,
            (select count(*) from jarvis.edges where to_id = node.id)
                + (select count(*) from jarvis.edges where from_id = node.id) desc,
            id
        limit enough);
end;
$$;

create or replace function api.graph(
    project text,
    target text default null,
    direction text default 'around',
    depth integer default null,
    max_nodes integer default 200
) returns jsonb
language plpgsql stable set jit = off as $$
#variable_conflict use_variable
declare
    most constant integer := least(greatest(max_nodes, 1), 100000);
    root constant bigint := case when target is not null then jarvis.find(project, target) end;
    stale bigint[];
    via jsonb;
    depths jsonb;
    wanted bigint[];
    ids bigint[];
    edges jsonb[];
begin
    direction := jarvis.one_of('direction', direction, array['around', 'why', 'impact']);
    select array_agg(node_id), jsonb_object_agg(node_id, via_id) into stale, via
    from jarvis.stale_nodes();
    if root is null then
        wanted := jarvis.highlights((jarvis.project(project)).id, stale, most + 1);
    else
        select
            root || array_agg(walk.node_id order by walk.depth, walk.relation = 'mentions'),
            jsonb_object_agg(walk.node_id, walk.depth)
        into wanted, depths
        from jarvis.walk(
            root, direction, coalesce(depth, case direction when 'around' then 2 end), most) as walk;
        depths := coalesce(depths, '{}') || jsonb_build_object(root, 0);
    end if;
    -- Adds the nodes that explain warnings. Those for the root come first, so they are cut last.
    wanted := array(
        select id from unnest(
            array_remove(array[root], null)
            || array(select jarvis.explanation(array[root], via) where root is not null)
            || wanted || array(select jarvis.explanation(wanted[:most], via))
        ) with ordinality as listed (id, place)
        where id is not null group by id order by min(place));
    ids := wanted[:most];

    edges := array(
        select jsonb_build_object(
            'from', edge.from_id, 'to', edge.to_id, 'relation', edge.relation,
            'carries_premise', edge.carries_premise, 'retires_as', edge.retires_as)
        from jarvis.edges as edge
        where edge.from_id = any(ids) and edge.to_id in (select unnest(ids))
        group by edge.from_id, edge.to_id, edge.relation, edge.carries_premise, edge.retires_as
        order by edge.retires_as is null, not edge.carries_premise, edge.from_id, edge.to_id
        limit 5 * most + 1);
    return jsonb_build_object(
        'root', root,
        'nodes', array(
            select card || jsonb_build_object('depth', depths -> node_id::text)
            from unnest(ids) with ordinality as listed (node_id, place)
            inner join jarvis.cards(ids) using (node_id) order by place),
        'edges', edges[:5 * most],
        'truncated', cardinality(wanted) > most or cardinality(edges) > 5 * most);
end;
$$;
comment on function api.graph is
'Returns nodes and the edges among them. With a target, `direction` is `around`, `why` or '
'`impact`. Without one, the nodes come from the whole project.';

grant execute on function
jarvis.walk, jarvis.tree, jarvis.explanation, jarvis.highlights, api.why, api.impact, api.graph
to jarvis_reader;
