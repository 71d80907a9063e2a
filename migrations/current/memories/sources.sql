-- What a client reads about a source before it publishes.

-- Returns the project's repository or, if `folder` is given, the caller's folder of that name on
-- that machine. It returns null for a folder that was never published.
create or replace function jarvis.source(project text, folder text, machine text)
returns jarvis.sources
language plpgsql stable as $$
#variable_conflict use_variable
declare
    me constant jarvis.principals := jarvis.caller();
begin
    if folder is null then
        return jarvis.repository(project);
    end if;
    return (
        select s from jarvis.sources as s inner join jarvis.projects as p on s.project_id = p.id
        where p.workspace_id = me.workspace_id and p.name = project and s.kind = 'folder'
            and s.name = folder and s.person = me.person and s.machine = machine);
end;
$$;

create or replace function api.source(
    project text, folder text default null, machine text default null, tip text default null
) returns jsonb
language plpgsql stable as $$
declare
    -- For a new folder this gives a row of nulls, so that the answer still has every key.
    source constant jarvis.sources := jsonb_populate_record(
        jarvis.source(project, folder, machine), '{}');
    unchanged bigint;
    -- The files that an older client has read or rejected since a newer one synced the source.
    outdated text[];
begin
    select count(*), array_agg(path) filter (where reader < source.reader) into unchanged, outdated
    from jarvis.memories
    where source_id = source.id and not deleted
        and path not in (select path from jarvis.rejections where source_id = source.id);
    outdated := outdated || array(
        select path from jarvis.rejections where source_id = source.id and reader < source.reader);
    return to_jsonb(source) - array[
        'id', 'workspace_id', 'project_id', 'private_revisions', 'private_provenance'
    ] || jsonb_build_object(
        'generation', coalesce(source.generation, 0),
        'role', (jarvis.caller()).role,
        'tip_was_published', exists (
            select from jarvis.heads where source_id = source.id and commit_id = tip),
        'unchanged', unchanged,
        'outdated', outdated,
        'rejected', array(
            select to_jsonb(r) - array['workspace_id', 'source_id', 'reader']
            from jarvis.rejections as r where r.source_id = source.id order by r.path),
        'vocabulary', api.vocabulary());
end;
$$;
comment on function api.source is
'Returns a source''s generation, head, rejected and outdated files, and the vocabulary.';

create or replace function api.manifest(
    project text, folder text default null, machine text default null
) returns jsonb
language plpgsql stable as $$
declare
    source constant jarvis.sources := jarvis.source(project, folder, machine);
begin
    return jsonb_build_object(
        'files', (
            select coalesce(jsonb_object_agg(path, blob), '{}') from jarvis.memories
            where source_id = source.id and not deleted),
        'deleted', array(
            select distinct path from jarvis.memories where source_id = source.id and deleted));
end;
$$;
comment on function api.manifest is
'The blob id of each memory of a source, by path, so that only what changed is sent.';

grant execute on function jarvis.source, api.source, api.manifest to jarvis_reader;
