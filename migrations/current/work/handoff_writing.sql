-- Saving and pruning a handoff.

-- Replaces the text of a section; an empty text clears it. A save that was queued during an outage
-- does not replace a newer text; it goes into the history, where only its writer reads it.
create or replace function jarvis.replace_section(
    handoff jarvis.handoffs, wanted text, content text, moment timestamptz
) returns void
language plpgsql as $$
begin
    content := case when content ~ '\S' then jarvis.bounded(wanted, content, 65536) end;
    if content is not distinct from jarvis.items(handoff.id, wanted) ->> 0 then
        return;
    end if;
    update jarvis.handoff_items set ended_at = moment
    where handoff_id = handoff.id and section = wanted and ended_at is null and written_at <= moment;
    insert into jarvis.handoff_items (
        workspace_id, handoff_id, section, text, day, written_at, ended_at, private)
    select handoff.workspace_id, handoff.id, wanted, content, moment, moment, newer.at,
        newer.at is not null
    from (
        select min(written_at) as at from jarvis.handoff_items
        where handoff_id = handoff.id and section = wanted and written_at > moment) as newer
    where content is not null;
end;
$$;

create or replace function jarvis.add_items(
    handoff jarvis.handoffs, wanted text, items jsonb, moment timestamptz
) returns void
language plpgsql as $$
declare
    item record;
begin
    -- A larger save could outlast the client's timeout. The client would take that for an outage,
    -- and send it again for ever.
    if jsonb_array_length(items) > 2000 then
        perform jarvis.refuse(
            413, format('One save can add at most 2000 items to %s.', wanted),
            'Leave out the oldest, or import it in parts. Nothing was saved.');
    end if;
    for item in
        select jarvis.bounded('An item of ' || wanted, coalesce(given ->> 'text', given #>> '{}'), 8192)
                as text,
            left(given ->> 'reason', 8192) as reason, (given ->> 'date')::date as day
        from jsonb_array_elements(items) as given
    loop
        insert into jarvis.handoff_items (
            workspace_id, handoff_id, section, text, reason, day, written_at)
        select handoff.workspace_id, handoff.id, wanted, item.text, item.reason,
            coalesce(item.day, moment::date), moment
        where not exists (
            select from jarvis.handoff_items
            where handoff_id = handoff.id and section = wanted and text = item.text
                and reason is not distinct from item.reason
                and case wanted when 'done' then day = coalesce(item.day, day)
                    else ended_at is null end);
    end loop;
end;
$$;

-- Marks questions as answered. Each is named by its number in the list, or by words that only one
-- open question has.
create or replace function jarvis.answer_questions(handoff jarvis.handoffs, answered jsonb)
returns void
language plpgsql as $$
declare
    open constant bigint[] := array(
        select id from jarvis.handoff_items
        where handoff_id = handoff.id and section = 'questions' and ended_at is null
        order by day, id);
    which text;
    ids bigint[];
begin
    foreach which in array jarvis.texts(answered) loop
        ids := array(
            select id from jarvis.handoff_items
            where id = any(open) and case when which ~ '^\d{1,4}$' then id = open[which::integer]
                else strpos(lower(text), lower(which)) > 0 end);
        if cardinality(ids) <> 1 then
            perform jarvis.refuse(
                422, format('"%s" fits %s open questions, not one.', which, cardinality(ids)),
                'Give its number from `jarvis handoff show`. Nothing was saved.');
        end if;
        update jarvis.handoff_items set ended_at = now() where id = ids[1];
    end loop;
end;
$$;

create or replace function api.save_handoff(
    project text,
    sections jsonb,
    module text default null,
    shared boolean default null,
    request_id text default null,
    written_at timestamptz default null,
    branch text default null
) returns jsonb
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
#variable_conflict use_variable
declare
    home constant jarvis.projects := jarvis.project(project);
    handoff jarvis.handoffs := jarvis.lock_handoff(
        home, jarvis.module(home.id, module), branch, written_at);
    copied_from constant text := handoff.copied_from;
    moment constant timestamptz := least(written_at, clock_timestamp());
    section text;
begin
    if not jarvis.is_first_delivery(request_id) then
        return jarvis.handoff_card(home.id, handoff.module, handoff);
    end if;
    perform jarvis.answer_questions(handoff, sections -> 'answered');
    for section in select jsonb_object_keys(sections - 'answered') loop
        section := jarvis.one_of(
            'section', section, array['now', 'done', 'decisions', 'questions', 'next', 'running']);
        if section in ('now', 'next', 'running') then
            perform jarvis.replace_section(handoff, section, sections ->> section, moment);
        else
            perform jarvis.add_items(handoff, section, sections -> section, moment);
        end if;
    end loop;
    -- A save that lists what was done also closes the earlier entries of unlogged work.
    update jarvis.handoff_items as item set ended_at = moment
    where item.handoff_id = handoff.id and item.section = 'unlogged' and item.ended_at is null
        and item.written_at <= moment and sections ? 'done';

    perform jarvis.set_audience(handoff, shared, branch, moment);
    update jarvis.handoffs as h set updated_at = greatest(h.updated_at, moment), copied_from = null
    where h.id = handoff.id and sections <> '{}';
    select * into handoff from jarvis.handoffs as h where h.id = handoff.id;
    return jarvis.handoff_card(home.id, handoff.module, handoff) || jsonb_build_object(
        'copied_from', copied_from,
        'shared_branches', array(
            select h.branch from jarvis.handoffs as h
            where h.project_id = home.id and h.person = handoff.person and h.shared
                and h.module is not distinct from handoff.module and h.branch is not null
            order by h.branch));
end;
$$;
comment on function api.save_handoff is
'Changes only the given sections of the handoff of `branch`, or without one, of the latest. `now`, '
'`next` and `running` are replaced. Items in `done`, `decisions` and `questions` are added to '
'those lists. A branch''s first save starts from a private copy of the latest handoff.';

create or replace function api.prune_handoff(
    project text, module text default null, branch text default null
) returns jsonb
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
declare
    home constant jarvis.projects := jarvis.project(project);
    handoff constant jarvis.handoffs := jarvis.lock_handoff(
        home, jarvis.module(home.id, module), branch, null);
    pruned integer;
begin
    update jarvis.handoff_items set ended_at = now()
    where handoff_id = handoff.id and section in ('done', 'unlogged') and ended_at is null
        and day < current_date - 14;
    get diagnostics pruned = row_count;
    return jarvis.handoff_card(home.id, handoff.module, handoff)
        || jsonb_build_object('pruned', pruned);
end;
$$;
comment on function api.prune_handoff is
'Hides the done items that are older than two weeks, and shows only their count. Decisions are '
'kept.';

grant execute on function api.save_handoff, api.prune_handoff to jarvis_agent;
