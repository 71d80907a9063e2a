-- BEGIN copied from migrations/current/. `make migration` rewrites this part.

-- migrations/current/recall/cues.sql
-- What a memory holds if it quotes these error lines, as `jarvis.spaced` writes it: four words in a
-- row that are not all everyday ones, or a code such as EINTEGRITY, ERR_REQUIRE_ESM or TS2345.
-- A line that ends in a quoted name is about that name, so only its last four words count.
create or replace function jarvis.error_quotes(lines text) returns text[]
language sql immutable
return array(
    select ' ' || array_to_string(words[first:first + 3], ' ') || ' '
    from string_to_table(lines, e'\n') as line,
        string_to_array(btrim(jarvis.spaced(line)), ' ') as words,
        generate_series(1, cardinality(words) - 3) as first
    where
        (first = cardinality(words) - 3 or line !~ '[[:alpha:]][''"`]\W*$')
        and exists (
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

-- END copied from migrations/current/.
