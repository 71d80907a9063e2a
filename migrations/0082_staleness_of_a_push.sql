-- A push reads only the part of the graph that it can affect.

-- With `from_id`, a walk gets a node's dependents in order, and need not read them all.
drop index jarvis.edges_inbound;
create index edges_inbound on jarvis.edges (to_id, carries_premise, from_id);

-- BEGIN copied from migrations/current/. `make migration` rewrites this part.

-- migrations/current/graph/staleness.sql
-- The first rows of jarvis.resting_on. A sort would read all of a node's dependents to return one.
create or replace function jarvis.nearest_resting_on(ids bigint[], exempt bigint[], most integer)
returns bigint[]
language plpgsql stable set enable_sort = off set plan_cache_mode = force_generic_plan as $$
begin
    return array(select * from jarvis.resting_on(ids, exempt) limit most);
end;
$$;

-- Gives each stale node its nearest retired premise (`cause_id`) and the first node on the way
-- there (`via_id`). `reached` holds the retired nodes and then those that rest on them, nearest
-- first.
create or replace function jarvis.with_causes(reached bigint[], retired bigint[], exempt bigint[])
returns table (node_id bigint, via_id bigint, cause_id bigint)
language plpgsql stable as $$
declare
    places jsonb;
    children jsonb;
begin
    -- Each node is made the child of whichever of its premises was reached first. This forms trees
    -- with retired roots, so a second walk can pass each root down as the cause. The jsonb objects
    -- serve as hash maps.
    select jsonb_object_agg(walk.id, walk.place) into places
    from unnest(reached) with ordinality as walk (id, place);

    select jsonb_object_agg(parent, ids) into children
    from (
        select first.to_id as parent, jsonb_agg(node.key::bigint) as ids
        from jsonb_each(places) as node
        cross join lateral (
            select edge.to_id from jarvis.edges as edge
            where edge.from_id = node.key::bigint and edge.carries_premise
                and edge.id <> all(exempt)
            order by (places -> edge.to_id::text)::integer nulls last limit 1) as first
        where node.value::integer > cardinality(retired)
        group by first.to_id) as grouped;

    return query
    with recursive handed (id, via, cause) as (
        select seed, null::bigint, seed from unnest(retired) as seed
        union all
        select child::bigint, handed.id, handed.cause
        from handed cross join lateral jsonb_array_elements(children -> handed.id::text) as child
    )
    select id, via, cause from handed where via is not null;
end;
$$;

-- Returns every stale node of the workspace.
create or replace function jarvis.stale_nodes(
    retired bigint[] default jarvis.retired_ids(), exempt bigint[] default jarvis.exempt_edges()
) returns table (node_id bigint, via_id bigint, cause_id bigint)
language plpgsql stable as $$
begin
    return query
    select * from jarvis.with_causes(
        array(select * from jarvis.resting_on(retired, exempt)), retired, exempt);
end;
$$;

-- Returns the rows of jarvis.stale_nodes for these nodes. It reads only what they rest on, however
-- much else is stale.
create or replace function jarvis.stale_among(ids bigint[])
returns table (node_id bigint, via_id bigint, cause_id bigint)
language plpgsql stable set jit = off set enable_seqscan = off as $$
declare
    workspace constant integer := jarvis.current_workspace();
    ground bigint[];
    retired bigint[];
    exempt bigint[];
    dependents jsonb;
begin
    ground := array(
        with recursive walk (id) as (
            select unnest(ids)
            union
            select next.to_id
            from walk cross join lateral (
                select to_id from jarvis.edges where from_id = walk.id and carries_premise offset 0
            ) as next
        )
        select id from walk);
    retired := array(
        select distinct reason.node_id from jarvis.retirements as reason
        where reason.workspace_id = workspace and reason.node_id = any(ground) order by 1);
    if retired = '{}' then
        return;
    end if;
    exempt := array(
        select edge.id
        from unnest(retired) as replaced, jarvis.successors(replaced) as successor,
            lateral (
                select id from jarvis.edges
                where from_id = successor and to_id = replaced and carries_premise offset 0) as edge);

    -- The way back is taken over these edges alone, since much else may rest on a retired node.
    select jsonb_object_agg(to_id, resting) into dependents
    from (
        select to_id, jsonb_agg(from_id order by from_id) as resting from jarvis.edges
        where from_id = any(ground) and carries_premise and id <> all(exempt)
        group by to_id) as grouped;
    return query
    with recursive walk (id) as (
        select unnest(retired)
        union
        select jsonb_array_elements(dependents -> walk.id::text)::bigint from walk
    )
    select * from jarvis.with_causes(array(select id from walk), retired, exempt) as stale
    where stale.node_id in (select unnest(ids));
