-- A long revision stores only the text that its predecessor lacks. Its body is cut into pieces of
-- whole lines. `pieces` holds the new ones, and `layout` gives the address of each piece in order,
-- in whichever revision it was first stored. So reading a revision never replays the ones before
-- it. Read every revision's text with jarvis.body_of.

-- Postgres stores a text of up to this length in its row, where cutting it would save nothing.
create or replace function jarvis.is_long(body text) returns boolean
language sql immutable
return octet_length(body) > 4000;

-- Packs a revision's id and a subscript of its `pieces` into one number.
create or replace function jarvis.piece_address(revision bigint, nth bigint) returns bigint
language sql immutable
return (revision << 24) | nth;

-- Cuts a text into pieces of about a kilobyte. Whether a piece ends after a line depends on that
-- line alone, so an edit changes only the piece that it falls in.
create or replace function jarvis.pieces_of(body text) returns table (place bigint, text text)
language sql immutable
begin atomic
    select min(line.place), string_agg(line.text || line.ending, '' order by line.place)
    from (
        select
            part.text,
            part.place,
            case when lead(part.place) over onward is null then '' else e'\n' end as ending,
            count(*) filter (where hashtext(part.text) & 1023 < octet_length(part.text)) over onward
            - (hashtext(part.text) & 1023 < octet_length(part.text))::integer as piece
        from string_to_table(body, e'\n') with ordinality as part (text, place)
        window onward as (order by part.place rows unbounded preceding)
    ) as line
    group by line.piece;
end;

-- The pieces that are stored in the revisions that these addresses refer to.
create or replace function jarvis.stored_pieces(addresses bigint[])
returns table (address bigint, text text)
language sql stable
begin atomic
    select jarvis.piece_address(id, generate_series(1, cardinality(pieces))), unnest(pieces)
    from jarvis.revisions
    where id = any(array(select distinct unnest(addresses) >> 24));
end;

create or replace function jarvis.assembled(layout bigint[]) returns text
language plpgsql stable strict set enable_nestloop = off set enable_seqscan = off as $$
begin
    return (
        select string_agg(stored.text, '' order by used.place)
        from unnest(layout) with ordinality as used (address, place)
        inner join jarvis.stored_pieces(layout) as stored using (address));
end;
$$;

create or replace function jarvis.body_of(revision jarvis.revisions) returns text
language sql stable
return coalesce((revision).body, jarvis.assembled((revision).layout));

-- Returns a revision with `pieces` and `layout` in place of its body. Whoever may read a revision
-- must be able to read those that it refers to. So one from after a folder was shared never refers
-- to one from before, and opening rows, which the folder's owner does not see, are never cut.
create or replace function jarvis.in_pieces(revision jarvis.revisions) returns jarvis.revisions
language plpgsql stable set enable_nestloop = off set enable_seqscan = off as $$
declare
    last_private constant bigint := (
        select private_revisions from jarvis.sources where id = revision.source_id);
    reusable constant bigint[] := (
        select case when (id <= last_private and last_private < revision.id) is not true
            then layout end
        from jarvis.revisions
        where memory_id = revision.memory_id and id < revision.id order by id desc limit 1);
begin
    with held as (
        select min(address) as address, text from jarvis.stored_pieces(reusable) group by text
    ),
    piece as (
        select fresh.place, fresh.text, held.address,
            count(*) filter (where held.address is null) over (order by fresh.place) as nth
        from jarvis.pieces_of(revision.body) as fresh left join held on fresh.text = held.text
    )
    select array_agg(coalesce(address, jarvis.piece_address(revision.id, nth)) order by place),
        array_agg(text order by place) filter (where address is null)
    into revision.layout, revision.pieces
    from piece;
    revision.body := null;
    return revision;
end;
$$;

create or replace function jarvis.cut_new_revision() returns trigger
language plpgsql as $$
begin
    return jarvis.in_pieces(new);
end;
$$;

create or replace trigger cut_new_revision before insert on jarvis.revisions
for each row when (jarvis.is_long(new.body) and not new.opening)
execute function jarvis.cut_new_revision();

-- Cuts the long revisions that are stored whole, oldest first. History must be switched off.
create or replace procedure jarvis.cut_revisions(workspace integer)
language plpgsql as $$
declare
    whole bigint;
begin
    for whole in
        select id from jarvis.revisions
        where workspace_id = workspace and jarvis.is_long(body) and not opening order by id
    loop
        update jarvis.revisions as revision
        set (body, layout, pieces) = (select body, layout, pieces from jarvis.in_pieces(revision))
        where id = whole;
    end loop;
end;
$$;

grant execute on function
jarvis.piece_address, jarvis.stored_pieces, jarvis.assembled, jarvis.body_of
to jarvis_reader;
