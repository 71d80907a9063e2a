-- The function behind `jarvis graph view`, whose file has no server to ask later.

-- Returns the nodes that the file holds beside those of its picture. A direction or a depth asks
-- for a part of the graph. A file about one memory holds no private memory that it does not draw.
create or replace function jarvis.beyond_picture(
    project text, root bigint, direction text, depth integer
) returns bigint[]
language plpgsql stable as $$
declare
    home constant bigint := (jarvis.project(project)).id;
    via constant jsonb := (select jsonb_object_agg(node_id, via_id) from jarvis.stale_nodes());
    ids bigint[];
begin
    if root is not null and (direction <> 'around' or depth is not null) then
        ids := array(select node_id from jarvis.walk(root, direction, depth, null));
    else
        ids := array(select id from jarvis.nodes where project_id = home);
        ids := ids || array(select distinct to_id from jarvis.edges where from_id = any(ids));
    end if;
    return array(
        select unnest(ids) union select jarvis.explanation(ids, via)
        except
        select memory.id from jarvis.memories as memory
        inner join jarvis.sources as source on memory.source_id = source.id
        where root is not null and not source.shared);
end;
$$;

create or replace function api.graph_view(
    project text,
    target text default null,
    direction text default 'around',
    depth integer default null,
    longest_body integer default 100000,
    room integer default 20000000
) returns jsonb
language plpgsql stable set jit = off as $$
#variable_conflict use_variable
declare
    picture constant jsonb := api.graph(project, target, direction, depth);
    drawn constant bigint[] := array(
        select (node ->> 'id')::bigint from jsonb_array_elements(picture -> 'nodes') as node);
    ids constant bigint[] := array(
        select unnest(drawn)
        union
        select unnest(jarvis.beyond_picture(project, (picture ->> 'root')::bigint, direction, depth)));
    share integer;
begin
    -- The length at which to cut texts so that they fit the room, and short ones stay whole.
    select least(longest_body, max((room - before) / remaining)) into share
    from (
        select size, sum(size) over by_size - size as before,
            count(*) over () - row_number() over by_size + 1 as remaining
        from jarvis.memories, least(length(body), longest_body) as size where id = any(ids)
        window by_size as (order by size, id)) as sized
    where before <= room and before + size::bigint * remaining > room;

    return (
        with linked as (
            select memory_id, jsonb_object_agg(link.target, link.target_id) as targets
            from jarvis.links as link
            where memory_id = any(ids) and link.target_id in (select unnest(ids))
            group by memory_id
        ),
        held as materialized (
            select listed.place, cards.node_id, card || case
                when memory.id is null then jsonb_build_object(
                    'body', array_to_string(
                        array_remove(node.description || node.observations, ''), e'\n\n'),
                    'body_cut', false, 'targets', '{}'::jsonb)
                else jsonb_build_object(
                    'body', left(memory.body, share), 'body_cut', length(memory.body) > share,
                    'targets', coalesce(linked.targets, '{}'), 'url', memory.url,
                    'verified', memory.verified, 'verify_every', memory.verify_every,
                    'guards', memory.guards, 'extra', memory.extra) end as node
            from jarvis.cards(ids) as cards
            inner join jarvis.nodes as node on cards.node_id = node.id
            left join jarvis.memories as memory on cards.node_id = memory.id
            left join linked on cards.node_id = linked.memory_id
            left join unnest(drawn) with ordinality as listed (id, place) on node.id = listed.id
        )
        select picture || jsonb_build_object(
            'nodes', array(select node from held where place is not null order by place),
            'others', array(select node from held where place is null order by node_id),
            'other_edges', array(
                select edge from (
                    select jsonb_build_object(
                        'from', from_id, 'to', to_id, 'relation', relation,
                        'carries_premise', carries_premise, 'retires_as', retires_as)
                    from jarvis.edges
                    where from_id = any(ids) and to_id in (select unnest(ids))
                    except
                    select jsonb_array_elements(picture -> 'edges')) as found (edge)
                order by edge -> 'from', edge -> 'to', edge -> 'relation')));
end;
$$;
comment on function api.graph_view is
'Calls `graph`, and adds the nodes and edges that it left out, and each node''s text. A text is '
'cut at `longest_body` characters, or sooner if all together would be longer than `room`.';

grant execute on function jarvis.beyond_picture, api.graph_view to jarvis_reader;
