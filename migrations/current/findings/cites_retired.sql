-- jarvis.node and jarvis.citations are functions so that the planner cannot turn them into joins. A
-- spine that was just filled has no statistics, and a join would scan every node for each edge.
create or replace function jarvis.node(wanted bigint) returns setof jarvis.nodes
language plpgsql stable rows 1 as $$
begin
    return query select * from jarvis.nodes where id = wanted;
end;
$$;

create or replace function jarvis.citations(cited bigint[]) returns setof jarvis.edges
language plpgsql stable as $$
begin
    return query select * from jarvis.edges
    where to_id = any(cited) and stated_by = from_id and not carries_premise and retires_as is null;
end;
$$;

-- Whether a link to a retired memory is history, which nobody should rewrite. An index lists all
-- the records in its folder. A record may cite one whose successor, by the numbers, came later.
create or replace function jarvis.cites_as_history(citing bigint, cited bigint) returns boolean
language plpgsql stable as $$
declare
    own_path text;
    own_number text;
begin
    select path, adr_number into own_path, own_number from jarvis.memories where id = citing;
    if own_number is null then
        return exists (
            select from jarvis.memories
            where id = cited and kind = 'decision'
                and starts_with(path, substring(own_path from '(?i)^(|.*/)(?:readme|index)\.md$')));
    end if;
    return not exists (
        select from jarvis.memories
        where id = any(array(select jarvis.successors(cited)))
            and lpad(adr_number, 20, '0') < lpad(own_number, 20, '0'));
end;
$$;

-- Whether a node is one of the cited node's successors, or links to one.
create or replace function jarvis.cites_a_successor(citing bigint, cited bigint) returns boolean
language plpgsql stable as $$
declare
    later constant bigint[] := array(select jarvis.successors(cited));
begin
    return citing = any(later)
        or exists (select from jarvis.edges where from_id = citing and to_id = any(later));
end;
$$;

-- Finds live nodes that link to a retired one, and not to its successor as well. Premises are left
-- to stale_premise, which reports them as errors. DISTINCT ON has the project and the name, so that
-- a filter on them applies before the costly tests.
create or replace view jarvis.cites_retired with (security_invoker = true) as
select distinct on (edge.from_id, edge.to_id, node.project_id, node.name)
    node.workspace_id,
    node.project_id,
    'warning' as severity,
    node.name as subject,
    (
        select min(link.line) from jarvis.links as link
        where link.memory_id = node.id and link.target_id = edge.to_id
    ) as line,
    format(
        'links to %s, which %s',
        jarvis.label(edge.to_id, node.project_id), jarvis.fate(edge.to_id, node.project_id)
    ) as detail,
    'Link to what is in force now, unless the history is the point.' as remedy
from jarvis.citations(jarvis.retired_ids()) as edge
cross join lateral jarvis.node(edge.from_id) as node
where
    node.id not in (select unnest(jarvis.retired_ids()))
    and not jarvis.cites_as_history(node.id, edge.to_id)
    and not jarvis.cites_a_successor(node.id, edge.to_id)
order by edge.from_id, edge.to_id, node.project_id, node.name;

grant select on jarvis.cites_retired to jarvis_reader;
grant execute on function
jarvis.node, jarvis.citations, jarvis.cites_as_history, jarvis.cites_a_successor
to jarvis_reader;
