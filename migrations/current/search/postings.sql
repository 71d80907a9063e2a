-- The layout of the full-text index. A GIN index knows which rows have a word, but not how often or
-- on which line, so ranking with it would read every matching row. A posting lists the places where
-- a term occurs in one block of up to 500 memories. Many postings share one row, called a bucket,
-- because a row for each would cost more than the rest of a sync. A place is one integer that holds
-- the memory's slot in its block, its size, and a slice of its lines.

create or replace function jarvis.place(slot integer, bytes integer, slice integer) returns integer
language sql immutable
return (slot << 16) | (least(sqrt(bytes)::integer, 1023) << 6) | slice;

create or replace function jarvis.slot_at(place integer) returns integer
language sql immutable
return place >> 16;

create or replace function jarvis.bytes_at(place integer) returns integer
language sql immutable
return ((place >> 6) & 1023) * ((place >> 6) & 1023);

create or replace function jarvis.slice_at(place integer) returns integer
language sql immutable
return place & 63;

-- Returns the bucket of a term. Words with the same first five letters share a bucket, so that a
-- half-typed word can be completed. A term that ends in a digit is hashed whole, since ticket
-- numbers all start alike and would crowd one bucket.
create or replace function jarvis.bucket_of(term text) returns integer
language sql immutable
return hashtext(case when right(term, 1) collate "C" > '9' then left(term, 5) else term end) & 1023;

-- Returns the text that is indexed beside the body. The title is in it twice, to weigh more. The
-- description, file name and topic are left out if they only repeat the body, title or path.
create or replace function jarvis.heading(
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

-- A body that is `unindexed` waits for the end of its sync; see jarvis.apply_steps.
create or replace function jarvis.as_searchable(m jarvis.memories) returns jarvis.searchable
language sql stable
return (
    (m).id,
    jarvis.heading(
        (m).path, (m).title, (m).description, (m).topic, (m).module, (m).refs, (m).body
    ),
    case when (m).unindexed then '' else (m).body end
)::jarvis.searchable;

create or replace function jarvis.bytes_of(texts jarvis.searchable[]) returns bigint
language sql immutable
return (select coalesce(sum(octet_length(heading) + octet_length(body)), 0) from unnest(texts));

create or replace function jarvis.written_lines(body text) returns text[]
language sql immutable
return array_remove(string_to_array(body, e'\n'), '');

-- Slice 0 is the heading. Each non-empty line gets one of slices 1-60; in a longer file,
-- neighbouring lines share one.
create or replace function jarvis.slice_of(line integer, lines integer) returns integer
language sql immutable
return (line - 1) * 60 / greatest(lines, 60) + 1;

-- Returns the terms of these texts, with their places. A text's slot is the position of its id in
-- `members`.
create or replace function jarvis.postings_of(texts jarvis.searchable[], members bigint[])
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

    -- Equal chunks are grouped first, so that a word is stemmed once however often it occurs.
    chunk as (
        select used.text, array_agg(used.place) as places
        from (select place, unnest(jarvis.chunks(text) collate "C") as text from line) as used
        group by used.text
    ),

    word as (
        select unnest(jarvis.words(text collate "default")) as text, places from chunk
    ),

    -- OFFSET keeps the filter below from stemming each word a second time.
    posting as (
        select jarvis.term(text) as term, places from word
        offset 0 -- noqa: AM09
    )

    select term, places from posting
    where term is not null;
end;
