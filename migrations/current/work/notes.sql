-- Notes: what agents learn as they work. They change by the minute, so the database owns them.

create or replace function jarvis.note_kinds() returns text[] language sql immutable
return array['decision', 'gotcha', 'progress', 'knowledge', 'convention', 'workdone', 'note'];

-- Returns the search terms of a note. It is declared immutable so that a generated column can use
-- it. Postgres marks array_to_string only as stable, but for text its result never changes.
create or replace function jarvis.note_terms(key text, refs text[], content text) returns text[]
language sql immutable
return jarvis.terms_of(key || ' ' || array_to_string(refs, ' ') || ' ' || content);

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

-- Whether a note is handed to anyone who does not ask for it by its key.
create or replace function jarvis.is_advice(retired_at timestamptz, memory bigint) returns boolean
language sql stable
return retired_at is null and (memory is null or not jarvis.is_withdrawn(memory));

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
comment on function api.note is
'One note, with every version of it, oldest first, and the story that was imported under its key.';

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
comment on function api.timeline is 'Every version of every note of a module, oldest first.';

grant execute on function
jarvis.note_kinds, jarvis.note_card, jarvis.version_card, jarvis.is_advice, api.notes, api.note,
api.timeline
to jarvis_reader;
