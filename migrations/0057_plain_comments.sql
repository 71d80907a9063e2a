-- BEGIN copied from migrations/current/. `make migration` rewrites this part.

-- migrations/current/access/tokens.sql
comment on function api.create_principal is
'Records the person and role that a new token stands for. The token is a JWT whose `sub` claim is '
'the returned `id`.';

comment on function api.revoke_principal is
'Revokes a token. It is refused from the next request on.';

-- migrations/current/graph/exchange.sql
-- Sequential scans are turned off, because a plan that was cached while the tables were empty would
-- go on scanning them as the import fills them.
create or replace function api.import_graph(
    project text,
    origin text,
    terms jsonb default '[]',
    nodes jsonb default '[]',
    edges jsonb default '[]',
    adopt boolean default false
) returns jsonb
language plpgsql security definer set search_path = pg_catalog, pg_temp
set enable_seqscan = off set jit = off as $$
declare
    home constant jarvis.projects := jarvis.ensure_project(project);
    visible constant bigint[] := jarvis.visible_sources();
    term record;
    adopted text[] := '{}';
    node_outcomes jsonb;
    edge_outcomes jsonb;
begin
    for term in
        select * from (
            select distinct on (sort, jarvis.as_term(name)) * from (
                select * from jsonb_to_recordset(terms) as t (
                    sort text, name text, line integer, description text, carries_premise boolean,
                    retires_as text)
                union all
                select 'kind', n ->> 'kind', (n ->> 'line')::integer, null, null, null
                from jsonb_array_elements(nodes) as n
                union all
                select 'relation', e ->> 'relation', (e ->> 'line')::integer, null, null, null
                from jsonb_array_elements(edges) as e) as used
            order by sort, jarvis.as_term(name), description is null, line) as first_used
        order by line
    loop
        -- A term with a description is one that the file defines, rather than just uses.
        if term.description is not null or (
            adopt and jarvis.as_term(term.name) <> all(jarvis.terms(home.workspace_id, term.sort))
        ) then
            if (api.add_term(
                term.sort, term.name, coalesce(term.description, ''),
                coalesce(term.carries_premise, false), term.retires_as) -> 'added')::boolean
            then
                adopted := adopted || jarvis.as_term(term.name);
            end if;
        end if;
        perform jarvis.known_term(
            home.workspace_id, term.sort, term.name, format('%s:%s', origin, term.line));
    end loop;

    node_outcomes := to_jsonb(array(
        select jarvis.upsert_node(home, given, origin, visible)
        from jsonb_array_elements(nodes) as given));
    -- Links in files that found no target before may now match the imported names.
    perform jarvis.restate_edges(
        jarvis.relink(home.workspace_id, array(
            select jarvis.name_key(name) from jsonb_array_elements(nodes) as given,
                jsonb_array_elements_text(
                    coalesce(given -> 'aliases', '[]') || (given -> 'name')) as name)),
        (jarvis.caller()).name, now());
    edge_outcomes := to_jsonb(array(
        select jarvis.upsert_edge(home, given, origin, visible)
        from jsonb_array_elements(edges) as given));
    return jsonb_build_object('adopted', adopted, 'nodes', node_outcomes, 'edges', edge_outcomes);
end;
$$;
comment on function api.import_graph is
'Adds, updates or removes nodes, and then edges. For each one, the answer says "created", '
'"changed", "removed" or "unchanged", or why it was left out.';

comment on function api.export_graph is
'A project''s nodes and edges, and the added terms that they use, as api.import_graph reads them.';

-- migrations/current/graph/staleness.sql
-- Returns every stale node, with its nearest retired premise (`cause_id`) and the first node on the
-- way there (`via_id`).
create or replace function jarvis.stale_nodes(
    retired bigint[] default jarvis.retired_ids(), exempt bigint[] default jarvis.exempt_edges()
) returns table (node_id bigint, via_id bigint, cause_id bigint)
language plpgsql stable as $$
declare
    places jsonb;
    children jsonb;
begin
    -- The first walk finds the stale nodes. Each is made the child of whichever of its premises
    -- that walk reached first. This forms trees with retired roots, so a second walk can pass each
    -- root down as the cause. The jsonb objects serve as hash maps.
    select jsonb_object_agg(walk.id, walk.place) into places
    from jarvis.resting_on(retired, exempt) with ordinality as walk (id, place);

    select jsonb_object_agg(parent, ids) into children
    from (
        select first.to_id as parent, jsonb_agg(node.key::bigint) as ids
        from jsonb_each(places) as node
        cross join lateral (
            select edge.to_id from jarvis.edges as edge
            where edge.from_id = node.key::bigint and edge.carries_premise
                and edge.id <> all(exempt)
            order by (places -> edge.to_id::text)::integer nulls last limit 1) as first
        where node.value::integer > cardinality(retired)
        group by first.to_id) as grouped;

    return query
    with recursive handed (id, via, cause) as (
        select seed, null::bigint, seed from unnest(retired) as seed
        union all
        select child::bigint, handed.id, handed.cause
        from handed cross join lateral jsonb_array_elements(children -> handed.id::text) as child
    )
    select id, via, cause from handed where via is not null;
end;
$$;

-- The status in effect of each node and, if it is stale, the retired premise that makes it so.
create or replace function jarvis.standing(ids bigint[])
returns table (node_id bigint, status text, cause_id bigint)
language plpgsql stable set jit = off as $$
declare
    retired constant bigint[] := jarvis.retired_ids();
    exempt constant bigint[] := jarvis.exempt_edges();
    few constant integer := cardinality(retired) + 200;
    causes jsonb;
begin
    -- If only a few nodes are asked for and many are stale, it is cheaper to walk from each of them
    -- to a retired premise. Otherwise, all stale nodes are found in one walk.
    if cardinality(ids) <= 60
        and (select count(*) from (
            select from jarvis.resting_on(retired, exempt) limit few) as reached) = few
    then
        select jsonb_object_agg(id, cause.node_id) into causes
        from unnest(ids) as id
        cross join lateral (
            select premise.node_id from jarvis.premises_of(id, exempt) as premise
            where premise.node_id = any(retired) limit 1) as cause
        where cause.node_id <> id;
    else
        select jsonb_object_agg(stale.node_id, stale.cause_id) into causes
        from jarvis.stale_nodes(retired, exempt) as stale;
    end if;

    return query
    select node.id,
        case when node.id in (select unnest(retired))
            then jarvis.retired_as(node.id) else node.status end,
        (causes -> node.id::text)::bigint
    from (select distinct unnest(ids) as id) as wanted
    cross join lateral (select * from jarvis.nodes where id = wanted.id limit 1) as node;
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
        'deny_commands', 'ask_commands', 'deny_paths', 'ask_paths', 'superseded_by', 'reversed_by'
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
comment on function api.add_term is
'Adds a kind or a relation to the workspace. The next sync reads every file again with the new '
'vocabulary.';

-- migrations/current/graph/upserts.sql
create or replace function jarvis.remove_node(node jarvis.nodes, origin text, line integer)
returns void
language plpgsql as $$
declare
    keys constant text[] := array(select key from jarvis.names where node_id = node.id);
begin
    -- The node is deleted last. Resolving the links again first removes the edges that files state
    -- to it, and records their removal.
    perform jarvis.record_change(start, 'removed', origin, line, edge)
    from jarvis.edges as edge inner join jarvis.nodes as start on edge.from_id = start.id
    where node.id in (edge.from_id, edge.to_id) and edge.stated_by is null;
    perform jarvis.record_change(node, 'removed', origin, line);
    delete from jarvis.names where node_id = node.id;
    perform jarvis.restate_edges(
        jarvis.relink(node.workspace_id, keys), (jarvis.caller()).name, now());
    delete from jarvis.nodes where id = node.id;
end;
$$;

-- Returns what happened: created, changed, removed, unchanged, or why it was left out.
create or replace function jarvis.upsert_node(
    project jarvis.projects, given jsonb, origin text, visible bigint[]
) returns text
language plpgsql as $$
declare
    at_line constant integer := given ->> 'line';
    own_name constant text := btrim(given ->> 'name');
    own_kind constant text := jarvis.as_term(given ->> 'kind');
    own_status constant text := jarvis.one_of(
        format('%s:%s: status', origin, at_line), given ->> 'status', jarvis.statuses());
    all_names constant text[] := array_remove(
        own_name || array(select btrim(jsonb_array_elements_text(given -> 'aliases'))), '');
    ids bigint[];
    held jarvis.nodes;
    node jarvis.nodes;
    new_names integer;
