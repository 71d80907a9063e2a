-- Saving and retiring notes.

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

create or replace function api.save_notes(
    project text, notes jsonb, request_id text default null, written_at timestamptz default null
) returns jsonb
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
declare
    home constant jarvis.projects := jarvis.project(project);
begin
    if not jarvis.is_first_delivery(request_id) then
        return '[]';
    end if;
    -- Two lists of notes could lock their keys in different orders and deadlock. So a list takes
    -- the project's lock exclusively, and single notes share it.
    if jsonb_array_length(notes) > 1 then
        perform pg_advisory_xact_lock(hashtextextended('notes', home.id));
    else
        perform pg_advisory_xact_lock_shared(hashtextextended('notes', home.id));
    end if;
    return to_jsonb(array(
        select jarvis.upsert_note(home, given, written_at)
        from jsonb_array_elements(notes) as given));
end;
$$;
comment on function api.save_notes is
'Adds or updates notes by key. A changed text becomes a new version. New refs and branches are '
'added to those that the note has. Its `title`, `reason` and `files` stay unless they are given. '
'A note with `story_of` is an import under that key, and is kept beside a written note of the '
'same key.';

create or replace function api.retire_note(project text, key text) returns jsonb
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
#variable_conflict use_variable
declare
    home constant bigint := (jarvis.project(project)).id;
begin
    -- This waits for saves under way, which would otherwise write back the state that they read.
    perform pg_advisory_xact_lock(hashtextextended('notes', home));
    update jarvis.notes as n set retired_at = clock_timestamp(), retired_by = (jarvis.caller()).name
    where n.project_id = home and n.key = key and n.retired_at is null;
    return api.note(project, key);
end;
$$;
comment on function api.retire_note is
'Takes a note out of search and listings, and returns it. Its versions are kept, and a new text '
'under its key makes it advice again.';

grant execute on function api.save_notes, api.retire_note to jarvis_agent;
