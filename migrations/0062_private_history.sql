-- Sharing a folder reveals only its present text, and no change is dated in the future.

-- The last ids that were written before the folder was shared. Null if there is nothing to hide.
alter table jarvis.sources
add column private_revisions bigint, add column private_provenance bigint;
-- An opening row describes a folder as it was when it was shared, for all but its owner.
alter table jarvis.revisions add column opening boolean not null default false;
alter table jarvis.provenance add column opening boolean not null default false;
create index provenance_removals on jarvis.provenance (source_id)
where change = 'removed';

-- BEGIN copied from migrations/current/. `make migration` rewrites this part.

-- migrations/current/graph/memory_nodes.sql
-- Deletes the nodes of deleted memories. Their imported edges are deleted with them; the edges that
-- files stated were removed earlier, by jarvis.restate_edges. An edge's removal is recorded under the
-- edge's source, as its creation was, so that whoever sees one of the two sees both.
create or replace function jarvis.remove_memory_nodes(memory_ids bigint[]) returns void
language plpgsql as $$
begin
    with gone as (
        select * from jarvis.memories where id = any(memory_ids)
    ),
    removed as (
        delete from jarvis.nodes where id = any(memory_ids) returning id
    )
    insert into jarvis.provenance (
        workspace_id, project_id, change, source_id, node_id, relation, to_id, origin, publisher,
        changed_at)
    select gone.workspace_id, gone.project_id, 'removed', lost.*, gone.path,
        gone.publisher, gone.changed_at
    from gone
    inner join removed on gone.id = removed.id
    cross join lateral (
        select gone.source_id, gone.id, null, null
        union all
        select source_id, from_id, relation, to_id from jarvis.edges where from_id = gone.id
        union all
        select source_id, from_id, relation, to_id from jarvis.edges
        where to_id = gone.id and from_id <> all(memory_ids)
    ) as lost;
end;
$$;

-- migrations/current/graph/retirement.sql
-- Records in provenance when these memories begin or cease to name a successor that cannot be
-- found. Such a link retires its memory but makes no edge, so jarvis.standing_at would miss it.
-- The rows have the relation `superseded_by` or `reversed_by`, and no `to_id`.
create or replace function jarvis.record_unfound_successors(
    memory_ids bigint[], who text, moment timestamptz
) returns void
language plpgsql as $$
begin
    insert into jarvis.provenance (
        workspace_id, project_id, source_id, change, node_id, relation, status, origin, publisher,
        changed_at)
    select memory.workspace_id, memory.project_id, memory.source_id,
        case when recorded.node_id is null then 'created' else 'removed' end,
        node_id, status || '_by', status, memory.path, who, moment
    from (
        select distinct node_id, status from jarvis.retirements
        where node_id = any(memory_ids) and precedence = 3) as stated
    full join (
        select node_id, status from jarvis.provenance
        where node_id = any(memory_ids) and relation is not null and to_id is null and not opening
        group by node_id, status
        having sum(case change when 'created' then 1 else -1 end) > 0) as recorded
        using (node_id, status)
    cross join lateral (
        select workspace_id, project_id, source_id, path from jarvis.memories
        where id = node_id limit 1) as memory
    where stated.node_id is null or recorded.node_id is null;
end;
$$;

-- migrations/current/history/blame.sql
create or replace function api.blame(project text, target text) returns jsonb
language plpgsql stable set enable_nestloop = off as $$
declare
    node constant bigint := jarvis.find(project, target);
    -- Lines that were written before a folder was shared go to the first revision that is visible.
    first constant bigint := (select min(id) from jarvis.revisions where memory_id = node);
    memory jarvis.memories;
begin
    select * into memory from jarvis.memories where id = node;
    if not found then
        perform jarvis.refuse(
            422, format('"%s" is a graph node, not a file, so it has no lines.', target),
            '`jarvis show` gives what is known of it.');
    end if;
    return coalesce((
        select jsonb_agg(jsonb_build_object(
            'line', shown.line, 'text', shown.text, 'author', r.author, 'email', r.email,
            'commit', r.commit_id, 'at', r.authored_at, 'publisher', r.publisher
        ) order by shown.line)
        from jarvis.lines_of(memory.body, memory.body_line) as shown
        inner join jarvis.lines as line on shown.text = line.text and shown.nth = line.nth
        inner join jarvis.revisions as r on greatest(line.written_in, first) = r.id
        where line.memory_id = node and line.ended_in is null and r.memory_id = node), '[]');
