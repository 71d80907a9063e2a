-- BEGIN copied from migrations/current/. `make migration` rewrites this part.

-- migrations/current/recall/cues.sql
-- Words that people say to a coding agent whatever the subject. A few memories cannot show that
-- such a word is common, so they are listed.
create or replace function jarvis.everyday_terms() returns text[]
language sql immutable
return jarvis.terms_of(
    'add agree ahead already also always another answer anything apply approach ask back bad begin '
    'best better bit branch break broken bug build call cannot change check chore clean cleanup '
    'code come comment commit complete continue correct could create current delete describe '
    'detail diff different doc documentation done easy edit else err error even everything example '
    'explain fail failure fatal feat feature file find fine finish first fix follow found function '
    'get give go going good got great happen hello help hey hi idea implement improve instead '
    'issue keep know last later latest let like line lint list little look lot main make many '
    'maybe mean merge message method might minor much must name need never new next nice nothing '
    'ok okay old one open option part pass perfect please pr previous probably problem proceed '
    'project pull push put question quick read readme ready really refactor remove rename repo '
    'request rest result revert review right run say see seem show simple small something sorry '
    'start step still stop summarize summary support sure take task tell test thank thing think '
    'time try two typo understand undo update use variable want way well whatever without work '
    'would write wrong yeah yes yet'
);

-- The tickets and record numbers in a text, such as ENG-441, SHOP-ADR-7, "ADR 24" and #9182.
create or replace function jarvis.numbers_in(words text) returns text[]
language sql immutable
return array(
    select distinct regexp_replace(found[1], '^([[:alpha:]]+) ?#?([0-9])', '\1-\2') as number
    from
        regexp_matches(
            words,
            '(\m(?:[a-z][a-z0-9]*-){1,3}[0-9]{1,8}\M|\m(?:adr|rfc) ?#?[0-9]{1,8}\M|#[0-9]{2,8}\M)',
            'gi'
        ) as found
    order by number limit 10
);

-- The lines of a failed command's output that say what went wrong: the first and last that sound
-- like it, and its last line. Stack frames and paths are left out, since they name the project's
-- files, which many memories do too.
create or replace function jarvis.error_lines(output text) returns text
language sql immutable
begin atomic
    with line as (
        select
            left(regexp_replace(text, '\S*[/\\]\S*', '', 'g'), 300) as text,
            min(part.place) as place,
            text ~* 'error|\merr\M|fail|fatal|exception|panic|can.?not|can.t|could.?n.?t|unable'
            '|denied|refused|not found|no such|invalid|missing|timed out|unknown|unexpected'
            or text ~ '\mE[A-Z]{4,}\M' as sounds_wrong
        from
            string_to_table(
                regexp_replace(output, '\x1b\[[0-9;]*[[:alpha:]]', '', 'g'), e'\n'
            ) with ordinality as part (text, place)
        where text ~ '[[:alpha:]]' and text !~ '^\s+(at |File "|from |raise |throw )'
        group by text
    ),

    chosen as (
        (
            select * from line
            where sounds_wrong
            order by place limit 3
        )
        union
        (
            select * from line
            where sounds_wrong
            order by place desc limit 2
        )
        union
        (
            select * from line
            order by place desc limit 1
        )
    )

    select coalesce(string_agg(text, e'\n' order by place), '') from chosen;
end;

-- A text as words in lower case with one space around each, so that quotes and punctuation do not
-- keep two copies of an error message apart.
create or replace function jarvis.spaced(text text) returns text
language sql immutable
return ' ' || btrim(regexp_replace(lower(text), '[^[:alnum:]_]+', ' ', 'g')) || ' ';

-- What a memory holds if it quotes these error lines, as `jarvis.spaced` writes it: four words in a
-- row that are not all everyday ones, or a code such as EINTEGRITY, ERR_REQUIRE_ESM or TS2345.
create or replace function jarvis.error_quotes(lines text) returns text[]
language sql immutable
return array(
    select ' ' || array_to_string(words[first:first + 3], ' ') || ' '
    from string_to_table(lines, e'\n') as line,
        string_to_array(btrim(jarvis.spaced(line)), ' ') as words,
        generate_series(1, cardinality(words) - 3) as first
    where
        exists (
            select from unnest(words[first:first + 3]) as word
            where word ~ '^[[:alpha:]]{3}' and jarvis.stem(word) <> all(jarvis.everyday_terms())
        )
    union
    select jarvis.spaced(code[1])
    from regexp_matches(
        lines, '\m(E(?!RROR|XCEPTION|XPECTED|NOENT)[A-Z]{5,}|ERR_[A-Z_]+|[A-Z]{1,4}-?[0-9]{3,5})\M',
        'g'
    ) as code
);

