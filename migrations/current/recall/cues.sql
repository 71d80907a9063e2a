-- Picks out of a prompt or an error's text the parts that can call a memory to mind.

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
            '(\m(?:[a-z][a-z0-9]*-){1,3}[0-9]{1,8}\M|\m(?:adr|rfc) ?#?[0-9]{1,8}\M|#[0-9]{2,8}\M'
            || '|\m[a-z]{2,10}-[a-z]{1,2}[0-9]{1,4}(?:\.[0-9]{1,4})+\M)',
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
