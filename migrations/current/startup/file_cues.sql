-- What recall at a file works from. A hook cannot wait for the spine after every tool call, so each
-- machine keeps a snapshot of the scoped memories, the numbered records and the notes with files.

-- The first sentences of a record's "Decision" section; null if it has none. A record's description
-- is its first sentence, which mostly states the problem.
create or replace function jarvis.what_was_decided(body text) returns text
language plpgsql immutable as $$
declare
    room constant integer := 230;
    heading constant text := '\n#+ [0-9. ]*(the )?decisions?( outcome| summary)?:? *\r?\n';
    start constant integer := regexp_instr(body, heading, 1, 1, 1, 'i');
    section text;
begin
    if start = 0 then
        return null;
    end if;
    section := split_part(substr(body, start - 1, 1200), e'\n## ', 1);
    -- Code, tables and headings of a word or three make no sentence. A longer heading is one.
    section := regexp_replace(section, '\n *```.*?\n *```', '', 'g');
    section := regexp_replace(section, '^( *\|.*|#+( +\S+){1,3} *\r?)$', '', 'gn');
    section := regexp_replace(section, '^#+ (?:[0-9.]+ )?(.*[^.\s])\.?\s*$', '- \1.', 'gn');
    return (
        select string_agg(text, ' ' order by place)
        from (
            select text, place, sum(length(text) + 1) over (order by place) as so_far,
                lead(length(text)) over (order by place) as next_length
            from jarvis.sentences(section)) as sentence
        -- A short opening says too little alone, and "as follows:" nothing without what follows.
        where so_far - length(text) < room / 3
            or so_far + case when text like '%:' then next_length else 0 end <= room);
end;
$$;

-- Each memory of these projects that a file can call for, with the memory to hand over: itself, or
-- its successors in force. A number is cited only within the first project.
create or replace function jarvis.cued(projects bigint[])
returns table (path text, paths text[], number text, aliases text[], id bigint, replaced jsonb)
language plpgsql stable as $$
declare
    retired constant bigint[] := jarvis.retired_ids();
begin
    return query
    with cue as materialized (
        select m.id, m.path collate "default" as path, m.title, m.paths, m.aliases,
            case when m.project_id = projects[1] then m.adr_number end as number,
            m.id in (select unnest(retired)) as is_retired
        from jarvis.memories as m
        where m.project_id = any(projects) and not m.deleted
            and (m.paths <> '{}' or m.project_id = projects[1] and m.adr_number is not null)
    )
    select cue.path, cue.paths, cue.number, cue.aliases, cue.id, null from cue where not is_retired
    union all
    select cue.path, cue.paths, cue.number, cue.aliases, successor,
        jsonb_build_object('path', cue.path, 'title', cue.title)
    from (select * from cue where is_retired offset 0) as cue, jarvis.successors(cue.id) as successor
    where successor not in (select unnest(retired));
end;
$$;

-- The notes that name files, as cues. Finished work is history, and is left out. A note that is not
-- on the default branch yet lists in `only_on` the branches on which it is handed over.
create or replace function jarvis.note_cues(project bigint) returns setof jsonb
language plpgsql stable as $$
begin
    return query
    select jsonb_build_object(
        'path', 'note:' || n.key, 'number', null, 'aliases', '[]'::jsonb,
        -- As globs from the root. Brackets and braces are common in the names of routes.
        'paths', array(
            select '/' || replace(translate(file, '{}', '??'), '[', '[[]') from unnest(n.files) as file),
        'memory', jarvis.note_as_memory(n) || jsonb_build_object(
            'version', md5(jarvis.note_prose(n.title, n.text, n.reason)), 'replaces', null,
            'sentence', left(jarvis.note_prose(n.title, n.text, n.reason), 2000), 'body', null,
            'only_on', case when not jarvis.is_in_view(n, '{}', null) then n.branches end))
    from jarvis.notes as n
    where n.project_id = project and n.files <> '{}' and n.kind <> 'workdone'
        and n.retired_at is null and n.memory_id is null
    order by n.written_at desc, n.id desc limit 1000;
end;
$$;

-- Changes whenever the cues may have. Only a publish or a redaction changes a memory, and a publish
-- writes its source's row, which changes that row's xmin. What is retired elsewhere can make a
-- memory stale.
create or replace function jarvis.cues_stamp(projects bigint[]) returns text
language plpgsql stable set plan_cache_mode = force_generic_plan as $$
begin
    return (
        select left(encode(sha256(convert_to(concat_ws(' ',
            projects, count(*), sum(xmin::text::bigint), (select count(*) from jarvis.redactions),
            jarvis.retired_ids(), (
                select nullif(count(*), 0) || ' ' || sum(n.xmin::text::bigint) from jarvis.notes as n
                where n.project_id = projects[1] and n.files <> '{}' and n.kind <> 'workdone')
        ), 'UTF8')), 'hex'), 32)
        from jarvis.sources where project_id = any(projects));
end;
$$;

create or replace function api.file_cues(
    project text, known text default null, at_most integer default null
) returns jsonb
language plpgsql stable set jit = off as $$
declare
    projects constant bigint[] := jarvis.scope(project, false);
    stamp constant text := jarvis.cues_stamp(projects);
begin
    if stamp = known or at_most is not null and at_most < (select count(*) from jarvis.cued(projects))
    then
        return jsonb_build_object('stamp', stamp, 'cues', null);
    end if;
    return jsonb_build_object('stamp', stamp, 'cues', array(
        with cue as materialized (select * from jarvis.cued(projects))
        select jsonb_build_object(
            'path', cue.path, 'paths', cue.paths, 'number', cue.number, 'aliases', cue.aliases,
            'memory', cards.card || jsonb_build_object(
                'version', m.blob, 'replaces', cue.replaced,
                'sentence', coalesce(
                    case when m.kind = 'decision' then jarvis.what_was_decided(m.body) end,
                    m.description),
                'body', case when cue.paths <> '{}' and octet_length(m.body) <= 4000 then m.body end))
        from cue
        inner join jarvis.cards(array(select distinct id from cue)) as cards on cue.id = cards.node_id
        cross join lateral (
            select * from jarvis.memories where id = cue.id and not deleted limit 1) as m
        order by cue.path, cue.id) || array(select jarvis.note_cues(projects[1])));
end;
$$;
comment on function api.file_cues is
'The scoped memories, numbered records and notes with files, for recall at a file. `cues` is null '
'if `known` is still the `stamp`, or if there are more memories than `at_most`.';

grant execute on function
jarvis.sentences, jarvis.what_was_decided, jarvis.cued, jarvis.note_cues, jarvis.cues_stamp,
api.file_cues
to jarvis_reader;
