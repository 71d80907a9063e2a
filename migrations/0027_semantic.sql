-- Search by meaning. The client computes the vectors, since the database runs no model.
--
-- pgvector may be missing, arrive later or live in a schema of its own. So the table `embeddings`
-- and its indexes are made when the first vector is saved, and reached by dynamic SQL.

-- The memories whose vectors are those of their present text. By its name, a backup leaves this out
-- along with the vectors.
create table jarvis.embedding_receipts (
    memory_id bigint primary key,
    source_id bigint not null,
    workspace_id integer not null,
    model text not null check (length(model) between 1 and 500),
    unique (workspace_id, memory_id),
    foreign key (workspace_id, memory_id)
    references jarvis.memories (workspace_id, id) on delete cascade
);
create index embedding_receipts_model on jarvis.embedding_receipts (source_id, model);
call jarvis.isolate('jarvis.embedding_receipts');

create function jarvis.text_digest(title text, description text, body text) returns text
language sql stable
return encode(sha256(convert_to(concat_ws(e'\n\n', title, description, body), 'utf8')), 'hex');

-- The vectors go in the transaction that changes the text, so a stale one is never seen.
create function jarvis.forget_vectors() returns trigger
language plpgsql as $$
begin
    delete from jarvis.embedding_receipts where memory_id = new.id;
    return null;
end;
$$;

create trigger forget_vectors after update on jarvis.memories
for each row
when (
    new.deleted or (old.title, old.description, old.body) <> (new.title, new.description, new.body)
)
execute function jarvis.forget_vectors();

-- The schema that pgvector is in, quoted.
create function jarvis.vector_schema() returns text
language plpgsql stable as $$
declare
    home constant text := (
        select extnamespace::regnamespace::text from pg_extension where extname = 'vector');
begin
    if home is null then
        perform jarvis.refuse(
            422, 'Semantic search needs pgvector, which this spine''s database does not have.',
            format(
                'Install it on the server, if need be (Debian: postgresql-%s-pgvector). Then run '
                '`jarvis up` for a local spine; on another, an administrator runs '
                '`create extension vector`.',
                current_setting('server_version_num')::integer / 10000));
    end if;
    return home;
end;
$$;

-- Workspaces may use models of different sizes, so each size has its own partial index.
create procedure jarvis.make_room_for_vectors(dimensions integer)
language plpgsql as $$
declare
    home constant text := jarvis.vector_schema();
    index constant text := 'embeddings_hnsw_' || dimensions;
