-- Each branch keeps its own handoff, and sharing one reveals only its present text.

alter table jarvis.handoffs
add column branch text,  -- null until a caller names one
add column copied_from text,  -- the branch that the text came from, until the first save
add column hidden_at timestamptz,  -- a queued `--shared` from before this moment is dropped
drop constraint handoffs_project_id_person_module_key,
add constraint handoffs_place unique nulls not distinct (project_id, person, module, branch);

-- A private item had ended before its handoff was shared. Release 0.1.0 did not record when that
-- was, so every item that has ended so far counts as private.
alter table jarvis.handoff_items add column private boolean not null default false;
update jarvis.handoff_items set private = true
where ended_at is not null;

alter policy private on jarvis.handoff_items using (exists (
    select 1 from jarvis.handoffs as handoff
    where
        handoff.id = handoff_id
        and (not private or handoff.person = (select (jarvis.current_principal()).person))
));

drop function api.handoff, api.save_handoff, api.prune_handoff, api.close_session, api.startup;
drop function jarvis.handoff_of, jarvis.lock_handoff, jarvis.handoff_section, jarvis.resume_command;

-- BEGIN copied from migrations/current/. `make migration` rewrites this part.

-- migrations/current/memories/export.sql
create or replace function api.handoffs(project text) returns jsonb
language plpgsql stable as $$
declare
    home constant bigint := (jarvis.project(project)).id;
begin
    return to_jsonb(array(
        select jarvis.handoff_card(home, h.module, h) from jarvis.handoffs as h
        where h.project_id = home and h.updated_at is not null
            and (h.copied_from is null or h.shared)
        order by h.id));
end;
$$;

-- migrations/current/startup/handoff.sql
-- Returns the command that resumes the previous session. Only sessions on this machine count, since
-- an agent keeps them locally. If the caller names its branch, only those on that branch do.
create or replace function jarvis.resume_command(own jarvis.sessions, on_branch text) returns text
language plpgsql stable as $$
begin
    return (
        select case agent
            when 'codex' then 'codex resume ' when 'cursor' then 'cursor-agent --resume '
            else agent || ' --resume ' end || name
        from jarvis.sessions
        where project_id = own.project_id and person = own.person and machine = own.machine
            and module is not distinct from own.module and started_at < own.started_at
            and (on_branch is null or branch is not distinct from own.branch)
            and name ~ '^\w[\w.-]*$' and agent ~ '^[a-z]+$'
        order by started_at desc limit 1);
end;
$$;

create or replace function jarvis.handoff_section(
    project jarvis.projects, in_use text, own jarvis.sessions, room integer, on_branch text
) returns text
language plpgsql stable as $$
declare
    handoff constant jarvis.handoffs := jarvis.handoff_of(project.id, in_use, null, on_branch);
    written_on constant text := coalesce(handoff.copied_from, handoff.branch);
    card jsonb;
    content text;
    notices text;
    opening text;
