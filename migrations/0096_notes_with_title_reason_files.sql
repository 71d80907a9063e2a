-- A note may have a title, a reason and the files that it concerns. Search reads them too.
alter table jarvis.notes
add column title text,
add column reason text,
add column files text[] not null default '{}',
drop column terms;

alter table jarvis.note_versions
add column title text,
add column reason text,
add column files text[] not null default '{}';

-- BEGIN copied from migrations/current/. `make migration` rewrites this part.

-- migrations/current/recall/scoring.sql
-- Scores notes in the same way. Only a short note's terms are known to stand close together.
create or replace function jarvis.evoked_notes(
    sought jarvis.sought[], usual_bytes double precision, least_shared integer, projects bigint[]
) returns jarvis.match[]
language plpgsql stable set enable_bitmapscan = on as $$
declare
    telling constant text[] := array(
        select term collate "default" from unnest(sought) where not weak);
begin
    return array(
        select (-n.id, shared.weight * (
            jarvis.dwelling(1, bytes / usual_bytes) + least(1, 500.0 / bytes)),
            null)::jarvis.match as evoked
        from jarvis.notes as n, octet_length(jarvis.note_prose(n.title, n.text, n.reason)) as bytes,
            lateral (
                select sum(weight) as weight, count(*) filter (where not weak) as tells
                from unnest(sought) where term = any(n.terms)) as shared
        where n.terms && telling and n.project_id = any(projects) and jarvis.is_lesson(n.kind)
            and shared.tells >= least_shared
        order by shared.weight desc, n.id desc limit 15);
end;
$$;

-- migrations/current/search/notes.sql
create or replace function jarvis.note_as_memory(note jarvis.notes) returns jsonb
language sql stable
begin atomic
    select
        shown.card - 'text' - 'reason' - 'files' || jsonb_build_object(
            'id', format('@%s/note:%s', project.name, (note).key), 'path', 'note:' || (note).key,
            'project', project.name,
            'title', jarvis.clip(coalesce((note).title, split_part((note).text, e'\n', 1)), 100),
            'description', '', 'tier', 'soft', 'type', 'context', 'topic', (note).key,
            'status', 'active', 'stale', false, 'note', true
        ) || case
            when (note).retired_at is not null
                then jsonb_build_object(
                    'status', 'rejected', 'warning', shown.card #> '{retired,warning}'
                )
            when shown.card #>> '{promoted_to,warning}' is null then '{}'
            else (shown.card -> 'promoted_to') - 'path'
        end
    from jarvis.projects as project cross join jarvis.note_card(note) as shown (card)
    where project.id = (note).project_id;
end;

create or replace function jarvis.show_note(project text, key text, moment timestamptz)
returns jsonb
language plpgsql stable as $$
#variable_conflict use_variable
declare
    known constant jsonb := api.note(project, key);
    note jarvis.notes;
begin
    select * into note from jarvis.notes as n
    where n.project_id = (jarvis.project(project)).id and n.key = known ->> 'key';
    if moment is not null then
        select v.kind, v.text, v.author, v.written_at, v.title, v.reason, v.files
        into note.kind, note.text, note.author, note.written_at, note.title, note.reason, note.files
        from jarvis.note_versions as v
        where v.note_id = note.id and v.written_at <= moment
        order by v.written_at desc, v.id desc limit 1;
        if not found then
            perform jarvis.refuse(
                404, format('That note did not exist at %s.', moment), 'See `jarvis note show`.');
        end if;
    end if;
    return jarvis.note_as_memory(note) || jsonb_build_object(
        'body', concat(
            jarvis.note_prose(note.title, note.text, note.reason),
            e'\n\nFiles: ' || nullif(array_to_string(note.files, ', '), '')),
        'links', '[]'::jsonb);
end;
$$;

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
            and jarvis.passes(null, null, null, n.module, n.refs, null, null, null, want_module, want_ref)
        order by score desc, n.id desc limit enough) as best;
end;
$$;

grant execute on function jarvis.note_as_memory, jarvis.show_note, jarvis.is_in_view
to jarvis_reader;

-- migrations/current/startup/file_cues.sql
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

-- migrations/current/work/note_parts.sql
-- The whole note as one text. A title that the text starts with is not repeated.
create or replace function jarvis.note_prose(title text, content text, reason text) returns text
language sql immutable
return coalesce(case when not starts_with(content, title) then title || e'\n\n' end, '')
|| content || coalesce(e'\n\nWhy: ' || reason, '');

-- A save that leaves a part out keeps the one that the note has, and an empty one removes it.
create or replace function jarvis.note_part(what text, given text, held text, bytes integer)
returns text
language sql stable
return case
    when given is null then held when given ~ '\S' then jarvis.bounded(what, given, bytes)
end;

