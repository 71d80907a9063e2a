-- Finds the memories that one may repeat or contradict. Words cannot tell which of the two it does,
-- only that both are about one thing. Whole texts share too many words, so it compares gists.

create or replace function jarvis.gist(memory jarvis.memories) returns text
language sql immutable
return left(coalesce(
    case when (memory).kind = 'decision' then jarvis.what_was_decided((memory).body) end,
    (memory).description
), 500);

-- The terms of a memory's title and gist, as a unit vector. A rare term weighs more, and a term of
-- the title counts double. Ten is added to the number of memories, so that a term can count as rare
-- in a small project.
create or replace function jarvis.gist_vector(memory jarvis.memories, corpus jarvis.corpus)
returns table (term text, weight double precision)
language plpgsql stable as $$
declare
    titled constant text[] := jarvis.terms_of(left(memory.title, 300));
begin
    return query
    select weighed.term, weighed.weight / sqrt(sum(weighed.weight ^ 2) over ())
    from (
        select own.term, case when own.term = any(titled) then 2 else 1 end
            * ln((corpus.memories + 10) / (known.memories + 0.5)::float) as weight
        from (select distinct unnest(titled || jarvis.terms_of(jarvis.gist(memory)))) as own (term),
            jarvis.seek(corpus, own.term, false, 1) as known
        where own.term !~ '^(adr)?[0-9]*$') as weighed;
end;
$$;

-- Up to three live memories, the most alike first. It leaves out those at the `new` paths of the
-- memory's own source, and those to which it states a relation. It is SECURITY DEFINER to read the
-- search index, as api.search is.
create or replace function jarvis.akin(memory bigint, new text[]) returns bigint[]
language plpgsql stable security definer set search_path = pg_catalog, pg_temp set jit = off as $$
declare
    least_alike constant double precision := 0.27;
    visible constant bigint[] := jarvis.visible_sources();
    own jarvis.memories;
    project text;
    corpus jarvis.corpus;
begin
    select * into own from jarvis.memories where id = memory and source_id = any(visible);
    select name into strict project from jarvis.projects where id = own.project_id;
    corpus := jarvis.corpus_of(array[own.source_id], '{}');
    return array(
        with mine as materialized (select * from jarvis.gist_vector(own, corpus))
        select other.id
        from jsonb_array_elements(api.search(own.title || ' ' || jarvis.gist(own), project, 15)) as hit
        cross join lateral (
            select m as memory, m.id from jarvis.memories as m
            where m.id = case when jsonb_typeof(hit -> 'id') = 'number' then (hit -> 'id')::bigint end
                and (m.source_id <> own.source_id or m.path <> all(new))
                and (select shared from jarvis.sources where id = m.source_id)
                and not jarvis.is_retired(hit ->> 'status')
                and not exists (
                    select from jarvis.edges
                    where relation <> 'mentions'
                        and (from_id, to_id) in ((own.id, m.id), (m.id, own.id)))
            offset 0) as other
        cross join lateral (
            select sum(mine.weight * theirs.weight) as likeness, count(*) as terms
            from jarvis.gist_vector(other.memory, corpus) as theirs inner join mine using (term)
        ) as shared
        where shared.likeness >= least_alike and shared.terms > 1
        order by shared.likeness desc, other.id limit 3);
end;
$$;

grant execute on function jarvis.akin to jarvis_writer;
