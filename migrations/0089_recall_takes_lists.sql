drop function api.recall(text, text, text, text, text, text[], text[]);

-- BEGIN copied from migrations/current/. `make migration` rewrites this part.

-- migrations/current/recall/recall.sql
-- SECURITY DEFINER, and with these settings, for the same reasons as api.search.
create or replace function api.recall(
    project text,
    words text,
    because text default 'prompt',
    module text default null,
    branch text default null,
    loaded jsonb default null,
    related jsonb default null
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
    near constant real := 0.7;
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
            select (found.id, found.score / bar * case when related ? m.path then 1.3 else 1 end,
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
                where m.id = found.id and m.project_id = projects[1] and loaded ? m.path)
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
comment on function api.recall is
'At most three memories or notes that a prompt, or a failed command''s output, calls to mind; '
'usually none. `loaded` lists paths that the agent has already, and `related` those of memories '
'that its files cite or fall under. Nothing is recorded.';

grant execute on function api.recall to jarvis_reader;

-- migrations/current/recall/scoring.sql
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
        where so_far <= 5000);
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

-- migrations/current/recall/sentence.sql
-- Splits Markdown into sentences, list items and table rows. Wrapped lines are joined, and bullets,
-- emphasis, fences and links' addresses are left out. Code and globs stay as they are.
create or replace function jarvis.sentences(markdown text) returns table (text text, place bigint)
language sql immutable
begin atomic
    select btrim(regexp_replace(part.text, '^\s*(?:[-*+>|]|\d+\.) |\s+', ' ', 'g')), part.place
    from regexp_replace(
        regexp_replace(markdown, '(`[^`\n]+`)|!?\[([^]]*)\]\([^) ]*\)', '\1\2', 'g'),
        '(`[^`\n]+`|/\*\*|\*\*/)|\*\*|```\w*', '\1', 'g'
    ) as plain,
        string_to_table(
            regexp_replace(
                plain, '([a-z)`][.!?])\s+(?=[[:upper:]`])|\n(?= *(?:[-*+] |\||\d+\. ))', e'\\1\x01',
                'g'
            ),
            e'\x01'
        ) with ordinality as part (text, place)
    where part.text ~ '[[:alpha:]]';
end;

-- END copied from migrations/current/.
