-- Writes the nodes and edges that come from an import, not from a file. Both upserts run under the
-- workspace's write lock, and add a provenance row only if something changed.

create or replace function jarvis.record_change(
    node jarvis.nodes, change text, origin text, line integer, edge jarvis.edges default null
) returns void
language plpgsql as $$
begin
    insert into jarvis.provenance (
        workspace_id, project_id, source_id, change, node_id, relation, to_id, status, origin, line,
        publisher, changed_at)
    values (
        node.workspace_id, node.project_id, coalesce(edge.source_id, node.source_id), change,
        node.id, edge.relation, edge.to_id, case when edge.id is null then node.status end, origin,
        line, (jarvis.caller()).name, now());
end;
$$;

-- Returns the nodes that match a name best. Only case and separators are ignored. A file's path
-- must match exactly, so that two files stay two nodes.
create or replace function jarvis.nodes_called(
    project bigint, wanted text, of_kind text, visible bigint[]
) returns bigint[]
language plpgsql stable as $$
declare
    wanted_key constant text := jarvis.name_key(wanted);
begin
    return (
        select array_agg(distinct named.node_id)
        from jarvis.names as named
        where named.key = wanted_key and named.project_id = project
            and (named.source_id is null or named.source_id = any(visible))
            and (named.name = wanted
                or (wanted !~* '\.mdc?$' and jarvis.fold(named.name) = jarvis.fold(wanted)))
            and (of_kind is null
                or of_kind = (select kind from jarvis.nodes where id = named.node_id))
        group by named.name = wanted, named.form in (1, 6)
        order by named.name = wanted desc, named.form in (1, 6) desc
        limit 1);
end;
$$;

create or replace function jarvis.remove_node(node jarvis.nodes, origin text, line integer)
returns void
language plpgsql as $$
declare
    keys constant text[] := array(select key from jarvis.names where node_id = node.id);
begin
    -- The node is deleted last. Resolving the links again first removes the edges that files state
    -- to it, and records their removal.
    perform jarvis.record_change(start, 'removed', origin, line, edge)
    from jarvis.edges as edge inner join jarvis.nodes as start on edge.from_id = start.id
    where node.id in (edge.from_id, edge.to_id) and edge.stated_by is null;
    perform jarvis.record_change(node, 'removed', origin, line);
    delete from jarvis.names where node_id = node.id;
    perform jarvis.restate_edges(
        jarvis.relink(node.workspace_id, keys), (jarvis.caller()).name, now());
    delete from jarvis.nodes where id = node.id;
end;
$$;

-- Returns what happened: created, changed, removed, unchanged, or why it was left out.
create or replace function jarvis.upsert_node(
    project jarvis.projects, given jsonb, origin text, visible bigint[]
) returns text
language plpgsql as $$
declare
    at_line constant integer := given ->> 'line';
    own_name constant text := btrim(given ->> 'name');
    own_kind constant text := jarvis.as_term(given ->> 'kind');
    own_status constant text := jarvis.one_of(
        format('%s:%s: status', origin, at_line), given ->> 'status', jarvis.statuses());
    all_names constant text[] := array_remove(
        own_name || array(select btrim(jsonb_array_elements_text(given -> 'aliases'))), '');
    ids bigint[];
    held jarvis.nodes;
    node jarvis.nodes;
    new_names integer;
