-- Search stems other scripts than Latin, and finds imported nodes.

-- The column needs this function to exist. The copied part gives it its body.
create function jarvis.imported_text(
    is_memory boolean, name text, title text, description text, observations text[]
) returns text
language sql immutable
return '';

alter table jarvis.nodes add column terms text[] generated always as (
    case when source_id is null or cardinality(observations) > 0 then jarvis.terms_of(
        jarvis.imported_text(source_id is not null, name, title, description, observations)
    ) end
) stored;
create index nodes_terms on jarvis.nodes using gin (terms) with (fastupdate = off)
where terms is not null;

-- BEGIN copied from migrations/current/. `make migration` rewrites this part.

-- migrations/current/findings/cites_retired.sql
-- Finds live nodes that link to a retired one. Premises are left to stale_premise, which reports
-- them as errors.
create or replace view jarvis.cites_retired with (security_invoker = true) as
select distinct on (edge.from_id, edge.to_id)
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
    jarvis.retired_as(node.id) is null
    and node.id not in (select jarvis.successors(edge.to_id))
order by edge.from_id, edge.to_id;

-- migrations/current/graph/upserts.sql
-- Returns what happened: created, changed, removed, unchanged, or why it was left out.
create or replace function jarvis.upsert_node(
    project jarvis.projects, given jsonb, origin text, visible bigint[]
) returns text
language plpgsql as $$
declare
    at_line constant integer := given ->> 'line';
    own_name constant text := btrim(given ->> 'name');
    own_kind constant text := jarvis.as_term(given ->> 'kind');
    own_status constant text := jarvis.one_of(
        format('%s:%s: status', origin, at_line), given ->> 'status', jarvis.statuses());
    all_names constant text[] := array_remove(
        own_name || array(select btrim(jsonb_array_elements_text(given -> 'aliases'))), '');
    ids bigint[];
    held jarvis.nodes;
    node jarvis.nodes;
    new_names integer;
begin
    if coalesce(own_name, '') = ''
        or exists (select from unnest(all_names) as name where length(name) > 250) then
        return 'a name or alias must have 1 to 250 characters';
    end if;
    -- In MCP's memory.jsonl, an entity's name is its identity, whatever type it is given.
    if (given ->> 'by_name')::boolean then
        select array[n.id] into ids
        from jarvis.names as named inner join jarvis.nodes as n on named.node_id = n.id
        where named.key = jarvis.name_key(own_name) and named.project_id = project.id
            and n.name = own_name and n.source_id is null
        order by n.kind <> own_kind, n.id limit 1;
    end if;
    ids := coalesce(ids, (
        select called
        from unnest(all_names) with ordinality as listed (name, place),
            jarvis.nodes_called(project.id, listed.name, own_kind, visible) as called
        where called is not null order by place limit 1));
    if cardinality(ids) > 1 then
        return format('"%s" could be any of %s nodes', own_name, cardinality(ids));
    end if;
    select * into held from jarvis.nodes where id = ids[1];

    if (given ->> 'removed')::boolean then
        if held.source_id is not null then
            return format('"%s" is a file, and goes when the file does', own_name);
        elsif held.id is null then
            return 'unchanged';
        end if;
        perform jarvis.remove_node(held, origin, at_line);
        return 'removed';
    end if;

    node := held;
    if held.id is null then
        insert into jarvis.nodes (workspace_id, project_id, kind, name, title)
        values (project.workspace_id, project.id, own_kind, own_name, own_name)
        returning * into node;
    end if;
    if node.source_id is null then  -- an import cannot change these for a memory
        node.title := coalesce(given ->> 'title', node.title);
        node.status := coalesce(own_status, node.status);
        node.description := coalesce(given ->> 'description', node.description);
    end if;
    node.observations := array(
        select text
        from unnest(
            node.observations || array(select jsonb_array_elements_text(given -> 'observations'))
            || array(select 'Also of kind ' || own_kind where own_kind <> node.kind)
        ) with ordinality as observed (text, place)
        group by text order by min(place));
    update jarvis.nodes as n
    set title = node.title, status = node.status, description = node.description,
        observations = node.observations
    where n.id = node.id and n is distinct from node;

    insert into jarvis.names (workspace_id, project_id, source_id, node_id, form, name, key)
    select distinct on (jarvis.fold(listed.name))
        node.workspace_id, node.project_id, node.source_id, node.id, 6, listed.name,
        jarvis.name_key(listed.name)
    from unnest(all_names) with ordinality as listed (name, place)
    where jarvis.fold(listed.name) not in (
        select jarvis.fold(name) from jarvis.names where node_id = node.id)
    order by jarvis.fold(listed.name), listed.place;
    get diagnostics new_names = row_count;

    if node is not distinct from held and new_names = 0 then
        return 'unchanged';
    end if;
    perform jarvis.record_change(
        node, case when held.id is null then 'created' else 'changed' end, origin, at_line);
    return case when held.id is null then 'created' else 'changed' end;
