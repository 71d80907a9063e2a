-- The pages: visits, and what each page reads.

-- BEGIN copied from migrations/current/. `make migration` rewrites this part.

-- migrations/current/mcp/viewers.sql
-- The same, for row policies. SECURITY DEFINER, because a reader may not read the bearers.
create or replace function jarvis.viewing_person() returns text
language sql stable security definer set search_path = pg_catalog, pg_temp
return jarvis.viewer(jarvis.current_principal());

grant execute on function jarvis.viewer_digest, jarvis.viewing_person, api.mcp_status
to jarvis_reader;

-- migrations/current/oauth/visits.sql
-- Registers the pages as a client, if they are not one yet, and stores a request of theirs.
create or replace function api.oauth_visit(client text, resource text, request jsonb, digest text)
returns jsonb
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
begin
    insert into jarvis.oauth_clients (workspace_id, id, metadata, expires_at)
    values (
        (jarvis.caller()).workspace_id, client,
        jsonb_build_object(
            'client_id', client, 'client_name', 'Jarvis pages',
            'redirect_uris', jsonb_build_array(request -> 'redirect_uri'),
            'grant_types', array['authorization_code', 'refresh_token'],
            'token_endpoint_auth_method', 'none'),
        null)
    on conflict do nothing;
    return api.oauth_begin(client, resource, request, digest);
end;
$$;
comment on function api.oauth_visit is
'Calls `oauth_begin` for the pages, and registers them as that client if need be.';

-- The grant hangs on the principal, so it ends if that token is revoked.
create or replace function api.oauth_invite(request text, code text, principal text) returns jsonb
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
declare
    workspace constant integer := (jarvis.caller()).workspace_id;
    asked constant bigint := jarvis.oauth_spend('request', request);
begin
    update jarvis.oauth_grants as given
    set person = holder.person, principal_id = holder.id, expires_at = now() + interval '1 hour'
    from jarvis.principals as holder
    where given.id = asked and holder.workspace_id = workspace and holder.name = principal
        and jarvis.is_in_force(holder.revoked_at, holder.expires_at);
    if not found then
        perform jarvis.refuse(
            404, format('No token in force is named "%s".', principal), 'See `jarvis token list`.');
    end if;
    insert into jarvis.oauth_tokens (digest, workspace_id, grant_id, kind, expires_at)
    values (code, workspace, asked, 'code', now() + interval '1 hour');
    return jsonb_build_object('grant', asked);
end;
$$;
comment on function api.oauth_invite is
'Approves a request in the name of `principal`, with a code that lasts an hour. This makes the '
'link that `jarvis serve` prints.';

grant execute on function api.oauth_visit, api.oauth_invite to jarvis_oauth;

-- migrations/current/pages/changes.sql
create or replace function jarvis.change_card(r jarvis.revisions) returns jsonb
language plpgsql stable as $$
begin
    return jarvis.revision_card(r, 0) - 'lines'
        || jsonb_build_object('tier', r.tier, 'status', r.status);
end;
$$;

-- A revision's text, and that of the one before it. A deleted memory has none.
create or replace function jarvis.revision_texts(r jarvis.revisions) returns jsonb
language plpgsql stable as $$
declare
    previous jarvis.revisions;
begin
    select * into previous from jarvis.revisions
    where memory_id = r.memory_id and id < r.id order by id desc limit 1;
    return jsonb_build_object(
        'body', case when r.change <> 'deleted' then jarvis.body_of(r) else '' end,
        'body_line', r.body_line,
        'body_before', case when previous.change <> 'deleted' then jarvis.body_of(previous) else '' end,
        'body_line_before', coalesce(previous.body_line, 1));
end;
$$;

create or replace function api.page_changes(
    project text, target text default null, skip integer default 0, max_results integer default 25
) returns jsonb
language plpgsql stable set plan_cache_mode = force_custom_plan as $$
declare
    home constant bigint := (jarvis.project(project)).id;
    node constant bigint := case when target is not null
        then jarvis.find(project, target, or_past => true) end;
    chosen jarvis.revisions[];
    total bigint;
begin
    if node is null then
        select count(*) into total from jarvis.revisions where project_id = home;
        chosen := array(
            select r from jarvis.revisions as r where r.project_id = home
            order by r.changed_at desc, r.id desc offset skip limit max_results);
    else
        -- The revisions of one memory are in git's order, even if commit times disagree.
        select count(*) into total from jarvis.revisions where memory_id = node;
        chosen := array(
            select r from jarvis.revisions as r where r.memory_id = node
            order by r.id desc offset skip limit max_results);
    end if;
    return jsonb_build_object('total', total, 'changes', array(
        select jarvis.change_card(chosen[place])
            || case when node is null then '{}' else jarvis.revision_texts(chosen[place]) end
        from generate_subscripts(chosen, 1) as place order by place));
