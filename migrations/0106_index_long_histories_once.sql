-- A long memory's body can wait for the end of its sync to be indexed, and a startup lists its hard
-- rules fewer times.

alter table jarvis.memories add column unindexed boolean not null default false;
create index memories_unindexed on jarvis.memories (source_id) where unindexed;

drop function jarvis.apply_steps(jarvis.sources, jsonb, text);
drop function jarvis.rules_version(jarvis.projects);
drop function jarvis.rules_in_force(jarvis.projects);
drop function jarvis.known_rules(jarvis.projects);
drop function jarvis.guards(jarvis.projects);

-- BEGIN copied from migrations/current/. `make migration` rewrites this part.

-- migrations/current/memories/publish.sql
-- Applies commits in order. If there are several, the search index is updated once, at the end.
-- Updating it for each commit would rewrite hundreds of its rows, and within one transaction every
-- rewrite is slowed by the dead rows of the earlier ones.
--
-- If more batches follow, a new, long memory that keeps changing gets its body indexed only after
-- the last. Each batch would otherwise leave a dead copy of nearly all its postings.
create or replace function jarvis.apply_steps(
    source jarvis.sources, steps jsonb, who text, is_last boolean
) returns void
language plpgsql as $$
declare
    replaying constant boolean := jsonb_array_length(steps) > 1;
    were constant jarvis.memories[] := case when replaying then jarvis.touched_by(source, steps) end;
    passing constant jsonb := case when replaying then jarvis.passing_paths(steps) end;
    step jsonb;
    number integer;
begin
    perform set_config('jarvis.replaying', case when replaying then 'on' else 'off' end, true);
    for step, number in select * from jsonb_array_elements(steps) with ordinality loop
        perform jarvis.apply_step(
            source, step || jsonb_build_object('passing', passing -> number::text), who);
    end loop;
    if passing is not null and not is_last then
        update jarvis.memories set unindexed = true
        where source_id = source.id and not deleted and id <> all(array(select id from unnest(were)))
            and path = any(array(
                select jsonb_array_elements_text(value) from jsonb_each(passing)));
    end if;
    if replaying then
        perform set_config('jarvis.replaying', 'off', true);
        perform jarvis.reindex(were, jarvis.touched_by(source, steps));
    end if;
end;
$$;

create or replace function jarvis.finish_publish(source jarvis.sources, finish jsonb) returns void
language plpgsql as $$
declare
    read_by constant integer := coalesce((finish ->> 'reader')::integer, 0);
begin
    -- An UPDATE fires its triggers even if it finds no row.
    if exists (select from jarvis.memories where source_id = source.id and unindexed) then
        update jarvis.memories set unindexed = false where source_id = source.id and unindexed;
    end if;
    update jarvis.sources
    set head = finish ->> 'head', unfinished = false, replayed = null,
        -- What an older reader sent for unchanged files was ignored, so they are still to be read.
        reread = reread and read_by < reader, reader = greatest(reader, read_by),
        folders = coalesce(finish -> 'folders', folders), exclusions = finish -> 'exclusions',
        left_out = coalesce(finish -> 'left_out', left_out),
        accept = coalesce(finish -> 'accept', accept),
        root_commit = coalesce(root_commit, finish ->> 'root_commit'),
        shared = case kind when 'git' then true else coalesce((finish ->> 'shared')::boolean, shared) end
    where id = source.id;
    if (finish ->> 'shared')::boolean <> source.shared then
        perform jarvis.relink_workspace(source.workspace_id);
    end if;

    insert into jarvis.heads (workspace_id, source_id, commit_id)
    select source.workspace_id, source.id, finish ->> 'head' where finish ->> 'head' is not null
    on conflict do nothing;

    delete from jarvis.rejections where source_id = source.id;
    insert into jarvis.rejections (workspace_id, source_id, path, blob, line, message, reader)
    select source.workspace_id, source.id, r.*, read_by
    from jsonb_to_recordset(finish -> 'rejected')
        as r (path text, blob text, line integer, message text)
    where not exists (
        select from jarvis.memories as m
        where m.source_id = source.id and not m.deleted and m.path = r.path and m.blob = r.blob
            and m.reader > read_by);
    if (finish ->> 'shared')::boolean and not source.shared then
        perform jarvis.begin_sharing(source.id);
    end if;

    perform jarvis.record_scan(source, finish -> 'code');

    -- A draft that the default branch now matches has been merged.
    delete from jarvis.drafts as draft
    where draft.source_id = source.id and (
        draft.branch = source.branch or draft.blob is not distinct from (
            select blob from jarvis.memories
            where source_id = source.id and not deleted and path = draft.path));
