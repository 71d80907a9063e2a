-- BEGIN copied from migrations/current/. `make migration` rewrites this part.

-- migrations/current/graph/names.sql
-- Makes names equal if they differ only in case or in separators. Anything looser would merge "C"
-- with "C++".
create or replace function jarvis.fold(name text) returns text
language sql immutable
return regexp_replace(
    lower(btrim(
        case
            when octet_length(name) = length(name) then left(name, 500)
            else normalize(left(name, 500), nfc)
        end
    )) collate "C",
    '[-_ \t]+', '-', 'g'
);

-- migrations/current/history/revisions.sql
create or replace function jarvis.lines_of(body text, first_line integer)
returns table (line integer, text text, nth integer)
language sql immutable
begin atomic
    select
        (first_line + part.place - 1)::integer,
        part.text,
        (row_number() over (partition by part.text collate "C" order by part.place))::integer
    from
        unnest(trim_array(
            string_to_array(nullif(body, e'\n'), e'\n'), (body like e'%\n')::integer
        )) with ordinality as part (text, place);
end;

-- migrations/current/search/postings.sql
-- Returns the terms of these texts, with their places. A text's slot is the position of its id in
-- `members`.
create or replace function jarvis.postings_of(texts jarvis.searchable[], members bigint[])
returns table (term text, places integer[])
language sql stable
begin atomic
    with slotted as materialized (
        select
            jarvis.place(
                array_position(members, text.id),
                octet_length(text.heading) + octet_length(text.body), 0
            ) as place,
            text.heading,
            jarvis.written_lines(text.body) as lines
        from unnest(texts) as text
    ),

    line (place, text) as (
        select place, heading from slotted
        union all
        select
            place + jarvis.slice_of(generate_subscripts(lines, 1), cardinality(lines)),
            unnest(lines)
        from slotted
    ),

    -- Equal chunks are grouped first, so that a word is stemmed once however often it occurs.
    chunk as (
        select used.text, array_agg(used.place) as places
        from (select place, unnest(jarvis.chunks(text) collate "C") as text from line) as used
        group by used.text
    ),

    word as (
        select unnest(jarvis.words(text collate "default")) as text, places from chunk
    ),

    -- OFFSET keeps the filter below from stemming each word a second time.
    posting as (
        select jarvis.term(text) as term, places from word
        offset 0 -- noqa: AM09
    )

    select term, places from posting
    where term is not null;
end;

-- migrations/current/search/ranking.sql
-- The first of these slices below the heading, and the two after it.
create or replace function jarvis.first_slices(slices bigint) returns bigint
language sql immutable
return slices & 7 * (slices & ~1 & -(slices & ~1));

-- Scores these memories by BM25, plus a bonus for terms that stand close together. The bonus is
-- half the weight of the terms in the best three neighbouring slices. Terms in the heading count as
-- part of any three.
create or replace function jarvis.scored(
    addresses bigint[], sought jarvis.sought[], usual_bytes double precision
) returns jarvis.match[]
language plpgsql stable as $$
begin
    return array(
        with block as (
            select address >> 16 as id, array_agg((address & 65535)::integer) as slots
            from unnest(addresses) as address group by 1
        ),
        occurrence as (
            select nth, weight, block.id, block.slots, unnest((posting).places) as place
            from (
                select ordinality as nth, weight, unnest(postings) as posting
                from unnest(sought) with ordinality) as one
            inner join block on (posting).block_id = block.id
        ),
        hit as (
            select jarvis.address(id, jarvis.slot_at(place)) as address, weight,
                jarvis.saturated(count(*), jarvis.bytes_at(min(place)) / usual_bytes) as frequency,
                bit_or(1::bigint << jarvis.slice_at(place)) as slices
            from occurrence where jarvis.slot_at(place) = any(slots)
            group by 1, nth, weight
        ),
        whole as (
            select address, sum(weight * frequency) as score,
                bit_or(slices) as slices, array_agg(weight) as weights, array_agg(slices) as masks
            from hit group by address
        )
        select (
            (select id from jarvis.member_at(address)),
            whole.score + 0.5 * coalesce(best.score, weights[1]),
            nullif(coalesce(best.slices & ~1, jarvis.first_slices(whole.slices)), 0))::jarvis.match
        from whole
        left join lateral (
            select whole.slices & (7::bigint << first) as slices, (
                select sum(weight)
                from (select unnest(weights) as weight, unnest(masks) as mask) as term
                where mask & (7::bigint << first | 1) <> 0) as score
            from (
                select generate_series(0, (ln(whole.slices + 1) / ln(2))::integer) as first
            ) as slice
            -- With a single term, all slices are equally good.
            where cardinality(weights) > 1 and whole.slices & (1::bigint << first) <> 0
            order by score desc, first = 0, first limit 1) as best on true);
