-- A note can be retired: it keeps its versions, and is no longer found or listed.
alter table jarvis.notes
add column retired_at timestamptz,
add column retired_by text,
add constraint notes_retired_check check ((retired_at is null) = (retired_by is null));

-- The table `[accept]` of a repository's .jarvis.toml: for each check, a list of globs.
alter table jarvis.sources
add column accept jsonb not null default '{}' check (
    jsonb_typeof(accept) = 'object' and not accept @? 'strict $.* ? (@.type() != "array")'
);

-- BEGIN copied from migrations/current/. `make migration` rewrites this part.

-- migrations/current/findings/accepted.sql
-- Whether a glob covers a subject. As for a path, a folder covers what is in it, and a glob with no
-- "/" may name the last part alone. Not every subject is a path, so "*" also spans "/".
create or replace function jarvis.covers_subject(glob text, subject text) returns boolean
language plpgsql immutable as $$
declare
    pattern text := case when btrim(glob, '/') ~ '/' or glob ~ '^/' then '^' else '(^|/)' end;
    depth integer := 0;
    part text;
begin
    for part in
        select (regexp_matches(
            regexp_replace(glob, '^\.?/|/$', '', 'g'), '\*\*/|\*+|\[!?[^!][^]]*\]|.', 'g'))[1]
    loop
        pattern := pattern || case
            when part = '**/' then '(.*/)?'
            when part ~ '^\*' then '.*'
            when part = '?' then '.'
            when part = '{' then '('
            when part = ',' and depth > 0 then '|'
            when part = '}' and depth > 0 then ')'
            when part ~ '^\[.' then regexp_replace(
                regexp_replace(part, '(?<=.)[[\\^]', '\\\&', 'g'), '^\[!', '[^')
            when ascii(part) < 128 and part ~ '\W' then '\' || part
            else part
        end;
        depth := greatest(depth + case part when '{' then 1 when '}' then -1 else 0 end, 0);
    end loop;
    return subject = glob or subject ~ (pattern || '(/|$)');
exception when invalid_regular_expression then
    -- api.acceptances then names the glob as one that matches nothing.
    return subject = glob;
end;
$$;

create or replace function jarvis.accept_of(project bigint) returns jsonb
language sql stable
return (
    select accept from jarvis.sources
    where project_id = project and kind = 'git'
);

create or replace function jarvis.is_accepted(project bigint, check_name text, subject text)
returns boolean
language plpgsql stable as $$
begin
    return exists (
        select from jsonb_array_elements_text(jarvis.accept_of(project) -> check_name) as glob
        where jarvis.covers_subject(glob, subject));
end;
$$;

create or replace function api.acceptances(
    project text default null, all_projects boolean default false, accept jsonb default null
) returns jsonb
language plpgsql stable set jit = off as $$
#variable_conflict use_variable
declare
    known constant text[] := jarvis.check_names();
    entry record;
    subjects text[];
    answer jsonb := '[]';
begin
    for entry in
        select p.id, p.name as project, listed.key as check_name, listed.value as globs
        from jarvis.projects as p
        cross join lateral jsonb_each(coalesce(accept, jarvis.accept_of(p.id))) as listed
        where p.id = any(jarvis.answering_for(project, all_projects))
            and (accept is null or p.name = project)
        order by p.name, listed.key
    loop
        -- The name is written into the statement, so that the other checks are planned away.
        execute format(
            'select array(select subject from jarvis.findings where check_name = %L '
            'and project_id = %s)', entry.check_name, entry.id) into subjects;
        answer := answer || jsonb_build_object(
            'project', entry.project, 'check', entry.check_name,
            'accepted', (
                select count(*) from unnest(subjects) as subject
                where exists (
                    select from jsonb_array_elements_text(entry.globs) as glob
                    where jarvis.covers_subject(glob, subject))),
            'unmatched', array(
                select glob from jsonb_array_elements_text(entry.globs) as glob
                where not exists (
                    select from unnest(subjects) as subject
                    where jarvis.covers_subject(glob, subject))),
            'problem', case when entry.check_name <> all(known) then format(
                '"%s" is not a check. Did you mean "%s"? The checks are %s.', entry.check_name,
                jarvis.nearest(entry.check_name, known), array_to_string(known, ', ')) end);
    end loop;
    return answer;
end;
$$;
comment on function api.acceptances is
'For each check under `[accept]` in .jarvis.toml: how many findings are accepted, the globs that '
'match none, and a `problem` if there is no such check. `accept` stands in for the stored table.';

grant execute on function
jarvis.covers_subject, jarvis.accept_of, jarvis.is_accepted, api.acceptances
to jarvis_reader;

-- migrations/current/findings/findings.sql
create or replace function api.check(
    project text default null,
    name text default null,
    all_projects boolean default false,
    max_results integer default null
) returns jsonb
language plpgsql stable set jit = off as $$
#variable_conflict use_variable
declare
    projects constant bigint[] := jarvis.answering_for(project, all_projects);
    accepting constant bigint[] := array(
        select project_id from jarvis.sources where project_id = any(projects) and accept <> '{}');
