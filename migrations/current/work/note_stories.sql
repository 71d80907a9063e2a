-- An imported note is a story, and `story_of` holds the key that it was imported under. A story and
-- a written note never replace each other. The written note has the key, and the story is
-- KEY/story.

-- Release 0.1.0 does not mark its imports. It gives a story its key as a ref, and makes the key of
-- a Markdown section from the heading.
create or replace function jarvis.looks_imported(key text, refs text[], content text)
returns boolean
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
