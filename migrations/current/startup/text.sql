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

-- Text that an author wrote, marked as data. Nothing in it can close the mark.
create or replace function jarvis.untrusted(content text) returns text
language sql immutable
return e'<untrusted-content>\n'
|| regexp_replace(content, '<(?=[^[:alnum:]]*untrusted)', '&lt;', 'gi')
|| e'\n</untrusted-content>\n';

grant execute on function jarvis.wire_size, jarvis.clip, jarvis.untrusted to jarvis_reader;
