-- The findings, a page at a time.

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
