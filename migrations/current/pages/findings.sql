-- The findings, a page at a time.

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
comment on function api.page_findings is
'A part of what `check` finds, and the number of findings of each check.';

grant execute on function api.page_findings to jarvis_reader;
