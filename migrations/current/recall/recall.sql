-- api.recall: what an agent is handed, unasked, at a prompt or after a command has failed.

create or replace function jarvis.text_of(found bigint) returns text
language sql stable
return coalesce(
    (
        select body from jarvis.memories
        where id = found
    ),
    (
        select jarvis.note_prose(title, text, reason) from jarvis.notes
        where id = -found
    )
);

-- Keeps the matches that are about this error. Sharing words with it is not enough, since an error
-- is full of the project's own words. A match must quote it, or else pass the bar with one short
-- passage that has three of its telling terms.
create or replace function jarvis.about_the_error(
    matches jarvis.match[], lines text, sought jarvis.sought[]
) returns jarvis.match[]
language plpgsql stable as $$
declare
    quotes constant text[] := jarvis.error_quotes(lines);
begin
    return array(
        select (id, quoting.times + least(score, 2), null)::jarvis.match
        from (select * from unnest(matches) order by score desc limit 8) as best,
            jarvis.text_of(id) as text, jarvis.spaced(left(text, 60000)) as spaced,
            lateral (
                select count(*) as times from unnest(quotes) as quote
                where strpos(spaced, quote) > 0) as quoting
        where quoting.times > 0 or score >= 1 and 3 <= (
            select count(*)
            from jarvis.terms_of(jarvis.key_sentence(text, sought)) as terms, unnest(sought)
            where not weak and term = any(terms) and term ~ '^[[:alpha:]]{3}'));
end;
$$;

-- Returns the matches that may be handed over, each once. A retired memory gives its place to its
-- successors in force. A note that has become a memory is left to that memory.
create or replace function jarvis.as_advice(
    matches jarvis.match[], sources bigint[], in_use text, branch text
) returns table (id bigint, score double precision, replaced bigint)
language sql stable
begin atomic
    with matched as materialized (
        select
            found.id,
            found.score::double precision,
            case when found.id > 0 then jarvis.retired_as(found.id) end as retired_as
        from unnest(matches) as found
    ),

    offered as (
        select id, score, null::bigint as replaced from matched
        where retired_as is null
        union all
        select successor, score, matched.id
        from matched, jarvis.successors(matched.id) as successor
        where
            matched.retired_as is not null and jarvis.retired_as(successor) is null
            and (
                select source_id from jarvis.memories
                where memories.id = matched.id
            )
            = any(sources)
    )

    select
        offered.id, max(offered.score), (array_agg(offered.replaced order by offered.score desc))[1]
    from offered
    where
        exists (
            select from jarvis.memories as m
            where
                m.id = offered.id and m.source_id = any(sources) and not m.deleted
                and jarvis.in_module(m.module, in_use)
        )
        or exists (
            select from jarvis.notes as n
            where
                n.id = -offered.id and n.memory_id is null
                and jarvis.is_in_view(n, array[branch], in_use)
        )
    group by offered.id;
end;

create or replace function jarvis.reminder(id bigint, replaced bigint, sought jarvis.sought[])
returns jsonb
language plpgsql stable as $$
declare
    shown constant jsonb := coalesce(
        (
            select card || jsonb_build_object('version', m.blob)
            from jarvis.memories as m, jarvis.cards(array[m.id]) where m.id = reminder.id),
        (
            select jarvis.note_as_memory(n) || jsonb_build_object('version', md5(jarvis.text_of(-n.id)))
            from jarvis.notes as n where n.id = -reminder.id));
begin
    return shown || jsonb_build_object(
        'sentence', coalesce(jarvis.key_sentence(jarvis.text_of(id), sought), shown ->> 'description'),
        'replaces', (
            select jsonb_build_object('path', m.path, 'title', m.title)
            from jarvis.memories as m where m.id = replaced));
end;
$$;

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
