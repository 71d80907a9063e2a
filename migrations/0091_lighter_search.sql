-- BEGIN copied from migrations/current/. `make migration` rewrites this part.

-- migrations/current/graph/staleness.sql
-- The status in effect of each node and, if it is stale, the retired premise that makes it so.
create or replace function jarvis.standing(ids bigint[])
returns table (node_id bigint, status text, cause_id bigint)
language plpgsql stable set jit = off as $$
declare
    retired constant bigint[] := jarvis.retired_ids();
    exempt constant bigint[] := case when retired <> '{}' then jarvis.exempt_edges() end;
    is_long_list constant boolean := cardinality(ids) > 60;
    few constant integer :=
        cardinality(retired) + 200 + case when is_long_list then cardinality(ids) else 0 end;
    reached constant bigint[] := case
        when retired <> '{}' then jarvis.nearest_resting_on(retired, exempt, few) end;
    causes jsonb;
begin
    if retired = '{}' then
        causes := '{}';
    -- If few nodes are stale, that walk has found them all. Otherwise it is cheaper to start from
    -- the nodes that are asked for: from each until it meets a retired premise, or from all at once.
    elsif cardinality(reached) < few then
        select jsonb_object_agg(stale.node_id, stale.cause_id) into causes
        from jarvis.with_causes(reached, retired, exempt) as stale;
    elsif is_long_list then
        select jsonb_object_agg(stale.node_id, stale.cause_id) into causes
        from jarvis.stale_among(ids) as stale;
    else
        select jsonb_object_agg(id, cause.node_id) into causes
        from unnest(ids) as id
        cross join lateral (
            select premise.node_id from jarvis.premises_of(id, exempt) as premise
            where premise.node_id = any(retired) limit 1) as cause
        where cause.node_id <> id;
    end if;

    return query
    select node.id,
        case when node.id in (select unnest(retired))
            then jarvis.retired_as(node.id) else node.status end,
        (causes -> node.id::text)::bigint
    from (select distinct unnest(ids) as id) as wanted
    cross join lateral (select * from jarvis.nodes where id = wanted.id limit 1) as node;
end;
$$;

-- migrations/current/mcp/tools.sql
-- Adds the remote and branch to each card of a memory that is in a repository, so that a client can
-- link to the file. SECURITY DEFINER, because the row policies would look the caller up four times.
create or replace function jarvis.with_whereabouts(cards jsonb) returns jsonb
language plpgsql stable security definer set search_path = pg_catalog, pg_temp
set plan_cache_mode = force_generic_plan as $$
declare
    visible constant bigint[] := jarvis.visible_sources();
begin
    return to_jsonb(array(
        select card || coalesce((
            select jsonb_build_object('remote', source.remote, 'branch', source.branch)
            from jarvis.sources as source
            where source.id = any(visible) and source.id = (
                select source_id from jarvis.memories
                where id = case when not card ? 'note' then (card ->> 'id')::bigint end)), '{}')
        from jsonb_array_elements(cards) as card));
end;
$$;

create or replace function api.mcp_search(arguments jsonb) returns jsonb
language plpgsql stable as $$
declare
    hits jsonb;
begin
    if not coalesce((arguments -> 'all_projects')::boolean, false)
        and arguments ->> 'project' is null then
        arguments := arguments || jsonb_build_object('project', jarvis.project_meant(null));
    end if;
    execute format('select api.search(%s)', (
        select string_agg(format('%I => %L', key, value), ', ')
        from jsonb_each_text(arguments) where value is not null)) into hits;
    return jarvis.with_whereabouts(hits);
end;
$$;

-- migrations/current/memories/reading.sql
-- Returns the projects that a read covers: the named one and the packs or, with `all_projects`,
-- every project of the workspace.
create or replace function jarvis.scope(project text, all_projects boolean) returns bigint[]
language plpgsql stable as $$
declare
    workspace integer;
    named jarvis.projects;
begin
    if all_projects then
        workspace := (jarvis.caller()).workspace_id;
        return array(select id from jarvis.projects where workspace_id = workspace);
    end if;
    named := jarvis.project(project);
    return named.id || array(
        select project_id from jarvis.packs where workspace_id = named.workspace_id);
end;
$$;

-- migrations/current/search/imports.sql
-- Returns the nodes whose imported text or aliases match a query, scored as notes are. `listed`
-- holds the memories that search lists already.
create or replace function jarvis.matching_imports(
    projects bigint[], sources bigint[], sought jarvis.sought[], usual_bytes double precision,
    in_use text, listed jsonb, enough integer
) returns setof jsonb
language plpgsql stable set enable_bitmapscan = on as $$
declare
    wanted constant text[] := array(select term collate "default" from unnest(sought) where not weak);
    by_alias constant bigint[] := array(
        select node_id from jarvis.names
        where form = 6 and jarvis.terms_of(name) && wanted and project_id = any(projects));
    -- The project is tested later: here it would make Postgres list all of the project's nodes.
    matching constant bigint[] := by_alias || array(select id from jarvis.nodes where terms && wanted);
