-- Turns text into terms, in the same way for memories and for queries. Postgres supplies the
-- stemmers and the stop words. Its parser is not used, because it keeps a path in one piece, reads
-- "C++" as "c", drops whatever looks like a tag, and takes a Chinese sentence for one word.

-- Removes accents, and replaces ligatures and full-width forms with plain letters. The first
-- `normalize` also splits Hangul and kana apart, so the second composes them again. The Cyrillic
-- short I keeps its mark, because Russian endings depend on it.
create or replace function jarvis.unaccented(text text) returns text
language sql immutable
return case
    when octet_length(text) = length(text) then text
    else translate(
        normalize(regexp_replace(
            replace(replace(replace(normalize(text, nfkd), 'ß', 'ss'), 'æ', 'ae'), 'œ', 'oe'),
            '(?<![Ии])\u0306|[\u0300-\u0305\u0307-\u036f]', '', 'g'
        ), nfc),
        'ŁłØøĐđıς', 'LlOoDdiσ'
    )
end;

-- The stem of a word in lower case. Null for a stop word. A word's script chooses the stemmer,
-- since its language is not known. The numbers are where Unicode's blocks start and end.
create or replace function jarvis.stem(word text) returns text
language sql immutable
return (ts_lexize(
    case
        when ascii(word) < x'0370'::integer then 'english_stem'::regdictionary
        when ascii(word) < x'0400'::integer then 'greek_stem'
        when ascii(word) < x'0530'::integer then 'russian_stem'
        when ascii(word) < x'0590'::integer then 'armenian_stem'
        when ascii(word) < x'0600'::integer then 'yiddish_stem'
        when ascii(word) < x'0700'::integer then 'arabic_stem'
        when ascii(word) between x'0900'::integer and x'097f'::integer then 'hindi_stem'
        when ascii(word) between x'0b80'::integer and x'0bff'::integer then 'tamil_stem'
        else 'english_stem'
    end,
    word
))[1];

-- The words of an identifier, a path or a flag, in lower case.
create or replace function jarvis.compound_words(chunk text) returns text[]
language plpgsql immutable as $$
declare
    symbolic constant text := '[[:alpha:]]+\+\+|\m[[:alpha:]]#';
    flag constant text := '(?:^|[^[:alnum:].-])((?:--?|\.)[[:alpha:]][[:alnum:]-]*)';
    words text[] := '{}';
    joined text;
begin
    -- --force, -rf and .env are kept as words beside force, rf and env. C++ and C# are kept whole,
    -- and do not give the word "c".
    if chunk ~ '(^|[^[:alnum:]])[-.]' then
        words := array(select lower(part[1]) from regexp_matches(chunk, flag, 'g') as part);
    end if;
    if chunk ~ '[+#]' then
        words := words
            || array(select lower(part[1]) from regexp_matches(chunk, symbolic, 'g') as part);
        chunk := regexp_replace(chunk, symbolic, ' ', 'g');
    end if;

    words := words || regexp_split_to_array(lower(chunk), '[^[:alnum:]]+');
    if chunk ~ '[[:lower:]][[:upper:]]|[[:upper:]0-9][[:upper:]][[:lower:]]{2}' then
        words := words || regexp_split_to_array(
            lower(regexp_replace(
                chunk, '([[:lower:]](?=[[:upper:]])|.(?=[[:upper:]][[:lower:]]{2}))', '\1 ', 'g')),
            '[^[:alnum:]]+');
    end if;

    -- The parts of an identifier, a dotted name or a path are also joined into one word, so that
    -- max_retries, max-retries and maxRetries share a term.
    joined := translate(lower(chunk), '-_', '');
    if joined <> lower(chunk) then
        words := words || regexp_split_to_array(joined, '[^[:alnum:]]+');
    end if;
    if joined ~ '[./].' then
        joined := regexp_replace(joined, '\.(?![0-9])', '', 'g');
        words := words || regexp_split_to_array(joined, '[^[:alnum:].]+')
            || regexp_split_to_array(joined, '/*[^[:alnum:]./]+/*|^/+|/+$');
    end if;
    return array(select distinct left(word, 100) from unnest(words) as word where word <> '');
end;
$$;

-- Returns the words of a chunk that is not one plain word, such as a path, an identifier or Chinese
-- text.
create or replace function jarvis.mixed_words(chunk text) returns text[]
language plpgsql immutable as $$
declare
    -- Thai, Lao, Myanmar, Khmer, kana, Han and Hangul. These scripts put no spaces between words,
    -- or attach suffixes to them.
    unspaced constant text := '[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005\u3041-\u30fa'
        '\u30fc-\u30ff\u3400-\u9fff\uac00-\ud7af\U00020000-\U000323af]+';
    -- The scripts of India and Sri Lanka. Their words hold marks that are not letters to Postgres.
    marked constant text := '[\u0900-\u0963\u0966-\u0dff\u200c\u200d]';
