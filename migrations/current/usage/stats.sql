-- The function behind `jarvis stats`.

-- A project's own memories count their uses in every project, so that a global rule does not look
-- unused at home. Other projects' memories count only their uses in this one.
create or replace function api.stats(project text, since timestamptz default null) returns jsonb
language plpgsql stable set jit = off as $$
declare
    home constant jarvis.projects := jarvis.project(project);
    start constant timestamptz :=
        date_trunc('hour', coalesce(since, now() - interval '30 days'), 'UTC');
    retired constant bigint[] := jarvis.retired_ids();
    binding constant bigint[] := jarvis.rule_ids(home);
    in_reach constant bigint[] := jarvis.scope(project, false);
begin
    return jsonb_build_object('since', start, 'memories', (
        with listed as (
            select id from jarvis.memories where project_id = any(in_reach) and not deleted
            union select unnest(binding)
            union select memory_id from jarvis.uses where project_id = home.id and hour >= start
        ),
        counted as (
            select m.project_id <> home.id as is_foreign, m.title, m.tier,
                m.id in (select unnest(retired)) as retired,
                case when m.project_id = home.id then m.path
                    else format('@%s/%s', owner.name, m.path) end as path, used.*
            from listed
            cross join lateral (select * from jarvis.memories where id = listed.id limit 1) as m
            inner join jarvis.projects as owner on m.project_id = owner.id
            cross join lateral (
                select coalesce(sum(delivered), 0) as delivered, coalesce(sum(read), 0) as read,
                    coalesce(sum(guarded), 0) as guarded
                from jarvis.uses as u
                where u.memory_id = m.id and u.hour >= start
                    and home.id in (m.project_id, u.project_id)) as used
            where not m.deleted
        )
        select coalesce(jsonb_agg(to_jsonb(counted) - 'is_foreign'
            order by guarded desc, read desc, delivered desc, is_foreign, path), '[]')
        from counted
    )) || (
        select jsonb_build_object(
            'sessions', count(*), 'bytes_per_session', coalesce(round(avg(bytes)), 0),
            'most_bytes', coalesce(max(bytes), 0))
        from (
            select sum(bytes) as bytes from jarvis.session_bytes
            where project_id = home.id and hour >= start group by session) as session);
end;
$$;
comment on function api.stats is
'How often each memory was delivered, read and guarded since the hour of `since`, by default for '
'30 days, and how many bytes Jarvis put into a session.';

grant execute on function api.stats to jarvis_reader;
