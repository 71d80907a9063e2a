-- A note's title, reason and files. Each is optional, and each belongs to a version of the note.

-- The whole note as one text. A title that the text starts with is not repeated.
create or replace function jarvis.note_prose(title text, content text, reason text) returns text
language sql immutable
return coalesce(case when not starts_with(content, title) then title || e'\n\n' end, '')
|| content || coalesce(e'\n\nWhy: ' || reason, '');

-- A save that leaves a part out keeps the one that the note has, and an empty one removes it.
create or replace function jarvis.note_part(what text, given text, held text, bytes integer)
returns text
language sql stable
return case
    when given is null then held when given ~ '\S' then jarvis.bounded(what, given, bytes)
end;

-- The same for the files, which are paths from the repository's root.
create or replace function jarvis.note_files(given jsonb, held text[]) returns text[]
language plpgsql stable as $$
declare
    most constant integer := 200;
    files text[];
    file text;
begin
    if coalesce(jsonb_typeof(given), 'null') = 'null' then
        return coalesce(held, '{}');
    elsif jsonb_typeof(given) <> 'array' or jsonb_array_length(given) > most then
        perform jarvis.refuse(
            422, format('A note''s files are a list of at most %s paths.', most),
            'Name their folder instead.');
    end if;
    files := jarvis.joined('{}', array(
        select regexp_replace(path, '^(\./+)+|(?<=.)/+$', '', 'g')
        from unnest(jarvis.texts(given)) as path));
    foreach file in array files loop
        if file ~ '^/|(^|/)\.\.?(/|$)' or octet_length(file) > 1000 then
            perform jarvis.refuse(
                422, format('"%s" is not a path within the repository.', left(file, 200)),
                'Give it from the repository''s root, as in src/cart.py.');
        end if;
    end loop;
    return files;
end;
$$;

grant execute on function jarvis.note_prose to jarvis_reader;
