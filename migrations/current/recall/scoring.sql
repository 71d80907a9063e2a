-- Decides whether anything is worth saying unasked. Search always has a best result, so recall
-- scores on a scale of its own, on which 1 is more than chance is likely to give. docs/recall.md
-- explains the constants. A match with a negative id is a note.

-- The notes that an agent may be reminded of. A log of work is no advice, so it comes only when
-- its ticket is named.
create or replace function jarvis.is_lesson(kind text) returns boolean
language sql immutable
return kind not in ('progress', 'workdone');

-- Returns the terms of these words with their postings. A term that nothing has would weigh 1, a
-- commoner one weighs less, and an everyday one is `weak`. No typo is corrected: "thanks" would
-- become "than".
create or replace function jarvis.weighed(
    corpus jarvis.corpus, projects bigint[], texts integer, words text
) returns jarvis.sought[]
language plpgsql stable as $$
begin
    return array(
        select (
            known.term, known.weak,
            (ln((texts + 1) / (held.holders + 0.5)::float) / ln((texts + 1) * 2::float)) ^ 0.75
                * case when known.weak then 0.3 else 1 end,
            known.occurrences, known.postings, held.holders)::jarvis.sought
        from (
            select term, term = any(jarvis.everyday_terms()) as is_everyday
            from jarvis.query_terms(words) where not weak order by is_everyday limit 80) as asked,
            jarvis.seek(corpus, asked.term, asked.is_everyday, 1) as known,
            lateral (
                select least(texts, known.memories + count(*))::integer as holders from (
                    select from jarvis.notes
                    where texts > corpus.memories and terms @> array[asked.term]
                        and project_id = any(projects) and jarvis.is_lesson(kind) limit 200
                ) as note) as held
        order by known.occurrences);
end;
$$;

-- The score that chance may reach. It grows with the words that were said, and with the text in
-- which they can be found.
create or replace function jarvis.recall_bar(sought jarvis.sought[], bytes double precision)
returns double precision
language sql immutable
return 4.4 * (bytes / 1e6) ^ 0.15 * (
    select sum(case memories when 0 then weight / 2 else weight end) from unnest(sought)
) ^ 0.4;

-- How much a term counts that occurs `count` times in a text of this size, relative to the usual.
-- Unlike BM25's, it goes on growing: a record that says a word forty times is about that word.
create or replace function jarvis.dwelling(count double precision, relative_size double precision)
returns double precision
language sql immutable
return ln(1 + count / (0.25 + 0.75 * relative_size)) / ln(2);

-- Scores the memories that have at least `least_shared` of the terms that are not everyday ones; a
-- term in the heading counts as two. Terms that stand within three slices add to the score.
create or replace function jarvis.evoked_memories(
    sought jarvis.sought[], usual_bytes double precision, least_shared integer
) returns jarvis.match[]
language plpgsql stable as $$
declare
    -- The commonest terms of a large project would take most of the time and change little.
    terms constant text[] := array(
        select term collate "default" from (
            select term, sum(occurrences) over (order by ordinality) as so_far
            from unnest(sought) with ordinality) as running
        where so_far <= 5000);
    telling constant bigint[] := array(
        select ordinality from unnest(sought) with ordinality where not weak);
begin
    return array(
        with hit as (
            select address, weight, nth = any(telling) as tells,
                jarvis.dwelling(count(*), jarvis.bytes_at(min(place)) / usual_bytes) as dwelling,
                bit_or(1::bigint << jarvis.slice_at(place)) as slices
            from jarvis.occurrences(sought, terms) group by address, nth, weight
        ),
        whole as (
            select address, sum(weight * dwelling) as score, bit_or(slices) as slices,
                array_agg(weight) as weights, array_agg(slices) as masks
            from hit group by address
            having sum(1 + (slices & 1)) filter (where tells) >= least_shared
            order by score desc, address limit 15
        )
        select (member.id, whole.score + near.score, null)::jarvis.match
        from whole, jarvis.member_at(address) as member,
            lateral (
                select sum(weight) as score
                from generate_series(0, 58) as first, unnest(weights, masks) as term (weight, mask)
                where whole.slices & (1::bigint << first) <> 0
                    and mask & (7::bigint << first | 1) <> 0
                group by first order by score desc limit 1) as near);
