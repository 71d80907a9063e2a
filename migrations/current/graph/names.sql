-- What a node can be called.

-- Makes names equal if they differ only in case or in separators. Anything looser would merge "C"
-- with "C++".
create or replace function jarvis.fold(name text) returns text
language sql immutable
return regexp_replace(
    lower(btrim(
        case
            when octet_length(name) = length(name) then left(name, 500)
            else normalize(left(name, 500), nfc)
        end
    )) collate "C",
    '[-_ \t]+', '-', 'g'
);

-- Returns the key under which a name is looked up. It is the folded name without a file extension,
-- and "0004", "#4" and "ADR-4" all give the same key.
create or replace function jarvis.name_key(name text) returns text
language plpgsql immutable as $$
declare
    key text collate "C" := jarvis.fold(name);
begin
    -- The tests spare most names the regular expressions, which are slow.
    if key like '%.md' then
        key := left(key, -3);
    elsif key like '%.mdc' or key like '%.html' then
        key := regexp_replace(key, '\.[a-z]+$', '');
    end if;
    if right(key, 1) between '0' and '9' then
        return regexp_replace(key, '(^|/)(?:adr-?)?#?0*([0-9]+)$', '\1#\2');
    end if;
    return key;
end;
$$;

-- A memory's names, each with its form; jarvis.matches prefers the lower. Form 6 is for the names
-- of imported nodes.
create or replace function jarvis.names_of(memory jarvis.memories)
returns table (form integer, name text)
language sql immutable
begin atomic
    select named.form, left(named.name, 1024)
    from (
        values
        (1, (memory).path collate "default"),
        (
            1,
            substring((memory).path from '^.*/') collate "default"
            || (memory).adr_number
        ),
        (2, regexp_replace((memory).path collate "default", '^.*/|\.[^./]*$', '', 'g')),
        (3, (memory).name),
        (4, (memory).title),
        (5, (memory).adr_number)
        union all
        select 7, unnest((memory).aliases)
        union all
        -- The endings of a path that keep a folder, such as "Cart/total.md" of "api/Cart/total.md".
        select 8, array_to_string(path.parts[start:], '/') collate "default"
        from string_to_array((memory).path, '/') as path (parts)
        cross join
            lateral generate_series(
                greatest(2, cardinality(path.parts) - 8), cardinality(path.parts) - 1
            ) as start
        -- Postgres fails to plan this union once it is merged into the caller's query.
        limit all offset 0
    ) as named (form, name)
    where named.name <> '';
end;

grant execute on function jarvis.fold, jarvis.name_key to jarvis_reader;
