-- BEGIN copied from migrations/current/. `make migration` rewrites this part.

-- migrations/current/graph/links.sql
-- Makes the rows of `links` match what these memories state. A link that is as it was is not
-- written, or each edit of a long file would leave a dead copy of all its links.
create or replace function jarvis.restate_links(memory_ids bigint[]) returns void
language plpgsql as $$
begin
    delete from jarvis.links
    where memory_id = any(memory_ids) and place > ((
        select jsonb_object_agg(id, case when deleted then 0 else jsonb_array_length(links) end)
        from jarvis.memories where id = any(memory_ids)) -> memory_id::text)::integer;

    with memory as materialized (
        select m.id, m.workspace_id, m.source_id, m.links,
            (select name from jarvis.projects where id = m.project_id) as project_name
        from jarvis.memories as m
        where m.id = any(memory_ids) and not m.deleted
    ),
    hidden as materialized (
        select source_id, jarvis.sources_hidden_from(source_id) as ids
        from memory group by source_id
    ),
    stated as materialized (
        select memory.id, memory.workspace_id, memory.source_id, link.*,
            jarvis.name_key(jarvis.target_name(link.target)) as target_key,
            jarvis.name_key(link.path) as path_key,
            case
                when coalesce(jarvis.target_project(link.target) = memory.project_name, true)
                    then memory.project_name
                when not exists (
                    select from jarvis.relations
                    where workspace_id = memory.workspace_id and name = link.relation
                        and retires_as is not null)
                    then jarvis.target_project(link.target)
            end as project_name
        from memory
        cross join lateral rows from (jsonb_to_recordset(memory.links) as (
            line integer, relation text, inbound boolean, target text, path text
        )) with ordinality as link (line, relation, inbound, target, path, place)
    )
    merge into jarvis.links as held
    using (
        select link.workspace_id, link.source_id, link.id, link.place::integer, link.line,
            link.relation, coalesce(link.inbound, false) as inbound, link.target, link.path,
            link.project_name, link.target_key collate "C", link.path_key collate "C", best.node_ids
        from stated as link
        inner join hidden on link.source_id = hidden.source_id
        left join jarvis.projects as project
            on link.workspace_id = project.workspace_id and link.project_name = project.name
        left join lateral jarvis.matches(
            project.id, jarvis.target_name(link.target), link.target_key, link.path, link.path_key,
            link.source_id, link.id, hidden.ids) as best on true
        offset 0
    ) as l
    -- ANY and BETWEEN rule out a hash join, which would read every link.
    on held.memory_id = any(array[l.id]) and held.place between l.place and l.place
    when matched and (
        held.line, held.relation, held.inbound, held.target, held.path, held.project_name,
        held.target_key, held.path_key, held.matches
    ) is distinct from (
        l.line, l.relation, l.inbound, l.target, l.path, l.project_name, l.target_key, l.path_key,
        l.node_ids
    ) then
        update set
            line = l.line, relation = l.relation, inbound = l.inbound, target = l.target,
            path = l.path, project_name = l.project_name, target_key = l.target_key,
            path_key = l.path_key, matches = l.node_ids
    when not matched then
        insert (
            workspace_id, source_id, memory_id, place, line, relation, inbound, target, path,
            project_name, target_key, path_key, matches)
        values (
            l.workspace_id, l.source_id, l.id, l.place, l.line, l.relation, l.inbound, l.target,
            l.path, l.project_name, l.target_key, l.path_key, l.node_ids);
end;
$$;

-- migrations/current/memories/publish.sql
-- Applies the changes of one commit, in which each path occurs at most once. A change with no blob
-- deletes its path, and one with `old_path` renames it. A change with no document is a file that
-- could not be read: the memory takes the new path and keeps its last good content. The texts at
-- the paths in the step's `passing` go into history only; see jarvis.passing_paths.
--
-- An unchanged file is rewritten only by a newer reader, or by the same one after the vocabulary
-- has changed. A correction is nobody's change, so the memory keeps its author and dates.
create or replace function jarvis.apply_step(source jarvis.sources, step jsonb, who text)
returns void
language plpgsql as $$
declare
    -- A commit from a clock that runs ahead is in force now, so it is not dated later.
    moment constant timestamptz := least((step ->> 'committed_at')::timestamptz, now());
    is_rewrite constant boolean := coalesce((step ->> 'rewritten')::boolean, false);
    passing constant jsonb := (
        select jsonb_object_agg(change ->> 'path', change -> 'document' -> 'body')
        from jsonb_array_elements(step -> 'changes') as change
        where step -> 'passing' <> 'null' and step -> 'passing' ? (change ->> 'path'));
