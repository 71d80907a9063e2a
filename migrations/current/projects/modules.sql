-- A module is a part of a project, such as billing. It exists once someone adds it or a memory
-- names it.

-- SECURITY DEFINER functions call this, so it leaves out others' private memories by itself.
create or replace function jarvis.modules_of(project bigint)
returns table (name text, description text)
language sql stable
begin atomic
    select distinct on (jarvis.fold(known.name)) known.name, known.description
    from (
        select added.name::text, added.description, 1 as precedence
        from jarvis.modules as added
        where added.project_id = project
        union
        select memory.module, '', 2
        from jarvis.memories as memory
        where
            memory.project_id = project and not memory.deleted and memory.module is not null
            and memory.source_id = any((select jarvis.visible_sources())::bigint[])
    ) as known
    order by jarvis.fold(known.name), known.precedence, known.name;
end;

-- Returns the project's own spelling of a module's name. A null means the project's core, and is
-- returned as it is.
create or replace function jarvis.module(project bigint, given text) returns text
language plpgsql stable as $$
declare
    known text[];
    meant text := (select name from jarvis.modules where project_id = project and name = given);
begin
    if given is null or meant is not null then
        return meant;
    end if;
    known := array(select name from jarvis.modules_of(project));
    meant := (select name from unnest(known) as name where jarvis.fold(name) = jarvis.fold(given));
    if meant is null then
        perform jarvis.refuse(
            404, format('This project has no module "%s".', given),
            concat('Did you mean "' || jarvis.nearest(given, known) || '"? ',
                '`jarvis module add` makes one.'));
    end if;
    return meant;
end;
$$;

create or replace function api.module(project text, name text) returns jsonb
language sql stable
return jsonb_build_object('module', jarvis.module((jarvis.project(project)).id, name));
comment on function api.module is
'Returns the project''s own spelling of a module''s name. Case and separators in `name` are '
'ignored.';

create or replace function api.modules(project text) returns jsonb
language sql stable
begin atomic
    select coalesce(jsonb_agg(to_jsonb(module) order by module.name), '[]')
    from jarvis.modules_of((jarvis.project(project)).id) as module;
end;
comment on function api.modules is 'A project''s modules.';

create or replace function api.add_module(project text, name text, description text default null)
returns jsonb
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
#variable_conflict use_variable
declare
    home constant jarvis.projects := jarvis.project(project);
begin
    perform from jarvis.projects as p where p.id = home.id for no key update;
    name := coalesce(
        (select m.name from jarvis.modules as m
            where m.project_id = home.id and jarvis.fold(m.name) = jarvis.fold(name)),
        jarvis.as_slug('module', name));
    insert into jarvis.modules as m (workspace_id, project_id, name, description)
    values (home.workspace_id, home.id, name, coalesce(description, ''))
    on conflict on constraint modules_pkey do update set description = description
    where m.description <> description;
    return jsonb_build_object('module', name);
end;
$$;
comment on function api.add_module is 'Adds a module, or changes its description.';

grant execute on function jarvis.modules_of, jarvis.module, api.module, api.modules
to jarvis_reader;
grant execute on function api.add_module to jarvis_agent;
