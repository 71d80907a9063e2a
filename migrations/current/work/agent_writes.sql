-- Functions that the writes of agents share. A client that got no answer sends a write again with
-- the same request id, and the write must take effect only once.

create or replace function jarvis.is_first_delivery(request text) returns boolean
language plpgsql as $$
begin
    if request is null then
        return true;
    end if;
    insert into jarvis.receipts (workspace_id, request_id)
    values ((jarvis.caller()).workspace_id, request) on conflict do nothing;
    return found;
end;
$$;

-- Returns the text without its outer white space. Refuses a text that is empty or longer than
-- `bytes`.
create or replace function jarvis.bounded(what text, content text, bytes integer) returns text
language plpgsql stable as $$
begin
    if octet_length(content) > bytes then
        perform jarvis.refuse(
            413, format('%s is over the limit of %s bytes.', what, bytes),
            'Shorten it, or write it as a memory file.');
    elsif coalesce(content, '') !~ '\S' then
        perform jarvis.refuse(422, format('%s is empty.', what), 'Give it some text.');
    end if;
    return btrim(content, e' \t\r\n');
end;
$$;

create or replace function jarvis.texts(list jsonb) returns text[]
language sql immutable
return array(select jsonb_array_elements_text(list));

-- Joins two lists, keeping the first occurrence of each item and dropping empty ones.
create or replace function jarvis.joined(earlier text[], later text[]) returns text[]
language sql immutable
return array(
    select listed.item from unnest(earlier || later) with ordinality as listed (item, place)
    where listed.item <> ''
    group by listed.item
    order by min(listed.place)
);

grant execute on function jarvis.texts to jarvis_reader;
