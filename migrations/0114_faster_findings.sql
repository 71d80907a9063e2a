-- The overview, the findings and the graph stay fast when thousands of memories are stale.

drop function jarvis.explanation(bigint[]);
drop function jarvis.highlights(bigint, integer);

-- Each of these checks read a whole table to find a few rows.
create index memories_unread_status on jarvis.memories (project_id) where unread_status is not null;
create index memories_to_verify on jarvis.memories (project_id) where verify_every is not null;
create index edges_contradicting on jarvis.edges (workspace_id) where relation = 'contradicts';
create index links_ambiguous on jarvis.links (workspace_id) where cardinality(matches) > 1;

-- BEGIN copied from migrations/current/. `make migration` rewrites this part.

-- migrations/current/findings/cites_retired.sql
-- Whether a node is one of the cited node's successors, or links to one.
create or replace function jarvis.cites_a_successor(citing bigint, cited bigint) returns boolean
language plpgsql stable as $$
declare
    later constant bigint[] := array(select jarvis.successors(cited));
begin
    return citing = any(later)
        or exists (select from jarvis.edges where from_id = citing and to_id = any(later));
end;
$$;

-- Finds live nodes that link to a retired one, and not to its successor as well. Premises are left
-- to stale_premise, which reports them as errors. DISTINCT ON has the project and the name, so that
-- a filter on them applies before the costly tests.
create or replace view jarvis.cites_retired with (security_invoker = true) as
select distinct on (edge.from_id, edge.to_id, node.project_id, node.name)
    node.workspace_id,
    node.project_id,
    'warning' as severity,
    node.name as subject,
    (
        select min(link.line) from jarvis.links as link
        where link.memory_id = node.id and link.target_id = edge.to_id
    ) as line,
    format(
        'links to %s, which %s',
        jarvis.label(edge.to_id, node.project_id), jarvis.fate(edge.to_id, node.project_id)
    ) as detail,
    'Link to what is in force now, unless the history is the point.' as remedy
from jarvis.citations(jarvis.retired_ids()) as edge
cross join lateral jarvis.node(edge.from_id) as node
where
    node.id not in (select unnest(jarvis.retired_ids()))
    and not jarvis.cites_as_history(node.id, edge.to_id)
    and not jarvis.cites_a_successor(node.id, edge.to_id)
order by edge.from_id, edge.to_id, node.project_id, node.name;

-- migrations/current/findings/duplicate_node.sql
-- Finds live nodes that share a title or an alias. An import does not merge them if they are two
-- files, are of two kinds, or came to share the alias later. Files that are only called
-- by their stems, such as Cart/total.md and Order/total.md, are told apart by their folders.
create or replace view jarvis.duplicate_node with (security_invoker = true) as
-- Counting needs no sort, and leaves few names to look at.
with repeated as materialized (
    select project_id, key from jarvis.names
    where form in (4, 6)
    group by project_id, key
    having count(*) > 1
),

