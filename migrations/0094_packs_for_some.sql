-- A pack can be limited to some projects. They are named, as in a pack's overrides, so a project
-- that is removed and registered again is still bound.

alter table jarvis.packs add column only_for text[] check (cardinality(only_for) > 0);
drop function api.add_pack(text, text, text, text);

-- BEGIN copied from migrations/current/. `make migration` rewrites this part.

-- migrations/current/graph/names.sql
-- Returns the node that a command's TARGET names, and refuses if there is none or more than one.
-- With `or_past`, it also finds a memory that has since been deleted or renamed.
create or replace function jarvis.find(project text, target text, or_past boolean default false)
returns bigint
language plpgsql stable as $$
declare
    home constant jarvis.projects := jarvis.project(
        coalesce(jarvis.target_project(target), project));
    wanted constant text := regexp_replace(jarvis.target_name(btrim(target)), '^\./', '');
    wanted_key constant text := jarvis.name_key(wanted);
    ids bigint[];
begin
    if wanted ~ '^id:\d{1,18}$' then
        ids := (
            select array_agg(distinct id) from (
                select id from jarvis.nodes union all select id from jarvis.memories where or_past
            ) as known where id = substr(wanted, 4)::bigint);
    else
        select node_ids into ids from jarvis.matches(
            home.id, wanted, wanted_key, null, null,
            (select id from jarvis.sources where project_id = home.id and kind = 'git'), null, '{}');
    end if;
    if ids is null and jarvis.target_project(target) is null then
        select array_agg(id) into ids from jarvis.packs as pack,
            jarvis.matches(pack.project_id, wanted, wanted_key, null, null, null, null, '{}'),
            unnest(node_ids) as id
        where jarvis.binds(pack, home) or pack.host_id = home.id;
    end if;
    if ids is null and or_past then
        select array[memory_id] into ids from jarvis.revisions
        where project_id = home.id and wanted_key in (
            jarvis.name_key(path collate "default"), jarvis.name_key(title),
            jarvis.name_key(regexp_replace(path collate "default", '^.*/', '')))
        order by id desc limit 1;
    end if;

    if ids is null then
        perform jarvis.refuse(
            404, format('Nothing in project "%s" is called "%s".', home.name, wanted),
            concat(
                'Did you mean "' || coalesce(
                    jarvis.path_about(home.id, wanted),
                    jarvis.nearest(wanted, array(
                        select name from jarvis.names
                        where project_id = home.id and form in (2, 6, 7) limit 2000), 0.5)) || '"? ',
                'A file is here once it is on the default branch; `jarvis search` finds by words.'));
    elsif cardinality(ids) > 1 then
        perform jarvis.refuse(
            422, format('"%s" could mean any of %s.', wanted, (
                select string_agg(format('%s (id:%s)', name, id), ', ' order by name)
                from jarvis.nodes where id = any(ids[:10]))),
            'Give the path or the id.');
    end if;
    return ids[1];
end;
$$;

-- migrations/current/memories/reading.sql
-- Whether a pack applies to a project.
create or replace function jarvis.binds(pack jarvis.packs, project jarvis.projects) returns boolean
language sql immutable
return (pack).workspace_id = (project).workspace_id
and coalesce((project).name = any((pack).only_for), true);
grant execute on function jarvis.binds to jarvis_reader;

-- Returns the projects that a read covers: the named one and its packs or, with `all_projects`,
-- every project of the workspace.
create or replace function jarvis.scope(project text, all_projects boolean) returns bigint[]
language plpgsql stable as $$
declare
    workspace integer;
    named jarvis.projects;
begin
    if all_projects then
        workspace := (jarvis.caller()).workspace_id;
        return array(select id from jarvis.projects where workspace_id = workspace);
    end if;
    named := jarvis.project(project);
    return named.id || array(
        select project_id from jarvis.packs as pack where jarvis.binds(pack, named));
end;
$$;

