-- Scopes, aliases and unread statuses, and the version of the reader that made each row.

alter type jarvis.document
add attribute aliases text[],
add attribute paths text[],
add attribute unread_status jsonb,
add attribute reader integer;

alter table jarvis.memories
add column aliases text[] not null default '{}',
add column paths text[] not null default '{}',  -- globs of the files that the memory is for
add column unread_status jsonb,  -- the line and the words for jarvis.unread_status
add column reader integer not null default 0;  -- release 0.1.0 states no version, and is 0

alter table jarvis.rejections add column reader integer not null default 0;

-- The newest reader that has read all of the source's files.
alter table jarvis.sources add column reader integer not null default 0;

-- Form 7 is a memory's alias, and form 8 an ending of its path.
alter table jarvis.names
drop constraint names_form_check,
add constraint names_form_check check (form between 1 and 8);

-- BEGIN copied from migrations/current/. `make migration` rewrites this part.

-- migrations/current/findings/duplicate_node.sql
-- Finds live nodes that share a title or an alias. An import does not merge them if they are two
-- files, are of two kinds, or came to share the alias later. Files that are only called
-- by their stems, such as Cart/total.md and Order/total.md, are told apart by their folders.
create or replace view jarvis.duplicate_node with (security_invoker = true) as
with namesakes as materialized (
    select array_agg(distinct named.node_id) as ids, min(named.name) as name
    from jarvis.names as named
    where
        named.form in (4, 6)
        and named.node_id not in (select unnest(jarvis.retired_ids()))
    group by named.project_id, named.key
    having min(named.node_id) < max(named.node_id)
)

select distinct on (node.id)
    node.workspace_id,
    node.project_id,
    'warning' as severity,
    node.name as subject,
    null::integer as line,
    format(
        'is called "%s", and so is the %s %s', namesakes.name, earlier.kind, earlier.name
    ) as detail,
    'Merge them, or rename one.' as remedy
from namesakes
cross join lateral unnest(namesakes.ids[2:]) as later (id)
inner join jarvis.nodes as node on later.id = node.id
inner join jarvis.nodes as earlier on earlier.id = namesakes.ids[1]
where not (
    strpos('/' || node.name, '/' || node.title || '.md') > 0
    and strpos('/' || earlier.name, '/' || earlier.title || '.md') > 0
)
order by node.id, earlier.id;

-- migrations/current/findings/unread_status.sql
-- Finds decision records whose status was not understood, or was not found in another language.
create or replace view jarvis.unread_status with (security_invoker = true) as
select
    workspace_id,
    project_id,
    'warning' as severity,
    path collate "default" as subject,
    (unread_status ->> 'line')::integer as line,
    unread_status ->> 'detail' as detail,
    'Put `status:` in its frontmatter: proposed, active, superseded or rejected.' as remedy
from jarvis.memories
where unread_status is not null and not deleted and jarvis.retired_as(id) is null;

grant select on jarvis.unread_status to jarvis_reader;

-- migrations/current/graph/cards.sql
-- Returns the card of each node. The key `warning` says in a sentence why the node is retired or
-- stale.
create or replace function jarvis.cards(ids bigint[]) returns table (node_id bigint, card jsonb)
language plpgsql stable set jit = off as $$
begin
    return query
    with judged as materialized (
        select standing.*, node.project_id, node.kind, node.name, node.title, node.description,
            node.observations
        from jarvis.standing(ids) as standing
        cross join lateral (
            select * from jarvis.nodes where id = standing.node_id limit 1) as node
    ),
    causes as materialized (
        select cause_id, project_id, format('Rests on %s, which %s.',
            jarvis.label(cause_id, project_id), jarvis.fate(cause_id, project_id)) as warning
        from judged where cause_id is not null group by cause_id, project_id
    )
    select judged.node_id,
        jsonb_build_object(
            'id', judged.node_id, 'project', project.name, 'kind', judged.kind,
            'title', judged.title, 'status', judged.status, 'stale', judged.cause_id is not null,
            'warning', case when jarvis.is_retired(judged.status)
                then format('This %s.', jarvis.fate(judged.node_id, judged.project_id))
                else causes.warning end
        ) || coalesce(
            (
                select jsonb_build_object(
                    'path', m.path, 'description', m.description, 'tier', m.tier, 'type', m.type,
                    'topic', m.topic, 'module', m.module, 'refs', m.refs, 'paths', m.paths,
                    'source', source.name)
                from jarvis.memories as m
                inner join jarvis.sources as source on m.source_id = source.id
                where m.id = judged.node_id),
            jsonb_build_object(
                'name', judged.name, 'description', judged.description,
                'observations', judged.observations))
    from judged
    inner join jarvis.projects as project on judged.project_id = project.id
    left join causes
        on judged.cause_id = causes.cause_id and judged.project_id = causes.project_id;
