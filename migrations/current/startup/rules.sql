-- The hard rules as a starting agent reads them. Agents cut a hook's output at about 10,000 bytes,
-- so the text is fitted to that. It is fitted in SQL so that `jarvis check` can report the rules
-- that do not fit.

-- A text without its spaces and Markdown's emphasis. `translate` is slower on UTF-8.
create or replace function jarvis.unformatted(content text) returns text
language sql immutable
return replace(replace(replace(replace(replace(replace(
    content, ' ', ''
), e'\n', ''), e'\t', ''), '*', ''), '_', ''), '`', '');

-- Fits up to 25 rules into `room` bytes. The longest rules are shortened to their descriptions
-- first. If that is not enough, the descriptions are clipped, and only then are the last rules left
-- out.
create or replace function jarvis.fit_rules(project jarvis.projects, ids bigint[], room integer)
returns table (sections jsonb, shortened bigint[])
language plpgsql stable as $$
declare
    controls constant text := '[\u0001-\u0008\u000e-\u001f]';
    stale bigint[];
    warnings jsonb;
begin
    select coalesce(array_agg(id), '{}'), jsonb_object_agg(id, warning) into stale, warnings
    from (
        select array_agg(node_id) as alike, jarvis.stale_warning(cause_id, home) as warning
        from (
            select *, (select project_id from jarvis.nodes where id = node_id) as home
            from jarvis.standing(ids[:25]) where cause_id is not null) as judged
        group by cause_id, home) as causes, unnest(alike) as id;
    return query
    with rule as materialized (
        select loaded.place,
            format(e'\n## %s (%s)\n%s', jarvis.clip(regexp_replace(m.title, '\s+', ' ', 'g'), 160),
                case when m.project_id = project.id then m.path else jarvis.label(m.id, project.id) end,
                'Warning, stale: ' || (warnings ->> m.id::text) || e'\n') as heading,
            m.description, m.title, m.body,
            case when m.project_id = project.id and m.id <> all(stale)
                then jsonb_build_object('path', m.path, 'blob', m.blob)
                else jsonb_build_object('label', jarvis.label(m.id, project.id)) end as file
        from unnest(ids[:25]) with ordinality as loaded (id, place)
        cross join lateral (
            -- Hooks remove control characters, which would take six bytes of the room each.
            select id, project_id, path, blob,
                regexp_replace(title, controls, '', 'g') as title,
                regexp_replace(description, controls, '', 'g') as description,
                regexp_replace(body, controls, '', 'g') as body
            from jarvis.memories where id = loaded.id limit 1) as m
    ),
    worded as materialized (
        select rule.place, rule.heading, rule.description,
            -- The description is left out if the body has it or it equals the title. Below, a
            -- heading that repeats the title is taken off the body.
            concat_ws(e'\n',
                case when strpos(
                    jarvis.unformatted(prose.body),
                    jarvis.unformatted(replace(rule.description, '…', ''))) = 0
                    and rule.description <> rule.title then rule.description end,
                nullif(prose.body, '')) as whole
        from rule
        -- OFFSET 0 makes Postgres compute each text once, instead of once for each use.
        cross join lateral (select btrim(left(rule.body, room + 1), e' \n') as body offset 0) as raw
        cross join lateral (
            select case when btrim(split_part(raw.body, e'\n', 1), '# ') = rule.title
                    and raw.body like '#%'
                then ltrim(substr(raw.body, length(split_part(raw.body, e'\n', 1)) + 1), e'\n')
                else raw.body end as body offset 0) as prose
    ),
    cap as (
        select greatest((room - sum(jarvis.wire_size(heading) + 14)) / count(*), 60)::integer as tight,
            sum(jarvis.wire_size(heading) + 14
                + least(jarvis.wire_size(description), jarvis.wire_size(whole))) <= room as roomy
        from worded having count(*) > 0
    ),
    formed as materialized (
        select place, heading || whole || e'\n' as long,
            heading || jarvis.clip(description, case when cap.roomy then room else cap.tight end)
                || e' [shortened]\n' as short
        from worded cross join cap
    ),
    sized as materialized (
        select *, least(jarvis.wire_size(short), jarvis.wire_size(long)) as least_size,
            greatest(jarvis.wire_size(long) - jarvis.wire_size(short), 0) as growth
        from formed
    ),
    kept as (
        select * from (select *, sum(least_size) over (order by place) as used from sized) as summed
        where used <= room
    ),
    chosen as (
        select place, long, short,
            max(used) over () + sum(growth) over (order by growth, place) <= room as is_whole
        from kept
    )
    select
        coalesce(jsonb_agg(
            rule.file || jsonb_build_object(
                'kind', 'rule', 'text', case when is_whole then long else short end)
            order by place), '[]'),
        coalesce(array_agg(ids[place]) filter (where not is_whole), '{}')
    from chosen inner join rule using (place);
end;
$$;

-- The newest decisions and reversals, in at most 600 bytes. A retired hard rule is not named: an
-- agent that reads it here might follow it.
create or replace function jarvis.news(project jarvis.projects, in_use text) returns text
language plpgsql stable set plan_cache_mode = force_generic_plan as $$
declare
    heading constant text := e'\n# Latest decisions\n';
    retired constant bigint[] := jarvis.retired_ids();
