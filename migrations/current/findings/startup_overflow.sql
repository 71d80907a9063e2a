-- Finds hard rules that are shortened or left out in an agent's startup text.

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
grant select on jarvis.startup_overflow to jarvis_reader;
