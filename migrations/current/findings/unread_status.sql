-- Finds decision records whose status was not understood, or was not found in another language.
create or replace view jarvis.unread_status with (security_invoker = true) as
select
    workspace_id,
    project_id,
    'warning' as severity,
    path collate "default" as subject,
    (unread_status ->> 'line')::integer as line,
    unread_status ->> 'detail' as detail,
    'Put `status:` in its frontmatter: proposed, active, superseded or rejected.' as remedy
from jarvis.memories
where unread_status is not null and not deleted and jarvis.retired_as(id) is null;

grant select on jarvis.unread_status to jarvis_reader;