end;
$$;

-- The status in effect of each node and, if it is stale, the retired premise that makes it so.
create or replace function jarvis.standing(ids bigint[])
returns table (node_id bigint, status text, cause_id bigint)
language plpgsql stable set jit = off as $$
declare
    retired constant bigint[] := jarvis.retired_ids();
    exempt constant bigint[] := jarvis.exempt_edges();
    is_long_list constant boolean := cardinality(ids) > 60;
    few constant integer :=
        cardinality(retired) + 200 + case when is_long_list then cardinality(ids) else 0 end;
    reached constant bigint[] := case
        when retired <> '{}' then jarvis.nearest_resting_on(retired, exempt, few) end;
    causes jsonb;
begin
    if retired = '{}' then
        causes := '{}';
    -- If few nodes are stale, that walk has found them all. Otherwise it is cheaper to start from
    -- the nodes that are asked for: from each until it meets a retired premise, or from all at once.
    elsif cardinality(reached) < few then
        select jsonb_object_agg(stale.node_id, stale.cause_id) into causes
        from jarvis.with_causes(reached, retired, exempt) as stale;
    elsif is_long_list then
        select jsonb_object_agg(stale.node_id, stale.cause_id) into causes
        from jarvis.stale_among(ids) as stale;
    else
        select jsonb_object_agg(id, cause.node_id) into causes
        from unnest(ids) as id
        cross join lateral (
            select premise.node_id from jarvis.premises_of(id, exempt) as premise
            where premise.node_id = any(retired) limit 1) as cause
        where cause.node_id <> id;
    end if;

    return query
    select node.id,
        case when node.id in (select unnest(retired))
            then jarvis.retired_as(node.id) else node.status end,
        (causes -> node.id::text)::bigint
    from (select distinct unnest(ids) as id) as wanted
    cross join lateral (select * from jarvis.nodes where id = wanted.id limit 1) as node;
end;
$$;

grant execute on function
jarvis.exempt_edges, jarvis.resting_on, jarvis.nearest_resting_on, jarvis.premises_of,
jarvis.with_causes, jarvis.stale_nodes, jarvis.stale_among, jarvis.standing
to jarvis_reader;

-- migrations/current/memories/preview.sql
-- The project's findings in `after`, and other projects' that are not in `before`. Each says
-- whether it is `new`.
create or replace function jarvis.compared(project text, before jsonb, after jsonb) returns jsonb
language plpgsql immutable as $$
begin
    return to_jsonb(array(
        select finding || jsonb_build_object('new', is_new) || case
            -- A finding in another project is only a warning, because that project cannot link to
            -- the successor until it is published.
            when finding ->> 'project' <> project then '{"severity": "warning"}'::jsonb else '{}'
        end
        from jsonb_array_elements(after) as finding
        cross join lateral (
            select finding - 'line' not in (select jsonb_array_elements(before) - 'line') as is_new
        ) as compared
        where finding ->> 'project' = project or is_new));
end;
$$;

-- api.preview runs with the caller's rights, so it returns only findings that the caller may see.
create or replace function api.preview(
    project text, steps jsonb, finish jsonb default null, name text default null
) returns jsonb
language plpgsql as $$
declare
    before constant jsonb := api.check(name => name, all_projects => true);
    after jsonb;
begin
    begin
        perform api.publish(
            project, (jarvis.repository(project)).generation, steps, finish => finish);
        after := api.check(name => name, all_projects => true);
        raise sqlstate 'JV000';
    exception when sqlstate 'JV000' then null;
    end;
    return jarvis.compared(project, before, after);
end;
$$;
-- The nodes whose staleness, or the wording of it, may have changed since this row of provenance.
-- A change to a successor concerns all that it replaced, and so all that rests on those.
create or replace function jarvis.shaken_since(last_record bigint) returns bigint[]
language plpgsql stable as $$
begin
    return array(
        with recursive changed (id) as (
            select unnest(array[record.node_id, case when exists (
                select from jarvis.relations
                where workspace_id = record.workspace_id and name = record.relation
                    and retires_as is not null) then record.to_id end])
            from jarvis.provenance as record where record.id > last_record
            union
            select replaced.to_id
            from changed cross join lateral (
                select to_id from jarvis.edges
                where from_id = changed.id and retires_as is not null offset 0) as replaced
        )
        select * from jarvis.resting_on(array(select id from changed where id is not null), '{}'));
end;
$$;

