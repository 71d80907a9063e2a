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
-- to stale_premise, which reports them as errors.
create or replace view jarvis.cites_retired with (security_invoker = true) as
select distinct on (edge.from_id, edge.to_id)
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
order by edge.from_id, edge.to_id;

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
-- The stale nodes of these projects, without their causes, which take far longer to work out.
create or replace function jarvis.stale_subjects(projects bigint[])
returns table (node_id bigint, project_id bigint, subject text)
language plpgsql stable set enable_nestloop = off as $$
declare
    stale constant bigint[] := jarvis.with_standing(projects, 'stale');
begin
    if stale <> '{}' then
        return query
        select node.id, node.project_id, node.name from jarvis.nodes as node
        where node.project_id = any(projects) and node.id in (select unnest(stale));
    end if;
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
                from jarvis.stale_subjects(projects)) as each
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
                and check_name <> 'stale_premise' and (check_name <> 'startup_overflow' or is_hard)
            union all
            select 'stale_premise', * from jarvis.stale_findings(array[node.id])) as found
        where not jarvis.is_accepted(project_id, check_name, subject)
        order by severity, check_name, line, detail));
end;
$$;
comment on function api.page_memory_findings is 'What `check` finds about one memory.';

grant execute on function
jarvis.stale_subjects, jarvis.findings_page, api.page_findings, api.page_memory_findings
to jarvis_reader;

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

-- END copied from migrations/current/.