-- migrations/current/recall/scoring.sql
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
return 4.8 * (bytes / 1e6) ^ 0.15 * (
    select sum(case memories when 0 then weight / 2 else weight end) from unnest(sought)
) ^ 0.4;

-- How much a term counts that occurs `count` times in a text of this size, relative to the usual.
-- Unlike BM25's, it goes on growing: a record that says a word forty times is about that word.
create or replace function jarvis.dwelling(count double precision, relative_size double precision)
returns double precision
language sql immutable
return ln(1 + count / (0.25 + 0.75 * relative_size)) / ln(2);

-- Scores the memories that have at least `least_shared` of the terms that are not everyday ones; a
-- term in the heading counts as two. Terms that stand within three slices add to the score, and so
-- do links from other memories.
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
        where so_far <= 15000);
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
        select (member.id, (whole.score + near.score) * (1 + cited.times) ^ 0.15, null)::jarvis.match
        from whole, jarvis.member_at(address) as member,
            lateral (
                select sum(weight) as score
                from generate_series(0, 58) as first, unnest(weights, masks) as term (weight, mask)
                where whole.slices & (1::bigint << first) <> 0
                    and mask & (7::bigint << first | 1) <> 0
                group by first order by score desc limit 1) as near,
            -- Links from private files are left out, so that they change nothing for a colleague.
            lateral (
                select count(distinct from_id) as times from (
                    select edge.from_id from jarvis.edges as edge
                    where edge.to_id = member.id and edge.from_id <> member.id
                        and (select shared from jarvis.sources where id = edge.source_id) limit 50
                ) as edge) as cited);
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
            jarvis.dwelling(1, octet_length(n.text) / usual_bytes)
                + least(1, 500.0 / octet_length(n.text))), null)::jarvis.match as evoked
        from jarvis.notes as n,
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
                select -n.id, case when jarvis.is_lesson(n.kind) then 2 else 1 end
                from jarvis.notes as n
                where n.terms @> array[joined] and n.project_id = any(projects) and (
                    form.is_plain
                    or jarvis.passes(null, null, null, null, n.refs, null, null, null, null, number))
            ) as found
        group by found.id);
end;
$$;

-- migrations/current/recall/sentence.sql
-- How well a piece of text answers to these terms. A longer piece needs more of them.
create or replace function jarvis.bearing(text text, stems text[], weights double precision[])
returns double precision
language plpgsql immutable as $$
declare
    folded constant text := lower(text collate "C");
    total double precision := 0.4;
begin
    for nth in 1..cardinality(stems) loop
        if strpos(folded, stems[nth]) > 0 then
            total := total + weights[nth];
        end if;
    end loop;
    return total / greatest(octet_length(text) / 250.0, 1) ^ 0.4;
end;
$$;

-- How much a section's paragraphs are preferred. What was only considered is avoided, because
-- quoted alone it would read as advice.
create or replace function jarvis.section_weight(headings text) returns double precision
language sql immutable
return case
    when
        headings ~* 'alternative|option|considered|rejected|n.t work|status|reference|related'
        or headings ~* 'changelog|history|see also|links|\mdon.?ts?\M'
        then 0.2
    when headings ~* 'decision|solution|\mfix|guidance|summary' then 1.6
    else 1
end;

-- Returns the paragraph that bears most on these terms, with the next two of its section. Prose
-- is preferred to code and tables, and the start of a long text to its end.
create or replace function jarvis.key_passage(body text, stems text[], weights double precision[])
returns text[]
language plpgsql immutable as $$
declare
    paragraphs constant text[] := string_to_array(left(body, 60000), e'\n\n');
    paragraph text;
    heading text;
    chapter text := '';
    preference double precision := 1;
    is_fenced boolean := false;
    score double precision;
    best double precision := 0;
    passage text[] := '{}';
