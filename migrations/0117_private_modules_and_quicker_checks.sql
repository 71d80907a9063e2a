drop function jarvis.open_findings, jarvis.is_private, jarvis.findings_page;

-- For jarvis.records_of and the check dangling_link, which would otherwise read every row.
create index memories_numbered on jarvis.memories (source_id) where adr_number is not null;
create index links_dangling on jarvis.links (workspace_id) where matches is null;

-- BEGIN copied from migrations/current/. `make migration` rewrites this part.

-- migrations/current/code/faults.sql
-- One row for each path that a live memory names and that is gone, and for each anchor whose code
-- has changed. A memory that was edited since the last scan has none.
create or replace view jarvis.code_faults with (security_invoker = true) as
select
    memory.workspace_id,
    memory.project_id,
    mention.memory_id,
    case when mention.is_there then 'code_changed' else 'missing_code' end as check_name,
    memory.path collate "default" as subject,
    mention.line,
    case
        when mention.is_there then format('is anchored to %s, which changed', mention.written)
        else
            format(
                '%s %s, which %s',
                case mention.form
                    when 'anchor' then 'is anchored to' when 'link' then 'links to' else 'names'
                end,
                mention.written,
                case
                    when mention.moved_to is not null then 'moved to ' || mention.moved_to
                    when mention.was_there then 'was removed'
                    else 'does not exist'
                end
            )
    end collate "default" || coalesce(
        ' on ' || to_char(mention.changed_on, 'YYYY-MM-DD')
        || ' (' || left(mention.changed_in, 7) || ')', ''
    ) as detail,
    case
        when mention.is_there
            then 'Check the memory against the code. Then edit it, or set `verified` to that day.'
        when mention.moved_to is not null then 'Write the new path wherever the memory has the old.'
        else 'Correct the memory, or retire it if it went with the code.'
    end as remedy
from jarvis.code_mentions as mention
cross join
    lateral (
        select m.workspace_id, m.project_id, m.path, m.kind, m.verified from jarvis.memories as m
        where m.id = mention.memory_id and m.blob = mention.blob and not m.deleted
        order by m.id limit 1
    ) as memory
where
    (not mention.is_there or mention.changed_in is not null)
    -- Most paths that are not there never were. Dropping them here spares each the last test.
    and (mention.is_there or mention.was_there or mention.form <> 'text')
    and case
        when mention.is_there then coalesce(mention.changed_on > memory.verified, true)
        when mention.form = 'text'
            then mention.was_there and jarvis.is_worth_telling(mention, memory.kind)
        else mention.form in ('link', 'anchor')
    end
    and jarvis.retired_as(mention.memory_id) is null;

-- migrations/current/findings/accepted.sql
-- Those of these projects that accept any finding. Testing for them first spares the others a call
-- of jarvis.is_accepted for each finding.
create or replace function jarvis.accepting(projects bigint[]) returns bigint[]
language sql stable
return array(
    select project_id from jarvis.sources
    where project_id = any(projects) and accept <> '{}'
);

grant execute on function
jarvis.covers_subject, jarvis.accept_of, jarvis.accepting, jarvis.is_accepted, api.acceptances
to jarvis_reader;

-- migrations/current/findings/findings.sql
create or replace function api.check(
    project text default null,
    name text default null,
    all_projects boolean default false,
    max_results integer default null
) returns jsonb
language plpgsql stable set jit = off as $$
#variable_conflict use_variable
declare
    projects constant bigint[] := jarvis.answering_for(project, all_projects);
    accepting constant bigint[] := jarvis.accepting(projects);
begin
    name := jarvis.one_of('check', name, jarvis.check_names());
    return to_jsonb(array(
        select jsonb_build_object(
            'check', f.check_name, 'severity', f.severity,
            'project', (select p.name from jarvis.projects as p where p.id = f.project_id),
            'subject', f.subject, 'line', f.line, 'detail', f.detail, 'remedy', f.remedy)
        from jarvis.findings as f
        where f.project_id = any(projects) and (name is null or f.check_name = name)
            and not (
                f.project_id = any(accepting)
                and jarvis.is_accepted(f.project_id, f.check_name, f.subject))
        order by f.severity, f.check_name, f.project_id, f.subject collate "C", f.line, f.detail
        limit max_results));
