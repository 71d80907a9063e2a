-- The citations of a number that no record has, in a series that the source has records of. A
-- record that was rejected, or that lies outside the sources, still exists.
create or replace function jarvis.unfounded_citations(source bigint)
returns setof jarvis.code_citations
language plpgsql stable set jit = off set enable_nestloop = off as $$
begin
    return query
    with record as materialized (select series, number from jarvis.records_of(source)),
    unknown as materialized (
        select series, number from jarvis.code_citations
        where source_id = source and series in (select series from record)
        except
        select series, number from record
        except
        select series, number from jarvis.code_citations where source_id = source and sense = 'self'
    )
    select c.* from jarvis.code_citations as c
    where c.source_id = source and (c.series, c.number) in (select * from unknown)
        and c.sense = 'plain' and not jarvis.is_chronicle(c.path collate "default")
        and c.number::text !~ '^(0|999+)$'  -- a template's number, or a placeholder
        and not exists (
            select from jarvis.code_citations as same
            where same.source_id = source and same.path = c.path and same.sense = 'example'
                and (same.series, same.number) = (c.series, c.number))
        and not exists (
            select from jarvis.memories as m
            where m.source_id = source and m.path = c.cited_path and not m.deleted)
        and not exists (
            select from jarvis.rejections as r
            where r.source_id = source and r.path ~ ('(^|/)[^/0-9]*0*' || c.number || '[^/0-9][^/]*$'));
end;
$$;

create or replace view jarvis.code_cites_nothing with (security_invoker = true) as
select
    source.workspace_id,
    source.project_id,
    'warning' as severity,
    cited.path collate "default" as subject,
    cited.line,
    format(
        'cites %s%s, but there is no such record',
        case when cited.series like '%/' then cited.series else upper(cited.series) || '-' end,
        cited.number
    ) as detail,
    'Correct the number, add the record, or say which repository has it.' as remedy
from jarvis.sources as source
cross join lateral jarvis.unfounded_citations(source.id) as cited
where source.scan is not null;

grant select on jarvis.code_cites_nothing to jarvis_reader;
grant execute on function jarvis.unfounded_citations to jarvis_reader;
