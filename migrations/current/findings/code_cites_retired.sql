-- The lines of a source's code that cite a retired memory as if it were in force. A line is spared
-- if it tells of the replacement, or if the successor is cited within three lines of it.
create or replace function jarvis.outdated_lines(source bigint)
returns table (memory_id bigint, path text, line integer)
language plpgsql stable set jit = off as $$
declare
    retired constant bigint[] := jarvis.retired_ids();
begin
    if retired = '{}' or not exists (select from jarvis.code_citations where source_id = source) then
        return;
    end if;
    return query
    with succession as materialized (
        select id, array(select jarvis.successors(id)) as later from unnest(retired) as id
    ),
    cited as materialized (
        select * from jarvis.citing_lines(
            source, retired || array(select distinct unnest(later) from succession))
    )
    select distinct old.memory_id, old.path, old.line
    from cited as old
    inner join succession on old.memory_id = succession.id
    where old.sense = 'plain' and old.rivals <@ retired and not jarvis.is_chronicle(old.path)
        and not exists (
            select from cited as new
            where new.path = old.path and abs(new.line - old.line) <= 3
                and new.memory_id = any(succession.later));
end;
$$;

create or replace view jarvis.code_cites_retired with (security_invoker = true) as
select
    source.workspace_id,
    source.project_id,
    'warning' as severity,
    cited.path as subject,
    cited.line,
    format(
        'cites %s, which %s',
        jarvis.label(cited.memory_id, source.project_id),
        jarvis.fate(cited.memory_id, source.project_id)
    ) as detail,
    'Check that this still holds, and cite what is in force now.' as remedy
from jarvis.sources as source
cross join lateral jarvis.outdated_lines(source.id) as cited
where source.scan is not null;

grant select on jarvis.code_cites_retired to jarvis_reader;
grant execute on function jarvis.outdated_lines to jarvis_reader;