begin
    if coalesce(own_name, '') = ''
        or exists (select from unnest(all_names) as name where length(name) > 250) then
        return 'a name or alias must have 1 to 250 characters';
    end if;
    -- In MCP's memory.jsonl, an entity's name is its identity, whatever type it is given.
    if (given ->> 'by_name')::boolean then
        select array[n.id] into ids
        from jarvis.names as named inner join jarvis.nodes as n on named.node_id = n.id
        where named.key = jarvis.name_key(own_name) and named.project_id = project.id
            and n.name = own_name and n.source_id is null
        order by n.kind <> own_kind, n.id limit 1;
    end if;
    ids := coalesce(ids, (
        select called
        from unnest(all_names) with ordinality as listed (name, place),
            jarvis.nodes_called(project.id, listed.name, own_kind, visible) as called
        where called is not null order by place limit 1));
    if cardinality(ids) > 1 then
        return format('"%s" could be any of %s nodes', own_name, cardinality(ids));
    end if;
    select * into held from jarvis.nodes where id = ids[1];

    if (given ->> 'removed')::boolean then
        if held.source_id is not null then
            return format('"%s" is a file, and goes when the file does', own_name);
        elsif held.id is null then
            return 'unchanged';
        end if;
        perform jarvis.remove_node(held, origin, at_line);
        return 'removed';
    end if;

    node := held;
    if held.id is null then
        insert into jarvis.nodes (workspace_id, project_id, kind, name, title)
        values (project.workspace_id, project.id, own_kind, own_name, own_name)
        returning * into node;
    end if;
    if node.source_id is null then  -- an import cannot change these for a memory
        node.title := coalesce(given ->> 'title', node.title);
        node.status := coalesce(own_status, node.status);
        node.description := coalesce(given ->> 'description', node.description);
    end if;
    node.observations := array(
        select text
        from unnest(
            node.observations || array(select jsonb_array_elements_text(given -> 'observations'))
            || array(select 'Also of kind ' || own_kind where own_kind <> node.kind)
        ) with ordinality as observed (text, place)
        group by text order by min(place));
    update jarvis.nodes as n
    set title = node.title, status = node.status, description = node.description,
        observations = node.observations
    where n.id = node.id and n is distinct from node;

    insert into jarvis.names (workspace_id, project_id, source_id, node_id, form, name, key)
    select distinct on (jarvis.fold(listed.name))
        node.workspace_id, node.project_id, node.source_id, node.id, 6, listed.name,
        jarvis.name_key(listed.name)
    from unnest(all_names) with ordinality as listed (name, place)
    where jarvis.fold(listed.name) not in (
        select jarvis.fold(name) from jarvis.names where node_id = node.id)
    order by jarvis.fold(listed.name), listed.place;
    get diagnostics new_names = row_count;

    if node is not distinct from held and new_names = 0 then
        return 'unchanged';
    end if;
    perform jarvis.record_change(
        node, case when held.id is null then 'created' else 'changed' end, origin, at_line);
    return case when held.id is null then 'created' else 'changed' end;
end;
$$;

create or replace function jarvis.upsert_edge(
    project jarvis.projects, given jsonb, origin text, visible bigint[]
) returns text
language plpgsql as $$
declare
    at_line constant integer := given ->> 'line';
    is_removal constant boolean := coalesce((given ->> 'removed')::boolean, false);
    outcome constant text := case when is_removal then 'removed' else 'created' end;
    side text;
    wanted text;
    ids bigint[];
    ends jarvis.nodes[];
    private bigint[];  -- for each end, its source if that is private
    term jarvis.relations;
    edge jarvis.edges;
begin
    foreach side in array array['from', 'to'] loop
        wanted := btrim(given ->> side);
        ids := coalesce(
            jarvis.nodes_called(project.id, wanted, jarvis.as_term(given ->> (side || '_kind')), visible),
            (select jarvis.nodes_called(p.id, jarvis.target_name(wanted), null, visible)
                from jarvis.projects as p
                where p.workspace_id = project.workspace_id
                    and p.name = jarvis.target_project(wanted)));
        if ids is null then
            return case when is_removal then 'unchanged'
                else format('there is no node "%s"', wanted) end;
        elsif cardinality(ids) > 1 then
            return format('"%s" could be any of %s nodes; add "%s_kind"', wanted, cardinality(ids), side);
        end if;
        ends := ends || (select n from jarvis.nodes as n where n.id = ids[1]);
        private := private || (
            select id from jarvis.sources where id = (ends[cardinality(ends)]).source_id and not shared);
    end loop;
    select * into term from jarvis.relations
    where workspace_id = project.workspace_id and name = jarvis.as_term(given ->> 'relation');

    if is_removal then
        delete from jarvis.edges
        where from_id = (ends[1]).id and to_id = (ends[2]).id and relation = term.name
            and stated_by is null
        returning * into edge;
    elsif exists (
        select from jarvis.edges
        where from_id = (ends[1]).id and to_id = (ends[2]).id and relation = term.name
    ) then
        return 'unchanged';
    elsif term.retires_as is not null and (ends[1]).project_id <> (ends[2]).project_id then
        return 'nothing can be retired from another project';
    elsif private[1] is null and private[2] is not null then
        return format('"%s" is private, and nothing shared can point to it', wanted);
    else
        insert into jarvis.edges (
            workspace_id, from_id, to_id, source_id, relation, carries_premise, retires_as)
        values (
            project.workspace_id, (ends[1]).id, (ends[2]).id,
            coalesce(private[1], (ends[2]).source_id, (ends[1]).source_id), term.name,
            term.carries_premise, term.retires_as)
        returning * into edge;
    end if;
    if edge.id is null then
        return 'unchanged';
    end if;
    perform jarvis.record_change(ends[1], outcome, origin, at_line, edge);
    return outcome;
end;
$$;
