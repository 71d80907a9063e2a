-- Sharing a folder reveals its present text only. Its history up to then stays with its owner. For
-- everyone else, the history begins with opening rows that describe the folder as it was when it
-- was shared. The owner does not see those, since they repeat what the owner's history says.

-- For each folder that someone else has shared, the last ids of revisions and of provenance that
-- the caller may not see. The row policies read this.
create or replace function jarvis.hidden_history() returns jsonb
language plpgsql stable security definer set search_path = pg_catalog, pg_temp as $$
declare
    me constant jarvis.principals := jarvis.current_principal();
begin
    return (
        select jsonb_object_agg(id, jsonb_build_object(
            'revisions', private_revisions, 'provenance', private_provenance))
        from jarvis.sources
        where workspace_id = me.workspace_id and shared and private_revisions is not null
            and person is distinct from jarvis.viewer(me));
end;
$$;

-- Whether the caller may see any revision of a memory. A deleted memory keeps its last text, so the
-- row policy hides it otherwise. The low cost keeps that policy from changing the plans of reads.
create or replace function jarvis.has_visible_history(memory bigint) returns boolean
language plpgsql stable cost 1 as $$
begin
    return exists (select from jarvis.revisions where memory_id = memory);
end;
$$;

-- Keeps a folder's history so far for its owner, and writes the opening rows. A folder in which
-- files were only ever added needs neither, which spares a first sync the copying.
create or replace function jarvis.keep_history_private(source bigint) returns void
language plpgsql as $$
declare
    home constant bigint := (select project_id from jarvis.sources where id = source);
begin
    if not exists (
        select from jarvis.revisions where project_id = home and source_id = source
            and change <> 'added'
    ) and not exists (
        select from jarvis.provenance where source_id = source and change = 'removed'
    ) then
        return;
    end if;
    update jarvis.sources
    set private_revisions = (select max(id) from jarvis.revisions),
        private_provenance = (select max(id) from jarvis.provenance)
    where id = source;

    insert into jarvis.revisions (
        workspace_id, project_id, source_id, memory_id, change, path, blob, title, description,
        topic, tier, type, kind, status, body, body_line, author, authored_at, changed_at, publisher,
        opening)
    select workspace_id, project_id, source_id, id, 'added', path, blob, title, description, topic,
        tier, type, kind, status, body, body_line, author, authored_at, changed_at, publisher, true
    from jarvis.memories where source_id = source and not deleted order by path;

    insert into jarvis.provenance (
        workspace_id, project_id, source_id, change, node_id, relation, to_id, status, line, origin,
        publisher, changed_at, opening)
    select m.workspace_id, m.project_id, source, 'created', fact.*, m.path, m.publisher,
        m.changed_at, true
    from jarvis.memories as m
    cross join lateral (
        select m.id, null, null::bigint, m.status, 1
        union all
        select distinct m.id, status || '_by', null::bigint, status, null::integer
        from jarvis.retirements where node_id = m.id and precedence = 3
        union all
        select edge.from_id, edge.relation, edge.to_id, null, (
            select min(link.line) from jarvis.links as link
            where link.memory_id = edge.stated_by and link.relation = edge.relation
                and link.target_id in (edge.from_id, edge.to_id))
        from jarvis.edges as edge
        where (edge.from_id = m.id or edge.to_id = m.id) and edge.source_id = source
            -- An imported edge is listed once, under the first of its ends that is in this folder.
            and m.id = coalesce(edge.stated_by, (
                select min(id) from jarvis.nodes
                where id in (edge.from_id, edge.to_id) and source_id = source))
    ) as fact
    where m.source_id = source and not m.deleted;
end;
$$;

-- Runs when a private folder becomes shared. A file that cannot be read keeps its last good text,
-- which may be the very text that its owner has just taken out, so that is refused.
create or replace function jarvis.begin_sharing(source bigint) returns void
language plpgsql as $$
begin
    perform jarvis.refuse(
        422,
        format('%s:%s: %s Sharing the folder would reveal this file''s earlier text.',
            rejected.path, rejected.line, rejected.message),
        'Correct or remove the file, and sync again. The folder is still private.')
    from jarvis.rejections as rejected
    inner join jarvis.memories as m on rejected.source_id = m.source_id and rejected.path = m.path
    where rejected.source_id = source and not m.deleted;
    perform jarvis.keep_history_private(source);
end;
$$;

grant execute on function jarvis.hidden_history, jarvis.has_visible_history to jarvis_reader;