end;
$$;

-- api.publish plans its statements once for each call. Planning for each commit would take longer
-- than the work, and plans kept for a session would be those for empty tables. Tables also grow
-- during a call, so sequential scans are turned off.
create or replace function api.publish(
    project text,
    generation bigint,
    steps jsonb default '[]',
    replayed text default null,
    finish jsonb default null,
    folder text default null,
    machine text default null
) returns jsonb
language plpgsql security definer set search_path = pg_catalog, pg_temp
set enable_seqscan = off set enable_mergejoin = off set jit = off
set plan_cache_mode = force_generic_plan as $$
#variable_conflict use_variable
declare
    me constant jarvis.principals := jarvis.caller();
    source jarvis.sources;
    were_hard bigint[];
begin
    discard plans;
    perform jarvis.lock_workspace();
    source := jarvis.source(project, folder, machine);
    if source.id is null then
        insert into jarvis.sources (workspace_id, project_id, kind, name, shared, person, machine)
        values (
            me.workspace_id, (jarvis.ensure_project(project)).id, 'folder', folder, false,
            me.person, machine)
        returning * into source;
    end if;
    if source.generation is distinct from generation then
        perform jarvis.refuse(
            409, format('Project "%s" was published from elsewhere in the meantime.', project),
            'Run `jarvis sync` again.');
    end if;

    perform jarvis.check_steps(me.workspace_id, steps);
    were_hard := array(
        select m.id from jarvis.memories as m
        where m.project_id = source.project_id and m.tier = 'hard' and not m.deleted);
    perform jarvis.apply_steps(source, steps, me.name, is_last => finish is not null);

    update jarvis.sources as s
    set generation = s.generation + 1, unfinished = true, replayed = coalesce(replayed, s.replayed)
    where s.id = source.id;
    if finish is not null then
        perform jarvis.finish_publish(source, finish);
    else
        -- Only the last batch waits for the disk, which makes the earlier ones durable too. If a
        -- crash loses an earlier batch, the client sends it again.
        set local synchronous_commit = off;
    end if;

    return jsonb_build_object('generation', generation + 1, 'warnings', array(
        select jarvis.demotion(m.path, m.tier) from jarvis.memories as m
        where m.id = any(were_hard) and m.tier <> 'hard' and not m.deleted order by m.path));
end;
$$;

-- migrations/current/search/postings.sql
-- A body that is `unindexed` waits for the end of its sync; see jarvis.apply_steps.
create or replace function jarvis.as_searchable(m jarvis.memories) returns jarvis.searchable
language sql stable
return (
    (m).id,
    jarvis.heading(
        (m).path, (m).title, (m).description, (m).topic, (m).module, (m).refs, (m).body
    ),
    case when (m).unindexed then '' else (m).body end
)::jarvis.searchable;

