-- Projects, and the sources of their memories: one git repository, any number of folders.

create table jarvis.projects (
    id bigint generated always as identity primary key,
    workspace_id integer not null references jarvis.workspaces on delete cascade,
    name jarvis.slug not null,
    is_global boolean not null default false,
    unique (workspace_id, id),
    unique (workspace_id, name)
);

create table jarvis.sources (
    id bigint generated always as identity primary key,
    workspace_id integer not null,
    project_id bigint not null,
    kind text not null check (kind in ('git', 'folder')),
    name text not null check (length(name) between 1 and 500),
    shared boolean not null,
    -- A folder belongs to one person and one machine, so laptops never delete each other's files.
    person text,
    machine text,
    -- A repository is known by its remote or, until it has one, by the checkout that registered it.
    remote text,
    checkout text,
    root_commit text,
    branch text,
    branch_is_set boolean not null default false,  -- by the owner, rather than guessed
    folders jsonb not null default '[]',
    head text,
    unfinished boolean not null default false,  -- a publish in batches has not sent its last
    replayed text,  -- the last commit that it sent whole
    generation bigint not null default 0,
    reread boolean not null default false,  -- files may now read differently: send them all again
    unique (workspace_id, id),
    unique nulls not distinct (project_id, kind, name, person, machine),
    foreign key (workspace_id, project_id)
    references jarvis.projects (workspace_id, id) on delete cascade,
    constraint source_shape check (
        case kind
            when 'git' then shared and name = 'git' and person is null and branch is not null
            else person is not null and machine is not null
        end
    )
);

create function jarvis.visible_sources() returns bigint[]
language plpgsql stable security definer set search_path = pg_catalog, pg_temp as $$
declare
    me constant jarvis.principals := jarvis.current_principal();
    viewer constant text := jarvis.viewer(me);
begin
    return array(
        select id from jarvis.sources
        where workspace_id = me.workspace_id and (shared or person = viewer));
end;
$$;

call jarvis.isolate('jarvis.projects');
call jarvis.isolate('jarvis.sources');
create policy private on jarvis.sources as restrictive for select to jarvis_reader
using (id = any((select jarvis.visible_sources())::bigint[]));

create function jarvis.project(project text) returns jarvis.projects
language plpgsql stable as $$
declare
    workspace constant integer := (jarvis.caller()).workspace_id;
    named jarvis.projects;
begin
    select * into named from jarvis.projects where workspace_id = workspace and name = project;
    if not found then
        perform jarvis.refuse(
            404, format('This spine has no project "%s".', project),
            concat(
                'Did you mean "' || jarvis.nearest(project, array(
                    select name from jarvis.projects where workspace_id = workspace)) || '"? ',
                '`jarvis init` registers a repository.'));
    end if;
    return named;
end;
$$;

-- Takes the workspace's one write lock. Links cross sources and projects, so two writers at once
-- could each miss the other's new file, or both make the same node.
create function jarvis.lock_workspace(workspace integer default (jarvis.caller()).workspace_id)
returns integer
language plpgsql as $$
begin
    perform from jarvis.workspaces where id = workspace for no key update;
    return workspace;
end;
$$;

create function jarvis.ensure_project(project text) returns jarvis.projects
language plpgsql as $$
declare
    workspace constant integer := jarvis.lock_workspace();
begin
    perform jarvis.refuse(
        422, format('There is a project "%s" already.', name), 'Spell it so, or choose another name.')
    from jarvis.projects
    where workspace_id = workspace and lower(name) = lower(project) and name <> project;
    insert into jarvis.projects (workspace_id, name)
    select workspace, jarvis.as_slug('project', project)
    where not exists (
        select from jarvis.projects where workspace_id = workspace and name = project);
    return jarvis.project(project);
end;
$$;

create function api.register_repository(
    names jsonb,
    branch text,
    checkout text,
    remotes jsonb default '[]',
    root_commit text default null,
    may_rename boolean default false
) returns jsonb
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
#variable_conflict use_variable
declare
    workspace constant integer := jarvis.lock_workspace();
    wanted text;
    project jarvis.projects;
    source jarvis.sources;
begin
    if may_rename then
        -- Another clone may have registered this repository before .jarvis.toml was pushed.
        names := coalesce((
            select jsonb_agg(p.name order by p.id)
            from jarvis.sources as s inner join jarvis.projects as p on s.project_id = p.id
            where s.workspace_id = workspace
                and (s.remote = remotes ->> 0 or s.checkout = checkout)), '[]') || names;
    end if;
    for wanted in select jsonb_array_elements_text(names) loop
        project := jarvis.ensure_project(wanted);
        select * into source from jarvis.sources as s
        where s.project_id = project.id and s.kind = 'git';
        if not found then
            insert into jarvis.sources (
                workspace_id, project_id, kind, name, shared, remote, checkout, root_commit, branch)
            values (
                workspace, project.id, 'git', 'git', true, remotes ->> 0, checkout, root_commit,
                branch);
        elsif source.remote is null and source.checkout = checkout then
            update jarvis.sources as s set remote = remotes ->> 0, generation = s.generation + 1
            where s.id = source.id and remotes ->> 0 is not null;
        elsif not coalesce(remotes ? source.remote, false) then
            -- A fork shares the first commit. It joins the project, and only reads.
            continue when may_rename or source.root_commit <> root_commit;
        end if;
        -- Until something is published, the default branch is only a guess.
        update jarvis.sources as s set branch = branch
        where s.id = source.id and s.head is null and s.branch <> branch and not s.branch_is_set
            and (remotes ? s.remote or s.checkout = checkout);
        return jsonb_build_object('project', project.name);
    end loop;
    perform jarvis.refuse(
        409,
        format('Project "%s" belongs to another repository (%s).',
            wanted, coalesce(source.remote, 'one with no remote')),
        'Choose another name with `jarvis init --project NAME`. If the repository has moved, '
        || 'the spine''s owner runs `jarvis project set --remote URL`.');