begin
    for nth in 1..cardinality(paragraphs) loop
        paragraph := ltrim(paragraphs[nth], e'\n');
        while not is_fenced and starts_with(paragraph, '#') and paragraph ~ '^#{1,6} ' loop
            heading := split_part(paragraph, e'\n', 1);
            paragraph := substr(paragraph, length(heading) + 2);
            chapter := case when starts_with(heading, '###') then chapter else heading end;
            preference := case
                when starts_with(heading, '# ') then 1 else jarvis.section_weight(chapter || heading) end;
        end loop;
        score := jarvis.bearing(paragraph, stems, weights) * preference / (1 + nth / 100.0) * case
            when is_fenced or left(paragraph, 1) in ('`', '|', '<', '') and paragraph !~ '^`[^`]'
                or left(paragraph, 40) ~* '^\W*(status|date|deciders)\W*:' then 0.2
            else 1 end;
        if score > best and paragraph <> '' then
            best := score;
            passage := paragraph || paragraphs[nth + 1:nth + 2];
        end if;
        if strpos(paragraph, '```') > 0 then
            is_fenced := is_fenced <> (regexp_count(paragraph, '^ *```', 1, 'n') % 2 = 1);
        end if;
    end loop;
    return passage;
end;
$$;

-- Splits Markdown into sentences, list items and table rows. Wrapped lines are joined, and bullets,
-- emphasis, fences and links' addresses are left out.
create or replace function jarvis.sentences(markdown text) returns table (text text, place bigint)
language sql immutable
begin atomic
    select btrim(regexp_replace(part.text, '^\s*(?:[-*+>|]|\d+\.) |\s+', ' ', 'g')), part.place
    from regexp_replace(
        regexp_replace(markdown, '!?\[([^]]*)\]\([^) ]*\)', '\1', 'g'), '\*\*|```\w*', '', 'g'
    ) as plain,
        string_to_table(
            regexp_replace(
                plain, '([a-z)`][.!?])\s+(?=[[:upper:]`])|\n(?= *(?:[-*+] |\||\d+\. ))', e'\\1\x01',
                'g'
            ),
            e'\x01'
        ) with ordinality as part (text, place)
    where part.text ~ '[[:alpha:]]';
end;

-- Returns the sentence that bears most on these terms, and as many of the next as fit, since a
-- remedy tends to follow its symptom. A passage that fits is given whole.
create or replace function jarvis.key_sentence(body text, sought jarvis.sought[]) returns text
language plpgsql stable as $$
declare
    room constant integer := 260;
    -- A word starts with its stem, apart from a final "i" or "e".
    stems constant text[] := array(
        select rtrim(term, 'ie') collate "default" from unnest(sought)
        where memories > 0 and length(term) > 2);
    weights constant double precision[] := array(
        select weight from unnest(sought) where memories > 0 and length(term) > 2);
    passage constant text[] := jarvis.key_passage(body, stems, weights);
begin
    return (
        with sentence as materialized (
            select text, nth, row_number() over (order by nth, place) as place
            from unnest(passage) with ordinality as paragraph (markdown, nth),
                jarvis.sentences(left(markdown, 3000))
            where nth = 1 or not exists (
                select from unnest(passage[2:nth]) as later where starts_with(later, '#'))
        ),
        best as (
            select place from sentence where nth = 1
            order by
                case when (select sum(length(text)) from sentence where nth = 1) > room
                    then jarvis.bearing(text, stems, weights) end desc, place
            limit 1
        )
        select jarvis.clip(string_agg(text, ' ' order by place), room)
        from (
            select text, sentence.place, sentence.place = best.place as is_first,
                sum(length(text) + 1) over (order by sentence.place) as so_far
            from sentence inner join best on sentence.place >= best.place) as following
        where is_first or so_far <= room);
end;
$$;

-- migrations/current/search/notes.sql
-- Whether search and recall find a note. One that was written on a branch is found only on that
-- branch until it is merged. One that is no longer advice is not found.
create or replace function jarvis.is_in_view(note jarvis.notes, in_view text[], in_use text)
returns boolean
language sql stable
return jarvis.in_module((note).module, in_use)
and jarvis.is_advice((note).retired_at, (note).memory_id)
and (
    (note).branches = '{}' or (note).branches && in_view or coalesce((
        select branch = any((note).branches) from jarvis.sources
        where project_id = (note).project_id and kind = 'git'
    ), true)
);

