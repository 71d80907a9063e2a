-- New blocks of the search index are built two at a time, and an edit writes fewer buckets.

drop function jarvis.unpost, jarvis.post;

-- An edit leaves dead copies of a text and its buckets. By default they would wait for a vacuum
-- until they were a fifth of the table.
alter table jarvis.buckets set (
    autovacuum_vacuum_scale_factor = 0.02, toast.autovacuum_vacuum_scale_factor = 0.02
);
alter table jarvis.memories set (toast.autovacuum_vacuum_scale_factor = 0.02);

-- No plan depends on what these columns hold, and analysing them is slow.
alter table jarvis.buckets
alter column terms set statistics 0, alter column postings set statistics 0;
alter table jarvis.revisions
alter column body set statistics 0, alter column layout set statistics 0,
alter column pieces set statistics 0;
alter table jarvis.memories
alter column body set statistics 0, alter column links set statistics 0;
alter index jarvis.memories_about alter column 1 set statistics 0;

-- BEGIN copied from migrations/current/. `make migration` rewrites this part.

-- migrations/current/history/revisions.sql
create or replace function jarvis.track_lines() returns trigger
language plpgsql as $$
declare
    -- The revisions of memories that have no lines yet, and so nothing to be compared with.
    newcomers constant bigint[] := array(
        select id from revised
        where change = 'added'
            and (select true from jarvis.lines where memory_id = revised.memory_id limit 1) is null);
begin
    -- A FULL JOIN is never a nested loop, so however long a file is, each side is read once.
    with paired as (
        select revision.id as revision_id, revision.workspace_id, revision.source_id,
            revision.memory_id, pair.*
        from revised as revision
        cross join lateral (
            select fresh.line, fresh.text, fresh.nth, held.born_in, held.born_on_line,
                coalesce(restored.written_in, revision.id) as written_in
            from (
                select * from jarvis.lines_of(
                    coalesce(revision.body, jarvis.assembled(revision.layout)), revision.body_line)
                where revision.change <> 'deleted') as fresh
            full join (
                select * from jarvis.lines
                where memory_id = revision.memory_id and ended_in is null) as held
                on fresh.text = held.text and fresh.nth = held.nth
            full join (
                select * from jarvis.lines
                where memory_id = revision.memory_id
                    and born_in <= revision.restores and ended_in > revision.restores) as restored
                on fresh.text = restored.text and fresh.nth = restored.nth
            where (fresh.line is null) <> (held.born_in is null)
        ) as pair
        where revision.id not in (select unnest(newcomers))
    ),
    ended as (
        update jarvis.lines as line set ended_in = paired.revision_id
        from paired
        where paired.line is null and line.memory_id = paired.memory_id
            and line.born_in = paired.born_in and line.born_on_line = paired.born_on_line
    )
    insert into jarvis.lines (
        workspace_id, source_id, memory_id, born_in, written_in, born_on_line, nth, text)
    select workspace_id, source_id, memory_id, revision_id, written_in, line, nth, text
    from paired
    where line is not null
    union all
    select workspace_id, source_id, memory_id, id, id, line, nth, text
    from revised, jarvis.lines_of(coalesce(body, jarvis.assembled(layout)), body_line)
    -- IS TRUE makes Postgres hash the subquery, so that it never becomes a nested loop.
    where (id in (select unnest(newcomers))) is true;
    return null;
end;
$$;

-- migrations/current/search/indexing.sql
-- Removes the texts `gone` from a block and adds the texts `come`. Only the buckets of terms whose
-- places differ are written, and each of them once, since every write leaves a dead row. Writers
-- hold the workspace's lock, so two never do this at once. The settings give one cached plan that
-- suits a single text as well as 500.
create or replace function jarvis.repost(
    block jarvis.blocks, gone jarvis.searchable[], come jarvis.searchable[]
) returns void
language plpgsql
set plan_cache_mode = force_generic_plan set enable_sort = off set enable_seqscan = off
set jit = off set work_mem = '64MB' as $$
declare
    stays constant boolean[] := array(
        select member not in (select id from unnest(gone)) from unnest(block.members) as member);