namesakes as materialized (
    select array_agg(distinct named.node_id) as ids, min(named.name) as name
    from repeated
    cross join
        lateral (
            select * from jarvis.names
            where key = repeated.key and project_id = repeated.project_id
            order by node_id
        ) as named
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
cross join lateral jarvis.node(later.id) as node
cross join lateral jarvis.node(namesakes.ids[1]) as earlier
where
    not (
        strpos('/' || node.name, '/' || node.title || '.md') > 0
        and strpos('/' || earlier.name, '/' || earlier.title || '.md') > 0
    )
order by node.id, earlier.id;

-- migrations/current/findings/startup_overflow.sql
create or replace function jarvis.overflow_findings(
    project bigint, shortened bigint[], left_out bigint[]
) returns table (severity text, subject text, detail text, remedy text)
language sql stable
begin atomic
    select
        'warning' as severity,
        jarvis.label(rule.id, project) as subject,
        case
            when rule.id = any(left_out) then 'does not fit into what an agent reads at startup'
            else 'is shortened to its description at startup'
        end as detail,
        'Shorten the hard rules, or make some of them `tier: medium`.' as remedy
    from unnest(left_out || shortened) as rule (id);
end;

create or replace view jarvis.startup_overflow with (security_invoker = true) as
select
    project.workspace_id,
    project.id as project_id,
    found.severity,
    found.subject,
    null::integer as line,
    found.detail,
    found.remedy
from jarvis.projects as project
cross join lateral jarvis.rules_page(project, null, '{}') as fitted
cross join lateral jarvis.overflow_findings(project.id, fitted.shortened, fitted.left_out) as found;

grant execute on function jarvis.overflow_findings to jarvis_reader;

-- migrations/current/graph/cards.sql
-- Says what happened to a retired node, such as "was reversed by a.md". If its successor is retired
-- too, the text also names what is in force now.
create or replace function jarvis.fate(node bigint, seen_from bigint) returns text
language plpgsql stable set plan_cache_mode = force_generic_plan as $$
declare
    direct constant bigint[] := array(
        select distinct successor_id from jarvis.successions where node_id = node);
begin
    return concat(
        'was ', jarvis.retired_as(node),
        ' by ' || (
            select string_agg(jarvis.label(id, seen_from), ' and ' order by id)
            from unnest(direct[:3]) as id),
        ' (now ' || (
            select jarvis.label(id, seen_from) from jarvis.successors(node) as id
            where id <> all(direct) and jarvis.retired_as(id) is null
                -- Tested first, and spares most calls the walk.
                and exists (
                    select from jarvis.edges where to_id = any(direct) and retires_as is not null)
            limit 1) || ')');
end;
$$;

create or replace function jarvis.stale_warning(cause bigint, seen_from bigint) returns text
language sql stable
return format(
    'Rests on %s, which %s.', jarvis.label(cause, seen_from), jarvis.fate(cause, seen_from)
);

-- Returns the card of each node. The key `warning` says in a sentence why the node is retired or
-- stale, or else that the code has moved on from it.
create or replace function jarvis.cards(ids bigint[]) returns table (node_id bigint, card jsonb)
language plpgsql stable set jit = off as $$
declare
    of_code constant jsonb := jarvis.code_warnings(ids);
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
        select cause_id, project_id, jarvis.stale_warning(cause_id, project_id) as warning
        from judged where cause_id is not null group by cause_id, project_id
    )
    select judged.node_id,
        jsonb_build_object(
            'id', judged.node_id, 'project', project.name, 'kind', judged.kind,
            'title', judged.title, 'status', judged.status, 'stale', judged.cause_id is not null,
            'warning', case when jarvis.is_retired(judged.status)
                then format('This %s.', jarvis.fate(judged.node_id, judged.project_id))
                else coalesce(causes.warning, of_code ->> judged.node_id::text) end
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

grant execute on function jarvis.label, jarvis.fate, jarvis.stale_warning, jarvis.cards
to jarvis_reader;

-- migrations/current/graph/view.sql
-- Returns the nodes that the file holds beside those of its picture. A direction or a depth asks
-- for a part of the graph. A file about one memory holds no private memory that it does not draw.
create or replace function jarvis.beyond_picture(
    project text, root bigint, direction text, depth integer
) returns bigint[]
language plpgsql stable as $$
declare
    home constant bigint := (jarvis.project(project)).id;
    via constant jsonb := (select jsonb_object_agg(node_id, via_id) from jarvis.stale_nodes());
    ids bigint[];
begin
    if root is not null and (direction <> 'around' or depth is not null) then
        ids := array(select node_id from jarvis.walk(root, direction, depth, null));
    else
        ids := array(select id from jarvis.nodes where project_id = home);
        ids := ids || array(select distinct to_id from jarvis.edges where from_id = any(ids));
    end if;
    return array(
        select unnest(ids) union select jarvis.explanation(ids, via)
        except
        select memory.id from jarvis.memories as memory
        inner join jarvis.sources as source on memory.source_id = source.id
        where root is not null and not source.shared);
end;
$$;

-- migrations/current/graph/walks.sql
-- Returns the nodes that explain these nodes' warnings: those on the way to a retired premise, and
-- the successors of the retired ones. `via` maps each stale node to its `via_id`.
create or replace function jarvis.explanation(ids bigint[], via jsonb) returns setof bigint
language plpgsql stable as $$
begin
    return query
    with recursive way (id) as (
        select unnest(ids)
        union
        select (via -> way.id::text)::bigint from way where via ? way.id::text
    )
    select id from way
    union
    select successor_id from jarvis.successions where node_id = any(array(select id from way));
end;
$$;

-- Returns up to `enough` of a project's nodes in the order of their interest: retired nodes and
-- their successors, then stale nodes, then those with the most edges.
create or replace function jarvis.highlights(project bigint, stale bigint[], enough integer)
returns bigint[]
language plpgsql stable as $$
declare
    retired constant bigint[] := jarvis.retired_ids();
begin
    return array(
        -- Edges are counted only for the nodes that may still be among the first.
        select id from (
            select node.id, shaken.place, node.id in (
                select unnest(retired) union select successor_id from jarvis.successions) as leads
            from jarvis.nodes as node
            left join unnest(stale) with ordinality as shaken (id, place) on node.id = shaken.id
            where node.project_id = project
            order by leads desc, shaken.place nulls last
            fetch first (enough) rows with ties) as node
        order by leads desc, place nulls last,
            (select count(*) from jarvis.edges where to_id = node.id)
                + (select count(*) from jarvis.edges where from_id = node.id) desc,
            id
        limit enough);
end;
$$;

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
    stale bigint[];
    via jsonb;
    depths jsonb;
    wanted bigint[];
    ids bigint[];
    edges jsonb[];
begin
    direction := jarvis.one_of('direction', direction, array['around', 'why', 'impact']);
    select array_agg(node_id), jsonb_object_agg(node_id, via_id) into stale, via
    from jarvis.stale_nodes();
    if root is null then
        wanted := jarvis.highlights((jarvis.project(project)).id, stale, most + 1);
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
            array_remove(array[root], null)
            || array(select jarvis.explanation(array[root], via) where root is not null)
            || wanted || array(select jarvis.explanation(wanted[:most], via))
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
grant execute on function
jarvis.walk, jarvis.tree, jarvis.explanation, jarvis.highlights, api.why, api.impact, api.graph
to jarvis_reader;

-- migrations/current/pages/findings.sql
-- Those of these nodes that are in the projects. They may be thousands, so it is a hash join.
create or replace function jarvis.subjects_among(ids bigint[], projects bigint[])
returns table (node_id bigint, project_id bigint, subject text)
language plpgsql stable set enable_nestloop = off as $$
begin
    return query
    select node.id, node.project_id, node.name from jarvis.nodes as node
    where ids <> '{}' and node.project_id = any(projects) and node.id in (select unnest(ids));
end;
$$;

-- Counts every finding, but words only those stale premises that are on the page, as thousands may
-- be stale. `shortened` and `left_out` are from jarvis.rules_page, which the overview needs too.
-- The plan is generic because planning all the checks takes as long as running most of them.
create or replace function jarvis.findings_page(
    home jarvis.projects, shortened bigint[], left_out bigint[], wanted text, skip integer,
    most integer
) returns jsonb
language plpgsql stable set jit = off set plan_cache_mode = force_generic_plan as $$
declare
    projects constant bigint[] := jarvis.answering_for(home.name, false);
    accepting constant bigint[] := array(
        select project_id from jarvis.sources where project_id = any(projects) and accept <> '{}');
begin
    return (
        with found as materialized (
            select * from (
                select check_name, project_id, severity, subject, line, detail, remedy,
                    null::bigint as stale_id
                from jarvis.findings
                where project_id = any(projects) and check_name <> 'stale_premise'
                    and (check_name <> 'startup_overflow' or project_id <> home.id)
                union all
                select 'startup_overflow', home.id, severity, subject, null, detail, remedy, null
                from jarvis.overflow_findings(home.id, shortened, left_out)
                union all
                select 'stale_premise', project_id, 'error', subject, null, null, null, node_id
                from jarvis.subjects_among(jarvis.with_standing(projects, 'stale'), projects)) as each
            where not (
                project_id = any(accepting) and jarvis.is_accepted(project_id, check_name, subject))
        ),
        -- A subject's findings are ordered by their words, so it is taken with all of them.
        near as materialized (
            select * from (
                select *, rank() over sorted as first, count(*) over sorted as last
                from found where check_name = coalesce(wanted, check_name)
                window sorted as (order by severity, check_name, project_id, subject collate "C")
            ) as ranked
            where last > skip and first <= skip::bigint + most
        ),
        worded as (
            select first, check_name, project_id, severity, subject, line, detail, remedy
            from near where stale_id is null
            union all
            select first, check_name, project_id, severity, subject, line, detail, remedy
            from jarvis.stale_findings(array(select stale_id from near where stale_id is not null))
            inner join (
                select distinct first, check_name, project_id, subject from near
                where stale_id is not null) as stale using (project_id, subject)
        ),
        page as materialized (
            select * from (
                select *, first - 1 + row_number() over (partition by first order by line, detail)
                    as place
                from worded) as placed
            where place > skip and place <= skip::bigint + most
        ),
        -- Some subjects are files that are not memories, so they have no node.
        named as materialized (
            select distinct on (node.project_id, node.name)
                node.project_id, node.name as subject, node.id, node.title
            from jarvis.nodes as node
            where node.name in (select subject from page) and node.project_id = any(projects)
            order by node.project_id, node.name, node.id
        )
        select jsonb_build_object(
            'total', (select count(*) from found where check_name = coalesce(wanted, check_name)),
            'checks', array(
                select jsonb_build_object('check', check_name, 'severity', severity, 'count', count(*))
                from found group by severity, check_name order by severity, check_name),
            'findings', array(
                select jsonb_build_object(
                    'check', check_name, 'severity', severity, 'subject', subject, 'line', line,
                    'project', (select p.name from jarvis.projects as p where p.id = project_id),
                    'detail', detail, 'remedy', remedy, 'id', named.id, 'title', named.title)
                from page left join named using (project_id, subject) order by place)));
end;
$$;

create or replace function api.page_findings(
    project text, name text default null, skip integer default 0, max_results integer default 25
) returns jsonb
language plpgsql stable set jit = off as $$
declare
    home constant jarvis.projects := jarvis.project(project);
    wanted constant text := jarvis.one_of('check', name, jarvis.check_names());
begin
    return (
        select jarvis.findings_page(home, shortened, left_out, wanted, skip, max_results)
        from jarvis.rules_page(home, null, '{}'));
end;
$$;
-- The checks that cannot be about this memory are not run.
create or replace function api.page_memory_findings(project text, target text) returns jsonb
language plpgsql stable set jit = off set plan_cache_mode = force_generic_plan as $$
declare
    node constant jarvis.nodes := jarvis.node(jarvis.find(project, target));
    is_hard constant boolean := exists (select from jarvis.memories where id = node.id and tier = 'hard');
begin
    return to_jsonb(array(
        select jsonb_build_object(
            'check', check_name, 'severity', severity, 'subject', subject, 'line', line,
            'project', (select p.name from jarvis.projects as p where p.id = project_id),
            'detail', detail, 'remedy', remedy)
        from (
            select * from jarvis.findings
            where project_id = node.project_id and subject = node.name
                and check_name not in ('stale_premise', 'code_cites_retired', 'code_cites_nothing')
                and (check_name <> 'startup_overflow' or is_hard)
            union all
            select 'stale_premise', * from jarvis.stale_findings(array[node.id])) as found
        where not jarvis.is_accepted(project_id, check_name, subject)
        order by severity, check_name, line, detail));
end;
$$;
comment on function api.page_memory_findings is 'What `check` finds about one memory.';

grant execute on function
jarvis.subjects_among, jarvis.findings_page, api.page_findings, api.page_memory_findings
to jarvis_reader;

-- migrations/current/pages/memory.sql
create or replace function jarvis.is_private(memory bigint) returns boolean
language plpgsql stable as $$
begin
    return exists (
        select from jarvis.sources
        where id = (select source_id from jarvis.memories where id = memory) and not shared);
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
        'private', jarvis.is_private(node),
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
grant execute on function jarvis.is_private, jarvis.linked, api.page_memory to jarvis_reader;

-- migrations/current/pages/overview.sql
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
                'private', jarvis.is_private(node_id),
                'fit', case when node_id = any(fitted.left_out) then 'left_out'
                    when node_id = any(fitted.shortened) then 'shortened' else 'whole' end)
            from unnest(listed) with ordinality as rule (node_id, place)
            inner join jarvis.cards(listed) as cards using (node_id)
            order by rule.place),
        'startup', jsonb_build_object(
            'rules', fitted.rules, 'shortened', cardinality(fitted.shortened),
            'left_out', cardinality(fitted.left_out), 'room', fitted.room,
            'places', greatest(25 - fitted.rules, 0),
            'bytes', jarvis.wire_size(jarvis.sections_text(fitted.sections))),
        'findings', jarvis.findings_page(home, fitted.shortened, fitted.left_out, null, 0, 4),
        'commits', jarvis.latest_commits(home.id),
        'agents', api.agents(project));
