-- An index of records, and a record that is still proposed, may link to what was retired.

-- BEGIN copied from migrations/current/. `make migration` rewrites this part.

-- migrations/current/findings/cites_retired.sql
-- Whether a link to a retired memory is history, which nobody should rewrite. An index lists all
-- the records in its folder. A record may cite one whose successor, by the numbers, came later.
create or replace function jarvis.cites_as_history(citing bigint, cited bigint) returns boolean
language plpgsql stable as $$
declare
    own_path text;
    own_number text;
begin
    select path, adr_number into own_path, own_number from jarvis.memories where id = citing;
    if own_number is null then
        return exists (
            select from jarvis.memories
            where id = cited and kind = 'decision'
                and starts_with(path, substring(own_path from '(?i)^(|.*/)(?:readme|index)\.md$')));
    end if;
    return not exists (
        select from jarvis.memories
        where id = any(array(select jarvis.successors(cited)))
            and lpad(adr_number, 20, '0') < lpad(own_number, 20, '0'));
end;
$$;

-- END copied from migrations/current/.