end;
$$;
comment on function api.page_changes is
'A part of the revisions, newest first. Those of a `target` have its text before and after.';

grant execute on function jarvis.change_card, jarvis.revision_texts, api.page_changes to jarvis_reader;

-- migrations/current/pages/findings.sql
create or replace function api.page_findings(
    project text, name text default null, skip integer default 0, max_results integer default 25
) returns jsonb
language plpgsql stable set jit = off as $$
declare
    projects constant bigint[] := jarvis.scope(project, false);
    wanted constant text := jarvis.one_of('check', name, jarvis.check_names());
begin
    return (
        with found as materialized (
            select finding, place, finding ->> 'check' as check_name,
                finding ->> 'severity' as severity
            from jsonb_array_elements(api.check(project)) with ordinality as listed (finding, place)
        ),
        page as materialized (
            select * from found where check_name = coalesce(wanted, check_name)
            order by place offset skip limit max_results
        ),
        -- Some subjects are files that are not memories, so they have no node.
        subject as materialized (
            select distinct on (owner.name, node.name)
                owner.name as project_name, node.name as node_name, node.id, node.title
            from jarvis.nodes as node
            inner join jarvis.projects as owner on node.project_id = owner.id
            where node.name = any(array(select finding ->> 'subject' from page))
                and node.project_id = any(projects)
            order by owner.name, node.name, node.id
        )
        select jsonb_build_object(
            'total', (select count(*) from found where check_name = coalesce(wanted, check_name)),
            'checks', array(
                select jsonb_build_object('check', check_name, 'severity', severity, 'count', count(*))
                from found group by check_name, severity order by min(place)),
            'findings', array(
                select finding || jsonb_build_object('id', subject.id, 'title', subject.title)
                from page left join subject
                    on (project_name, node_name) = (finding ->> 'project', finding ->> 'subject')
                order by place)));
end;
$$;
comment on function api.page_findings is
'A part of what `check` finds, and the number of findings of each check.';

grant execute on function api.page_findings to jarvis_reader;

-- migrations/current/pages/memories.sql
-- Whether a card passes the status filter. "retired" stands for three statuses.
create or replace function jarvis.has_standing(status text, stale boolean, wanted text)
returns boolean
language sql immutable
return case wanted
    when 'retired' then jarvis.is_retired(status)
    when 'stale' then stale
    else status = wanted
end;

create or replace function api.page_memories(
    project text,
    query text default null,
    tier text default null,
    type text default null,
    topic text default null,
    status text default null,
    all_projects boolean default false,
    skip integer default 0,
    max_results integer default 25
) returns jsonb
language plpgsql stable set jit = off set plan_cache_mode = force_custom_plan as $$
#variable_conflict use_variable
declare
    projects constant bigint[] := jarvis.scope(project, all_projects);
    -- A file with no topic has its name as one, so only those that memories share are listed.
    topics constant text[] := array(
        select m.topic from jarvis.memories as m
        where m.project_id = any(projects) and not m.deleted and m.topic <> ''
        group by m.topic having count(*) > 1 order by count(*) desc, m.topic limit 200);
    hits jsonb[];
    ids bigint[];
    page bigint[];
begin
    tier := jarvis.one_of('tier', tier, jarvis.tiers());
    type := jarvis.one_of('type', type, jarvis.types());
    status := jarvis.one_of('status', status, array['active', 'proposed', 'stale', 'retired']);
    if query is not null then
        -- Search does not count its matches, and has no status filter. That one sifts the best 300.
        hits := array(
            select hit from jsonb_array_elements(api.search(
                query, project, case when status is null then skip + max_results + 1 else 300 end,
                tier, type, topic, all_projects => all_projects)) as hit
            where status is null
                or jarvis.has_standing(hit ->> 'status', (hit -> 'stale')::boolean, status));
        return jsonb_build_object(
            'topics', topics, 'total', null, 'has_more', cardinality(hits) > skip + max_results,
            'memories', hits[skip + 1:skip + max_results]);
    end if;
    ids := array(
        select m.id from jarvis.memories as m
        where m.project_id = any(projects) and not m.deleted
            and jarvis.passes(m.tier, m.type, m.topic, null, null, tier, type, topic, null, null)
        order by m.changed_at desc, m.path desc, m.id);
    if status is not null then
        ids := array(
            select listed.id from unnest(ids) with ordinality as listed (id, place)
            where listed.id in (
                select s.node_id from jarvis.standing(ids) as s
                where jarvis.has_standing(s.status, s.cause_id is not null, status))
            order by listed.place);
    end if;
    page := ids[skip + 1:skip + max_results];
    return jsonb_build_object(
        'topics', topics, 'total', cardinality(ids),
        'has_more', cardinality(ids) > skip + max_results,
        'memories', array(
            select cards.card || (
                select jsonb_build_object('at', m.changed_at) from jarvis.memories as m
                where m.id = node_id)
            from unnest(page) with ordinality as listed (node_id, place)
            inner join jarvis.cards(page) as cards using (node_id) order by listed.place));
