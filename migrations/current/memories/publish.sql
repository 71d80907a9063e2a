-- Publishing is the only way to write memories. The client reads a source's state, works out what
-- changed, and sends that with the generation that it read. If the source has moved on since, the
-- publish is refused.

-- Applies the changes of one commit, in which each path occurs at most once. A change with no blob
-- deletes its path, and one with `old_path` renames it. A change with no document is a file that
-- could not be read: the memory takes the new path and keeps its last good content. The texts at
-- the paths in the step's `passing` go into history only; see jarvis.passing_paths.
--
-- An unchanged file is rewritten only by a newer reader, or by the same one after the vocabulary
-- or a link that scopes it has changed. A correction is nobody's change, so the memory keeps its
-- author and dates.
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
        -- The row that an older reader made of the same file, or this one under another scope.
        left join lateral (
            select held.commit_id, held.author, held.email, held.authored_at,
                right(held.body, length((change.document).body)) = (change.document).body as is_kept,
                strpos(held::text, '[redacted]') > 0
                    and strpos(change.document::text, '[redacted]') = 0 as is_redacted
            from jarvis.memories as held
            where held.source_id = source.id and not held.deleted and held.path = change.path
                and held.blob = change.blob and (held.reader < (change.document).reader
                    or (held.reader = (change.document).reader
                        and held.paths <> (change.document).paths))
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
        or ((source.reread or c.paths <> m.paths) and coalesce(c.reader, 0) = m.reader)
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

-- The memories at the paths that these steps change, or move a file away from.
create or replace function jarvis.touched_by(source jarvis.sources, steps jsonb)
returns jarvis.memories[]
language plpgsql stable as $$
declare
    touched constant text[] := array(
        select distinct unnest(array[change.path, change.old_path])
        from jsonb_array_elements(steps) as step,
            jsonb_to_recordset(step -> 'changes') as change (path text, old_path text));
begin
    return array(
        select m from jarvis.memories as m
        where source_id = source.id and not deleted and path = any(touched));
end;
$$;

-- For each step by number, the paths of its long texts that a later step replaces. Writing such a
-- text to its memory would leave a dead copy, whose room cannot be used again in this transaction.
create or replace function jarvis.passing_paths(steps jsonb) returns jsonb
language plpgsql immutable as $$
begin
    return (
        with touch as (
            select step.number, touched.path, change.blob,
                jarvis.is_long(body) and touched.path = change.path as is_long,
                coalesce(change.old_path, change.path) = change.path and body is not null as is_edit
            from jsonb_array_elements(steps) with ordinality as step (step, number),
                jsonb_to_recordset(step.step -> 'changes')
                    as change (path text, old_path text, blob text, document jsonb),
                lateral (select change.document ->> 'body' as body) as given,
                lateral (select change.path union select change.old_path) as touched
        ),
        judged as (
            select number, path,
                is_long and lead(is_edit) over later and lead(blob) over later <> blob as is_passing
            from touch window later as (partition by path order by number, is_edit)
        )
        select jsonb_object_agg(number, paths) from (
            select number, array_agg(path) as paths from judged where is_passing group by number
        ) as grouped);
end;
$$;

-- Applies commits in order. If there are several, the search index is updated once, at the end.
-- Updating it for each commit would rewrite hundreds of its rows, and within one transaction every
-- rewrite is slowed by the dead rows of the earlier ones.
--
-- If more batches follow, a new, long memory that keeps changing gets its body indexed only after
-- the last. Each batch would otherwise leave a dead copy of nearly all its postings.
create or replace function jarvis.apply_steps(
    source jarvis.sources, steps jsonb, who text, is_last boolean
) returns void
language plpgsql as $$
declare
    replaying constant boolean := jsonb_array_length(steps) > 1;
    were constant jarvis.memories[] := case when replaying then jarvis.touched_by(source, steps) end;
    passing constant jsonb := case when replaying then jarvis.passing_paths(steps) end;
    step jsonb;
    number integer;
begin
    perform set_config('jarvis.replaying', case when replaying then 'on' else 'off' end, true);
    for step, number in select * from jsonb_array_elements(steps) with ordinality loop
        perform jarvis.apply_step(
            source, step || jsonb_build_object('passing', passing -> number::text), who);
    end loop;
    if passing is not null and not is_last then
        update jarvis.memories set unindexed = true
        where source_id = source.id and not deleted and id <> all(array(select id from unnest(were)))
            and path = any(array(
                select jsonb_array_elements_text(value) from jsonb_each(passing)));
    end if;
    if replaying then
        perform set_config('jarvis.replaying', 'off', true);
        perform jarvis.reindex(were, jarvis.touched_by(source, steps));
    end if;
end;
$$;

-- Refuses a bad tier, type, status or kind with a message that names the file. The table's own
-- CHECK would print the whole row.
create or replace function jarvis.check_steps(workspace integer, steps jsonb) returns void
language plpgsql stable as $$
declare
    kinds constant text[] := array(
        select name from jarvis.kinds where workspace_id = workspace order by name);
begin
    perform
        jarvis.one_of(path || ': tier', coalesce(document ->> 'tier', ''), jarvis.tiers()),
        jarvis.one_of(path || ': type', coalesce(document ->> 'type', ''), jarvis.types()),
        jarvis.one_of(path || ': status', coalesce(document ->> 'status', ''), jarvis.statuses()),
        jarvis.one_of(path || ': kind', coalesce(document ->> 'kind', ''), kinds)
    from jsonb_array_elements(steps) as step
    cross join lateral jsonb_to_recordset(step -> 'changes') as change (path text, document jsonb)
    where document is not null and (
        document ->> 'tier' = any(jarvis.tiers()) and document ->> 'type' = any(jarvis.types())
        and document ->> 'status' = any(jarvis.statuses()) and document ->> 'kind' = any(kinds)
    ) is not true;
end;
$$;

create or replace function jarvis.finish_publish(source jarvis.sources, finish jsonb) returns void
language plpgsql as $$
declare
    read_by constant integer := coalesce((finish ->> 'reader')::integer, 0);
begin
    -- An UPDATE fires its triggers even if it finds no row.
    if exists (select from jarvis.memories where source_id = source.id and unindexed) then
        update jarvis.memories set unindexed = false where source_id = source.id and unindexed;
    end if;
    update jarvis.sources
    set head = finish ->> 'head', unfinished = false, replayed = null,
        -- What an older reader sent for unchanged files was ignored, so they are still to be read.
        reread = reread and read_by < reader, reader = greatest(reader, read_by),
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
    insert into jarvis.rejections (workspace_id, source_id, path, blob, line, message, reader)
    select source.workspace_id, source.id, r.*, read_by
    from jsonb_to_recordset(finish -> 'rejected')
        as r (path text, blob text, line integer, message text)
    where not exists (
        select from jarvis.memories as m
        where m.source_id = source.id and not m.deleted and m.path = r.path and m.blob = r.blob
            and m.reader > read_by);
    if (finish ->> 'shared')::boolean and not source.shared then
        perform jarvis.begin_sharing(source.id);
    end if;

    perform jarvis.record_scan(source, finish -> 'code');

    -- A draft that the default branch now matches has been merged.
    delete from jarvis.drafts as draft
    where draft.source_id = source.id and (
        draft.branch = source.branch or draft.blob is not distinct from (
            select blob from jarvis.memories
            where source_id = source.id and not deleted and path = draft.path));
end;
$$;

-- api.publish plans its statements once for each call. Planning for each commit would take longer
-- than the work, and plans kept for a session would be those for empty tables. Tables also grow
-- during a call, so sequential scans are turned off.
create or replace function api.publish(
    project text,
    generation bigint,
    steps jsonb default '[]',
    replayed text default null,
    finish jsonb default null,
    folder text default null,
    machine text default null
) returns jsonb
language plpgsql security definer set search_path = pg_catalog, pg_temp
set enable_seqscan = off set enable_mergejoin = off set jit = off
set plan_cache_mode = force_generic_plan as $$
#variable_conflict use_variable
declare
    me constant jarvis.principals := jarvis.caller();
    source jarvis.sources;
    were_hard bigint[];
begin
    discard plans;
    perform jarvis.lock_workspace();
    source := jarvis.source(project, folder, machine);
    if source.id is null then
        insert into jarvis.sources (workspace_id, project_id, kind, name, shared, person, machine)
        values (
            me.workspace_id, (jarvis.ensure_project(project)).id, 'folder', folder, false,
            me.person, machine)
        returning * into source;
    end if;
    if source.generation is distinct from generation then
        perform jarvis.refuse(
            409, format('Project "%s" was published from elsewhere in the meantime.', project),
            'Run `jarvis sync` again.');
    end if;

    perform jarvis.check_steps(me.workspace_id, steps);
    were_hard := array(
        select m.id from jarvis.memories as m
        where m.project_id = source.project_id and m.tier = 'hard' and not m.deleted);
    perform jarvis.apply_steps(source, steps, me.name, is_last => finish is not null);

    update jarvis.sources as s
    set generation = s.generation + 1, unfinished = true, replayed = coalesce(replayed, s.replayed)
    where s.id = source.id;
    if finish is not null then
        perform jarvis.finish_publish(source, finish);
    else
        -- Only the last batch waits for the disk, which makes the earlier ones durable too. If a
        -- crash loses an earlier batch, the client sends it again.
        set local synchronous_commit = off;
    end if;

    return jsonb_build_object('generation', generation + 1, 'warnings', array(
        select jarvis.demotion(m.path, m.tier) from jarvis.memories as m
        where m.id = any(were_hard) and m.tier <> 'hard' and not m.deleted order by m.path));
end;
$$;
comment on function api.publish is
'Applies `steps`, one for each commit, if the source is still at `generation`. The last call of a '
'sync passes `finish`, which records the new head and the rejected files.';

grant execute on function api.publish to jarvis_writer;