begin
    perform set_config('jarvis.passing_texts', coalesce(passing::text, ''), true);
    merge into jarvis.memories as m
    using (
        select change.path, change.blob, (change.document).*, misread.is_redacted, misread.is_kept,
            case when is_kept then misread.commit_id else step ->> 'commit' end as commit_id,
            case when is_kept then misread.author else coalesce(step ->> 'author', who) end as author,
            case when is_kept then misread.email else step ->> 'email' end as email,
            case when is_kept then misread.authored_at
                else coalesce((step ->> 'authored_at')::timestamptz, now()) end as authored_at,
            coalesce(
                (select id from jarvis.memories
                    where source_id = source.id and not deleted
                        and path = coalesce(change.old_path, change.path)),
                (select max(id) from jarvis.memories
                    where source_id = source.id and deleted and path = change.path)) as id
        from jsonb_to_recordset(step -> 'changes')
            as change (path text, old_path text, blob text, document jarvis.document)
        -- The row that an older reader made of the same file.
        left join lateral (
            select held.commit_id, held.author, held.email, held.authored_at,
                right(held.body, length((change.document).body)) = (change.document).body as is_kept,
                strpos(held::text, '[redacted]') > 0
                    and strpos(change.document::text, '[redacted]') = 0 as is_redacted
            from jarvis.memories as held
            where held.source_id = source.id and not held.deleted and held.path = change.path
                and held.blob = change.blob and held.reader < (change.document).reader
            limit 1) as misread on true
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
    -- The file still holds what was redacted from its memory, so it is not read again.
    when matched and c.is_redacted then
        update set reader = c.reader
    when matched and c.body is not null and (
        m.deleted or (c.path, c.blob) <> (m.path, m.blob) or c.reader > m.reader
        or (source.reread and coalesce(c.reader, 0) = m.reader)
    ) then
        update set
            deleted = false, path = c.path, blob = c.blob, title = c.title, name = c.name,
            description = c.description, topic = c.topic, tier = c.tier, type = c.type,
            kind = c.kind, status = c.status, adr_number = c.adr_number, module = c.module,
            refs = c.refs, url = c.url, verified = c.verified, verify_every = c.verify_every,
            guards = c.guards, extra = c.extra,
            -- Postgres stores a long value again unless it is given the very same one.
            links = case when c.links = m.links then m.links else c.links end,
            body = case when passing ? c.path then m.body else c.body end,
            body_line = c.body_line, aliases = coalesce(c.aliases, '{}'),
            paths = coalesce(c.paths, '{}'), unread_status = c.unread_status,
            reader = coalesce(c.reader, 0), commit_id = c.commit_id, author = c.author,
            email = c.email, authored_at = c.authored_at, rewritten = is_rewrite,
            publisher = case when c.is_kept then m.publisher else who end,
            changed_at = case
                when c.is_kept then m.changed_at
                when is_rewrite and moment <= m.changed_at then now()
                else moment
            end
    when not matched and c.body is not null then
        insert (
            workspace_id, project_id, source_id, path, blob, title, name, description, topic, tier,
            type, kind, status, adr_number, module, refs, url, verified, verify_every, guards,
            extra, links, body, body_line, aliases, paths, unread_status, reader, commit_id, author,
            email, authored_at, changed_at, publisher)
        values (
            source.workspace_id, source.project_id, source.id, c.path, c.blob, c.title, c.name,
            c.description, c.topic, c.tier, c.type, c.kind, c.status, c.adr_number, c.module,
            c.refs, c.url, c.verified, c.verify_every, c.guards, c.extra, c.links, c.body,
            c.body_line, coalesce(c.aliases, '{}'), coalesce(c.paths, '{}'), c.unread_status,
            coalesce(c.reader, 0), c.commit_id, c.author, c.email, c.authored_at, moment, who);
end;
$$;

-- END copied from migrations/current/.
