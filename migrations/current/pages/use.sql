-- The page that shows what was used.

create or replace function api.page_use(
    project text,
    days integer default 30,
    list text default 'delivered',
    skip integer default 0,
    max_results integer default 25
) returns jsonb
language plpgsql stable set jit = off set timezone = 'UTC' as $$
declare
    home constant jarvis.projects := jarvis.project(project);
    start constant timestamptz := current_date - (least(greatest(days, 1), 366) - 1);
    wanted constant text := jarvis.one_of('list', list, array['delivered', 'guards', 'unused']);
begin
    return jarvis.session_sizes(home.id, start) || jsonb_build_object('days', array(
        select jsonb_build_object(
            'day', day::date, 'delivered', coalesce(used.delivered, 0),
            'read', coalesce(used.read, 0), 'guarded', coalesce(used.guarded, 0))
        from generate_series(start, now(), interval '1 day') as day
        left join (
            select date_trunc('day', hour) as day, sum(delivered) as delivered, sum(read) as read,
                sum(guarded) as guarded
            from jarvis.counted_uses(home, start) group by 1) as used using (day)
        order by day
    )) || (
        with counted as materialized (
            select *, delivered + read > 0 as is_delivered,
                guarded > 0 or (has_guards and not retired) as is_guard,
                delivered + read + guarded = 0 and not retired as is_unused
            from jarvis.use_counts(home, start)
        )
        select jsonb_build_object(
            'totals', jsonb_build_object(
                'delivered', count(*) filter (where is_delivered),
                'guards', count(*) filter (where is_guard),
                'unused', count(*) filter (where is_unused)),
            'idle_guards', count(*) filter (where is_guard and guarded = 0),
            'most', coalesce(max(case when wanted = 'guards' then guarded else delivered + read end), 0),
            'memories', array(
                select jsonb_build_object(
                    'id', id, 'path', path, 'title', title, 'tier', tier, 'retired', retired,
                    'delivered', delivered, 'read', read, 'guarded', guarded)
                from counted
                where case wanted when 'delivered' then is_delivered when 'guards' then is_guard
                    else is_unused end
                order by case when wanted = 'guards' then guarded else delivered + read end desc,
                    array_position(jarvis.tiers(), tier), path collate "C"
                offset skip limit max_results))
        from counted);
end;
$$;
comment on function api.page_use is
'The uses on each of the last `days` days, and a part of one `list`: the memories that were '
'`delivered` or read, the rules with `guards`, or the live memories that are `unused`.';

grant execute on function api.page_use to jarvis_reader;
