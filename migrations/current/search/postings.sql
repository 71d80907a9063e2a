-- The full-text index. GIN knows which rows have a word, but not how often or on which line, so
-- ranking would read every matching row. Postings know both. A row for each would make indexing
-- dearer than the rest of a sync, so they are stored by the bucketful.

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

-- Words that start alike share a bucket, which is how a half-typed word is completed. Ticket
-- numbers all start alike, so they are spread.
create or replace function jarvis.bucket_of(term text) returns integer
language sql immutable
return hashtext(case when right(term, 1) collate "C" > '9' then left(term, 5) else term end) & 1023;

-- The title counts twice. What only repeats the title or the body does not count again.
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

create or replace function jarvis.as_searchable(m jarvis.memories) returns jarvis.searchable
language sql stable
return (
    (m).id,
    jarvis.heading(
        (m).path, (m).title, (m).description, (m).topic, (m).module, (m).refs, (m).body
    ),
    (m).body
)::jarvis.searchable;

create or replace function jarvis.bytes_of(texts jarvis.searchable[]) returns bigint
language sql immutable
return (select coalesce(sum(octet_length(heading) + octet_length(body)), 0) from unnest(texts));

create or replace function jarvis.written_lines(body text) returns text[]
language sql immutable
return array_remove(string_to_array(body, e'\n'), '');

-- The heading is slice 0, and each written line is the next, until 60 must be shared out.
create or replace function jarvis.slice_of(line integer, lines integer) returns integer
language sql immutable
return (line - 1) * 60 / greatest(lines, 60) + 1;

-- The postings of these texts, whose slots `members` gives.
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
