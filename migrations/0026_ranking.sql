-- BM25 over the postings. Every figure comes from the blocks that the caller searches, so neither
-- a score nor a corrected typo tells of words that they may not read.

-- What one search looks through. A branch's drafts are read on the spot, into a block 0. They go
-- by the ids -1, -2 and so on.
create type jarvis.corpus as (
    blocks bigint [],
    memories integer,
    usual_bytes double precision,
    draft_terms text [],
    draft_postings jarvis.posting []
);

create type jarvis.sought as (
    term text collate "C",
    weak boolean,
    weight double precision,
    occurrences integer,
    postings jarvis.posting [],
    memories integer
);

-- `slices` has a bit for each slice that the snippet may quote.
create type jarvis.match as (id bigint, score double precision, slices bigint);

-- A block and a slot in one number.
create function jarvis.address(block bigint, slot integer) returns bigint
language sql immutable
return (block << 16) | slot;

create function jarvis.member_at(address bigint) returns table (id bigint)
language sql stable
begin atomic
    select members[address & 65535] from jarvis.blocks
    where id = address >> 16
    union all
    select -address
    where address >> 16 = 0;
end;

create function jarvis.corpus_of(sources bigint[], drafts jarvis.searchable[])
returns jarvis.corpus
language plpgsql stable as $$
declare
    corpus jarvis.corpus;
begin
    select array_agg(id order by id), coalesce(sum(memories), 0) + cardinality(drafts),
        coalesce(sum(bytes) / nullif(sum(memories), 0), 1000)
    into corpus.blocks, corpus.memories, corpus.usual_bytes
    from jarvis.blocks where source_id = any(sources);
    if drafts <> '{}' then
        select array_agg(term), array_agg((0, places)::jarvis.posting)
        into corpus.draft_terms, corpus.draft_postings
        from jarvis.postings_of(drafts, array(select id from unnest(drafts)));
    end if;
    return corpus;
end;
$$;

-- A term with its postings, weighed by how few memories have it.
create function jarvis.seek(corpus jarvis.corpus, wanted text, weak boolean, trust real)
returns jarvis.sought
language plpgsql stable as $$
declare
    home constant integer := jarvis.bucket_of(wanted);
    postings jarvis.posting[];
    occurrences integer;
    last_counted bigint;
    memories double precision;
begin
    postings := array(
        select held.postings[unnest(array_positions(terms, wanted))] from jarvis.buckets as held
        where block_id = any(corpus.blocks) and bucket = home
        union all
        select corpus.draft_postings[unnest(array_positions(corpus.draft_terms, wanted))]);

    select coalesce(max(so_far), 0), min(block_id) filter (where so_far >= 200)
    into occurrences, last_counted
    from (
        select block_id, sum(cardinality(places)) over (order by block_id) as so_far
        from unnest(postings)) as running;

    -- Memories are counted for the first 200 occurrences or so. The rest go by that proportion.
    select least(corpus.memories, occurrences::float
        * count(distinct jarvis.address(block_id, jarvis.slot_at(place))) / greatest(count(*), 1))
    into memories
    from (
        select block_id, unnest(places) as place from unnest(postings)
        where last_counted is null or block_id <= last_counted) as counted;

    return (
        wanted, weak, trust * ln(1 + (corpus.memories - memories + 0.5) / (memories + 0.5)),
        occurrences, postings, memories)::jarvis.sought;
end;
$$;

-- What `word` is with one letter added, dropped or changed, or with two letters swapped.
create function jarvis.respellings(word text) returns setof text
language sql immutable
begin atomic
    select left(word, place) || letter || substr(word, place + 1 + dropped)
    from generate_series(0, length(word)) as place,
        generate_series(0, 1) as dropped,
        unnest(string_to_array('abcdefghijklmnopqrstuvwxyz', null) || ''::text) as letter
    union all
    select left(word, place - 1) || reverse(substr(word, place, 2)) || substr(word, place + 2)
    from generate_series(1, length(word) - 1) as place;
end;

-- The term probably meant by a word that no memory has: one slip away, or else one that starts
-- with the word. Of several, the most used.
create function jarvis.meant(word text, blocks bigint[]) returns text
language plpgsql stable as $$
declare
    home constant integer := jarvis.bucket_of(word);
begin
    return coalesce((
        select held.term
        from (
            select jarvis.bucket_of(term) as bucket, array_agg(term) as terms
            from (
                select distinct jarvis.stem(spelling) as term
                from jarvis.respellings(word) as spelling where length(word) > 4) as near
            where length(term) > 3 group by 1) as near
        cross join lateral (
            select unnest(terms) as term, unnest(postings) as posting from jarvis.buckets
            -- Slips in the first letters lead to 250 buckets, so those get ten blocks at most.
            where block_id = any(case near.bucket when home then blocks else blocks[:10] end)
                and bucket = near.bucket and terms && near.terms) as held
        where held.term = any(near.terms)
        group by 1 order by sum(cardinality((posting).places)) desc, 1 limit 1
    ), (
        select term
        from (
            select unnest(terms) as term, unnest(postings) as posting from jarvis.buckets
            where block_id = any(blocks) and bucket = any(array(
                select jarvis.bucket_of(word || chr(letter))
                from generate_series(ascii('a'), ascii('z')) as letter))) as held
        where starts_with(term, word)
        group by 1 order by sum(cardinality((posting).places)) desc, 1 limit 1));
