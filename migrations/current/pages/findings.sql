-- The findings, a page at a time.

-- Every stale node of the workspace. jarvis.stale_nodes takes longer, as it finds the causes too.
create or replace function jarvis.stale_ids() returns bigint[]
language plpgsql stable as $$
declare
    retired constant bigint[] := jarvis.retired_ids();
    exempt constant bigint[] := jarvis.exempt_edges();
begin
    return array(select * from jarvis.resting_on(retired, exempt) except select unnest(retired));
end;
$$;

-- The names of those nodes that are in the projects. They may be thousands, so it is a hash join.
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
-- be stale. The overview needs `stale` too, and jarvis.rules_page's `shortened` and `left_out`.
-- The plan is generic because planning all the checks takes as long as running most of them.
create or replace function jarvis.findings_page(
    home jarvis.projects, stale bigint[], shortened bigint[], left_out bigint[], wanted text,
    skip integer, most integer
) returns jsonb
language plpgsql stable set jit = off set plan_cache_mode = force_generic_plan as $$
declare
    projects constant bigint[] := jarvis.answering_for(home.name, false);
    accepting constant bigint[] := jarvis.accepting(projects);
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
                from jarvis.subjects_among(stale, projects)) as each
            where not (
                project_id = any(accepting) and jarvis.is_accepted(project_id, check_name, subject))
        ),
        chosen as materialized (
            select * from found where check_name = coalesce(wanted, check_name)
            order by severity, check_name, project_id, subject collate "C", line, detail, stale_id
            offset skip limit most
        ),
        page as materialized (
            select check_name, project_id, severity, subject, line, detail, remedy
            from chosen where stale_id is null
            union all
            select 'stale_premise', project_id, severity, subject, line, detail, remedy
            from jarvis.stale_findings(array(select stale_id from chosen where stale_id is not null))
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
                from page left join named using (project_id, subject)
                order by severity, check_name, project_id, subject collate "C", line, detail)));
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
        select jarvis.findings_page(
            home, jarvis.stale_ids(), shortened, left_out, wanted, skip, max_results)
        from jarvis.rules_page(home, null, '{}'));
end;
$$;
comment on function api.page_findings is
'A part of what `check` finds, and the number of findings of each check.';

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
jarvis.stale_ids, jarvis.subjects_among, jarvis.findings_page, api.page_findings,
api.page_memory_findings
to jarvis_reader;
