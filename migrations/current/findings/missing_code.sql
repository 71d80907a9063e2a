-- Finds paths that a live memory names, and that are gone or have moved.
create or replace view jarvis.missing_code with (security_invoker = true) as
select
    workspace_id,
    project_id,
    'warning' as severity,
    subject,
    line,
    detail,
    remedy
from jarvis.code_faults
where check_name = 'missing_code';

grant select on jarvis.missing_code to jarvis_reader;
