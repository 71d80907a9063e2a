-- Finishing and approving the steps of a run, and cancelling a run.

create or replace function api.finish_step(
    project text,
    run text default null,
    branch text default null,
    step text default null,
    note text default null
) returns jsonb
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
#variable_conflict use_variable
declare
    taken constant jarvis.runs := jarvis.take_run(project, run, branch, step);
    due constant jarvis.run_steps := jarvis.next_step(taken);
begin
    if due.step ? 'gate' and due.approved_by is null then
        perform jarvis.refuse(
            409, format('Step "%s" is a gate, and nobody has approved it.', due.step ->> 'id'),
            format('%s runs `jarvis workflow approve %s`.',
                case when jarvis.approvers(taken.starter) = '{}' then 'At a terminal, '
                    else 'Someone other than ' end || taken.starter, taken.number));
    end if;
    update jarvis.run_steps as s
    set done_by = (jarvis.caller()).person, done_at = now(), note = note
    where s.run_id = due.run_id and s.place = due.place;
    return jarvis.finish_if_through(taken);
end;
$$;
comment on function api.finish_step is
'Marks the next step of a run as done. If `step` is given, it must name that step. A gate must '
'have been approved first.';

create or replace function api.approve_step(
    project text,
    run text default null,
    branch text default null,
    step text default null,
    at_terminal boolean default false
) returns jsonb
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
declare
    me constant text := (jarvis.caller()).person;
    taken constant jarvis.runs := jarvis.take_run(project, run, branch, step);
    due constant jarvis.run_steps := jarvis.next_step(taken);
    others constant text[] := jarvis.approvers(taken.starter);
begin
    if not due.step ? 'gate' then
        perform jarvis.refuse(
            409,
            format('Run %s is at step "%s", which is no gate.', taken.number, due.step ->> 'id'),
            'A gate is approved once the steps before it are done.');
    elsif me = taken.starter and others <> '{}' then
        perform jarvis.refuse(
            403, format('You (%s) started run %s, so you cannot approve it.', me, taken.number),
            format('Ask %s.', array_to_string(others[:5], ' or ')));
    elsif me = taken.starter and at_terminal is not true then
        perform jarvis.refuse(
            403, 'With nobody else in the workspace, an approval needs an interactive terminal.',
            format('The person, not their agent, runs `jarvis workflow approve %s` in one.',
                taken.number));
    end if;
    update jarvis.run_steps
    set approved_by = me, approved_at = now(), approved_alone = (me = taken.starter)
    where run_id = due.run_id and place = due.place and approved_by is null;
    return jarvis.run_card(taken.id);
end;
$$;
comment on function api.approve_step is
'Approves the gate that a run has reached. The run''s starter may approve only if nobody else '
'can, and only with `at_terminal`.';

create or replace function api.cancel_run(
    project text, run text default null, branch text default null
) returns jsonb
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
declare
    taken constant jarvis.runs := jarvis.take_run(project, run, branch, null);
begin
    update jarvis.runs
    set status = 'cancelled', ended_by = (jarvis.caller()).person, ended_at = now()
    where id = taken.id;
    return jarvis.run_card(taken.id);
end;
$$;
comment on function api.cancel_run is 'Cancels a run. Its record is kept.';

grant execute on function api.finish_step, api.approve_step, api.cancel_run to jarvis_agent;
