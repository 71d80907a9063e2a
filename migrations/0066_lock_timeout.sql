-- BEGIN copied from migrations/current/. `make migration` rewrites this part.

-- migrations/current/memories/drafts.sql
create or replace function api.save_drafts(
    project text, branch text, files jsonb default '[]', keep jsonb default null
) returns jsonb
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
#variable_conflict use_variable
declare
    source constant jarvis.sources := jarvis.repository(project);
begin
    perform jarvis.limit_lock_waits();
    delete from jarvis.drafts as draft
    where draft.source_id = source.id and draft.branch = branch and keep is not null
        and draft.path not in (select jsonb_array_elements_text(keep));

    insert into jarvis.drafts as draft (
        workspace_id, source_id, branch, path, blob, document, publisher)
    select source.workspace_id, source.id, branch, file.path, file.blob, file.document,
        (select (jarvis.caller()).name)
    from jsonb_to_recordset(files) as file (path text, blob text, document jarvis.document)
    on conflict on constraint drafts_pkey do update
    set blob = excluded.blob, document = excluded.document, publisher = excluded.publisher
    where draft.blob is distinct from excluded.blob;

    return jsonb_build_object('warnings', array(
        select jarvis.demotion(memory.path, file -> 'document' ->> 'tier')
        from jsonb_array_elements(files) as file
        inner join jarvis.memories as memory on memory.path = file ->> 'path'
        where memory.source_id = source.id and not memory.deleted and memory.tier = 'hard'
            and file -> 'document' ->> 'tier' <> 'hard'));
end;
$$;

-- migrations/current/memories/preview.sql
create or replace function api.preview_drafts(project text, branch text) returns jsonb
language plpgsql as $$
#variable_conflict use_variable
declare
    source constant jarvis.sources := jarvis.repository(project);
    changes jsonb;
    paths text[];
begin
    perform jarvis.limit_lock_waits();
    -- More than 500 drafts are taken for an import, which is too slow to preview during a push.
    select jsonb_agg(to_jsonb(draft)), array_agg(draft.path) into changes, paths
    from (
        select d.path, d.blob, d.document from jarvis.drafts as d
        where d.source_id = source.id and d.branch = branch limit 501) as draft;
    if paths is null or cardinality(paths) > 500 then
        return '[]';
    end if;
    return to_jsonb(array(
        select finding
        from jsonb_array_elements(api.preview(
            project, jsonb_build_array(jsonb_build_object('changes', changes)),
            name => 'stale_premise')) as finding
        where (finding -> 'new')::boolean or finding ->> 'subject' = any(paths)));
end;
$$;

-- migrations/current/projects/lookup.sql
-- Applies the Jarvis-Lock-Timeout header to the rest of the transaction. Git's hooks send it. If they
-- just hung up, PostgREST would go on waiting, and each push would use up one of its connections.
create or replace function jarvis.limit_lock_waits() returns void
language plpgsql as $$
declare
    wanted constant text :=
        nullif(current_setting('request.headers', true), '')::jsonb ->> 'jarvis-lock-timeout';
begin
    if wanted is not null then
        perform set_config('lock_timeout', wanted, true);
    end if;
end;
$$;
grant execute on function jarvis.limit_lock_waits to jarvis_writer;

-- Takes the workspace's one write lock. Links cross sources and projects, so two writers at once
-- could each miss the other's new file, or both make the same node.
create or replace function jarvis.lock_workspace(
    workspace integer default (jarvis.caller()).workspace_id
) returns integer
language plpgsql as $$
begin
    perform jarvis.limit_lock_waits();
    perform from jarvis.workspaces where id = workspace for no key update;
    return workspace;
end;
$$;

-- END copied from migrations/current/.