end;
$$;

-- Finds and scores the `most` best candidates. With one term nothing is added up and every memory
-- gets the same bonus, so one pass gives what jarvis.candidates and jarvis.scored would.
create or replace function jarvis.best_matches(
    sought jarvis.sought[], leaders text[], usual_bytes double precision, most integer
) returns jarvis.match[]
language plpgsql stable as $$
declare
    worth constant double precision := (sought[1]).weight;
    addresses bigint[];
begin
    if cardinality(sought) > 1 then
        addresses := array(select * from jarvis.candidates(sought, leaders, usual_bytes) limit most);
        return jarvis.scored(addresses, sought, usual_bytes);
    end if;
    return array(
        select (
            (select id from jarvis.member_at(address)), score + 0.5 * worth,
            nullif(jarvis.first_slices(slices), 0))::jarvis.match
        from (
            select address, bit_or(1::bigint << jarvis.slice_at(place)) as slices,
                worth * jarvis.saturated(count(*), jarvis.bytes_at(min(place)) / usual_bytes) as score
            from jarvis.occurrences(sought, leaders)
            group by address order by score desc, address limit most) as best);
end;
$$;

-- migrations/current/search/search.sql
-- Returns the three lines that match best in these slices, or null if no slices are given. As a
-- table function it becomes part of its caller's plan, which starts once for all the results.
create or replace function jarvis.best_lines(lines text[], slices bigint, sought jarvis.sought[])
returns table (quoted text)
language sql immutable
begin atomic
    select
        coalesce(
            string_agg(excerpt, e'\n' order by number) filter (where weight is not null),
            string_agg(excerpt, e'\n' order by number)
        )
    from (
        select jarvis.excerpt(line.text, found.place) as excerpt, line.number, found.weight
        from (
            select btrim(text) as text, number, lower(jarvis.unaccented(btrim(text))) as folded
            from (select unnest(lines), generate_subscripts(lines, 1)) as line (text, number)
            where (slices >> jarvis.slice_of(number, cardinality(lines))) & 1 = 1
            offset 0 -- noqa: AM09
        ) as line
        -- A word starts with its stem, apart from a final "i" or "e": the stem of "policy" is
        -- "polici", and that of "making" is "make".
        cross join
            lateral (
                select
                    sum(weight) as weight,
                    coalesce((array_agg(place order by weight desc))[1], 1) as place
                from (
                    select weight, strpos(line.folded, rtrim(term, 'ie') collate "default") as place
                    from unnest(sought)
                ) as term
                where place > 0
            ) as found
        order by found.weight desc nulls last, line.number asc limit 3
    ) as best;
end;

