-- Revisions are written by triggers, so that no way of writing a memory can skip them.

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
