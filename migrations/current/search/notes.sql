-- Presents notes as search results, and lets `show` and the MCP tool `fetch` open them.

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

-- Whether search and recall find a note. One that was written on a branch is found only on that
-- branch until it is merged. One that is no longer advice is not found.
create or replace function jarvis.is_in_view(note jarvis.notes, in_view text[], in_use text)
returns boolean
language sql stable
return jarvis.in_module((note).module, in_use)
and jarvis.is_advice((note).retired_at, (note).memory_id)
and (
    (note).branches = '{}' or (note).branches && in_view or coalesce((
        select branch = any((note).branches) from jarvis.sources
        where project_id = (note).project_id and kind = 'git'
    ), true)
);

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

grant execute on function jarvis.note_as_memory, jarvis.show_note, jarvis.is_in_view
to jarvis_reader;
