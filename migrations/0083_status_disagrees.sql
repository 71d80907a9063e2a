-- BEGIN copied from migrations/current/. `make migration` rewrites this part.

-- migrations/current/findings/status_disagrees.sql
-- Finds decision records that another has retired, while their own file reads as in force. People
-- and agents who open the file do not see the other record.
create or replace view jarvis.status_disagrees with (security_invoker = true) as
select
    memory.workspace_id,
    memory.project_id,
    'warning' as severity,
    memory.path collate "default" as subject,
    accepted.line,
    format(
        '%s, but %s', jarvis.fate(memory.id, memory.project_id),
        coalesce('still says "' || accepted.word || '"', 'its own status does not say so')
    ) as detail,
    'Change its status, and name the record that replaces it there.' as remedy
from unnest(jarvis.retired_ids()) as retired (id)
inner join jarvis.memories as memory on retired.id = memory.id
left join lateral (
    select
        (memory.body_line + written.number - 1)::integer as line,
        said[1] as word
    from string_to_table(left(memory.body, 4000), e'\n') with ordinality as written (text, number)
    cross join regexp_match(written.text, '^\W*(?:status\W+)?(accepted|approved)\M', 'i') as said
    where said is not null
    order by written.number
    limit 1
) as accepted on true
where
    not memory.deleted and memory.status = 'active'
    and (memory.adr_number is not null or (memory.kind = 'decision' and accepted.line is not null))
    -- A file that names its own successor has told its reader.
    and not exists (
        select from jarvis.links as link
        where
            link.memory_id = memory.id and link.inbound
            and link.relation in ('supersedes', 'reverses')
    );

grant select on jarvis.status_disagrees to jarvis_reader;

-- migrations/current/findings/findings.sql
-- noqa: disable=AM04,AM07
create or replace view jarvis.findings with (security_invoker = true) as
select 'stale_premise' as check_name, * from jarvis.stale_premise
union all
select 'rejected_file', * from jarvis.rejected_file
union all
select 'left_out_file', * from jarvis.left_out_file
union all
select 'unread_status', * from jarvis.unread_status
union all
select 'supersession_cycle', * from jarvis.supersession_cycle
union all
select 'contradiction', * from jarvis.contradiction
union all
select 'status_disagrees', * from jarvis.status_disagrees
union all
select 'cites_retired', * from jarvis.cites_retired
union all
select 'dangling_link', * from jarvis.dangling_link
union all
select 'ambiguous_link', * from jarvis.ambiguous_link
union all
select 'orphan_node', * from jarvis.orphan_node
union all
select 'duplicate_node', * from jarvis.duplicate_node
union all
select 'verification_due', * from jarvis.verification_due
union all
select 'startup_overflow', * from jarvis.startup_overflow;

-- noqa: enable=all

-- END copied from migrations/current/.
