-- BEGIN copied from migrations/current/. `make migration` rewrites this part.

-- migrations/current/memories/publish.sql
-- Applies the changes of one commit, in which each path occurs at most once. A change with no blob
-- deletes its path, and one with `old_path` renames it. A change with no document is a file that
-- could not be read: the memory takes the new path and keeps its last good content.
create or replace function jarvis.apply_step(source jarvis.sources, step jsonb, who text)
returns void
language plpgsql as $$
declare
    moment constant timestamptz := coalesce((step ->> 'committed_at')::timestamptz, now());
    is_rewrite constant boolean := coalesce((step ->> 'rewritten')::boolean, false);
begin
    merge into jarvis.memories as m
    using (
        select change.path, change.blob, (change.document).*, step ->> 'commit' as commit_id,
            coalesce(step ->> 'author', who) as author, step ->> 'email' as email,
            coalesce((step ->> 'authored_at')::timestamptz, now()) as authored_at,
            coalesce(
                (select id from jarvis.memories
                    where source_id = source.id and not deleted
                        and path = coalesce(change.old_path, change.path)),
                (select max(id) from jarvis.memories
                    where source_id = source.id and deleted and path = change.path)) as id
        from jsonb_to_recordset(step -> 'changes')
            as change (path text, old_path text, blob text, document jarvis.document)
        offset 0
    ) as c
    -- ANY rules out a hash join, which would read every memory and give new ones ids in reverse.
    on m.id = any(array[c.id])
    when matched and c.body is null and (c.blob is null, c.path) <> (m.deleted, m.path) then
        update set
            deleted = c.blob is null, path = c.path, commit_id = c.commit_id, author = c.author,
            email = c.email, authored_at = c.authored_at, publisher = who, rewritten = is_rewrite,
            -- A force-push can bring back an old commit, so the change is dated now.
            changed_at = case when is_rewrite and moment <= m.changed_at then now() else moment end
    when matched and c.body is not null and (
        m.deleted or source.reread or (c.path, c.blob) <> (m.path, m.blob)
    ) then
        update set
            deleted = false, path = c.path, blob = c.blob, title = c.title, name = c.name,
            description = c.description, topic = c.topic, tier = c.tier, type = c.type,
            kind = c.kind, status = c.status, adr_number = c.adr_number, module = c.module,
            refs = c.refs, url = c.url, verified = c.verified, verify_every = c.verify_every,
            guards = c.guards, extra = c.extra, links = c.links, body = c.body,
            body_line = c.body_line, commit_id = c.commit_id, author = c.author, email = c.email,
            authored_at = c.authored_at, publisher = who, rewritten = is_rewrite,
            changed_at = case when is_rewrite and moment <= m.changed_at then now() else moment end
    when not matched and c.body is not null then
        insert (
            workspace_id, project_id, source_id, path, blob, title, name, description, topic, tier,
            type, kind, status, adr_number, module, refs, url, verified, verify_every, guards,
            extra, links, body, body_line, commit_id, author, email, authored_at, changed_at,
            publisher)
        values (
            source.workspace_id, source.project_id, source.id, c.path, c.blob, c.title, c.name,
            c.description, c.topic, c.tier, c.type, c.kind, c.status, c.adr_number, c.module,
            c.refs, c.url, c.verified, c.verify_every, c.guards, c.extra, c.links, c.body,
            c.body_line, c.commit_id, c.author, c.email, c.authored_at, moment, who);
end;
$$;

-- END copied from migrations/current/.
