-- The first page of a project.

-- The last five commits that changed a memory, each with three of its revisions, hard rules first.
-- A folder has no commits, so there the revisions of one moment stand for one.
create or replace function jarvis.latest_commits(project bigint) returns jsonb
language plpgsql stable as $$
declare
    since constant timestamptz := (
        select min(changed_at) from (
            select distinct changed_at from jarvis.revisions where project_id = project
            order by changed_at desc limit 5) as latest);
begin
    return to_jsonb(array(
        select jsonb_build_object(
            'author', author, 'commit', commit_id, 'at', changed_at, 'total', total,
            'changes', array(
                select jarvis.change_card(r) from jarvis.revisions as r where r.id = any(shown)
                order by array_position(shown, r.id)))
        from (
            select author, commit_id, changed_at, count(*) as total, max(id) as last,
                (array_agg(id order by tier <> 'hard', id))[:3] as shown
            from jarvis.revisions where project_id = project and changed_at >= since
            group by author, commit_id, changed_at
            order by changed_at desc, last desc limit 5) as commits
        order by changed_at desc, last desc));
end;
$$;

create or replace function api.page_overview(project text) returns jsonb
language plpgsql stable set jit = off as $$
declare
    home constant jarvis.projects := jarvis.project(project);
    listed constant bigint[] := (jarvis.rule_ids(home))[:30];
    stale constant bigint[] := jarvis.stale_ids();
    code_warnings constant jsonb := jarvis.code_warnings(listed);
    fitted record;
begin
    select * into fitted from jarvis.rules_page(home, null, '{}');
    return jsonb_build_object(
        -- Not jarvis.cards, which would work out again which rules are stale.
        'rules', array(
            select jsonb_build_object(
                'id', m.id, 'title', m.title, 'description', m.description, 'module', m.module,
                'project', (select name from jarvis.projects where id = m.project_id),
                'private', (select not shared from jarvis.sources where id = m.source_id),
                'has_guards', m.guards <> '{}', 'stale', m.id = any(stale),
                'outdated', code_warnings -> m.id::text is not null,
                'fit', case when m.id = any(fitted.left_out) then 'left_out'
                    when m.id = any(fitted.shortened) then 'shortened' else 'whole' end)
            from jarvis.memories as m where m.id = any(listed) order by array_position(listed, m.id)),
        'startup', jsonb_build_object(
            'rules', fitted.rules, 'shortened', cardinality(fitted.shortened),
            'left_out', cardinality(fitted.left_out), 'room', fitted.room,
            'places', greatest(25 - fitted.rules, 0),
            'bytes', jarvis.wire_size(jarvis.sections_text(fitted.sections))),
        'findings', jarvis.findings_page(home, stale, fitted.shortened, fitted.left_out, null, 0, 4),
        'commits', jarvis.latest_commits(home.id),
        'agents', api.agents(project));
end;
$$;
comment on function api.page_overview is
'The first 30 hard rules and how they fit at startup, the first findings, the latest commits, and '
'the agents at work.';

grant execute on function jarvis.latest_commits, api.page_overview to jarvis_reader;