end;
$$;
comment on function api.page_memories is
'A part of what `query` finds or, without one, of the memories, the last changed first. `status` '
'is active, proposed, stale or retired. `topics` lists the commonest.';

grant execute on function jarvis.has_standing, api.page_memories to jarvis_reader;

-- migrations/current/pages/memory.sql
-- The first hundred nodes at the other end of a node's edges, each with the relations to it.
create or replace function jarvis.linked(node bigint, is_inbound boolean) returns jsonb
language plpgsql stable set plan_cache_mode = force_custom_plan as $$
begin
    return (
        with other as materialized (
            select case when is_inbound then from_id else to_id end as id,
                array_agg(distinct relation) as relations, bool_and(relation = 'mentions') as is_weak
            from jarvis.edges
            where from_id <> to_id
                and ((is_inbound and to_id = node) or (not is_inbound and from_id = node))
            group by 1
        ),
        first as materialized (select * from other order by is_weak, id limit 100)
        select jsonb_build_object('total', (select count(*) from other), 'nodes', array(
            select cards.card || jsonb_build_object(
                'relations', case when is_weak then relations
                    else array_remove(relations, 'mentions') end)
            from first
            inner join jarvis.cards(array(select id from first)) as cards on first.id = cards.node_id
            order by is_weak, cards.card ->> 'path', first.id)));
end;
$$;

create or replace function api.page_memory(project text, target text, as_of text default null)
returns jsonb
language plpgsql stable set jit = off as $$
declare
    node constant bigint := jarvis.find(project, target, or_past => true);
    moment timestamptz := jarvis.moment('The date', as_of, '23:59:59.999999');
    memory jarvis.memories;
    revision jarvis.revisions;
    shown jsonb;
begin
    select * into memory from jarvis.memories where id = node;
    select * into revision from jarvis.revisions
    where memory_id = node and change <> 'deleted' order by id desc limit 1;
    if memory.deleted and moment is null then
        shown := jarvis.past_card(revision, null, null) || jsonb_build_object(
            'body', jarvis.body_of(revision), 'commit', revision.commit_id,
            'author', revision.author, 'at', revision.changed_at, 'links', '[]'::jsonb);
    else
        shown := api.show(project, 'id:' || node, moment);
    end if;
    return jsonb_build_object(
        'memory', jarvis.with_whereabouts(jsonb_build_array(shown)) -> 0,
        'deleted', coalesce(memory.deleted, false),
        'revisions', (select count(*) from jarvis.revisions where memory_id = node),
        'first_at', (select min(changed_at) from jarvis.revisions where memory_id = node),
        'successors', array(
            select card from jarvis.cards(array(select jarvis.successors(node)))
            where node_id <> node order by jarvis.is_retired(card ->> 'status'), node_id),
        'targets', (
            select coalesce(jsonb_object_agg(link.target, link.target_id), '{}')
            from jarvis.links as link where link.memory_id = node and link.target_id is not null),
        'outbound', jarvis.linked(node, false),
        'inbound', jarvis.linked(node, true),
        'citations', case when not memory.deleted
            then jsonb_array_length(api.citing_code(project, 'id:' || node)) else 0 end,
        'use', (
            select jsonb_build_object(
                'delivered', coalesce(sum(delivered), 0), 'read', coalesce(sum(read), 0),
                'guarded', coalesce(sum(guarded), 0))
            from jarvis.uses where memory_id = node and hour >= now() - interval '30 days'));
end;
$$;
comment on function api.page_memory is
'What `show` gives, now or on the date `as_of`, with today''s successors, links both ways, the number '
'of lines that cite it, and its use in 30 days. `targets` has the id that each link leads to. A '
'deleted memory has its last text.';