begin
    if coalesce(own_name, '') = ''
        or exists (select from unnest(all_names) as name where length(name) > 250) then
        return 'a name or alias must have 1 to 250 characters';
    end if;
    select called into ids
    from unnest(all_names) with ordinality as listed (name, place),
        jarvis.nodes_called(project.id, listed.name, own_kind, visible) as called
    where called is not null order by place limit 1;
    if cardinality(ids) > 1 then
        return format('"%s" could be any of %s nodes', own_name, cardinality(ids));
    end if;
    select * into held from jarvis.nodes where id = ids[1];

    if (given ->> 'removed')::boolean then
        if held.source_id is not null then
            return format('"%s" is a file, and goes when the file does', own_name);
        elsif held.id is null then
            return 'unchanged';
        end if;
        perform jarvis.remove_node(held, origin, at_line);
        return 'removed';
    end if;

    node := held;
    if held.id is null then
        insert into jarvis.nodes (workspace_id, project_id, kind, name, title)
        values (project.workspace_id, project.id, own_kind, own_name, own_name)
        returning * into node;
    end if;
    if node.source_id is null then  -- an import cannot change these for a memory
        node.title := coalesce(given ->> 'title', node.title);
        node.status := coalesce(own_status, node.status);
        node.description := coalesce(given ->> 'description', node.description);
    end if;
    node.observations := array(
        select text
        from unnest(
            node.observations || array(select jsonb_array_elements_text(given -> 'observations'))
        ) with ordinality as observed (text, place)
        group by text order by min(place));
    update jarvis.nodes as n
    set title = node.title, status = node.status, description = node.description,
        observations = node.observations
    where n.id = node.id and n is distinct from node;

    insert into jarvis.names (workspace_id, project_id, source_id, node_id, form, name, key)
    select distinct on (jarvis.fold(listed.name))
        node.workspace_id, node.project_id, node.source_id, node.id, 6, listed.name,
        jarvis.name_key(listed.name)
    from unnest(all_names) with ordinality as listed (name, place)
    where jarvis.fold(listed.name) not in (
        select jarvis.fold(name) from jarvis.names where node_id = node.id)
    order by jarvis.fold(listed.name), listed.place;
    get diagnostics new_names = row_count;

    if node is not distinct from held and new_names = 0 then
        return 'unchanged';
    end if;
    perform jarvis.record_change(
        node, case when held.id is null then 'created' else 'changed' end, origin, at_line);
    return case when held.id is null then 'created' else 'changed' end;
end;
$$;

-- migrations/current/graph/walks.sql
create or replace function api.graph(
    project text,
    target text default null,
    direction text default 'around',
    depth integer default null,
    max_nodes integer default 200
) returns jsonb
language plpgsql stable set jit = off as $$
#variable_conflict use_variable
declare
    most constant integer := least(greatest(max_nodes, 1), 100000);
    root constant bigint := case when target is not null then jarvis.find(project, target) end;
    depths jsonb;
    wanted bigint[];
    ids bigint[];
    edges jsonb[];
begin
    direction := jarvis.one_of('direction', direction, array['around', 'why', 'impact']);
    if root is null then
        wanted := jarvis.highlights((jarvis.project(project)).id, most + 1);
    else
        select
            root || array_agg(walk.node_id order by walk.depth, walk.relation = 'mentions'),
            jsonb_object_agg(walk.node_id, walk.depth)
        into wanted, depths
        from jarvis.walk(
            root, direction, coalesce(depth, case direction when 'around' then 2 end), most) as walk;
        depths := coalesce(depths, '{}') || jsonb_build_object(root, 0);
    end if;
    -- Adds the nodes that explain warnings. Those for the root come first, so they are cut last.
    wanted := array(
        select id from unnest(
            array_remove(array[root], null) || array(select jarvis.explanation(array[root]))
            || wanted || array(select jarvis.explanation(wanted[:most]))
        ) with ordinality as listed (id, place)
        where id is not null group by id order by min(place));
    ids := wanted[:most];

    edges := array(
        select jsonb_build_object(
            'from', edge.from_id, 'to', edge.to_id, 'relation', edge.relation,
            'carries_premise', edge.carries_premise, 'retires_as', edge.retires_as)
        from jarvis.edges as edge
        where edge.from_id = any(ids) and edge.to_id in (select unnest(ids))
        group by edge.from_id, edge.to_id, edge.relation, edge.carries_premise, edge.retires_as
        order by edge.retires_as is null, not edge.carries_premise, edge.from_id, edge.to_id
        limit 5 * most + 1);
    return jsonb_build_object(
        'root', root,
        'nodes', array(
            select card || jsonb_build_object('depth', depths -> node_id::text)
            from unnest(ids) with ordinality as listed (node_id, place)
            inner join jarvis.cards(ids) using (node_id) order by place),
        'edges', edges[:5 * most],
        'truncated', cardinality(wanted) > most or cardinality(edges) > 5 * most);
end;
$$;
comment on function api.graph is
'Returns nodes and the edges among them. With a target, `direction` is `around`, `why` or '
'`impact`. Without one, the nodes come from the whole project.';

-- migrations/current/history/blame.sql
create or replace function api.log(
    project text,
    target text default null,
    since timestamptz default null,
    max_results integer default null
) returns jsonb
language plpgsql stable set plan_cache_mode = force_custom_plan as $$
declare
    home constant bigint := (jarvis.project(project)).id;
    node constant bigint := case when target is not null
        then jarvis.find(project, target, or_past => true) end;
begin
    return coalesce((
        select jsonb_agg(jsonb_build_object(
            'id', memory_id, 'path', path, 'old_path', old_path, 'change', change, 'title', title,
            'kind', kind, 'tier', tier, 'status', status, 'author', author, 'email', email,
            'commit', commit_id, 'at', changed_at, 'publisher', publisher
        ) order by place)
        from (
            -- The revisions of one memory are in git's order, even if commit times disagree.
            select *, row_number() over (
                order by case when node is null then changed_at end desc, id desc) as place
            from jarvis.revisions
            where (memory_id = node or (node is null and project_id = home))
                and changed_at >= coalesce(since, '-infinity')
            order by case when node is null then changed_at end desc, id desc
            limit max_results) as revision), '[]');
end;
$$;

-- migrations/current/history/redaction.sql
comment on function api.redact is
'Replaces each secret with "[redacted]" everywhere in a workspace, including its history, and '
'logs the redaction.';

-- migrations/current/mcp/tools.sql
comment on function api.mcp_search is
'Calls `search` with the keys of `arguments` as its arguments, and adds each memory''s remote and '
'branch.';

comment on function api.mcp_fetch is 'Calls `show`, and adds the memory''s remote and branch.';

comment on function api.mcp_rules is 'Calls `rules`, and adds the start of each rule''s body.';

comment on function api.mcp_graph is 'Calls `graph` in the project that the target is in.';

create or replace function api.mcp_history(
    max_results integer,
    max_lines integer,
    target text default null,
    project text default null,
    since text default null,
    all_projects boolean default false
) returns jsonb
language plpgsql stable as $$
declare
    moment constant timestamptz := coalesce(jarvis.moment('since', since, '00:00'), '-infinity');
    node bigint;
    chosen jarvis.revisions[];
begin
    if target is null then
        chosen := array(
            select revision
            from unnest(jarvis.scope(
                case when not all_projects then jarvis.project_meant(project) end, all_projects
            )) as home (id)
            cross join lateral (
                select r from jarvis.revisions as r
                where r.project_id = home.id and r.changed_at >= moment
                order by r.changed_at desc, r.id desc limit max_results) as newest (revision)
            order by (revision).changed_at desc, (revision).id desc limit max_results);
    else
        project := jarvis.project_meant(project, target);
        node := jarvis.find(project, target, or_past => true);
        -- The revisions of one memory are in git's order, even if commit times disagree.
        chosen := array(
            select r from jarvis.revisions as r where r.memory_id = node and r.changed_at >= moment
            order by r.id desc limit max_results);
    end if;
    return jsonb_build_object(
        'changes', array(
            -- Each change carries the memory's status of today, not the one that it had then.
            select jarvis.revision_card(chosen[place], max_lines) || jsonb_strip_nulls(
                jsonb_build_object(
                    'status', coalesce(now.card -> 'status', '"deleted"'),
                    'warning', now.card -> 'warning',
                    'stale', coalesce(now.card -> 'stale', 'false')))
            from generate_subscripts(chosen, 1) as place
            left join jarvis.cards(array(select distinct memory_id from unnest(chosen))) as now
                on now.node_id = (chosen[place]).memory_id
            order by place),
        'blame', case when exists (select from jarvis.memories where id = node and not deleted)
            then api.blame(project, 'id:' || node) else '[]' end);
