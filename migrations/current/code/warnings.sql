-- Tells an agent that the code has moved on from a memory that it is handed.

-- For each of these memories, a sentence on its first finding of `missing_code` or `code_changed`.
-- Every search and every startup calls this, so it is written for speed: `suspects` is one scan of
-- a small partial index, only a memory's first finding is worked out, and the visible sources are
-- checked here, once, in place of the row policies.
create or replace function jarvis.code_warnings(ids bigint[]) returns jsonb
language plpgsql stable security definer set search_path = pg_catalog, pg_temp
set plan_cache_mode = force_generic_plan set enable_seqscan = off as $$
declare
    suspects constant jarvis.code_mentions[] := array(
        select mention from jarvis.code_mentions as mention
        where memory_id = any(ids) and (
            changed_in is not null or was_there or not is_there and form in ('link', 'anchor')));
    visible bigint[];
    accepting bigint[];
begin
    if cardinality(suspects) = 0 then
        return null;
    end if;
    visible := jarvis.visible_sources();
    accepting := array(
        select project_id from jarvis.sources
        where id = any(visible) and accept ?| '{missing_code,code_changed}');
    return (
        select jsonb_object_agg(suspect.memory_id, format(
            'May be out of date: it %s.', jarvis.clip(translate(first.detail, e'\n', ' '), 200)))
        from (
            select memory_id, array_agg(distinct line order by line) as lines from unnest(suspects)
            where source_id = any(visible) and form <> 'past' group by memory_id) as suspect
        cross join lateral (
            select on_line.detail
            from unnest(suspect.lines) as candidate (line)
            cross join lateral (
                select fault.detail from jarvis.code_faults as fault
                where fault.memory_id = suspect.memory_id and fault.line = candidate.line and not (
                    fault.project_id = any(accepting)
                    and jarvis.is_accepted(fault.project_id, fault.check_name, fault.subject))
                order by fault.detail limit 1) as on_line
            limit 1) as first);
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
