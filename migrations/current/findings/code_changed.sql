-- Finds anchors whose code changed after the memory did, and after its `verified` date.
create or replace view jarvis.code_changed with (security_invoker = true) as
select
    workspace_id,
    project_id,
    'warning' as severity,
    subject,
    line,
    detail,
    remedy
from jarvis.code_faults
where check_name = 'code_changed';

grant select on jarvis.code_changed to jarvis_reader;