end;
$$;

-- migrations/current/findings/status_disagrees.sql
-- Finds decision records that another has retired, while their own file reads as in force. People
-- and agents who open the file do not see the other record.
create or replace view jarvis.status_disagrees with (security_invoker = true) as
select
    memory.workspace_id,
    memory.project_id,
    'warning' as severity,
    memory.path collate "default" as subject,
    accepted.line,
    format(
        '%s, but %s', jarvis.fate(memory.id, memory.project_id),
        coalesce('still says "' || accepted.word || '"', 'its own status does not say so')
    ) as detail,
    'Change its status, and name the record that replaces it there.' as remedy
from unnest(jarvis.retired_ids()) as retired (id)
-- Without statistics, as after a first sync, a plain join would start from every memory.
cross join
    lateral ( -- noqa: ST05
        select * from jarvis.memories
        where id = retired.id
        limit 1 -- noqa: AM09
    ) as memory
left join lateral (
    select
        (memory.body_line + written.number - 1)::integer as line,
        said[1] as word
    from string_to_table(left(memory.body, 4000), e'\n') with ordinality as written (text, number)
    cross join regexp_match(written.text, '^\W*(?:status\W+)?(accepted|approved)\M', 'i') as said
    where said is not null
    order by written.number
    limit 1
) as accepted on true
where
    not memory.deleted and memory.status = 'active'
    -- A plain decision needs no status, and the spine cannot tell whether frontmatter gave one. So
    -- a record is known by its number, the status in its text or its headings.
    and (
        memory.adr_number is not null or memory.kind = 'decision' and (
            accepted.line is not null
            or memory.body ~* '(?n)^#+[\d. ]*(decision( outcome)?|consequences)\W*$'
        )
    )
    -- A file that names its own successor has told its reader.
    and not exists (
        select from jarvis.links as link
        where
            link.memory_id = memory.id and link.inbound
            and link.relation in ('supersedes', 'reverses')
    );

-- migrations/current/pages/findings.sql
-- Every stale node of the workspace. jarvis.stale_nodes takes longer, as it finds the causes too.
create or replace function jarvis.stale_ids() returns bigint[]
language plpgsql stable as $$
declare
    retired constant bigint[] := jarvis.retired_ids();
    exempt constant bigint[] := jarvis.exempt_edges();
begin
    return array(select * from jarvis.resting_on(retired, exempt) except select unnest(retired));
end;
$$;

-- Counts every finding, but words only those stale premises that are on the page, as thousands may
-- be stale. The overview needs `stale` too, and jarvis.rules_page's `shortened` and `left_out`.
-- The plan is generic because planning all the checks takes as long as running most of them.
create or replace function jarvis.findings_page(
    home jarvis.projects, stale bigint[], shortened bigint[], left_out bigint[], wanted text,
    skip integer, most integer
) returns jsonb
language plpgsql stable set jit = off set plan_cache_mode = force_generic_plan as $$
declare
    projects constant bigint[] := jarvis.answering_for(home.name, false);
    accepting constant bigint[] := jarvis.accepting(projects);