end;
$$;

-- migrations/current/graph/memory_nodes.sql
-- Rewrites the names of these memories, and returns the name keys that they gained or lost.
create or replace function jarvis.restate_names(memory_ids bigint[]) returns text[]
language plpgsql as $$
declare
    keys text[];
begin
    with dropped as (
        delete from jarvis.names where node_id = any(memory_ids) and (form <> 6 or node_id in (
            select id from jarvis.memories where id = any(memory_ids) and deleted))
        returning node_id, form, name, key
    ),
    taken as (
        insert into jarvis.names (workspace_id, project_id, source_id, node_id, form, name, key)
        select m.workspace_id, m.project_id, m.source_id, m.id, named.form, named.name,
            jarvis.name_key(named.name)
        from jarvis.memories as m cross join lateral jarvis.names_of(m) as named
        where m.id = any(memory_ids) and not m.deleted
        returning node_id, form, name, key
    )
    select array(
        select distinct key
        from ((table dropped except table taken) union all (table taken except table dropped)) as d
    ) into keys;
    return keys;
end;
$$;

-- migrations/current/graph/names.sql
-- A memory's names, each with its form; jarvis.matches prefers the lower. Form 6 is for the names
-- of imported nodes.
create or replace function jarvis.names_of(memory jarvis.memories)
returns table (form integer, name text)
language sql immutable
begin atomic
    select named.form, left(named.name, 1024)
    from (
        values
        (1, (memory).path collate "default"),
        (
            1,
            substring((memory).path from '^.*/') collate "default"
            || (memory).adr_number
        ),
        (2, regexp_replace((memory).path collate "default", '^.*/|\.[^./]*$', '', 'g')),
        (3, (memory).name),
        (4, (memory).title),
        (5, (memory).adr_number)
        union all
        select 7, unnest((memory).aliases)
        union all
        -- The endings of a path that keep a folder, such as "Cart/total.md" of "api/Cart/total.md".
        select 8, array_to_string(path.parts[start:], '/') collate "default"
        from string_to_array((memory).path, '/') as path (parts)
        cross join
            lateral generate_series(
                greatest(2, cardinality(path.parts) - 8), cardinality(path.parts) - 1
            ) as start
        -- Postgres fails to plan this union once it is merged into the caller's query.
        limit all offset 0
    ) as named (form, name)
    where named.name <> '';
end;

-- Returns the nodes that match a target best; there is exactly one if the target is unambiguous. An
-- exact match wins, then a node of the linking file's own source, then the lower `form` (path,
-- stem, name, title, ADR number, alias, path ending). `writer` is the memory that has the link, and
-- `path` is the target read as relative to its folder.
create or replace function jarvis.matches(
    project bigint, target text, target_key text, path text, path_key text,
    own_source bigint, writer bigint, hidden_sources bigint[]
) returns table (node_ids bigint[])
language sql stable
begin atomic
    select array_agg(distinct named.node_id)
    from jarvis.names as named
    where
        named.project_id = project
        -- A file at exactly `path` always wins. If there is one, other nodes of that name, perhaps
        -- a thousand READMEs, are not ranked at all.
        and named.key in (
            path_key,
            case when not exists (
                select from jarvis.names as beside
                where
                    beside.key = path_key and beside.project_id = project
                    and beside.form = 1 and beside.name in (path, path || '.md')
                    and beside.source_id = own_source and beside.node_id <> writer
            ) then target_key end
        )
        and (named.form <> 8 or named.key = target_key)
        and (named.source_id is null or named.source_id <> all(hidden_sources))
    group by
        named.node_id = writer,
        named.name in (
            target, target || '.md', path, path || '.md'
        ) is true,
        named.source_id is not distinct from own_source,
        named.form,
        named.key = path_key
    order by
        named.node_id = writer asc,
        named.name in (
            target, target || '.md', path, path || '.md'
        ) is true desc,
        named.source_id is not distinct from own_source desc,
        named.form asc,
        named.key = path_key desc
    limit 1;
end;

