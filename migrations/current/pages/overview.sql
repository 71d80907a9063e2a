-- The first page of a project.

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
                'fit', case when node_id = any(fitted.left_out) then 'left_out'
                    when node_id = any(fitted.shortened) then 'shortened' else 'whole' end)
            from unnest(listed) with ordinality as rule (node_id, place)
            inner join jarvis.cards(listed) as cards using (node_id)
            order by rule.place),
        'startup', jsonb_build_object(
            'rules', fitted.rules, 'shortened', cardinality(fitted.shortened),
            'left_out', cardinality(fitted.left_out), 'room', fitted.room,
            'bytes', jarvis.wire_size(jarvis.sections_text(fitted.sections))),
        'findings', api.page_findings(project, max_results => 4),
        'changes', api.page_changes(project, max_results => 6) -> 'changes',
        'agents', api.agents(project));
end;
$$;
comment on function api.page_overview is
'The first 30 hard rules and how they fit at startup, the first findings, the latest changes, and '
'the agents at work.';

grant execute on function api.page_overview to jarvis_reader;
