-- Chooses the few words of a memory that are handed over with its title.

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

-- Leaves out the options that are listed under a label such as "Alternatives:". They share their
-- paragraph with the decision, so no section's weight can avoid them.
create or replace function jarvis.without_alternatives(markdown text) returns text
language plpgsql immutable as $$
declare
    label constant text :=
        '[*_]*(?:(?:considered|rejected)(?: options| alternatives)?|options (?:considered|rejected)'
        '|alternatives?(?: considered| rejected)?)[*_]*:';
begin
    return regexp_replace(
        markdown,
        format('^(?:[-*+] %1$s.*(?:\n[ \t].*)*|%1$s[*_ ]*\n?(?:\n(?:[ \t]|[-*+] |\d+\. ).*)+)\n?', label),
        '', 'gin');
end;
$$;

-- Returns the paragraph that bears most on these terms, with the next two of its section. Prose
-- is preferred to code and tables, and the start of a long text to its end.
create or replace function jarvis.key_passage(body text, stems text[], weights double precision[])
returns text[]
language plpgsql immutable as $$
declare
    paragraphs constant text[] :=
        string_to_array(jarvis.without_alternatives(left(body, 60000)), e'\n\n');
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
-- emphasis, fences and links' addresses are left out. Code and globs stay as they are.
create or replace function jarvis.sentences(markdown text) returns table (text text, place bigint)
language sql immutable
begin atomic
    select btrim(regexp_replace(part.text, '^\s*(?:[-*+>|]|\d+\.) |\s+', ' ', 'g')), part.place
    from regexp_replace(
        regexp_replace(markdown, '(`[^`\n]+`)|!?\[([^]]*)\]\([^) ]*\)', '\1\2', 'g'),
        '(`[^`\n]+`|/\*\*|\*\*/)|\*\*|```\w*', '\1', 'g'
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
