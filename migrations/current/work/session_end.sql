-- Ending a session, and recording the work of one that saved no handoff.

create or replace function api.close_session(
    project text,
    session text,
    started_at timestamptz,
    module text default null,
    work jsonb default null,
    is_over boolean default true,
    request_id text default null,
    written_at timestamptz default null,
    branch text default null,
    visited jsonb default '[]'
) returns jsonb
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
#variable_conflict use_variable
declare
    home constant jarvis.projects := jarvis.project(project);
    own constant jarvis.sessions := jarvis.own_session(home.id, session);
    moment constant timestamptz := least(written_at, clock_timestamp());
    handoff jarvis.handoffs;
begin
    if not jarvis.is_first_delivery(request_id) then
        return '{"unlogged": false}';
    end if;
    if is_over then
        update jarvis.sessions as s set ended_at = moment where s.id = own.id;
        delete from jarvis.claims as c
        where c.project_id = home.id and c.principal = own.principal and c.holder = session;
    end if;
    if work is null or exists (
        select from jarvis.handoffs as h
        where h.project_id = home.id and h.person = (jarvis.caller()).person
            and h.module is not distinct from module and h.updated_at >= started_at
            and h.copied_from is null
            and (branch is null or h.branch is null or h.branch = branch or visited ? h.branch)
    ) then
        return '{"unlogged": false}';
    end if;
    handoff := jarvis.lock_handoff(home, module, branch, moment);
    insert into jarvis.handoff_items (workspace_id, handoff_id, section, text, work, day, written_at)
    values (home.workspace_id, handoff.id, 'unlogged', session, work, moment, moment);
    return '{"unlogged": true}';
end;
$$;
comment on function api.close_session is
'Ends an agent''s session. If the session saved no handoff, on `branch` or on one of the branches '
'in `visited`, `work` is added to the handoff of `branch` as unlogged work.';

grant execute on function api.close_session to jarvis_agent;
