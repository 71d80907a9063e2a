-- A memory carries a warning when the code has moved on from it.

-- The few mentions that can be a finding. jarvis.code_warnings has the same condition.
create index code_mentions_suspect on jarvis.code_mentions (memory_id)
where changed_in is not null or was_there or not is_there and form in ('link', 'anchor');

-- BEGIN copied from migrations/current/. `make migration` rewrites this part.

-- migrations/current/code/warnings.sql
-- A sentence for each of these memories that has a finding of `missing_code` or `code_changed`.
-- Every search and every start asks, so memories without one cost a single scan of a small index.
create or replace function jarvis.code_warnings(ids bigint[]) returns jsonb
language plpgsql stable set plan_cache_mode = force_generic_plan as $$
declare
    suspects constant bigint[] := array(
        select memory_id from jarvis.code_mentions
        where memory_id = any(ids) and (
            changed_in is not null or was_there or not is_there and form in ('link', 'anchor')));
begin
    if suspects = '{}' then
        return null;
    end if;
    return (
        select jsonb_object_agg(id, format('May be out of date: it %s%s.',
            jarvis.clip(regexp_replace(details[1], '\s+', ' ', 'g'), 180),
            '; `jarvis check` has ' || nullif(cardinality(details) - 1, 0) || ' more'))
        from (select distinct unnest(suspects) as id) as suspect,
            lateral (
                select array(
                    select detail from jarvis.code_faults_of(id) group by detail
                    order by min(line), detail) as details offset 0) as found
        where details <> '{}');
end;
$$;

-- A section for each of these hard rules that has such a warning, as far as `room` allows. They are
-- given the room that the rules have left, so no rule is shortened for a warning.
create or replace function jarvis.warning_sections(project bigint, ids bigint[], room integer)
returns jsonb
language plpgsql stable as $$
declare
    warnings constant jsonb := jarvis.code_warnings(ids);
begin
    if warnings is null then
        return '[]';
    end if;
    return to_jsonb(array(
        select jsonb_build_object('kind', 'warning', 'text', line, 'about', about, 'warning', warning)
        from (
            select *, sum(jarvis.wire_size(line)) over (order by place) as used
            from unnest(ids) with ordinality as rule (id, place),
                lateral (select warnings ->> id::text as warning) as found,
                lateral (select jarvis.label(id, project) as about where warning is not null) as named,
                format(e'\nWarning on %s. %s\n', about, warning) as line) as sized
        where used <= least(room, 1000) order by place));
end;
$$;

grant execute on function jarvis.code_warnings, jarvis.warning_sections to jarvis_reader;

-- migrations/current/graph/cards.sql
-- Returns the card of each node. The key `warning` says in a sentence why the node is retired or
-- stale, or else that the code has moved on from it.
create or replace function jarvis.cards(ids bigint[]) returns table (node_id bigint, card jsonb)
language plpgsql stable set jit = off as $$
declare
    of_code constant jsonb := jarvis.code_warnings(ids);
begin
    return query
    with judged as materialized (
        select standing.*, node.project_id, node.kind, node.name, node.title, node.description,
            node.observations
        from jarvis.standing(ids) as standing
        cross join lateral (
            select * from jarvis.nodes where id = standing.node_id limit 1) as node
    ),
    causes as materialized (
        select cause_id, project_id, format('Rests on %s, which %s.',
            jarvis.label(cause_id, project_id), jarvis.fate(cause_id, project_id)) as warning
        from judged where cause_id is not null group by cause_id, project_id
    )
    select judged.node_id,
        jsonb_build_object(
            'id', judged.node_id, 'project', project.name, 'kind', judged.kind,
            'title', judged.title, 'status', judged.status, 'stale', judged.cause_id is not null,
            'warning', case when jarvis.is_retired(judged.status)
                then format('This %s.', jarvis.fate(judged.node_id, judged.project_id))
                else coalesce(causes.warning, of_code ->> judged.node_id::text) end
        ) || coalesce(
            (
                select jsonb_build_object(
                    'path', m.path, 'description', m.description, 'tier', m.tier, 'type', m.type,
                    'topic', m.topic, 'module', m.module, 'refs', m.refs, 'paths', m.paths,
                    'source', source.name)
                from jarvis.memories as m
                inner join jarvis.sources as source on m.source_id = source.id
                where m.id = judged.node_id),
            jsonb_build_object(
                'name', judged.name, 'description', judged.description,
                'observations', judged.observations))
    from judged
    inner join jarvis.projects as project on judged.project_id = project.id
    left join causes
        on judged.cause_id = causes.cause_id and judged.project_id = causes.project_id;
