-- Turns the links in files into edges. A link is what a file says; an edge is a link whose target
-- was found. A link keeps its target's name, so it is resolved again whenever a node takes or loses
-- that name.

-- Returns the sources that a source's links must not reach. A shared memory cannot link to a
-- private one, and a private memory can link only to private ones of the same person.
create or replace function jarvis.sources_hidden_from(source bigint) returns bigint[]
language sql stable
begin atomic
    select coalesce(array_agg(other.id), '{}')
    from jarvis.sources as own
    inner join jarvis.sources as other on own.workspace_id = other.workspace_id
    where own.id = source and not other.shared and (own.shared or own.person <> other.person);
end;

-- Adds and removes edges until they match these memories' links, and records each change in
-- provenance.
create or replace function jarvis.restate_edges(memory_ids bigint[], who text, moment timestamptz)
returns void
language plpgsql as $$
begin
    with wanted as (
        select link.workspace_id, link.memory_id as stated_by, link.source_id, link.relation,
            case when link.inbound then link.target_id else link.memory_id end as from_id,
            case when link.inbound then link.memory_id else link.target_id end as to_id,
            min(link.line) as line
        from jarvis.links as link
        where link.memory_id = any(memory_ids) and link.target_id is not null
            and (link.target_id <> link.memory_id or link.relation <> 'mentions')
        group by 1, 2, 3, 4, 5, 6
    ),
    held as (
        select * from jarvis.edges where from_id = any(memory_ids) and stated_by = from_id
        union
        select * from jarvis.edges where to_id = any(memory_ids) and stated_by = to_id
    ),
    differing as (
        select workspace_id, stated_by, source_id, relation, from_id, to_id, held.id, wanted.line
        from wanted
        full join held using (workspace_id, stated_by, source_id, relation, from_id, to_id)
        where held.id is null or wanted.line is null
    ),
    removed as (
        delete from jarvis.edges where id = any(array(select id from differing))
    ),
    created as (
        insert into jarvis.edges (
            workspace_id, from_id, to_id, stated_by, source_id, relation, carries_premise,
            retires_as)
        select d.workspace_id, d.from_id, d.to_id, d.stated_by, d.source_id, d.relation,
            coalesce(relation.carries_premise, false), relation.retires_as
        from differing as d
        left join jarvis.relations as relation
            on d.workspace_id = relation.workspace_id and d.relation = relation.name
        where d.id is null
    )
    insert into jarvis.provenance (
        workspace_id, project_id, source_id, change, node_id, relation, to_id, origin, line,
        publisher, changed_at)
    select d.workspace_id, memory.project_id, d.source_id,
        case when d.id is null then 'created' else 'removed' end,
        d.from_id, d.relation, d.to_id, memory.path, d.line, who, moment
    from differing as d
    cross join lateral (
        select project_id, path from jarvis.memories where id = d.stated_by limit 1) as memory;
    perform jarvis.record_unfound_successors(memory_ids, who, moment);
end;
$$;

-- Resolves again the links that use one of these keys. Returns the memories whose links changed.
create or replace function jarvis.relink(
    workspace integer, keys text[], skipping bigint[] default '{}'
) returns bigint[]
language plpgsql as $$
declare
    changed bigint[];
begin
    with affected as (
        select * from jarvis.links
        where (target_key = any(keys) or path_key = any(keys)) and workspace_id = workspace
            and memory_id not in (select unnest(skipping))
    ),
    hidden as materialized (
        select source_id, jarvis.sources_hidden_from(source_id) as ids
        from affected group by source_id
    ),
    resolved as materialized (
        select link.memory_id, link.place, best.node_ids
        from affected as link
        inner join hidden on link.source_id = hidden.source_id
        left join jarvis.projects as project
            on project.workspace_id = workspace and link.project_name = project.name
        left join lateral jarvis.matches(
            project.id, jarvis.target_name(link.target), link.target_key, link.path, link.path_key,
            link.source_id, link.memory_id, hidden.ids) as best on true
        where best.node_ids is distinct from link.matches
    ),
    updated as (
        update jarvis.links as link set matches = resolved.node_ids
        from resolved
        where link.memory_id = resolved.memory_id and link.place = resolved.place
        returning link.memory_id
    )
    select array(select distinct memory_id from updated) into changed;
    return changed;