end;
$$;

-- migrations/current/search/imports.sql
-- The text that is searched. A memory's own text is in the search index already.
create or replace function jarvis.imported_text(
    is_memory boolean, name text, title text, description text, observations text[]
) returns text
language sql immutable
return array_to_string(
    case when not is_memory then array[name, nullif(title, name), description] end || observations,
    e'\n'
);

-- Returns the nodes whose imported text matches a query, scored as notes are. `listed` holds the
-- memories that search lists already.
create or replace function jarvis.matching_imports(
    projects bigint[], sources bigint[], sought jarvis.sought[], usual_bytes double precision,
    in_use text, listed jsonb, enough integer
) returns setof jsonb
language plpgsql stable set enable_bitmapscan = on as $$
declare
    wanted constant text[] := array(select term collate "default" from unnest(sought) where not weak);
begin
    return query
    select jsonb_build_object('path', best.name, 'tier', 'soft', 'type', 'context', 'topic', best.name)
        || shown.card || jsonb_build_object(
            'imported', best.source_id is null, 'score', best.score::real,
            'snippet', jarvis.snippet(best.text, -1, sought))
    from (
        select n.id, n.name, n.source_id, imported.text,
            (0.5 + jarvis.saturated(1, octet_length(imported.text) / usual_bytes))
                * (select sum(weight) from unnest(sought) where term = any(n.terms)) as score
        from jarvis.nodes as n,
            jarvis.imported_text(
                n.source_id is not null, n.name, n.title, n.description, n.observations
            ) as imported (text)
        where n.terms && wanted and n.project_id = any(projects)
            and (n.source_id is null or n.source_id = any(sources))
            and not listed @> jsonb_build_array(jsonb_build_object('id', n.id))
        order by score desc, n.id limit enough) as best
    cross join jarvis.cards(array[best.id]) as shown
    where jarvis.in_module(shown.card ->> 'module', in_use);
end;
$$;

-- migrations/current/search/search.sql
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
    matches := jarvis.scored(
        case when is_filtered or branch is not null then array(
            select c.address from jarvis.candidates(sought, leaders, corpus.usual_bytes) as c
            where not exists (
                select from jarvis.member_at(c.address) as member
                inner join jarvis.memories as m on member.id = m.id
                where m.id = any(replaced) or not jarvis.in_module(m.module, in_use) or jarvis.passes(
                    m.tier, m.type, m.topic, m.module, m.refs, tier, type, topic, module, ref
                ) is not true offset 0)
            limit pool
        ) else array(
            select c.address from jarvis.candidates(sought, leaders, corpus.usual_bytes) as c
            limit pool
        ) end,
        sought, corpus.usual_bytes);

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
                'snippet', jarvis.snippet(best.body, best.slices, sought))
            order by best.score desc, best.path, best.id)
        from best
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
comment on function api.search is
'Returns the memories, notes and imported nodes that best match the words of `query`. If '
'`meaning` holds the query''s vector, nearness in meaning counts too. `branch` adds that '
'branch''s drafts and notes, and `working_branch` adds only its notes.';