-- The same for the files, which are paths from the repository's root.
create or replace function jarvis.note_files(given jsonb, held text[]) returns text[]
language plpgsql stable as $$
declare
    most constant integer := 200;
    files text[];
    file text;
begin
    if coalesce(jsonb_typeof(given), 'null') = 'null' then
        return coalesce(held, '{}');
    elsif jsonb_typeof(given) <> 'array' or jsonb_array_length(given) > most then
        perform jarvis.refuse(
            422, format('A note''s files are a list of at most %s paths.', most),
            'Name their folder instead.');
    end if;
    files := jarvis.joined('{}', array(
        select regexp_replace(path, '^(\./+)+|(?<=.)/+$', '', 'g')
        from unnest(jarvis.texts(given)) as path));
    foreach file in array files loop
        if file ~ '^/|(^|/)\.\.?(/|$)' or octet_length(file) > 1000 then
            perform jarvis.refuse(
                422, format('"%s" is not a path within the repository.', left(file, 200)),
                'Give it from the repository''s root, as in src/cart.py.');
        end if;
    end loop;
    return files;
end;
$$;

grant execute on function jarvis.note_prose to jarvis_reader;

-- migrations/current/work/notes.sql
create or replace function jarvis.note_card(note jarvis.notes) returns jsonb
language sql stable
return jsonb_build_object(
    'key', (note).key, 'kind', (note).kind, 'text', (note).text, 'refs', (note).refs,
    'title', (note).title, 'reason', (note).reason, 'files', (note).files,
    'module', (note).module, 'branches', (note).branches, 'author', (note).author,
    'at', (note).written_at, 'teammate', jarvis.is_teammate((note).author),
    'story_of', (note).story_of, 'promoted_to', jarvis.promoted_to((note).memory_id),
    'retired', case when (note).retired_at is not null then jsonb_build_object(
        'by', (note).retired_by, 'at', (note).retired_at,
        'warning', format('No longer advice: %s retired this note.', (note).retired_by)
    ) end
);

create or replace function jarvis.version_card(version jarvis.note_versions) returns jsonb
language sql stable
return jsonb_build_object(
    'kind', (version).kind, 'text', (version).text, 'title', (version).title,
    'reason', (version).reason, 'files', (version).files, 'author', (version).author,
    'at', (version).written_at, 'teammate', jarvis.is_teammate((version).author)
);

create or replace function jarvis.upsert_note(
    project jarvis.projects, given jsonb, moment timestamptz
) returns jsonb
language plpgsql as $$
declare
    held jarvis.notes;
    note jarvis.notes;
    is_rewritten boolean;
begin
    note.text := jarvis.bounded('The note', given ->> 'text', 65536);
    -- A note with no key is keyed by its text's hash, so saving a text twice makes one note.
    note.key := jarvis.bounded('The key', coalesce(
        given ->> 'key', left(encode(sha256(convert_to(note.text, 'utf8')), 'hex'), 10)), 200);
    note.story_of := case when given ->> 'story_of' is not null
        then jarvis.bounded('The key', given ->> 'story_of', 200) end;
    -- Keys share 64 locks, because one for each would fill the lock table in a large import.
    perform pg_advisory_xact_lock(hashtextextended(
        'note ' || (hashtextextended(coalesce(note.story_of, note.key), 0) & 63), project.id));
    held := jarvis.place_note(project.id, note, given);
    note.key := held.key;

    note.kind := coalesce(
        jarvis.one_of('kind', given ->> 'kind', jarvis.note_kinds()), held.kind, 'note');
    note.title := jarvis.note_part(
        'The title', regexp_replace(given ->> 'title', '\s+', ' ', 'g'), held.title, 500);
    note.reason := jarvis.note_part('The reason', given ->> 'reason', held.reason, 65536);
    note.files := jarvis.note_files(given -> 'files', held.files);
    note.module := coalesce(jarvis.module(project.id, given ->> 'module'), held.module);
    note.refs := jarvis.joined(held.refs, jarvis.texts(given -> 'refs'));
    note.branches := jarvis.joined(held.branches, array[given ->> 'branch']);
    note.author := (jarvis.caller()).name;
    note.written_at := least(coalesce((given ->> 'at')::timestamptz, moment), clock_timestamp());
    is_rewritten := (note.kind, note.text, note.title, note.reason, note.files)
            is distinct from (held.kind, held.text, held.title, held.reason, held.files)
        and not exists (
            select from jarvis.note_versions
            where note_id = held.id and text = note.text and written_at = note.written_at
                and (title, reason, files) is not distinct from (note.title, note.reason, note.files));

    if held.id is null then
        insert into jarvis.notes (
            workspace_id, project_id, key, kind, text, module, refs, branches, author, written_at,
            story_of, title, reason, files)
        values (
            project.workspace_id, project.id, note.key, note.kind, note.text, note.module, note.refs,
            note.branches, note.author, note.written_at, note.story_of, note.title, note.reason,
            note.files)
        returning id into note.id;
    elsif is_rewritten
        or (note.module, note.refs, note.branches)
            is distinct from (held.module, held.refs, held.branches)
    then
        note.id := held.id;
        update jarvis.notes set module = note.module, refs = note.refs, branches = note.branches
        where id = held.id;
        -- A write that was queued during an outage is added to the history, but does not replace a
        -- newer text. A text that is written after the note was retired, or after its memory was
        -- withdrawn, is new advice.
        if held.text = note.text or note.written_at <= held.retired_at then
            note.retired_at := held.retired_at;
            note.retired_by := held.retired_by;
        end if;
        update jarvis.notes
        set kind = note.kind, text = note.text, author = note.author, written_at = note.written_at,
            title = note.title, reason = note.reason, files = note.files,
            retired_at = note.retired_at, retired_by = note.retired_by,
            memory_id = case when text = note.text or not jarvis.is_withdrawn(memory_id)
                then memory_id end
        where id = held.id and is_rewritten and written_at <= note.written_at;
    end if;
    insert into jarvis.note_versions (
        workspace_id, note_id, kind, text, author, written_at, title, reason, files)
    select project.workspace_id, note.id, note.kind, note.text, note.author, note.written_at,
        note.title, note.reason, note.files
    where is_rewritten;

    return (
        select jarvis.note_card(n) || jsonb_build_object('change', case
            when held.id is null then 'added' when note.id is null then 'unchanged' else 'updated'
        end)
        from jarvis.notes as n where n.project_id = project.id and n.key = note.key);