begin
    chunk := jarvis.unaccented(btrim(chunk, e'`\r'));
    if chunk ~ unspaced then
        -- In these scripts, each character and each pair of neighbouring characters is a word.
        return jarvis.compound_words(regexp_replace(chunk, unspaced, ' ', 'g')) || array(
            select unnest(
                case when next = ' ' then array[letter] else array[letter, letter || next] end)
            from (
                select letter, lead(letter) over () as next
                from regexp_matches(chunk, unspaced, 'g') as run,
                    string_to_table(run[1] || ' ', null) as letter) as pair
            where letter <> ' ');
    elsif chunk ~ '[\u0900-\u0dff]' then
        return jarvis.compound_words(regexp_replace(chunk, marked, ' ', 'g')) || array(
            select left(run[1], 100)
            from regexp_matches(translate(chunk, e'\u200c\u200d', ''), marked || '+', 'g') as run);
    elsif chunk ~ '[[:alnum:]]' then
        return jarvis.compound_words(chunk);
    end if;
    -- A short operator or an emoji is a word. Markdown's bullets and rules are not.
    return case when length(chunk) <= 4 and btrim(chunk, '-*#|') <> '' then array[chunk] end;
end;
$$;

-- The words of a name in lower case such as read-only or max_retries: its parts, and all of them
-- joined. A query to drop the repeated parts would take longer than this loop.
create or replace function jarvis.hyphenated_words(name text) returns text[]
language plpgsql immutable as $$
declare
    parts constant text[] := string_to_array(replace(name, '_', '-'), '-');
    words text[] := array[array_to_string(parts, '')];
    part text;
begin
    foreach part in array parts loop
        words := array_remove(words, part) || part;
    end loop;
    return words;
end;
$$;

-- Returns the words of a chunk, which is a run of text with no space in it. Most chunks are one
-- word or a hyphenated name, with some punctuation. The quick branches give for those what
-- jarvis.mixed_words would.
create or replace function jarvis.words(chunk text) returns text[]
language sql immutable
return case
    when chunk collate "C" ~ '^[a-z]+$' and octet_length(chunk) <= 100 then array[chunk]
    when chunk collate "C" ~ '^[("`*[]*(?:[A-Za-z][a-z]*[0-9]*|[A-Z]+|[0-9]+)[].,;:!?)"`*]*$'
        then array[lower(left(btrim(chunk, '.,("`*[;:!?)]'), 100) collate "C") collate "default"]
    when
        octet_length(chunk) <= 100 and chunk collate "C"
        ~ '^[("`*[]*(?:[A-Za-z0-9][a-z0-9]*[-_])+[A-Za-z0-9][a-z0-9]*[].,;:!?)"`*]*$'
        then jarvis.hyphenated_words(
            lower(btrim(chunk, '.,("`*[;:!?)]') collate "C") collate "default"
        )
    else jarvis.mixed_words(chunk)
end;

-- Returns the term for a word, which is its stem. A stop word is its own term, except that the
-- commonest ones have none.
create or replace function jarvis.term(word text) returns text
language sql immutable
return coalesce(
    jarvis.stem(word),
    case
        when word <> all('{a,an,and,are,as,at,be,by,for,in,is,it,of,on,or,s,that,the,this,to,with}')
            then word
    end
);

create or replace function jarvis.chunks(text text) returns text[]
language sql immutable
return string_to_array(replace(replace(text, e'\t', ' '), e'\n', ' '), ' ');

-- Every term of a text, once. Another table can keep this under a GIN index, and be searched with
-- `terms && array(select term from jarvis.query_terms(query) where not weak)`.
create or replace function jarvis.terms_of(text text) returns text[]
language sql immutable
begin atomic
    select coalesce(array_agg(distinct jarvis.term(word)), '{}')
    from (select distinct unnest(jarvis.chunks(text))) as part (chunk),
        unnest(jarvis.words(part.chunk)) as word
    where jarvis.term(word) is not null;
end;

-- Returns the terms of a query. A term is weak if it is a stop word, a sign or a single Chinese
-- character. Weak terms tell "migrate up" from "migrate down", but are noise in a longer question,
-- so they are dropped if there are three other terms or more. If there is no other term, they count
-- in full.
create or replace function jarvis.query_terms(query text) returns table (term text, weak boolean)
language sql immutable
begin atomic
    with asked as (
        select
            jarvis.term(word) as term,
            bool_and(
                jarvis.stem(word) is null or word !~ '[[:alnum:]]' or word ~ '^[\u0e00-\U000323af]$'
            ) as weak
        from unnest(jarvis.chunks(left(query, 2000))) as chunk, unnest(jarvis.words(chunk)) as word
        group by jarvis.term(word)
    ),

    strong as (
        select count(*) as terms from asked
        where not weak
    )

    select asked.term, asked.weak and strong.terms > 0
    from asked, strong
    where asked.term is not null and (not asked.weak or strong.terms < 3);
end;

grant execute on function
jarvis.unaccented, jarvis.stem, jarvis.compound_words, jarvis.mixed_words, jarvis.hyphenated_words,
jarvis.words, jarvis.term, jarvis.chunks, jarvis.terms_of, jarvis.query_terms
to jarvis_reader;
