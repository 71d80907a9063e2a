-- Keeping the postings in step with the memories.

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

-- Updates the index for changed memories. `were` holds their rows before the change, and `are`
-- their rows after it.
create or replace function jarvis.reindex(were jarvis.memories[], are jarvis.memories[])
returns void
language plpgsql as $$
declare
    part record;
begin
    for part in
        with net as (
            -- A text that is the same before and after cancels out.
            select workspace_id, source_id, text, sum(change) as change
            from (
                select workspace_id, source_id, jarvis.as_searchable(m) as text, -1 as change
                from unnest(were) as m where not deleted
                union all
                select workspace_id, source_id, jarvis.as_searchable(m), 1
                from unnest(are) as m where not deleted) as side
            group by workspace_id, source_id, text having sum(change) <> 0
        )
        select workspace_id, source_id,
            (select id from jarvis.blocks
                where source_id = net.source_id and members @> array[(text).id]) as block_id,
            coalesce(array_agg(text) filter (where change < 0), '{}') as gone,
            coalesce(array_agg(text) filter (where change > 0), '{}') as come
        from net group by 1, 2, 3 order by 3
    loop
        if part.block_id is null then
            perform jarvis.enlist(part.workspace_id, part.source_id, part.come);
        else
            perform jarvis.repost(block, part.gone, part.come)
            from jarvis.blocks as block where id = part.block_id;
        end if;
    end loop;
end;
$$;

create or replace function jarvis.post_memories() returns trigger
language plpgsql as $$
begin
    if tg_op = 'INSERT' then
        perform jarvis.enlist(workspace_id, source_id, array_agg(jarvis.as_searchable(m)))
        from changed as m where not deleted group by workspace_id, source_id;
    elsif exists (select from changed) then
        perform jarvis.reindex(
            array(select m::jarvis.memories from former as m),
            array(select m::jarvis.memories from changed as m));
    end if;
    return null;
end;
$$;

-- These two triggers are off while jarvis.apply_steps replays several commits. It updates the index
-- itself afterwards.
create or replace trigger post_on_insert after insert on jarvis.memories
referencing new table as changed
for each statement when (current_setting('jarvis.replaying', true) is distinct from 'on')
execute function jarvis.post_memories();

create or replace trigger post_on_update after update on jarvis.memories
referencing old table as former new table as changed
for each statement when (current_setting('jarvis.replaying', true) is distinct from 'on')
execute function jarvis.post_memories();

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
