-- The functions behind `jarvis graph import` and `jarvis graph export`.

-- Sequential scans are turned off, because a plan that was cached while the tables were empty would
-- go on scanning them as the import fills them.
create or replace function api.import_graph(
    project text,
    origin text,
    terms jsonb default '[]',
    nodes jsonb default '[]',
    edges jsonb default '[]',
    adopt boolean default false
) returns jsonb
language plpgsql security definer set search_path = pg_catalog, pg_temp
set enable_seqscan = off set jit = off as $$
declare
    home constant jarvis.projects := jarvis.ensure_project(project);
    visible constant bigint[] := jarvis.visible_sources();
    term record;
    adopted text[] := '{}';
    node_outcomes jsonb;
    edge_outcomes jsonb;
begin
    for term in
        select * from (
            select distinct on (sort, jarvis.as_term(name)) * from (
                select * from jsonb_to_recordset(terms) as t (
                    sort text, name text, line integer, description text, carries_premise boolean,
                    retires_as text)
                union all
                select 'kind', n ->> 'kind', (n ->> 'line')::integer, null, null, null
                from jsonb_array_elements(nodes) as n
                union all
                select 'relation', e ->> 'relation', (e ->> 'line')::integer, null, null, null
                from jsonb_array_elements(edges) as e) as used
            order by sort, jarvis.as_term(name), description is null, line) as first_used
        order by line
    loop
        -- A term with a description is one that the file defines, rather than just uses.
        if term.description is not null or (
            adopt and jarvis.as_term(term.name) <> all(jarvis.terms(home.workspace_id, term.sort))
        ) then
            if (api.add_term(
                term.sort, term.name, coalesce(term.description, ''),
                coalesce(term.carries_premise, false), term.retires_as) -> 'added')::boolean
            then
                adopted := adopted || jarvis.as_term(term.name);
            end if;
        end if;
        perform jarvis.known_term(
            home.workspace_id, term.sort, term.name, format('%s:%s', origin, term.line));
    end loop;

    node_outcomes := to_jsonb(array(
        select jarvis.upsert_node(home, given, origin, visible)
        from jsonb_array_elements(nodes) as given));
    -- Links in files that found no target before may now match the imported names.
    perform jarvis.restate_edges(
        jarvis.relink(home.workspace_id, array(
            select jarvis.name_key(name) from jsonb_array_elements(nodes) as given,
                jsonb_array_elements_text(
                    coalesce(given -> 'aliases', '[]') || (given -> 'name')) as name)),
        (jarvis.caller()).name, now());
    edge_outcomes := to_jsonb(array(
        select jarvis.upsert_edge(home, given, origin, visible)
        from jsonb_array_elements(edges) as given));
    return jsonb_build_object('adopted', adopted, 'nodes', node_outcomes, 'edges', edge_outcomes);
end;
$$;
comment on function api.import_graph is
'Adds, updates or removes nodes, and then edges. For each one, the answer says "created", '
'"changed", "removed" or "unchanged", or why it was left out.';

create or replace function api.export_graph(project text) returns jsonb
language plpgsql stable set jit = off set enable_nestloop = off as $$
declare
    home constant jarvis.projects := jarvis.project(project);
begin
    return (
        with node as (
            select *, count(*) over (partition by name) > 1 as shares_name
            from jarvis.nodes where project_id = home.id
        ),
        alias as (
            select node.id, array_agg(named.name order by named.name collate "C") as aliases
            from node inner join jarvis.names as named on node.id = named.node_id
            where named.form = 6 and named.name <> node.name group by node.id
        ),
        edge as (
            select distinct start.name as from_name, e.relation,
                coalesce(target.name, jarvis.label(e.to_id, home.id)) as to_name,
                case when start.shares_name then start.kind end as from_kind,
                case when target.shares_name then target.kind end as to_kind
            from jarvis.edges as e
            inner join node as start on e.from_id = start.id
            left join node as target on e.to_id = target.id
        ),
        record (part, place, content) as (
            select 1, array[name::text], jsonb_build_object(
                'type', 'term', 'sort', 'kind', 'name', name, 'description', description)
            from jarvis.kinds
            where workspace_id = home.workspace_id and not built_in
                and name in (select kind from node)
            union all
            select 2, array[name::text], jsonb_build_object(
                'type', 'term', 'sort', 'relation', 'name', name, 'description', description,
                'carries_premise', carries_premise, 'retires_as', retires_as)
            from jarvis.relations
            where workspace_id = home.workspace_id and not built_in
                and name in (select relation from edge)
            union all
            select 3, array[name, kind], jsonb_build_object(
                'type', 'node', 'name', name, 'kind', kind, 'title', nullif(title, name),
                'status', status, 'description', nullif(description, ''), 'aliases', aliases,
                'observations', nullif(observations, '{}'))
            from node left join alias using (id)
            union all
            select 4, array[from_name, relation, to_name, from_kind, to_kind], jsonb_build_object(
                'type', 'edge', 'from', from_name, 'relation', relation, 'to', to_name,
                'from_kind', from_kind, 'to_kind', to_kind)
            from edge where to_name is not null
        )
        select coalesce(jsonb_agg(jsonb_strip_nulls(content) order by part, place collate "C"), '[]')
        from record);
end;
$$;
comment on function api.export_graph is
'A project''s nodes and edges, and the added terms that they use, as api.import_graph reads them.';

grant execute on function api.export_graph to jarvis_reader;
grant execute on function api.import_graph to jarvis_writer;
