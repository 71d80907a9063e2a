-- Both functions gain the argument `starters`.
drop function api.skills(text, text, boolean);
drop function api.switch_skill(text, text, boolean);

-- BEGIN copied from migrations/current/. `make migration` rewrites this part.

-- migrations/current/packs/skills.sql
create or replace function api.skills(
    project text,
    module text default null,
    with_files boolean default false,
    starters jsonb default '{}'
) returns jsonb
language plpgsql stable as $$
declare
    home constant jarvis.projects := jarvis.project(project);
begin
    return (
        with offered as (
            select file.layer, file.origin, file.name, null as module,
                jsonb_object_agg(file.content ->> 'file', file.content) as files
            from jarvis.definitions_for(home, 'skill') as file
            group by file.layer, file.origin, file.name
            having bool_or(file.content ->> 'file' = 'SKILL.md')
            union all
            select 3 + num_nonnulls(s.module), coalesce('module ' || s.module, 'project'), s.name,
                s.module, s.files
            from jarvis.skills as s where s.project_id = home.id
            union all
            select 0, 'starter', starter.key, null,
                jsonb_build_object('SKILL.md', jsonb_build_object('description', starter.value))
            from jsonb_each_text(starters) as starter
        ),
        judged as (
            select o.*, case
                when o.name in (
                    select d.name from jarvis.disabled_skills as d where d.project_id = home.id)
                    then 'disabled'
                when not here.applies then 'other module'
                when rank() over (
                    partition by o.name, here.applies order by o.layer desc, o.origin desc) > 1
                    then 'overridden'
                else 'active' end as status
            from offered as o cross join lateral (
                select o.module is null or o.module is not distinct from skills.module as applies
            ) as here
        )
        select coalesce(jsonb_agg(
            jsonb_build_object(
                'name', j.name, 'origin', j.origin, 'module', j.module, 'status', j.status,
                'description', j.files -> 'SKILL.md' -> 'description')
            || case when with_files and j.status = 'active'
                then jsonb_build_object('files', j.files) else '{}' end
            order by j.name, j.layer desc, j.origin), '[]')
        from judged as j);
end;
$$;
comment on function api.skills is
'Lists a project''s skills, and says which are active in `module`. Among skills of one name, the '
'module''s wins, then the project''s, then a pack''s, then one of `starters`, which maps the '
'names of the client''s own skills to their descriptions.';

create or replace function api.remove_skill(project text, name text, module text default null)
returns jsonb
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
#variable_conflict use_variable
declare
    home constant jarvis.projects := jarvis.project(project);
begin
    module := jarvis.module(home.id, module);
    delete from jarvis.skills as s
    where s.project_id = home.id and s.name = name and s.module is not distinct from module;
    if not found then
        perform jarvis.refuse(
            404, format('%s has no skill "%s" of its own.',
                coalesce('Module "' || module || '"', 'Project "' || project || '"'), name),
            'See `jarvis skill list`. A module''s needs --module; any other can be disabled.');
    end if;
    return jsonb_build_object('name', name, 'module', module, 'change', 'removed');
end;
$$;
create or replace function api.switch_skill(
    project text, name text, enabled boolean, starters jsonb default '{}'
) returns jsonb
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
#variable_conflict use_variable
declare
    home constant jarvis.projects := jarvis.project(project);
    known constant text[] := array(
        select jsonb_array_elements(api.skills(project, starters => starters)) ->> 'name'
        union select d.name from jarvis.disabled_skills as d where d.project_id = home.id);
begin
    if name <> all(known) then
        perform jarvis.refuse(
            404, format('Project "%s" has no skill "%s".', project, name),
            concat('Did you mean "' || jarvis.nearest(name, known) || '"? ',
                'See `jarvis skill list`.'));
    elsif enabled then
        delete from jarvis.disabled_skills as d where d.project_id = home.id and d.name = name;
    else
        insert into jarvis.disabled_skills (workspace_id, project_id, name)
        values (home.workspace_id, home.id, name) on conflict do nothing;
    end if;
    return jsonb_build_object(
        'name', name, 'change', case when enabled then 'enabled' else 'disabled' end);
end;
$$;
comment on function api.switch_skill is
'Enables or disables a skill in a project, wherever it comes from. `starters` is as for `skills`.';

grant execute on function api.skills to jarvis_reader;
grant execute on function api.add_skill, api.remove_skill, api.switch_skill to jarvis_writer;

-- END copied from migrations/current/.
