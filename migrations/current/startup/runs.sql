-- The unfinished runs, as a starting agent reads them.

-- Lists the open runs in at most `room` bytes, the caller's own first.
create or replace function jarvis.runs_section(project jarvis.projects, room integer) returns text
language plpgsql stable as $$
declare
    me constant text := (jarvis.caller()).person;
    heading constant text :=
        e'\n# Open workflow runs\n`jarvis workflow next RUN` gives a run''s next step.\n';
    rest constant text := e'- %s more; `jarvis workflow runs` lists all.\n';
begin
    return (
        with line as (
            select r.starter <> me as is_theirs, r.number, format(e'- %s.\n', jarvis.clip(format(
                'Run %s of %s, started by %s%s: %s', r.number, r.workflow, r.starter,
                ' on ' || (r.facts ->> 'branch'),
                format(case when due.step ? 'gate' and due.approved_by is null
                    then '"%s" waits for approval' else '"%s" is next' end, due.step ->> 'id')
            ), 240)) as text
            from jarvis.runs as r cross join lateral jarvis.next_step(r) as due
            where r.project_id = project.id and r.status = 'open'
        ),
        fitted as (
            select *, sum(jarvis.wire_size(text)) over (order by is_theirs, number desc)
                <= room - jarvis.wire_size(heading || rest) - 8 as fits
            from line
        )
        select coalesce(
            heading || string_agg(text, '' order by is_theirs, number desc) filter (where fits)
            || case when bool_and(fits) then ''
                else format(rest, count(*) filter (where not fits)) end, '')
        from fitted);
end;
$$;

grant execute on function jarvis.runs_section to jarvis_reader;