end;
$$;

-- migrations/current/startup/rule_news.sql
create or replace function api.rule_news(
    project text, known jsonb default null, module text default null
) returns jsonb
language plpgsql stable set jit = off as $$
declare
    room constant integer := 6000;  -- the rest of a hook's output is for messages and memories
    home constant jarvis.projects := jarvis.project(project);
    ended constant text := jarvis.ended_rules(home, module, known, room / 3);
    changed bigint[];
    added bigint[];
    fitted record;
    untold integer;
    told text;
    warnings jsonb;
begin
    -- A session that got its rules from git knows each by its path and blob.
    with had as materialized (
        select * from jsonb_to_recordset(known) as had (id bigint, path text, digest text)
    ),
    compared as (
        select rule.*, coalesce(by_id.digest, by_path.digest) as had
        from jarvis.rules_in_force(home) with ordinality as rule
        left join had as by_id on rule.id = by_id.id
        left join had as by_path on by_path.id is null and rule.path = by_path.path
        where known is not null and jarvis.in_module(rule.module, rule_news.module)
    )
    select
        coalesce(array_agg(id order by ordinality) filter (where had not in (digest, blob)), '{}'),
        coalesce(array_agg(id order by ordinality) filter (where had is null), '{}')
    into changed, added from compared;

    select * into fitted from jarvis.fit_rules(
        home, changed || added, room - 500 - coalesce(jarvis.wire_size(ended), 0));
    untold := cardinality(changed || added) - jsonb_array_length(fitted.sections);
    select concat(
        e'\nThese have changed. Each text replaces the earlier one.\n' || string_agg(
            value ->> 'text', '' order by ordinality) filter (where ordinality <= cardinality(changed)),
        e'\nThese are new.\n' || string_agg(
            value ->> 'text', '' order by ordinality) filter (where ordinality > cardinality(changed)),
        case when fitted.shortened <> '{}'
            then e'\n`jarvis show PATH` prints a shortened rule in full.\n' end,
        case when untold > 0
            then format(e'\nNew or changed, and left out here: %s. `jarvis rules` lists all.\n', untold) end,
        e'\nThese no longer hold as hard rules.\n' || ended)
    into told from jsonb_array_elements(fitted.sections) with ordinality;
    warnings := jarvis.warning_sections(
        home.id, (changed || added)[:jsonb_array_length(fitted.sections)],
        room - 200 - jarvis.wire_size(told));
    if warnings <> '[]' then
        told := told || jarvis.sections_text(warnings);
    end if;

    return jsonb_build_object(
        'known', jarvis.known_rules(home),
        'text', format(e'# The hard rules of project %s have changed\n', home.name)
            || e'The team keeps these rules in git, and changed them during this session.\n'
            || nullif(told, ''),
        'sections', fitted.sections || warnings);
end;
$$;

-- migrations/current/startup/rules.sql
-- Fits up to 25 rules into `room` bytes. The longest rules are shortened to their descriptions
-- first. If that is not enough, the descriptions are clipped, and only then are the last rules left
-- out.
create or replace function jarvis.fit_rules(project jarvis.projects, ids bigint[], room integer)
returns table (sections jsonb, shortened bigint[])
language plpgsql stable as $$
declare
    controls constant text := '[\u0001-\u0008\u000e-\u001f]';
begin
    return query
    with rule as materialized (
        select loaded.place,
            format(e'\n## %s (%s)\n%s', jarvis.clip(regexp_replace(m.title, '\s+', ' ', 'g'), 160),
                case when m.project_id = project.id then m.path else jarvis.label(m.id, project.id) end,
                case when cards.card -> 'stale' = 'true'
                    then 'Warning, stale: ' || (cards.card ->> 'warning') || e'\n' end) as heading,
            m.description, m.title, m.body,
            case when m.project_id = project.id and cards.card -> 'stale' = 'false'
                then jsonb_build_object('path', m.path, 'blob', m.blob)
                else jsonb_build_object('label', jarvis.label(m.id, project.id)) end as file
        from unnest(ids[:25]) with ordinality as loaded (id, place)
        inner join jarvis.cards(ids[:25]) as cards on loaded.id = cards.node_id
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

-- END copied from migrations/current/.
