-- Counts of how memories are used, and news of hard rules for sessions that are under way.

-- Neither table says who did anything, or what they typed.
create table jarvis.uses (
    workspace_id integer not null,
    project_id bigint not null,  -- where the agent worked; a global rule is used in many
    source_id bigint not null,  -- the memory's, which keeps a private memory's counts private
    memory_id bigint not null,
    hour timestamptz not null,
    delivered bigint not null,
    read bigint not null,
    guarded bigint not null,
    primary key (memory_id, hour, project_id),
    foreign key (workspace_id, project_id)
    references jarvis.projects (workspace_id, id) on delete cascade,
    foreign key (workspace_id, memory_id)
    references jarvis.memories (workspace_id, id) on delete cascade
);
create index uses_project on jarvis.uses (project_id, hour);

create table jarvis.session_bytes (
    workspace_id integer not null,
    project_id bigint not null,
    hour timestamptz not null,
    session uuid not null,  -- a digest, which only tells one session from another
    bytes bigint not null,
    primary key (project_id, hour, session),
    foreign key (workspace_id, project_id)
    references jarvis.projects (workspace_id, id) on delete cascade
);

create index revisions_renamed on jarvis.revisions (project_id, old_path) where change = 'renamed';

call jarvis.isolate('jarvis.uses');
call jarvis.isolate('jarvis.session_bytes');

-- BEGIN copied from migrations/current/. `make migration` rewrites this part.

-- migrations/current/startup/rule_news.sql
-- Changes whenever a hard rule or its file does. It reads no rule's text, so every prompt can ask.
create or replace function jarvis.rules_version(project jarvis.projects) returns text
language plpgsql stable as $$
declare
    ids constant bigint[] := jarvis.rule_ids(project);
begin
    return (
        select encode(sha256(convert_to(coalesce(string_agg(
            concat_ws(' ', id, path, blob, guards), e'\n' order by id), ''), 'UTF8')), 'hex')
        from jarvis.memories where id = any(ids));
end;
$$;

-- The hard rules of every module. A rule's `digest` leaves out what an agent need not hear of, such
-- as a new path or `verified` date.
create or replace function jarvis.rules_in_force(project jarvis.projects)
returns table (id bigint, path text, digest text, blob text, module text)
language plpgsql stable as $$
declare
    ids constant bigint[] := jarvis.rule_ids(project);
begin
    return query
    select m.id, jarvis.label(m.id, project.id), left(encode(sha256(convert_to(
        row(m.title, m.description, m.body, m.guards, m.module)::text, 'UTF8')), 'hex'), 16),
        m.blob, m.module
    from unnest(ids) with ordinality as rule (id, place)
    cross join lateral (select * from jarvis.memories as m where m.id = rule.id limit 1) as m
    order by rule.place;
end;
$$;

create or replace function jarvis.known_rules(project jarvis.projects) returns jsonb
language plpgsql stable as $$
begin
    return jsonb_build_object('version', jarvis.rules_version(project), 'rules', array(
        select to_jsonb(rule) - 'blob' - 'module' from jarvis.rules_in_force(project) as rule));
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
    ended constant text := jarvis.ended_rules(home, module, known, room / 3);
    changed bigint[];
    added bigint[];
    fitted record;
    untold integer;
    told text;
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

    return jsonb_build_object(
        'known', jarvis.known_rules(home),
        'text', format(e'# The hard rules of project %s have changed\n', home.name)
            || e'The team keeps these rules in git, and changed them during this session.\n'
            || nullif(told, ''),
        'sections', fitted.sections);
end;
$$;
comment on function api.rule_news is
'Says which hard rules were added, changed or ended. `known` is the list `known.rules` of '
'`startup` or of an earlier call. Without it there is no text, only the present list.';

grant execute on function
jarvis.rules_version, jarvis.rules_in_force, jarvis.known_rules, jarvis.ended_rules, api.rule_news
to jarvis_reader;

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

-- migrations/current/startup/startup.sql
create or replace function api.startup(
    project text,
    module text default null,
    session text default null,
    rules_only boolean default false,
    loaded jsonb default null,
    branch text default null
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
            home, module, own, page.room - jarvis.wire_size(peers || runs), branch);
    end if;
    sections := page.sections || jarvis.section('work', concat(handoff, runs, peers));
    return jsonb_build_object(
        'text', jarvis.sections_text(sections), 'sections', sections, 'rules', page.rules,
        'guards', jarvis.guards(home), 'skipped', cardinality(skipped),
        'shortened', cardinality(page.shortened), 'left_out', cardinality(page.left_out),
        'known', jarvis.known_rules(home));
end;
$$;

-- migrations/current/usage/recording.sql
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

-- migrations/current/usage/stats.sql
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

-- migrations/current/work/sessions.sql
-- Losing the last heartbeat in a crash costs nothing, so the hook does not wait for the disk.
create or replace function api.check_in(
    project text,
    session text,
    agent text,
    machine text default null,
    module text default null,
    branch text default null,
    files jsonb default null
) returns jsonb
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
#variable_conflict use_variable
declare
    me constant jarvis.principals := jarvis.caller();
    home constant bigint := (jarvis.project(project)).id;
    paths constant text[] := (jarvis.texts(files))[:200];
    own bigint;
begin
    set local synchronous_commit = off;
    insert into jarvis.sessions as s (
        workspace_id, project_id, principal_id, name, person, principal, agent, machine, module,
        branch, files)
    values (
        me.workspace_id, home, me.id, session, me.person, me.name, left(agent, 40), machine, module,
        branch, paths)
    on conflict on constraint sessions_project_id_principal_id_name_key do update
    set seen_at = now(), ended_at = null, module = module, branch = branch,
        files = case when files is null then s.files else paths end
    returning s.id into own;
    return jarvis.inbox(own) || jsonb_build_object(
        'id', own, 'rules_version', jarvis.rules_version(jarvis.project(project)),
        'peers_have_files', exists (
            select from jarvis.presences as p
            where p.project_id = home and p.id <> own and p.files <> '{}'));
end;
$$;
-- A background process calls this, and may arrive after the session's end. So unlike check_in, it
-- never opens a session.
create or replace function api.heartbeat(project text, session text) returns jsonb
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
declare
    home constant jarvis.projects := jarvis.project(project);
    own constant bigint := (jarvis.own_session(home.id, session)).id;
begin
    set local synchronous_commit = off;
    update jarvis.sessions set seen_at = now() where id = own and ended_at is null;
    return jarvis.inbox(own) || jsonb_build_object('rules_version', jarvis.rules_version(home));
end;
$$;
comment on function api.heartbeat is
'Keeps an open session present between prompts, and returns the messages that wait for it.';

grant execute on function api.check_in, api.heartbeat, api.set_task to jarvis_agent;

-- END copied from migrations/current/.
