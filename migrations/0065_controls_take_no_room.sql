-- BEGIN copied from migrations/current/. `make migration` rewrites this part.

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
                jarvis.label(m.id, project.id),
                'Warning, stale: ' || (cards.card ->> 'warning') || e'\n') as heading,
            m.description, m.title, m.body,
            case when m.project_id = project.id and cards.card ->> 'warning' is null
                then jsonb_build_object('path', m.path, 'blob', m.blob) else '{}' end as file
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

-- END copied from migrations/current/.
