-- BEGIN copied from migrations/current/. `make migration` rewrites this part.

-- migrations/current/code/citations.sql
-- Whether a file tells what once was, so that nobody should bring it up to date.
create or replace function jarvis.is_chronicle(path text) returns boolean
language sql immutable
return path ~* (
    '(^|/)(change[-_]?logs?|changes|history|news|release[-_]?notes)'
    || '([-_.][^/]*)?\.(mdx?|rst|txt|adoc)$|(^|/)(changelog|changes|history|news)$'
    || '|(^|/)(\.changesets?|changelogs?(\.d)?|release[-_]?notes|newsfragments)/'
    || '|(^|/)(_?archived?(/.*|[-_][^/]*)|(19|20)\d\d-[^/]*)\.(mdx?|rst|txt|adoc)$'
);

-- migrations/current/code/faults.sql
-- A path that is gone is reported where a memory's text first names it, unless its folder is
-- reported. A decision that tells of the removal anywhere knows of it. A changeset is meant to go.
create or replace function jarvis.is_worth_telling(mention jarvis.code_mentions, kind text)
returns boolean
language plpgsql stable as $$
begin
    return mention.path !~ '(^|/)\.changesets?/.' and not exists (
        select from jarvis.code_mentions as other
        where other.memory_id = mention.memory_id and not other.is_there and case other.form
            when 'past' then kind = 'decision' and starts_with(mention.path || '/', other.path || '/')
            when 'text' then other.was_there and (
                (other.path = mention.path and other.line < mention.line)
                or (starts_with(mention.path, other.path || '/') and other.changed_in = mention.changed_in))
        end);
end;
$$;

-- One row for each path that a live memory names and that is gone, and for each anchor whose code
-- has changed. A memory that was edited since the last scan has none.
create or replace view jarvis.code_faults with (security_invoker = true) as
select
    memory.workspace_id,
    memory.project_id,
    mention.memory_id,
    case when mention.is_there then 'code_changed' else 'missing_code' end as check_name,
    memory.path collate "default" as subject,
    mention.line,
    case
        when mention.is_there then format('is anchored to %s, which changed', mention.written)
        else
            format(
                '%s %s, which %s',
                case mention.form
                    when 'anchor' then 'is anchored to' when 'link' then 'links to' else 'names'
                end,
                mention.written,
                case
                    when mention.moved_to is not null then 'moved to ' || mention.moved_to
                    when mention.was_there then 'was removed'
                    else 'does not exist'
                end
            )
    end collate "default" || coalesce(
        ' on ' || to_char(mention.changed_on, 'YYYY-MM-DD')
        || ' (' || left(mention.changed_in, 7) || ')', ''
    ) as detail,
    case
        when mention.is_there
            then 'Check the memory against the code. Then edit it, or set `verified` to that day.'
        when mention.moved_to is not null then 'Write the new path wherever the memory has the old.'
        else 'Correct the memory, or retire it if it went with the code.'
    end as remedy
from jarvis.code_mentions as mention
cross join
    lateral (
        select m.workspace_id, m.project_id, m.path, m.kind, m.verified from jarvis.memories as m
        where m.id = mention.memory_id and m.blob = mention.blob and not m.deleted
        order by m.id limit 1
    ) as memory
where
    (not mention.is_there or mention.changed_in is not null)
    and case
        when mention.is_there then coalesce(mention.changed_on > memory.verified, true)
        when mention.form = 'text'
            then mention.was_there and jarvis.is_worth_telling(mention, memory.kind)
        else mention.form in ('link', 'anchor')
    end
    and jarvis.retired_as(mention.memory_id) is null;

grant execute on function jarvis.is_worth_telling, jarvis.code_faults_of to jarvis_reader;

-- migrations/current/findings/code_cites_nothing.sql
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

-- END copied from migrations/current/.
