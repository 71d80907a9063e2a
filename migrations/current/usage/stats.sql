-- The function behind `jarvis stats`.

-- A project's own memories count their uses in every project, so that a global rule does not look
-- unused at home. Other projects' memories count only their uses in this one.
create or replace function jarvis.counted_uses(home jarvis.projects, start timestamptz)
returns setof jarvis.uses
language sql stable
begin atomic
    select counted from jarvis.uses as counted
    where
        counted.hour >= start and (counted.project_id = (home).id or counted.source_id in (
            select source.id from jarvis.sources as source
            where source.project_id = (home).id
        ));
end;

-- One row for each memory of the project and its packs, each hard rule that binds it, and each
-- other memory that was used there.
create or replace function jarvis.use_counts(home jarvis.projects, start timestamptz)
returns table (
    id bigint, is_foreign boolean, path text, title text, tier text, retired boolean,
    has_guards boolean, delivered numeric, read numeric, guarded numeric
)
language plpgsql stable set jit = off set enable_nestloop = off as $$
#variable_conflict use_column
declare
    retired_ids constant bigint[] := jarvis.retired_ids();
    binding constant bigint[] := jarvis.rule_ids(home);
    in_reach constant bigint[] := jarvis.scope(home.name, false);
begin
    return query
    select m.id, m.project_id <> home.id,
        case when m.project_id = home.id then m.path
            else format('@%s/%s', owner.name, m.path) end collate "default",
        m.title, m.tier, m.id in (select unnest(retired_ids)), m.guards <> '{}',
        coalesce(used.delivered, 0), coalesce(used.read, 0), coalesce(used.guarded, 0)
    from jarvis.memories as m
    inner join jarvis.projects as owner on m.project_id = owner.id
    left join (
        select memory_id, sum(delivered) as delivered, sum(read) as read, sum(guarded) as guarded
        from jarvis.counted_uses(home, start) group by memory_id) as used on m.id = used.memory_id
    where m.workspace_id = home.workspace_id and not m.deleted
        and (m.project_id = any(in_reach) or m.id = any(binding) or used.memory_id is not null);
end;
$$;

create or replace function jarvis.session_sizes(project bigint, start timestamptz) returns jsonb
language sql stable
begin atomic
    select
        jsonb_build_object(
            'sessions', count(*), 'bytes_per_session', coalesce(round(avg(sized.bytes)), 0),
            'most_bytes', coalesce(max(sized.bytes), 0)
        )
    from (
        select sum(bytes) as bytes from jarvis.session_bytes
        where project_id = project and hour >= start
        group by session
    ) as sized;
end;

create or replace function api.stats(project text, since timestamptz default null) returns jsonb
language plpgsql stable as $$
declare
    home constant jarvis.projects := jarvis.project(project);
    start constant timestamptz :=
        date_trunc('hour', coalesce(since, now() - interval '30 days'), 'UTC');
begin
    return jarvis.session_sizes(home.id, start) || jsonb_build_object('since', start, 'memories', (
        select coalesce(jsonb_agg(to_jsonb(counted) - array['id', 'is_foreign', 'has_guards']
            order by guarded desc, read desc, delivered desc, is_foreign, path collate "C"), '[]')
        from jarvis.use_counts(home, start) as counted));
end;
$$;
comment on function api.stats is
'How often each memory was delivered, read and guarded since the hour of `since`, by default for '
'30 days, and how many bytes Jarvis put into a session.';

grant execute on function jarvis.counted_uses, jarvis.use_counts, jarvis.session_sizes, api.stats
to jarvis_reader;
