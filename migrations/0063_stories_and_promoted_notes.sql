-- An imported story is kept beside a note of the same key, and a promoted note follows its memory.

alter table jarvis.notes
add column story_of text,  -- the key that it was imported under
add column memory_id bigint,  -- the memory that it was promoted to
add foreign key (workspace_id, memory_id)
references jarvis.memories (workspace_id, id) on delete set null (memory_id);
create unique index notes_story on jarvis.notes (project_id, story_of)
where story_of is not null;
create index notes_memory on jarvis.notes (memory_id)
where memory_id is not null;

drop function api.notes;

-- BEGIN copied from migrations/current/. `make migration` rewrites this part.

-- migrations/current/search/notes.sql
create or replace function jarvis.note_as_memory(note jarvis.notes) returns jsonb
language sql stable
begin atomic
    select
        shown.card - 'text' || jsonb_build_object(
            'id', format('@%s/note:%s', project.name, (note).key), 'path', 'note:' || (note).key,
            'project', project.name, 'title', jarvis.clip(split_part((note).text, e'\n', 1), 100),
            'description', '', 'tier', 'soft', 'type', 'context', 'topic', (note).key,
            'status', 'active', 'stale', false, 'note', true
        ) || case
            when shown.card #>> '{promoted_to,warning}' is null then '{}'
            else (shown.card -> 'promoted_to') - 'path'
        end
    from jarvis.projects as project cross join jarvis.note_card(note) as shown (card)
    where project.id = (note).project_id;
end;

-- Returns the notes that match a query. They are scored with the weights that the terms have among
-- memories, so that notes and memories rank in one list. A note that was written on a branch is
-- found only on that branch until it is merged. A note whose memory was withdrawn is not found.
create or replace function jarvis.matching_notes(
    projects bigint[], sought jarvis.sought[], usual_bytes double precision, in_view text[],
    want_module text, in_use text, want_ref text, enough integer
) returns setof jsonb
language plpgsql stable set enable_bitmapscan = on as $$
declare
    wanted constant text[] := array(select term collate "default" from unnest(sought) where not weak);
begin
    return query
    select jarvis.note_as_memory(best.note) || jsonb_build_object(
        'score', best.score::real, 'snippet', jarvis.snippet((best.note).text, -1, sought))
    from (
        select n as note,
            (0.5 + jarvis.saturated(1, octet_length(n.text) / usual_bytes))
                * (select sum(weight) from unnest(sought) where term = any(n.terms)) as score
        from jarvis.notes as n
        where n.terms && wanted and n.project_id = any(projects)
            and jarvis.in_module(n.module, in_use)
            and (n.memory_id is null or not jarvis.is_withdrawn(n.memory_id))
            and jarvis.passes(null, null, null, n.module, n.refs, null, null, null, want_module, want_ref)
            and (n.branches = '{}' or n.branches && in_view or coalesce((
                select branch = any(n.branches) from jarvis.sources
                where project_id = n.project_id and kind = 'git'), true))
        order by score desc, n.id desc limit enough) as best;
end;
$$;

-- migrations/current/work/note_promotion.sql
create or replace function jarvis.is_withdrawn(memory bigint) returns boolean
language plpgsql stable as $$
begin
    return not exists (select from jarvis.nodes where id = memory)
        or jarvis.retired_as(memory) is not null;
end;
$$;

-- Describes the memory that a note became, with a warning if that is retired, deleted or stale.
create or replace function jarvis.promoted_to(memory bigint) returns jsonb
language plpgsql stable strict as $$
begin
    return (
        select jsonb_build_object(
            'path', m.path, 'status', coalesce(live.card ->> 'status', 'deleted'),
            'stale', coalesce(live.card -> 'stale', 'false'),
            'warning', case
                when m.deleted or jarvis.is_retired(live.card ->> 'status') then format(
                    'No longer advice: this note became %s, which %s.', m.path,
                    case when m.deleted then 'was deleted' else jarvis.fate(m.id, m.project_id) end)
                else format('This note became %s. ', m.path) || (live.card ->> 'warning') end)
        from jarvis.memories as m left join jarvis.cards(array[memory]) as live on true
        where m.id = memory);
