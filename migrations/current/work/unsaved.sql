-- How long a session has gone without a note or a handoff, for the setting `remind_after`.

-- A commit's note and unlogged work do not count, since hooks save those and not the agent.
create or replace function api.unsaved(project text, session text) returns jsonb
language plpgsql stable as $$
declare
    own constant jarvis.sessions := jarvis.own_session((jarvis.project(project)).id, session);
    since constant timestamptz := greatest(
        own.started_at,
        (
            select max(n.written_at) from jarvis.notes as n
            where n.project_id = own.project_id and n.written_at > own.started_at
                and n.key not like 'commit-%' and not jarvis.is_teammate(n.author)
                and (n.branches = '{}' or coalesce(own.branch = any(n.branches), true))),
        (
            select max(h.updated_at) from jarvis.handoffs as h
            where h.project_id = own.project_id and h.person = own.person
                and coalesce(h.branch = own.branch, true)));
begin
    return jsonb_build_object('since', since, 'seconds', extract(epoch from now() - since)::float);
end;
$$;
comment on function api.unsaved is
'Since when the caller has saved no note or handoff on a session''s branch; at the earliest, since '
'the session began. Both keys are null for an unknown session.';

grant execute on function api.unsaved to jarvis_reader;