end;
$$;

create function jarvis.seek_all(corpus jarvis.corpus, query text) returns jarvis.sought[]
language plpgsql stable as $$
declare
    asked constant jarvis.sought[] := array(
        select jarvis.seek(corpus, term, weak, case when weak then 0.3 else 1 end)
        from (select * from jarvis.query_terms(query) limit 200) as asked);
    unknown constant text[] := array(select term from unnest(asked) where occurrences = 0);
begin
    if unknown = '{}' then
        return asked;
    end if;
    return asked || array(
        select jarvis.seek(corpus, term, false, 0.7)
        from (
            select distinct jarvis.meant(word, corpus.blocks) as term
            from (
                -- Words only: ENG-442 is no slip for ENG-441.
                select word
                from regexp_split_to_table(
                    lower(jarvis.unaccented(left(query, 2000))), '[^[:alnum:]]+') as word
                where word ~ '^[[:alpha:]]{4,30}$' and jarvis.stem(word) = any(unknown) limit 3
            ) as doubtful offset 0) as corrected
        where term <> all(array(select known.term from unnest(asked) as known)));
end;
$$;

-- The terms that find candidates. A common term does not, if `plenty` of memories have a rarer one
-- that outweighs it and all commoner ones together. It still counts for those that are found.
create function jarvis.leading(sought jarvis.sought[], plenty integer) returns text[]
language plpgsql immutable as $$
begin
    return array(
        select term from (
            select term, sum(weight) over (order by weight) as with_commoner,
                max(weight) filter (where memories >= plenty) over () as to_beat
            from unnest(sought) where not weak and occurrences > 0) as running
        where with_commoner >= coalesce(to_beat, 0));
end;
$$;

create function jarvis.occurrences(sought jarvis.sought[], terms text[])
returns table (nth bigint, weight double precision, address bigint, place integer)
language sql immutable
begin atomic
    with posting as (
        select ordinality as nth, weight, unnest(postings) as held
        from unnest(sought) with ordinality
        where term = any(terms)
    ),

    occurrence as (
        select nth, weight, (held).block_id, unnest((held).places) as place from posting
    )

    select nth, weight, jarvis.address(block_id, jarvis.slot_at(place)), place from occurrence;
end;

-- BM25's term frequency, with its usual k1 = 1.2 and b = 0.75.
create function jarvis.saturated(count double precision, relative_size double precision)
returns double precision
language sql immutable
return count * 2.2 / (count + 0.3 + 0.9 * relative_size);

-- The addresses of the memories that have a leading term, best first.
create function jarvis.candidates(
    sought jarvis.sought[], leaders text[], usual_bytes double precision
) returns table (address bigint)
language sql stable
begin atomic
    with led as (
        select * from jarvis.occurrences(sought, leaders)
    ),

    rest as (
        select array_agg(term) as terms from unnest(sought)
        where not weak and term <> all(leaders)
    ),

    occurrence as (
        select * from led
        union all
        select other.* from rest, jarvis.occurrences(sought, rest.terms) as other
        where (other.address in (select led.address from led)) is true  -- hashed, never a loop
    ),

    hit as (
        select address, min(weight) as weight, count(*) as count, min(place) as place
        from occurrence
        group by nth, address
    )

    select address from hit
    group by address
    order by
        sum(weight * jarvis.saturated(count, jarvis.bytes_at(place) / usual_bytes)) desc,
        address asc;
end;

-- BM25 of these memories, and half the weight again of terms that stand within three lines.
-- The heading goes with any three.
create function jarvis.scored(
    addresses bigint[], sought jarvis.sought[], usual_bytes double precision
) returns jarvis.match[]
language plpgsql stable as $$
begin
    return array(
        with block as (
            select address >> 16 as id, array_agg((address & 65535)::integer) as slots
            from unnest(addresses) as address group by 1
        ),
        occurrence as (
            select nth, weight, block.id, block.slots, unnest((posting).places) as place
            from (
                select ordinality as nth, weight, unnest(postings) as posting
                from unnest(sought) with ordinality) as one
            inner join block on (posting).block_id = block.id
        ),
        hit as (
            select jarvis.address(id, jarvis.slot_at(place)) as address, weight,
                jarvis.saturated(count(*), jarvis.bytes_at(min(place)) / usual_bytes) as frequency,
                bit_or(1::bigint << jarvis.slice_at(place)) as slices
            from occurrence where jarvis.slot_at(place) = any(slots)
            group by 1, nth, weight
        ),
        whole as (
            select address, sum(weight * frequency) as score,
                bit_or(slices) as slices, array_agg(weight) as weights, array_agg(slices) as masks
            from hit group by address
        )
        select (
            (select id from jarvis.member_at(address)),
            whole.score + 0.5 * best.score, nullif(best.slices & ~1, 0))::jarvis.match
        from whole
        left join lateral (
            select whole.slices & (7::bigint << first) as slices, (
                select sum(weight)
                from (select unnest(weights) as weight, unnest(masks) as mask) as term
                where mask & (7::bigint << first | 1) <> 0) as score
            from (
                select generate_series(0, (ln(whole.slices + 1) / ln(2))::integer) as first
            ) as slice
            where whole.slices & (1::bigint << first) <> 0
            order by score desc, first = 0, first limit 1) as best on true);
end;
$$;
