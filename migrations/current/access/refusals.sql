-- Refusing a request. A refusal has an HTTP status, a cause and a remedy, written for a person.

create or replace function jarvis.refuse(status integer, message text, hint text) returns void
language plpgsql as $$
begin
    raise exception using errcode = 'PT' || status, message = message, hint = hint;
end;
$$;

create or replace function jarvis.letter_pairs(word text) returns setof text
language sql immutable
begin atomic
    select substr(' ' || lower(word) || ' ', place, size)
    from generate_series(1, least(length(word), 200) + 1) as place,
        generate_series(1, 2) as size;
end;

-- Returns the choice that is most like `word`, for "Did you mean" hints. Likeness is the share of
-- letters and letter pairs that they have in common, and must reach `at_least`. It needs no
-- extension.
create or replace function jarvis.nearest(word text, choices text[], at_least real default 0)
returns text
language sql immutable
begin atomic
    with likeness as (
        select
            choice,
            (
                select count(*) from (
                    select jarvis.letter_pairs(word)
                    intersect all
                    select jarvis.letter_pairs(choice)
                ) as common
            )::real / (length(word) + length(choice) + 1) as share
        from unnest(choices) as choice
    )

    select choice from likeness
    where share >= at_least
    order by share desc, choice asc
    limit 1;
end;

-- Returns the choice that `given` spells in any case, and refuses any other word. A null is
-- returned as it is, so that filters can be optional.
create or replace function jarvis.one_of(what text, given text, choices text[]) returns text
language plpgsql stable as $$
declare
    word constant text := lower(btrim(given));
begin
    if word <> all(choices) then
        perform jarvis.refuse(
            422,
            format('%s "%s" is not one of %s.', what, given, array_to_string(choices, ', ')),
            format('Did you mean "%s"?', jarvis.nearest(word, choices)));
    end if;
    return word;
end;
$$;

create or replace function jarvis.as_slug(what text, given text) returns jarvis.slug
language plpgsql stable as $$
begin
    return given::jarvis.slug;
exception when check_violation then
    perform jarvis.refuse(
        422, format('"%s" cannot be the name of a %s.', given, what),
        'Use up to 100 letters, digits, ".", "-" and "_", starting with a letter or a digit.');
end;
$$;

grant execute on function jarvis.refuse, jarvis.letter_pairs, jarvis.nearest, jarvis.one_of
to jarvis_reader;
