-- The page of one memory.

-- The first hundred nodes at the other end of a node's edges, each with the relations to it.
create or replace function jarvis.linked(node bigint, is_inbound boolean) returns jsonb
language plpgsql stable as $$
begin
    return (
        with other as materialized (
            select id, array_agg(distinct relation) as relations,
                bool_and(relation = 'mentions') as is_weak
            from (
                select from_id, relation from jarvis.edges where is_inbound and to_id = node
                union all
                select to_id, relation from jarvis.edges where not is_inbound and from_id = node
            ) as edge (id, relation)
            where id <> node group by id
        ),
        first as materialized (select * from other order by is_weak, id limit 100)
        select jsonb_build_object('total', (select count(*) from other), 'nodes', array(
            select cards.card || jsonb_build_object(
                'relations', case when is_weak then relations
                    else array_remove(relations, 'mentions') end)
            from first
            inner join jarvis.cards(array(select id from first)) as cards on first.id = cards.node_id
            order by is_weak, cards.card ->> 'path', first.id)));
end;
$$;

create or replace function api.page_memory(project text, target text, as_of text default null)
returns jsonb
language plpgsql stable set jit = off as $$
declare
    node constant bigint := jarvis.find(project, target, or_past => true);
    moment timestamptz := jarvis.moment('The date', as_of, '23:59:59.999999');
    memory jarvis.memories;
    revision jarvis.revisions;
    shown jsonb;
begin
    select * into memory from jarvis.memories where id = node;
    select * into revision from jarvis.revisions
    where memory_id = node and change <> 'deleted' order by id desc limit 1;
    if memory.deleted and moment is null then
        shown := jarvis.past_card(revision, null, null) || jsonb_build_object(
            'body', jarvis.body_of(revision), 'commit', revision.commit_id,
            'author', revision.author, 'at', revision.changed_at, 'links', '[]'::jsonb);
    else
        shown := api.show(project, 'id:' || node, moment);
    end if;
    return jsonb_build_object(
        'memory', jarvis.with_whereabouts(jsonb_build_array(shown)) -> 0,
        'deleted', coalesce(memory.deleted, false),
        'private', exists (select from jarvis.sources where id = memory.source_id and not shared),
        'revisions', (select count(*) from jarvis.revisions where memory_id = node),
        'first_at', (select min(changed_at) from jarvis.revisions where memory_id = node),
        'successors', array(
            select card from jarvis.cards(array(select jarvis.successors(node)))
            where node_id <> node order by jarvis.is_retired(card ->> 'status'), node_id),
        'targets', (
            select coalesce(jsonb_object_agg(link.target, link.target_id), '{}')
            from jarvis.links as link where link.memory_id = node and link.target_id is not null),
        'outbound', jarvis.linked(node, false),
        'inbound', jarvis.linked(node, true),
        'citations', case when not memory.deleted
            then jsonb_array_length(api.citing_code(project, 'id:' || node)) else 0 end,
        'use', (
            select jsonb_build_object(
                'delivered', coalesce(sum(delivered), 0), 'read', coalesce(sum(read), 0),
                'guarded', coalesce(sum(guarded), 0))
            from jarvis.uses where memory_id = node and hour >= now() - interval '30 days'));
end;
$$;
comment on function api.page_memory is
'What `show` gives, now or on the date `as_of`, with today''s successors, links both ways, the '
'number of lines that cite it, and its use in 30 days. `targets` has the id that each link leads '
'to. A deleted memory has its last text.';

grant execute on function jarvis.linked, api.page_memory to jarvis_reader;