begin
    return (
        with reversal as (
            select node.id, node.title, node.name, greatest(
                (select max(changed_at) from jarvis.provenance
                    where node_id = node.id and relation is null and jarvis.is_retired(status)),
                (select max(record.changed_at) from jarvis.edges as edge
                    cross join lateral (
                        select changed_at from jarvis.provenance
                        where node_id = edge.from_id and to_id = node.id
                            and relation = edge.relation offset 0) as record
                    where edge.to_id = node.id and edge.workspace_id = project.workspace_id
                        and edge.retires_as is not null)) as at
            from unnest(retired) as listed (id)
            cross join lateral (select * from jarvis.nodes where id = listed.id limit 1) as node
            where node.project_id = project.id and node.status <> 'rejected'
                and coalesce((
                    select tier <> 'hard' and jarvis.in_module(module, in_use)
                    from jarvis.memories where id = node.id), true)
            order by at desc nulls last, node.name desc limit 3
        ),
        -- An edit does not make a decision new. So the 25 decisions that were edited last are
        -- sorted by when they were added.
        decision as (
            select id, title, path, (
                select min(changed_at) from jarvis.revisions where memory_id = edited.id) as at
            from (
                select id, title, path from jarvis.memories
                where project_id = project.id and kind = 'decision' and not deleted
                    and jarvis.in_module(module, in_use)
                order by changed_at desc, path desc limit 25) as edited
            where (select status from jarvis.nodes where id = edited.id) = 'active'
                and id not in (select unnest(retired))
            order by at desc, path desc limit 3
        ),
        item as (
            select at, 1 as sort, name, format('"%s" (%s) %s', jarvis.clip(title, 80), name,
                jarvis.fate(id, project.id)) as text
            from reversal
            union all
            select at, 2, path collate "default", format(
                '"%s" (%s) was decided', jarvis.clip(title, 80), path collate "default")
            from decision
        ),
        worded as (
            select *, sum(jarvis.wire_size(line)) over (order by at desc, sort, name desc) as used
            from item cross join lateral (
                select format(e'- %s.\n', jarvis.clip(regexp_replace(text, '\s+', ' ', 'g'), 400))
            ) as formed (line)
        )
        select coalesce(heading || string_agg(line, '' order by used), '')
        from worded where used <= 600 - jarvis.wire_size(heading));
end;
$$;

-- The rules whose files the agent loads by itself. `files` has the blob id of each such path, since
-- a file that was edited on a branch is not the published rule. A stale rule needs its warning.
create or replace function jarvis.already_loaded(project jarvis.projects, ids bigint[], files jsonb)
returns bigint[]
language plpgsql stable as $$
begin
    return array(
        select m.id from jarvis.standing(ids) as standing
        cross join lateral (select * from jarvis.memories where id = standing.node_id limit 1) as m
        where standing.cause_id is null and m.project_id = project.id
            and m.blob = files ->> m.path);
end;
$$;

create or replace function jarvis.section(kind text, content text) returns jsonb
language sql stable
return case
    when content <> ''
        then jsonb_build_array(jsonb_build_object('kind', kind, 'text', content))
    else '[]'::jsonb
end;

create or replace function jarvis.sections_text(sections jsonb) returns text
language sql stable
return (
    select string_agg(section.value ->> 'text', '' order by section.ordinality)
    from jsonb_array_elements(sections) with ordinality as section
);

-- The hard rules and the latest decisions, without the rules whose ids are in `skipped`.
create or replace function jarvis.rules_page(
    project jarvis.projects, module text, skipped bigint[],
    out sections jsonb, out rules integer, out shortened bigint[], out left_out bigint[],
    out room integer  -- the bytes that are left
)
language plpgsql stable set jit = off as $$
declare
    -- A hook's output stays under 9,500 bytes. The 400 bytes beyond this budget are for its JSON
    -- envelope and its notice of an outage.
    budget constant integer := 9100;
    overflow_room constant integer := 220;
    in_force constant bigint[] := jarvis.rule_ids(project, module);
    ids constant bigint[] := array(select id from unnest(in_force) as id where id <> all(skipped));
    opening constant text := format(
        case when cardinality(in_force) = 0
            then e'Project %s has no hard rules in Jarvis. '
            else e'# Hard rules of project %s\nThe team keeps these rules in git, and they hold '
                || 'for all work in this repository. '
        end || e'`jarvis search WORDS` finds its other rules and decisions.\n', project.name);
    news constant text := jarvis.news(project, module);
    fitted record;
    overflow text;
    warnings jsonb;
begin
    select * into fitted from jarvis.fit_rules(
        project, ids, budget - overflow_room - jarvis.wire_size(opening || news));
    rules := cardinality(in_force);
    shortened := fitted.shortened;
    left_out := ids[jsonb_array_length(fitted.sections) + 1:];
    overflow := concat(
        case when shortened || left_out <> '{}' then e'\n' end,
        case when shortened <> '{}' then format(
            e'%s of these rules %s shortened to fit; `jarvis show PATH` prints one in full.\n',
            cardinality(shortened), case cardinality(shortened) when 1 then 'was' else 'were' end)
        end,
        case when left_out <> '{}' then format(
            e'%s more hard %s left out; `jarvis rules` lists all %s.\n', cardinality(left_out),
            case cardinality(left_out) when 1 then 'rule was' else 'rules were' end, rules)
        end);
    sections := jarvis.section('opening', opening) || fitted.sections
        || jarvis.section('overflow', overflow);
    room := budget - jarvis.wire_size(jarvis.sections_text(sections) || news);
    warnings := jarvis.warning_sections(
        project.id, ids[:jsonb_array_length(fitted.sections)] || skipped, room);
    sections := sections || warnings || jarvis.section('news', news);
    if warnings <> '[]' then
        room := room - jarvis.wire_size(jarvis.sections_text(warnings));
    end if;
end;
$$;

grant execute on function
jarvis.fit_rules, jarvis.news, jarvis.already_loaded, jarvis.section, jarvis.sections_text,
jarvis.rules_page, jarvis.unformatted
to jarvis_reader;
