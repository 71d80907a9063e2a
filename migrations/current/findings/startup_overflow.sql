-- Finds hard rules that are shortened or left out in an agent's startup text.
create or replace view jarvis.startup_overflow with (security_invoker = true) as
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
cross join lateral jarvis.rules_page(project, null, '{}') as fitted
cross join lateral unnest(fitted.left_out || fitted.shortened) as rule (id);

grant select on jarvis.startup_overflow to jarvis_reader;
