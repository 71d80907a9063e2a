-- BEGIN copied from migrations/current/. `make migration` rewrites this part.

-- migrations/current/memories/drafts.sql
create or replace function api.drafts(project text, branch text) returns jsonb
language plpgsql stable as $$
#variable_conflict use_variable
declare
    -- Looked up first. Within the query, some plans would never refuse an unknown project.
    source constant jarvis.sources := jarvis.repository(project);
begin
    return (
        select coalesce(jsonb_object_agg(draft.path, draft.blob), '{}')
        from jarvis.drafts as draft where draft.source_id = source.id and draft.branch = branch);
end;
$$;

-- END copied from migrations/current/.