-- migrations/current/search/terms.sql
-- Removes accents, and replaces ligatures and full-width forms with plain letters. The first
-- `normalize` also splits Hangul and kana apart, so the second composes them again. The Cyrillic short I
-- keeps its mark, because Russian endings depend on it.
create or replace function jarvis.unaccented(text text) returns text
language sql immutable
return case
    when octet_length(text) = length(text) then text
    else translate(
        normalize(regexp_replace(
            replace(replace(replace(normalize(text, nfkd), 'ß', 'ss'), 'æ', 'ae'), 'œ', 'oe'),
            '(?<![Ии])\u0306|[\u0300-\u0305\u0307-\u036f]', '', 'g'
        ), nfc),
        'ŁłØøĐđıς', 'LlOoDdiσ'
    )
end;

-- The stem of a word in lower case. Null for a stop word. A word's script chooses the stemmer, since
-- its language is not known. The numbers are where Unicode's blocks start and end.
create or replace function jarvis.stem(word text) returns text
language sql immutable
return (ts_lexize(
    case
        when ascii(word) < x'0370'::integer then 'english_stem'::regdictionary
        when ascii(word) < x'0400'::integer then 'greek_stem'
        when ascii(word) < x'0530'::integer then 'russian_stem'
        when ascii(word) < x'0590'::integer then 'armenian_stem'
        when ascii(word) < x'0600'::integer then 'yiddish_stem'
        when ascii(word) < x'0700'::integer then 'arabic_stem'
        when ascii(word) between x'0900'::integer and x'097f'::integer then 'hindi_stem'
        when ascii(word) between x'0b80'::integer and x'0bff'::integer then 'tamil_stem'
        else 'english_stem'
    end,
    word
))[1];

-- Returns the words of a chunk that is not one plain word, such as a path, an identifier or Chinese
-- text.
create or replace function jarvis.mixed_words(chunk text) returns text[]
language plpgsql immutable as $$
declare
    -- Thai, Lao, Myanmar, Khmer, kana, Han and Hangul. These scripts put no spaces between words,
    -- or attach suffixes to them.
    unspaced constant text := '[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005\u3041-\u30fa'
        '\u30fc-\u30ff\u3400-\u9fff\uac00-\ud7af\U00020000-\U000323af]+';
    -- The scripts of India and Sri Lanka. Their words hold marks that are not letters to Postgres.
    marked constant text := '[\u0900-\u0963\u0966-\u0dff\u200c\u200d]';
begin
    chunk := jarvis.unaccented(btrim(chunk, e'`\r'));
    if chunk ~ unspaced then
        -- In these scripts, each character and each pair of neighbouring characters is a word.
        return jarvis.compound_words(regexp_replace(chunk, unspaced, ' ', 'g')) || array(
            select unnest(
                case when next = ' ' then array[letter] else array[letter, letter || next] end)
            from (
                select letter, lead(letter) over () as next
                from regexp_matches(chunk, unspaced, 'g') as run,
                    string_to_table(run[1] || ' ', null) as letter) as pair
            where letter <> ' ');
    elsif chunk ~ '[\u0900-\u0dff]' then
        return jarvis.compound_words(regexp_replace(chunk, marked, ' ', 'g')) || array(
            select left(run[1], 100)
            from regexp_matches(translate(chunk, e'\u200c\u200d', ''), marked || '+', 'g') as run);
    elsif chunk ~ '[[:alnum:]]' then
        return jarvis.compound_words(chunk);
    end if;
    -- A short operator or an emoji is a word. Markdown's bullets and rules are not.
    return case when length(chunk) <= 4 and btrim(chunk, '-*#|') <> '' then array[chunk] end;
end;
$$;

-- END copied from migrations/current/.

update jarvis.notes set key = key
where true;
update jarvis.nodes set name = name
where terms is not null;
call jarvis.rebuild_postings();
