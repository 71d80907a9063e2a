-- Definitions are the files, other than memories, that git owns: workflows, and the parts of a pack
-- other than its rules. A person's own workflows are stored here too. They are kept by machine, so
-- that one laptop never deletes another's.

-- Returns the definitions of one sort that apply to the caller in a project. A higher layer
-- overrides a lower one. The layers are a pack (1), a pack's override for this project (2), the
-- project (3) and the person (4).
create or replace function jarvis.definitions_for(project jarvis.projects, wanted text)
returns table (layer integer, origin text, name text, path text, content jsonb)
language plpgsql stable as $$
declare
    me constant jarvis.principals := jarvis.caller();
begin
    return query
    select case when d.only_in is null then 1 else 2 end, 'pack ' || own.name, d.name,
        d.path collate "default", d.content
    from jarvis.packs as pack
    inner join jarvis.projects as own on pack.project_id = own.id
    inner join jarvis.definitions as d on pack.project_id = d.project_id
    where d.workspace_id = project.workspace_id and d.sort = wanted and d.content is not null
        and coalesce(d.only_in = project.name, true) and own.id <> project.id
        and jarvis.binds(pack, project)
    union all
    select 3, 'project', d.name, d.path collate "default", d.content from jarvis.definitions as d
    where d.workspace_id = project.workspace_id and d.sort = wanted and d.content is not null
        and d.project_id = project.id and d.only_in is null
    union all (
        select distinct on (d.name) 4, 'person', d.name, d.path collate "default", d.content
        from jarvis.definitions as d
        where d.workspace_id = project.workspace_id and d.sort = wanted and d.content is not null
            and d.person = me.person
        order by d.name, d.changed_at desc);
end;
$$;

create or replace function jarvis.definitions_of(owner bigint, on_machine text, in_full boolean)
returns jsonb
language plpgsql stable as $$
declare
    me constant jarvis.principals := jarvis.caller();
begin
    return to_jsonb(array(
        select jsonb_build_object(
            'path', path, 'blob', blob, 'sort', sort, 'name', name, 'only_in', only_in,
            'line', line, 'problem', problem, 'content', case when in_full then content end)
        from jarvis.definitions
        where workspace_id = me.workspace_id
            and (project_id = owner or (person = me.person and machine = on_machine))
        order by path));
end;
$$;

create or replace function api.definitions(
    project text, machine text default null, in_full boolean default false
) returns jsonb
language plpgsql stable as $$
declare
    source constant jarvis.sources := jarvis.repository(project);
begin
    return jsonb_build_object(
        'head', source.head,
        'role', (jarvis.caller()).role,
        'files', jarvis.definitions_of(source.project_id, null, in_full),
        'personal', jarvis.definitions_of(null, machine, in_full),
        'packs', array(
            select jsonb_build_object(
                'name', own.name, 'folder', pack.folder,
                'files', jarvis.definitions_of(own.id, null, in_full))
            from jarvis.packs as pack
            inner join jarvis.projects as own on pack.project_id = own.id
            where pack.host_id = source.project_id order by own.name));
end;
$$;
comment on function api.definitions is
'Returns the workflow and pack files that were last published from a repository, and the '
'caller''s personal workflows on `machine`.';

-- Adds the terms of a vocabulary file, or checks the entries of a providers file. If one is
-- refused, nothing of the file takes effect, and the file is returned with its problem.
create or replace function jarvis.admit(file jsonb) returns jsonb
language plpgsql as $$
declare
    item jsonb;
    hint text;
begin
    if file ->> 'sort' in ('vocabulary', 'providers') and file ->> 'content' is not null then
        for item in select jsonb_array_elements(file -> 'content') loop
            if file ->> 'sort' = 'providers' then
                perform jarvis.check_provider(
                    item ->> 'capability', item ->> 'tool', item -> 'settings');
            else
                perform api.add_term(
                    item ->> 'sort', item ->> 'name', item ->> 'description',
                    (item ->> 'carries_premise')::boolean, item ->> 'retires_as');
            end if;
        end loop;
    end if;
    return file;
