-- A claim tells others that someone is at work on a module. It ends by itself.

create or replace function api.claim(
    project text,
    holder text,
    module text default null,
    seconds integer default 7200,
    force boolean default false
) returns jsonb
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
#variable_conflict use_variable
declare
    me constant text := (jarvis.caller()).name;
    home constant jarvis.projects := jarvis.project(project);
    claim jarvis.claims;
begin
    module := jarvis.module(home.id, module);
    insert into jarvis.claims as c (workspace_id, project_id, module, principal, holder, expires_at)
    values (home.workspace_id, home.id, module, me, holder, now() + seconds * interval '1 second')
    on conflict on constraint claims_place do update
    set principal = me, holder = holder, expires_at = excluded.expires_at
    where force or c.expires_at <= now() or (c.principal, c.holder) = (me, holder)
    returning * into claim;
    if not found then
        select * into claim from jarvis.claims as c
        where c.project_id = home.id and c.module is not distinct from module;
        perform jarvis.refuse(
            409, format('%s is at work here, for another %s min.', claim.principal,
                ceil(extract(epoch from claim.expires_at - now()) / 60)),
            'Wait, ask them with `jarvis message send`, or take over with --force.');
    end if;
    return jsonb_build_object('by', me, 'module', module, 'until', claim.expires_at);
end;
$$;
comment on function api.claim is
'Takes or renews the claim on a module for `seconds`; 0 releases it. It is refused while someone '
'else holds the claim, unless `force` is true.';

grant execute on function api.claim to jarvis_agent;