begin
    block.members := block.members
        || array(select id from unnest(come) where id <> all(block.members));
    with side as materialized (
        select term, places, -1 as change from jarvis.postings_of(gone, block.members)
        union all
        select term, places, 1 from jarvis.postings_of(come, block.members)
    ),
    differing as (
        select term from side group by term, places having sum(change) <> 0
    ),
    changed as (
        select jarvis.bucket_of(term) as bucket,
            coalesce(array_agg(term) filter (where change < 0), '{}') as leaving,
            array_agg(term) filter (where change > 0) as terms,
            array_agg((block.id, places)::jarvis.posting) filter (where change > 0) as postings
        -- IS TRUE makes Postgres hash the subquery, so that it never becomes a nested loop.
        from side where (term in (select term from differing)) is true
        group by 1
    )
    insert into jarvis.buckets (workspace_id, source_id, block_id, bucket, terms, postings)
    select block.workspace_id, block.source_id, block.id, changed.bucket,
        kept.terms || changed.terms, kept.postings || changed.postings
    from changed
    cross join lateral (
        select coalesce(array_agg(term), '{}') as terms,
            coalesce(array_agg((block.id, places)::jarvis.posting), '{}') as postings
        from (
            select term, case when term <> all(changed.leaving) then (posting).places else array(
                select place from (select unnest((posting).places) as place) as used
                where stays[jarvis.slot_at(place)]) end as places
            from (
                select unnest(held.terms) as term, unnest(held.postings) as posting
                from jarvis.buckets as held
                where held.block_id = block.id and held.bucket = changed.bucket) as one
            offset 0) as thinned
        where places <> '{}') as kept
    on conflict (block_id, bucket) do update
    set terms = excluded.terms, postings = excluded.postings;

    update jarvis.blocks
    set members = block.members, memories = memories - cardinality(gone) + cardinality(come),
        bytes = bytes - jarvis.bytes_of(gone) + jarvis.bytes_of(come)
    where id = block.id;
end;
$$;

-- The buckets of a block that holds just these texts. The cost makes it worth a parallel worker.
create or replace function jarvis.buckets_of(block jarvis.blocks, texts jarvis.searchable[])
returns setof jarvis.buckets
language plpgsql stable parallel safe cost 1000000
set enable_sort = off set work_mem = '64MB' as $$
begin
    return query
    select block.id, block.source_id, block.workspace_id, jarvis.bucket_of(term),
        array_agg(term), array_agg((block.id, places)::jarvis.posting)
    from jarvis.postings_of(texts, block.members)
    group by 4;
end;
$$;

-- The buckets of two blocks, which Postgres builds side by side if it has a parallel worker free.
-- It would not do so for the query of an INSERT, which is why this is a function.
create or replace function jarvis.buckets_of_both(
    one jarvis.blocks, its_texts jarvis.searchable[],
    other jarvis.blocks, other_texts jarvis.searchable[]
) returns setof jarvis.buckets
language plpgsql stable set parallel_setup_cost = 0 as $$
begin
    return query
    select * from jarvis.buckets_of(one, its_texts)
    union all
    select * from jarvis.buckets_of(other, other_texts);
end;
$$;

-- Adds a block for these texts, as yet without its buckets.
create or replace function jarvis.new_block(
    workspace integer, source bigint, texts jarvis.searchable[]
) returns jarvis.blocks
language sql
begin atomic
    insert into jarvis.blocks (workspace_id, source_id, members, memories, bytes)
    values (
        workspace, source, array(select id from unnest(texts)), cardinality(texts),
        jarvis.bytes_of(texts)
    )
    returning blocks;
end;

-- Adds memories that are not in the index yet. They join the source's last block if they all fit
-- there, and otherwise fill new blocks, two at a time.
create or replace function jarvis.enlist(
    workspace integer, source bigint, texts jarvis.searchable[]
) returns void
language plpgsql set plan_cache_mode = force_generic_plan set jit = off as $$
declare
    block jarvis.blocks;
    part jarvis.searchable[];
    next_block jarvis.blocks;
    next_part jarvis.searchable[];
begin
    select * into block from jarvis.blocks where source_id = source order by id desc limit 1;
    if cardinality(block.members) + cardinality(texts) <= 500 then
        perform jarvis.repost(block, '{}', texts);
        return;
    end if;
    for nth in 1..cardinality(texts) by 1000 loop
        part := texts[nth:nth + 499];
        next_part := texts[nth + 500:nth + 999];
        block := jarvis.new_block(workspace, source, part);
        if next_part = '{}' then
            insert into jarvis.buckets select * from jarvis.buckets_of(block, part);
        else
            next_block := jarvis.new_block(workspace, source, next_part);
            insert into jarvis.buckets
            select * from jarvis.buckets_of_both(block, part, next_block, next_part);
        end if;
    end loop;
end;
$$;

-- Rebuilds the whole index. The spine's owner runs this after a major upgrade of Postgres, which
-- can change how a few words are stemmed.
create or replace procedure jarvis.rebuild_postings()
language plpgsql as $$
begin
    perform jarvis.lock_workspace(id) from jarvis.workspaces order by id;
    delete from jarvis.blocks where true;
    perform jarvis.enlist(workspace_id, source_id, array_agg(text))
    from (
        select workspace_id, source_id, jarvis.as_searchable(m) as text,
            (row_number() over (partition by source_id order by id) - 1) / 1000 as part
        from jarvis.memories as m where not deleted) as numbered
    group by workspace_id, source_id, part order by source_id, part;
end;
$$;

-- END copied from migrations/current/.