-- migrations/current/startup/guards.sql
-- A narrowed guard is on "some_commands" or "some_paths". A 0.1.0 client knows neither, and so
-- does not stop every push for a rule that is about one branch.
create or replace function jarvis.guards(project jarvis.projects, ids bigint[]) returns jsonb
language plpgsql stable as $$
begin
    return to_jsonb(array(
        with guarding as materialized (
            select rule.place, m.guards, jarvis.narrowing(m.guards, m.extra) as narrowing,
                jsonb_build_object(
                    'title', jarvis.clip(m.title, 160), 'path', jarvis.label(m.id, project.id),
                    'advice', jarvis.advice(m.title, m.description, m.body)) as about
            from unnest(ids) with ordinality as rule (id, place)
            cross join lateral (select * from jarvis.memories where id = rule.id limit 1) as m
            where m.guards <> '{}')
        select rule.about || rule.narrowing || jsonb_build_object(
            'decision', split_part(guard.key, '_', 1), 'glob', glob.value,
            'on', case when rule.narrowing = '{}' then '' else 'some_' end
                || split_part(guard.key, '_', 2))
        from guarding as rule
        cross join lateral jsonb_each(rule.guards) as guard
        cross join lateral jsonb_array_elements_text(guard.value) with ordinality as glob
        where split_part(guard.key, '_', 1) in ('deny', 'ask')
        order by rule.place, guard.key, glob.ordinality));
end;
$$;

grant execute on function jarvis.narrowing, jarvis.advice, jarvis.guards to jarvis_reader;

-- migrations/current/startup/rule_news.sql
-- Changes whenever a hard rule or its file does. It reads no rule's text, so every prompt can ask.
create or replace function jarvis.rules_version(ids bigint[]) returns text
language plpgsql stable set plan_cache_mode = force_generic_plan as $$
begin
    return (
        select encode(sha256(convert_to(coalesce(string_agg(
            concat_ws(' ', id, path, blob, guards), e'\n' order by id), ''), 'UTF8')), 'hex')
        from jarvis.memories where id = any(ids));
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
    stale constant bigint[] := array(
        select node_id from jarvis.standing(ids[:25]) where cause_id is not null);
    warnings jsonb;
begin
    if stale <> '{}' then
        select jsonb_object_agg(node_id, card -> 'warning') into warnings from jarvis.cards(stale);
    end if;
    return query
    with rule as materialized (
        select loaded.place,
            format(e'\n## %s (%s)\n%s', jarvis.clip(regexp_replace(m.title, '\s+', ' ', 'g'), 160),
                case when m.project_id = project.id then m.path else jarvis.label(m.id, project.id) end,
                'Warning, stale: ' || (warnings ->> m.id::text) || e'\n') as heading,
            m.description, m.title, m.body,
            case when m.project_id = project.id and m.id <> all(stale)
                then jsonb_build_object('path', m.path, 'blob', m.blob)
                else jsonb_build_object('label', jarvis.label(m.id, project.id)) end as file
        from unnest(ids[:25]) with ordinality as loaded (id, place)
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
                    jarvis.unformatted(prose.body),
                    jarvis.unformatted(replace(rule.description, '…', ''))) = 0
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
    sized as materialized (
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
    in_force constant bigint[] := jarvis.rule_ids(home);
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
    -- A client of release 0.1.0 names no branch, and gets the text that it always got.
    if not rules_only and branch is not null then
        sections := sections || jarvis.thread(
            home.id, module, branch, page.room - jarvis.wire_size(concat(handoff, runs, peers)));
    end if;
    return jsonb_build_object(
        'text', jarvis.sections_text(sections), 'sections', sections, 'rules', page.rules,
        'guards', jarvis.guards(home, in_force), 'skipped', cardinality(skipped),
        'shortened', cardinality(page.shortened), 'left_out', cardinality(page.left_out),
        'known', jarvis.known_rules(home, in_force),
        'cues_stamp', jarvis.cues_stamp(jarvis.scope(project, false)));
end;
$$;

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
        'id', own, 'rules_version', jarvis.rules_version(jarvis.rule_ids(jarvis.project(project))),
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
    return jarvis.inbox(own)
        || jsonb_build_object('rules_version', jarvis.rules_version(jarvis.rule_ids(home)));
end;
$$;

-- END copied from migrations/current/.

-- No memory is unindexed yet, so this is not needed:
-- call jarvis.rebuild_postings();
