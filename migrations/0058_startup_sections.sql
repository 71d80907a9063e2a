-- Startup gives its text in sections, so that a hook can leave out what its agent already has.

drop function api.startup(text, text, text, boolean);
drop view jarvis.findings;
drop view jarvis.startup_overflow;
drop function jarvis.startup_page(jarvis.projects, text);
drop function jarvis.fit_rules(jarvis.projects, bigint[], integer);

-- BEGIN copied from migrations/current/. `make migration` rewrites this part.

-- migrations/current/startup/rules.sql
-- Fits up to 25 rules into `room` bytes. The longest rules are shortened to their descriptions
-- first. If that is not enough, the descriptions are clipped, and only then are the last rules left
-- out.
create or replace function jarvis.fit_rules(project jarvis.projects, ids bigint[], room integer)
returns table (sections jsonb, shortened bigint[])
language plpgsql stable as $$
begin
    return query
    with rule as materialized (
        select loaded.place,
            format(e'\n## %s (%s)\n%s', jarvis.clip(regexp_replace(m.title, '\s+', ' ', 'g'), 160),
                jarvis.label(m.id, project.id),
                'Warning, stale: ' || (cards.card ->> 'warning') || e'\n') as heading,
            m.description, m.title, m.body,
            case when m.project_id = project.id and cards.card ->> 'warning' is null
                then jsonb_build_object('path', m.path, 'blob', m.blob) else '{}' end as file
        from unnest(ids[:25]) with ordinality as loaded (id, place)
        inner join jarvis.cards(ids[:25]) as cards on loaded.id = cards.node_id
        cross join lateral (
            select * from jarvis.memories where id = loaded.id limit 1) as m
    ),
    worded as materialized (
        select rule.place, rule.heading, rule.description,
            -- The description is left out if the body has it or it equals the title. Below, a
            -- heading that repeats the title is taken off the body.
            concat_ws(e'\n',
                case when strpos(
                    translate(prose.body, e' \n\t*_`', ''),
                    translate(rule.description, e' \n\t*_`…', '')) = 0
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
    sized as (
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
        || jarvis.section('overflow', overflow) || jarvis.section('news', news);
    room := budget - jarvis.wire_size(jarvis.sections_text(sections));
end;
$$;

grant execute on function
jarvis.fit_rules, jarvis.news, jarvis.already_loaded, jarvis.section, jarvis.sections_text,
jarvis.rules_page
to jarvis_reader;

-- migrations/current/startup/startup.sql
create or replace function api.startup(
    project text,
    module text default null,
    session text default null,
    rules_only boolean default false,
    loaded jsonb default null
) returns jsonb
language plpgsql stable as $$
declare
    home constant jarvis.projects := jarvis.project(project);
    own constant jarvis.sessions := jarvis.own_session(home.id, session);
    skipped bigint[] := '{}';
    page record;
    peers text;
    runs text;
    handoff text;
    sections jsonb;
begin
    if loaded is not null then
        skipped := jarvis.already_loaded(home, jarvis.rule_ids(home, module), loaded);
    end if;
    select * into page from jarvis.rules_page(home, module, skipped);
    if not rules_only then
        peers := coalesce(jarvis.peers_section(own, page.room), '');
        runs := jarvis.runs_section(home, least((page.room - jarvis.wire_size(peers)) / 2, 900));
        handoff := jarvis.handoff_section(
            home, module, own, page.room - jarvis.wire_size(peers || runs));
    end if;
    sections := page.sections || jarvis.section('work', concat(handoff, runs, peers));
    return jsonb_build_object(
        'text', jarvis.sections_text(sections), 'sections', sections, 'rules', page.rules,
        'guards', jarvis.guards(home), 'skipped', cardinality(skipped),
        'shortened', cardinality(page.shortened), 'left_out', cardinality(page.left_out));
end;
$$;
comment on function api.startup is
'An agent''s opening text, whole and in sections, and the guards of all hard rules. `loaded` maps '
'the paths that the agent reads by itself to their blob ids; those rules are skipped.';

grant execute on function api.startup to jarvis_reader;

-- migrations/current/findings/startup_overflow.sql
-- Finds hard rules that are shortened or left out in an agent's startup text.
create or replace view jarvis.startup_overflow with (security_invoker = true) as
select
    project.workspace_id,
    project.id as project_id,
    'warning' as severity,
    jarvis.label(rule.id, project.id) as subject,
    null::integer as line,
    case
        when rule.id = any(fitted.left_out) then 'does not fit into what an agent reads at startup'
        else 'is shortened to its description at startup'
    end as detail,
    'Shorten the hard rules, or make some of them `tier: medium`.' as remedy
from jarvis.projects as project
cross join lateral jarvis.rules_page(project, null, '{}') as fitted
cross join lateral unnest(fitted.left_out || fitted.shortened) as rule (id);

grant select on jarvis.startup_overflow to jarvis_reader;

-- migrations/current/findings/findings.sql
-- noqa: disable=AM04,AM07
create or replace view jarvis.findings with (security_invoker = true) as
select 'stale_premise' as check_name, * from jarvis.stale_premise
union all
select 'rejected_file', * from jarvis.rejected_file
union all
select 'supersession_cycle', * from jarvis.supersession_cycle
union all
select 'contradiction', * from jarvis.contradiction
union all
select 'cites_retired', * from jarvis.cites_retired
union all
select 'dangling_link', * from jarvis.dangling_link
union all
select 'ambiguous_link', * from jarvis.ambiguous_link
union all
select 'orphan_node', * from jarvis.orphan_node
union all
select 'duplicate_node', * from jarvis.duplicate_node
union all
select 'verification_due', * from jarvis.verification_due
union all
select 'startup_overflow', * from jarvis.startup_overflow;

-- noqa: enable=all

grant select on jarvis.findings to jarvis_reader;

-- END copied from migrations/current/.
