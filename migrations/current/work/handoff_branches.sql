-- Which handoff a branch reads and writes. A caller that names no branch, as release 0.1.0 does,
-- reads and writes its latest handoff. A handoff that has no branch goes to the first branch that
-- writes.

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
