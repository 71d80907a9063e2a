-- A run is one pass through a workflow. Its steps are copied when it starts, so that no later edit
-- can take a gate out of it.

-- Returns the people who could approve a gate: everyone other than the starter who has an agent's
-- or a writer's token or login.
create or replace function jarvis.approvers(starter text) returns text[]
language sql stable security definer set search_path = pg_catalog, pg_temp
begin atomic
    select coalesce(array_agg(distinct other.person), '{}') from jarvis.principals as other
    where
        other.workspace_id = jarvis.current_workspace() and other.person <> starter
        and other.role in ('agent', 'writer')
        and jarvis.is_in_force(other.revoked_at, other.expires_at);
end;

create or replace function jarvis.next_step(run jarvis.runs) returns jarvis.run_steps
language plpgsql stable as $$
begin
    return (
        select s from jarvis.run_steps as s
        where s.run_id = run.id and s.applies and s.done_at is null and run.status = 'open'
        order by s.place limit 1);
end;
$$;

create or replace function jarvis.run_card(wanted bigint) returns jsonb
language plpgsql stable as $$
declare
    run constant jarvis.runs := (select r from jarvis.runs as r where r.id = wanted);
    home constant jarvis.projects := (
        select p from jarvis.projects as p where p.id = run.project_id);
    steps constant jsonb := to_jsonb(array(
        select jarvis.with_provider(home, s.step)
            || to_jsonb(s) - array['workspace_id', 'run_id', 'starter', 'step']
        from jarvis.run_steps as s where s.run_id = run.id order by s.place));
    approvers constant text[] := jarvis.approvers(run.starter);
begin
    return to_jsonb(run) - array['id', 'workspace_id', 'project_id', 'number']
        || jsonb_build_object(
            'run', run.number, 'project', home.name, 'steps', steps,
            'next', steps -> ((jarvis.next_step(run)).place - 1), 'approvers', approvers,
            'alone', approvers = '{}' and run.starter = (jarvis.caller()).person);
end;
$$;

-- Finds a run. `run` is its number, a workflow's name, or null for any open run. If several open
-- runs match, the caller's own are preferred, and then those on `branch`.
create or replace function jarvis.find_run(project text, run text, branch text) returns jarvis.runs
language plpgsql stable as $$
declare
    home constant bigint := (jarvis.project(project)).id;
    me constant text := (jarvis.caller()).person;
    best jarvis.runs[];
begin
    best := array(
        select r from jarvis.runs as r
        where r.project_id = home and case
            when run ~ '^\d{1,9}$' then r.number::text = run
            else r.status = 'open' and coalesce(r.workflow = lower(run), true) end
        order by r.starter <> me, r.facts ->> 'branch' is distinct from branch
        fetch first 1 row with ties);
    if cardinality(best) = 0 then
        perform jarvis.refuse(
            404,
            format('Project "%s" has no %s.', project, coalesce('run "' || run || '"', 'open run')),
            '`jarvis workflow runs` lists them, and `jarvis workflow start NAME` starts one.');
    elsif cardinality(best) > 1 then
        perform jarvis.refuse(
            422, format('Several runs are open: %s.', (
                select string_agg(format('%s (%s)', number, workflow), ', ' order by number)
                from unnest(best))),
            'Give the number of the one you mean.');
    end if;
    return best[1];
end;
$$;

-- Finds an open run as find_run does, and locks it, so that two callers cannot both finish the same
-- step.
create or replace function jarvis.take_run(project text, run text, branch text, step text)
returns jarvis.runs
language plpgsql as $$
declare
    wanted constant bigint := (jarvis.find_run(project, run, branch)).id;
    taken jarvis.runs;
    due text;
begin
    select * into taken from jarvis.runs where id = wanted for no key update;
    due := (jarvis.next_step(taken)).step ->> 'id';
    if taken.status <> 'open' then
        perform jarvis.refuse(
            409, format('Run %s is %s.', taken.number, taken.status),
            format('`jarvis workflow start %s` starts another.', taken.workflow));
    elsif step <> due then
        perform jarvis.refuse(
            409, format('Run %s is at step "%s", not "%s".', taken.number, due, step),
            format('`jarvis workflow next %s` shows it.', taken.number));
    end if;
    return taken;
