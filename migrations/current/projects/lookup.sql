-- Finding a project and its sources, and locking its workspace for a write.

create or replace function jarvis.visible_sources() returns bigint[]
language plpgsql stable security definer set search_path = pg_catalog, pg_temp as $$
declare
    me constant jarvis.principals := jarvis.current_principal();
begin
    -- As a subquery, the viewer is looked up only if there is a private source.
    return array(
        select id from jarvis.sources
        where workspace_id = me.workspace_id and (shared or person = (select jarvis.viewer(me))));
end;
$$;

create or replace function jarvis.project(project text) returns jarvis.projects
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

-- Applies the Jarvis-Lock-Timeout header to the rest of the transaction. Git's hooks send it. If
-- they just hung up, PostgREST would go on waiting, and each push would use up a connection.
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

create or replace function jarvis.ensure_project(project text) returns jarvis.projects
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

grant execute on function jarvis.visible_sources, jarvis.project to jarvis_reader;