grant execute on function jarvis.linked, api.page_memory to jarvis_reader;

-- migrations/current/pages/overview.sql
-- The last five commits that changed a memory, each with three of its revisions, hard rules first.
-- A folder has no commits, so there the revisions of one moment stand for one.
create or replace function jarvis.latest_commits(project bigint) returns jsonb
language plpgsql stable set plan_cache_mode = force_custom_plan as $$
declare
    since constant timestamptz := (
        select min(changed_at) from (
            select distinct changed_at from jarvis.revisions where project_id = project
            order by changed_at desc limit 5) as latest);
begin
    return to_jsonb(array(
        select jsonb_build_object(
            'author', author, 'commit', commit_id, 'at', changed_at, 'total', total,
            'changes', array(
                select jarvis.change_card(r) from jarvis.revisions as r where r.id = any(shown)
                order by array_position(shown, r.id)))
        from (
            select author, commit_id, changed_at, count(*) as total, max(id) as last,
                (array_agg(id order by tier <> 'hard', id))[:3] as shown
            from jarvis.revisions where project_id = project and changed_at >= since
            group by author, commit_id, changed_at
            order by changed_at desc, last desc limit 5) as commits
        order by changed_at desc, last desc));
end;
$$;

create or replace function api.page_overview(project text) returns jsonb
language plpgsql stable set jit = off as $$
declare
    home constant jarvis.projects := jarvis.project(project);
    in_force constant bigint[] := jarvis.rule_ids(home);
    listed constant bigint[] := in_force[:30];
    fitted record;
begin
    select * into fitted from jarvis.rules_page(home, null, '{}');
    return jsonb_build_object(
        'rules', array(
            select cards.card || jsonb_build_object(
                'has_guards', (select guards <> '{}' from jarvis.memories where id = node_id),
                'fit', case when node_id = any(fitted.left_out) then 'left_out'
                    when node_id = any(fitted.shortened) then 'shortened' else 'whole' end)
            from unnest(listed) with ordinality as rule (node_id, place)
            inner join jarvis.cards(listed) as cards using (node_id)
            order by rule.place),
        'startup', jsonb_build_object(
            'rules', fitted.rules, 'shortened', cardinality(fitted.shortened),
            'left_out', cardinality(fitted.left_out), 'room', fitted.room,
            'bytes', jarvis.wire_size(jarvis.sections_text(fitted.sections))),
        'findings', api.page_findings(project, max_results => 4),
        'commits', jarvis.latest_commits(home.id),
        'agents', api.agents(project));
end;
$$;
comment on function api.page_overview is
'The first 30 hard rules and how they fit at startup, the first findings, the latest commits, and '
'the agents at work.';

grant execute on function jarvis.latest_commits, api.page_overview to jarvis_reader;

-- migrations/current/pages/use.sql
create or replace function api.page_use(
    project text,
    days integer default 30,
    list text default 'delivered',
    skip integer default 0,
    max_results integer default 25
) returns jsonb
language plpgsql stable set jit = off set timezone = 'UTC' as $$
declare
    home constant jarvis.projects := jarvis.project(project);
    start constant timestamptz := current_date - (least(greatest(days, 1), 366) - 1);
    wanted constant text := jarvis.one_of('list', list, array['delivered', 'guards', 'unused']);
begin
    return jarvis.session_sizes(home.id, start) || jsonb_build_object('days', array(
        select jsonb_build_object(
            'day', day::date, 'delivered', coalesce(used.delivered, 0),
            'read', coalesce(used.read, 0), 'guarded', coalesce(used.guarded, 0))
        from generate_series(start, now(), interval '1 day') as day
        left join (
            select date_trunc('day', hour) as day, sum(delivered) as delivered, sum(read) as read,
                sum(guarded) as guarded
            from jarvis.counted_uses(home, start) group by 1) as used using (day)
        order by day
    )) || (
        with counted as materialized (
            select *, delivered + read > 0 as is_delivered,
                guarded > 0 or (has_guards and not retired) as is_guard,
                delivered + read + guarded = 0 and not retired as is_unused
            from jarvis.use_counts(home, start)
        )
        select jsonb_build_object(
            'totals', jsonb_build_object(
                'delivered', count(*) filter (where is_delivered),
                'guards', count(*) filter (where is_guard),
                'unused', count(*) filter (where is_unused)),
            'idle_guards', count(*) filter (where is_guard and guarded = 0),
            'most', coalesce(max(case when wanted = 'guards' then guarded else delivered + read end), 0),
            'memories', array(
                select jsonb_build_object(
                    'id', id, 'path', path, 'title', title, 'tier', tier, 'retired', retired,
                    'delivered', delivered, 'read', read, 'guarded', guarded)
                from counted
                where case wanted when 'delivered' then is_delivered when 'guards' then is_guard
                    else is_unused end
                order by case when wanted = 'guards' then guarded else delivered + read end desc,
                    array_position(jarvis.tiers(), tier), path collate "C"
                offset skip limit max_results))
        from counted);
