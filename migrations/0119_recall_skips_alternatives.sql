-- BEGIN copied from migrations/current/. `make migration` rewrites this part.

-- migrations/current/recall/sentence.sql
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

-- END copied from migrations/current/.
