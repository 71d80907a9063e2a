-- The MCP tool `history`. The pages describe a revision in the same way.

-- The lines that a revision took out and put in, each numbered as in the file that had it.
create or replace function jarvis.changed_lines(
    revision jarvis.revisions, previous jarvis.revisions
) returns table (sign text, line integer, text text)
language sql stable set enable_nestloop = off
begin atomic
    select
        case when fresh.line is null then '-' else '+' end,
        coalesce(fresh.line, held.line),
        coalesce(fresh.text, held.text)
    from
        jarvis.lines_of(
            case when (revision).change <> 'deleted' then jarvis.body_of(revision) end,
            (revision).body_line
        ) as fresh
    full join jarvis.lines_of(
        case when (previous).change <> 'deleted' then jarvis.body_of(previous) end,
        (previous).body_line
    ) as held on fresh.text = held.text and fresh.nth = held.nth
    where fresh.line is null or held.line is null;
end;

-- Describes a revision: the keys and lines that it changed, and the memories that it began to
-- supersede or reverse.
create or replace function jarvis.revision_card(r jarvis.revisions, max_lines integer) returns jsonb
language plpgsql stable as $$
declare
    previous jarvis.revisions;
begin
    select * into previous from jarvis.revisions
    where memory_id = r.memory_id and id < r.id order by id desc limit 1;
    return jsonb_build_object(
        'id', r.memory_id, 'path', r.path, 'title', r.title, 'kind', r.kind,
        'project', (select name from jarvis.projects where id = r.project_id),
        'change', r.change, 'author', r.author, 'commit', r.commit_id, 'at', r.changed_at,
        'was', jsonb_strip_nulls(jsonb_build_object(
            'path', r.old_path, 'title', nullif(previous.title, r.title),
            'tier', nullif(previous.tier, r.tier), 'status', nullif(previous.status, r.status))),
        'retires', array(
            select distinct record.relation || ' ' || jarvis.label(record.to_id, r.project_id)
            from jarvis.provenance as record
            inner join jarvis.successions as succession
                on record.node_id = succession.successor_id and record.to_id = succession.node_id
            inner join jarvis.relations as term
                on record.workspace_id = term.workspace_id and record.relation = term.name
            where record.node_id = r.memory_id and record.change = 'created'
                and term.retires_as is not null and jarvis.was_accepted(r.status)
                -- A proposal's edges take effect when it is accepted.
                and case when not jarvis.was_accepted(previous.status)
                    then record.changed_at <= r.changed_at
                    else record.changed_at = r.changed_at end
            limit 20),
        'lines', array(
            select format('%s%s %s', sign, line, text) from jarvis.changed_lines(r, previous)
            where btrim(text) <> '' order by line, sign = '+' limit max_lines));
end;
$$;

create or replace function api.mcp_history(
    max_results integer,
    max_lines integer,
    target text default null,
    project text default null,
    since text default null,
    all_projects boolean default false
) returns jsonb
language plpgsql stable as $$
declare
    moment constant timestamptz := coalesce(jarvis.moment('since', since, '00:00'), '-infinity');
    node bigint;
    chosen jarvis.revisions[];
begin
    if target is null then
        chosen := array(
            select revision
            from unnest(jarvis.scope(
                case when not all_projects then jarvis.project_meant(project) end, all_projects
            )) as home (id)
            cross join lateral (
                select r from jarvis.revisions as r
                where r.project_id = home.id and r.changed_at >= moment
                order by r.changed_at desc, r.id desc limit max_results) as newest (revision)
            order by (revision).changed_at desc, (revision).id desc limit max_results);
    else
        project := jarvis.project_meant(project, target);
        node := jarvis.find(project, target, or_past => true);
        -- The revisions of one memory are in git's order, even if commit times disagree.
        chosen := array(
            select r from jarvis.revisions as r where r.memory_id = node and r.changed_at >= moment
            order by r.id desc limit max_results);
    end if;
    return jsonb_build_object(
        'changes', array(
            -- Each change carries the memory's status of today, not the one that it had then.
            select jarvis.revision_card(chosen[place], max_lines) || jsonb_strip_nulls(
                jsonb_build_object(
                    'status', coalesce(now.card -> 'status', '"deleted"'),
                    'warning', now.card -> 'warning',
                    'stale', coalesce(now.card -> 'stale', 'false')))
            from generate_subscripts(chosen, 1) as place
            left join jarvis.cards(array(select distinct memory_id from unnest(chosen))) as now
                on now.node_id = (chosen[place]).memory_id
            order by place),
        'blame', case when exists (select from jarvis.memories where id = node and not deleted)
            then api.blame(project, 'id:' || node) else '[]' end);
end;
$$;
comment on function api.mcp_history is
'The newest revisions of a memory, a project or the workspace, with the lines that each changed.';

grant execute on function jarvis.changed_lines, jarvis.revision_card, api.mcp_history
to jarvis_reader;
