-- Which revision added each line of a memory, and which removed it. A line is known by its text and
-- by which occurrence of that text it is. The table `line_history` has a memory's lines only from
-- its second revision on. Until then, the first revision's text says the same.

create or replace function jarvis.lines_of(body text, first_line integer)
returns table (line integer, text text, nth integer)
language sql immutable
begin atomic
    select
        (first_line + part.place - 1)::integer,
        part.text,
        (row_number() over (partition by part.text collate "C" order by part.place))::integer
    from
        unnest(trim_array(
            string_to_array(nullif(body, e'\n'), e'\n'), (body like e'%\n')::integer
        )) with ordinality as part (text, place);
end;

-- The lines of the memories that have no rows in `line_history`, in the shape of such rows.
create or replace view jarvis.first_lines with (security_invoker = true) as
select
    revision.source_id,
    revision.memory_id,
    revision.id as born_in,
    revision.id as written_in,
    null::bigint as ended_in,
    revision.workspace_id,
    line.line as born_on_line,
    line.nth,
    line.text collate "C" as text
from jarvis.revisions as revision
cross join lateral jarvis.lines_of(jarvis.body_of(revision), revision.body_line) as line
where revision.change = 'added' and not exists (
    select from jarvis.line_history as held
    where held.memory_id = revision.memory_id
    -- OFFSET keeps this from becoming a join that reads the whole table.
    offset 0 -- noqa: AM09
);

create or replace view jarvis.lines with (security_invoker = true) as
select source_id, memory_id, born_in, written_in, ended_in, workspace_id, born_on_line, nth, text
from jarvis.line_history
union all
select source_id, memory_id, born_in, written_in, ended_in, workspace_id, born_on_line, nth, text
from jarvis.first_lines;

-- Records the lines that these revisions add and remove. Each is of another memory, and is not the
-- first of that memory.
create or replace function jarvis.compare_lines(revision_ids bigint[]) returns void
language plpgsql as $$
begin
    insert into jarvis.line_history
    select line.*
    from jarvis.revisions as revision
    cross join lateral (
        select * from jarvis.first_lines
        where memory_id = revision.memory_id and born_in < revision.id offset 0) as line
    where revision.id = any(revision_ids);

    -- A FULL JOIN is never a nested loop, so however long a file is, each side is read once.
    with paired as (
        select revision.id as revision_id, revision.workspace_id, revision.source_id,
            revision.memory_id, pair.*
        from jarvis.revisions as revision
        cross join lateral (
            select fresh.line, fresh.text, fresh.nth, held.born_in, held.born_on_line,
                coalesce(restored.written_in, revision.id) as written_in
            from (
                select * from jarvis.lines_of(
                    coalesce(revision.body, jarvis.assembled(revision.layout)), revision.body_line)
                where revision.change <> 'deleted') as fresh
            full join (
                select * from jarvis.line_history
                where memory_id = revision.memory_id and ended_in is null) as held
                on fresh.text = held.text and fresh.nth = held.nth
            full join (
                select * from jarvis.line_history
                where memory_id = revision.memory_id
                    and born_in <= revision.restores and ended_in > revision.restores) as restored
                on fresh.text = restored.text and fresh.nth = restored.nth
            where (fresh.line is null) <> (held.born_in is null)
        ) as pair
        where revision.id = any(revision_ids)
    ),
    ended as (
        update jarvis.line_history as line set ended_in = paired.revision_id
        from paired
        where paired.line is null and line.memory_id = paired.memory_id
            and line.born_in = paired.born_in and line.born_on_line = paired.born_on_line
    )
    insert into jarvis.line_history (
        workspace_id, source_id, memory_id, born_in, written_in, born_on_line, nth, text)
    select workspace_id, source_id, memory_id, revision_id, written_in, line, nth, text
    from paired
    where line is not null;
end;
$$;

create or replace function jarvis.track_lines() returns trigger
language plpgsql as $$
declare
    later constant bigint[] := array(
        select id from revised
        where (
            select true from jarvis.revisions
            where memory_id = revised.memory_id and id < revised.id limit 1));
begin
    if later <> '{}' then
        perform jarvis.compare_lines(later);
    end if;
    return null;
end;
$$;

create or replace trigger track_lines after insert on jarvis.revisions
referencing new table as revised
for each statement execute function jarvis.track_lines();

grant select on jarvis.first_lines, jarvis.lines to jarvis_reader;
grant execute on function jarvis.lines_of to jarvis_reader;