begin
    if name is not null then
        name := jarvis.one_of('check', name, jarvis.check_names());
    end if;
    return to_jsonb(array(
        select jsonb_build_object(
            'check', f.check_name, 'severity', f.severity,
            'project', (select p.name from jarvis.projects as p where p.id = f.project_id),
            'subject', f.subject, 'line', f.line, 'detail', f.detail, 'remedy', f.remedy)
        from jarvis.findings as f
        where f.project_id = any(projects) and (name is null or f.check_name = name)
            and not (
                f.project_id = any(accepting)
                and jarvis.is_accepted(f.project_id, f.check_name, f.subject))
        order by f.severity, f.check_name, f.project_id, f.subject collate "C", f.line, f.detail
        limit max_results));
end;
$$;
comment on function api.check is
'The findings of every check, or of the one named; errors first. Accepted findings are left out.';

-- migrations/current/memories/publish.sql
create or replace function jarvis.finish_publish(source jarvis.sources, finish jsonb) returns void
language plpgsql as $$
begin
    update jarvis.sources
    set head = finish ->> 'head', unfinished = false, replayed = null, reread = false,
        folders = coalesce(finish -> 'folders', folders), exclusions = finish -> 'exclusions',
        left_out = coalesce(finish -> 'left_out', left_out),
        accept = coalesce(finish -> 'accept', accept),
        root_commit = coalesce(root_commit, finish ->> 'root_commit'),
        shared = case kind when 'git' then true else coalesce((finish ->> 'shared')::boolean, shared) end
    where id = source.id;
    if (finish ->> 'shared')::boolean <> source.shared then
        perform jarvis.relink_workspace(source.workspace_id);
    end if;

    insert into jarvis.heads (workspace_id, source_id, commit_id)
    select source.workspace_id, source.id, finish ->> 'head' where finish ->> 'head' is not null
    on conflict do nothing;

    delete from jarvis.rejections where source_id = source.id;
    insert into jarvis.rejections (workspace_id, source_id, path, blob, line, message)
    select source.workspace_id, source.id, r.*
    from jsonb_to_recordset(finish -> 'rejected')
        as r (path text, blob text, line integer, message text);
    if (finish ->> 'shared')::boolean and not source.shared then
        perform jarvis.begin_sharing(source.id);
    end if;

    -- A draft that the default branch now matches has been merged.
    delete from jarvis.drafts as draft
    where draft.source_id = source.id and (
        draft.branch = source.branch or draft.blob is not distinct from (
            select blob from jarvis.memories
            where source_id = source.id and not deleted and path = draft.path));
end;
$$;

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
            when (note).retired_at is not null then jsonb_build_object(
                'status', 'rejected', 'warning', shown.card #> '{retired,warning}'
            )
            when shown.card #>> '{promoted_to,warning}' is null then '{}'
            else (shown.card -> 'promoted_to') - 'path'
        end
    from jarvis.projects as project cross join jarvis.note_card(note) as shown (card)
    where project.id = (note).project_id;
end;

-- Returns the notes that match a query. They are scored with the weights that the terms have among
-- memories, so that notes and memories rank in one list. A note that was written on a branch is
-- found only on that branch until it is merged. A note that is no longer advice is not found.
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
            and jarvis.is_advice(n.retired_at, n.memory_id)
            and jarvis.passes(null, null, null, n.module, n.refs, null, null, null, want_module, want_ref)
            and (n.branches = '{}' or n.branches && in_view or coalesce((
                select branch = any(n.branches) from jarvis.sources
                where project_id = n.project_id and kind = 'git'), true))
        order by score desc, n.id desc limit enough) as best;
end;
$$;

-- migrations/current/work/notes.sql
create or replace function jarvis.note_card(note jarvis.notes) returns jsonb
language sql stable
return jsonb_build_object(
    'key', (note).key, 'kind', (note).kind, 'text', (note).text, 'refs', (note).refs,
    'module', (note).module, 'branches', (note).branches, 'author', (note).author,
    'at', (note).written_at, 'teammate', jarvis.is_teammate((note).author),
    'story_of', (note).story_of, 'promoted_to', jarvis.promoted_to((note).memory_id),
    'retired', case when (note).retired_at is not null then jsonb_build_object(
        'by', (note).retired_by, 'at', (note).retired_at,
        'warning', format('No longer advice: %s retired this note.', (note).retired_by)
    ) end
);

-- Whether a note is handed to anyone who does not ask for it by its key.
create or replace function jarvis.is_advice(retired_at timestamptz, memory bigint) returns boolean
language sql stable
return retired_at is null and (memory is null or not jarvis.is_withdrawn(memory));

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
        -- newer text. A text that is written after the note was retired, or after its memory was
        -- withdrawn, is new advice.
        if held.text = note.text or note.written_at <= held.retired_at then
            note.retired_at := held.retired_at;
            note.retired_by := held.retired_by;
        end if;
        update jarvis.notes
        set kind = note.kind, text = note.text, author = note.author, written_at = note.written_at,
            retired_at = note.retired_at, retired_by = note.retired_by,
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
            and jarvis.passes(null, null, null, n.module, n.refs, null, null, null, module, ref)
        order by n.written_at desc, n.id desc limit max_results));
end;
$$;
comment on function api.notes is
'The notes that pass the filters, newest first. `withdrawn` adds those that are retired, and '
'those that were promoted to a memory that is now retired or deleted.';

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

grant execute on function
jarvis.note_kinds, jarvis.note_card, jarvis.is_advice, api.notes, api.note, api.timeline
to jarvis_reader;
grant execute on function api.save_notes, api.retire_note to jarvis_agent;

-- END copied from migrations/current/.
