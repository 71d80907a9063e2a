-- BEGIN copied from migrations/current/. `make migration` rewrites this part.

-- migrations/current/findings/findings.sql
-- The findings of these projects that `[accept]` does not cover, of one check or of all.
create or replace function jarvis.open_findings(projects bigint[], wanted text)
returns setof jarvis.findings
language plpgsql stable set jit = off as $$
declare
    accepting constant bigint[] := array(
        select project_id from jarvis.sources where project_id = any(projects) and accept <> '{}');
begin
    return query
    select * from jarvis.findings as f
    where f.project_id = any(projects) and (wanted is null or f.check_name = wanted)
        and not (
            f.project_id = any(accepting)
            and jarvis.is_accepted(f.project_id, f.check_name, f.subject));
end;
$$;

create or replace function api.check(
    project text default null,
    name text default null,
    all_projects boolean default false,
    max_results integer default null
) returns jsonb
language plpgsql stable set jit = off as $$
#variable_conflict use_variable
declare
    projects constant bigint[] := jarvis.answering_for(project, all_projects);
begin
    if name is not null then
        name := jarvis.one_of('check', name, jarvis.check_names());
    end if;
    return to_jsonb(array(
        select jsonb_build_object(
            'check', f.check_name, 'severity', f.severity,
            'project', (select p.name from jarvis.projects as p where p.id = f.project_id),
            'subject', f.subject, 'line', f.line, 'detail', f.detail, 'remedy', f.remedy)
        from jarvis.open_findings(projects, name) as f
        order by f.severity, f.check_name, f.project_id, f.subject collate "C", f.line, f.detail
        limit max_results));
end;
$$;
grant execute on function jarvis.check_names, jarvis.open_findings, api.check to jarvis_reader;

-- migrations/current/findings/stale_premise.sql
-- The findings about the nodes `among`, or about all if that is null.
create or replace function jarvis.stale_findings(among bigint[])
returns table (
    workspace_id integer, project_id bigint, severity text, subject text, line integer,
    detail text, remedy text
)
language sql stable
begin atomic
    with stale as materialized (
        select found.via_id, found.cause_id, node.id, node.workspace_id, node.project_id, node.name
        from (
            select node_id, via_id, cause_id from jarvis.stale_nodes()
            where among is null
            union all
            select node_id, via_id, cause_id from jarvis.stale_among(among)
            where among is not null
        ) as found
        cross join lateral (
            select * from jarvis.nodes
            where id = found.node_id
            order by id limit 1
        ) as node
    ),

    -- Many nodes share a cause, which is put into words once.
    cause as materialized (
        select
            cause_id,
            project_id,
            format(
                'rests on %s, which %s',
                jarvis.label(cause_id, project_id), jarvis.fate(cause_id, project_id)
            ) as story
        from stale
        group by cause_id, project_id
    )

    select
        stale.workspace_id,
        stale.project_id,
        'error' as severity,
        stale.name as subject,
        (
            select min(link.line) from jarvis.links as link
            where link.memory_id = stale.id and link.target_id = stale.via_id
        ) as line,
        case
            when stale.via_id = stale.cause_id then cause.story
            -- Calling jarvis.label for each of thousands of nodes would take most of the time.
            else format('through %s, %s', coalesce((
                select via.name from jarvis.nodes as via
                where via.id = stale.via_id and via.project_id + 0 = stale.project_id
            ), jarvis.label(stale.via_id, stale.project_id)), cause.story)
        end as detail,
        case
            when stale.via_id = stale.cause_id
                then 'If it still holds, point it at what is in force now. If not, retire it.'
            else 'Mend what it rests on, then see whether it still holds.'
        end as remedy
    from stale
    inner join cause
        on stale.cause_id = cause.cause_id and stale.project_id = cause.project_id;
end;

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
            array_remove(array[root], null)
            || array(select jarvis.explanation(array[root]) where root is not null)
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

-- migrations/current/pages/changes.sql
-- Under row security, planning the card's statements takes far longer than running them.
create or replace function jarvis.change_card(r jarvis.revisions) returns jsonb
language plpgsql stable set plan_cache_mode = force_generic_plan as $$
begin
    return jarvis.revision_card(r, 0) - 'lines'
        || jsonb_build_object('tier', r.tier, 'status', r.status);
