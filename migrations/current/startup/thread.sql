-- What helps a starting agent to pick up the thread: the modules, and the stories that are open.
-- It gets the room that the rules and the handoff leave.

-- The first lines that fit in `room` bytes, marked as data, and a count of the others.
create or replace function jarvis.short_list(opening text, lines text[], most integer, room integer)
returns text
language plpgsql stable as $$
declare
    listed text;
begin
    for shown in reverse least(cardinality(lines), most)..1 loop
        listed := concat(
            opening, jarvis.untrusted(array_to_string(lines[:shown], e'\n')),
            'And ' || nullif(cardinality(lines) - shown, 0) || e' more.\n');
        if jarvis.wire_size(listed) <= room then
            return listed;
        end if;
    end loop;
    return '';
end;
$$;

create or replace function jarvis.one_line(content text, bytes integer) returns text
language plpgsql stable strict as $$
begin
    return jarvis.clip(regexp_replace(left(content, bytes * 2), '\s+', ' ', 'g'), bytes);
end;
$$;

-- The names that jarvis.modules_of gives, but for any that are too long for an index entry. This
-- skips through that index, and reads few memories.
create or replace function jarvis.module_names(project bigint) returns text[]
language plpgsql stable as $$
begin
    return array(
        with recursive named (name) as (
            select ''
            union all
            select (
                select module from jarvis.memories
                where project_id = project and not deleted and module > named.name
                    and octet_length(module) <= 1000
                order by module limit 1)
            from named where name is not null
        )
        select distinct on (jarvis.fold(name)) name
        from (
            select name::text, 1 as precedence from jarvis.modules where project_id = project
            union all
            select name, 2 from named where name <> '') as known
        order by jarvis.fold(name), precedence, name);
end;
$$;

-- Each module with where its work stopped, the latest first. After six, the rest share a line.
create or replace function jarvis.modules_section(project bigint, on_branch text, room integer)
returns text
language plpgsql stable as $$
declare
    idle text[] := jarvis.module_names(project);
    lines text[];
    rest text := '- No handoff: ';
    stopped record;
begin
    if idle = '{}' then
        return '';
    end if;
    -- The choice among a module's handoffs is that of jarvis.handoff_of.
    for stopped in
        select chosen.*, said.*
        from (
            select distinct on (h.module) h.id, h.module, h.updated_at, nullif(h.person, me.person) as whose
            from jarvis.handoffs as h, jarvis.caller() as me
            where h.project_id = project and h.module = any(idle) and (h.shared or h.person = me.person)
            order by h.module, h.person = me.person desc, (h.branch = on_branch) is true desc,
                h.updated_at desc nulls last, h.id) as chosen,
            lateral (
                select max(text) filter (where section = 'now') as present,
                    max(text) filter (where section = 'next') as coming,
                    (array_agg(text order by day desc, id desc) filter (where section = 'done'))[1] as done
                from jarvis.handoff_items
                where handoff_id = chosen.id and ended_at is null having count(*) > 0) as said
        order by chosen.updated_at desc nulls last, chosen.module
    loop
        if cardinality(lines) = 6 then
            rest := '- Others: ';
            exit;
        end if;
        idle := array_remove(idle, stopped.module);
        lines := lines || concat(
            '- ', stopped.module,
            ' (' || to_char(stopped.updated_at at time zone 'UTC', 'YYYY-MM-DD')
                || concat(', ' || stopped.whose, ')'),
            ': ', coalesce(
                nullif(concat_ws(' | ',
                    'Now: ' || jarvis.one_line(nullif(stopped.present, ''), 90),
                    'Next: ' || jarvis.one_line(nullif(stopped.coming, ''), 90)), ''),
                'Done: ' || jarvis.one_line(stopped.done, 90), 'see its handoff'));
    end loop;
    if idle <> '{}' then
        lines := lines || (rest || jarvis.clip(array_to_string(idle, ', '), 250));
    end if;
    return jarvis.short_list(
        e'\n# Modules\nNone is in use. `jarvis module use NAME` picks one, and then '
            || e'`jarvis handoff show` prints its handoff.\n',
        lines, 7, room);
