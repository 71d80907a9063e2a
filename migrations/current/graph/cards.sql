-- How the API describes a node. The JSON object for one node is called its card.

-- Returns a node's name as someone in project `seen_from` would write it: with "@project/" in front
-- if the node is in another project.
create or replace function jarvis.label(node bigint, seen_from bigint) returns text
language plpgsql stable as $$
begin
    return (
        select case when n.project_id = seen_from then n.name
            else format('@%s/%s', (select name from jarvis.projects where id = n.project_id), n.name)
        end
        from jarvis.nodes as n where n.id = node);
end;
$$;

-- Says what happened to a retired node, such as "was reversed by a.md". If its successor is retired
-- too, the text also names what is in force now.
create or replace function jarvis.fate(node bigint, seen_from bigint) returns text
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
            where id <> all(direct) and jarvis.retired_as(id) is null
                -- Tested first, and spares most calls the walk.
                and exists (
                    select from jarvis.edges where to_id = any(direct) and retires_as is not null)
            limit 1) || ')');
end;
$$;

create or replace function jarvis.stale_warning(cause bigint, seen_from bigint) returns text
language sql stable
return format(
    'Rests on %s, which %s.', jarvis.label(cause, seen_from), jarvis.fate(cause, seen_from)
);

-- Returns the card of each node. The key `warning` says in a sentence why the node is retired or
-- stale, or else that the code has moved on from it.
create or replace function jarvis.cards(ids bigint[]) returns table (node_id bigint, card jsonb)
language plpgsql stable set jit = off as $$
declare
    of_code constant jsonb := jarvis.code_warnings(ids);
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
        select cause_id, project_id, jarvis.stale_warning(cause_id, project_id) as warning
        from judged where cause_id is not null group by cause_id, project_id
    )
    select judged.node_id,
        jsonb_build_object(
            'id', judged.node_id, 'project', project.name, 'kind', judged.kind,
            'title', judged.title, 'status', judged.status, 'stale', judged.cause_id is not null,
            'warning', case when jarvis.is_retired(judged.status)
                then format('This %s.', jarvis.fate(judged.node_id, judged.project_id))
                else coalesce(causes.warning, of_code ->> judged.node_id::text) end
        ) || coalesce(
            (
                select jsonb_build_object(
                    'path', m.path, 'description', m.description, 'tier', m.tier, 'type', m.type,
                    'topic', m.topic, 'module', m.module, 'refs', m.refs, 'paths', m.paths,
                    'source', source.name)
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

grant execute on function jarvis.label, jarvis.fate, jarvis.stale_warning, jarvis.cards
to jarvis_reader;
