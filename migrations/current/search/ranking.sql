-- Ranks memories by BM25. Every statistic comes from the blocks that the caller may search, so
-- neither a score nor a corrected typo reveals words that the caller may not read.

-- Returns the leading terms, whose memories become the candidates. A common term does not lead if
-- at least `plenty` memories have a rarer term that weighs more than it and all commoner terms
-- together. It still adds to the candidates' scores.
create or replace function jarvis.leading(sought jarvis.sought[], plenty integer) returns text[]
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

create or replace function jarvis.occurrences(sought jarvis.sought[], terms text[])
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
create or replace function jarvis.saturated(count double precision, relative_size double precision)
returns double precision
language sql immutable
return count * 2.2 / (count + 0.3 + 0.9 * relative_size);

-- The addresses of the memories that have a leading term, best first.
create or replace function jarvis.candidates(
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
        -- IS TRUE makes Postgres hash the subquery, so that it never becomes a nested loop.
        where (other.address in (select led.address from led)) is true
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

-- The first of these slices below the heading, and the two after it.
create or replace function jarvis.first_slices(slices bigint) returns bigint
language sql immutable
return slices & 7 * (slices & ~1 & -(slices & ~1));

-- Scores these memories by BM25, plus a bonus for terms that stand close together. The bonus is
-- half the weight of the terms in the best three neighbouring slices. Terms in the heading count as
-- part of any three.
create or replace function jarvis.scored(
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
            whole.score + 0.5 * coalesce(best.score, weights[1]),
            nullif(coalesce(best.slices & ~1, jarvis.first_slices(whole.slices)), 0))::jarvis.match
        from whole
        left join lateral (
            select whole.slices & (7::bigint << first) as slices, (
                select sum(weight)
                from (select unnest(weights) as weight, unnest(masks) as mask) as term
                where mask & (7::bigint << first | 1) <> 0) as score
            from (
                select generate_series(0, (ln(whole.slices + 1) / ln(2))::integer) as first
            ) as slice
            -- With a single term, all slices are equally good.
            where cardinality(weights) > 1 and whole.slices & (1::bigint << first) <> 0
            order by score desc, first = 0, first limit 1) as best on true);
end;
$$;

-- Finds and scores the `most` best candidates. With one term nothing is added up and every memory
-- gets the same bonus, so one pass gives what jarvis.candidates and jarvis.scored would.
create or replace function jarvis.best_matches(
    sought jarvis.sought[], leaders text[], usual_bytes double precision, most integer
) returns jarvis.match[]
language plpgsql stable as $$
declare
    worth constant double precision := (sought[1]).weight;
    addresses bigint[];
begin
    if cardinality(sought) > 1 then
        addresses := array(select * from jarvis.candidates(sought, leaders, usual_bytes) limit most);
        return jarvis.scored(addresses, sought, usual_bytes);
    end if;
    return array(
        select (
            (select id from jarvis.member_at(address)), score + 0.5 * worth,
            nullif(jarvis.first_slices(slices), 0))::jarvis.match
        from (
            select address, bit_or(1::bigint << jarvis.slice_at(place)) as slices,
                worth * jarvis.saturated(count(*), jarvis.bytes_at(min(place)) / usual_bytes) as score
            from jarvis.occurrences(sought, leaders)
            group by address order by score desc, address limit most) as best);
end;
$$;
