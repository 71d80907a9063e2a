-- Who changed what: blame and log.

create or replace function api.blame(project text, target text) returns jsonb
language plpgsql stable set enable_nestloop = off set jit = off as $$
declare
    node constant bigint := jarvis.find(project, target);
    -- Lines that were written before a folder was shared go to the first revision that is visible.
    first constant bigint := (select min(id) from jarvis.revisions where memory_id = node);
    memory jarvis.memories;
begin
    select * into memory from jarvis.memories where id = node;
    if not found then
        perform jarvis.refuse(
            422, format('"%s" is a graph node, not a file, so it has no lines.', target),
            '`jarvis show` gives what is known of it.');
    end if;
    return coalesce((
        select jsonb_agg(jsonb_build_object(
            'line', shown.line, 'text', shown.text, 'author', r.author, 'email', r.email,
            'commit', r.commit_id, 'at', r.authored_at, 'publisher', r.publisher
        ) order by shown.line)
        from jarvis.lines_of(memory.body, memory.body_line) as shown
        inner join jarvis.lines as line on shown.text = line.text and shown.nth = line.nth
        inner join jarvis.revisions as r on greatest(line.written_in, first) = r.id
        where line.memory_id = node and line.ended_in is null and r.memory_id = node), '[]');
end;
$$;
comment on function api.blame is
'Each line of a memory''s body, numbered as in the file, with the commit that wrote it.';

create or replace function api.log(
    project text,
    target text default null,
    since timestamptz default null,
    max_results integer default null
) returns jsonb
language plpgsql stable set plan_cache_mode = force_custom_plan as $$
declare
    home constant bigint := (jarvis.project(project)).id;
    node constant bigint := case when target is not null
        then jarvis.find(project, target, or_past => true) end;
begin
    return coalesce((
        select jsonb_agg(jsonb_build_object(
            'id', memory_id, 'path', path, 'old_path', old_path, 'change', change, 'title', title,
            'kind', kind, 'tier', tier, 'status', status, 'author', author, 'email', email,
            'commit', commit_id, 'at', changed_at, 'publisher', publisher
        ) order by place)
        from (
            -- The revisions of one memory are in git's order, even if commit times disagree.
            select *, row_number() over (
                order by case when node is null then changed_at end desc, id desc) as place
            from jarvis.revisions
            where (memory_id = node or (node is null and project_id = home))
                and changed_at >= coalesce(since, '-infinity')
            order by case when node is null then changed_at end desc, id desc
            limit max_results) as revision), '[]');
end;
$$;
comment on function api.log is 'The revisions of a project or of one memory, newest first.';

grant execute on function api.blame, api.log to jarvis_reader;
