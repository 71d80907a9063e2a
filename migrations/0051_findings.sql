-- The detection views: one for each check, all with the same columns.

create view jarvis.stale_premise with (security_invoker = true) as
with stale as materialized (
    select found.via_id, found.cause_id, node.id, node.workspace_id, node.project_id, node.name
    from jarvis.stale_nodes() as found
    inner join jarvis.nodes as node on found.node_id = node.id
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
        else format('through %s, %s', jarvis.label(stale.via_id, stale.project_id), cause.story)
    end as detail,
    case
        when stale.via_id = stale.cause_id
            then 'If it still holds, point it at what is in force now. If not, retire it.'
        else 'Mend what it rests on, then see whether it still holds.'
    end as remedy
from stale
inner join cause on stale.cause_id = cause.cause_id and stale.project_id = cause.project_id;

create view jarvis.rejected_file with (security_invoker = true) as
with rejected as (
    select source.workspace_id, source.project_id, rejection.path, rejection.line, rejection.message
    from jarvis.rejections as rejection
    inner join jarvis.sources as source on rejection.source_id = source.id
    union all
    select workspace_id, project_id, path, line, problem from jarvis.definitions
    where problem is not null and project_id is not null
)

select
    workspace_id,
    project_id,
    'error' as severity,
    path collate "default" as subject,
    line,
    message as detail,
    'Mend the file. Until then its last good version, if it had one, stays in force.' as remedy
from rejected;

create view jarvis.supersession_cycle with (security_invoker = true) as
select distinct on (node.id)
    node.workspace_id,
    node.project_id,
    'error' as severity,
    node.name as subject,
    null::integer as line,
    case
        when edge.from_id = edge.to_id then format('%s itself', edge.relation)
        else format(
            '%s %s, which in the end replaces it, so neither is in force',
            edge.relation, jarvis.label(edge.to_id, node.project_id)
        )
    end as detail,
    'Decide which one holds, and remove the statement that retires it.' as remedy
from jarvis.edges as edge
inner join jarvis.nodes as node on edge.from_id = node.id
where
    edge.retires_as is not null and (
        edge.from_id = edge.to_id or (
            edge.to_id in (select jarvis.successors(edge.from_id))
            and edge.from_id in (select jarvis.successors(edge.to_id))
        )
    )
order by node.id, edge.to_id;

create view jarvis.contradiction with (security_invoker = true) as
select distinct on (least(node.id, other.id), greatest(node.id, other.id), node.project_id)
    node.workspace_id,
    node.project_id,
    'error' as severity,
    node.name as subject,
    (
        select min(link.line) from jarvis.links as link
        where link.memory_id = node.id and link.target_id = other.id
    ) as line,
    format(
        'contradicts %s, and both are active', jarvis.label(other.id, node.project_id)
    ) as detail,
    'Let one supersede the other, or reword them so that both can hold.' as remedy
from jarvis.edges as edge
inner join jarvis.nodes as node on edge.from_id = node.id
inner join jarvis.nodes as other on edge.to_id = other.id
where
    edge.relation = 'contradicts' and node.status = 'active' and other.status = 'active'
    and not array[node.id, other.id] && (select jarvis.retired_ids())
order by least(node.id, other.id), greatest(node.id, other.id), node.project_id, node.id;

-- These two are lookups that the planner cannot turn into joins: a spine that was just filled has
-- no statistics, and would scan every node for each edge.
create function jarvis.node(wanted bigint) returns setof jarvis.nodes
language plpgsql stable rows 1 as $$
begin
    return query select * from jarvis.nodes where id = wanted;
end;
$$;

create function jarvis.citations(cited bigint[]) returns setof jarvis.edges
language plpgsql stable as $$
begin
    return query select * from jarvis.edges
    where to_id = any(cited) and stated_by = from_id and not carries_premise and retires_as is null;
end;
$$;

-- A premise on a retired node is an error of its own, above.
create view jarvis.cites_retired with (security_invoker = true) as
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
    jarvis.retired_as(node.id) is null
    and node.id not in (select jarvis.successors(edge.to_id))
order by edge.from_id, edge.to_id;

-- A Markdown link to a page outside the source's folders is not meant to reach a memory.
create function jarvis.leaves_source(link jarvis.links, source jarvis.sources) returns boolean
language sql stable
begin atomic
    select
        (link).relation = 'mentions' and (link).target ~* '\.(md|mdc|html)$'
        and (link).path is not null and (
            starts_with((link).path, '../') or (
                (source).kind = 'git' and not exists (
                    select 1 from jsonb_array_elements_text((source).folders) as folder
                    where folder = '.' or starts_with((link).path, folder || '/')
                )
            )
        );
end;

create view jarvis.dangling_link with (security_invoker = true) as
select
    node.workspace_id,
    node.project_id,
    'warning' as severity,
    node.name as subject,
    link.line,
    format(
        'line %s links to "%s", %s', link.line, link.target,
        case
            when link.project_name is null then 'but nothing can be retired from another project'
            else 'which does not exist'
        end
    ) as detail,
    'Correct the link, or add that memory.' as remedy
from jarvis.links as link
inner join jarvis.nodes as node on link.memory_id = node.id
inner join jarvis.sources as source on link.source_id = source.id
where link.matches is null and not jarvis.leaves_source(link, source);

create view jarvis.ambiguous_link with (security_invoker = true) as
select
    node.workspace_id,
    node.project_id,
    'warning' as severity,
    node.name as subject,
    link.line,
    format('line %s links to "%s", which could be %s', link.line, link.target, (
        select string_agg(jarvis.label(id, node.project_id), ' or ' order by id)
        from unnest(link.matches[1:5]) as id
    )) as detail,
    'Link by path. Until then the link leads nowhere.' as remedy
from jarvis.links as link
inner join jarvis.nodes as node on link.memory_id = node.id
where cardinality(link.matches) > 1;

-- A memory is worth having on its own; an imported node is there to be connected.
create view jarvis.orphan_node with (security_invoker = true) as
select
    node.workspace_id,
    node.project_id,
    'warning' as severity,
    node.name as subject,
    null::integer as line,
    format('this %s has no edge', node.kind) as detail,
    'Link to it from a memory, or import it with "removed": true.' as remedy
from jarvis.nodes as node
where
    node.source_id is null
    and not exists (
        select 1 from jarvis.edges as edge
        where edge.from_id = node.id
    )
    and not exists (
        select 1 from jarvis.edges as edge
        where edge.to_id = node.id
    );

-- What the upserts must not merge: two files, two kinds, or two nodes that came to share an alias.
create view jarvis.duplicate_node with (security_invoker = true) as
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
order by node.id, earlier.id;

create view jarvis.verification_due with (security_invoker = true) as
select
    memory.workspace_id,
    memory.project_id,
    'warning' as severity,
    memory.path collate "default" as subject,
    null::integer as line,
    coalesce(
        'was last verified on ' || to_char(memory.verified, 'YYYY-MM-DD'), 'was never verified'
    ) || format(', and is due every %s days', memory.verify_every) as detail,
    format(
        'Check it against %s, then set `verified` to that day.', coalesce(memory.url, 'its source')
    ) as remedy
from jarvis.memories as memory
where
    not memory.deleted and memory.verify_every is not null
    and coalesce(memory.verified + memory.verify_every <= current_date, true)
    and jarvis.retired_as(memory.id) is null;

create view jarvis.startup_overflow with (security_invoker = true) as
select
    project.workspace_id,
    project.id as project_id,
    'warning' as severity,
    jarvis.label(rule.id, project.id) as subject,
    null::integer as line,
    case
        when rule.id = any(fitted.left_out) then 'does not fit into what an agent reads at startup'
        else 'is shortened to its description at startup'
    end as detail,
    'Shorten the hard rules, or make some of them `tier: medium`.' as remedy
from jarvis.projects as project
cross join lateral jarvis.startup_page(project) as fitted
cross join lateral unnest(fitted.left_out || fitted.shortened) as rule (id);

-- noqa: disable=AM04,AM07
create view jarvis.findings with (security_invoker = true) as
select 'stale_premise' as check_name, * from jarvis.stale_premise
union all
select 'rejected_file', * from jarvis.rejected_file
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

create function api.check(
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
    name := jarvis.one_of('check', name, array[
        'stale_premise', 'rejected_file', 'supersession_cycle', 'contradiction', 'cites_retired',
        'dangling_link', 'ambiguous_link', 'orphan_node', 'duplicate_node', 'verification_due',
        'startup_overflow']);
    return to_jsonb(array(
        select jsonb_build_object(
            'check', f.check_name, 'severity', f.severity,
            'project', (select p.name from jarvis.projects as p where p.id = f.project_id),
            'subject', f.subject, 'line', f.line, 'detail', f.detail, 'remedy', f.remedy)
        from jarvis.findings as f
        where f.project_id = any(projects) and (name is null or f.check_name = name)
        order by f.severity, f.check_name, f.project_id, f.subject collate "C", f.line, f.detail
        limit max_results));
end;
$$;
comment on function api.check is 'The findings of every check, or of the one named; errors first.';

grant select on
jarvis.stale_premise, jarvis.rejected_file, jarvis.supersession_cycle, jarvis.contradiction,
jarvis.cites_retired, jarvis.dangling_link, jarvis.ambiguous_link, jarvis.orphan_node,
jarvis.duplicate_node, jarvis.verification_due, jarvis.startup_overflow, jarvis.findings
to jarvis_reader;
grant execute on function jarvis.node, jarvis.citations, jarvis.leaves_source, api.check
to jarvis_reader;
