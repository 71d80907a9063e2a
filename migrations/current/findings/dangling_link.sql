-- Whether a link is a Markdown link to a page outside the source's folders, or excluded from them.
-- Such a link is not meant to reach a memory, so it is not reported as dangling.
create or replace function jarvis.leaves_source(link jarvis.links, source jarvis.sources)
returns boolean
language sql stable
begin atomic
    select
        (link).relation = 'mentions' and (link).target ~* '\.(md|mdc|html)$'
        and (link).path is not null and (
            starts_with((link).path, '../') or (
                (source).kind = 'git' and not exists (
                    select 1 from jsonb_array_elements_text((source).folders) as folder
                    where folder = '.' or starts_with((link).path, folder || '/')
                )
            ) or exists (
                select 1 from jsonb_array_elements_text(nullif((source).exclusions, 'null')) as glob
                where jarvis.covers_subject(glob, (link).path)
            )
        );
end;

-- Whether a link is a value such as `genre: "[[Jazz]]"`. A vault uses those as labels, whether or
-- not there is such a note.
create or replace function jarvis.is_property(link jarvis.links) returns boolean
language plpgsql stable as $$
begin
    return link.relation = 'mentions'
        and link.line < (select body_line from jarvis.memories where id = link.memory_id);
end;
$$;

-- Finds links whose target matches no node.
create or replace view jarvis.dangling_link with (security_invoker = true) as
select
    node.workspace_id,
    source.project_id,
    'warning' as severity,
    node.name as subject,
    link.line,
    format(
        'line %s links to "%s", %s', link.line, link.target,
        case
            when link.project_name is null then 'but nothing can be retired from another project'
            else 'which does not exist'
        end
    ) as detail,
    'Correct the link, or add that memory.' as remedy
from jarvis.links as link
inner join jarvis.sources as source on link.source_id = source.id
-- Without statistics, as after a first sync, a plain join would start from every node.
cross join
    lateral (
        select * from jarvis.nodes
        where id = link.memory_id
        limit 1 -- noqa: AM09
    ) as node
where
    link.matches is null and not jarvis.leaves_source(link, source)
    and not jarvis.is_property(link);

grant select on jarvis.dangling_link to jarvis_reader;
grant execute on function jarvis.leaves_source, jarvis.is_property to jarvis_reader;
