-- Full-text search, ranked on any word of the query.

-- A tsvector ends at 1 MB, which a file of all-different words can pass.
create function jarvis.search_vector(title text, description text, body text) returns tsvector
language sql immutable
return setweight(to_tsvector('english', left(title, 1000)), 'A')
|| to_tsvector('english', left(description, 4000))
|| to_tsvector('english', left(body, 100000));

alter table jarvis.memories add column search tsvector
generated always as (jarvis.search_vector(title, description, body)) stored;
alter table jarvis.memories alter column search set storage main;
create index memories_search on jarvis.memories using gin (search) where not deleted;

-- Each lexeme is quoted, so no query is a syntax error.
create function jarvis.any_word(query text) returns tsquery
language sql immutable
begin atomic
    select string_agg('''' || regexp_replace(word, '[''\\]', '\&\&', 'g') || '''', ' | ')::tsquery
    from unnest(tsvector_to_array(to_tsvector('english', left(query, 2000)))) as word;
end;

create function jarvis.snippet(body text, words tsquery) returns text
language sql immutable
begin atomic
    select left(btrim(part.line), 300)
    from string_to_table(left(body, 100000), e'\n') with ordinality as part (line, place)
    where btrim(part.line) <> ''
    order by ts_rank(to_tsvector('english', part.line), words) desc, part.place asc
    limit 1;
end;

-- SECURITY DEFINER, with its own filter: under a row policy the GIN index cannot be used.
create function api.search(
    query text,
    project text default null,
    max_results integer default 10,
    tier text default null,
    type text default null,
    topic text default null,
    module text default null,
    ref text default null,
    branch text default null,
    all_projects boolean default false
) returns jsonb
language plpgsql stable security definer set search_path = pg_catalog, pg_temp as $$
#variable_conflict use_variable
declare
    projects constant bigint[] := jarvis.scope(project, all_projects);
    visible constant bigint[] := jarvis.visible_sources();
    words constant tsquery := jarvis.any_word(query);
begin
    tier := jarvis.one_of('tier', tier, jarvis.tiers());
    type := jarvis.one_of('type', type, jarvis.types());
    return coalesce((
        with draft as (
            select d.*, jarvis.search_vector(
                (d.document).title, (d.document).description, (d.document).body) as search
            from jarvis.branch_drafts(projects, branch) as d
        ),
        best as (
            select m.id, m.path, m.body, null::jsonb as card, ts_rank(m.search, words) as score
            from jarvis.memories as m
            where m.search @@ words and not m.deleted
                and m.project_id = any(projects) and m.source_id = any(visible)
                and jarvis.passes(
                    m.tier, m.type, m.topic, m.module, m.refs, tier, type, topic, module, ref)
                and (m.source_id, m.path) not in (select d.source_id, d.path from draft as d)
            union all
            select null, d.path, (d.document).body, d.card, ts_rank(d.search, words)
            from draft as d
            where d.search @@ words and jarvis.passes(
                (d.document).tier, (d.document).type, (d.document).topic, (d.document).module,
                (d.document).refs, tier, type, topic, module, ref)
            order by score desc, path limit greatest(max_results, 0)
        )
        select jsonb_agg(coalesce(best.card, live.card) || jsonb_build_object(
            'score', best.score, 'snippet', coalesce(jarvis.snippet(best.body, words), '')
        ) order by best.score desc, best.path)
        from best
        left join jarvis.cards(array(select b.id from best as b where b.id is not null)) as live
            on best.id = live.node_id), '[]');
end;
$$;
comment on function api.search is
'The memories that best match any word of `query`. With `branch`, as that branch has them.';

grant execute on function api.search to jarvis_reader;
