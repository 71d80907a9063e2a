-- The agents' MCP server runs with its machine's token or login, which may be a writer's. It makes
-- every call through this function, so the database holds it to what an agent may do.

create or replace function api.as_agent(operation text, given jsonb) returns jsonb
language plpgsql as $$
declare
    answer jsonb;
begin
    set local role jarvis_agent;
    execute format('select api.%I(%s)', operation, (
        select string_agg(format('%I => %L', key, value), ', ')
        from jsonb_each_text(given) where value is not null)) into answer;
    return answer;
end;
$$;
comment on function api.as_agent is
'Calls the function `operation` with the keys of `given` as its arguments, and as the agent '
'role. That role stays for the rest of the transaction.';

create or replace function api.mcp_project() returns jsonb
language sql stable
return jsonb_build_object('project', jarvis.project_meant(null));
comment on function api.mcp_project is
'Names the workspace''s only project. If there are several, it refuses and lists them.';

-- A reader must never get as_agent, which would raise it to an agent.
grant execute on function api.as_agent, api.mcp_project to jarvis_agent;