begin
    if matching = '{}' then
        return;
    end if;
    return query
    select jsonb_build_object('path', best.name, 'tier', 'soft', 'type', 'context', 'topic', best.name)
        || shown.card || jsonb_build_object(
            'imported', best.source_id is null, 'score', best.score::real,
            'snippet', jarvis.snippet(best.text, -1, sought))
    from (
        select n.id, n.name, n.source_id, imported.text,
            (0.5 + jarvis.saturated(1, octet_length(imported.text) / usual_bytes))
                * (select sum(weight) from unnest(sought) where term = any(n.terms || alias.terms))
                as score
        from jarvis.nodes as n,
            lateral (
                select array_agg(name) as names, jarvis.terms_of(string_agg(name, ' ')) as terms
                from jarvis.names
                where n.id = any(by_alias) and node_id = n.id and form = 6 and name <> n.name
            ) as alias,
            jarvis.imported_text(
                n.source_id is not null, n.name, n.title, n.description,
                alias.names || n.observations
            ) as imported (text)
        where n.id = any(matching) and n.project_id = any(projects)
            and (n.source_id is null or n.source_id = any(sources))
            and not listed @> jsonb_build_array(jsonb_build_object('id', n.id))
        order by score desc, n.id limit enough) as best
    cross join jarvis.cards(array[best.id]) as shown
    where jarvis.in_module(shown.card ->> 'module', in_use);
end;
$$;

-- migrations/current/search/notes.sql
-- Returns the notes that match a query. They are scored with the weights that the terms have among
-- memories, so that notes and memories rank in one list.
create or replace function jarvis.matching_notes(
    projects bigint[], sought jarvis.sought[], usual_bytes double precision, in_view text[],
    want_module text, in_use text, want_ref text, enough integer
) returns setof jsonb
language plpgsql stable set enable_bitmapscan = on as $$
declare
    wanted constant text[] := array(select term collate "default" from unnest(sought) where not weak);
begin
    -- Starting the plan below takes longer than this look, and most searches match no note.
    if not exists (select from jarvis.notes where terms && wanted and project_id = any(projects)) then
        return;
    end if;
    return query
    select jarvis.note_as_memory(best.note) || jsonb_build_object(
        'score', best.score::real, 'snippet', jarvis.snippet((best.note).text, -1, sought))
    from (
        select n as note,
            (0.5 + jarvis.saturated(1, octet_length(n.text) / usual_bytes))
                * (select sum(weight) from unnest(sought) where term = any(n.terms)) as score
        from jarvis.notes as n
        where n.terms && wanted and n.project_id = any(projects)
            and jarvis.is_in_view(n, in_view, in_use)
            and jarvis.passes(null, null, null, n.module, n.refs, null, null, null, want_module, want_ref)
        order by score desc, n.id desc limit enough) as best;
end;
$$;

-- migrations/current/search/ranking.sql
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
            -- The first slice that has the term, and the two after it.
            nullif(slices & 7 * (slices & -slices), 0))::jarvis.match
        from (
            select address, bit_or(1::bigint << jarvis.slice_at(place)) & ~1 as slices,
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
    select string_agg(jarvis.excerpt(text, place), e'\n' order by number)
    from (
        select line.*, found.place, found.weight, max(found.weight) over () as most
        from (
            select btrim(text) as text, number, lower(jarvis.unaccented(btrim(text))) as folded
            from unnest(lines) with ordinality as line (text, number)
            where (slices >> jarvis.slice_of(number::integer, cardinality(lines))) & 1 = 1
            offset 0 -- noqa: AM09
        ) as line
        -- A word starts with its stem, apart from a final "i" or "e": the stem of "policy" is
        -- "polici", and that of "making" is "make".
        cross join
            lateral (
                select
                    sum(weight) as weight,
                    coalesce((array_agg(place order by weight desc))[1], 1) as place
                from unnest(sought),
                    strpos(line.folded, rtrim(term, 'ie') collate "default") as place
                where place > 0
            ) as found
        order by found.weight desc nulls last, line.number asc limit 3
    ) as best
    where weight is not null or most is null;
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

    hits := coalesce((
        with best as (
            select found.*, coalesce(m.body, (drafts[-found.id]).body) as body,
                coalesce(m.path, draft_cards[-found.id] ->> 'path') as path
            from unnest(matches) as found
            left join lateral (
                select * from jarvis.memories as m where m.id = found.id offset 0) as m on true
            where found.id < 0 or (
                m.source_id = any(sources) and not m.deleted and m.id <> all(replaced)
                and jarvis.in_module(m.module, in_use) and jarvis.passes(
                    m.tier, m.type, m.topic, m.module, m.refs, tier, type, topic, module, ref))
            order by found.score desc, path, found.id limit wanted
        )
        select jsonb_agg(
            coalesce(live.card, draft_cards[-best.id]) || jsonb_build_object(
                'score', best.score::real,
                'snippet', case when best.slices is null then jarvis.snippet(best.body, null, sought)
                    else (select quoted from jarvis.best_lines(best.lines, best.slices, sought)) end)
            order by best.score desc, best.path, best.id)
        from (select *, jarvis.written_lines(body) as lines from best offset 0) as best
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
    return case when others is null then hits else to_jsonb(array(
        select hit from jsonb_array_elements(hits || others) with ordinality as listed (hit, place)
        order by (hit -> 'score')::real desc, place limit wanted)) end;
end;
$$;

-- END copied from migrations/current/.
