-- Takes in the counts that hooks kept on a machine. They name memories by path, as agents saw them.

-- The memory that an agent in project `home` knows by this label: a path, or "@project/path". A
-- count can wait on a machine while its file is renamed, so former paths are tried too.
create or replace function jarvis.labelled(home jarvis.projects, label text, me jarvis.principals)
returns jarvis.memories
language plpgsql stable as $$
declare
    parts constant text[] := regexp_match(label, '^@([^/]+)/(.+)$');
    other constant bigint := (
        select id from jarvis.projects where workspace_id = home.workspace_id and name = parts[1]);
    owner constant bigint := coalesce(other, home.id);
    wanted constant text := case when other is null then label else parts[2] end;
    memory jarvis.memories;
begin
    select m.* into memory from jarvis.sources as s
    inner join jarvis.memories as m on s.id = m.source_id and m.path = wanted and not m.deleted
    where s.project_id = owner and (s.shared or s.person = me.person)
    order by s.kind <> 'git', s.id limit 1;
    if not found then
        select m.* into memory from jarvis.revisions as r
        inner join jarvis.sources as s on r.source_id = s.id
        inner join jarvis.memories as m on r.memory_id = m.id
        where r.project_id = owner and r.change = 'renamed' and r.old_path = wanted
            and (s.person = me.person or s.shared and r.id > coalesce(s.private_revisions, 0))
        order by r.id desc limit 1;
    end if;
    return memory;
end;
$$;

-- A machine's clock may run ahead, and its counts would then be in every period.
create or replace function jarvis.hour_of(moment timestamptz) returns timestamptz
language sql stable
return date_trunc('hour', least(moment, now()), 'UTC');

-- Rows are written in the order of their keys, so two batches at once cannot deadlock.
create or replace function api.record_usage(uses jsonb, sessions jsonb, request_id text)
returns jsonb
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
declare
    me constant jarvis.principals := jarvis.caller();
begin
    if jsonb_path_exists(uses || sessions, 'lax $[*].* ? (@ < 0 || @ > 1000000000)') then
        perform jarvis.refuse(
            422, 'A count is negative, or over a billion.', 'Nothing was recorded.');
    elsif not jarvis.is_first_delivery(request_id) then
        return jsonb_build_object('recorded', false);
    end if;

    with given as materialized (
        select * from jsonb_to_recordset(uses) as given (
            project text, path text, at timestamptz, delivered bigint, read bigint, guarded bigint)
    ),
    known as materialized (
        select named.project, named.path, home.id as project_id, memory.source_id, memory.id
        from (select distinct project, path from given) as named
        inner join jarvis.projects as home
            on home.workspace_id = me.workspace_id and named.project = home.name
        cross join lateral jarvis.labelled(home, named.path, me) as memory
        where memory.id is not null
    )
    insert into jarvis.uses as u (
        workspace_id, memory_id, hour, project_id, source_id, delivered, read, guarded)
    select me.workspace_id, known.id, jarvis.hour_of(given.at), known.project_id, known.source_id,
        coalesce(sum(given.delivered), 0), coalesce(sum(given.read), 0),
        coalesce(sum(given.guarded), 0)
    from given inner join known using (project, path)
    group by 2, 3, 4, 5 order by 2, 3, 4
    on conflict on constraint uses_pkey do update
    set delivered = u.delivered + excluded.delivered, read = u.read + excluded.read,
        guarded = u.guarded + excluded.guarded;

    insert into jarvis.session_bytes as b (workspace_id, project_id, hour, session, bytes)
    select me.workspace_id, home.id, jarvis.hour_of(given.at),
        encode(substr(sha256(convert_to(me.person || ' ' || given.session, 'UTF8')), 1, 16), 'hex')::uuid,
        sum(given.bytes)
    from jsonb_to_recordset(sessions)
        as given (project text, session text, at timestamptz, bytes bigint)
    inner join jarvis.projects as home
        on home.workspace_id = me.workspace_id and given.project = home.name
    group by 2, 3, 4 order by 2, 3, 4
    on conflict on constraint session_bytes_pkey do update set bytes = b.bytes + excluded.bytes;
    return jsonb_build_object('recorded', true);
end;
$$;
comment on function api.record_usage is
'Adds a batch of counts, once for each `request_id`. `uses` lists `{project, path, at, delivered, '
'read, guarded}`, and `sessions` lists `{project, session, at, bytes}`. A path that is no memory '
'which the caller can see is not stored.';

-- Sharing a folder reveals its present text only, and so not how it was used before.
create or replace function jarvis.forget_private_uses() returns trigger
language plpgsql as $$
begin
    delete from jarvis.uses where source_id = new.id;
    return null;
end;
$$;

create or replace trigger forget_private_uses after update of shared on jarvis.sources
for each row when (new.shared and not old.shared) execute function jarvis.forget_private_uses();

grant execute on function api.record_usage to jarvis_agent;
