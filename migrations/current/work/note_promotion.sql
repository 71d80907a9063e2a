-- A note that was promoted follows its memory. The memory's file names the note in `from_note`.
-- Once that memory is retired or deleted, the note is no longer advice.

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
