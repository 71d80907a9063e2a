-- Listing the projects, and reporting who the caller is.

create or replace function jarvis.project_card(project bigint) returns jsonb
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

create or replace function api.projects() returns jsonb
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

create or replace function api.status(project text default null) returns jsonb
language plpgsql stable as $$
declare
    me constant jarvis.principals := jarvis.caller();
begin
    return jsonb_build_object(
        'migration', (select max(number) from jarvis.migrations),
        'workspace', (select name from jarvis.workspaces where id = me.workspace_id),
        'principal', me.name,
        'person', me.person,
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

grant execute on function jarvis.project_card, api.projects, api.status to jarvis_reader;
