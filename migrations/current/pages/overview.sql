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
    in_force constant bigint[] := jarvis.rule_ids(home);
    listed constant bigint[] := in_force[:30];
    fitted record;
begin
    select * into fitted from jarvis.rules_page(home, null, '{}');
    return jsonb_build_object(
        'rules', array(
            select cards.card || jsonb_build_object(
                'has_guards', (select guards <> '{}' from jarvis.memories where id = node_id),
                'private', jarvis.is_private(node_id),
                'fit', case when node_id = any(fitted.left_out) then 'left_out'
                    when node_id = any(fitted.shortened) then 'shortened' else 'whole' end)
            from unnest(listed) with ordinality as rule (node_id, place)
            inner join jarvis.cards(listed) as cards using (node_id)
            order by rule.place),
        'startup', jsonb_build_object(
            'rules', fitted.rules, 'shortened', cardinality(fitted.shortened),
            'left_out', cardinality(fitted.left_out), 'room', fitted.room,
            'places', greatest(25 - fitted.rules, 0),
            'bytes', jarvis.wire_size(jarvis.sections_text(fitted.sections))),
        'findings', jarvis.findings_page(home, fitted.shortened, fitted.left_out, null, 0, 4),
        'commits', jarvis.latest_commits(home.id),
        'agents', api.agents(project));
end;
$$;
comment on function api.page_overview is
'The first 30 hard rules and how they fit at startup, the first findings, the latest commits, and '
'the agents at work.';

grant execute on function jarvis.latest_commits, api.page_overview to jarvis_reader;
