-- Finds memories that have not been verified within their `verify_every`.
create or replace view jarvis.verification_due with (security_invoker = true) as
select
    memory.workspace_id,
    memory.project_id,
    'warning' as severity,
    memory.path collate "default" as subject,
    null::integer as line,
    coalesce(
        'was last verified on ' || to_char(memory.verified, 'YYYY-MM-DD'), 'was never verified'
    ) || format(', and is due every %s days', memory.verify_every) as detail,
    format(
        'Check it against %s, then set `verified` to that day.', coalesce(memory.url, 'its source')
    ) as remedy
from jarvis.memories as memory
where
    not memory.deleted and memory.verify_every is not null
    and coalesce(memory.verified + memory.verify_every <= current_date, true)
    and jarvis.retired_as(memory.id) is null;

grant select on jarvis.verification_due to jarvis_reader;
