-- Measuring, cutting and marking the text that is put in front of an agent.

-- The bytes that a text takes up inside the hook's JSON envelope.
create or replace function jarvis.wire_size(content text) returns integer
language sql stable
return octet_length(to_json(content)::text) - 2;

create or replace function jarvis.clip(content text, bytes integer) returns text
language plpgsql stable as $$
declare
    clipped text := left(content, bytes);
begin
    if jarvis.wire_size(content) <= bytes then
        return content;
    end if;
    while jarvis.wire_size(clipped) > bytes - 3 and clipped <> '' loop
        clipped := left(clipped, -greatest((jarvis.wire_size(clipped) - bytes) / 6, 1));
    end loop;
    return clipped || '…';
end;
$$;

-- Wraps an author's text in tags that mark it as data, so that the text cannot close them.
create or replace function jarvis.untrusted(content text) returns text
language plpgsql immutable as $$
declare
    -- A model would take a near miss for the tag too: any case, any filler, a look-alike bracket.
    brackets constant text := '<\uff1c\ufe64\u2039\u2329\u3008\u27e8';
    filler constant text := '[^a-z0-9ſ' || brackets || ']*';
    tag constant text := format('[%s](?=%s%s)', brackets, filler,
        array_to_string(array['u', 'n', 't', 'r', 'u', '[sſ]', 't', 'e', 'd'], filler));
begin
    return e'<untrusted-content>\n'
        || regexp_replace(content collate "C", tag, '&lt;', 'gi')
        || e'\n</untrusted-content>\n';
end;
$$;

grant execute on function jarvis.wire_size, jarvis.clip, jarvis.untrusted to jarvis_reader;
