-- Search by meaning. The client computes the vectors, since the database runs no model.
--
-- pgvector may be missing, arrive later or live in a schema of its own. So the table `embeddings`
-- and its indexes are made when the first vector is saved, and reached by dynamic SQL.

create or replace function jarvis.text_digest(title text, description text, body text) returns text
language sql stable
return encode(sha256(convert_to(concat_ws(e'\n\n', title, description, body), 'utf8')), 'hex');

-- Deletes a memory's vectors in the transaction that changes its text, so that no search uses
-- outdated ones.
create or replace function jarvis.forget_vectors() returns trigger
language plpgsql as $$
begin
    delete from jarvis.embedding_receipts where memory_id = new.id;
    return null;
end;
$$;

create or replace trigger forget_vectors after update on jarvis.memories
for each row
when (
    new.deleted or (old.title, old.description, old.body) <> (new.title, new.description, new.body)
)
execute function jarvis.forget_vectors();

-- The schema that pgvector is in, quoted.
create or replace function jarvis.vector_schema() returns text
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
create or replace procedure jarvis.make_room_for_vectors(dimensions integer)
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

create or replace function api.embedded_models() returns jsonb
language plpgsql stable as $$
begin
    perform jarvis.caller(), jarvis.vector_schema();
    return to_jsonb(array(select distinct model from jarvis.embedding_receipts order by model));
end;
$$;
comment on function api.embedded_models is
'The models with which the caller''s memories are embedded. Refuses where pgvector is missing.';

create or replace function api.unembedded(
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
'Returns the next memories after the id `after` that have no vectors of `model`. Without `after`, '
'the answer also says how many there are in all.';

create or replace function api.save_embeddings(model text, memories jsonb) returns jsonb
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
'Stores the vectors of each memory''s passages. A memory is skipped if its text no longer has the '
'given `digest`.';

grant execute on function
jarvis.text_digest, jarvis.vector_schema, api.embedded_models, api.unembedded
to jarvis_reader;
grant execute on function api.save_embeddings to jarvis_writer;