begin
    return (
        with found as materialized (
            select * from (
                select check_name, project_id, severity, subject, line, detail, remedy,
                    null::bigint as stale_id
                from jarvis.findings
                where project_id = any(projects) and check_name <> 'stale_premise'
                    and (check_name <> 'startup_overflow' or project_id <> home.id)
                union all
                select 'startup_overflow', home.id, severity, subject, null, detail, remedy, null
                from jarvis.overflow_findings(home.id, shortened, left_out)
                union all
                select 'stale_premise', project_id, 'error', subject, null, null, null, node_id
                from jarvis.subjects_among(stale, projects)) as each
            where not (
                project_id = any(accepting) and jarvis.is_accepted(project_id, check_name, subject))
        ),
        chosen as materialized (
            select * from found where check_name = coalesce(wanted, check_name)
            order by severity, check_name, project_id, subject collate "C", line, detail, stale_id
            offset skip limit most
        ),
        page as materialized (
            select check_name, project_id, severity, subject, line, detail, remedy
            from chosen where stale_id is null
            union all
            select 'stale_premise', project_id, severity, subject, line, detail, remedy
            from jarvis.stale_findings(array(select stale_id from chosen where stale_id is not null))
        ),
        -- Some subjects are files that are not memories, so they have no node.
        named as materialized (
            select distinct on (node.project_id, node.name)
                node.project_id, node.name as subject, node.id, node.title
            from jarvis.nodes as node
            where node.name = any(array(select subject from page)) and node.project_id = any(projects)
            order by node.project_id, node.name, node.id
        )
        select jsonb_build_object(
            'total', (select count(*) from found where check_name = coalesce(wanted, check_name)),
            'checks', array(
                select jsonb_build_object('check', check_name, 'severity', severity, 'count', count(*))
                from found group by severity, check_name order by severity, check_name),
            'findings', array(
                select jsonb_build_object(
                    'check', check_name, 'severity', severity, 'subject', subject, 'line', line,
                    'project', (select p.name from jarvis.projects as p where p.id = project_id),
                    'detail', detail, 'remedy', remedy, 'id', named.id, 'title', named.title)
                from page left join named using (project_id, subject)
                order by severity, check_name, project_id, subject collate "C", line, detail)));
end;
$$;

create or replace function api.page_findings(
    project text, name text default null, skip integer default 0, max_results integer default 25
) returns jsonb
language plpgsql stable set jit = off as $$
declare
    home constant jarvis.projects := jarvis.project(project);
    wanted constant text := jarvis.one_of('check', name, jarvis.check_names());
begin
    return (
        select jarvis.findings_page(
            home, jarvis.stale_ids(), shortened, left_out, wanted, skip, max_results)
        from jarvis.rules_page(home, null, '{}'));
end;
$$;
grant execute on function
jarvis.stale_ids, jarvis.subjects_among, jarvis.findings_page, api.page_findings,
api.page_memory_findings
to jarvis_reader;

-- migrations/current/pages/memories.sql
-- The nodes that pass that filter. Asking jarvis.standing about each would be much slower.
create or replace function jarvis.with_standing(projects bigint[], wanted text) returns bigint[]
language plpgsql stable strict as $$
begin
    return case wanted
        when 'retired' then jarvis.retired_ids()
        when 'stale' then jarvis.stale_ids()
        else array(
            select id from jarvis.nodes where project_id = any(projects) and status = wanted
            except select unnest(jarvis.retired_ids()))
    end;
end;
$$;

create or replace function api.page_memories(
    project text,
    query text default null,
    tier text default null,
    type text default null,
    topic text default null,
    status text default null,
    all_projects boolean default false,
    skip integer default 0,
    max_results integer default 25
) returns jsonb
language plpgsql stable set jit = off as $$
#variable_conflict use_variable
declare
    projects constant bigint[] := jarvis.scope(project, all_projects);
    -- A file with no topic has its name as one, so only those that memories share are listed.
    topics constant text[] := array(
        select m.topic from jarvis.memories as m
        where m.project_id = any(projects) and not m.deleted and m.topic <> ''
        group by m.topic having count(*) > 1 order by count(*) desc, m.topic limit 200);
    hits jsonb[];
    standing bigint[];
    ids bigint[];
    page bigint[];