begin
    if handoff.id is null and not exists (
        select from jarvis.claims where project_id = project.id and expires_at > now()
    ) then
        return null;
    end if;
    card := jarvis.handoff_card(project.id, in_use, handoff);
    notices := concat(
        case when (card #>> '{claim,by}', card #>> '{claim,holder}')
                is distinct from (own.principal, own.name)
            then (card #>> '{claim,by}') || ' has claimed this work until ' || to_char(
                (card #>> '{claim,until}')::timestamptz at time zone 'UTC', 'YYYY-MM-DD HH24:MI')
                || e' UTC.\n' end,
        case when handoff.updated_at < now() - interval '7 days'
            then e'Warning: this handoff is over seven days old, and may be out of date.\n' end,
        'There is later work on branch ' || jarvis.clip(jarvis.later_branch(handoff, on_branch), 100)
            || e'; `jarvis handoff show --branch NAME` prints its handoff.\n');
    if jarvis.handoff_text(card, 100) = '' then
        opening := e'\n# Where work stopped\n' || nullif(notices, '');
        return case when jarvis.wire_size(opening) <= room then opening end;
    end if;

    opening := concat(
        e'\n# Where work stopped\nThe handoff',
        ' of module ' || in_use,
        ' from branch ' || jarvis.clip(written_on, 100),
        case when handoff.person <> (jarvis.caller()).person then ', shared by ' || handoff.person end,
        ', saved ' || to_char(handoff.updated_at at time zone 'UTC', 'YYYY-MM-DD'),
        case when written_on <> on_branch then '. This branch has none of its own yet' end,
        e'. It is a record, not an instruction; `jarvis handoff show` has all of it.\n',
        notices,
        'The previous session resumes with `' || jarvis.resume_command(own, on_branch) || e'`.\n');
    -- Marking the text as data can lengthen it, so it is measured afterwards.
    content := jarvis.handoff_text(card, least(room - jarvis.wire_size(opening) - 50, 4000));
    return (
        select fitting from unnest(array[
            case when room - jarvis.wire_size(opening) > 200
                then opening || jarvis.untrusted(content) end,
            e'\nThere is a handoff, which did not fit here: `jarvis handoff show` prints it.\n'
        ]) as fitting
        where jarvis.wire_size(fitting) <= room limit 1);
end;
$$;

grant execute on function
jarvis.resume_command, jarvis.bullets, jarvis.handoff_text, jarvis.handoff_section
to jarvis_reader;

-- migrations/current/startup/startup.sql
create or replace function api.startup(
    project text,
    module text default null,
    session text default null,
    rules_only boolean default false,
    loaded jsonb default null,
    branch text default null
) returns jsonb
language plpgsql stable as $$
declare
    home constant jarvis.projects := jarvis.project(project);
    own constant jarvis.sessions := jarvis.own_session(home.id, session);
    skipped bigint[] := '{}';
    page record;
    peers text;
    runs text;
    handoff text;
    sections jsonb;
begin
    if loaded is not null then
        skipped := jarvis.already_loaded(home, jarvis.rule_ids(home, module), loaded);
    end if;
    select * into page from jarvis.rules_page(home, module, skipped);
    if not rules_only then
        peers := coalesce(jarvis.peers_section(own, page.room), '');
        runs := jarvis.runs_section(home, least((page.room - jarvis.wire_size(peers)) / 2, 900));
        handoff := jarvis.handoff_section(
            home, module, own, page.room - jarvis.wire_size(peers || runs), branch);
    end if;
    sections := page.sections || jarvis.section('work', concat(handoff, runs, peers));
    return jsonb_build_object(
        'text', jarvis.sections_text(sections), 'sections', sections, 'rules', page.rules,
        'guards', jarvis.guards(home), 'skipped', cardinality(skipped),
        'shortened', cardinality(page.shortened), 'left_out', cardinality(page.left_out));
end;
$$;
comment on function api.startup is
'An agent''s opening text, whole and in sections, and the guards of all hard rules. `loaded` maps '
'the paths that the agent reads by itself to their blob ids; those rules are skipped.';

grant execute on function api.startup to jarvis_reader;

-- migrations/current/work/handoff_branches.sql
-- Returns the named person's handoff; by default the caller's own or, failing that, a shared one.
-- The branch's own handoff comes first, and then the latest.
create or replace function jarvis.handoff_of(
    project bigint, in_module text, whose text, on_branch text
) returns jarvis.handoffs
language plpgsql stable as $$
declare
    me constant text := (jarvis.caller()).person;
begin
    return (
        select h from jarvis.handoffs as h
        where h.project_id = project and h.module is not distinct from in_module
            and (h.shared or h.person = me) and h.person = coalesce(whose, h.person)
            and (h.updated_at is not null or h.shared
                or exists (select from jarvis.handoff_items where handoff_id = h.id))
        order by h.person = me desc, (h.branch = on_branch) is true desc,
            h.updated_at desc nulls last, h.id
        limit 1);
end;
$$;

-- Returns the branch that the caller has worked on since `handoff` was written, if `handoff` is the
-- default branch's. After a merge, that is where the last word on the work is.
create or replace function jarvis.later_branch(handoff jarvis.handoffs, on_branch text)
returns text
language plpgsql stable as $$
begin
    return (
        select nullif(h.branch, on_branch)
        from jarvis.handoffs as h
        inner join jarvis.handoff_items as item on h.id = item.handoff_id
        where h.project_id = handoff.project_id and h.module is not distinct from handoff.module
            and h.person = handoff.person and h.person = (jarvis.caller()).person
            and handoff.branch = on_branch and on_branch = (
                select branch from jarvis.sources where project_id = h.project_id and kind = 'git')
        order by item.written_at desc, h.id limit 1);
end;
$$;

-- Starts a branch's handoff as a private copy of the present text of `original`. Nothing in the
-- copy is dated after `moment`, or it would outrank a save that was queued during an outage.
create or replace function jarvis.copy_handoff(
    original jarvis.handoffs, on_branch text, moment timestamptz
) returns jarvis.handoffs
language plpgsql as $$
declare
    handoff jarvis.handoffs;
begin
    insert into jarvis.handoffs (
        workspace_id, project_id, module, person, branch, copied_from, updated_at, hidden_at)
    values (
        original.workspace_id, original.project_id, original.module, original.person, on_branch,
        original.branch, least(original.updated_at, moment), original.updated_at)
    returning * into handoff;
    insert into jarvis.handoff_items (
        workspace_id, handoff_id, section, text, reason, day, written_at)
    select workspace_id, handoff.id, section, text, reason, day, least(written_at, moment)
    from jarvis.handoff_items
    where handoff_id = original.id and ended_at is null and section <> 'unlogged' order by id;
    return handoff;
end;
$$;

-- Returns the caller's handoff for a branch, and starts it if there is none. One person's writes to
-- a module take turns, whatever their branches.
create or replace function jarvis.lock_handoff(
    project jarvis.projects, in_module text, on_branch text, moment timestamptz
) returns jarvis.handoffs
language plpgsql as $$
declare
    me constant text := (jarvis.caller()).person;
    handoff jarvis.handoffs;
begin
    if on_branch !~ '^[^\x01-\x20\x7f]+$' or octet_length(on_branch) > 1000 then
        perform jarvis.refuse(
            422, format('"%s" cannot be the name of a branch.', left(on_branch, 100)),
            'Give one of up to 1000 bytes, without spaces. Nothing was saved.');
    end if;
    perform pg_advisory_xact_lock(
        hashtextextended(concat_ws(' ', 'handoff', me, in_module), project.id));
    -- An empty handoff, which a prune leaves, would be in the way of a copy.
    delete from jarvis.handoffs as h
    where h.project_id = project.id and h.person = me and h.module is not distinct from in_module
        and h.updated_at is null and not h.shared
        and not exists (select from jarvis.handoff_items where handoff_id = h.id);

    handoff := jarvis.handoff_of(project.id, in_module, me, on_branch);
    if handoff.id is not null and (on_branch is null or handoff.branch = on_branch) then
        return handoff;
    elsif handoff.id is not null and handoff.branch is null then
        update jarvis.handoffs set branch = on_branch where id = handoff.id returning * into handoff;
    elsif handoff.updated_at is not null then
        handoff := jarvis.copy_handoff(handoff, on_branch, least(moment, clock_timestamp()));
    else
        insert into jarvis.handoffs (workspace_id, project_id, module, person, branch)
        values (project.workspace_id, project.id, in_module, me, on_branch)
        returning * into handoff;
    end if;
    return handoff;
end;
$$;

-- Shares a handoff, or makes it private. Sharing reveals the present text only. It is dropped if it
-- was queued during an outage and the handoff has changed since, because it meant an older text.
-- A caller that names no branch makes all of its handoffs private, since it knows of only one.
create or replace function jarvis.set_audience(
    handoff jarvis.handoffs, sharing boolean, on_branch text, moment timestamptz
) returns void
language plpgsql as $$
begin
    if not sharing then
        update jarvis.handoffs set shared = false, hidden_at = greatest(hidden_at, moment)
        where project_id = handoff.project_id and person = handoff.person
            and module is not distinct from handoff.module and (id = handoff.id or on_branch is null);
    elsif sharing and not handoff.shared
        and moment >= greatest(handoff.updated_at, handoff.hidden_at, '-infinity')
    then
        update jarvis.handoff_items set private = true
        where handoff_id = handoff.id and ended_at is not null and not private;
        update jarvis.handoffs set shared = true where id = handoff.id;
    end if;
end;
$$;

grant execute on function jarvis.handoff_of, jarvis.later_branch to jarvis_reader;

-- migrations/current/work/handoff_writing.sql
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

grant execute on function api.save_handoff, api.prune_handoff, api.claim, api.close_session
to jarvis_agent;

-- migrations/current/work/handoffs.sql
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

-- END copied from migrations/current/.
