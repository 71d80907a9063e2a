-- BEGIN copied from migrations/current/. `make migration` rewrites this part.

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
                and jarvis.passes(null, null, null, null, n.refs || n.key, null, null, null, null, ref)
            order by score desc, n.written_at desc, n.id desc limit max_results) as best,
            jarvis.note_prose((best.note).title, (best.note).text, (best.note).reason) as prose
        order by best.score desc, (best.note).written_at desc, (best.note).id desc));
end;
$$;

-- END copied from migrations/current/.