begin
    tier := jarvis.one_of('tier', tier, jarvis.tiers());
    type := jarvis.one_of('type', type, jarvis.types());
    status := jarvis.one_of('status', status, array['active', 'proposed', 'stale', 'retired']);
    if query is not null then
        -- Search does not count its matches, and has no status filter. So the best 300 are filtered.
        hits := array(
            select hit from jsonb_array_elements(api.search(
                query, project, case when status is null then skip + max_results + 1 else 300 end,
                tier, type, topic, all_projects => all_projects)) as hit
            where status is null
                or jarvis.has_standing(hit ->> 'status', (hit -> 'stale')::boolean, status));
        return jsonb_build_object(
            'topics', topics, 'total', null, 'has_more', cardinality(hits) > skip + max_results,
            'memories', hits[skip + 1:skip + max_results]);
    end if;
    standing := jarvis.with_standing(projects, status);
    ids := array(
        select m.id from jarvis.memories as m
        where m.project_id = any(projects) and not m.deleted
            and jarvis.passes(m.tier, m.type, m.topic, null, null, tier, type, topic, null, null)
            and (status is null or m.id in (select unnest(standing)))
        order by m.changed_at desc, m.path desc, m.id);
    page := ids[skip + 1:skip + max_results];
    return jsonb_build_object(
        'topics', topics, 'total', cardinality(ids),
        'has_more', cardinality(ids) > skip + max_results,
        'memories', array(
            select cards.card || (
                select jsonb_build_object('at', m.changed_at) from jarvis.memories as m
                where m.id = node_id)
            from unnest(page) with ordinality as listed (node_id, place)
            inner join jarvis.cards(page) as cards using (node_id) order by listed.place));
end;
$$;

-- migrations/current/pages/memory.sql
create or replace function api.page_memory(project text, target text, as_of text default null)
returns jsonb
language plpgsql stable set jit = off as $$
declare
    node constant bigint := jarvis.find(project, target, or_past => true);
    moment timestamptz := jarvis.moment('The date', as_of, '23:59:59.999999');
    memory jarvis.memories;
    revision jarvis.revisions;
    shown jsonb;
begin
    select * into memory from jarvis.memories where id = node;
    select * into revision from jarvis.revisions
    where memory_id = node and change <> 'deleted' order by id desc limit 1;
    if memory.deleted and moment is null then
        shown := jarvis.past_card(revision, null, null) || jsonb_build_object(
            'body', jarvis.body_of(revision), 'commit', revision.commit_id,
            'author', revision.author, 'at', revision.changed_at, 'links', '[]'::jsonb);
    else
        shown := api.show(project, 'id:' || node, moment);
    end if;
    return jsonb_build_object(
        'memory', jarvis.with_whereabouts(jsonb_build_array(shown)) -> 0,
        'deleted', coalesce(memory.deleted, false),
        'private', exists (select from jarvis.sources where id = memory.source_id and not shared),
        'revisions', (select count(*) from jarvis.revisions where memory_id = node),
        'first_at', (select min(changed_at) from jarvis.revisions where memory_id = node),
        'successors', array(
            select card from jarvis.cards(array(select jarvis.successors(node)))
            where node_id <> node order by jarvis.is_retired(card ->> 'status'), node_id),
        'targets', (
            select coalesce(jsonb_object_agg(link.target, link.target_id), '{}')
            from jarvis.links as link where link.memory_id = node and link.target_id is not null),
        'outbound', jarvis.linked(node, false),
        'inbound', jarvis.linked(node, true),
        'citations', case when not memory.deleted
            then jsonb_array_length(api.citing_code(project, 'id:' || node)) else 0 end,
        'use', (
            select jsonb_build_object(
                'delivered', coalesce(sum(delivered), 0), 'read', coalesce(sum(read), 0),
                'guarded', coalesce(sum(guarded), 0))
            from jarvis.uses where memory_id = node and hour >= now() - interval '30 days'));
end;
$$;

-- migrations/current/pages/overview.sql
create or replace function api.page_overview(project text) returns jsonb
language plpgsql stable set jit = off as $$
declare
    home constant jarvis.projects := jarvis.project(project);
    listed constant bigint[] := (jarvis.rule_ids(home))[:30];
    stale constant bigint[] := jarvis.stale_ids();
    code_warnings constant jsonb := jarvis.code_warnings(listed);
    fitted record;