end;
$$;

create or replace function api.page_changes(
    project text, target text default null, skip integer default 0, max_results integer default 25
) returns jsonb
language plpgsql stable as $$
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

-- migrations/current/pages/findings.sql
create or replace function api.page_findings(
    project text, name text default null, skip integer default 0, max_results integer default 25
) returns jsonb
language plpgsql stable set jit = off as $$
declare
    projects constant bigint[] := jarvis.answering_for(project, false);
    wanted constant text := jarvis.one_of('check', name, jarvis.check_names());
begin
    return (
        with found as materialized (select * from jarvis.open_findings(projects, null)),
        page as materialized (
            select *, row_number() over () as place from (
                select * from found where check_name = coalesce(wanted, check_name)
                order by severity, check_name, project_id, subject collate "C", line, detail
                offset skip limit max_results) as sorted
        ),
        -- Some subjects are files that are not memories, so they have no node.
        named as materialized (
            select distinct on (node.project_id, node.name)
                node.project_id, node.name as subject, node.id, node.title
            from jarvis.nodes as node
            where node.name = any(array(select subject from page)) and node.project_id = any(projects)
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

-- migrations/current/pages/memories.sql
-- The nodes that pass it. Asking jarvis.standing about each would take several times as long.
create or replace function jarvis.with_standing(projects bigint[], wanted text) returns bigint[]
language plpgsql stable strict as $$
declare
    retired constant bigint[] := jarvis.retired_ids();
    exempt constant bigint[] := jarvis.exempt_edges();
begin
    return case wanted
        when 'retired' then retired
        when 'stale' then array(
            select * from jarvis.resting_on(retired, exempt)
            except select unnest(retired))
        else array(
            select id from jarvis.nodes where project_id = any(projects) and status = wanted
            except select unnest(retired))
    end;
end;
$$;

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
language plpgsql stable set jit = off as $$
#variable_conflict use_variable
declare
    projects constant bigint[] := jarvis.scope(project, all_projects);
    -- A file with no topic has its name as one, so only those that memories share are listed.
    topics constant text[] := array(
        select m.topic from jarvis.memories as m
        where m.project_id = any(projects) and not m.deleted and m.topic <> ''
        group by m.topic having count(*) > 1 order by count(*) desc, m.topic limit 200);
    hits jsonb[];
    standing bigint[];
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
    standing := jarvis.with_standing(projects, status);
    ids := array(
        select m.id from jarvis.memories as m
        where m.project_id = any(projects) and not m.deleted
            and jarvis.passes(m.tier, m.type, m.topic, null, null, tier, type, topic, null, null)
            and (status is null or m.id in (select unnest(standing)))
        order by m.changed_at desc, m.path desc, m.id);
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
grant execute on function jarvis.has_standing, jarvis.with_standing, api.page_memories to jarvis_reader;

-- migrations/current/pages/memory.sql
-- The first hundred nodes at the other end of a node's edges, each with the relations to it.
create or replace function jarvis.linked(node bigint, is_inbound boolean) returns jsonb
language plpgsql stable as $$
begin
    return (
        with other as materialized (
            select id, array_agg(distinct relation) as relations,
                bool_and(relation = 'mentions') as is_weak
            from (
                select from_id, relation from jarvis.edges where is_inbound and to_id = node
                union all
                select to_id, relation from jarvis.edges where not is_inbound and from_id = node
            ) as edge (id, relation)
            where id <> node group by id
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

-- migrations/current/pages/overview.sql
-- The last five commits that changed a memory, each with three of its revisions, hard rules first.
-- A folder has no commits, so there the revisions of one moment stand for one.
create or replace function jarvis.latest_commits(project bigint) returns jsonb
language plpgsql stable as $$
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
            'places', greatest(25 - fitted.rules, 0),
            'bytes', jarvis.wire_size(jarvis.sections_text(fitted.sections))),
        'findings', api.page_findings(project, max_results => 4),
        'commits', jarvis.latest_commits(home.id),
        'agents', api.agents(project));
end;
$$;

-- END copied from migrations/current/.