-- Returns the notes that match a query. They are scored with the weights that the terms have among
-- memories, so that notes and memories rank in one list.
create or replace function jarvis.matching_notes(
    projects bigint[], sought jarvis.sought[], usual_bytes double precision, in_view text[],
    want_module text, in_use text, want_ref text, enough integer
) returns setof jsonb
language plpgsql stable set enable_bitmapscan = on as $$
declare
    wanted constant text[] := array(select term collate "default" from unnest(sought) where not weak);
begin
    return query
    select jarvis.note_as_memory(best.note) || jsonb_build_object(
        'score', best.score::real, 'snippet', jarvis.snippet((best.note).text, -1, sought))
    from (
        select n as note,
            (0.5 + jarvis.saturated(1, octet_length(n.text) / usual_bytes))
                * (select sum(weight) from unnest(sought) where term = any(n.terms)) as score
        from jarvis.notes as n
        where n.terms && wanted and n.project_id = any(projects)
            and jarvis.is_in_view(n, in_view, in_use)
            and jarvis.passes(null, null, null, n.module, n.refs, null, null, null, want_module, want_ref)
        order by score desc, n.id desc limit enough) as best;
end;
$$;

-- migrations/current/recall/recall.sql
create or replace function jarvis.text_of(found bigint) returns text
language sql stable
return coalesce(
    (
        select body from jarvis.memories
        where id = found
    ),
    (
        select text from jarvis.notes
        where id = -found
    )
);

-- Keeps the matches that are about this error. Sharing words with it is not enough, since an error
-- is full of the project's own words. A match must quote it, or else pass the bar with one short
-- passage that has three of its telling terms.
create or replace function jarvis.about_the_error(
    matches jarvis.match[], lines text, sought jarvis.sought[]
) returns jarvis.match[]
language plpgsql stable as $$
declare
    quotes constant text[] := jarvis.error_quotes(lines);
begin
    return array(
        select (id, quoting.times + least(score, 2), null)::jarvis.match
        from (select * from unnest(matches) order by score desc limit 8) as best,
            jarvis.text_of(id) as text, jarvis.spaced(left(text, 60000)) as spaced,
            lateral (
                select count(*) as times from unnest(quotes) as quote
                where strpos(spaced, quote) > 0) as quoting
        where quoting.times > 0 or score >= 1 and 3 <= (
            select count(*)
            from jarvis.terms_of(jarvis.key_sentence(text, sought)) as terms, unnest(sought)
            where not weak and term = any(terms) and term ~ '^[[:alpha:]]{3}'));
end;
$$;

-- Returns the matches that may be handed over, each once. A retired memory gives its place to its
-- successors in force. A note that has become a memory is left to that memory.
create or replace function jarvis.as_advice(
    matches jarvis.match[], sources bigint[], in_use text, branch text
) returns table (id bigint, score double precision, replaced bigint)
language sql stable
begin atomic
    with matched as materialized (
        select
            found.id,
            found.score::double precision,
            case when found.id > 0 then jarvis.retired_as(found.id) end as retired_as
        from unnest(matches) as found
    ),

    offered as (
        select id, score, null::bigint as replaced from matched
        where retired_as is null
        union all
        select successor, score, matched.id
        from matched, jarvis.successors(matched.id) as successor
        where
            matched.retired_as is not null and jarvis.retired_as(successor) is null
            and (
                select source_id from jarvis.memories
                where memories.id = matched.id
            )
            = any(sources)
    )

    select
        offered.id, max(offered.score), (array_agg(offered.replaced order by offered.score desc))[1]
    from offered
    where
        exists (
            select from jarvis.memories as m
            where
                m.id = offered.id and m.source_id = any(sources) and not m.deleted
                and jarvis.in_module(m.module, in_use)
        )
        or exists (
            select from jarvis.notes as n
            where
                n.id = -offered.id and n.memory_id is null
                and jarvis.is_in_view(n, array[branch], in_use)
        )
    group by offered.id;
end;

create or replace function jarvis.reminder(id bigint, replaced bigint, sought jarvis.sought[])
returns jsonb
language plpgsql stable as $$
declare
    shown constant jsonb := coalesce(
        (
            select card || jsonb_build_object('version', m.blob)
            from jarvis.memories as m, jarvis.cards(array[m.id]) where m.id = reminder.id),
        (
            select jarvis.note_as_memory(n) || jsonb_build_object('version', md5(n.text))
            from jarvis.notes as n where n.id = -reminder.id));