end;
$$;

-- Ties a note to the memory that names it. Only a file in git counts, so that a private file cannot
-- withdraw the team's note. If a story and a note have the key, the memory's text decides.
create or replace function jarvis.follow_memory() returns trigger
language plpgsql as $$
declare
    named constant text := new.extra ->> 'from_note';
begin
    if not exists (select from jarvis.sources where id = new.source_id and kind = 'git') then
        return null;
    end if;
    update jarvis.notes set memory_id = null where memory_id = new.id;
    update jarvis.notes set memory_id = new.id where id = (
        select id from jarvis.notes
        where project_id = new.project_id and (key = named or story_of = named)
        order by strpos(new.body, text) > 0 desc, key = named desc limit 1);
    return null;
end;
$$;

create or replace trigger follow_on_insert after insert on jarvis.memories
for each row when (new.extra ? 'from_note') execute function jarvis.follow_memory();

create or replace trigger follow_on_update after update on jarvis.memories
for each row when (
    new.extra -> 'from_note' is distinct from old.extra -> 'from_note'
    or (new.extra ? 'from_note' and old.deleted and not new.deleted)
) execute function jarvis.follow_memory();

grant execute on function jarvis.is_withdrawn, jarvis.promoted_to to jarvis_reader;

-- migrations/current/work/note_stories.sql
-- Release 0.1.0 does not mark its imports. It gives a story its key as a ref, and makes the key of a
-- Markdown section from the heading.
create or replace function jarvis.looks_imported(key text, refs text[], content text) returns boolean
language sql immutable
return key = any(refs) or regexp_replace(key, '^.*/', '') = left(btrim(
    regexp_replace(lower(split_part(content, e'\n', 1)), '\W+', '-', 'g'), '-'
), 60);

create or replace function jarvis.free_story_key(project bigint, taken text) returns text
language plpgsql stable as $$
declare
    candidate text := left(taken, 180) || '/story';
    attempt integer := 1;
begin
    while exists (select from jarvis.notes where project_id = project and key = candidate) loop
        attempt := attempt + 1;
        candidate := format('%s/story-%s', left(taken, 180), attempt);
    end loop;
    return candidate;
end;
$$;

-- Returns the note that a save updates. For a new note, `id` is null, `key` is the one to use, and
-- the refs and module are those to start from. `note` is the save, and `given` is how it was sent.
create or replace function jarvis.place_note(project bigint, note jarvis.notes, given jsonb)
returns jarvis.notes
language plpgsql as $$
declare
    story constant text := coalesce(note.story_of, case
        when not given ?| array['branch', 'story_of']
            and jarvis.looks_imported(note.key, jarvis.texts(given -> 'refs'), note.text)
            and not exists (
                select from jarvis.notes
                where project_id = project and key = note.key and text = note.text)
        then note.key end);
    held jarvis.notes;
    fresh jarvis.notes;
begin
    select * into held from jarvis.notes where project_id = project and story_of = story;
    if found then
        return held;
    end if;
    select * into held from jarvis.notes where project_id = project and key = note.key;
    fresh.key := note.key;
    if held.id is null then
        return fresh;
    elsif note.story_of is not null then
        if held.text = note.text and held.story_of is null then
            update jarvis.notes set story_of = note.story_of where id = held.id and branches = '{}';
            return held;
        end if;
        fresh.key := jarvis.free_story_key(project, note.story_of);
        return fresh;
    elsif held.story_of is null or held.text = note.text then
        return held;
    end if;
    update jarvis.notes set key = jarvis.free_story_key(project, key) where id = held.id;
    fresh.refs := held.refs;
    fresh.module := held.module;
    return fresh;
end;
$$;