begin
    select * into fitted from jarvis.rules_page(home, null, '{}');
    return jsonb_build_object(
        -- Not jarvis.cards, which would work out again which rules are stale.
        'rules', array(
            select jsonb_build_object(
                'id', m.id, 'title', m.title, 'description', m.description, 'module', m.module,
                'project', (select name from jarvis.projects where id = m.project_id),
                'private', (select not shared from jarvis.sources where id = m.source_id),
                'has_guards', m.guards <> '{}', 'stale', m.id = any(stale),
                'outdated', code_warnings -> m.id::text is not null,
                'fit', case when m.id = any(fitted.left_out) then 'left_out'
                    when m.id = any(fitted.shortened) then 'shortened' else 'whole' end)
            from jarvis.memories as m where m.id = any(listed) order by array_position(listed, m.id)),
        'startup', jsonb_build_object(
            'rules', fitted.rules, 'shortened', cardinality(fitted.shortened),
            'left_out', cardinality(fitted.left_out), 'room', fitted.room,
            'places', greatest(25 - fitted.rules, 0),
            'bytes', jarvis.wire_size(jarvis.sections_text(fitted.sections))),
        'findings', jarvis.findings_page(home, stale, fitted.shortened, fitted.left_out, null, 0, 4),
        'commits', jarvis.latest_commits(home.id),
        'agents', api.agents(project));
end;
$$;

-- migrations/current/projects/lookup.sql
create or replace function jarvis.visible_sources() returns bigint[]
language plpgsql stable security definer set search_path = pg_catalog, pg_temp as $$
declare
    me constant jarvis.principals := jarvis.current_principal();
begin
    -- As a subquery, the viewer is looked up only if there is a private source.
    return array(
        select id from jarvis.sources
        where workspace_id = me.workspace_id and (shared or person = (select jarvis.viewer(me))));
end;
$$;

-- migrations/current/projects/modules.sql
-- SECURITY DEFINER functions call this, so it leaves out others' private memories by itself.
create or replace function jarvis.modules_of(project bigint)
returns table (name text, description text)
language sql stable
begin atomic
    select distinct on (jarvis.fold(known.name)) known.name, known.description
    from (
        select added.name::text, added.description, 1 as precedence
        from jarvis.modules as added
        where added.project_id = project
        union
        select memory.module, '', 2
        from jarvis.memories as memory
        where
            memory.project_id = project and not memory.deleted and memory.module is not null
            and memory.source_id = any((select jarvis.visible_sources())::bigint[])
    ) as known
    order by jarvis.fold(known.name), known.precedence, known.name;
end;

-- migrations/current/work/sessions.sql
-- The version that api.rule_news gives the caller. This runs without row security, so it leaves out
-- other people's private rules by itself.
create or replace function jarvis.own_rules_version(project jarvis.projects) returns text
language plpgsql stable set plan_cache_mode = force_generic_plan as $$
declare
    in_force constant bigint[] := jarvis.rule_ids(project);
    visible constant bigint[] := jarvis.visible_sources();
begin
    return jarvis.rules_version(array(
        select rule.id from unnest(in_force) as rule (id)
        where (select source_id from jarvis.memories where id = rule.id) = any(visible)));
end;
$$;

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
    home constant jarvis.projects := jarvis.project(project);
    paths constant text[] := (jarvis.texts(files))[:200];
    own bigint;
begin
    set local synchronous_commit = off;
    insert into jarvis.sessions as s (
        workspace_id, project_id, principal_id, name, person, principal, agent, machine, module,
        branch, files)
    values (
        me.workspace_id, home.id, me.id, session, me.person, me.name, left(agent, 40), machine,
        module, branch, paths)
    on conflict on constraint sessions_project_id_principal_id_name_key do update
    set seen_at = now(), ended_at = null, module = module, branch = branch,
        files = case when files is null then s.files else paths end
    returning s.id into own;
    return jarvis.inbox(own) || jsonb_build_object(
        'id', own, 'rules_version', jarvis.own_rules_version(home),
        'peers_have_files', exists (
            select from jarvis.presences as p
            where p.project_id = home.id and p.id <> own and p.files <> '{}'));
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
    return jarvis.inbox(own) || jsonb_build_object('rules_version', jarvis.own_rules_version(home));
end;
$$;

-- END copied from migrations/current/.