end;
$$;

-- migrations/current/startup/rules.sql
-- Fits up to 25 rules into `room` bytes. The longest rules are shortened to their descriptions
-- first. If that is not enough, the descriptions are clipped, and only then are the last rules left
-- out.
create or replace function jarvis.fit_rules(project jarvis.projects, ids bigint[], room integer)
returns table (sections jsonb, shortened bigint[])
language plpgsql stable as $$
declare
    controls constant text := '[\u0001-\u0008\u000e-\u001f]';
    stale bigint[];
    warnings jsonb;
begin
    select coalesce(array_agg(id), '{}'), jsonb_object_agg(id, warning) into stale, warnings
    from (
        select array_agg(node_id) as alike, jarvis.stale_warning(cause_id, home) as warning
        from (
            select *, (select project_id from jarvis.nodes where id = node_id) as home
            from jarvis.standing(ids[:25]) where cause_id is not null) as judged
        group by cause_id, home) as causes, unnest(alike) as id;
    return query
    with rule as materialized (
        select loaded.place,
            format(e'\n## %s (%s)\n%s', jarvis.clip(regexp_replace(m.title, '\s+', ' ', 'g'), 160),
                case when m.project_id = project.id then m.path else jarvis.label(m.id, project.id) end,
                'Warning, stale: ' || (warnings ->> m.id::text) || e'\n') as heading,
            m.description, m.title, m.body,
            case when m.project_id = project.id and m.id <> all(stale)
                then jsonb_build_object('path', m.path, 'blob', m.blob)
                else jsonb_build_object('label', jarvis.label(m.id, project.id)) end as file
        from unnest(ids[:25]) with ordinality as loaded (id, place)
        cross join lateral (
            -- Hooks remove control characters, which would take six bytes of the room each.
            select id, project_id, path, blob,
                regexp_replace(title, controls, '', 'g') as title,
                regexp_replace(description, controls, '', 'g') as description,
                regexp_replace(body, controls, '', 'g') as body
            from jarvis.memories where id = loaded.id limit 1) as m
    ),
    worded as materialized (
        select rule.place, rule.heading, rule.description,
            -- The description is left out if the body has it or it equals the title. Below, a
            -- heading that repeats the title is taken off the body.
            concat_ws(e'\n',
                case when strpos(
                    jarvis.unformatted(prose.body),
                    jarvis.unformatted(replace(rule.description, '…', ''))) = 0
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
    sized as materialized (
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
    select
        coalesce(jsonb_agg(
            rule.file || jsonb_build_object(
                'kind', 'rule', 'text', case when is_whole then long else short end)
            order by place), '[]'),
        coalesce(array_agg(ids[place]) filter (where not is_whole), '{}')
    from chosen inner join rule using (place);
end;
$$;

-- END copied from migrations/current/.
