-- The memories, and their standing, as they were at a moment.

create or replace function jarvis.revisions_at(projects bigint[], moment timestamptz)
returns setof jarvis.revisions
language sql stable
begin atomic
    select revision
    from jarvis.revisions as revision
    where revision.change <> 'deleted' and revision.id in (
        select max(earlier.id) from jarvis.revisions as earlier
        where earlier.project_id = any(projects) and earlier.changed_at <= moment
        group by earlier.memory_id
    );
end;

-- Returns each node's status and staleness at a past moment. It follows the rules of
-- jarvis.standing, on a graph that it rebuilds from provenance.
create or replace function jarvis.standing_at(moment timestamptz)
returns table (node_id bigint, status text, stale boolean)
language sql stable set jit = off set enable_nestloop = off
begin atomic
    with recursive node as (
        select distinct on (record.node_id)
            record.node_id as id,
            record.project_id,
            record.status,
            coalesce(source.shared, true) as shared
        from jarvis.provenance as record
        left join jarvis.sources as source on record.source_id = source.id
        where record.relation is null and record.changed_at <= moment
        order by record.node_id asc, record.id desc
    ),

    edge as (
        select record.node_id as from_id, record.to_id, term.carries_premise, term.retires_as
        from jarvis.provenance as record
        inner join jarvis.relations as term
            on record.workspace_id = term.workspace_id and record.relation = term.name
        where record.changed_at <= moment and record.node_id <> record.to_id
        group by record.node_id, record.to_id, term.carries_premise, term.retires_as
        having sum(case record.change when 'created' then 1 else -1 end) > 0
    ),

    succession as (
        select edge.from_id, edge.to_id, edge.retires_as
        from edge
        inner join node as successor on edge.from_id = successor.id
        inner join node as replaced on edge.to_id = replaced.id
        where
            edge.retires_as is not null and jarvis.may_retire(
                successor.status, successor.project_id = replaced.project_id,
                successor.shared, replaced.shared
            )
    ),

    unfound_successor as (
        select record.node_id, record.status
        from jarvis.provenance as record
        where record.relation is not null and record.to_id is null and record.changed_at <= moment
        group by record.node_id, record.status
        having sum(case record.change when 'created' then 1 else -1 end) > 0
    ),

    replacement (from_id, to_id) as (
        select from_id, to_id from succession
        union
        select replacement.from_id, succession.to_id
        from replacement inner join succession on replacement.to_id = succession.from_id
    ),

    judged as (
        select
            node.id,
            case
                when jarvis.is_retired(node.status) then node.status
                else coalesce(min(succession.retires_as), min(unfound.status), node.status)
            end as status
        from node
        left join succession on node.id = succession.to_id
        left join unfound_successor as unfound on node.id = unfound.node_id
        group by node.id, node.status
    ),

    premise as (
        select from_id, to_id from edge
        where carries_premise
        except
        select from_id, to_id from replacement
    ),

    shaken (id) as (
        select id from judged
        where jarvis.is_retired(status)
        union
        select premise.from_id from shaken inner join premise on shaken.id = premise.to_id
    )

    select judged.id, judged.status, shaken.id is not null and not jarvis.is_retired(judged.status)
    from judged left join shaken on judged.id = shaken.id;
end;

create or replace function jarvis.past_card(revision jarvis.revisions, status text, stale boolean)
returns jsonb
language sql stable
begin atomic
    select
        jsonb_build_object(
            'id',
            (revision).memory_id,
            'path',
            (revision).path,
            'project',
            project.name,
            'title',
            (revision).title,
            'description',
            (revision).description,
            'tier',
            (revision).tier,
            'type',
            (revision).type,
            'kind',
            (revision).kind,
            'topic',
            (revision).topic,
            'status',
            coalesce(status, (revision).status),
            'stale',
            coalesce(stale, false)
        )
    from jarvis.projects as project
    where project.id = (revision).project_id;
end;

grant execute on function jarvis.revisions_at, jarvis.standing_at, jarvis.past_card
to jarvis_reader;
