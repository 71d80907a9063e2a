-- The revisions of a project or of one memory, a page at a time.

-- Under row security, planning the card's statements takes far longer than running them.
create or replace function jarvis.change_card(r jarvis.revisions) returns jsonb
language plpgsql stable set plan_cache_mode = force_generic_plan as $$
begin
    return jarvis.revision_card(r, 0) - 'lines'
        || jsonb_build_object('tier', r.tier, 'status', r.status);
end;
$$;

-- A revision's text, and that of the one before it. A deleted memory has none.
create or replace function jarvis.revision_texts(r jarvis.revisions) returns jsonb
language plpgsql stable as $$
declare
    previous jarvis.revisions;
begin
    select * into previous from jarvis.revisions
    where memory_id = r.memory_id and id < r.id order by id desc limit 1;
    return jsonb_build_object(
        'body', case when r.change <> 'deleted' then jarvis.body_of(r) else '' end,
        'body_line', r.body_line,
        'body_before', case when previous.change <> 'deleted' then jarvis.body_of(previous) else '' end,
        'body_line_before', coalesce(previous.body_line, 1));
end;
$$;

create or replace function api.page_changes(
    project text, target text default null, skip integer default 0, max_results integer default 25
) returns jsonb
language plpgsql stable as $$
declare
    home constant bigint := (jarvis.project(project)).id;
    node constant bigint := case when target is not null
        then jarvis.find(project, target, or_past => true) end;
    chosen jarvis.revisions[];
    total bigint;
begin
    if node is null then
        select count(*) into total from jarvis.revisions where project_id = home;
        chosen := array(
            select r from jarvis.revisions as r where r.project_id = home
            order by r.changed_at desc, r.id desc offset skip limit max_results);
    else
        -- The revisions of one memory are in git's order, even if commit times disagree.
        select count(*) into total from jarvis.revisions where memory_id = node;
        chosen := array(
            select r from jarvis.revisions as r where r.memory_id = node
            order by r.id desc offset skip limit max_results);
    end if;
    return jsonb_build_object('total', total, 'changes', array(
        select jarvis.change_card(chosen[place])
            || case when node is null then '{}' else jarvis.revision_texts(chosen[place]) end
        from generate_subscripts(chosen, 1) as place order by place));
end;
$$;
comment on function api.page_changes is
'A part of the revisions, newest first. Those of a `target` have its text before and after.';

grant execute on function jarvis.change_card, jarvis.revision_texts, api.page_changes
to jarvis_reader;
