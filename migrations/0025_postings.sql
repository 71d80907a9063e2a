-- The full-text index. GIN knows which rows have a word, but not how often or on which line, so
-- ranking would read every matching row. Postings know both. A row for each would make indexing
-- dearer than the rest of a sync, so they are stored by the bucketful.

-- Up to 500 memories of one source. An edit rewrites a part of one block, however many there are.
create table jarvis.blocks (
    id bigint generated always as identity primary key,
    workspace_id integer not null,
    source_id bigint not null,
    members bigint[] not null default '{}',  -- a memory's subscript here is its slot, for good
    memories integer not null default 0,  -- without tombstones
    bytes bigint not null default 0,
    unique (workspace_id, id),
    foreign key (workspace_id, source_id)
    references jarvis.sources (workspace_id, id) on delete cascade
) with (toast_tuple_target = 8160);
create index blocks_source on jarvis.blocks (source_id, id);

-- A term's occurrences, each packed into an integer: 15 bits for the memory's slot, 10 for the
-- square root of its size, 6 for the slice of it. So ranking needs nothing but the places.
create type jarvis.posting as (block_id bigint, places integer []);

create function jarvis.place(slot integer, bytes integer, slice integer) returns integer
language sql immutable
return (slot << 16) | (least(sqrt(bytes)::integer, 1023) << 6) | slice;

create function jarvis.slot_at(place integer) returns integer
language sql immutable
return place >> 16;

create function jarvis.bytes_at(place integer) returns integer
language sql immutable
return ((place >> 6) & 1023) * ((place >> 6) & 1023);

create function jarvis.slice_at(place integer) returns integer
language sql immutable
return place & 63;

-- The two arrays run side by side. A term stands in them once for each of its spellings, and for
-- each publish that brought it.
create table jarvis.buckets (
    block_id bigint not null,
    source_id bigint not null,
    workspace_id integer not null,
    bucket integer not null,
    terms text[] collate "C" not null,
    postings jarvis.posting[] not null,
    primary key (block_id, bucket),
    foreign key (workspace_id, block_id)
    references jarvis.blocks (workspace_id, id) on delete cascade
) with (toast_tuple_target = 8160);
alter table jarvis.buckets  -- compressing would cost more than it saves
alter column terms set storage external,
alter column postings set storage external;

call jarvis.isolate('jarvis.blocks');
call jarvis.isolate('jarvis.buckets');

-- Words that start alike share a bucket, which is how a half-typed word is completed. Ticket
-- numbers all start alike, so they are spread.
create function jarvis.bucket_of(term text) returns integer
language sql immutable
return hashtext(case when right(term, 1) collate "C" > '9' then left(term, 5) else term end) & 1023;

-- What is searched of a memory or a draft.
create type jarvis.searchable as (id bigint, heading text, body text);

-- The title counts twice. What only repeats the title or the body does not count again.
create function jarvis.heading(
    path text, title text, description text, topic text, module text, refs text[], body text
) returns text
language sql stable
return concat_ws(
    ' ', title, title,
    case when strpos(body, description) = 0 then description end,
    nullif(substring(path from '([^/]*)\.[^./]*$') collate "default", title),
    case when strpos(path, topic) = 0 then topic end,
    module, array_to_string(refs, ' ')
);

create function jarvis.as_searchable(m jarvis.memories) returns jarvis.searchable
language sql stable
return (
    (m).id,
    jarvis.heading(
        (m).path, (m).title, (m).description, (m).topic, (m).module, (m).refs, (m).body
    ),
    (m).body
)::jarvis.searchable;

create function jarvis.bytes_of(texts jarvis.searchable[]) returns bigint
language sql immutable
return (select coalesce(sum(octet_length(heading) + octet_length(body)), 0) from unnest(texts));

create function jarvis.written_lines(body text) returns text[]
language sql immutable
return array_remove(string_to_array(body, e'\n'), '');

-- The heading is slice 0, and each written line is the next, until 60 must be shared out.
create function jarvis.slice_of(line integer, lines integer) returns integer
language sql immutable
return (line - 1) * 60 / greatest(lines, 60) + 1;

-- The postings of these texts, whose slots `members` gives.
create function jarvis.postings_of(texts jarvis.searchable[], members bigint[])
returns table (term text, places integer[])
language sql stable
begin atomic
    with slotted as materialized (
        select
            jarvis.place(
                array_position(members, text.id),
                octet_length(text.heading) + octet_length(text.body), 0
            ) as place,
            text.heading,
            jarvis.written_lines(text.body) as lines
        from unnest(texts) as text
    ),

    line (place, text) as (
        select place, heading from slotted
        union all
        select
            place + jarvis.slice_of(generate_subscripts(lines, 1), cardinality(lines)),
            unnest(lines)
        from slotted
    ),

    -- Gathered first, so that a word is read and stemmed once however often it is used.
    chunk as (
        select used.text, array_agg(used.place) as places
        from (select place, unnest(jarvis.chunks(text)) collate "C" as text from line) as used
        group by used.text
    ),

    word as (
        select unnest(jarvis.words(text collate "default")) as text, places from chunk
    ),

    posting as materialized (
        select jarvis.term(text) as term, places from word
    )

    select term, places from posting
    where term is not null;
end;

-- Takes every place in these memories' slots out of the postings of their terms.
create function jarvis.unpost(block jarvis.blocks, texts jarvis.searchable[]) returns void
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

create function jarvis.post(block jarvis.blocks, texts jarvis.searchable[]) returns void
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

-- Takes some texts out of a block and puts others in. Writers hold the workspace's lock, so no two
-- do this at once. The plans are made once, and suit one text as well as 500.
create function jarvis.repost(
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

-- Indexes memories that have no slot yet. They join the source's last block if they all fit.
create function jarvis.enlist(workspace integer, source bigint, texts jarvis.searchable[])
returns void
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

-- Takes the index from some memories as they were to those memories as they are.
create function jarvis.reindex(were jarvis.memories[], are jarvis.memories[]) returns void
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

create function jarvis.post_memories() returns trigger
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

-- jarvis.apply_steps stands in for these two while it replays commits.
create trigger post_on_insert after insert on jarvis.memories
referencing new table as changed
for each statement when (current_setting('jarvis.replaying', true) is distinct from 'on')
execute function jarvis.post_memories();

create trigger post_on_update after update on jarvis.memories
referencing old table as former new table as changed
for each statement when (current_setting('jarvis.replaying', true) is distinct from 'on')
execute function jarvis.post_memories();

-- For the owner, after a major upgrade of Postgres, which can change how a few words are stemmed.
create procedure jarvis.rebuild_postings()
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

call jarvis.rebuild_postings();
