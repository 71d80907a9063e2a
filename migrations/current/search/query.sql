-- Looking a query's terms up in the postings, and correcting its typos.

-- Packs a block's id and a slot in that block into one number, which identifies a memory in the
-- index. Drafts are in block 0.
create or replace function jarvis.address(block bigint, slot integer) returns bigint
language sql immutable
return (block << 16) | slot;

create or replace function jarvis.member_at(address bigint) returns table (id bigint)
language sql stable
begin atomic
    select members[address & 65535] from jarvis.blocks
    where id = address >> 16
    union all
    select -address
    where address >> 16 = 0;
end;

create or replace function jarvis.corpus_of(sources bigint[], drafts jarvis.searchable[])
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

-- Returns a term with its postings and its weight. The fewer memories have the term, the more it
-- weighs.
create or replace function jarvis.seek(corpus jarvis.corpus, wanted text, weak boolean, trust real)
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

    -- Distinct memories are counted among the first 200 or so occurrences only. The total is
    -- estimated from that proportion.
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

-- Returns every spelling that is one slip away from `word`: a letter added, dropped or changed, or
-- two neighbouring letters swapped.
create or replace function jarvis.respellings(word text) returns setof text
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

-- Guesses the term that was meant by a word that no memory has. It prefers a term that is one slip
-- away, then a term that starts with the word. Among several, it takes the most frequent.
create or replace function jarvis.meant(word text, blocks bigint[]) returns text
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
            -- Slips in the first five letters lead to about 250 other buckets, so those are read in
            -- the first ten blocks only.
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

create or replace function jarvis.seek_all(corpus jarvis.corpus, query text) returns jarvis.sought[]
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
                -- Only words made of letters are corrected: ENG-442 is not a slip for ENG-441.
                select word
                from regexp_split_to_table(
                    lower(jarvis.unaccented(left(query, 2000))), '[^[:alnum:]]+') as word
                where word ~ '^[[:alpha:]]{4,30}$' and jarvis.stem(word) = any(unknown) limit 3
            ) as doubtful offset 0) as corrected
        where term <> all(array(select known.term from unnest(asked) as known)));
end;
$$;
