-- BEGIN copied from migrations/current/. `make migration` rewrites this part.

-- migrations/current/mcp/agent_role.sql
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

-- migrations/current/mcp/notes.sql
create or replace function api.mcp_notes(
    query text default null,
    project text default null,
    all_projects boolean default false,
    kind text default null,
    ref text default null,
    branch text default null,
    max_results integer default 10
) returns jsonb
language plpgsql stable security definer set search_path = pg_catalog, pg_temp as $$
#variable_conflict use_variable
declare
    projects constant bigint[] := jarvis.scope(
        case when all_projects then project else jarvis.project_meant(project) end, all_projects);
    sought constant jarvis.sought[] := jarvis.seek_all(jarvis.corpus_of('{}', '{}'), query);
    wanted constant text[] := array(select term collate "default" from unnest(sought) where not weak);
begin
    kind := jarvis.one_of('kind', kind, jarvis.note_kinds());
    return to_jsonb(array(
        select jarvis.note_as_memory(best.note) || jsonb_build_object(
            'score', best.score,
            'snippet', case when query is null then left(prose, 1000)
                else jarvis.snippet(prose, -1, sought) end)
        from (
            select n as note, (select count(*) from unnest(wanted) as term where term = any(n.terms))
                as score
            from jarvis.notes as n
            where n.project_id = any(projects) and jarvis.is_advice(n.retired_at, n.memory_id)
                and (query is null or n.terms && wanted)
                and (kind is null or n.kind = kind)
                and (branch is null or branch = any(n.branches))
                and jarvis.passes(null, null, null, null, n.refs, null, null, null, null, ref)
            order by score desc, n.written_at desc, n.id desc limit max_results) as best,
            jarvis.note_prose((best.note).title, (best.note).text, (best.note).reason) as prose
        order by best.score desc, (best.note).written_at desc, (best.note).id desc));
end;
$$;
comment on function api.mcp_notes is
'The notes of any branch that pass the filters, as search results. Those with the most words of '
'`query` come first, and then the newest.';

grant execute on function api.mcp_notes to jarvis_reader;

-- END copied from migrations/current/.