exception when sqlstate 'PT409' or sqlstate 'PT422' then
    get stacked diagnostics hint = pg_exception_hint;
    return file || jsonb_build_object(
        'content', null, 'line', item -> 'line', 'problem', sqlerrm || ' ' || hint);
end;
$$;

create or replace function api.vet_definitions(files jsonb) returns jsonb
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
declare
    vetted jsonb;
begin
    vetted := to_jsonb(array(select jarvis.admit(file) from jsonb_array_elements(files) as file));
    raise sqlstate 'JV001';  -- undoes the added terms; `vetted` keeps its value
exception when sqlstate 'JV001' then
    return vetted;
end;
$$;
comment on function api.vet_definitions is
'The files as they would be stored, each with its problem if it has one. Changes nothing.';

create or replace function jarvis.store_definitions(
    owner bigint, on_machine text, files jsonb, keep jsonb
) returns jsonb
language plpgsql as $$
declare
    me constant jarvis.principals := jarvis.caller();
    who constant text := case when owner is null then me.person end;
    admitted constant jsonb := to_jsonb(array(
        select jarvis.admit(file) from jsonb_array_elements(files) as file));
begin
    insert into jarvis.definitions as old (
        workspace_id, project_id, person, machine, path, blob, sort, name, only_in, content, line,
        problem)
    select me.workspace_id, owner, who, on_machine, file.*
    from jsonb_to_recordset(admitted) as file (
        path text, blob text, sort text, name text, only_in text, content jsonb, line integer,
        problem text)
    on conflict on constraint one_row_a_file do update
    set blob = excluded.blob, content = coalesce(excluded.content, old.content),
        line = excluded.line, problem = excluded.problem, changed_at = now();

    delete from jarvis.definitions as d
    where d.workspace_id = me.workspace_id and not keep ? d.path
        and (d.project_id = owner or (d.person = who and d.machine = on_machine));
    return admitted;
end;
$$;

create or replace function api.publish_definitions(project text, head text, files jsonb, keep jsonb)
returns jsonb
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
#variable_conflict use_variable
declare
    owner constant bigint := (jarvis.project(project)).id;
begin
    perform jarvis.lock_workspace();
    -- `head` must be the commit that the memories were published from. That commit was checked
    -- against the remote, so a stale clone or a fork cannot publish definitions.
    perform from jarvis.sources as s
    where s.kind = 'git' and s.head = head and s.project_id = coalesce(
        (select pack.host_id from jarvis.packs as pack where pack.project_id = owner), owner);
    if not found then
        perform jarvis.refuse(
            409, format('Project "%s" was published from elsewhere in the meantime.', project),
            'Run `jarvis sync` again.');
    end if;
    return jarvis.store_definitions(owner, null, files, keep);
end;
$$;
comment on function api.publish_definitions is
'Stores the workflow or pack `files` of a project or pack, and deletes those whose paths are not '
'in `keep`. `head` must be the commit that the memories were last published from.';

create or replace function api.save_personal_workflows(machine text, files jsonb, keep jsonb)
returns jsonb
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
begin
    if jsonb_path_exists(files, '$[*] ? (@.sort != "workflow" && @.sort != "stray")') then
        perform jarvis.refuse(
            422, 'Only workflows can be personal.', 'Put anything else in a pack.');
    end if;
    return jarvis.store_definitions(null, machine, files, keep);
end;
$$;
comment on function api.save_personal_workflows is
'Stores the caller''s own workflow files on one machine, and drops those not in `keep`.';

grant execute on function jarvis.definitions_for, jarvis.definitions_of, api.definitions
to jarvis_reader;
grant execute on function api.save_personal_workflows to jarvis_agent;
grant execute on function api.vet_definitions, api.publish_definitions to jarvis_writer;
