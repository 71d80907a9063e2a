-- A provider says which tool gives a project a capability. If a step asks for `forge.open_review`,
-- the provider of that capability names the tool, or else the provider of all of `forge`.

-- Returns the first setting that holds a credential, judged by the setting's name or its value's
-- shape. A reference to a variable, such as $TOKEN, is not a credential.
create or replace function jarvis.secret_setting(tool text, settings jsonb) returns text
language sql immutable
begin atomic
    select min(setting.key)
    from jsonb_each_text(settings || jsonb_build_object('the tool', tool)) as setting
    where
        (
            setting.key ~* (
                '(token|secret|passw(or)?d|passphrase|credentials?|authorization|cookie'
                || '|(api|access|private|secret|signing)[ _.-]?key|(^|[_.-])(pass|pwd|pat|auth))$'
            )
            and setting.value !~ '^(\$[A-Za-z_]\w*|\$\{[A-Za-z_]\w*\})?$'
        )
        or setting.value ~ (
            '://[^/@\s]*:[^/@\s$][^/@\s]*@|PRIVATE KEY-----|\m(AKIA|ASIA)[A-Z0-9]{16}'
            || '|\m(gh[pousr]_|github_pat_|glpat-|xox[abeprs]-|[sr]k_live_|sk-|eyJ)[\w-]{20}'
        )
        or setting.value ~* '\mbearer +[\w.-]{8}|(token|secret|password|api[_-]?key)=[^$\s&]';
end;

-- Refuses a bad provider with a message. The table's own CHECK would print the whole row, including
-- any credential.
create or replace function jarvis.check_provider(capability text, tool text, settings jsonb)
returns void
language plpgsql stable as $$
begin
    if jsonb_typeof(settings) <> 'object' or length(settings::text) > 4000
        or coalesce(length(btrim(tool)), 0) not between 1 and 200 then
        perform jarvis.refuse(
            422, 'A provider is a tool of 1 to 200 characters, and settings of up to 4,000.',
            'Give the tool''s name, and settings as names with values.');
    elsif jarvis.secret_setting(tool, settings) is not null then
        perform jarvis.refuse(
            422,
            format('"%s" holds a credential, and everyone in the workspace can read a provider.',
                jarvis.secret_setting(tool, settings)),
            'Name an environment variable in its place, such as $FORGE_TOKEN.');
    end if;
    perform capability::jarvis.capability;
exception when check_violation then
    perform jarvis.refuse(
        422, format('"%s" cannot be a capability.', capability),
        'Use lower-case words joined by dots, such as forge or forge.open_review.');
end;
$$;

-- Returns a project's own providers, then those from packs. A step uses the first one that matches
-- its capability.
create or replace function jarvis.providers_of(project jarvis.projects)
returns table (place bigint, capability text, provider jsonb)
language plpgsql stable as $$
begin
    return query
    with offered as (
        select 3 as layer, p.capability::text, p.tool, p.settings, 'project' as origin
        from jarvis.providers as p where p.project_id = project.id
        union all
        select file.layer, item ->> 'capability', item ->> 'tool',
            replace(item ->> 'settings', '{project}', project.name)::jsonb, file.origin
        from jarvis.definitions_for(project, 'providers') as file
        cross join lateral jsonb_array_elements(file.content) as item
    ),
    chosen as (
        select distinct on (o.capability) o.* from offered as o
        order by o.capability, o.layer desc, o.origin desc
    )
    select row_number() over (order by c.layer desc, length(c.capability) desc), c.capability,
        to_jsonb(c) - 'layer'
    from chosen as c;
end;
$$;

create or replace function jarvis.with_provider(project jarvis.projects, step jsonb) returns jsonb
language sql stable
begin atomic
    select step || jsonb_build_object('provider', (
        select offered.provider from jarvis.providers_of(project) as offered
        where starts_with(step ->> 'uses' || '.', offered.capability || '.')
        order by offered.place
        limit 1
    ));
end;

create or replace function api.providers(project text) returns jsonb
language sql stable
begin atomic
    select coalesce(jsonb_agg(offered.provider order by offered.capability), '[]')
    from jarvis.providers_of(jarvis.project(project)) as offered;
end;
comment on function api.providers is 'The tool behind each capability, and where that was set.';

create or replace function api.set_provider(
    project text, capability text, tool text, settings jsonb default '{}'
) returns jsonb
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
#variable_conflict use_variable
declare
    home constant jarvis.projects := jarvis.project(project);
begin
    capability := lower(btrim(capability));
    perform jarvis.check_provider(capability, tool, settings);
    insert into jarvis.providers (workspace_id, project_id, capability, tool, settings, set_by)
    values (home.workspace_id, home.id, capability, btrim(tool), settings, (jarvis.caller()).person)
    on conflict on constraint providers_pkey do update
    set tool = excluded.tool, settings = excluded.settings, set_by = excluded.set_by;
    return (select p.provider from jarvis.providers_of(home) as p where p.capability = capability);
end;
$$;
comment on function api.set_provider is
'Says which tool gives a project a capability. Refuses a credential in the settings.';

create or replace function api.unset_provider(project text, capability text) returns jsonb
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
#variable_conflict use_variable
declare
    home constant jarvis.projects := jarvis.project(project);
begin
    delete from jarvis.providers as p
    where p.project_id = home.id and p.capability = lower(btrim(capability));
    if not found then
        perform jarvis.refuse(
            404, format('Project "%s" has no provider of its own for "%s".', project, capability),
            'See `jarvis provider list`. A pack''s provider is changed in the pack.');
    end if;
    return jsonb_build_object('removed', capability);
end;
$$;
comment on function api.unset_provider is
'Removes a project''s own provider of a capability. If a pack has one, that applies again.';

grant execute on function jarvis.providers_of, jarvis.with_provider, api.providers to jarvis_reader;
grant execute on function api.set_provider, api.unset_provider to jarvis_writer;
