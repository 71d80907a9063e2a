-- The trigger that keeps each memory's node, names, links and edges in step with its row.

create or replace function jarvis.upsert_memory_nodes(memory_ids bigint[]) returns void
language plpgsql as $$
begin
    with differing as (
        select m.id, m.workspace_id, m.project_id, m.source_id, m.kind, m.path, m.title, m.status,
            m.publisher, m.changed_at, node.id is null as is_new
        from jarvis.memories as m
        left join lateral (select * from jarvis.nodes where id = m.id limit 1) as node on true
        where m.id = any(memory_ids) and not m.deleted
            and (m.kind, m.path, m.title, m.status)
                is distinct from (node.kind, node.name, node.title, node.status)
    ),
    written as (
        insert into jarvis.nodes (
            id, workspace_id, project_id, source_id, kind, name, title, status)
        select id, workspace_id, project_id, source_id, kind, path, title, status from differing
        on conflict (id) do update
        set kind = excluded.kind, name = excluded.name, title = excluded.title,
            status = excluded.status
    )
    insert into jarvis.provenance (
        workspace_id, project_id, source_id, change, node_id, status, origin, line, publisher,
        changed_at)
    select workspace_id, project_id, source_id, case when is_new then 'created' else 'changed' end,
        id, status, path, 1, publisher, changed_at
    from differing;
end;
$$;

-- Rewrites the names of these memories, and returns the name keys that they gained or lost.
create or replace function jarvis.restate_names(memory_ids bigint[]) returns text[]
language plpgsql as $$
declare
    keys text[];
begin
    with dropped as (
        delete from jarvis.names where node_id = any(memory_ids) and (form <> 6 or node_id in (
            select id from jarvis.memories where id = any(memory_ids) and deleted))
        returning node_id, form, name, key
    ),
    taken as (
        insert into jarvis.names (workspace_id, project_id, source_id, node_id, form, name, key)
        select m.workspace_id, m.project_id, m.source_id, m.id, named.form, named.name,
            jarvis.name_key(named.name)
        from jarvis.memories as m cross join lateral jarvis.names_of(m) as named
        where m.id = any(memory_ids) and not m.deleted
        returning node_id, form, name, key
    )
    select array(
        select distinct key
        from (select *, -1 as change from dropped union all select *, 1 from taken) as side
        group by node_id, form, name, key having sum(change) <> 0
    ) into keys;
    return keys;
end;
$$;

-- Deletes the nodes of deleted memories. Their imported edges are deleted with them; the edges that
-- files stated were removed earlier, by jarvis.restate_edges. An edge's removal is recorded under
-- the edge's source, as its creation was, so that whoever sees one of the two sees both.
create or replace function jarvis.remove_memory_nodes(memory_ids bigint[]) returns void
language plpgsql as $$
begin
    with gone as (
        select * from jarvis.memories where id = any(memory_ids)
    ),
    removed as (
        delete from jarvis.nodes where id = any(memory_ids) returning id
    )
    insert into jarvis.provenance (
        workspace_id, project_id, change, source_id, node_id, relation, to_id, origin, publisher,
        changed_at)
    select gone.workspace_id, gone.project_id, 'removed', lost.*, gone.path,
        gone.publisher, gone.changed_at
    from gone
    inner join removed on gone.id = removed.id
    cross join lateral (
        select gone.source_id, gone.id, null, null
        union all
        select source_id, from_id, relation, to_id from jarvis.edges where from_id = gone.id
        union all
        select source_id, from_id, relation, to_id from jarvis.edges
        where to_id = gone.id and from_id <> all(memory_ids)
    ) as lost;
end;
$$;

create or replace function jarvis.index_memories() returns trigger
language plpgsql as $$
declare
    batch record;
    keys text[];
begin
    for batch in
        select workspace_id, array_agg(id) as ids, array_agg(id) filter (where deleted) as gone,
            max(publisher) as publisher, max(changed_at) as changed_at
        from changed group by workspace_id
    loop
        perform jarvis.upsert_memory_nodes(batch.ids);
        keys := jarvis.restate_names(batch.ids);
        perform jarvis.restate_links(batch.ids);
        perform jarvis.restate_edges(
            batch.ids || jarvis.relink(batch.workspace_id, keys, skipping => batch.ids),
            batch.publisher, batch.changed_at);
        if batch.gone is not null then
            perform jarvis.remove_memory_nodes(batch.gone);
        end if;
    end loop;
    return null;
end;
$$;

create or replace trigger index_on_insert after insert on jarvis.memories
referencing new table as changed
for each statement execute function jarvis.index_memories();

create or replace trigger index_on_update after update on jarvis.memories
referencing new table as changed
for each statement execute function jarvis.index_memories();