end;
$$;

-- migrations/current/history/sharing.sql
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

-- migrations/current/memories/publish.sql
-- Applies the changes of one commit, in which each path occurs at most once. A change with no blob
-- deletes its path, and one with `old_path` renames it. A change with no document is a file that
-- could not be read: the memory takes the new path and keeps its last good content.
create or replace function jarvis.apply_step(source jarvis.sources, step jsonb, who text)
returns void
language plpgsql as $$
declare
    -- A commit from a clock that runs ahead is in force now, so it is not dated later.
    moment constant timestamptz := least((step ->> 'committed_at')::timestamptz, now());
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

create or replace function jarvis.finish_publish(source jarvis.sources, finish jsonb) returns void
language plpgsql as $$
begin
    update jarvis.sources
    set head = finish ->> 'head', unfinished = false, replayed = null, reread = false,
        folders = coalesce(finish -> 'folders', folders),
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

-- migrations/current/memories/reading.sql
create or replace function api.rules(project text, as_of timestamptz default null) returns jsonb
language plpgsql stable as $$
declare
    home constant jarvis.projects := jarvis.project(project);
    ids bigint[];
begin
    if as_of is null or as_of >= now() then
        ids := jarvis.rule_ids(home);
        return coalesce((
            select jsonb_agg(card order by place)
            from unnest(ids) with ordinality as rule (node_id, place)
            inner join jarvis.cards(ids) using (node_id)), '[]');
    end if;
    return coalesce((
        select jsonb_agg(jarvis.past_card(r, standing.status, standing.stale)
            order by r.project_id <> home.id, r.project_id, r.path, r.source_id)
        from jarvis.revisions_at(jarvis.binding_projects(home), as_of) as r
        left join jarvis.standing_at(as_of) as standing on r.memory_id = standing.node_id
        where r.tier = 'hard' and coalesce(standing.status, r.status) = 'active'), '[]');
end;
$$;

-- migrations/current/memories/sources.sql
create or replace function api.source(
    project text, folder text default null, machine text default null, tip text default null
) returns jsonb
language plpgsql stable as $$
declare
    -- For a new folder this gives a row of nulls, so that the answer still has every key.
    source constant jarvis.sources := jsonb_populate_record(
        jarvis.source(project, folder, machine), '{}');
begin
    return to_jsonb(source) - array[
        'id', 'workspace_id', 'project_id', 'private_revisions', 'private_provenance'
    ] || jsonb_build_object(
        'generation', coalesce(source.generation, 0),
        'role', (jarvis.caller()).role,
        'tip_was_published', exists (
            select from jarvis.heads where source_id = source.id and commit_id = tip),
        'unchanged', (
            select count(*) from jarvis.memories where source_id = source.id and not deleted
                and path not in (select path from jarvis.rejections where source_id = source.id)),
        'rejected', array(
            select to_jsonb(r) - array['workspace_id', 'source_id']
            from jarvis.rejections as r where r.source_id = source.id order by r.path),
        'vocabulary', api.vocabulary());
end;
$$;

-- END copied from migrations/current/.

create policy private on jarvis.revisions as restrictive for select to jarvis_reader
using (coalesce(
    id > ((select jarvis.hidden_history()) -> source_id::text -> 'revisions')::bigint, not opening
));
create policy private on jarvis.provenance as restrictive for select to jarvis_reader
using (coalesce(
    id > ((select jarvis.hidden_history()) -> source_id::text -> 'provenance')::bigint, not opening
));
create policy private on jarvis.lines as restrictive for select to jarvis_reader
using (ended_in is null or coalesce(
    ended_in > ((select jarvis.hidden_history()) -> source_id::text -> 'revisions')::bigint, true
));
create policy private on jarvis.memories as restrictive for select to jarvis_reader
using (not deleted or jarvis.has_visible_history(id));

-- Release 0.1.0 stored a commit's date even if that lay in the future.
select jarvis.switch_history('disable');
update jarvis.memories set changed_at = now()
where changed_at > now();
update jarvis.revisions set changed_at = now()
where changed_at > now();
update jarvis.provenance set changed_at = now()
where changed_at > now();
select jarvis.switch_history('enable');

-- Release 0.1.0 did not record when a folder was shared, so all of its history may be private.
select jarvis.keep_history_private(id) from jarvis.sources
where kind = 'folder' and shared;
