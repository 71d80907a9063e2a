-- A link in a property, such as a genre, is not reported as dangling.

-- BEGIN copied from migrations/current/. `make migration` rewrites this part.

-- migrations/current/findings/dangling_link.sql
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
    node.project_id,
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
inner join jarvis.nodes as node on link.memory_id = node.id
inner join jarvis.sources as source on link.source_id = source.id
where
    link.matches is null and not jarvis.leaves_source(link, source)
    and not jarvis.is_property(link);

grant execute on function jarvis.leaves_source, jarvis.is_property to jarvis_reader;

-- END copied from migrations/current/.