end;
$$;
comment on function api.mcp_findings is
'Calls `check`. The project may be left out if the workspace has only one.';

-- migrations/current/mcp/viewers.sql
comment on function api.mcp_status is
'Calls `status`, and adds the `Jarvis-Viewer` header as it arrived. The MCP server uses this to '
'check that no gateway drops the header.';

-- migrations/current/memories/drafts.sql
comment on function api.save_drafts is
'Saves `files` as drafts of a branch. If `keep` is given, the branch''s drafts at all other paths '
'are deleted.';

-- migrations/current/memories/preview.sql
-- api.preview runs with the caller's rights, so it returns only findings that the caller may see.
create or replace function api.preview(
    project text, steps jsonb, finish jsonb default null, name text default null
) returns jsonb
language plpgsql as $$
declare
    before constant jsonb := api.check(name => name, all_projects => true);
    after jsonb;
begin
    begin
        perform api.publish(
            project, (jarvis.repository(project)).generation, steps, finish => finish);
        after := api.check(name => name, all_projects => true);
        raise sqlstate 'JV000';
    exception when sqlstate 'JV000' then null;
    end;
    return to_jsonb(array(
        select finding || jsonb_build_object('new', is_new) || case
            -- A finding in another project is only a warning, because that project cannot link to
            -- the successor until it is published.
            when finding ->> 'project' <> project then '{"severity": "warning"}'::jsonb else '{}'
        end
        from jsonb_array_elements(after) as finding
        cross join lateral (
            select finding - 'line' not in (select jsonb_array_elements(before) - 'line') as is_new
        ) as compared
        where finding ->> 'project' = project or is_new));
end;
$$;
comment on function api.preview is
'Returns the project''s findings as they would be after this publish, and any new findings that '
'it would cause in other projects. Nothing is stored.';

create or replace function api.preview_drafts(project text, branch text) returns jsonb
language plpgsql as $$
#variable_conflict use_variable
declare
    source constant jarvis.sources := jarvis.repository(project);
    changes jsonb;
    paths text[];
begin
    -- More than 500 drafts are taken for an import, which is too slow to preview during a push.
    select jsonb_agg(to_jsonb(draft)), array_agg(draft.path) into changes, paths
    from (
        select d.path, d.blob, d.document from jarvis.drafts as d
        where d.source_id = source.id and d.branch = branch limit 501) as draft;
    if paths is null or cardinality(paths) > 500 then
        return '[]';
    end if;
    return to_jsonb(array(
        select finding
        from jsonb_array_elements(api.preview(
            project, jsonb_build_array(jsonb_build_object('changes', changes)),
            name => 'stale_premise')) as finding
        where (finding -> 'new')::boolean or finding ->> 'subject' = any(paths)));
end;
$$;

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
    ) as c on m.id = c.id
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
    perform jarvis.apply_steps(source, steps, me.name);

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

