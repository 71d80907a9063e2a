-- Finds what lies in a source and looks like memory, but is not read: a symbolic link, or a
-- document in another format. Sync reports them, and many of one kind as one row.
create or replace view jarvis.left_out_file with (security_invoker = true) as
select
    source.workspace_id,
    source.project_id,
    'warning' as severity,
    omission.path as subject,
    null::integer as line,
    omission.detail,
    omission.remedy
from jarvis.sources as source
cross join lateral jsonb_to_recordset(source.left_out)
    as omission (path text, detail text, remedy text);

grant select on jarvis.left_out_file to jarvis_reader;