end;
$$;

-- Resolves every link of a workspace again. This is for the rare changes that can affect any link,
-- such as removing a project or making a folder private.
create or replace function jarvis.relink_workspace(workspace integer) returns void
language sql
begin atomic
    select jarvis.restate_edges(
        jarvis.relink(workspace, array(
            select distinct link.target_key from jarvis.links as link
            where link.workspace_id = workspace
        )),
        (jarvis.caller()).name, now()
    );
end;

-- Makes the rows of `links` match what these memories state. A link that is as it was is not
-- written, or each edit of a long file would leave a dead copy of all its links.
create or replace function jarvis.restate_links(memory_ids bigint[]) returns void
language plpgsql as $$
begin
    delete from jarvis.links
    where memory_id = any(memory_ids) and place > ((
        select jsonb_object_agg(id, case when deleted then 0 else jsonb_array_length(links) end)
        from jarvis.memories where id = any(memory_ids)) -> memory_id::text)::integer;

    with memory as materialized (
        select m.id, m.workspace_id, m.source_id, m.links,
            (select name from jarvis.projects where id = m.project_id) as project_name
        from jarvis.memories as m
        where m.id = any(memory_ids) and not m.deleted
    ),
    hidden as materialized (
        select source_id, jarvis.sources_hidden_from(source_id) as ids
        from memory group by source_id
    ),
    stated as materialized (
        select memory.id, memory.workspace_id, memory.source_id, link.*,
            jarvis.name_key(jarvis.target_name(link.target)) as target_key,
            jarvis.name_key(link.path) as path_key,
            case
                when coalesce(jarvis.target_project(link.target) = memory.project_name, true)
                    then memory.project_name
                when not exists (
                    select from jarvis.relations
                    where workspace_id = memory.workspace_id and name = link.relation
                        and retires_as is not null)
                    then jarvis.target_project(link.target)
            end as project_name
        from memory
        cross join lateral rows from (jsonb_to_recordset(memory.links) as (
            line integer, relation text, inbound boolean, target text, path text
        )) with ordinality as link (line, relation, inbound, target, path, place)
    )
    merge into jarvis.links as held
    using (
        select link.workspace_id, link.source_id, link.id, link.place::integer, link.line,
            link.relation, coalesce(link.inbound, false) as inbound, link.target, link.path,
            link.project_name, link.target_key collate "C", link.path_key collate "C", best.node_ids
        from stated as link
        inner join hidden on link.source_id = hidden.source_id
        left join jarvis.projects as project
            on link.workspace_id = project.workspace_id and link.project_name = project.name
        left join lateral jarvis.matches(
            project.id, jarvis.target_name(link.target), link.target_key, link.path, link.path_key,
            link.source_id, link.id, hidden.ids) as best on true
        offset 0
    ) as l
    -- ANY and BETWEEN rule out a hash join, which would read every link.
    on held.memory_id = any(array[l.id]) and held.place between l.place and l.place
    when matched and (
        held.line, held.relation, held.inbound, held.target, held.path, held.project_name,
        held.target_key, held.path_key, held.matches
    ) is distinct from (
        l.line, l.relation, l.inbound, l.target, l.path, l.project_name, l.target_key, l.path_key,
        l.node_ids
    ) then
        update set
            line = l.line, relation = l.relation, inbound = l.inbound, target = l.target,
            path = l.path, project_name = l.project_name, target_key = l.target_key,
            path_key = l.path_key, matches = l.node_ids
    when not matched then
        insert (
            workspace_id, source_id, memory_id, place, line, relation, inbound, target, path,
            project_name, target_key, path_key, matches)
        values (
            l.workspace_id, l.source_id, l.id, l.place, l.line, l.relation, l.inbound, l.target,
            l.path, l.project_name, l.target_key, l.path_key, l.node_ids);
end;
$$;