-- The projects whose hard rules bind this one: itself and the global ones, but for packs that are
-- limited to other projects.
create or replace function jarvis.binding_projects(project jarvis.projects) returns bigint[]
language sql stable
begin atomic
    select array_agg(other.id) from jarvis.projects as other
    where
        other.workspace_id = (project).workspace_id
        and (other.id = (project).id or other.is_global and not exists (
            select from jarvis.packs as pack
            where pack.project_id = other.id and not jarvis.binds(pack, project)
        ));
end;

-- migrations/current/packs/definitions.sql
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

-- migrations/current/packs/packs.sql
-- Returns the projects whose findings `check` reports. A pack's findings are reported only to its
-- host, where they can be mended, whether or not it applies there.
create or replace function jarvis.answering_for(project text, all_projects boolean) returns bigint[]
language plpgsql stable as $$
declare
    named bigint;
begin
    if all_projects then
        return jarvis.scope(project, true);
    end if;
    named := (jarvis.project(project)).id;
    return named || array(select project_id from jarvis.packs where host_id = named);
end;
$$;

create or replace function api.add_pack(
    project text,
    name text,
    folder text,
    workspace text default 'default',
    only_for jsonb default null
) returns jsonb
language plpgsql as $$
#variable_conflict use_variable
declare
    host constant jarvis.projects := jarvis.project_in(workspace, project);
    limited constant text[] := (
        select array_agg(distinct (jarvis.project_in(workspace, given)).name)
        from jsonb_array_elements_text(only_for) as given);
    own bigint;
    is_new boolean;
begin
    perform jarvis.lock_workspace(host.workspace_id);
    select p.id into own from jarvis.projects as p
    where p.workspace_id = host.workspace_id and p.name = name;
    is_new := not found;
    if is_new then
        insert into jarvis.projects (workspace_id, name, is_global)
        values (host.workspace_id, jarvis.as_slug('pack', name), true) returning id into own;
        -- The checkout "pack" matches no clone, so no repository can register as this project. A
        -- pack is published only from its host's head.
        insert into jarvis.sources (workspace_id, project_id, kind, name, shared, checkout, branch)
        select host.workspace_id, own, 'git', 'git', true, 'pack', s.branch
        from jarvis.sources as s where s.project_id = host.id and s.kind = 'git';
    elsif not exists (
        select from jarvis.packs as p where p.project_id = own and p.host_id = host.id
    ) then
        perform jarvis.refuse(
            409, format('"%s" is the name of a project, or of another repository''s pack.', name),
            'Give the pack another name in its pack.yaml.');
    end if;
    insert into jarvis.packs (workspace_id, project_id, host_id, folder, only_for)
    values (host.workspace_id, own, host.id, folder, limited)
    on conflict on constraint packs_pkey do update
    set folder = excluded.folder, only_for = excluded.only_for
    where (packs.folder, packs.only_for) is distinct from (excluded.folder, excluded.only_for);
    return jsonb_build_object('name', name, 'added', is_new);
exception when unique_violation then
    perform jarvis.refuse(
        409, format('%s was added as a pack of another name.', folder),
        'See `jarvis pack list`, and remove that one first.');
end;
$$;
comment on function api.add_pack is
'Makes a folder of a project''s repository a pack, which applies to the projects listed in '
'`only_for`, or else to the whole workspace. For an existing pack, it records the new folder and '
'list.';

create or replace function api.packs() returns jsonb
language plpgsql stable as $$
declare
    workspace constant integer := (jarvis.caller()).workspace_id;
begin
    return to_jsonb(array(
        select jsonb_build_object(
            'name', own.name, 'project', host.name, 'folder', pack.folder, 'only', pack.only_for,
            'commit', (select head from jarvis.sources where project_id = own.id and kind = 'git'),
            'version', manifest.content -> 'version',
            'description', manifest.content -> 'description')
        from jarvis.packs as pack
        inner join jarvis.projects as own on pack.project_id = own.id
        inner join jarvis.projects as host on pack.host_id = host.id
        left join jarvis.definitions as manifest
            on own.id = manifest.project_id and manifest.sort = 'manifest'
        where pack.workspace_id = workspace
        order by own.name));
end;
$$;

-- END copied from migrations/current/.
