-- BEGIN copied from migrations/current/. `make migration` rewrites this part.

-- migrations/current/recall/recall.sql
-- SECURITY DEFINER, and with these settings, for the same reasons as api.search.
create or replace function api.recall(
    project text,
    words text,
    because text default 'prompt',
    module text default null,
    branch text default null,
    loaded text[] default null,
    related text[] default null
) returns jsonb
language plpgsql stable security definer set search_path = pg_catalog, pg_temp
set plan_cache_mode = force_generic_plan set enable_seqscan = off set enable_mergejoin = off
set enable_bitmapscan = off set jit = off set work_mem = '32MB' as $$
#variable_conflict use_variable
declare
    projects constant bigint[] := jarvis.scope(project, false);
    visible constant bigint[] := jarvis.visible_sources();
    sources constant bigint[] := array(
        select s.id from jarvis.sources as s where s.id = any(visible) and s.project_id = any(projects));
    is_prompt constant boolean := jarvis.one_of('because', because, '{prompt,failure}') = 'prompt';
    cues constant text := case
        when is_prompt then left(words, 2000)
        else jarvis.error_lines(left(words, 10000) || e'\n' || right(words, 10000)) end;
    numbers constant text[] := case when is_prompt then jarvis.numbers_in(cues) else '{}' end;
    least_shared constant integer := case when is_prompt then 2 else 1 end;
    near constant real := 0.6;
    corpus constant jarvis.corpus := jarvis.corpus_of(sources, '{}');
    texts integer;
    bytes double precision;
    sought jarvis.sought[];
    bar double precision;
    matches jarvis.match[] := '{}';
begin
    select corpus.memories + count(*),
        corpus.memories * corpus.usual_bytes + coalesce(sum(octet_length(n.text)), 0)
    into texts, bytes
    from jarvis.notes as n where n.project_id = any(projects) and jarvis.is_lesson(n.kind);

    -- A number is one word, so that ENG-441 has nothing in common with ENG-442.
    if texts > 0 then
        sought := jarvis.weighed(
            corpus, projects, texts, regexp_replace(cues, '\m([A-Z]{2,10})-([0-9]+)\M', '\1\2', 'g'));
        bar := jarvis.recall_bar(sought, bytes);
        matches := array(
            select (found.id, found.score / bar * case when m.path = any(related) then 1.3 else 1 end,
                null)::jarvis.match
            from unnest(
                jarvis.with_links(jarvis.evoked_memories(sought, bytes / texts, least_shared), texts)
                || jarvis.evoked_notes(sought, bytes / texts, least_shared, projects)) as found
            left join lateral (
                select path from jarvis.memories where id = found.id offset 0) as m on true);
    end if;
    matches := case
        when not is_prompt then jarvis.about_the_error(matches, cues, sought)
        else matches || array(
            select (id, 100 * score + coalesce(words_score, 0), null)::jarvis.match
            from unnest(jarvis.numbered(numbers, corpus, sources, projects)) as exact
            left join (select id, score as words_score from unnest(matches)) as by_words using (id))
    end;
    if not exists (select from unnest(matches) where score >= 1) then
        return '[]';
    end if;
    matches := array(select held from unnest(matches) as held where score >= near);

    return coalesce((
        with advice as materialized (
            select found.*, max(found.score) filter (where found.score < 100) over () as best
            from jarvis.as_advice(matches, sources, module, branch) as found
            where not exists (
                select from jarvis.memories as m
                where m.id = found.id and m.project_id = projects[1] and m.path = any(loaded))
        )
        select jsonb_agg(
            jarvis.reminder(id, replaced, sought) || jsonb_build_object('because', lower(because))
            order by score desc, id)
        from (
            select * from advice
            -- Once the best has passed the bar, those that come near it are worth a line too.
            where score >= 100 or best >= 1 and score >= near * best
            order by score desc, id limit 3) as chosen), '[]');
end;
$$;

-- migrations/current/recall/scoring.sql
-- The score that chance may reach. It grows with the words that were said, and with the text in
-- which they can be found.
create or replace function jarvis.recall_bar(sought jarvis.sought[], bytes double precision)
returns double precision
language sql immutable
return 4.4 * (bytes / 1e6) ^ 0.15 * (
    select sum(case memories when 0 then weight / 2 else weight end) from unnest(sought)
) ^ 0.4;

-- Scores the memories that have at least `least_shared` of the terms that are not everyday ones; a
-- term in the heading counts as two. Terms that stand within three slices add to the score.
create or replace function jarvis.evoked_memories(
    sought jarvis.sought[], usual_bytes double precision, least_shared integer
) returns jarvis.match[]
language plpgsql stable as $$
declare
    -- The commonest terms of a large project would take most of the time and change little.
    terms constant text[] := array(
        select term collate "default" from (
            select term, sum(occurrences) over (order by ordinality) as so_far
            from unnest(sought) with ordinality) as running
        where so_far <= 15000);
    telling constant bigint[] := array(
        select ordinality from unnest(sought) with ordinality where not weak);
begin
    return array(
        with hit as (
            select address, weight, nth = any(telling) as tells,
                jarvis.dwelling(count(*), jarvis.bytes_at(min(place)) / usual_bytes) as dwelling,
                bit_or(1::bigint << jarvis.slice_at(place)) as slices
            from jarvis.occurrences(sought, terms) group by address, nth, weight
        ),
        whole as (
            select address, sum(weight * dwelling) as score, bit_or(slices) as slices,
                array_agg(weight) as weights, array_agg(slices) as masks
            from hit group by address
            having sum(1 + (slices & 1)) filter (where tells) >= least_shared
            order by score desc, address limit 15
        )
        select (member.id, whole.score + near.score, null)::jarvis.match
        from whole, jarvis.member_at(address) as member,
            lateral (
                select sum(weight) as score
                from generate_series(0, 58) as first, unnest(weights, masks) as term (weight, mask)
                where whole.slices & (1::bigint << first) <> 0
                    and mask & (7::bigint << first | 1) <> 0
                group by first order by score desc limit 1) as near);
end;
$$;

-- Favours the memories that others link to, and most of all one that another match links to: what
-- a record builds on is often said in other words. A table of contents matches every subject and
-- says nothing of any, so it is dropped.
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
        select (
            kept.id, (kept.score + 0.3 * linking.best) * greatest(1, cited.times) ^ 0.1, null
        )::jarvis.match
        from kept,
            lateral (
                select coalesce(max(other.score), 0) as best from kept as other
                where kept.id = any(other.targets)) as linking,
            -- Links from private files are left out, so that they change nothing for a colleague.
            lateral (
                select count(distinct from_id) as times from (
                    select edge.from_id from jarvis.edges as edge
                    where edge.to_id = kept.id and edge.from_id <> kept.id
                        and (select shared from jarvis.sources where id = edge.source_id) limit 50
                ) as edge) as cited);
end;
$$;

-- END copied from migrations/current/.
