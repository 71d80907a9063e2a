-- Startup lists the modules or the open stories, and must not read every memory or note for that.
create index memories_modules on jarvis.memories (project_id, module)
where octet_length(module) <= 1000 and not deleted;
create index notes_stories on jarvis.notes (project_id)
where kind = 'progress' or story_of is not null or (kind = 'workdone' and key not like 'commit-%');

-- BEGIN copied from migrations/current/. `make migration` rewrites this part.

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
    -- A client of release 0.1.0 names no branch, and gets the text that it always got.
    if not rules_only and branch is not null then
        sections := sections || jarvis.thread(
            home.id, module, branch, page.room - jarvis.wire_size(concat(handoff, runs, peers)));
    end if;
    return jsonb_build_object(
        'text', jarvis.sections_text(sections), 'sections', sections, 'rules', page.rules,
        'guards', jarvis.guards(home), 'skipped', cardinality(skipped),
        'shortened', cardinality(page.shortened), 'left_out', cardinality(page.left_out),
        'known', jarvis.known_rules(home),
        'cues_stamp', jarvis.cues_stamp(jarvis.scope(project, false)));
end;
$$;
comment on function api.startup is
'An agent''s opening text, whole and in sections, and the guards of all hard rules. `loaded` maps '
'the paths that the agent reads by itself to their blob ids; those rules are skipped. With '
'`branch`, it also lists the modules and the open stories.';

-- migrations/current/startup/thread.sql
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
language sql stable
return jarvis.clip(regexp_replace(left(content, bytes * 2), '\s+', ' ', 'g'), bytes);

-- Each module with where its work stopped, the latest first. Those with no handoff share a line.
create or replace function jarvis.modules_section(project bigint, on_branch text, room integer)
returns text
language plpgsql stable as $$
declare
    names constant text[] := array(select name from jarvis.modules_of(project));
    lines text[];
    idle text;
begin
    if names = '{}' then
        return '';
    end if;
    select array_agg(line order by updated_at desc nulls last, name) filter (where line is not null),
        string_agg(name, ', ' order by name) filter (where line is null)
    into lines, idle
    from (
        select name, h.updated_at, case when h.id is not null then concat(
            '- ', name,
            ' (' || to_char(h.updated_at at time zone 'UTC', 'YYYY-MM-DD') || case
                when h.person <> (jarvis.caller()).person then ', ' || h.person else '' end || ')',
            ':', coalesce(nullif(concat(
                ' Now: ' || jarvis.one_line(jarvis.items(h.id, 'now') ->> 0, 90),
                ' Next: ' || jarvis.one_line(jarvis.items(h.id, 'next') ->> 0, 90)), ''),
                ' Done: ' || jarvis.one_line(jarvis.items(h.id, 'done') -> -1 ->> 'text', 90),
                ' see its handoff')) end as line
        from unnest(names) as name, jarvis.handoff_of(project, name, null, on_branch) as h
    ) as each_module;
    return jarvis.short_list(
        e'\n# Modules\nNone is in use. `jarvis module use NAME` picks one, and then '
            || e'`jarvis handoff show` prints its handoff.\n',
        array_remove(lines || ('- No handoff: ' || jarvis.clip(idle, 200)), null), 7, room);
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
language plpgsql stable as $$
declare
    me constant jarvis.principals := jarvis.caller();
    offer constant text := e'\nThis project has no handoff yet. Offer to explore it and to save one '
        || e'with `jarvis handoff save`.\n';
    listed text := '';
begin
    if in_use is null then
        listed := jarvis.modules_section(project, on_branch, least(room, 1500));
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
jarvis.short_list, jarvis.one_line, jarvis.modules_section, jarvis.story_name, jarvis.is_under_way,
jarvis.stories_section, jarvis.thread
to jarvis_reader;

-- migrations/current/work/unsaved.sql
-- A commit's note and unlogged work are saved by hooks, and say nothing of what the agent knows.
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

-- END copied from migrations/current/.
