-- Revisions and lines, kept by triggers so that no way of writing a memory can skip them.

create or replace function jarvis.lines_of(body text, first_line integer)
returns table (line integer, text text, nth integer)
language sql immutable
begin atomic
    select
        (first_line + part.place - 1)::integer,
        part.text,
        (row_number() over (partition by part.text collate "C" order by part.place))::integer
    from
        unnest(trim_array(
            string_to_array(nullif(body, e'\n'), e'\n'), (body like e'%\n')::integer
        )) with ordinality as part (text, place);
end;

create or replace function jarvis.track_lines() returns trigger
language plpgsql as $$
declare
    -- The revisions of memories that have no lines yet, and so nothing to be compared with.
    newcomers constant bigint[] := array(
        select id from revised
        where change = 'added'
            and (select true from jarvis.lines where memory_id = revised.memory_id limit 1) is null);
begin
    -- A FULL JOIN is never a nested loop, so however long a file is, each side is read once.
    with paired as (
        select revision.id as revision_id, revision.workspace_id, revision.source_id,
            revision.memory_id, pair.*
        from revised as revision
        cross join lateral (
            select fresh.line, fresh.text, fresh.nth, held.born_in, held.born_on_line,
                coalesce(restored.written_in, revision.id) as written_in
            from (
                select * from jarvis.lines_of(
                    coalesce(revision.body, jarvis.assembled(revision.layout)), revision.body_line)
                where revision.change <> 'deleted') as fresh
            full join (
                select * from jarvis.lines
                where memory_id = revision.memory_id and ended_in is null) as held
                on fresh.text = held.text and fresh.nth = held.nth
            full join (
                select * from jarvis.lines
                where memory_id = revision.memory_id
                    and born_in <= revision.restores and ended_in > revision.restores) as restored
                on fresh.text = restored.text and fresh.nth = restored.nth
            where (fresh.line is null) <> (held.born_in is null)
        ) as pair
        where revision.id not in (select unnest(newcomers))
    ),
    ended as (
        update jarvis.lines as line set ended_in = paired.revision_id
        from paired
        where paired.line is null and line.memory_id = paired.memory_id
            and line.born_in = paired.born_in and line.born_on_line = paired.born_on_line
    )
    insert into jarvis.lines (
        workspace_id, source_id, memory_id, born_in, written_in, born_on_line, nth, text)
    select workspace_id, source_id, memory_id, revision_id, written_in, line, nth, text
    from paired
    where line is not null
    union all
    select workspace_id, source_id, memory_id, id, id, line, nth, text
    from revised, jarvis.lines_of(coalesce(body, jarvis.assembled(layout)), body_line)
    -- IS TRUE makes Postgres hash the subquery, so that it never becomes a nested loop.
    where (id in (select unnest(newcomers))) is true;
    return null;
end;
$$;

create or replace trigger track_lines after insert on jarvis.revisions
referencing new table as revised
for each statement execute function jarvis.track_lines();

create or replace function jarvis.record_revisions() returns trigger
language plpgsql as $$
declare
    -- The texts, by path, that jarvis.apply_step has kept out of their rows.
    passing constant jsonb := nullif(current_setting('jarvis.passing_texts', true), '');
    only_reread bigint[] := '{}';
begin
    -- A MERGE fires the triggers of both its actions, also of the one that touched no row.
    if not exists (select from changed) then
        return null;
    end if;
    -- When a newer reader corrects what an older one made of a file, nobody has changed the file.
    -- Such a reader may take frontmatter off the top of the body, but no other text may differ.
    if tg_op = 'UPDATE' then
        only_reread := array(
            select id from changed as m
            inner join former as was using (id, deleted, path, blob)
            where case when m.reader > was.reader then right(was.body, length(m.body)) = m.body
                else (m.title, m.description, m.topic, m.tier, m.type, m.kind, m.status, m.body)
                    = (was.title, was.description, was.topic, was.tier, was.type, was.kind,
                        was.status, was.body) end);
    end if;
    insert into jarvis.revisions (
        workspace_id, project_id, source_id, memory_id, change, path, old_path, blob, title,
        description, topic, tier, type, kind, status, body, body_line, commit_id, author, email,
        authored_at, changed_at, publisher, restores)
    select m.workspace_id, m.project_id, m.source_id, m.id,
        case
            when m.deleted then 'deleted'
            when last.id is null or last.change = 'deleted' then 'added'
            when last.path <> m.path then 'renamed'
            else 'updated'
        end,
        m.path, nullif(last.path, m.path), m.blob, m.title, m.description, m.topic, m.tier, m.type,
        m.kind, m.status, coalesce(passing ->> m.path, m.body), m.body_line, m.commit_id, m.author,
        m.email, m.authored_at, m.changed_at, m.publisher,
        case when m.rewritten then (
            select max(id) from jarvis.revisions
            where memory_id = m.id and blob = m.blob and change <> 'deleted') end
    from changed as m
    left join lateral (
        select * from jarvis.revisions where memory_id = m.id order by id desc limit 1
    ) as last on true
    where m.id <> all(only_reread)
        and (m.deleted, m.path, m.blob, m.title, m.description, m.topic, m.tier, m.type, m.kind,
            m.status, coalesce(passing ->> m.path, m.body))
        is distinct from (last.change = 'deleted', last.path, last.blob, last.title,
            last.description, last.topic, last.tier, last.type, last.kind, last.status,
            coalesce(last.body, jarvis.assembled(last.layout)))
    order by m.path;
    return null;
end;
$$;

create or replace trigger history_on_insert after insert on jarvis.memories
referencing new table as changed
for each statement execute function jarvis.record_revisions();

create or replace trigger history_on_update after update on jarvis.memories
referencing old table as former new table as changed
for each statement execute function jarvis.record_revisions();

grant execute on function jarvis.lines_of to jarvis_reader;