-- api.search is SECURITY DEFINER and filters the sources itself, because a row policy would look
-- the caller up again for each table of each statement. The settings keep its plans the same as the
-- tables grow.
create or replace function api.search(
    query text,
    project text default null,
    max_results integer default 10,
    tier text default null,
    type text default null,
    topic text default null,
    module text default null,
    ref text default null,
    branch text default null,
    all_projects boolean default false,
    meaning jsonb default null,
    module_in_use text default null,
    working_branch text default null
) returns jsonb
language plpgsql stable security definer set search_path = pg_catalog, pg_temp
set plan_cache_mode = force_generic_plan set enable_seqscan = off set enable_mergejoin = off
set enable_bitmapscan = off set jit = off set work_mem = '32MB' as $$
#variable_conflict use_variable
declare
    projects constant bigint[] := jarvis.scope(project, all_projects);
    visible constant bigint[] := jarvis.visible_sources();
    sources constant bigint[] := array(
        select s.id from jarvis.sources as s
        where s.id = any(visible) and s.project_id = any(projects));
    wanted constant integer := least(greatest(coalesce(max_results, 10), 0), 1000);
    in_use constant text := case when module is null then module_in_use end;
    is_filtered constant boolean := num_nonnulls(tier, type, topic, module, ref, in_use) > 0;
    corpus jarvis.corpus;
    sought jarvis.sought[];
    leaders text[];
    drafts jarvis.searchable[] := '{}';
    draft_cards jsonb[];
    replaced bigint[] := '{}';
    by_meaning constant boolean := jarvis.can_compare(meaning);
    pool constant integer := wanted + case when by_meaning then 65 else 15 end;
    addresses bigint[];
    matches jarvis.match[];
    hits jsonb;
    others jsonb;
begin
    tier := jarvis.one_of('tier', tier, jarvis.tiers());
    type := jarvis.one_of('type', type, jarvis.types());

    if branch is not null then
        -- Drafts are few, so they are indexed during the call. They get the ids -1, -2 and so on.
        select coalesce(array_agg((-d.nth, jarvis.heading(
                d.path, d.title, d.description, d.topic, d.module, d.refs, d.body), d.body
            )::jarvis.searchable order by d.nth), '{}'), array_agg(d.card order by d.nth)
        into drafts, draft_cards
        from (
            select row_number() over (order by b.source_id, b.path) as nth,
                b.source_id, b.path, b.card, (b.document).*
            from jarvis.branch_drafts(projects, branch) as b
            where b.card is not null and jarvis.in_module((b.document).module, in_use)
                and jarvis.passes(
                (b.document).tier, (b.document).type, (b.document).topic, (b.document).module,
                (b.document).refs, tier, type, topic, module, ref)) as d;
        replaced := array(
            select m.id from jarvis.branch_drafts(projects, branch) as b
            inner join jarvis.memories as m on b.source_id = m.source_id and b.path = m.path
            where not m.deleted);
    end if;

    corpus := jarvis.corpus_of(sources, drafts);
    sought := jarvis.seek_all(corpus, query);
    -- A filter may reject every memory that has a rare term, so with a filter every term leads.
    leaders := jarvis.leading(sought, case when is_filtered then 2e9::integer else pool end);
    if is_filtered or branch is not null then
        addresses := array(
            select c.address from jarvis.candidates(sought, leaders, corpus.usual_bytes) as c
            where not exists (
                select from jarvis.member_at(c.address) as member
                inner join jarvis.memories as m on member.id = m.id
                where m.id = any(replaced) or not jarvis.in_module(m.module, in_use) or jarvis.passes(
                    m.tier, m.type, m.topic, m.module, m.refs, tier, type, topic, module, ref
                ) is not true offset 0)
            limit pool);
        matches := jarvis.scored(addresses, sought, corpus.usual_bytes);
    else
        matches := jarvis.best_matches(sought, leaders, corpus.usual_bytes, pool);
    end if;

    if by_meaning then
        -- In a small corpus or with a filter, every memory is compared with the query's vector,
        -- which is exact. Otherwise the HNSW index finds the nearest ones.
        matches := jarvis.fused(matches, sought, meaning,
            case when is_filtered or corpus.memories <= 1000 then array(
                select m.id from jarvis.memories as m
                where m.source_id = any(sources) and not m.deleted
                    and jarvis.in_module(m.module, in_use) and jarvis.passes(
                    m.tier, m.type, m.topic, m.module, m.refs, tier, type, topic, module, ref)
            ) else jarvis.neighbours(meaning, sources, 3 * pool) end,
            pool);
    end if;
    matches := jarvis.successors_first(jarvis.named_first(matches, query, sources));
    if is_filtered then
        matches := array(
            select one::jarvis.match from unnest(matches) as one
            where one.id < 0 or (
                select jarvis.in_module(m.module, in_use) and jarvis.passes(
                    m.tier, m.type, m.topic, m.module, m.refs, tier, type, topic, module, ref)
                from jarvis.memories as m where m.id = one.id));
    end if;

    hits := coalesce((
        with best as (
            select found.*, coalesce(m.body, (drafts[-found.id]).body) as body,
                coalesce(m.path, draft_cards[-found.id] ->> 'path') as path
            from unnest(matches) as found
            left join lateral (
                select m.path, m.body from jarvis.memories as m
                where m.id = found.id and m.source_id = any(sources) and not m.deleted
                    and m.id <> all(replaced)
                offset 0) as m on true
            where found.id < 0 or m.path is not null
            order by found.score desc, path, found.id limit wanted
        )
        select jsonb_agg(
            coalesce(live.card, draft_cards[-best.id]) || jsonb_build_object(
                'score', best.score::real,
                'snippet', best.snippet)
            order by best.score desc, best.path, best.id)
        from (
            select id, score, path, case when slices is null then jarvis.snippet(body, null, sought)
                else (select quoted from jarvis.best_lines(lines, slices, sought)) end as snippet
            from (select *, jarvis.written_lines(body) as lines from best offset 0) as best
            offset 0) as best
        left join jarvis.cards(array(select b.id from best as b where b.id > 0)) as live
            on best.id = live.node_id), '[]');

    -- Notes and imported nodes have no tier, type or topic, so any of those filters leaves them out.
    select jsonb_agg(hit) into others
    from (
        select jarvis.matching_notes(
            projects, sought, corpus.usual_bytes, array[branch, working_branch], module, in_use,
            ref, wanted)
        union all
        select jarvis.matching_imports(
            projects, sources, sought, corpus.usual_bytes, in_use, hits, wanted)
        where num_nonnulls(module, ref) = 0) as other (hit)
    where num_nonnulls(tier, type, topic) = 0;
    if others is null then
        return hits;
    end if;
    return to_jsonb(array(
        select hit from jsonb_array_elements(hits || others) with ordinality as listed (hit, place)
        order by (hit -> 'score')::real desc, place limit wanted));
