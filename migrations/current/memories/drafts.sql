-- Drafts are the changes to memories on a pushed branch. The pre-push hook cannot know whether the
-- remote will accept a push, so it writes only drafts. They can be searched by branch, and never
-- load as rules.

create or replace function jarvis.repository(project text) returns jarvis.sources
language plpgsql stable as $$
declare
    home constant bigint := (jarvis.project(project)).id;
    source jarvis.sources;
begin
    select * into source from jarvis.sources where project_id = home and kind = 'git';
    if not found then
        perform jarvis.refuse(
            404, format('Project "%s" has no git repository.', project),
            'Run `jarvis init` in the repository.');
    end if;
    return source;
end;
$$;

create or replace function jarvis.demotion(path text, tier text) returns jsonb
language sql immutable
return jsonb_build_object(
    'path', path, 'line', 1,
    'message', 'was a hard rule and is now ' || tier || ', so agents no longer start with it. '
    || 'If that is a slip, put `tier: hard` back in its frontmatter.'
);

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
comment on function api.drafts is 'The blob id of each draft of a branch, by path.';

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
comment on function api.save_drafts is
'Saves `files` as drafts of a branch. If `keep` is given, the branch''s drafts at all other paths '
'are deleted.';

grant execute on function jarvis.repository, api.drafts to jarvis_reader;
grant execute on function api.save_drafts to jarvis_writer;
