-- A handoff says what is half done. There is one for each person, project, module and branch, and
-- each save updates it.

create or replace function jarvis.items(handoff bigint, wanted text) returns jsonb
language plpgsql stable as $$
begin
    return to_jsonb(array(
        select case section
            when 'done' then jsonb_build_object('date', day, 'text', text)
            when 'decisions' then jsonb_build_object('date', day, 'text', text, 'reason', reason)
            when 'unlogged' then work || jsonb_build_object('session', text, 'at', written_at)
            else to_jsonb(text) end
        from jarvis.handoff_items
        where handoff_id = handoff and section = wanted and ended_at is null order by day, id));
end;
$$;

create or replace function jarvis.handoff_card(
    project bigint, in_module text, handoff jarvis.handoffs
) returns jsonb
language plpgsql stable as $$
begin
    return jsonb_build_object(
        'person', handoff.person, 'module', in_module, 'shared', coalesce(handoff.shared, false),
        'branch', handoff.branch, 'copied_from', handoff.copied_from,
        'updated_at', handoff.updated_at,
        'teammate', coalesce(handoff.person <> (jarvis.caller()).person, false),
        'now', coalesce(jarvis.items(handoff.id, 'now') ->> 0, ''),
        'next', coalesce(jarvis.items(handoff.id, 'next') ->> 0, ''),
        'running', coalesce(jarvis.items(handoff.id, 'running') ->> 0, ''),
        'done', jarvis.items(handoff.id, 'done'),
        'decisions', jarvis.items(handoff.id, 'decisions'),
        'questions', jarvis.items(handoff.id, 'questions'),
        'unlogged', jarvis.items(handoff.id, 'unlogged'),
        'folded', (
            select jsonb_build_object('count', count(*), 'from', min(day), 'to', max(day))
            from jarvis.handoff_items
            where handoff_id = handoff.id and section = 'done' and ended_at is not null
            having count(*) > 0),
        'claim', (
            select jsonb_build_object('by', principal, 'holder', holder, 'until', expires_at)
            from jarvis.claims
            where project_id = project and module is not distinct from in_module
                and expires_at > now()));
end;
$$;

create or replace function api.handoff(
    project text,
    module text default null,
    person text default null,
    history boolean default false,
    branch text default null
) returns jsonb
language plpgsql stable as $$
#variable_conflict use_variable
declare
    home constant bigint := (jarvis.project(project)).id;
    handoff jarvis.handoffs;
begin
    module := jarvis.module(home, module);
    handoff := jarvis.handoff_of(home, module, person, branch);
    if handoff.id is null and person is not null then
        perform jarvis.refuse(
            404, format('%s has shared no handoff here.', person),
            'They can, with `jarvis handoff save --shared`.');
    end if;
    return jarvis.handoff_card(home, module, handoff)
        || jsonb_build_object('later_branch', jarvis.later_branch(handoff, branch))
        || case when history
        then jsonb_build_object('history', array(
            select jsonb_build_object(
                'section', item.section, 'text', item.text, 'work', item.work, 'date', item.day,
                'ended_at', item.ended_at)
            from jarvis.handoff_items as item
            where item.handoff_id = handoff.id and item.ended_at is not null
            order by item.written_at, item.id))
        else '{}' end;
end;
$$;
comment on function api.handoff is
'Returns the caller''s handoff, or one that another person has shared: that of `branch`, or '
'else the latest. `history` adds the items that were replaced, answered or pruned; of another '
'person''s, only those since it was shared.';

grant execute on function jarvis.items, jarvis.handoff_card, api.handoff to jarvis_reader;
