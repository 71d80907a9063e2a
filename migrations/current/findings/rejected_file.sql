-- Finds files on the default branch that could not be read.
create or replace view jarvis.rejected_file with (security_invoker = true) as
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

grant select on jarvis.rejected_file to jarvis_reader;
