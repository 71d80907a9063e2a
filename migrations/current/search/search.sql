-- api.search: find candidates, score them, put successors first, and quote the best lines.

-- At most 300 characters of a line, around the given place.
create or replace function jarvis.excerpt(line text, place integer) returns text
language sql immutable
return case
    when length(line) <= 300 then line
    when place <= 200 then left(line, 299) || '…'
    else
        '…' || substr(line, place - 80, 298)
        || case when length(line) > place + 217 then '…' else '' end
end;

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

-- Returns up to three matching lines from these slices of a body. If no slices are given, it
-- returns the first line of prose.
create or replace function jarvis.snippet(body text, slices bigint, sought jarvis.sought[])
returns text
language plpgsql immutable as $$
declare
    lines constant text[] := jarvis.written_lines(body);
begin
    if slices is null then
        return coalesce((
            select jarvis.excerpt(btrim(line), 1) from unnest(lines[:20]) as line
            order by line ~ '^\s*(#|$)' limit 1), '');
    end if;
    return (select quoted from jarvis.best_lines(lines, slices, sought));
end;
$$;

-- Puts a memory first if the query is its path, title or ADR number. This does not apply if more
-- than three memories have that name.
create or replace function jarvis.named_first(matches jarvis.match[], query text, sources bigint[])
returns jarvis.match[]
language plpgsql stable as $$
declare
    wanted constant text := jarvis.name_key(query);
    named constant bigint[] := array(
        select distinct node_id from jarvis.names
        where key = wanted and source_id = any(sources) limit 4);
begin
    if cardinality(named) not between 1 and 3 then
        return matches;
    end if;
    return array(
        select (id, sum(score), max(slices))::jarvis.match
        from (
            select id, score, slices from unnest(matches)
            union all
            select unnest(named), 1.01 * coalesce(max(score), 1), null from unnest(matches)) as lifted
        group by id);
end;
$$;

-- Ranks a retired memory's successor above it: the successor gets its score, and its own score is
-- lowered. A successor that is retired too is not added to the matches.
create or replace function jarvis.successors_first(matches jarvis.match[]) returns jarvis.match[]
language plpgsql stable as $$
declare
    retired constant bigint[] := array(
        select node_id from jarvis.retirements
        where node_id = any(array(select id from unnest(matches))));
begin
    if retired = '{}' then
        return matches;
    end if;
    return array(
        with succession as (
            select old.id, old.score, successor
            from unnest(matches) as old, jarvis.successors(old.id) as successor
            where old.id = any(retired)
        ),
        lifted as (
            select id, score, slices from unnest(matches)
            union all
            select successor, score, null from succession
            where successor = any(retired) or jarvis.retired_as(successor) is null
        )
        select (
            id,
            max(score) * case when id = any(retired)
                then 0.8 * 0.99 ^ (select count(*) from succession where id = lifted.id)
                else 1 end,
            max(slices))::jarvis.match
        from lifted group by id);
end;
$$;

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
comment on function api.search is
'Returns the memories, notes and imported nodes that best match the words of `query`. If '
'`meaning` holds the query''s vector, nearness in meaning counts too. `branch` adds that '
'branch''s drafts and notes, and `working_branch` adds only its notes.';

grant execute on function api.search to jarvis_reader;
