-- Ranking by meaning, and combining that with the ranking by words.

-- Returns how near each of these memories is to the query's vector, measured by its nearest
-- passage.
create or replace function jarvis.nearness(meaning jsonb, ids bigint[]) returns jarvis.match[]
language plpgsql stable as $$
declare
    near jarvis.match[];
begin
    execute format('
        select array_agg((id, 1 - distance, nullif(slices, 0))::jarvis.match)
        from unnest($3) as id
        cross join lateral (
            select vector operator(%1$s.<=>) $2::%1$s.vector as distance, slices
            from jarvis.embeddings where memory_id = id and model = $1
            order by distance limit 1) as nearest
        where distance <> ''NaN''', jarvis.vector_schema())
    into near using meaning ->> 'model', meaning ->> 'vector', ids;
    return near;
end;
$$;

-- Returns the memories whose passages are nearest to the query's vector, using the HNSW index.
create or replace function jarvis.neighbours(meaning jsonb, sources bigint[], passages integer)
returns bigint[]
language plpgsql stable set enable_sort = off as $$
declare
    ids bigint[];
begin
    perform set_config('hnsw.ef_search', least(passages, 1000)::text, true);
    -- From pgvector 0.8 on, a scan can go on until enough passages have passed the filter.
    perform set_config('hnsw.iterative_scan', 'relaxed_order', true)
    from pg_extension
    where extname = 'vector' and string_to_array(extversion, '.')::integer[] >= '{0,8}';
    execute format('
        select array(
            select memory_id from jarvis.embeddings
            where %1$s.vector_dims(vector) = %2$s and model = $1 and source_id = any($3)
            order by vector::%1$s.vector(%2$s) operator(%1$s.<=>) $2::%1$s.vector limit $4)',
        jarvis.vector_schema(), jsonb_array_length(meaning -> 'vector'))
    into ids using meaning ->> 'model', meaning ->> 'vector', sources, passages;
    return ids;
end;
$$;

-- Combines the score by words with nearness in meaning, for `matches` and for the memories in
-- `others`. The score by words is divided by the query's total weight, so that one stray word in
-- common does not outrank a paraphrase. Cosines differ less from one another than those scores do,
-- so they are multiplied by three.
create or replace function jarvis.fused(
    matches jarvis.match[], sought jarvis.sought[], meaning jsonb, others bigint[], pool integer
) returns jarvis.match[]
language plpgsql stable as $$
declare
    reach constant double precision := (select sum(weight) from unnest(sought));
    near constant jarvis.match[] := jarvis.nearness(
        meaning, array(select id from unnest(matches) union select unnest(others)));
    -- A draft or a memory that has no vectors yet gets the average nearness of the matches.
    usual constant double precision := (
        select avg(score) from unnest(near) where id in (select id from unnest(matches)));
begin
    return array(
        select (id, score, slices)::jarvis.match
        from (
            select id,
                coalesce(by_words.score / reach, 0)
                    + 3 * coalesce(by_meaning.score, usual, 0) as score,
                coalesce(by_words.slices, by_meaning.slices) as slices
            from unnest(matches) as by_words
            full join unnest(near) as by_meaning using (id)) as both_ways
        order by score desc, id limit pool);
end;
$$;

-- Whether there are vectors to compare `meaning` with.
create or replace function jarvis.can_compare(meaning jsonb) returns boolean
language plpgsql stable as $$
begin
    if meaning is null then
        return false;
    elsif not jsonb_path_exists(meaning, 'strict $ ? (@.model.type() == "string" '
        '&& @.vector.type() == "array" && @.vector.size() > 0)')
    then
        perform jarvis.refuse(
            422, '`meaning` does not hold a model and a vector.',
            'Send {"model": NAME, "vector": [NUMBER, …]}.');
    end if;
    perform jarvis.vector_schema();
    return to_regclass('jarvis.embeddings') is not null;
end;
$$;