-- Returns the node that a command's TARGET names, and refuses if there is none or more than one.
-- With `or_past`, it also finds a memory that has since been deleted or renamed.
create or replace function jarvis.find(project text, target text, or_past boolean default false)
returns bigint
language plpgsql stable as $$
declare
    home constant jarvis.projects := jarvis.project(
        coalesce(jarvis.target_project(target), project));
    wanted constant text := regexp_replace(jarvis.target_name(btrim(target)), '^\./', '');
    wanted_key constant text := jarvis.name_key(wanted);
    ids bigint[];
begin
    if wanted ~ '^id:\d{1,18}$' then
        ids := (
            select array_agg(distinct id) from (
                select id from jarvis.nodes union all select id from jarvis.memories where or_past
            ) as known where id = substr(wanted, 4)::bigint);
    else
        select node_ids into ids from jarvis.matches(
            home.id, wanted, wanted_key, null, null,
            (select id from jarvis.sources where project_id = home.id and kind = 'git'), null, '{}');
    end if;
    if ids is null and jarvis.target_project(target) is null then
        select array_agg(id) into ids from jarvis.packs as pack,
            jarvis.matches(pack.project_id, wanted, wanted_key, null, null, null, null, '{}'),
            unnest(node_ids) as id
        where pack.workspace_id = home.workspace_id;
    end if;
    if ids is null and or_past then
        select array[memory_id] into ids from jarvis.revisions
        where project_id = home.id and wanted_key in (
            jarvis.name_key(path collate "default"), jarvis.name_key(title),
            jarvis.name_key(regexp_replace(path collate "default", '^.*/', '')))
        order by id desc limit 1;
    end if;

    if ids is null then
        perform jarvis.refuse(
            404, format('Nothing in project "%s" is called "%s".', home.name, wanted),
            concat(
                'Did you mean "' || coalesce(
                    jarvis.path_about(home.id, wanted),
                    jarvis.nearest(wanted, array(
                        select name from jarvis.names
                        where project_id = home.id and form in (2, 6, 7) limit 2000), 0.5)) || '"? ',
                'A file is here once it is on the default branch; `jarvis search` finds by words.'));
    elsif cardinality(ids) > 1 then
        perform jarvis.refuse(
            422, format('"%s" could mean any of %s.', wanted, (
                select string_agg(format('%s (id:%s)', name, id), ', ' order by name)
                from jarvis.nodes where id = any(ids[:10]))),
            'Give the path or the id.');
    end if;
    return ids[1];
end;
$$;

-- migrations/current/graph/terms.sql
create or replace function api.add_term(
    sort text,
    name text,
    description text default '',
    carries_premise boolean default false,
    retires_as text default null
) returns jsonb
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
#variable_conflict use_variable
declare
    workspace constant integer := jarvis.lock_workspace();
    term constant text := jarvis.as_term(name);
    is_new boolean;
begin
    sort := jarvis.one_of('sort', sort, array['kind', 'relation']);
    retires_as := jarvis.one_of('retires_as', retires_as, array['superseded', 'reversed']);
    is_new := term <> all(jarvis.terms(workspace, sort));
    if sort = 'kind' and (carries_premise or retires_as is not null) then
        perform jarvis.refuse(
            422, 'Only a relation can carry a premise or retire.', 'Add it as a relation.');
    elsif sort = 'kind' then
        insert into jarvis.kinds (workspace_id, name, description)
        select workspace, term, description where is_new;
    elsif term in (
        'title', 'name', 'description', 'topic', 'type', 'tier', 'status', 'kind', 'module', 'refs',
        'verified', 'verify_every', 'url', 'metadata', 'pinned', 'alwaysapply', 'allow_secrets',
        'deny_commands', 'ask_commands', 'deny_paths', 'ask_paths', 'superseded_by', 'reversed_by',
        'on_branches', 'except_commands', 'except_paths', 'released_in'
    ) then
        perform jarvis.refuse(
            422, format('"%s" cannot be a relation: it is a frontmatter key already.', name),
            'Choose another name.');
    elsif is_new then
        insert into jarvis.relations (workspace_id, name, description, carries_premise, retires_as)
        values (workspace, term, description, carries_premise, retires_as);
    elsif not exists (
        select from jarvis.relations as r
        where r.workspace_id = workspace and r.name = term and r.carries_premise = carries_premise
            and r.retires_as is not distinct from retires_as
    ) then
        perform jarvis.refuse(
            409, format('Relation "%s" exists, with another effect.', term),
            'A relation''s effect never changes. Add one with a new name.');
    end if;

    -- Files may have used the word before it was a term, so every source is read again.
    update jarvis.sources as s set reread = true, generation = s.generation + 1
    where s.workspace_id = workspace and is_new;
    return jsonb_build_object('sort', sort, 'name', term, 'added', is_new);