begin
    return shown || jsonb_build_object(
        'sentence', coalesce(jarvis.key_sentence(jarvis.text_of(id), sought), shown ->> 'description'),
        'replaces', (
            select jsonb_build_object('path', m.path, 'title', m.title)
            from jarvis.memories as m where m.id = replaced));
end;
$$;

-- SECURITY DEFINER, and with these settings, for the same reasons as api.search.
create or replace function api.recall(
    project text,
    words text,
    because text default 'prompt',
    module text default null,
    branch text default null,
    loaded text[] default null,
    related text[] default null
) returns jsonb
language plpgsql stable security definer set search_path = pg_catalog, pg_temp
set plan_cache_mode = force_generic_plan set enable_seqscan = off set enable_mergejoin = off
set enable_bitmapscan = off set jit = off set work_mem = '32MB' as $$
#variable_conflict use_variable
declare
    projects constant bigint[] := jarvis.scope(project, false);
    visible constant bigint[] := jarvis.visible_sources();
    sources constant bigint[] := array(
        select s.id from jarvis.sources as s where s.id = any(visible) and s.project_id = any(projects));
    is_prompt constant boolean := jarvis.one_of('because', because, '{prompt,failure}') = 'prompt';
    cues constant text := case
        when is_prompt then left(words, 2000)
        else jarvis.error_lines(left(words, 10000) || e'\n' || right(words, 10000)) end;
    numbers constant text[] := case when is_prompt then jarvis.numbers_in(cues) else '{}' end;
    least_shared constant integer := case when is_prompt then 2 else 1 end;
    corpus constant jarvis.corpus := jarvis.corpus_of(sources, '{}');
    texts integer;
    bytes double precision;
    sought jarvis.sought[];
    bar double precision;
    matches jarvis.match[] := '{}';
begin
    select corpus.memories + count(*),
        corpus.memories * corpus.usual_bytes + coalesce(sum(octet_length(n.text)), 0)
    into texts, bytes
    from jarvis.notes as n where n.project_id = any(projects) and jarvis.is_lesson(n.kind);

    -- A number is one word, so that ENG-441 has nothing in common with ENG-442.
    if texts > 0 then
        sought := jarvis.weighed(
            corpus, projects, texts, regexp_replace(cues, '\m([A-Z]{2,10})-([0-9]+)\M', '\1\2', 'g'));
        bar := jarvis.recall_bar(sought, bytes);
        matches := array(
            select (found.id, found.score / bar * case when m.path = any(related) then 1.3 else 1 end,
                null)::jarvis.match
            from unnest(
                jarvis.evoked_memories(sought, bytes / texts, least_shared)
                || jarvis.evoked_notes(sought, bytes / texts, least_shared, projects)) as found
            left join lateral (
                select path from jarvis.memories where id = found.id offset 0) as m on true);
    end if;
    matches := case
        when not is_prompt then jarvis.about_the_error(matches, cues, sought)
        else matches || array(
            select (id, 100 * score + coalesce(words_score, 0), null)::jarvis.match
            from unnest(jarvis.numbered(numbers, corpus, sources, projects)) as exact
            left join (select id, score as words_score from unnest(matches)) as by_words using (id))
    end;

    return coalesce((
        with advice as materialized (
            select found.*, max(found.score) filter (where found.score < 100) over () as best
            from jarvis.as_advice(matches, sources, module, branch) as found
            where not exists (
                select from jarvis.memories as m
                where m.id = found.id and m.project_id = projects[1] and m.path = any(loaded))
        )
        select jsonb_agg(
            jarvis.reminder(id, replaced, sought) || jsonb_build_object('because', lower(because))
            order by score desc, id)
        from (
            select * from advice
            -- Once the best has passed the bar, those that come near it are worth a line too.
            where score >= 100 or best >= 1 and score >= 0.65 * best
            order by score desc, id limit 3) as chosen), '[]');
end;
$$;
comment on function api.recall is
'At most three memories or notes that a prompt, or a failed command''s output, calls to mind; '
'usually none. `loaded` lists paths that the agent has already, and `related` those of memories '
'that its files cite or fall under. Nothing is recorded.';

grant execute on function api.recall to jarvis_reader;

-- END copied from migrations/current/.