end;
$$;
comment on function api.page_use is
'The uses on each of the last `days` days, and a part of one `list`: the memories that were '
'`delivered` or read, the rules with `guards`, or the live memories that are `unused`.';

grant execute on function api.page_use to jarvis_reader;

-- migrations/current/usage/stats.sql
-- A project's own memories count their uses in every project, so that a global rule does not look
-- unused at home. Other projects' memories count only their uses in this one.
create or replace function jarvis.counted_uses(home jarvis.projects, start timestamptz)
returns setof jarvis.uses
language sql stable
begin atomic
    select counted from jarvis.uses as counted
    where
        counted.hour >= start and (counted.project_id = (home).id or counted.source_id in (
            select source.id from jarvis.sources as source
            where source.project_id = (home).id
        ));
end;

-- One row for each memory that is in the project's reach, or that was used there.
create or replace function jarvis.use_counts(home jarvis.projects, start timestamptz)
returns table (
    id bigint, is_foreign boolean, path text, title text, tier text, retired boolean,
    has_guards boolean, delivered numeric, read numeric, guarded numeric
)
language plpgsql stable set jit = off set enable_nestloop = off as $$
#variable_conflict use_column
declare
    retired_ids constant bigint[] := jarvis.retired_ids();
    binding constant bigint[] := jarvis.rule_ids(home);
    in_reach constant bigint[] := jarvis.scope(home.name, false);
begin
    return query
    select m.id, m.project_id <> home.id,
        case when m.project_id = home.id then m.path
            else format('@%s/%s', owner.name, m.path) end collate "default",
        m.title, m.tier, m.id in (select unnest(retired_ids)), m.guards <> '{}',
        coalesce(used.delivered, 0), coalesce(used.read, 0), coalesce(used.guarded, 0)
    from jarvis.memories as m
    inner join jarvis.projects as owner on m.project_id = owner.id
    left join (
        select memory_id, sum(delivered) as delivered, sum(read) as read, sum(guarded) as guarded
        from jarvis.counted_uses(home, start) group by memory_id) as used on m.id = used.memory_id
    where m.workspace_id = home.workspace_id and not m.deleted
        and (m.project_id = any(in_reach) or m.id = any(binding) or used.memory_id is not null);
end;
$$;

create or replace function jarvis.session_sizes(project bigint, start timestamptz) returns jsonb
language sql stable
begin atomic
    select
        jsonb_build_object(
            'sessions', count(*), 'bytes_per_session', coalesce(round(avg(sized.bytes)), 0),
            'most_bytes', coalesce(max(sized.bytes), 0)
        )
    from (
        select sum(bytes) as bytes from jarvis.session_bytes
        where project_id = project and hour >= start
        group by session
    ) as sized;
end;

create or replace function api.stats(project text, since timestamptz default null) returns jsonb
language plpgsql stable as $$
declare
    home constant jarvis.projects := jarvis.project(project);
    start constant timestamptz :=
        date_trunc('hour', coalesce(since, now() - interval '30 days'), 'UTC');
begin
    return jarvis.session_sizes(home.id, start) || jsonb_build_object('since', start, 'memories', (
        select coalesce(jsonb_agg(to_jsonb(counted) - array['id', 'is_foreign', 'has_guards']
            order by guarded desc, read desc, delivered desc, is_foreign, path collate "C"), '[]')
        from jarvis.use_counts(home, start) as counted));
end;
$$;
grant execute on function jarvis.counted_uses, jarvis.use_counts, jarvis.session_sizes, api.stats
to jarvis_reader;

-- END copied from migrations/current/.

-- A server reads with one credential for many people. A private handoff is the viewer's to see, and
-- not that of whoever holds the credential.
alter policy private on jarvis.handoffs
using (shared or person = (select jarvis.viewing_person()));

alter policy private on jarvis.handoff_items
using (exists (
    select 1 from jarvis.handoffs as handoff
    where
        handoff.id = handoff_id
        and (not private or handoff.person = (select jarvis.viewing_person()))
));