end;
$$;

create or replace function jarvis.finish_if_through(run jarvis.runs) returns jsonb
language plpgsql as $$
begin
    update jarvis.runs
    set status = 'finished', ended_by = (jarvis.caller()).person, ended_at = now()
    where id = run.id and (jarvis.next_step(run)).place is null;
    return jarvis.run_card(run.id);
end;
$$;

create or replace function api.start_run(project text, workflow text, facts jsonb default '{}')
returns jsonb
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
#variable_conflict use_variable
declare
    me constant jarvis.principals := jarvis.caller();
    home constant jarvis.projects := jarvis.project(project);
    plan constant jsonb := jarvis.workflow(home, workflow);
    lacking text;
    run jarvis.runs;
begin
    if plan -> 'problems' <> '[]' then
        perform jarvis.refuse(422, plan -> 'problems' ->> 0, 'The run was not started.');
    end if;
    facts := '{"module": ""}' || jsonb_strip_nulls(facts)
        || jsonb_build_object('project', home.name, 'person', me.person);
    -- Every fact that a condition names must be given. Otherwise a forgotten or misspelt fact could
    -- skip a gate.
    select min(fact) into lacking
    from jsonb_array_elements(plan -> 'steps') as step,
        jsonb_object_keys(coalesce(step -> 'when', '{}') || coalesce(step -> 'unless', '{}'))
            as fact
    where not facts ? fact;
    if lacking is not null then
        perform jarvis.refuse(
            422, format('A step of "%s" depends on the fact "%s".', workflow, lacking),
            format('Give it with --fact %s=VALUE.', lacking));
    end if;

    perform from jarvis.projects as p where p.id = home.id for no key update;
    select * into run from jarvis.runs as r
    where r.project_id = home.id and r.status = 'open' and r.workflow = plan ->> 'name'
        and r.facts = facts;
    if found then
        perform jarvis.refuse(
            409, format('Your run %s of "%s" is still open here.', run.number, run.workflow),
            format('Go on with `jarvis workflow next %1$s`, or `jarvis workflow cancel %1$s`.',
                run.number));
    end if;
    insert into jarvis.runs (workspace_id, project_id, number, workflow, facts, starter)
    select home.workspace_id, home.id, coalesce(max(r.number), 0) + 1, plan ->> 'name', facts,
        me.person
    from jarvis.runs as r where r.project_id = home.id
    returning * into run;
    insert into jarvis.run_steps (workspace_id, run_id, starter, place, step, applies)
    select run.workspace_id, run.id, run.starter, each.place, each.step - 'provider',
        jarvis.holds(each.step -> 'when', facts) is not false
        and jarvis.holds(each.step -> 'unless', facts) is not true
    from jsonb_array_elements(plan -> 'steps') with ordinality as each (step, place);
    return jarvis.finish_if_through(run);
end;
$$;
comment on function api.start_run is 'Starts a run with the steps whose conditions `facts` meet.';

create or replace function api.run(project text, run text default null, branch text default null)
returns jsonb
language sql stable
return jarvis.run_card((jarvis.find_run(project, run, branch)).id);
comment on function api.run is 'A run with its steps, and the one that is next.';

create or replace function api.runs(project text, ended_too boolean default false) returns jsonb
language sql stable
begin atomic
    select coalesce(jsonb_agg(jarvis.run_card(run.id) order by run.number desc), '[]')
    from jarvis.runs as run
    where
        run.project_id = (select (jarvis.project(project)).id)
        and (ended_too or run.status = 'open');
end;
comment on function api.runs is
'Lists a project''s open runs, newest first. With `ended_too`, it also lists finished and '
'cancelled ones.';

grant execute on function
jarvis.approvers, jarvis.next_step, jarvis.run_card, jarvis.find_run, api.run, api.runs
to jarvis_reader;
grant execute on function api.start_run to jarvis_agent;
