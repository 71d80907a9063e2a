-- The functions behind the MCP tools. A model has no working directory and may not know the date,
-- so these work out the project and read periods. They then call the functions that the commands
-- use, and add to the answer.

-- Returns the project that a call is about: the one that the target names or is in, otherwise
-- `project`, otherwise the workspace's only project.
create or replace function jarvis.project_meant(project text, target text default null) returns text
language plpgsql stable as $$
declare
    workspace constant integer := (jarvis.caller()).workspace_id;
    node constant bigint := substring(btrim(target) from '^id:(\d{1,18})$');
    names text[];
begin
    if node is not null then
        project := (
            select name from jarvis.projects where id in (
                select project_id from jarvis.nodes where id = node
                union select project_id from jarvis.memories where id = node));
        if project is null then
            perform jarvis.refuse(
                404, format('Nothing has the id "%s".', target), 'Take an id from `search`.');
        end if;
    end if;
    project := coalesce(jarvis.target_project(target), project);
    if project is not null then
        return project;
    end if;
    names := array(
        select name from jarvis.projects
        where workspace_id = workspace and id not in (select project_id from jarvis.packs)
        order by name limit 50);
    if cardinality(names) = 0 then
        perform jarvis.refuse(
            404, 'This spine has no project yet.', '`jarvis init` registers a repository.');
    elsif cardinality(names) > 1 then
        perform jarvis.refuse(
            422, format('There are several projects: %s.', array_to_string(names, ', ')),
            case when target is null then 'Name one as `project`.'
                else format('Take an id from `search`, or write @%s/%s.', names[1], target) end);
    end if;
    return names[1];
end;
$$;

-- Adds the remote and branch to each card of a memory that is in a repository, so that a client can
-- link to the file. SECURITY DEFINER, because the row policies would look the caller up four times.
create or replace function jarvis.with_whereabouts(cards jsonb) returns jsonb
language plpgsql stable security definer set search_path = pg_catalog, pg_temp
set plan_cache_mode = force_generic_plan as $$
declare
    visible constant bigint[] := jarvis.visible_sources();
begin
    return to_jsonb(array(
        select card || coalesce((
            select jsonb_build_object('remote', source.remote, 'branch', source.branch)
            from jarvis.sources as source
            where source.id = any(visible) and source.id = (
                select source_id from jarvis.memories
                where id = case when not card ? 'note' then (card ->> 'id')::bigint end)), '{}')
        from jsonb_array_elements(cards) as card));
end;
$$;

create or replace function api.mcp_search(arguments jsonb) returns jsonb
language plpgsql stable as $$
declare
    hits jsonb;
begin
    if not coalesce((arguments -> 'all_projects')::boolean, false)
        and arguments ->> 'project' is null then
        arguments := arguments || jsonb_build_object('project', jarvis.project_meant(null));
    end if;
    execute format('select api.search(%s)', (
        select string_agg(format('%I => %L', key, value), ', ')
        from jsonb_each_text(arguments) where value is not null)) into hits;
    return jarvis.with_whereabouts(hits);
end;
$$;
comment on function api.mcp_search is
'Calls `search` with the keys of `arguments` as its arguments, and adds each memory''s remote and '
'branch.';

create or replace function api.mcp_fetch(
    target text, project text default null, as_of text default null
) returns jsonb
language plpgsql stable as $$
declare
    shown constant jsonb := api.show(
        jarvis.project_meant(project, target), target,
        jarvis.moment('as_of', as_of, '23:59:59.999999'));
begin
    return jarvis.with_whereabouts(jsonb_build_array(shown)) -> 0;
end;
$$;
comment on function api.mcp_fetch is 'Calls `show`, and adds the memory''s remote and branch.';

create or replace function api.mcp_rules(project text default null, as_of text default null)
returns jsonb
language plpgsql stable as $$
declare
    moment constant timestamptz := jarvis.moment('as_of', as_of, '23:59:59.999999');
begin
    return to_jsonb(array(
        select rule || jsonb_build_object('body', (
            select left(jarvis.body_of(revision), 30001) from jarvis.revisions as revision
            where memory_id = (rule ->> 'id')::bigint and changed_at <= coalesce(moment, 'infinity')
            order by id desc limit 1))
        from jsonb_array_elements(api.rules(jarvis.project_meant(project), moment)) as rule));
end;
$$;
comment on function api.mcp_rules is 'Calls `rules`, and adds the start of each rule''s body.';

create or replace function api.mcp_graph(
    direction text,
    max_nodes integer,
    target text default null,
    project text default null,
    depth integer default null
) returns jsonb
language plpgsql stable as $$
begin
    return api.graph(jarvis.project_meant(project, target), target, direction, depth, max_nodes);
end;
$$;
comment on function api.mcp_graph is 'Calls `graph` in the project that the target is in.';

create or replace function api.mcp_findings(
    max_results integer,
    project text default null,
    name text default null,
    all_projects boolean default false
) returns jsonb
language plpgsql stable as $$
begin
    return api.check(
        case when not all_projects then jarvis.project_meant(project) end, name, all_projects,
        max_results);
end;
$$;
comment on function api.mcp_findings is
'Calls `check`. The project may be left out if the workspace has only one.';

grant execute on function
jarvis.project_meant, jarvis.with_whereabouts, api.mcp_search, api.mcp_fetch, api.mcp_rules,
api.mcp_graph, api.mcp_findings
to jarvis_reader;