end;
$$;
comment on function api.register_repository is
'Ties a git repository to the first of `names` that is free or already its own.';

create function jarvis.project_card(project bigint) returns jsonb
language plpgsql stable as $$
begin
    return (
        select jsonb_build_object(
            'name', p.name, 'global', p.is_global,
            'remote', git.remote, 'branch', git.branch, 'commit', git.head,
            'memories', (
                select count(*) from jarvis.memories where project_id = p.id and not deleted),
            'folders', array(
                select name from jarvis.sources
                where project_id = p.id and kind = 'folder' order by name))
        from jarvis.projects as p
        left join jarvis.sources as git on p.id = git.project_id and git.kind = 'git'
        where p.id = project);
end;
$$;

create function api.projects() returns jsonb
language plpgsql stable as $$
declare
    workspace constant integer := (jarvis.caller()).workspace_id;
begin
    return to_jsonb(array(
        select jarvis.project_card(id) from jarvis.projects
        where workspace_id = workspace order by name));
end;
$$;
comment on function api.projects is 'The projects of the caller''s workspace.';

create function api.status(project text default null) returns jsonb
language plpgsql stable as $$
declare
    me constant jarvis.principals := jarvis.caller();
begin
    return jsonb_build_object(
        'migration', (select max(number) from jarvis.migrations),
        'workspace', (select name from jarvis.workspaces where id = me.workspace_id),
        'principal', me.name,
        'role', me.role
    ) || coalesce((
        select jsonb_build_object(
            'project', p.name, 'commit', git.head, 'remote', git.remote, 'branch', git.branch)
        from jarvis.projects as p
        left join jarvis.sources as git on p.id = git.project_id and git.kind = 'git'
        where p.workspace_id = me.workspace_id and p.name = project),
        '{"project": null, "commit": null}');
end;
$$;
comment on function api.status is
'Who the caller is, the newest migration, and the commit that `project` was last published from.';

-- For the owner, who may act in any workspace.
create function jarvis.project_in(workspace text, project text) returns jarvis.projects
language plpgsql stable as $$
declare
    named jarvis.projects;
begin
    select * into named from jarvis.projects
    where workspace_id = jarvis.workspace_id(workspace) and name = project;
    if not found then
        perform jarvis.refuse(
            404, format('Workspace "%s" has no project "%s".', workspace, project),
            'See `jarvis project list`, and name another workspace with --workspace.');
    end if;
    return named;
end;
$$;

create function api.set_project(
    project text,
    is_global boolean default null,
    remote text default null,
    branch text default null,
    workspace text default 'default'
) returns jsonb
language plpgsql as $$
#variable_conflict use_variable
declare
    id constant bigint := (jarvis.project_in(workspace, project)).id;
begin
    update jarvis.projects as p set is_global = is_global where p.id = id and is_global is not null;
    if coalesce(remote, branch) is not null then
        update jarvis.sources as s
        set remote = coalesce(remote, s.remote), branch = coalesce(branch, s.branch),
            branch_is_set = s.branch_is_set or branch is not null, generation = s.generation + 1
        where s.project_id = id and s.kind = 'git';
        if not found then
            perform jarvis.refuse(
                422, format('Project "%s" has no git repository.', project),
                'Run `jarvis init` in the repository first.');
        end if;
    end if;
    return jarvis.project_card(id);
end;
$$;
comment on function api.set_project is
'Makes a project''s hard rules global, or changes the remote or branch that it is published from.';

create function api.remove_project(project text, workspace text default 'default') returns jsonb
language plpgsql as $$
declare
    doomed constant jarvis.projects := jarvis.project_in(workspace, project);
begin
    perform jarvis.lock_workspace(doomed.workspace_id);
    delete from jarvis.projects where id = doomed.id;
    perform jarvis.relink_workspace(doomed.workspace_id);
    return jsonb_build_object('removed', project);
end;
$$;
comment on function api.remove_project is 'Deletes a project with its memories and their history.';

grant execute on function
jarvis.visible_sources, jarvis.project, jarvis.project_card, api.projects, api.status
to jarvis_reader;
grant execute on function api.register_repository to jarvis_writer;
