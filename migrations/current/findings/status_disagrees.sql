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
-- Without statistics, as after a first sync, a plain join would start from every memory.
cross join
    lateral ( -- noqa: ST05
        select * from jarvis.memories
        where id = retired.id
        limit 1 -- noqa: AM09
    ) as memory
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
    -- A plain decision needs no status, and the spine cannot tell whether frontmatter gave one. So
    -- a record is known by its number, the status in its text or its headings.
    and (
        memory.adr_number is not null or memory.kind = 'decision' and (
            accepted.line is not null
            or memory.body ~* '(?n)^#+[\d. ]*(decision( outcome)?|consequences)\W*$'
        )
    )
    -- A file that names its own successor has told its reader.
    and not exists (
        select from jarvis.links as link
        where
            link.memory_id = memory.id and link.inbound
            and link.relation in ('supersedes', 'reverses')
    );

grant select on jarvis.status_disagrees to jarvis_reader;
