-- Tying a git repository to a project.

create or replace function api.register_repository(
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
'Ties a git repository to a project. It takes the first of `names` that is free or already '
'belongs to this repository.';

grant execute on function api.register_repository to jarvis_writer;