exception when check_violation then
    perform jarvis.refuse(
        422, format('"%s" cannot be added as it is.', name),
        'A name starts with a letter and has up to 63 letters, digits and "_". '
        || 'A relation carries a premise or retires, not both.');
end;
$$;

-- migrations/current/history/revisions.sql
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

create or replace trigger history_on_update after update on jarvis.memories
referencing old table as former new table as changed
for each statement execute function jarvis.record_revisions();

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
            guards = c.guards, extra = c.extra, links = c.links,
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

create or replace function jarvis.finish_publish(source jarvis.sources, finish jsonb) returns void
language plpgsql as $$
declare
    read_by constant integer := coalesce((finish ->> 'reader')::integer, 0);
begin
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

    -- A draft that the default branch now matches has been merged.
    delete from jarvis.drafts as draft
    where draft.source_id = source.id and (
        draft.branch = source.branch or draft.blob is not distinct from (
            select blob from jarvis.memories
            where source_id = source.id and not deleted and path = draft.path));
end;
$$;

-- migrations/current/memories/reading.sql
-- A branch's drafts, shown as memories. The card is null where the branch deletes the file.
create or replace function jarvis.branch_drafts(projects bigint[], wanted_branch text)
returns table (source_id bigint, path text, document jarvis.document, card jsonb)
language sql stable
begin atomic
    select
        draft.source_id,
        draft.path,
        draft.document,
        case when draft.blob is not null then jsonb_build_object(
            'path', draft.path, 'project', project.name, 'title', (draft.document).title,
            'description', (draft.document).description, 'tier', (draft.document).tier,
            'type', (draft.document).type, 'kind', (draft.document).kind,
            'topic', (draft.document).topic, 'status', (draft.document).status, 'stale', false,
            'module', (draft.document).module, 'refs', (draft.document).refs,
            'paths', coalesce((draft.document).paths, '{}'), 'draft', draft.branch
        ) end
    from jarvis.drafts as draft
    inner join jarvis.sources as source on draft.source_id = source.id
    inner join jarvis.projects as project on source.project_id = project.id
    where project.id = any(projects) and draft.branch = wanted_branch;
end;

-- migrations/current/memories/sources.sql
-- The files that an older client has read or rejected since a newer one synced the source.
create or replace function jarvis.outdated_paths(source jarvis.sources) returns setof text
language plpgsql stable as $$
begin
    return query
    select path from jarvis.memories
    where source_id = source.id and reader < source.reader and not deleted
        and path not in (select path from jarvis.rejections where source_id = source.id)
    union all
    select path from jarvis.rejections where source_id = source.id and reader < source.reader;
end;
$$;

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
        'outdated', array(select jarvis.outdated_paths(source)),
        'rejected', array(
            select to_jsonb(r) - array['workspace_id', 'source_id', 'reader']
            from jarvis.rejections as r where r.source_id = source.id order by r.path),
        'vocabulary', api.vocabulary());
end;
$$;
comment on function api.source is
'Returns a source''s generation, head, rejected and outdated files, and the vocabulary.';

grant execute on function jarvis.source, jarvis.outdated_paths, api.source, api.manifest
to jarvis_reader;

-- migrations/current/findings/findings.sql
-- noqa: disable=AM04,AM07
create or replace view jarvis.findings with (security_invoker = true) as
select 'stale_premise' as check_name, * from jarvis.stale_premise
union all
select 'rejected_file', * from jarvis.rejected_file
union all
select 'left_out_file', * from jarvis.left_out_file
union all
select 'unread_status', * from jarvis.unread_status
union all
select 'supersession_cycle', * from jarvis.supersession_cycle
union all
select 'contradiction', * from jarvis.contradiction
union all
select 'cites_retired', * from jarvis.cites_retired
union all
select 'dangling_link', * from jarvis.dangling_link
union all
select 'ambiguous_link', * from jarvis.ambiguous_link
union all
select 'orphan_node', * from jarvis.orphan_node
union all
select 'duplicate_node', * from jarvis.duplicate_node
union all
select 'verification_due', * from jarvis.verification_due
union all
select 'startup_overflow', * from jarvis.startup_overflow;

-- noqa: enable=all

-- END copied from migrations/current/.