end;
$$;

-- Favours a memory that another match links to, since what a record builds on is often said in
-- other words. A table of contents matches every subject and says nothing of any, so it is dropped.
create or replace function jarvis.with_links(matches jarvis.match[], texts integer)
returns jarvis.match[]
language plpgsql stable as $$
declare
    too_many constant integer := least(25, greatest(5, texts / 2));
begin
    return array(
        with kept as materialized (
            select found.id, found.score, links.targets
            from unnest(matches) as found,
                lateral (
                    select array(
                        select distinct to_id from jarvis.edges
                        where from_id = found.id and to_id <> found.id limit too_many) as targets
                    offset 0) as links
            where cardinality(links.targets) < too_many
        )
        select (kept.id, kept.score + 0.3 * linking.best, null)::jarvis.match
        from kept,
            lateral (
                select coalesce(max(other.score), 0) as best from kept as other
                where kept.id = any(other.targets)) as linking);
end;
$$;

-- Scores notes in the same way. Only a short note's terms are known to stand close together.
create or replace function jarvis.evoked_notes(
    sought jarvis.sought[], usual_bytes double precision, least_shared integer, projects bigint[]
) returns jarvis.match[]
language plpgsql stable set enable_bitmapscan = on as $$
declare
    telling constant text[] := array(
        select term collate "default" from unnest(sought) where not weak);
begin
    return array(
        select (-n.id, shared.weight * (
            jarvis.dwelling(1, bytes / usual_bytes) + least(1, 500.0 / bytes)),
            null)::jarvis.match as evoked
        from jarvis.notes as n, octet_length(jarvis.note_prose(n.title, n.text, n.reason)) as bytes,
            lateral (
                select sum(weight) as weight, count(*) filter (where not weak) as tells
                from unnest(sought) where term = any(n.terms)) as shared
        where n.terms && telling and n.project_id = any(projects) and jarvis.is_lesson(n.kind)
            and shared.tells >= least_shared
        order by shared.weight desc, n.id desc limit 15);
end;
$$;

-- Returns what these tickets and record numbers name. A record of that number scores 3, a memory or
-- note that lists the ticket in its refs 2, and one of the few memories that mention it 1.
create or replace function jarvis.numbered(
    numbers text[], corpus jarvis.corpus, sources bigint[], projects bigint[]
) returns jarvis.match[]
language plpgsql stable set enable_bitmapscan = on as $$
begin
    return array(
        select (found.id, max(found.score), null)::jarvis.match
        from unnest(numbers) as number,
            jarvis.term(lower(translate(number, '#-', ''))) as joined,
            -- Nothing but its refs tells "#12" from any other 12, or "UTF-8" from a ticket.
            lateral (
                select number ~ '^[A-Z].*[0-9]{2}$'
                    and number !~ '^(UTF|SHA|ISO|AES|TLS|HTTP|CRC|RSA|GPT)-' as is_plain) as form,
            lateral (
                select node_id as id, 3 as score from jarvis.names
                where key = jarvis.name_key(number) and source_id = any(sources) and number !~ '^#'
                union all
                select m.id, case when listed then 2 else 1 end
                from jarvis.seek(corpus, joined, false, 1) as known,
                    lateral (
                        select distinct address from jarvis.occurrences(
                            array[known], array[joined]) limit 50) as place,
                    jarvis.member_at(place.address) as member,
                    lateral (select * from jarvis.memories where id = member.id offset 0) as m,
                    jarvis.passes(
                        null, null, null, null, m.refs, null, null, null, null, number) as listed
                where listed or (form.is_plain and known.memories <= 5)
                union all
                select -n.id, case when jarvis.is_lesson(n.kind) then 2
                    when n.kind = 'progress' then 1.5 else 1 end
                from jarvis.notes as n
                where n.terms @> array[joined] and n.project_id = any(projects) and (
                    form.is_plain
                    or jarvis.passes(
                        null, null, null, null, n.refs || n.key, null, null, null, null, number))
            ) as found
        group by found.id);
end;
$$;
