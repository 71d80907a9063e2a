-- A handoff says what is half done: one living record for a person, project and module.

create table jarvis.handoffs (
    id bigint generated always as identity primary key,
    workspace_id integer not null,
    project_id bigint not null,
    module text,
    person text not null,
    shared boolean not null default false,
    updated_at timestamptz,  -- null while it holds only unlogged work
    unique (workspace_id, id),
    unique nulls not distinct (project_id, person, module),
    foreign key (workspace_id, project_id)
    references jarvis.projects (workspace_id, id) on delete cascade
);

-- Items are ended, never overwritten, so two saves at once lose nothing.
create table jarvis.handoff_items (
    id bigint generated always as identity primary key,
    workspace_id integer not null,
    handoff_id bigint not null,
    section text not null check (
        section in ('now', 'done', 'decisions', 'questions', 'next', 'running', 'unlogged')
    ),
    text text not null,
    reason text,
    work jsonb,  -- an unlogged session's commits and files
    day date not null,
    written_at timestamptz not null,
    ended_at timestamptz,
    foreign key (workspace_id, handoff_id)
    references jarvis.handoffs (workspace_id, id) on delete cascade
);
create index handoff_items_handoff on jarvis.handoff_items (handoff_id, section);

call jarvis.isolate('jarvis.handoffs');
call jarvis.isolate('jarvis.handoff_items');
create policy private on jarvis.handoffs as restrictive for select to jarvis_reader
using (shared or person = (select (jarvis.current_principal()).person));
create policy private on jarvis.handoff_items as restrictive for select to jarvis_reader
using (exists (
    select 1 from jarvis.handoffs as handoff
    where handoff.id = handoff_id
));

-- An expiring sign that someone is at work in a module. It stops nobody; it tells them.
create table jarvis.claims (
    workspace_id integer not null,
    project_id bigint not null,
    module text,
    principal text not null,
    holder text not null,  -- one of that principal's agents or worktrees
    expires_at timestamptz not null,
    constraint claims_place unique nulls not distinct (project_id, module),
    foreign key (workspace_id, project_id)
    references jarvis.projects (workspace_id, id) on delete cascade
);
call jarvis.isolate('jarvis.claims');

create function jarvis.items(handoff bigint, wanted text) returns jsonb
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

create function jarvis.handoff_card(project bigint, in_module text, handoff jarvis.handoffs)
returns jsonb
language plpgsql stable as $$
begin
    return jsonb_build_object(
        'person', handoff.person, 'module', in_module, 'shared', coalesce(handoff.shared, false),
        'updated_at', handoff.updated_at,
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

-- The named person's handoff; by default the caller's own or, failing that, the newest shared one.
create function jarvis.handoff_of(project bigint, in_module text, whose text)
returns jarvis.handoffs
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
        order by h.person = me desc, h.updated_at desc nulls last limit 1);
end;
$$;

create function api.handoff(
    project text, module text default null, person text default null, history boolean default false
) returns jsonb
language plpgsql stable as $$
#variable_conflict use_variable
declare
    home constant bigint := (jarvis.project(project)).id;
    handoff jarvis.handoffs;
begin
    module := jarvis.module(home, module);
    handoff := jarvis.handoff_of(home, module, person);
    if handoff.id is null and person is not null then
        perform jarvis.refuse(
            404, format('%s has shared no handoff here.', person),
            'They can, with `jarvis handoff save --shared`.');
    end if;
    return jarvis.handoff_card(home, module, handoff) || case when history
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
'A handoff: the caller''s, or a shared one. `history` adds what was replaced, answered or folded.';

grant execute on function jarvis.items, jarvis.handoff_card, jarvis.handoff_of, api.handoff
to jarvis_reader;
