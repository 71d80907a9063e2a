-- Tells an agent that the code has moved on from a memory that it is handed.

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
