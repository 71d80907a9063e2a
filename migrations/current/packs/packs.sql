-- A pack is a folder in the repository of one project, which is called its host. The pack's rules
-- are stored as the memories of a global project with the pack's name, so they load, guard and keep
-- their history like any other rules.

-- Deletes a pack's rules along with the pack. Once the host is removed, nobody could change those
-- rules again.
create or replace function jarvis.on_pack_removed() returns trigger
language plpgsql as $$
begin
    delete from jarvis.projects where id = old.project_id;
    return null;
end;
$$;

create or replace trigger remove_rules after delete on jarvis.packs
for each row execute function jarvis.on_pack_removed();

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

create or replace function api.remove_pack(name text, workspace text default 'default')
returns jsonb
language plpgsql as $$
begin
    perform from jarvis.packs as pack inner join jarvis.projects as own on pack.project_id = own.id
    where own.workspace_id = jarvis.workspace_id(workspace) and own.name = remove_pack.name;
    if not found then
        perform jarvis.refuse(
            404, format('Workspace "%s" has no pack "%s".', workspace, name),
            'See `jarvis pack list`.');
    end if;
    return api.remove_project(name, workspace);
end;
$$;
comment on function api.remove_pack is 'Takes a pack out of every project. Its vocabulary stays.';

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
comment on function api.packs is
'Lists the workspace''s packs, each with the project whose repository holds it.';

create or replace function api.pack_exceptions() returns jsonb
language plpgsql stable as $$
declare
    workspace constant integer := (jarvis.caller()).workspace_id;
begin
    return to_jsonb(array(
        select to_jsonb(own) - 'project_id' || jsonb_build_object('project', p.name)
        from (
            select project_id, 'provider' as sort, capability::text as name,
                'it has a provider of its own' as reason
            from jarvis.providers
            union
            select project_id, 'skill', name, 'it has a skill of that name'
            from jarvis.skills where module is null
            union
            select project_id, 'skill', name, 'it has disabled the skill'
            from jarvis.disabled_skills) as own
        inner join jarvis.projects as p on own.project_id = p.id
        where p.workspace_id = workspace
        order by p.name, own.reason));
end;
$$;
comment on function api.pack_exceptions is
'Lists the providers and skills that projects have set or disabled for themselves. These take '
'precedence over those of any pack.';

grant execute on function api.packs, api.pack_exceptions to jarvis_reader;
