-- BEGIN copied from migrations/current/. `make migration` rewrites this part.

-- migrations/current/recall/cues.sql
-- The tickets and record numbers in a text, such as ENG-441, SHOP-ADR-7, "ADR 24" and #9182.
create or replace function jarvis.numbers_in(words text) returns text[]
language sql immutable
return array(
    select distinct regexp_replace(found[1], '^([[:alpha:]]+) ?#?([0-9])', '\1-\2') as number
    from
        regexp_matches(
            words,
            '(\m(?:[a-z][a-z0-9]*-){1,3}[0-9]{1,8}\M|\m(?:adr|rfc) ?#?[0-9]{1,8}\M|#[0-9]{2,8}\M'
            || '|\m[a-z]{2,10}-[a-z]{1,2}[0-9]{1,4}(?:\.[0-9]{1,4})+\M)',
            'gi'
        ) as found
    order by number limit 10
);

-- migrations/current/recall/scoring.sql
-- Returns what these tickets and record numbers name. A record of that number scores 3, a memory or
-- note that lists the ticket in its refs 2, and one of the few memories that mention it 1.
create or replace function jarvis.numbered(
    numbers text[], corpus jarvis.corpus, sources bigint[], projects bigint[]
) returns jarvis.match[]
language plpgsql stable set enable_bitmapscan = on as $$
begin
    return array(
        select (found.id, max(found.score), null)::jarvis.match
        from unnest(numbers) as number,
            jarvis.term(lower(translate(number, '#-', ''))) as joined,
            -- Nothing but its refs tells "#12" from any other 12, or "UTF-8" from a ticket.
            lateral (
                select number ~ '^[A-Z].*[0-9]{2}$'
                    and number !~ '^(UTF|SHA|ISO|AES|TLS|HTTP|CRC|RSA|GPT)-' as is_plain) as form,
            lateral (
                select node_id as id, 3 as score from jarvis.names
                where key = jarvis.name_key(number) and source_id = any(sources) and number !~ '^#'
                union all
                select m.id, case when listed then 2 else 1 end
                from jarvis.seek(corpus, joined, false, 1) as known,
                    lateral (
                        select distinct address from jarvis.occurrences(
                            array[known], array[joined]) limit 50) as place,
                    jarvis.member_at(place.address) as member,
                    lateral (select * from jarvis.memories where id = member.id offset 0) as m,
                    jarvis.passes(
                        null, null, null, null, m.refs, null, null, null, null, number) as listed
                where listed or (form.is_plain and known.memories <= 5)
                union all
                select -n.id, case when jarvis.is_lesson(n.kind) then 2
                    when n.kind = 'progress' then 1.5 else 1 end
                from jarvis.notes as n
                where n.terms @> array[joined] and n.project_id = any(projects) and (
                    form.is_plain
                    or jarvis.passes(
                        null, null, null, null, n.refs || n.key, null, null, null, null, number))
            ) as found
        group by found.id);
end;
$$;

-- migrations/current/search/notes.sql
-- Returns the notes that match a query. They are scored with the weights that the terms have among
-- memories, so that notes and memories rank in one list.
create or replace function jarvis.matching_notes(
    projects bigint[], sought jarvis.sought[], usual_bytes double precision, in_view text[],
    want_module text, in_use text, want_ref text, enough integer
) returns setof jsonb
language plpgsql stable set enable_bitmapscan = on as $$
declare
    wanted constant text[] := array(select term collate "default" from unnest(sought) where not weak);
begin
    -- Starting the plan below takes longer than this look, and most searches match no note.
    if not exists (select from jarvis.notes where terms && wanted and project_id = any(projects)) then
        return;
    end if;
    return query
    select jarvis.note_as_memory(best.note) || jsonb_build_object(
        'score', best.score::real, 'snippet', jarvis.snippet(best.prose, -1, sought))
    from (
        select n as note, prose,
            (0.5 + jarvis.saturated(1, octet_length(prose) / usual_bytes))
                * (select sum(weight) from unnest(sought) where term = any(n.terms)) as score
        from jarvis.notes as n, jarvis.note_prose(n.title, n.text, n.reason) as prose
        where n.terms && wanted and n.project_id = any(projects)
            and jarvis.is_in_view(n, in_view, in_use)
            and jarvis.passes(
                null, null, null, n.module, n.refs || n.key, null, null, null, want_module, want_ref)
        order by score desc, n.id desc limit enough) as best;
end;
$$;

-- migrations/current/startup/thread.sql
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

-- migrations/current/work/notes.sql
create or replace function api.notes(
    project text,
    kind text default null,
    ref text default null,
    module text default null,
    branch text default null,
    max_results integer default null,
    withdrawn boolean default false
) returns jsonb
language plpgsql stable as $$
#variable_conflict use_variable
declare
    home constant bigint := (jarvis.project(project)).id;
begin
    kind := jarvis.one_of('kind', kind, jarvis.note_kinds());
    module := jarvis.module(home, module);
    return to_jsonb(array(
        select jarvis.note_card(n) from jarvis.notes as n
        where n.project_id = home and (kind is null or n.kind = kind)
            and (withdrawn or jarvis.is_advice(n.retired_at, n.memory_id))
            and (branch is null or branch = any(n.branches))
            and jarvis.passes(null, null, null, n.module, n.refs || n.key, null, null, null, module, ref)
        order by n.written_at desc, n.id desc limit max_results));
end;
$$;
comment on function api.notes is
'The notes that pass the filters, newest first. `withdrawn` adds those that are retired, and '
'those that were promoted to a memory that is now retired or deleted. A key counts as a ref.';

create or replace function api.timeline(
    project text, module text default null, ref text default null
) returns jsonb
language plpgsql stable as $$
#variable_conflict use_variable
declare
    home constant bigint := (jarvis.project(project)).id;
begin
    module := jarvis.module(home, module);
    return to_jsonb(array(
        select jarvis.note_card(n) || jarvis.version_card(v)
        from jarvis.notes as n inner join jarvis.note_versions as v on n.id = v.note_id
        where n.project_id = home
            and jarvis.passes(null, null, null, n.module, n.refs || n.key, null, null, null, module, ref)
        order by v.written_at, v.id));
end;
$$;

-- END copied from migrations/current/.
