-- Tells a session that is under way how the hard rules have changed. The hook keeps the list of the
-- rules that its session knows, so this works for a reader's token too.

-- Changes whenever a hard rule or its file does. It reads no rule's text, so every prompt can ask.
create or replace function jarvis.rules_version(ids bigint[]) returns text
language plpgsql stable set plan_cache_mode = force_generic_plan as $$
begin
    return (
        select encode(sha256(convert_to(coalesce(string_agg(
            concat_ws(' ', id, path, blob, guards), e'\n' order by id), ''), 'UTF8')), 'hex')
        from unnest(ids) as rule (memory_id)
        cross join lateral (
            select id, path, blob, guards from jarvis.memories where id = rule.memory_id limit 1) as m);
end;
$$;

-- The hard rules with these ids. A rule's `digest` leaves out what an agent need not hear of, such
-- as a new path or `verified` date.
create or replace function jarvis.rules_in_force(project jarvis.projects, ids bigint[])
returns table (id bigint, path text, digest text, blob text, module text)
language plpgsql stable set plan_cache_mode = force_generic_plan as $$
begin
    return query
    select m.id,
        case when m.project_id = project.id then m.path else jarvis.label(m.id, project.id) end,
        left(encode(sha256(convert_to(
            row(m.title, m.description, m.body, m.guards, m.module)::text, 'UTF8')), 'hex'), 16),
        m.blob, m.module
    from unnest(ids) with ordinality as rule (id, place)
    cross join lateral (select * from jarvis.memories as m where m.id = rule.id limit 1) as m
    order by rule.place;
end;
$$;

create or replace function jarvis.known_rules(project jarvis.projects, ids bigint[]) returns jsonb
language plpgsql stable as $$
begin
    return jsonb_build_object('version', jarvis.rules_version(ids), 'rules', array(
        select to_jsonb(rule) - 'blob' - 'module' from jarvis.rules_in_force(project, ids) as rule));
end;
$$;

-- A line for each rule that a session knows and that has ended, as far as `room` allows. The lines
-- leave out a rule's text, which an agent might follow.
create or replace function jarvis.ended_rules(
    project jarvis.projects, in_use text, known jsonb, room integer
) returns text
language plpgsql stable as $$
declare
    in_force constant bigint[] := jarvis.rule_ids(project);
begin
    return (
        with ended as (
            select rule.path, format(e'- %s.\n', jarvis.clip(regexp_replace(concat_ws(' ',
                coalesce('"' || jarvis.clip(m.title, 120) || '" (' || rule.path || ')', rule.path),
                case when m.id is null or m.deleted then 'was removed'
                    when jarvis.retired_as(m.id) is not null then jarvis.fate(m.id, project.id)
                    when m.tier <> 'hard' then format('is now %s, not hard', m.tier)
                    when m.status <> 'active' then 'is now only ' || m.status
                    else 'no longer binds this project' end), '\s+', ' ', 'g'), 500)) as line
            from jsonb_to_recordset(known) as rule (id bigint, path text)
            left join jarvis.memories as m on rule.id = m.id
            where rule.id <> all(in_force) and rule.id is not null
                and jarvis.in_module(m.module, in_use)
        ),
        sized as (
            select line, sum(jarvis.wire_size(line)) over (order by path, line) as used from ended
        )
        select string_agg(line, '' order by used) filter (where used <= room) || coalesce(
            '- ' || nullif(count(*) filter (where used > room), 0) || e' more.\n', '')
        from sized);
end;
$$;

create or replace function api.rule_news(
    project text, known jsonb default null, module text default null
) returns jsonb
language plpgsql stable set jit = off as $$
declare
    room constant integer := 6000;  -- the rest of a hook's output is for messages and memories
    home constant jarvis.projects := jarvis.project(project);
    in_force constant bigint[] := jarvis.rule_ids(home);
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
        from jarvis.rules_in_force(home, in_force) with ordinality as rule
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
        'known', jarvis.known_rules(home, in_force),
        'text', format(e'# The hard rules of project %s have changed\n', home.name)
            || e'The team keeps these rules in git, and changed them during this session.\n'
            || nullif(told, ''),
        'sections', fitted.sections || warnings);
end;
$$;
comment on function api.rule_news is
'Says which hard rules were added, changed or ended. `known` is the list `known.rules` of '
'`startup` or of an earlier call. Without it there is no text, only the present list.';

grant execute on function
jarvis.rules_version, jarvis.rules_in_force, jarvis.known_rules, jarvis.ended_rules, api.rule_news
to jarvis_reader;
