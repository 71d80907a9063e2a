-- The sessions of agents at work. The hooks register each session, renew its presence and end it.

-- The sessions that are present. A session is absent after thirty idle minutes, and present again
-- with its next prompt or tool call.
create or replace view jarvis.presences with (security_invoker = true) as
select * from jarvis.sessions  -- noqa: AM04
where ended_at is null and seen_at > now() - interval '30 minutes';

create or replace function jarvis.own_session(project bigint, session text) returns jarvis.sessions
language plpgsql stable as $$
declare
    me constant jarvis.principals := jarvis.caller();
begin
    return (
        select s from jarvis.sessions as s
        where s.project_id = project and s.principal_id = me.id and s.name = session);
end;
$$;

create or replace function jarvis.describe(session jarvis.sessions) returns text
language sql stable
return format('agent %s (%s of %s)', (session).id, (session).agent, (session).principal);

-- The version that api.rule_news gives the caller. This runs without row security, so it leaves out
-- other people's private rules by itself.
create or replace function jarvis.own_rules_version(project jarvis.projects) returns text
language plpgsql stable set plan_cache_mode = force_generic_plan as $$
declare
    in_force constant bigint[] := jarvis.rule_ids(project);
    visible constant bigint[] := jarvis.visible_sources();
begin
    return jarvis.rules_version(array(
        select rule.id from unnest(in_force) as rule (id)
        where (select source_id from jarvis.memories where id = rule.id) = any(visible)));
end;
$$;

-- Losing the last heartbeat in a crash costs nothing, so the hook does not wait for the disk.
create or replace function api.check_in(
    project text,
    session text,
    agent text,
    machine text default null,
    module text default null,
    branch text default null,
    files jsonb default null
) returns jsonb
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
#variable_conflict use_variable
declare
    me constant jarvis.principals := jarvis.caller();
    home constant jarvis.projects := jarvis.project(project);
    paths constant text[] := (jarvis.texts(files))[:200];
    own bigint;
begin
    set local synchronous_commit = off;
    insert into jarvis.sessions as s (
        workspace_id, project_id, principal_id, name, person, principal, agent, machine, module,
        branch, files)
    values (
        me.workspace_id, home.id, me.id, session, me.person, me.name, left(agent, 40), machine,
        module, branch, paths)
    on conflict on constraint sessions_project_id_principal_id_name_key do update
    set seen_at = now(), ended_at = null, module = module, branch = branch,
        files = case when files is null then s.files else paths end
    returning s.id into own;
    return jarvis.inbox(own) || jsonb_build_object(
        'id', own, 'rules_version', jarvis.own_rules_version(home),
        'peers_have_files', exists (
            select from jarvis.presences as p
            where p.project_id = home.id and p.id <> own and p.files <> '{}'));
end;
$$;
comment on function api.check_in is
'Registers an agent or keeps its presence fresh, and returns the messages that wait for it.';

-- A background process calls this, and may arrive after the session's end. So unlike check_in, it
-- never opens a session.
create or replace function api.heartbeat(project text, session text) returns jsonb
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
declare
    home constant jarvis.projects := jarvis.project(project);
    own constant bigint := (jarvis.own_session(home.id, session)).id;
begin
    set local synchronous_commit = off;
    update jarvis.sessions set seen_at = now() where id = own and ended_at is null;
    return jarvis.inbox(own) || jsonb_build_object('rules_version', jarvis.own_rules_version(home));
end;
$$;
comment on function api.heartbeat is
'Keeps an open session present between prompts, and returns the messages that wait for it.';

create or replace function api.agents(project text default null, all_projects boolean default false)
returns jsonb
language plpgsql stable as $$
declare
    projects constant bigint[] := jarvis.scope(project, all_projects);
begin
    return to_jsonb(array(
        select jsonb_build_object(
            'id', s.id, 'session', s.name, 'agent', s.agent, 'name', s.principal,
            'person', s.person, 'project', p.name, 'module', s.module, 'branch', s.branch,
            'task', s.task, 'files', s.files, 'started_at', s.started_at, 'seen_at', s.seen_at)
        from jarvis.presences as s inner join jarvis.projects as p on s.project_id = p.id
        where s.project_id = any(projects) order by s.id));
end;
$$;
comment on function api.agents is 'The agents that were seen in the last thirty minutes.';

create or replace function api.set_task(project text, session text, task text) returns jsonb
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
#variable_conflict use_variable
declare
    own constant bigint := (jarvis.own_session((jarvis.project(project)).id, session)).id;
begin
    task := case when task <> '' then jarvis.bounded('The task', task, 500) end;
    update jarvis.sessions as s set task = task, seen_at = now()
    where s.id = own and s.ended_at is null;
    if not found then
        perform jarvis.refuse(
            404, format('You have no agent session "%s" in this project.', session),
            '`jarvis agents` lists them.');
    end if;
    return jsonb_build_object('id', own, 'task', task);
end;
$$;
comment on function api.set_task is 'Records what one of the caller''s agents is working on.';

-- Tells a starting agent about the other agents that are on its branch or are changing the same
-- files.
create or replace function jarvis.peers_section(own jarvis.sessions, room integer) returns text
language plpgsql stable as $$
declare
    heading constant text := e'\n# Other agents at work here\n`jarvis agents` lists them, and '
        || e'`jarvis message send --to ID TEXT` reaches one.\n';
begin
    return (
        select heading || jarvis.untrusted(
            jarvis.clip(string_agg(line, e'\n' order by id), least(room, 900) - 200))
        from (
            select peer.id, concat(
                '- ', jarvis.describe(row(peer.*)::jarvis.sessions),
                case when peer.branch = own.branch
                    then format(' is on the same branch, %s', peer.branch)
                    else ' is on ' || coalesce(peer.branch, 'no branch') end,
                ', in the same files: ' || nullif(array_to_string(common.files[:5], ', '), ''),
                '. Task: ' || jarvis.clip(peer.task, 120)) as line
            from jarvis.presences as peer
            cross join lateral (
                select array(select unnest(peer.files) intersect select unnest(own.files) order by 1)
            ) as common (files)
            where peer.project_id = own.project_id and peer.id <> own.id
                and (peer.branch = own.branch or peer.files && own.files)) as near
        having count(*) > 0 and room >= 300);
end;
$$;

grant select on jarvis.presences to jarvis_reader;
grant execute on function jarvis.own_session, jarvis.describe, jarvis.peers_section, api.agents
to jarvis_reader;
grant execute on function api.check_in, api.heartbeat, api.set_task to jarvis_agent;
