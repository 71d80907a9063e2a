-- The globs that the guard hook enforces. They come from every hard rule, including those that did
-- not fit into the startup text.

create or replace function jarvis.guards(project jarvis.projects) returns jsonb
language plpgsql stable as $$
declare
    ids constant bigint[] := jarvis.rule_ids(project);
begin
    return to_jsonb(array(
        select jsonb_build_object(
            'decision', split_part(guard.key, '_', 1), 'on', split_part(guard.key, '_', 2),
            'glob', glob.value, 'title', jarvis.clip(m.title, 160),
            'path', jarvis.label(m.id, project.id))
        from unnest(ids) with ordinality as rule (id, place)
        cross join lateral (select * from jarvis.memories where id = rule.id limit 1) as m
        cross join lateral jsonb_each(m.guards) as guard
        cross join lateral jsonb_array_elements_text(guard.value) with ordinality as glob
        order by rule.place, guard.key, glob.ordinality));
end;
$$;

grant execute on function jarvis.guards to jarvis_reader;