begin
    if dimensions not between 1 and 2000 then
        perform jarvis.refuse(
            422, format('The model''s vectors have %s dimensions.', dimensions),
            'Choose a model with at most 2,000, which is what pgvector can index.');
    end if;
    if to_regclass('jarvis.' || index) is not null then
        return;
    end if;
    perform pg_advisory_xact_lock(hashtext('jarvis.embeddings'));
    if not exists (select from pg_tables where schemaname = 'jarvis' and tablename = 'embeddings')
    then
        execute format('
            create table jarvis.embeddings (
                memory_id bigint not null,
                source_id bigint not null,
                workspace_id integer not null,
                passage integer not null,
                slices bigint not null,
                model text not null,
                vector %s.vector not null,
                primary key (memory_id, passage),
                foreign key (workspace_id, memory_id)
                references jarvis.embedding_receipts (workspace_id, memory_id) on delete cascade
            ) with (toast_tuple_target = 8160)', home);
        call jarvis.isolate('jarvis.embeddings');
    end if;
    execute format('
        create index if not exists %1$I on jarvis.embeddings
        using hnsw ((vector::%2$s.vector(%3$s)) %2$s.vector_cosine_ops)
        where %2$s.vector_dims(vector) = %3$s', index, home, dimensions);
end;
$$;

create function api.embedded_models() returns jsonb
language plpgsql stable as $$
begin
    perform jarvis.caller(), jarvis.vector_schema();
    return to_jsonb(array(select distinct model from jarvis.embedding_receipts order by model));
end;
$$;
comment on function api.embedded_models is
'The models with which the caller''s memories are embedded. Refuses where pgvector is missing.';

create function api.unembedded(
    model text,
    project text default null,
    all_projects boolean default false,
    after bigint default null,
    max_results integer default 16
) returns jsonb
language plpgsql stable as $$
#variable_conflict use_variable
declare
    projects constant bigint[] := jarvis.scope(project, all_projects);
begin
    return (
        with pending as not materialized (
            select m.id, m.title, m.description, m.body from jarvis.memories as m
            where m.project_id = any(projects) and not m.deleted and not exists (
                select from jarvis.embedding_receipts as e
                where e.memory_id = m.id and e.model = model)
        )
        select jsonb_build_object(
            'total', (select count(*) from pending where after is null),
            'memories', array(
                select to_jsonb(p) || jsonb_build_object(
                    'digest', jarvis.text_digest(p.title, p.description, p.body))
                from pending as p where p.id > coalesce(after, 0)
                order by p.id limit greatest(max_results, 0))));
end;
$$;
comment on function api.unembedded is
'The next memories past the id `after` that lack vectors of `model`. Without `after`, their total.';

create function api.save_embeddings(model text, memories jsonb) returns jsonb
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
#variable_conflict use_variable
declare
    workspace constant integer := jarvis.lock_workspace();
    visible constant bigint[] := jarvis.visible_sources();
    given record;
    saved integer := 0;
begin
    for given in
        select m.id, m.source_id, sent.passages,
            cardinality(jarvis.written_lines(m.body)) as lines
        from jsonb_to_recordset(memories) as sent (id bigint, digest text, passages jsonb)
        inner join jarvis.memories as m on sent.id = m.id
        -- A memory that was edited while the model worked stays pending.
        where m.source_id = any(visible) and not m.deleted
            and sent.digest = jarvis.text_digest(m.title, m.description, m.body)
    loop
        call jarvis.make_room_for_vectors(
            coalesce(jsonb_array_length(given.passages -> 0 -> 'vector'), 0));
        delete from jarvis.embedding_receipts as e where e.memory_id = given.id;
        insert into jarvis.embedding_receipts
        values (given.id, given.source_id, workspace, model);
        execute format('
            insert into jarvis.embeddings
            select $1, $2, $3, row_number() over (), (
                    select coalesce(bit_or(1::bigint << jarvis.slice_of(line, $6)), 0)
                    from generate_series(first, least(last, $6)) as line),
                $4, vector::%s.vector
            from jsonb_to_recordset($5) as passage (first integer, last integer, vector text)',
            jarvis.vector_schema())
        using given.id, given.source_id, workspace, model, given.passages, given.lines;
        saved := saved + 1;
    end loop;
    return jsonb_build_object('saved', saved);
end;
$$;
comment on function api.save_embeddings is
'Stores the vectors of each memory''s passages, unless its text has changed since `digest`.';

-- How near each of these memories is to a query, by its nearest passage.
create function jarvis.nearness(meaning jsonb, ids bigint[]) returns jarvis.match[]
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

-- The memories of the nearest passages, by the HNSW index.
create function jarvis.neighbours(meaning jsonb, sources bigint[], passages integer)
returns bigint[]
language plpgsql stable set enable_sort = off as $$
declare
    ids bigint[];
begin
    perform set_config('hnsw.ef_search', least(passages, 1000)::text, true);
    -- From 0.8 on, a scan goes on until enough passages have passed the filter.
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

-- Adds nearness in meaning to the matches by words, and those of `others` that are near. A score
-- by words counts as a share of what the query could reach, so that one stray word in common does
-- not outrank a paraphrase. Cosines lie closer together than such shares, so they count threefold.
create function jarvis.fused(
    matches jarvis.match[], sought jarvis.sought[], meaning jsonb, others bigint[], pool integer
) returns jarvis.match[]
language plpgsql stable as $$
declare
    reach constant double precision := (select sum(weight) from unnest(sought));
    near constant jarvis.match[] := jarvis.nearness(
        meaning, array(select id from unnest(matches) union select unnest(others)));
    -- A draft, or a memory that is not embedded yet, is taken to be as near as its rivals.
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
create function jarvis.can_compare(meaning jsonb) returns boolean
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

grant execute on function
jarvis.text_digest, jarvis.vector_schema, api.embedded_models, api.unembedded
to jarvis_reader;
grant execute on function api.save_embeddings to jarvis_writer;