-- What api.check says of stale premises, for these nodes alone.
create or replace function jarvis.check_staleness(ids bigint[]) returns jsonb
language plpgsql stable as $$
begin
    return to_jsonb(array(
        select jsonb_build_object(
            'check', 'stale_premise', 'severity', f.severity,
            'project', (select p.name from jarvis.projects as p where p.id = f.project_id),
            'subject', f.subject, 'line', f.line, 'detail', f.detail, 'remedy', f.remedy)
        from jarvis.stale_findings(ids) as f
        where not jarvis.is_accepted(f.project_id, 'stale_premise', f.subject)
        order by f.project_id, f.subject collate "C", f.line, f.detail));
end;
$$;

-- Every push waits for this, so it looks only at the nodes that the drafts can affect.
create or replace function api.preview_drafts(project text, branch text) returns jsonb
language plpgsql set enable_seqscan = off set jit = off as $$
#variable_conflict use_variable
declare
    source constant jarvis.sources := jarvis.repository(project);
    changes jsonb;
    paths text[];
    last_record bigint;
    concerned bigint[];
    after jsonb;
begin
    perform jarvis.limit_lock_waits();
    -- More than 500 drafts are taken for an import, which is too slow to preview during a push.
    select jsonb_agg(to_jsonb(draft)), array_agg(draft.path) into changes, paths
    from (
        select d.path, d.blob, d.document from jarvis.drafts as d
        where d.source_id = source.id and d.branch = branch limit 501) as draft;
    if paths is null or cardinality(paths) > 500 then
        return '[]';
    end if;
    last_record := coalesce((select id from jarvis.provenance order by id desc limit 1), 0);
    begin
        perform api.publish(
            project, source.generation, jsonb_build_array(jsonb_build_object('changes', changes)));
        concerned := jarvis.shaken_since(last_record) || array(
            select m.id from jarvis.memories as m
            where m.source_id = source.id and not m.deleted and m.path = any(paths));
        after := jarvis.check_staleness(concerned);
        raise sqlstate 'JV000';
    exception when sqlstate 'JV000' then null;
    end;
    return to_jsonb(array(
        select finding
        from jsonb_array_elements(
            jarvis.compared(project, jarvis.check_staleness(concerned), after)) as finding
        where (finding -> 'new')::boolean or finding ->> 'subject' = any(paths)));
end;
$$;
grant execute on function
jarvis.compared, jarvis.shaken_since, jarvis.check_staleness, api.preview, api.preview_drafts
to jarvis_writer;

-- migrations/current/findings/stale_premise.sql
-- The findings about the nodes `among`, or about all if that is null.
create or replace function jarvis.stale_findings(among bigint[])
returns table (
    workspace_id integer, project_id bigint, severity text, subject text, line integer,
    detail text, remedy text
)
language sql stable
begin atomic
    with stale as materialized (
        select found.via_id, found.cause_id, node.id, node.workspace_id, node.project_id, node.name
        from (
            select node_id, via_id, cause_id from jarvis.stale_nodes()
            where among is null
            union all
            select node_id, via_id, cause_id from jarvis.stale_among(among)
            where among is not null
        ) as found
        cross join lateral (
            select * from jarvis.nodes
            where id = found.node_id
            order by id limit 1
        ) as node
    ),

    -- Many nodes share a cause, which is put into words once.
    cause as materialized (
        select
            cause_id,
            project_id,
            format(
                'rests on %s, which %s',
                jarvis.label(cause_id, project_id), jarvis.fate(cause_id, project_id)
            ) as story
        from stale
        group by cause_id, project_id
    )

    select
        stale.workspace_id,
        stale.project_id,
        'error' as severity,
        stale.name as subject,
        (
            select min(link.line) from jarvis.links as link
            where link.memory_id = stale.id and link.target_id = stale.via_id
        ) as line,
        case
            when stale.via_id = stale.cause_id then cause.story
            else format(
                'through %s, %s', jarvis.label(stale.via_id, stale.project_id), cause.story
            )
        end as detail,
        case
            when stale.via_id = stale.cause_id
                then 'If it still holds, point it at what is in force now. If not, retire it.'
            else 'Mend what it rests on, then see whether it still holds.'
        end as remedy
    from stale
    inner join cause
        on stale.cause_id = cause.cause_id and stale.project_id = cause.project_id;
end;

create or replace view jarvis.stale_premise with (security_invoker = true) as
select workspace_id, project_id, severity, subject, line, detail, remedy
from jarvis.stale_findings(null);

grant execute on function jarvis.stale_findings to jarvis_reader;

-- END copied from migrations/current/.
