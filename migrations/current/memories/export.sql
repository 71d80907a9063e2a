-- What `jarvis export` writes as Markdown.

create or replace function api.export_memories(project text, after bigint default 0) returns jsonb
language plpgsql stable as $$
declare
    home constant bigint := (jarvis.project(project)).id;
begin
    return to_jsonb(array(
        select jsonb_build_object(
            'id', m.id, 'path', m.path, 'body', m.body,
            'folder', (select name from jarvis.sources where id = m.source_id and kind = 'folder'),
            'source', m.source_id,
            'keys', m.extra || m.guards || jsonb_strip_nulls(jsonb_build_object(
                'title', m.title, 'name', m.name, 'description', m.description, 'tier', m.tier,
                'type', m.type, 'kind', m.kind, 'status', m.status, 'topic', m.topic,
                'module', m.module, 'refs', nullif(m.refs, '{}'), 'url', m.url,
                'verified', m.verified, 'verify_every', m.verify_every || 'd'
            )) || coalesce((
                select jsonb_object_agg(key, targets) from (
                    select array_agg(target order by place) as targets, case
                        when not inbound then relation
                        when relation = 'reverses' then 'reversed_by' else 'superseded_by' end as key
                    from jarvis.links
                    where memory_id = m.id and line < m.body_line
                        and not (inbound and relation = 'amends')
                    group by key) as stated), '{}'))
        from jarvis.memories as m
        where m.project_id = home and not m.deleted and m.id > after order by m.id limit 200));
end;
$$;
comment on function api.export_memories is
'The next 200 memories after the id `after`, each with its body and its frontmatter keys.';

create or replace function api.handoffs(project text) returns jsonb
language plpgsql stable as $$
declare
    home constant bigint := (jarvis.project(project)).id;
begin
    return to_jsonb(array(
        select jarvis.handoff_card(home, h.module, h) from jarvis.handoffs as h
        where h.project_id = home and h.updated_at is not null
            and (h.copied_from is null or h.shared)
        order by h.id));
end;
$$;
comment on function api.handoffs is 'The caller''s handoffs in a project, and the shared ones.';

grant execute on function api.export_memories, api.handoffs to jarvis_reader;
