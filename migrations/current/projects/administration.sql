-- What only the spine's owner may do to a project.

-- Finds a project by its workspace and name. The spine's owner may act in any workspace.
create or replace function jarvis.project_in(workspace text, project text) returns jarvis.projects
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

create or replace function api.set_project(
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

create or replace function api.remove_project(project text, workspace text default 'default')
returns jsonb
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
