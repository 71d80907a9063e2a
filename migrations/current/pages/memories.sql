-- Listing and searching the memories, a page at a time.

-- Whether a card passes the status filter. "retired" stands for three statuses.
create or replace function jarvis.has_standing(status text, stale boolean, wanted text)
returns boolean
language sql immutable
return case wanted
    when 'retired' then jarvis.is_retired(status)
    when 'stale' then stale
    else status = wanted
end;

-- The nodes that pass that filter. Asking jarvis.standing about each would be much slower.
create or replace function jarvis.with_standing(projects bigint[], wanted text) returns bigint[]
language plpgsql stable strict as $$
begin
    return case wanted
        when 'retired' then jarvis.retired_ids()
        when 'stale' then jarvis.stale_ids()
        else array(
            select id from jarvis.nodes where project_id = any(projects) and status = wanted
            except select unnest(jarvis.retired_ids()))
    end;
end;
$$;

create or replace function api.page_memories(
    project text,
    query text default null,
    tier text default null,
    type text default null,
    topic text default null,
    status text default null,
    all_projects boolean default false,
    skip integer default 0,
    max_results integer default 25
) returns jsonb
language plpgsql stable set jit = off as $$
#variable_conflict use_variable
declare
    projects constant bigint[] := jarvis.scope(project, all_projects);
    -- A file with no topic has its name as one, so only those that memories share are listed.
    topics constant text[] := array(
        select m.topic from jarvis.memories as m
        where m.project_id = any(projects) and not m.deleted and m.topic <> ''
        group by m.topic having count(*) > 1 order by count(*) desc, m.topic limit 200);
    hits jsonb[];
    standing bigint[];
    ids bigint[];
    page bigint[];
begin
    tier := jarvis.one_of('tier', tier, jarvis.tiers());
    type := jarvis.one_of('type', type, jarvis.types());
    status := jarvis.one_of('status', status, array['active', 'proposed', 'stale', 'retired']);
    if query is not null then
        -- Search does not count its matches, and has no status filter. So the best 300 are filtered.
        hits := array(
            select hit from jsonb_array_elements(api.search(
                query, project, case when status is null then skip + max_results + 1 else 300 end,
                tier, type, topic, all_projects => all_projects)) as hit
            where status is null
                or jarvis.has_standing(hit ->> 'status', (hit -> 'stale')::boolean, status));
        return jsonb_build_object(
            'topics', topics, 'total', null, 'has_more', cardinality(hits) > skip + max_results,
            'memories', hits[skip + 1:skip + max_results]);
    end if;
    standing := jarvis.with_standing(projects, status);
    ids := array(
        select m.id from jarvis.memories as m
        where m.project_id = any(projects) and not m.deleted
            and jarvis.passes(m.tier, m.type, m.topic, null, null, tier, type, topic, null, null)
            and (status is null or m.id in (select unnest(standing)))
        order by m.changed_at desc, m.path desc, m.id);
    page := ids[skip + 1:skip + max_results];
    return jsonb_build_object(
        'topics', topics, 'total', cardinality(ids),
        'has_more', cardinality(ids) > skip + max_results,
        'memories', array(
            select cards.card || (
                select jsonb_build_object('at', m.changed_at) from jarvis.memories as m
                where m.id = node_id)
            from unnest(page) with ordinality as listed (node_id, place)
            inner join jarvis.cards(page) as cards using (node_id) order by listed.place));
end;
$$;
comment on function api.page_memories is
'A part of what `query` finds or, without one, of the memories, the last changed first. `status` '
'is active, proposed, stale or retired. `topics` lists the commonest.';

grant execute on function jarvis.has_standing, jarvis.with_standing, api.page_memories
to jarvis_reader;
