-- Keeping the postings in step with the memories.

-- Removes these texts from a block's postings.
create or replace function jarvis.unpost(block jarvis.blocks, texts jarvis.searchable[])
returns void
language plpgsql as $$
declare
    stays constant boolean[] := array(
        select member not in (select id from unnest(texts)) from unnest(block.members) as member);
    leaving record;
begin
    for leaving in
        select jarvis.bucket_of(term) as bucket, array_agg(term) as terms
        from jarvis.postings_of(texts, block.members) group by 1
    loop
        update jarvis.buckets set (terms, postings) = (
            select coalesce(array_agg(term), '{}'),
                coalesce(array_agg((block.id, places)::jarvis.posting), '{}')
            from (
                select term, case when term <> all(leaving.terms) then (posting).places else array(
                    select place from (select unnest((posting).places) as place) as used
                    where stays[jarvis.slot_at(place)]) end as places
                from (select unnest(terms) as term, unnest(postings) as posting) as held
                offset 0) as kept
            where places <> '{}')
        where block_id = block.id and bucket = leaving.bucket;
    end loop;
end;
$$;

create or replace function jarvis.post(block jarvis.blocks, texts jarvis.searchable[]) returns void
language plpgsql as $$
begin
    insert into jarvis.buckets as held (workspace_id, source_id, block_id, bucket, terms, postings)
    select block.workspace_id, block.source_id, block.id, jarvis.bucket_of(term),
        array_agg(term), array_agg((block.id, places)::jarvis.posting)
    from jarvis.postings_of(texts, block.members)
    group by 4
    on conflict (block_id, bucket) do update
    set terms = held.terms || excluded.terms, postings = held.postings || excluded.postings;
end;
$$;

-- Removes the texts `gone` from a block and adds the texts `come`. Writers hold the workspace's
-- lock, so two never do this at once. The settings give one cached plan that suits a single text as
-- well as 500.
create or replace function jarvis.repost(
    block jarvis.blocks, gone jarvis.searchable[], come jarvis.searchable[]
) returns void
language plpgsql
set plan_cache_mode = force_generic_plan set enable_sort = off set enable_seqscan = off
set jit = off set work_mem = '64MB' as $$
begin
    if gone <> '{}' then
        perform jarvis.unpost(block, gone);
    end if;
    block.members := block.members
        || array(select id from unnest(come) where id <> all(block.members));
    perform jarvis.post(block, come);

    update jarvis.blocks
    set members = block.members, memories = memories - cardinality(gone) + cardinality(come),
        bytes = bytes - jarvis.bytes_of(gone) + jarvis.bytes_of(come)
    where id = block.id;
end;
$$;

-- Adds memories that are not in the index yet. They join the source's last block if they all fit
-- there, and otherwise fill new blocks.
create or replace function jarvis.enlist(
    workspace integer, source bigint, texts jarvis.searchable[]
) returns void
language plpgsql as $$
declare
    block jarvis.blocks;
    part jarvis.searchable[];
begin
    select * into block from jarvis.blocks where source_id = source order by id desc limit 1;
    for nth in 1..cardinality(texts) by 500 loop
        part := texts[nth:nth + 499];
        if block.id is null or cardinality(block.members) + cardinality(part) > 500 then
            insert into jarvis.blocks (workspace_id, source_id) values (workspace, source)
            returning * into block;
        end if;
        perform jarvis.repost(block, '{}', part);
        block := null;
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
    else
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
            (row_number() over (partition by source_id order by id) - 1) / 500 as part
        from jarvis.memories as m where not deleted) as numbered
    group by workspace_id, source_id, part order by source_id, part;
end;
$$;