end;
$$;

comment on function api.save_notes is
'Adds or updates notes by key. A changed text becomes a new version. New refs and branches are '
'added to those that the note has. Its `title`, `reason` and `files` stay unless they are given. '
'A note with `story_of` is an import under that key, and is kept beside a written note of the '
'same key.';

create or replace function api.note(project text, key text) returns jsonb
language plpgsql stable as $$
#variable_conflict use_variable
declare
    home constant bigint := (jarvis.project(project)).id;
    note jarvis.notes;
begin
    select * into note from jarvis.notes as n where n.project_id = home and n.key = key;
    if not found then
        perform jarvis.refuse(
            404, format('Project "%s" has no note "%s".', project, key),
            concat('Did you mean "' || jarvis.nearest(key, array(
                select n.key from jarvis.notes as n where n.project_id = home
                order by n.id desc limit 500)) || '"? ', 'See `jarvis note list`.'));
    end if;
    return jarvis.note_card(note) || jsonb_build_object('story', (
        select jarvis.note_card(n) from jarvis.notes as n
        where n.project_id = home and n.story_of = key and n.id <> note.id
    )) || jsonb_build_object('project', project, 'history', array(
        select jarvis.version_card(v)
        from jarvis.note_versions as v where v.note_id = note.id order by v.written_at, v.id));
end;
$$;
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
            and jarvis.passes(null, null, null, n.module, n.refs, null, null, null, module, ref)
        order by v.written_at, v.id));
end;
$$;
grant execute on function
jarvis.note_kinds, jarvis.note_card, jarvis.version_card, jarvis.is_advice, api.notes, api.note,
api.timeline
to jarvis_reader;

-- migrations/current/recall/recall.sql
create or replace function jarvis.text_of(found bigint) returns text
language sql stable
return coalesce(
    (
        select body from jarvis.memories
        where id = found
    ),
    (
        select jarvis.note_prose(title, text, reason) from jarvis.notes
        where id = -found
    )
);

create or replace function jarvis.reminder(id bigint, replaced bigint, sought jarvis.sought[])
returns jsonb
language plpgsql stable as $$
declare
    shown constant jsonb := coalesce(
        (
            select card || jsonb_build_object('version', m.blob)
            from jarvis.memories as m, jarvis.cards(array[m.id]) where m.id = reminder.id),
        (
            select jarvis.note_as_memory(n) || jsonb_build_object('version', md5(jarvis.text_of(-n.id)))
            from jarvis.notes as n where n.id = -reminder.id));
begin
    return shown || jsonb_build_object(
        'sentence', coalesce(jarvis.key_sentence(jarvis.text_of(id), sought), shown ->> 'description'),
        'replaces', (
            select jsonb_build_object('path', m.path, 'title', m.title)
            from jarvis.memories as m where m.id = replaced));
end;
$$;

-- END copied from migrations/current/.

-- The files of finished work are left out, or every commit would match the names of its folders.
alter table jarvis.notes add column terms text[] generated always as (jarvis.note_terms(
    key, case when kind = 'workdone' then refs else refs || files end,
    jarvis.note_prose(title, text, reason)
)) stored;
create index notes_terms on jarvis.notes using gin (terms);
create index notes_scoped on jarvis.notes (project_id) where files <> '{}' and kind <> 'workdone';
