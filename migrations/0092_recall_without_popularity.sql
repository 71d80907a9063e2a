-- BEGIN copied from migrations/current/. `make migration` rewrites this part.

-- migrations/current/recall/scoring.sql
-- Favours a memory that another match links to, since what a record builds on is often said in
-- other words. A table of contents matches every subject and says nothing of any, so it is dropped.
create or replace function jarvis.with_links(matches jarvis.match[], texts integer)
returns jarvis.match[]
language plpgsql stable as $$
declare
    too_many constant integer := least(25, greatest(5, texts / 2));
begin
    return array(
        with kept as materialized (
            select found.id, found.score, links.targets
            from unnest(matches) as found,
                lateral (
                    select array(
                        select distinct to_id from jarvis.edges
                        where from_id = found.id and to_id <> found.id limit too_many) as targets
                    offset 0) as links
            where cardinality(links.targets) < too_many
        )
        select (kept.id, kept.score + 0.3 * linking.best, null)::jarvis.match
        from kept,
            lateral (
                select coalesce(max(other.score), 0) as best from kept as other
                where kept.id = any(other.targets)) as linking);
end;
$$;

-- END copied from migrations/current/.