end;
$$;

-- The ticket that a note is about, or else its key.
create or replace function jarvis.story_name(note jarvis.notes) returns text
language sql immutable
return coalesce((note).story_of, (
    select candidate.name
    from unnest((note).key || (note).refs) with ordinality as candidate (name, place)
    where candidate.name ~* '^([a-z][a-z0-9]*-[a-z]{0,2}|#)[0-9][0-9.]*$'
    order by candidate.place limit 1
), (note).key);

-- Whether a note says that its work is under way. An imported story says so in a status line.
create or replace function jarvis.is_under_way(note jarvis.notes) returns boolean
language sql immutable
return (note).kind <> 'workdone' and coalesce(
    substring((note).text from '(?in)^(?:status|state): *(.+)') !~* (
        '^(done|closed|complete|finished|resolved|fixed|merged|shipped|released|cancel|won.?t'
        || '|rejected|duplicate|archived)'
    ),
    (note).kind = 'progress'
);

-- A story is open if the last word on it says so. A commit's note closes none.
create or replace function jarvis.stories_section(project bigint, in_use text, room integer)
returns text
language plpgsql stable as $$
begin
    -- Starting the plan below takes longer than this look.
    if not exists (
        select from jarvis.notes
        where project_id = project and module is not distinct from in_use
            and (kind = 'progress' or story_of is not null)
    ) then
        return '';
    end if;
    return jarvis.short_list(
        format(e'\n# Open stories%s\n`jarvis note show KEY` prints one. A note of kind workdone '
            || e'under its key closes it.\n', ' of module ' || in_use),
        array(
            select concat(
                '- ', jarvis.clip((note).key, 200), ' (',
                case when story <> (note).key then jarvis.clip(story, 40) || ', ' end,
                to_char((note).written_at at time zone 'UTC', 'YYYY-MM-DD'),
                case when jarvis.is_teammate((note).author) then ', ' || (note).author end, '): ',
                jarvis.one_line(concat(
                    case when not starts_with((note).text, (note).title)
                        then (note).title || ': ' end,
                    replace(left((note).text, 300), e'\n', '; ')), 130))
            from (
                select distinct on (upper(story)) n as note, story
                from jarvis.notes as n, jarvis.story_name(n) as story
                where n.project_id = project and n.module is not distinct from in_use
                    and (n.kind = 'progress' or n.story_of is not null
                        or (n.kind = 'workdone' and n.key not like 'commit-%'))
                order by upper(story), n.written_at desc, n.id desc) as latest
            where jarvis.is_under_way(note) and jarvis.is_advice((note).retired_at, (note).memory_id)
            order by (note).written_at desc, (note).id desc),
        5, room);
end;
$$;

-- Returns sections. The offer is marked, so that a hook can leave it out after a compaction.
create or replace function jarvis.thread(project bigint, in_use text, on_branch text, room integer)
returns jsonb
language plpgsql stable set plan_cache_mode = force_generic_plan set jit = off as $$
declare
    me constant jarvis.principals := jarvis.caller();
    offer constant text := e'\nThis project has no handoff yet. Offer to explore it and to save one '
        || e'with `jarvis handoff save`.\n';
    listed text := '';
begin
    if in_use is null then
        listed := jarvis.modules_section(project, on_branch, least(room, 1900));
    end if;
    listed := listed || jarvis.stories_section(
        project, in_use, least(room - jarvis.wire_size(listed), 1100));
    return jarvis.section('work', listed) || case
        when me.role = 'reader' or jarvis.wire_size(listed || offer) > room or exists (
            select from jarvis.handoffs as h
            inner join jarvis.handoff_items as item on h.id = item.handoff_id
            where h.project_id = project and (h.shared or h.person = me.person))
        then '[]'
        else jsonb_build_array(jsonb_build_object('kind', 'work', 'text', offer, 'offer', true)) end;
end;
$$;

grant execute on function
jarvis.short_list, jarvis.one_line, jarvis.module_names, jarvis.modules_section, jarvis.story_name,
jarvis.is_under_way, jarvis.stories_section, jarvis.thread
to jarvis_reader;
