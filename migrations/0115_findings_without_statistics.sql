-- BEGIN copied from migrations/current/. `make migration` rewrites this part.

-- migrations/current/findings/ambiguous_link.sql
-- Finds links whose target matches more than one node.
create or replace view jarvis.ambiguous_link with (security_invoker = true) as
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
-- Without statistics, as after a first sync, a plain join would start from every node.
cross join
    lateral (
        select * from jarvis.nodes
        where id = link.memory_id
        limit 1 -- noqa: AM09
    ) as node
where cardinality(link.matches) > 1;

-- migrations/current/findings/dangling_link.sql
-- Finds links whose target matches no node.
create or replace view jarvis.dangling_link with (security_invoker = true) as
select
    node.workspace_id,
    source.project_id,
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
inner join jarvis.sources as source on link.source_id = source.id
-- Without statistics, as after a first sync, a plain join would start from every node.
cross join
    lateral (
        select * from jarvis.nodes
        where id = link.memory_id
        limit 1 -- noqa: AM09
    ) as node
where
    link.matches is null and not jarvis.leaves_source(link, source)
    and not jarvis.is_property(link);

-- migrations/current/findings/status_disagrees.sql
-- Finds decision records that another has retired, while their own file reads as in force. People
-- and agents who open the file do not see the other record.
create or replace view jarvis.status_disagrees with (security_invoker = true) as
select
    memory.workspace_id,
    memory.project_id,
    'warning' as severity,
    memory.path collate "default" as subject,
    accepted.line,
    format(
        '%s, but %s', jarvis.fate(memory.id, memory.project_id),
        coalesce('still says "' || accepted.word || '"', 'its own status does not say so')
    ) as detail,
    'Change its status, and name the record that replaces it there.' as remedy
from unnest(jarvis.retired_ids()) as retired (id)
-- Without statistics, as after a first sync, a plain join would start from every memory.
cross join
    lateral ( -- noqa: ST05
        select * from jarvis.memories
        where id = retired.id
        limit 1 -- noqa: AM09
    ) as memory
left join lateral (
    select
        (memory.body_line + written.number - 1)::integer as line,
        said[1] as word
    from string_to_table(left(memory.body, 4000), e'\n') with ordinality as written (text, number)
    cross join regexp_match(written.text, '^\W*(?:status\W+)?(accepted|approved)\M', 'i') as said
    where said is not null
    order by written.number
    limit 1
) as accepted on true
where
    not memory.deleted and memory.status = 'active'
    and (memory.adr_number is not null or (memory.kind = 'decision' and accepted.line is not null))
    -- A file that names its own successor has told its reader.
    and not exists (
        select from jarvis.links as link
        where
            link.memory_id = memory.id and link.inbound
            and link.relation in ('supersedes', 'reverses')
    );

-- migrations/current/findings/supersession_cycle.sql
-- Finds nodes that replace themselves, directly or through their successors.
create or replace view jarvis.supersession_cycle with (security_invoker = true) as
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
-- Without statistics, as after a first sync, a plain join would start from every node.
cross join
    lateral (
        select * from jarvis.nodes
        where id = edge.from_id
        limit 1 -- noqa: AM09
    ) as node
where
    edge.retires_as is not null and (
        edge.from_id = edge.to_id or (
            edge.to_id in (select jarvis.successors(edge.from_id))
            and edge.from_id in (select jarvis.successors(edge.to_id))
        )
    )
order by node.id, edge.to_id;

-- migrations/current/pages/findings.sql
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

-- END copied from migrations/current/.