-- migrations/current/work/notes.sql
create or replace function jarvis.note_card(note jarvis.notes) returns jsonb
language sql stable
return jsonb_build_object(
    'key', (note).key, 'kind', (note).kind, 'text', (note).text, 'refs', (note).refs,
    'module', (note).module, 'branches', (note).branches, 'author', (note).author,
    'at', (note).written_at, 'teammate', jarvis.is_teammate((note).author),
    'story_of', (note).story_of, 'promoted_to', jarvis.promoted_to((note).memory_id)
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
    note.module := coalesce(jarvis.module(project.id, given ->> 'module'), held.module);
    note.refs := jarvis.joined(held.refs, jarvis.texts(given -> 'refs'));
    note.branches := jarvis.joined(held.branches, array[given ->> 'branch']);
    note.author := (jarvis.caller()).name;
    note.written_at := least(coalesce((given ->> 'at')::timestamptz, moment), clock_timestamp());
    is_rewritten := (note.kind, note.text) is distinct from (held.kind, held.text)
        and not exists (
            select from jarvis.note_versions
            where note_id = held.id and text = note.text and written_at = note.written_at);

    if held.id is null then
        insert into jarvis.notes (
            workspace_id, project_id, key, kind, text, module, refs, branches, author, written_at,
            story_of)
        values (
            project.workspace_id, project.id, note.key, note.kind, note.text, note.module, note.refs,
            note.branches, note.author, note.written_at, note.story_of)
        returning id into note.id;
    elsif is_rewritten
        or (note.module, note.refs, note.branches)
            is distinct from (held.module, held.refs, held.branches)
    then
        note.id := held.id;
        update jarvis.notes set module = note.module, refs = note.refs, branches = note.branches
        where id = held.id;
        -- A write that was queued during an outage is added to the history, but does not replace a
        -- newer text. A text that is written after the note's memory was withdrawn is new advice.
        update jarvis.notes
        set kind = note.kind, text = note.text, author = note.author, written_at = note.written_at,
            memory_id = case when text = note.text or not jarvis.is_withdrawn(memory_id)
                then memory_id end
        where id = held.id and is_rewritten and written_at <= note.written_at;
    end if;
    insert into jarvis.note_versions (workspace_id, note_id, kind, text, author, written_at)
    select project.workspace_id, note.id, note.kind, note.text, note.author, note.written_at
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
'added to those that the note has. A note with `story_of` is an import under that key, and is kept '
'beside a written note of the same key.';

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
            and (withdrawn or n.memory_id is null or not jarvis.is_withdrawn(n.memory_id))
            and (branch is null or branch = any(n.branches))
            and jarvis.passes(null, null, null, n.module, n.refs, null, null, null, module, ref)
        order by n.written_at desc, n.id desc limit max_results));
end;
$$;
comment on function api.notes is
'The notes that pass the filters, newest first. `withdrawn` adds those that were promoted to a '
'memory that is now retired or deleted.';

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
        select jsonb_build_object(
            'kind', v.kind, 'text', v.text, 'author', v.author, 'at', v.written_at,
            'teammate', jarvis.is_teammate(v.author))
        from jarvis.note_versions as v where v.note_id = note.id order by v.written_at, v.id));
end;
$$;
comment on function api.note is
'One note, with every version of it, oldest first, and the story that was imported under its key.';

grant execute on function jarvis.note_kinds, jarvis.note_card, api.notes, api.note, api.timeline
to jarvis_reader;

-- END copied from migrations/current/.

-- `note add` labels a note with its branch, and an import does not.
update jarvis.notes set story_of = key
where branches = '{}' and jarvis.looks_imported(key, refs, text);

-- Release 0.1.0 promoted a note by writing its text as a new file's body, with no `from_note`.
update jarvis.notes as note set memory_id = revision.memory_id
from jarvis.revisions as revision
inner join jarvis.sources as source on revision.source_id = source.id
where
    source.kind = 'git' and revision.change = 'added' and revision.project_id = note.project_id
    and btrim(revision.body, e' \n') = note.text;