-- migrations/current/memories/reading.sql
comment on function api.list is
'Lists the memories that pass the filters, including retired ones. With `branch`, that branch''s '
'drafts take the place of the memories that they change.';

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
    return to_jsonb(source) - array['id', 'workspace_id', 'project_id'] || jsonb_build_object(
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
comment on function api.source is
'Returns a source''s generation, head and rejected files, and the workspace''s vocabulary.';

-- migrations/current/oauth/administration.sql
comment on function api.record_token is
'Stores the SHA-256 of a principal''s token, so that the MCP server can recognise the token.';

comment on function api.grants is
'Lists the OAuth grants in force: which person has allowed which MCP client.';

-- migrations/current/oauth/flow.sql
-- Uses up a single-use credential and returns its grant. The lock on the grant makes two requests
-- with the same credential take turns, so the second sees it spent.
create or replace function jarvis.oauth_spend(wanted_kind text, wanted_digest text) returns bigint
language plpgsql as $$
declare
    behind constant bigint := api.oauth_lookup(wanted_kind, wanted_digest) ->> 'grant';
begin
    perform from jarvis.oauth_grants where id = behind for update;
    update jarvis.oauth_tokens set spent = true
    where digest = wanted_digest and grant_id = behind and not spent;
    if found then
        return behind;
    end if;
    -- A credential that is used twice may have been stolen, so its grant is revoked. A request is
    -- exempt, since a person may simply have sent the consent form twice.
    delete from jarvis.oauth_grants where id = behind and wanted_kind <> 'request';
    return null;
end;
$$;

comment on function api.oauth_status is
'Returns the name of the workspace in which the caller signs people in.';

comment on function api.oauth_register is
'Stores a client''s registration. It expires after seven days unless somebody allows the client '
'in.';

comment on function api.oauth_begin is 'Stores an authorization request until somebody answers it.';

comment on function api.oauth_consent is
'Approves an authorization request and issues its code. The approver is the holder of the Jarvis '
'`token`, or a `person` whom the identity provider has signed in.';

create or replace function api.oauth_exchange(
    kind text, digest text, access text, refresh text default null
) returns jsonb
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
declare
    given constant bigint := jarvis.oauth_spend(
        jarvis.one_of('kind', kind, array['code', 'refresh']), digest);
begin
    if given is null then
        return null;
    end if;
    delete from jarvis.oauth_tokens where grant_id = given and expires_at < now();
    -- Only a grant approved with a Jarvis token is prolonged. An identity provider does not tell us
    -- when it removes a person, so their grant has to expire.
    update jarvis.oauth_grants set expires_at = now() + jarvis.oauth_lifetime('refresh')
    where id = given and principal_id is not null;
    perform jarvis.oauth_issue(given, 'access', access);
    perform jarvis.oauth_issue(given, 'refresh', refresh) where refresh is not null;
    return jsonb_build_object(
        'expires_in', extract(epoch from jarvis.oauth_lifetime('access'))::integer);
end;
$$;
comment on function api.oauth_exchange is
'Exchanges a code or a refresh token for new tokens. Using the same one twice revokes its grant '
'and returns null.';

comment on function api.oauth_bearer is
'Returns the person behind an access token or an `mcp` token, or null if the token is not in '
'force.';

-- migrations/current/packs/definitions.sql
comment on function api.definitions is
'Returns the workflow and pack files that were last published from a repository, and the '
'caller''s personal workflows on `machine`.';

create or replace function api.vet_definitions(files jsonb) returns jsonb
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
declare
    vetted jsonb;
begin
    vetted := to_jsonb(array(select jarvis.admit(file) from jsonb_array_elements(files) as file));
    raise sqlstate 'JV001';  -- undoes the added terms; `vetted` keeps its value
exception when sqlstate 'JV001' then
    return vetted;
end;
$$;
create or replace function api.publish_definitions(project text, head text, files jsonb, keep jsonb)
returns jsonb
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
#variable_conflict use_variable
declare
    owner constant bigint := (jarvis.project(project)).id;
begin
    perform jarvis.lock_workspace();
    -- `head` must be the commit that the memories were published from. That commit was checked
    -- against the remote, so a stale clone or a fork cannot publish definitions.
    perform from jarvis.sources as s
    where s.kind = 'git' and s.head = head and s.project_id = coalesce(
        (select pack.host_id from jarvis.packs as pack where pack.project_id = owner), owner);
    if not found then
        perform jarvis.refuse(
            409, format('Project "%s" was published from elsewhere in the meantime.', project),
            'Run `jarvis sync` again.');
    end if;
    return jarvis.store_definitions(owner, null, files, keep);
end;
$$;
comment on function api.publish_definitions is
'Stores the workflow or pack `files` of a project or pack, and deletes those whose paths are not '
'in `keep`. `head` must be the commit that the memories were last published from.';

-- migrations/current/packs/packs.sql
create or replace function api.add_pack(
    project text, name text, folder text, workspace text default 'default'
) returns jsonb
language plpgsql as $$
#variable_conflict use_variable
declare
    host constant jarvis.projects := jarvis.project_in(workspace, project);
    own bigint;
    is_new boolean;
begin
    perform jarvis.lock_workspace(host.workspace_id);
    select p.id into own from jarvis.projects as p
    where p.workspace_id = host.workspace_id and p.name = name;
    is_new := not found;
    if is_new then
        insert into jarvis.projects (workspace_id, name, is_global)
        values (host.workspace_id, jarvis.as_slug('pack', name), true) returning id into own;
        -- The checkout "pack" matches no clone, so no repository can register as this project. A
        -- pack is published only from its host's head.
        insert into jarvis.sources (workspace_id, project_id, kind, name, shared, checkout, branch)
        select host.workspace_id, own, 'git', 'git', true, 'pack', s.branch
        from jarvis.sources as s where s.project_id = host.id and s.kind = 'git';
    elsif not exists (
        select from jarvis.packs as p where p.project_id = own and p.host_id = host.id
    ) then
        perform jarvis.refuse(
            409, format('"%s" is the name of a project, or of another repository''s pack.', name),
            'Give the pack another name in its pack.yaml.');
    end if;
    insert into jarvis.packs (workspace_id, project_id, host_id, folder)
    values (host.workspace_id, own, host.id, folder)
    on conflict on constraint packs_pkey do update set folder = excluded.folder
    where packs.folder <> excluded.folder;
    return jsonb_build_object('name', name, 'added', is_new);
exception when unique_violation then
    perform jarvis.refuse(
        409, format('%s was added as a pack of another name.', folder),
        'See `jarvis pack list`, and remove that one first.');
end;
$$;
comment on function api.add_pack is
'Makes a folder of a project''s repository a pack, which applies to the whole workspace. For an '
'existing pack, it records the new folder.';

comment on function api.packs is
'Lists the workspace''s packs, each with the project whose repository holds it.';

comment on function api.pack_exceptions is
'Lists the providers and skills that projects have set or disabled for themselves. These take '
'precedence over those of any pack.';

-- migrations/current/packs/skills.sql
comment on function api.skills is
'Lists a project''s skills, and says which are active in `module`. Among skills of one name, the '
'module''s wins, then the project''s, then a pack''s.';

comment on function api.switch_skill is
'Enables or disables a skill in a project, whether it comes from the project, a module or a pack.';

-- migrations/current/projects/modules.sql
comment on function api.module is
'Returns the project''s own spelling of a module''s name. Case and separators in `name` are '
'ignored.';

-- migrations/current/projects/registration.sql
comment on function api.register_repository is
'Ties a git repository to a project. It takes the first of `names` that is free or already '
'belongs to this repository.';

-- migrations/current/search/nearness.sql
-- Returns the memories whose passages are nearest to the query's vector, using the HNSW index.
create or replace function jarvis.neighbours(meaning jsonb, sources bigint[], passages integer)
returns bigint[]
language plpgsql stable set enable_sort = off as $$
declare
    ids bigint[];
begin
    perform set_config('hnsw.ef_search', least(passages, 1000)::text, true);
    -- From pgvector 0.8 on, a scan can go on until enough passages have passed the filter.
    perform set_config('hnsw.iterative_scan', 'relaxed_order', true)
    from pg_extension
    where extname = 'vector' and string_to_array(extversion, '.')::integer[] >= '{0,8}';
    execute format('
        select array(
            select memory_id from jarvis.embeddings
            where %1$s.vector_dims(vector) = %2$s and model = $1 and source_id = any($3)
            order by vector::%1$s.vector(%2$s) operator(%1$s.<=>) $2::%1$s.vector limit $4)',
        jarvis.vector_schema(), jsonb_array_length(meaning -> 'vector'))
    into ids using meaning ->> 'model', meaning ->> 'vector', sources, passages;
    return ids;
end;
$$;

-- Combines the score by words with nearness in meaning, for `matches` and for the memories in
-- `others`. The score by words is divided by the query's total weight, so that one stray word in
-- common does not outrank a paraphrase. Cosines differ less from one another than those scores do,
-- so they are multiplied by three.
create or replace function jarvis.fused(
    matches jarvis.match[], sought jarvis.sought[], meaning jsonb, others bigint[], pool integer
) returns jarvis.match[]
language plpgsql stable as $$
declare
    reach constant double precision := (select sum(weight) from unnest(sought));
    near constant jarvis.match[] := jarvis.nearness(
        meaning, array(select id from unnest(matches) union select unnest(others)));
    -- A draft or a memory that has no vectors yet gets the average nearness of the matches.
    usual constant double precision := (
        select avg(score) from unnest(near) where id in (select id from unnest(matches)));
begin
    return array(
        select (id, score, slices)::jarvis.match
        from (
            select id,
                coalesce(by_words.score / reach, 0)
                    + 3 * coalesce(by_meaning.score, usual, 0) as score,
                coalesce(by_words.slices, by_meaning.slices) as slices
            from unnest(matches) as by_words
            full join unnest(near) as by_meaning using (id)) as both_ways
        order by score desc, id limit pool);
end;
$$;

-- migrations/current/search/query.sql
-- Returns a term with its postings and its weight. The fewer memories have the term, the more it
-- weighs.
create or replace function jarvis.seek(corpus jarvis.corpus, wanted text, weak boolean, trust real)
returns jarvis.sought
language plpgsql stable as $$
declare
    home constant integer := jarvis.bucket_of(wanted);
    postings jarvis.posting[];
    occurrences integer;
    last_counted bigint;
    memories double precision;
begin
    postings := array(
        select held.postings[unnest(array_positions(terms, wanted))] from jarvis.buckets as held
        where block_id = any(corpus.blocks) and bucket = home
        union all
        select corpus.draft_postings[unnest(array_positions(corpus.draft_terms, wanted))]);

    select coalesce(max(so_far), 0), min(block_id) filter (where so_far >= 200)
    into occurrences, last_counted
    from (
        select block_id, sum(cardinality(places)) over (order by block_id) as so_far
        from unnest(postings)) as running;

    -- Distinct memories are counted among the first 200 or so occurrences only. The total is
    -- estimated from that proportion.
    select least(corpus.memories, occurrences::float
        * count(distinct jarvis.address(block_id, jarvis.slot_at(place))) / greatest(count(*), 1))
    into memories
    from (
        select block_id, unnest(places) as place from unnest(postings)
        where last_counted is null or block_id <= last_counted) as counted;

    return (
        wanted, weak, trust * ln(1 + (corpus.memories - memories + 0.5) / (memories + 0.5)),
        occurrences, postings, memories)::jarvis.sought;
end;
$$;

-- Guesses the term that was meant by a word that no memory has. It prefers a term that is one slip
-- away, then a term that starts with the word. Among several, it takes the most frequent.
create or replace function jarvis.meant(word text, blocks bigint[]) returns text
language plpgsql stable as $$
declare
    home constant integer := jarvis.bucket_of(word);
begin
    return coalesce((
        select held.term
        from (
            select jarvis.bucket_of(term) as bucket, array_agg(term) as terms
            from (
                select distinct jarvis.stem(spelling) as term
                from jarvis.respellings(word) as spelling where length(word) > 4) as near
            where length(term) > 3 group by 1) as near
        cross join lateral (
            select unnest(terms) as term, unnest(postings) as posting from jarvis.buckets
            -- Slips in the first five letters lead to about 250 other buckets, so those are read in
            -- the first ten blocks only.
            where block_id = any(case near.bucket when home then blocks else blocks[:10] end)
                and bucket = near.bucket and terms && near.terms) as held
        where held.term = any(near.terms)
        group by 1 order by sum(cardinality((posting).places)) desc, 1 limit 1
    ), (
        select term
        from (
            select unnest(terms) as term, unnest(postings) as posting from jarvis.buckets
            where block_id = any(blocks) and bucket = any(array(
                select jarvis.bucket_of(word || chr(letter))
                from generate_series(ascii('a'), ascii('z')) as letter))) as held
        where starts_with(term, word)
        group by 1 order by sum(cardinality((posting).places)) desc, 1 limit 1));
end;
$$;

create or replace function jarvis.seek_all(corpus jarvis.corpus, query text) returns jarvis.sought[]
language plpgsql stable as $$
declare
    asked constant jarvis.sought[] := array(
        select jarvis.seek(corpus, term, weak, case when weak then 0.3 else 1 end)
        from (select * from jarvis.query_terms(query) limit 200) as asked);
    unknown constant text[] := array(select term from unnest(asked) where occurrences = 0);
begin
    if unknown = '{}' then
        return asked;
    end if;
    return asked || array(
        select jarvis.seek(corpus, term, false, 0.7)
        from (
            select distinct jarvis.meant(word, corpus.blocks) as term
            from (
                -- Only words made of letters are corrected: ENG-442 is not a slip for ENG-441.
                select word
                from regexp_split_to_table(
                    lower(jarvis.unaccented(left(query, 2000))), '[^[:alnum:]]+') as word
                where word ~ '^[[:alpha:]]{4,30}$' and jarvis.stem(word) = any(unknown) limit 3
            ) as doubtful offset 0) as corrected
        where term <> all(array(select known.term from unnest(asked) as known)));
end;
$$;

-- migrations/current/search/search.sql
-- Returns up to three matching lines from these slices of a body. If no slices are given, it
-- returns the first line of prose.
create or replace function jarvis.snippet(body text, slices bigint, sought jarvis.sought[])
returns text
language plpgsql immutable as $$
declare
    lines constant text[] := jarvis.written_lines(body);
begin
    if slices is null then
        return coalesce((
            select jarvis.excerpt(btrim(line), 1) from unnest(lines[:20]) as line
            order by line ~ '^\s*(#|$)' limit 1), '');
    end if;
    return (
        select string_agg(jarvis.excerpt(text, place), e'\n' order by number)
        from (
            select line.*, found.place, max(found.weight) over () as most, found.weight
            from (
                select btrim(text) as text, number,
                    lower(jarvis.unaccented(btrim(text))) as folded
                from unnest(lines) with ordinality as line (text, number)
                where (slices >> jarvis.slice_of(number::integer, cardinality(lines))) & 1 = 1
                offset 0) as line
            -- A word starts with its stem, apart from a final "i" or "e": the stem of "policy" is
            -- "polici", and that of "making" is "make".
            cross join lateral (
                select sum(weight) as weight,
                    coalesce((array_agg(place order by weight desc))[1], 1) as place
                from unnest(sought),
                    strpos(line.folded, rtrim(term, 'ie') collate "default") as place
                where place > 0) as found
            order by found.weight desc nulls last, number limit 3) as best
        where weight is not null or most is null);
end;
$$;

-- api.search is SECURITY DEFINER and filters the sources itself, because a row policy would look
-- the caller up again for each table of each statement. The settings keep its plans the same as the
-- tables grow.
create or replace function api.search(
    query text,
    project text default null,
    max_results integer default 10,
    tier text default null,
    type text default null,
    topic text default null,
    module text default null,
    ref text default null,
    branch text default null,
    all_projects boolean default false,
    meaning jsonb default null,
    module_in_use text default null,
    working_branch text default null
) returns jsonb
language plpgsql stable security definer set search_path = pg_catalog, pg_temp
set plan_cache_mode = force_generic_plan set enable_seqscan = off set enable_mergejoin = off
set enable_bitmapscan = off set jit = off set work_mem = '32MB' as $$
#variable_conflict use_variable
declare
    projects constant bigint[] := jarvis.scope(project, all_projects);
    visible constant bigint[] := jarvis.visible_sources();
    sources constant bigint[] := array(
        select s.id from jarvis.sources as s
        where s.id = any(visible) and s.project_id = any(projects));
    wanted constant integer := least(greatest(coalesce(max_results, 10), 0), 1000);
    in_use constant text := case when module is null then module_in_use end;
    is_filtered constant boolean := num_nonnulls(tier, type, topic, module, ref, in_use) > 0;
    corpus jarvis.corpus;
    sought jarvis.sought[];
    leaders text[];
    drafts jarvis.searchable[] := '{}';
    draft_cards jsonb[];
    replaced bigint[] := '{}';
    by_meaning constant boolean := jarvis.can_compare(meaning);
    pool constant integer := wanted + case when by_meaning then 65 else 15 end;
    matches jarvis.match[];
    hits jsonb;
    notes jsonb;
begin
    tier := jarvis.one_of('tier', tier, jarvis.tiers());
    type := jarvis.one_of('type', type, jarvis.types());

    if branch is not null then
        -- Drafts are few, so they are indexed during the call. They get the ids -1, -2 and so on.
        select coalesce(array_agg((-d.nth, jarvis.heading(
                d.path, d.title, d.description, d.topic, d.module, d.refs, d.body), d.body
            )::jarvis.searchable order by d.nth), '{}'), array_agg(d.card order by d.nth)
        into drafts, draft_cards
        from (
            select row_number() over (order by b.source_id, b.path) as nth,
                b.source_id, b.path, b.card, (b.document).*
            from jarvis.branch_drafts(projects, branch) as b
            where b.card is not null and jarvis.in_module((b.document).module, in_use)
                and jarvis.passes(
                (b.document).tier, (b.document).type, (b.document).topic, (b.document).module,
                (b.document).refs, tier, type, topic, module, ref)) as d;
        replaced := array(
            select m.id from jarvis.branch_drafts(projects, branch) as b
            inner join jarvis.memories as m on b.source_id = m.source_id and b.path = m.path
            where not m.deleted);
    end if;

    corpus := jarvis.corpus_of(sources, drafts);
    sought := jarvis.seek_all(corpus, query);
    -- A filter may reject every memory that has a rare term, so with a filter every term leads.
    leaders := jarvis.leading(sought, case when is_filtered then 2e9::integer else pool end);
    matches := jarvis.scored(
        case when is_filtered or branch is not null then array(
            select c.address from jarvis.candidates(sought, leaders, corpus.usual_bytes) as c
            where not exists (
                select from jarvis.member_at(c.address) as member
                inner join jarvis.memories as m on member.id = m.id
                where m.id = any(replaced) or not jarvis.in_module(m.module, in_use) or jarvis.passes(
                    m.tier, m.type, m.topic, m.module, m.refs, tier, type, topic, module, ref
                ) is not true offset 0)
            limit pool
        ) else array(
            select c.address from jarvis.candidates(sought, leaders, corpus.usual_bytes) as c
            limit pool
        ) end,
        sought, corpus.usual_bytes);

    if by_meaning then
        -- In a small corpus or with a filter, every memory is compared with the query's vector,
        -- which is exact. Otherwise the HNSW index finds the nearest ones.
        matches := jarvis.fused(matches, sought, meaning,
            case when is_filtered or corpus.memories <= 1000 then array(
                select m.id from jarvis.memories as m
                where m.source_id = any(sources) and not m.deleted
                    and jarvis.in_module(m.module, in_use) and jarvis.passes(
                    m.tier, m.type, m.topic, m.module, m.refs, tier, type, topic, module, ref)
            ) else jarvis.neighbours(meaning, sources, 3 * pool) end,
            pool);
    end if;
    matches := jarvis.successors_first(jarvis.named_first(matches, query, sources));

    hits := coalesce((
        with best as (
            select found.*, coalesce(m.body, (drafts[-found.id]).body) as body,
                coalesce(m.path, draft_cards[-found.id] ->> 'path') as path
            from unnest(matches) as found
            left join lateral (
                select * from jarvis.memories as m where m.id = found.id offset 0) as m on true
            where found.id < 0 or (
                m.source_id = any(sources) and not m.deleted and m.id <> all(replaced)
                and jarvis.in_module(m.module, in_use) and jarvis.passes(
                    m.tier, m.type, m.topic, m.module, m.refs, tier, type, topic, module, ref))
            order by found.score desc, path, found.id limit wanted
        )
        select jsonb_agg(
            coalesce(live.card, draft_cards[-best.id]) || jsonb_build_object(
                'score', best.score::real,
                'snippet', jarvis.snippet(best.body, best.slices, sought))
            order by best.score desc, best.path, best.id)
        from best
        left join jarvis.cards(array(select b.id from best as b where b.id > 0)) as live
            on best.id = live.node_id), '[]');

    -- A note has no tier, type or topic, so any of those filters leaves all notes out.
    select jsonb_agg(note) into notes from jarvis.matching_notes(
        projects, sought, corpus.usual_bytes, array[branch, working_branch], module, in_use, ref,
        wanted) as note
    where num_nonnulls(tier, type, topic) = 0;
    return case when notes is null then hits else to_jsonb(array(
        select hit from jsonb_array_elements(hits || notes) with ordinality as listed (hit, place)
        order by (hit -> 'score')::real desc, place limit wanted)) end;
end;
$$;
comment on function api.search is
'Returns the memories and notes that best match the words of `query`. If `meaning` holds the '
'query''s vector, nearness in meaning counts too. `branch` adds that branch''s drafts and notes, '
'and `working_branch` adds only its notes.';

-- migrations/current/search/terms.sql
-- The words of an identifier, a path or a flag, in lower case.
create or replace function jarvis.compound_words(chunk text) returns text[]
language plpgsql immutable as $$
declare
    symbolic constant text := '[[:alpha:]]+\+\+|\m[[:alpha:]]#';
    flag constant text := '(?:^|[^[:alnum:].-])((?:--?|\.)[[:alpha:]][[:alnum:]-]*)';
    words text[] := '{}';
    joined text;
begin
    -- --force, -rf and .env are kept as words beside force, rf and env. C++ and C# are kept whole,
    -- and do not give the word "c".
    if chunk ~ '(^|[^[:alnum:]])[-.]' then
        words := array(select lower(part[1]) from regexp_matches(chunk, flag, 'g') as part);
    end if;
    if chunk ~ '[+#]' then
        words := words
            || array(select lower(part[1]) from regexp_matches(chunk, symbolic, 'g') as part);
        chunk := regexp_replace(chunk, symbolic, ' ', 'g');
    end if;

    words := words || regexp_split_to_array(lower(chunk), '[^[:alnum:]]+');
    if chunk ~ '[[:lower:]][[:upper:]]|[[:upper:]0-9][[:upper:]][[:lower:]]{2}' then
        words := words || regexp_split_to_array(
            lower(regexp_replace(
                chunk, '([[:lower:]](?=[[:upper:]])|.(?=[[:upper:]][[:lower:]]{2}))', '\1 ', 'g')),
            '[^[:alnum:]]+');
    end if;

    -- The parts of an identifier, a dotted name or a path are also joined into one word, so that
    -- max_retries, max-retries and maxRetries share a term.
    joined := translate(lower(chunk), '-_', '');
    if joined <> lower(chunk) then
        words := words || regexp_split_to_array(joined, '[^[:alnum:]]+');
    end if;
    if joined ~ '[./].' then
        joined := regexp_replace(joined, '\.(?![0-9])', '', 'g');
        words := words || regexp_split_to_array(joined, '[^[:alnum:].]+')
            || regexp_split_to_array(joined, '/*[^[:alnum:]./]+/*|^/+|/+$');
    end if;
    return array(select distinct left(word, 100) from unnest(words) as word where word <> '');
end;
$$;

-- Returns the words of a chunk that is not one plain word, such as a path, an identifier or Chinese
-- text.
create or replace function jarvis.mixed_words(chunk text) returns text[]
language plpgsql immutable as $$
declare
    -- Thai, Lao, Myanmar, Khmer, kana, Han and Hangul. These scripts put no spaces between words,
    -- or attach suffixes to them.
    unspaced constant text := '[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005\u3041-\u30fa'
        '\u30fc-\u30ff\u3400-\u9fff\uac00-\ud7af\U00020000-\U000323af]+';
begin
    chunk := jarvis.unaccented(btrim(chunk, e'`\r'));
    if chunk ~ unspaced then
        -- In these scripts, each character and each pair of neighbouring characters is a word.
        return jarvis.compound_words(regexp_replace(chunk, unspaced, ' ', 'g')) || array(
            select unnest(
                case when next = ' ' then array[letter] else array[letter, letter || next] end)
            from (
                select letter, lead(letter) over () as next
                from regexp_matches(chunk, unspaced, 'g') as run,
                    string_to_table(run[1] || ' ', null) as letter) as pair
            where letter <> ' ');
    elsif chunk ~ '[[:alnum:]]' then
        return jarvis.compound_words(chunk);
    end if;
    -- A short operator or an emoji is a word. Markdown's bullets and rules are not.
    return case when length(chunk) <= 4 and btrim(chunk, '-*#|') <> '' then array[chunk] end;
end;
$$;

-- migrations/current/search/vectors.sql
comment on function api.unembedded is
'Returns the next memories after the id `after` that have no vectors of `model`. Without `after`, '
'the answer also says how many there are in all.';

comment on function api.save_embeddings is
'Stores the vectors of each memory''s passages. A memory is skipped if its text no longer has the '
'given `digest`.';

-- migrations/current/startup/rules.sql
-- Fits up to 25 rules into `room` bytes. The longest rules are shortened to their descriptions
-- first. If that is not enough, the descriptions are clipped, and only then are the last rules left
-- out.
create or replace function jarvis.fit_rules(project jarvis.projects, ids bigint[], room integer)
returns table (text text, shown integer, shortened bigint[])
language plpgsql stable as $$
begin
    return query
    with rule as materialized (
        select loaded.place,
            format(e'\n## %s (%s)\n%s', jarvis.clip(regexp_replace(m.title, '\s+', ' ', 'g'), 160),
                jarvis.label(m.id, project.id),
                'Warning, stale: ' || (cards.card ->> 'warning') || e'\n') as heading,
            m.description, m.title, m.body
        from unnest(ids[:25]) with ordinality as loaded (id, place)
        inner join jarvis.cards(ids[:25]) as cards on loaded.id = cards.node_id
        cross join lateral (
            select * from jarvis.memories where id = loaded.id limit 1) as m
    ),
    worded as materialized (
        select rule.place, rule.heading, rule.description,
            -- The description is left out if the body has it or it equals the title. Below, a
            -- heading that repeats the title is taken off the body.
            concat_ws(e'\n',
                case when strpos(
                    translate(prose.body, e' \n\t*_`', ''),
                    translate(rule.description, e' \n\t*_`…', '')) = 0
                    and rule.description <> rule.title then rule.description end,
                nullif(prose.body, '')) as whole
        from rule
        -- OFFSET 0 makes Postgres compute each text once, instead of once for each use.
        cross join lateral (select btrim(left(rule.body, room + 1), e' \n') as body offset 0) as raw
        cross join lateral (
            select case when btrim(split_part(raw.body, e'\n', 1), '# ') = rule.title
                    and raw.body like '#%'
                then ltrim(substr(raw.body, length(split_part(raw.body, e'\n', 1)) + 1), e'\n')
                else raw.body end as body offset 0) as prose
    ),
    cap as (
        select greatest((room - sum(jarvis.wire_size(heading) + 14)) / count(*), 60)::integer as tight,
            sum(jarvis.wire_size(heading) + 14
                + least(jarvis.wire_size(description), jarvis.wire_size(whole))) <= room as roomy
        from worded having count(*) > 0
    ),
    formed as materialized (
        select place, heading || whole || e'\n' as long,
            heading || jarvis.clip(description, case when cap.roomy then room else cap.tight end)
                || e' [shortened]\n' as short
        from worded cross join cap
    ),
    sized as (
        select *, least(jarvis.wire_size(short), jarvis.wire_size(long)) as least_size,
            greatest(jarvis.wire_size(long) - jarvis.wire_size(short), 0) as growth
        from formed
    ),
    kept as (
        select * from (select *, sum(least_size) over (order by place) as used from sized) as summed
        where used <= room
    ),
    chosen as (
        select place, long, short,
            max(used) over () + sum(growth) over (order by growth, place) <= room as is_whole
        from kept
    )
    select coalesce(string_agg(case when is_whole then long else short end, '' order by place), ''),
        count(*)::integer,
        coalesce(array_agg(ids[place]) filter (where not is_whole), '{}')
    from chosen;
end;
$$;

-- The newest decisions and reversals, in at most 600 bytes. A retired hard rule is not named: an
-- agent that reads it here might follow it.
create or replace function jarvis.news(project jarvis.projects, in_use text) returns text
language plpgsql stable as $$
declare
    heading constant text := e'\n# Latest decisions\n';
    retired constant bigint[] := jarvis.retired_ids();
begin
    return (
        with reversal as (
            select node.id, node.title, node.name, greatest(
                (select max(changed_at) from jarvis.provenance
                    where node_id = node.id and relation is null and jarvis.is_retired(status)),
                (select max(record.changed_at) from jarvis.edges as edge
                    cross join lateral (
                        select changed_at from jarvis.provenance
                        where node_id = edge.from_id and to_id = node.id
                            and relation = edge.relation offset 0) as record
                    where edge.to_id = node.id and edge.workspace_id = project.workspace_id
                        and edge.retires_as is not null)) as at
            from unnest(retired) as listed (id)
            cross join lateral (select * from jarvis.nodes where id = listed.id limit 1) as node
            where node.project_id = project.id and node.status <> 'rejected'
                and coalesce((
                    select tier <> 'hard' and jarvis.in_module(module, in_use)
                    from jarvis.memories where id = node.id), true)
            order by at desc nulls last, node.name desc limit 3
        ),
        -- An edit does not make a decision new. So the 25 decisions that were edited last are
        -- sorted by when they were added.
        decision as (
            select id, title, path, (
                select min(changed_at) from jarvis.revisions where memory_id = edited.id) as at
            from (
                select id, title, path from jarvis.memories
                where project_id = project.id and kind = 'decision' and not deleted
                    and jarvis.in_module(module, in_use)
                order by changed_at desc, path desc limit 25) as edited
            where (select status from jarvis.nodes where id = edited.id) = 'active'
                and id not in (select unnest(retired))
            order by at desc, path desc limit 3
        ),
        item as (
            select at, 1 as sort, name, format('"%s" (%s) %s', jarvis.clip(title, 80), name,
                jarvis.fate(id, project.id)) as text
            from reversal
            union all
            select at, 2, path collate "default", format(
                '"%s" (%s) was decided', jarvis.clip(title, 80), path collate "default")
            from decision
        ),
        worded as (
            select *, sum(jarvis.wire_size(line)) over (order by at desc, sort, name desc) as used
            from item cross join lateral (
                select format(e'- %s.\n', jarvis.clip(regexp_replace(text, '\s+', ' ', 'g'), 400))
            ) as formed (line)
        )
        select coalesce(heading || string_agg(line, '' order by used), '')
        from worded where used <= 600 - jarvis.wire_size(heading));
end;
$$;

create or replace function jarvis.startup_page(
    project jarvis.projects, module text default null,
    out text text, out rules integer, out shortened bigint[], out left_out bigint[],
    out room integer  -- the bytes that are left
)
language plpgsql stable set jit = off as $$
declare
    -- A hook's output stays under 9,500 bytes. The 400 bytes beyond this budget are for its JSON
    -- envelope and its notice of an outage.
    budget constant integer := 9100;
    overflow_room constant integer := 220;
    ids constant bigint[] := jarvis.rule_ids(project, module);
    opening constant text := format(
        case when cardinality(ids) = 0
            then e'Project %s has no hard rules in Jarvis. '
            else e'# Hard rules of project %s\nThe team keeps these rules in git, and they hold '
                || 'for all work in this repository. '
        end || e'`jarvis search WORDS` finds its other rules and decisions.\n', project.name);
    news constant text := jarvis.news(project, module);
    fitted record;
begin
    select * into fitted from jarvis.fit_rules(
        project, ids, budget - overflow_room - jarvis.wire_size(opening || news));
    rules := cardinality(ids);
    shortened := fitted.shortened;
    left_out := ids[fitted.shown + 1:];
    text := concat(
        opening, fitted.text,
        case when shortened || left_out <> '{}' then e'\n' end,
        case when shortened <> '{}' then format(
            e'%s of these rules %s shortened to fit; `jarvis show PATH` prints one in full.\n',
            cardinality(shortened), case cardinality(shortened) when 1 then 'was' else 'were' end)
        end,
        case when left_out <> '{}' then format(
            e'%s more hard %s left out; `jarvis rules` lists all %s.\n', cardinality(left_out),
            case cardinality(left_out) when 1 then 'rule was' else 'rules were' end, rules)
        end,
        news);
    room := budget - jarvis.wire_size(text);
end;
$$;

-- migrations/current/startup/startup.sql
comment on function api.startup is
'Returns the text that an agent starts with, how many hard rules it shortens or leaves out, and '
'the guards of every hard rule.';

-- migrations/current/work/branches.sql
comment on function api.open_branches is
'Lists the branches that have drafts, or notes that the default branch lacks. The branch that was '
'pushed last comes first.';

comment on function api.promote is
'Records that a branch was merged. Its notes are also labelled with `base`, and its drafts are '
'deleted.';

-- migrations/current/work/handoff_writing.sql
create or replace function jarvis.add_items(
    handoff jarvis.handoffs, wanted text, items jsonb, moment timestamptz
) returns void
language plpgsql as $$
declare
    item record;
begin
    -- A larger save could outlast the client's timeout. The client would take that for an outage,
    -- and send it again for ever.
    if jsonb_array_length(items) > 2000 then
        perform jarvis.refuse(
            413, format('One save can add at most 2000 items to %s.', wanted),
            'Leave out the oldest, or import it in parts. Nothing was saved.');
    end if;
    for item in
        select jarvis.bounded('An item of ' || wanted, coalesce(given ->> 'text', given #>> '{}'), 8192)
                as text,
            left(given ->> 'reason', 8192) as reason, (given ->> 'date')::date as day
        from jsonb_array_elements(items) as given
    loop
        insert into jarvis.handoff_items (
            workspace_id, handoff_id, section, text, reason, day, written_at)
        select handoff.workspace_id, handoff.id, wanted, item.text, item.reason,
            coalesce(item.day, moment::date), moment
        where not exists (
            select from jarvis.handoff_items
            where handoff_id = handoff.id and section = wanted and text = item.text
                and reason is not distinct from item.reason
                and case wanted when 'done' then day = coalesce(item.day, day)
                    else ended_at is null end);
    end loop;
end;
$$;

create or replace function api.save_handoff(
    project text,
    sections jsonb,
    module text default null,
    shared boolean default null,
    request_id text default null,
    written_at timestamptz default null
) returns jsonb
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
#variable_conflict use_variable
declare
    home constant jarvis.projects := jarvis.project(project);
    handoff jarvis.handoffs := jarvis.lock_handoff(home, jarvis.module(home.id, module));
    moment constant timestamptz := least(written_at, clock_timestamp());
    section text;
begin
    if not jarvis.is_first_delivery(request_id) then
        return jarvis.handoff_card(home.id, handoff.module, handoff);
    end if;
    perform jarvis.answer_questions(handoff, sections -> 'answered');
    for section in select jsonb_object_keys(sections - 'answered') loop
        section := jarvis.one_of(
            'section', section, array['now', 'done', 'decisions', 'questions', 'next', 'running']);
        if section in ('now', 'next', 'running') then
            perform jarvis.replace_section(handoff, section, sections ->> section, moment);
        else
            perform jarvis.add_items(handoff, section, sections -> section, moment);
        end if;
    end loop;
    -- A save that lists what was done also closes the earlier entries of unlogged work.
    update jarvis.handoff_items as item set ended_at = moment
    where item.handoff_id = handoff.id and item.section = 'unlogged' and item.ended_at is null
        and item.written_at <= moment and sections ? 'done';

    update jarvis.handoffs as h
    set shared = coalesce(shared, h.shared),
        updated_at = case when sections = '{}' then h.updated_at
            else greatest(h.updated_at, moment) end
    where h.id = handoff.id returning * into handoff;
    return jarvis.handoff_card(home.id, handoff.module, handoff);
end;
$$;
comment on function api.save_handoff is
'Changes only the given sections of a handoff. `now`, `next` and `running` are replaced. Items in '
'`done`, `decisions` and `questions` are added to those lists.';

comment on function api.prune_handoff is
'Hides the done items that are older than two weeks, and shows only their count. Decisions are '
'kept.';

comment on function api.claim is
'Takes or renews the claim on a module for `seconds`; 0 releases it. It is refused while someone '
'else holds the claim, unless `force` is true.';

comment on function api.close_session is
'Ends an agent''s session. If the handoff was not saved during the session, `work` is added to it '
'as unlogged work.';

-- migrations/current/work/handoffs.sql
comment on function api.handoff is
'Returns the caller''s handoff, or one that another person has shared. `history` adds the items '
'that were replaced, answered or pruned.';

-- migrations/current/work/messages.sql
create or replace function api.send_message(
    project text, text text, recipient text default null, session text default null
) returns jsonb
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
#variable_conflict use_variable
declare
    me constant jarvis.principals := jarvis.caller();
    home constant bigint := (jarvis.project(project)).id;
    own constant jarvis.sessions := jarvis.own_session(home, session);
    -- Agents seen within the last day count, not only those present now. An agent whose person is
    -- at lunch should still get the message.
    recipients constant bigint[] := array(
        select s.id from jarvis.sessions as s
        where s.project_id = home and s.ended_at is null and s.seen_at > now() - interval '1 day'
            and case when recipient is null then s.id is distinct from own.id
                else recipient in (s.id::text, s.name, s.principal) end
        order by s.id);
    sent bigint;
begin
    text := jarvis.bounded('The message', text, 4000);
    if greatest(jarvis.wire_size(text), jarvis.wire_size(jarvis.untrusted(text))) > 8000 then
        perform jarvis.refuse(413, 'The message is mostly control characters.', 'Send plain text.');
    elsif recipients = '{}' then
        perform jarvis.refuse(
            404, coalesce('No agent at work here is "' || recipient || '".', 'No other agent is at work here.'),
            '`jarvis agents` lists them. For one that comes later, use `jarvis note add`.');
    end if;
    perform jarvis.limit_sending(me);

    insert into jarvis.messages as m (workspace_id, project_id, principal_id, sender, text)
    values (
        me.workspace_id, home, me.id,
        case when own.id is null then me.name else jarvis.describe(own) end, text)
    returning m.id into sent;
    insert into jarvis.deliveries (workspace_id, message_id, session_id)
    select me.workspace_id, sent, unnest(recipients);
    return jsonb_build_object('id', sent, 'recipients', recipients);
end;
$$;
comment on function api.send_message is
'Sends a message to one agent, named by its id, session or token name. With no recipient, it goes '
'to every other agent at work in the project.';

comment on function api.messages is
'Lists the messages that the caller sent or received, newest first, each with the recipients that '
'have not seen it yet.';

-- migrations/current/work/notes.sql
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
    -- Keys share 64 locks, because one for each would fill the lock table in a large import.
    perform pg_advisory_xact_lock(
        hashtextextended('note ' || (hashtextextended(note.key, 0) & 63), project.id));
    select * into held from jarvis.notes where project_id = project.id and key = note.key;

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
            workspace_id, project_id, key, kind, text, module, refs, branches, author, written_at)
        values (
            project.workspace_id, project.id, note.key, note.kind, note.text, note.module, note.refs,
            note.branches, note.author, note.written_at)
        returning id into note.id;
    elsif is_rewritten
        or (note.module, note.refs, note.branches)
            is distinct from (held.module, held.refs, held.branches)
    then
        note.id := held.id;
        update jarvis.notes set module = note.module, refs = note.refs, branches = note.branches
        where id = held.id;
        -- A write that was queued during an outage is added to the history, but does not replace a
        -- newer text.
        update jarvis.notes
        set kind = note.kind, text = note.text, author = note.author, written_at = note.written_at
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

create or replace function api.save_notes(
    project text, notes jsonb, request_id text default null, written_at timestamptz default null
) returns jsonb
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
declare
    home constant jarvis.projects := jarvis.project(project);
begin
    if not jarvis.is_first_delivery(request_id) then
        return '[]';
    end if;
    -- Two lists of notes could lock their keys in different orders and deadlock. So a list takes
    -- the project's lock exclusively, and single notes share it.
    if jsonb_array_length(notes) > 1 then
        perform pg_advisory_xact_lock(hashtextextended('notes', home.id));
    else
        perform pg_advisory_xact_lock_shared(hashtextextended('notes', home.id));
    end if;
    return to_jsonb(array(
        select jarvis.upsert_note(home, given, written_at)
        from jsonb_array_elements(notes) as given));
end;
$$;
comment on function api.save_notes is
'Adds or updates notes by key. A changed text becomes a new version. New refs and branches are '
'added to those that the note has.';

-- migrations/current/work/sessions.sql
comment on function api.set_task is 'Records what one of the caller''s agents is working on.';

-- migrations/current/workflows/providers.sql
comment on function api.unset_provider is
'Removes a project''s own provider of a capability. If a pack has one, that applies again.';

-- migrations/current/workflows/runs.sql
create or replace function api.start_run(project text, workflow text, facts jsonb default '{}')
returns jsonb
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
#variable_conflict use_variable
declare
    me constant jarvis.principals := jarvis.caller();
    home constant jarvis.projects := jarvis.project(project);
    plan constant jsonb := jarvis.workflow(home, workflow);
    lacking text;
    run jarvis.runs;
begin
    if plan -> 'problems' <> '[]' then
        perform jarvis.refuse(422, plan -> 'problems' ->> 0, 'The run was not started.');
    end if;
    facts := '{"module": ""}' || jsonb_strip_nulls(facts)
        || jsonb_build_object('project', home.name, 'person', me.person);
    -- Every fact that a condition names must be given. Otherwise a forgotten or misspelt fact could
    -- skip a gate.
    select min(fact) into lacking
    from jsonb_array_elements(plan -> 'steps') as step,
        jsonb_object_keys(coalesce(step -> 'when', '{}') || coalesce(step -> 'unless', '{}'))
            as fact
    where not facts ? fact;
    if lacking is not null then
        perform jarvis.refuse(
            422, format('A step of "%s" depends on the fact "%s".', workflow, lacking),
            format('Give it with --fact %s=VALUE.', lacking));
    end if;

    perform from jarvis.projects as p where p.id = home.id for no key update;
    select * into run from jarvis.runs as r
    where r.project_id = home.id and r.status = 'open' and r.workflow = plan ->> 'name'
        and r.facts = facts;
    if found then
        perform jarvis.refuse(
            409, format('Your run %s of "%s" is still open here.', run.number, run.workflow),
            format('Go on with `jarvis workflow next %1$s`, or `jarvis workflow cancel %1$s`.',
                run.number));
    end if;
    insert into jarvis.runs (workspace_id, project_id, number, workflow, facts, starter)
    select home.workspace_id, home.id, coalesce(max(r.number), 0) + 1, plan ->> 'name', facts,
        me.person
    from jarvis.runs as r where r.project_id = home.id
    returning * into run;
    insert into jarvis.run_steps (workspace_id, run_id, starter, place, step, applies)
    select run.workspace_id, run.id, run.starter, each.place, each.step - 'provider',
        jarvis.holds(each.step -> 'when', facts) is not false
        and jarvis.holds(each.step -> 'unless', facts) is not true
    from jsonb_array_elements(plan -> 'steps') with ordinality as each (step, place);
    return jarvis.finish_if_through(run);
end;
$$;
comment on function api.runs is
'Lists a project''s open runs, newest first. With `ended_too`, it also lists finished and '
'cancelled ones.';

-- migrations/current/workflows/steps.sql
comment on function api.finish_step is
'Marks the next step of a run as done. If `step` is given, it must name that step. A gate must '
'have been approved first.';

comment on function api.approve_step is
'Approves the gate that a run has reached. The run''s starter may approve only if nobody else '
'can, and only with `at_terminal`.';

comment on function api.cancel_run is 'Cancels a run. Its record is kept.';

-- migrations/current/workflows/workflows.sql
-- Merges one step of a higher layer into `steps`. Its keys replace those of the step with the same
-- id.
create or replace function jarvis.lay_step(inout steps jsonb, step jsonb, out problem text)
language plpgsql immutable as $$
declare
    place integer := jarvis.step_index(steps, step ->> 'id');
    old constant jsonb := steps -> place;
    anchor constant text := coalesce(step ->> 'after', step ->> 'before');
    others constant jsonb := coalesce(steps - place, steps);
    merged constant jsonb := jsonb_strip_nulls(
        coalesce(old, '{}') || step - array['after', 'before', 'skip']
    ) || jsonb_build_object('overrides', coalesce(
        old -> 'overrides' || jsonb_build_array(old -> 'origin'), '[]'));
begin
    -- Nobody reviews a personal workflow, so it must not let its owner avoid a gate.
    if step ->> 'origin' = 'person' and (old ? 'gate' or (old is not null and anchor is not null))
    then
        problem := 'a personal workflow can neither change a gate nor move a step. Take it out.';
    elsif step -> 'skip' = 'true' then
        steps := others;
    elsif not merged ?| array['do', 'uses', 'gate'] then
        problem := format(
            'step "%s" overrides no step, and has no do, uses or gate. Correct its id, or add one.',
            step ->> 'id');
    elsif anchor is not null and jarvis.step_index(others, anchor) is null then
        problem := format('there is no step "%s" to go next to.', anchor) || coalesce(
            ' Did you mean "' || jarvis.nearest(anchor, array(
                select jsonb_array_elements(others) ->> 'id')) || '"?', '');
    else
        place := coalesce(
            jarvis.step_index(others, anchor) + (step ? 'after')::integer, place,
            jsonb_array_length(others));
        steps := jsonb_insert(others, array[place::text], merged);
    end if;
end;
$$;

comment on function api.workflow is
'Returns a workflow as it applies to the caller: its steps, where each came from, and the tool '
'for each.';

-- END copied from migrations/current/.