end;
$$;

-- migrations/current/search/terms.sql
-- The words of a name in lower case such as read-only or max_retries: its parts, and all of them
-- joined. A query to drop the repeated parts would take longer than this loop.
create or replace function jarvis.hyphenated_words(name text) returns text[]
language plpgsql immutable as $$
declare
    parts constant text[] := string_to_array(replace(name, '_', '-'), '-');
    words text[] := array[array_to_string(parts, '')];
    part text;
begin
    foreach part in array parts loop
        words := array_remove(words, part) || part;
    end loop;
    return words;
end;
$$;

-- Returns the words of a chunk, which is a run of text with no space in it. Most chunks are one
-- word or a hyphenated name, with some punctuation. The two quick branches give for those what
-- jarvis.mixed_words would.
create or replace function jarvis.words(chunk text) returns text[]
language sql immutable
return case
    when chunk collate "C" ~ '^[("`*[]*(?:[A-Za-z][a-z]*[0-9]*|[A-Z]+|[0-9]+)[].,;:!?)"`*]*$'
        then array[lower(left(btrim(chunk, '.,("`*[;:!?)]'), 100) collate "C") collate "default"]
    when
        octet_length(chunk) <= 100 and chunk collate "C"
        ~ '^[("`*[]*(?:[A-Za-z0-9][a-z0-9]*[-_])+[A-Za-z0-9][a-z0-9]*[].,;:!?)"`*]*$'
        then jarvis.hyphenated_words(
            lower(btrim(chunk, '.,("`*[;:!?)]') collate "C") collate "default"
        )
    else jarvis.mixed_words(chunk)
end;

grant execute on function
jarvis.unaccented, jarvis.stem, jarvis.compound_words, jarvis.mixed_words, jarvis.hyphenated_words,
jarvis.words, jarvis.term, jarvis.chunks, jarvis.terms_of, jarvis.query_terms
to jarvis_reader;

-- END copied from migrations/current/.

-- The results are the same, so none of these is needed:
-- reindex index jarvis.names_imported_terms;
-- update jarvis.nodes set description = description where true;
-- update jarvis.notes set files = files where true;
-- call jarvis.rebuild_postings();
