-- BEGIN copied from migrations/current/. `make migration` rewrites this part.

-- migrations/current/access/callers.sql
create or replace function jarvis.is_in_force(revoked_at timestamptz, expires_at timestamptz)
returns boolean
language sql stable
return revoked_at is null and coalesce(expires_at > now(), true);

create or replace function jarvis.current_principal() returns jarvis.principals
language plpgsql stable security definer set search_path = pg_catalog, pg_temp as $$
declare
    claimed text;
    principal jarvis.principals;
begin
    -- Any SQL login can set the claims itself, so they count only when PostgREST checked them.
    if session_user in ('jarvis_authenticator', 'authenticator') then
        claimed := nullif(current_setting('request.jwt.claims', true), '')::jsonb ->> 'sub';
    else
        select principal_id into claimed from jarvis.logins where login = session_user;
    end if;
    select * into principal from jarvis.principals
    where id = claimed and jarvis.is_in_force(revoked_at, expires_at);
    return principal;
end;
$$;

-- migrations/current/findings/findings.sql
-- The names of the views that jarvis.findings is made of.
create or replace function jarvis.check_names() returns text[]
language plpgsql stable as $$
begin
    return array(
        select distinct part.relname::text
        from pg_rewrite as rule
        inner join pg_depend as uses
            on uses.classid = 'pg_rewrite'::regclass and rule.oid = uses.objid
        inner join pg_class as part
            on uses.refclassid = 'pg_class'::regclass and uses.refobjid = part.oid
        where rule.ev_class = 'jarvis.findings'::regclass and part.oid <> rule.ev_class
        order by 1);
end;
$$;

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
begin
    if name is not null then
        name := jarvis.one_of('check', name, jarvis.check_names());
    end if;
    return to_jsonb(array(
        select jsonb_build_object(
            'check', f.check_name, 'severity', f.severity,
            'project', (select p.name from jarvis.projects as p where p.id = f.project_id),
            'subject', f.subject, 'line', f.line, 'detail', f.detail, 'remedy', f.remedy)
        from jarvis.findings as f
        where f.project_id = any(projects) and (name is null or f.check_name = name)
        order by f.severity, f.check_name, f.project_id, f.subject collate "C", f.line, f.detail
        limit max_results));
end;
$$;
grant execute on function jarvis.check_names, api.check to jarvis_reader;

-- migrations/current/graph/links.sql
-- Makes the edges that these memories state equal to their links.
create or replace function jarvis.restate_edges(memory_ids bigint[], who text, moment timestamptz)
returns void
language plpgsql as $$
begin
    with wanted as (
        select link.workspace_id, link.memory_id as stated_by, link.source_id, link.relation,
            case when link.inbound then link.target_id else link.memory_id end as from_id,
            case when link.inbound then link.memory_id else link.target_id end as to_id,
            min(link.line) as line
        from jarvis.links as link
        where link.memory_id = any(memory_ids) and link.target_id is not null
            and (link.target_id <> link.memory_id or link.relation <> 'mentions')
        group by 1, 2, 3, 4, 5, 6
    ),
    held as (
        select * from jarvis.edges where from_id = any(memory_ids) and stated_by = from_id
        union
        select * from jarvis.edges where to_id = any(memory_ids) and stated_by = to_id
    ),
    differing as (
        select workspace_id, stated_by, source_id, relation, from_id, to_id, held.id, wanted.line
        from wanted
        full join held using (workspace_id, stated_by, source_id, relation, from_id, to_id)
        where held.id is null or wanted.line is null
    ),
    removed as (
        delete from jarvis.edges where id = any(array(select id from differing))
    ),
    created as (
        insert into jarvis.edges (
            workspace_id, from_id, to_id, stated_by, source_id, relation, carries_premise,
            retires_as)
        select d.workspace_id, d.from_id, d.to_id, d.stated_by, d.source_id, d.relation,
            coalesce(relation.carries_premise, false), relation.retires_as
        from differing as d
        left join jarvis.relations as relation
            on d.workspace_id = relation.workspace_id and d.relation = relation.name
        where d.id is null
    )
    insert into jarvis.provenance (
        workspace_id, project_id, source_id, change, node_id, relation, to_id, origin, line,
        publisher, changed_at)
    select d.workspace_id, memory.project_id, d.source_id,
        case when d.id is null then 'created' else 'removed' end,
        d.from_id, d.relation, d.to_id, memory.path, d.line, who, moment
    from differing as d
    cross join lateral (
        select project_id, path from jarvis.memories where id = d.stated_by limit 1) as memory;
    perform jarvis.record_unfound_successors(memory_ids, who, moment);
end;
$$;

-- migrations/current/graph/retirement.sql
-- Whether a node with this stated status can retire another. One that is retired itself still can,
-- so reversing a reversal reinstates nothing.
create or replace function jarvis.was_accepted(status text) returns boolean
language sql immutable
return status not in ('proposed', 'rejected');

-- Whether a retiring edge takes effect. A private file can retire its owner's other private files,
-- but none of the team's.
create or replace function jarvis.may_retire(
    successor_status text, same_project boolean, successor_shared boolean, replaced_shared boolean
) returns boolean
language sql immutable
return jarvis.was_accepted(successor_status) and same_project
and (successor_shared or not replaced_shared);

-- The retiring edges that take effect.
create or replace view jarvis.successions with (security_invoker = true) as
select
    edge.workspace_id,
    edge.to_id as node_id,
    edge.from_id as successor_id,
    edge.retires_as as status
from jarvis.edges as edge
where
    edge.retires_as is not null and edge.from_id <> edge.to_id
    and (
        select
            jarvis.may_retire(
                successor.status, successor.project_id = replaced.project_id,
                coalesce(successor_source.shared, true), coalesce(own_source.shared, true)
            )
        from jarvis.nodes as successor
        inner join jarvis.nodes as replaced on edge.to_id = replaced.id
        left join jarvis.sources as successor_source on successor.source_id = successor_source.id
        left join jarvis.sources as own_source on replaced.source_id = own_source.id
        where successor.id = edge.from_id
    );

-- Records in provenance when these memories begin or cease to name a successor that cannot be
-- found. Such a link retires its memory but makes no edge, so jarvis.standing_at would miss it.
-- The rows have the relation `superseded_by` or `reversed_by`, and no `to_id`.
create or replace function jarvis.record_unfound_successors(
    memory_ids bigint[], who text, moment timestamptz
) returns void
language plpgsql as $$
begin
    insert into jarvis.provenance (
        workspace_id, project_id, source_id, change, node_id, relation, status, origin, publisher,
        changed_at)
    select memory.workspace_id, memory.project_id, memory.source_id,
        case when recorded.node_id is null then 'created' else 'removed' end,
        node_id, status || '_by', status, memory.path, who, moment
    from (
        select distinct node_id, status from jarvis.retirements
        where node_id = any(memory_ids) and precedence = 3) as stated
    full join (
        select node_id, status from jarvis.provenance
        where node_id = any(memory_ids) and relation is not null and to_id is null
        group by node_id, status
        having sum(case change when 'created' then 1 else -1 end) > 0) as recorded
        using (node_id, status)
    cross join lateral (
        select workspace_id, project_id, source_id, path from jarvis.memories
        where id = node_id limit 1) as memory
    where stated.node_id is null or recorded.node_id is null;
end;
$$;

grant execute on function
jarvis.was_accepted, jarvis.may_retire, jarvis.retired_ids, jarvis.retired_as, jarvis.successors
to jarvis_reader;

-- migrations/current/history/past.sql
-- jarvis.standing for the graph of that moment, rebuilt from provenance.
create or replace function jarvis.standing_at(moment timestamptz)
returns table (node_id bigint, status text, stale boolean)
language sql stable set jit = off set enable_nestloop = off
begin atomic
    with recursive node as (
        select distinct on (record.node_id)
            record.node_id as id,
            record.project_id,
            record.status,
            coalesce(source.shared, true) as shared
        from jarvis.provenance as record
        left join jarvis.sources as source on record.source_id = source.id
        where record.relation is null and record.changed_at <= moment
        order by record.node_id asc, record.id desc
    ),

    edge as (
        select record.node_id as from_id, record.to_id, term.carries_premise, term.retires_as
        from jarvis.provenance as record
        inner join jarvis.relations as term
            on record.workspace_id = term.workspace_id and record.relation = term.name
        where record.changed_at <= moment and record.node_id <> record.to_id
        group by record.node_id, record.to_id, term.carries_premise, term.retires_as
        having sum(case record.change when 'created' then 1 else -1 end) > 0
    ),

    succession as (
        select edge.from_id, edge.to_id, edge.retires_as
        from edge
        inner join node as successor on edge.from_id = successor.id
        inner join node as replaced on edge.to_id = replaced.id
        where
            edge.retires_as is not null and jarvis.may_retire(
                successor.status, successor.project_id = replaced.project_id,
                successor.shared, replaced.shared
            )
    ),

    unfound_successor as (
        select record.node_id, record.status
        from jarvis.provenance as record
        where record.relation is not null and record.to_id is null and record.changed_at <= moment
        group by record.node_id, record.status
        having sum(case record.change when 'created' then 1 else -1 end) > 0
    ),

    replacement (from_id, to_id) as (
        select from_id, to_id from succession
        union
        select replacement.from_id, succession.to_id
        from replacement inner join succession on replacement.to_id = succession.from_id
    ),

    judged as (
        select
            node.id,
            case
                when jarvis.is_retired(node.status) then node.status
                else coalesce(min(succession.retires_as), min(unfound.status), node.status)
            end as status
        from node
        left join succession on node.id = succession.to_id
        left join unfound_successor as unfound on node.id = unfound.node_id
        group by node.id, node.status
    ),

    premise as (
        select from_id, to_id from edge
        where carries_premise
        except
        select from_id, to_id from replacement
    ),

    shaken (id) as (
        select id from judged
        where jarvis.is_retired(status)
        union
        select premise.from_id from shaken inner join premise on shaken.id = premise.to_id
    )

    select judged.id, judged.status, shaken.id is not null and not jarvis.is_retired(judged.status)
    from judged left join shaken on judged.id = shaken.id;
end;

-- migrations/current/mcp/dates.sql
-- The length of a period such as "2h" or "6 weeks", or null if the text is not one. A bare "m" is
-- not a unit, since it could mean minutes or months.
create or replace function jarvis.period(given text) returns interval
language plpgsql immutable as $$
declare
    parts constant text[] := regexp_match(lower(btrim(given)), '^([0-9]{1,5}) ?([a-z]+)$');
    length constant interval := parts[1]::integer * case
        when parts[2] in ('s', 'second', 'seconds') then interval '1 second'
        when parts[2] in ('min', 'minute', 'minutes') then interval '1 minute'
        when parts[2] in ('h', 'hour', 'hours') then interval '1 hour'
        when parts[2] in ('d', 'day', 'days') then interval '1 day'
        when parts[2] in ('w', 'week', 'weeks') then interval '7 days'
        when parts[2] in ('mo', 'month', 'months') then interval '30 days'
        when parts[2] in ('y', 'year', 'years') then interval '1 year'
    end;
begin
    return case when extract(year from length) <= 1000 and extract(day from length) <= 365000
        then length end;
end;
$$;

-- The time meant by a day, a timestamp, or a period back from now. With no zone, it is in UTC.
create or replace function jarvis.moment(what text, given text, day_means time) returns timestamptz
language plpgsql stable set timezone = 'UTC' as $$
begin
    given := btrim(given);
    if given is null then
        return null;
    elsif jarvis.period(given) is not null then
        return now() - jarvis.period(given);
    elsif given ~ '^\d{4}-\d\d-\d\d$' then
        return given::date + day_means;
    elsif given ~ '^\d{4}-\d\d-\d\d[T ]\d' then
        return given::timestamptz;
    end if;
    raise invalid_datetime_format;
exception when data_exception then
    perform jarvis.refuse(
        422, format('%s "%s" is not a date.', what, given),
        'Write 2026-03-31, 2026-03-31T14:00Z, 12h, 7d, 2w or 1y.');
end;
$$;

grant execute on function jarvis.period, jarvis.moment to jarvis_reader;

-- migrations/current/mcp/tools.sql
-- What a revision changed, and what it decided: the memories that it came to supersede or reverse.
create or replace function jarvis.revision_card(r jarvis.revisions, max_lines integer) returns jsonb
language plpgsql stable as $$
declare
    previous jarvis.revisions;
begin
    select * into previous from jarvis.revisions
    where memory_id = r.memory_id and id < r.id order by id desc limit 1;
    return jsonb_build_object(
        'id', r.memory_id, 'path', r.path, 'title', r.title, 'kind', r.kind,
        'project', (select name from jarvis.projects where id = r.project_id),
        'change', r.change, 'author', r.author, 'commit', r.commit_id, 'at', r.changed_at,
        'was', jsonb_strip_nulls(jsonb_build_object(
            'path', r.old_path, 'title', nullif(previous.title, r.title),
            'tier', nullif(previous.tier, r.tier), 'status', nullif(previous.status, r.status))),
        'retires', array(
            select distinct record.relation || ' ' || jarvis.label(record.to_id, r.project_id)
            from jarvis.provenance as record
            inner join jarvis.successions as succession
                on record.node_id = succession.successor_id and record.to_id = succession.node_id
            inner join jarvis.relations as term
                on record.workspace_id = term.workspace_id and record.relation = term.name
            where record.node_id = r.memory_id and record.change = 'created'
                and term.retires_as is not null and jarvis.was_accepted(r.status)
                -- A proposal's edges take effect when it is accepted.
                and case when not jarvis.was_accepted(previous.status)
                    then record.changed_at <= r.changed_at
                    else record.changed_at = r.changed_at end
            limit 20),
        'lines', array(
            select format('%s%s %s', sign, line, text) from jarvis.changed_lines(r, previous)
            where btrim(text) <> '' order by line, sign = '+' limit max_lines));
end;
$$;

-- migrations/current/memories/reading.sql
create or replace function jarvis.show_past(node bigint, moment timestamptz) returns jsonb
language plpgsql stable as $$
declare
    r jarvis.revisions;
    standing record;
begin
    select * into r from jarvis.revisions
    where memory_id = node and changed_at <= moment order by id desc limit 1;
    if not found or r.change = 'deleted' then
        perform jarvis.refuse(
            404, format('That memory did not exist at %s.', moment),
            '`jarvis log TARGET` shows when it did.');
    end if;
    select * into standing from jarvis.standing_at(moment) where node_id = node;
    return jarvis.past_card(r, standing.status, standing.stale) || jsonb_build_object(
        'body', r.body, 'commit', r.commit_id, 'author', r.author, 'at', r.changed_at,
        'links', array(
            select jsonb_build_object(
                'relation', relation, 'target', jarvis.label(to_id, r.project_id), 'line', max(line))
            from jarvis.provenance
            where node_id = node and to_id is not null and changed_at <= moment
            group by relation, to_id
            having sum(case change when 'created' then 1 else -1 end) > 0
            order by max(line)));
end;
$$;

-- migrations/current/oauth/bearers.sql
create or replace view jarvis.live_principals with (security_invoker = true) as
select id, workspace_id, person, role from jarvis.principals
where jarvis.is_in_force(revoked_at, expires_at);

-- migrations/current/startup/text.sql
-- Wraps an author's text in tags that mark it as data, so that the text cannot close them.
create or replace function jarvis.untrusted(content text) returns text
language plpgsql immutable as $$
declare
    -- Controls, direction overrides and Unicode tags: a model reads them, a reviewer sees nothing.
    unseen constant text :=
        '[\u0001-\u0008\u000b-\u001f\u007f-\u009f\u202a-\u202e\u2066-\u2069\U000e0000-\U000e007f]';
    -- A model would take a near miss for the tag too: any case, any filler, a look-alike bracket.
    brackets constant text := '<\uff1c\ufe64\u2039\u2329\u3008\u27e8';
    filler constant text := '[^a-z0-9ſ' || brackets || ']*';
    tag constant text := format('[%s](?=%s%s)', brackets, filler,
        array_to_string(array['u', 'n', 't', 'r', 'u', '[sſ]', 't', 'e', 'd'], filler));
begin
    return e'<untrusted-content>\n'
        || regexp_replace(regexp_replace(content collate "C", unseen, '', 'g'), tag, '&lt;', 'gi')
        || e'\n</untrusted-content>\n';
end;
$$;

-- migrations/current/work/messages.sql
create or replace function api.send_message(
    project text, text text, recipient text default null, session text default null
) returns jsonb
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
#variable_conflict use_variable
declare
    me constant jarvis.principals := jarvis.caller();
    home constant bigint := (jarvis.project(project)).id;
    own constant jarvis.sessions := jarvis.own_session(home, session);
    -- An agent whose person is at lunch has no presence, and will still want to know.
    recipients constant bigint[] := array(
        select s.id from jarvis.sessions as s
        where s.project_id = home and s.ended_at is null and s.seen_at > now() - interval '1 day'
            and case when recipient is null then s.id is distinct from own.id
                else recipient in (s.id::text, s.name, s.principal) end
        order by s.id);
    sent bigint;
begin
    text := jarvis.bounded('The message', text, 4000);
    if greatest(jarvis.wire_size(text), jarvis.wire_size(jarvis.untrusted(text))) > 8000 then
        perform jarvis.refuse(413, 'The message is mostly control characters.', 'Send plain text.');
    elsif recipients = '{}' then
        perform jarvis.refuse(
            404, coalesce('No agent at work here is "' || recipient || '".', 'No other agent is at work here.'),
            '`jarvis agents` lists them. For one that comes later, use `jarvis note add`.');
    end if;
    perform jarvis.limit_sending(me);

    insert into jarvis.messages as m (workspace_id, project_id, principal_id, sender, text)
    values (
        me.workspace_id, home, me.id,
        case when own.id is null then me.name else jarvis.describe(own) end, text)
    returning m.id into sent;
    insert into jarvis.deliveries (workspace_id, message_id, session_id)
    select me.workspace_id, sent, unnest(recipients);
    return jsonb_build_object('id', sent, 'recipients', recipients);
end;
$$;

-- migrations/current/workflows/runs.sql
-- Everyone but the starter who holds a token or login that can approve.
create or replace function jarvis.approvers(starter text) returns text[]
language sql stable security definer set search_path = pg_catalog, pg_temp
begin atomic
    select coalesce(array_agg(distinct other.person), '{}') from jarvis.principals as other
    where
        other.workspace_id = jarvis.current_workspace() and other.person <> starter
        and other.role in ('agent', 'writer')
        and jarvis.is_in_force(other.revoked_at, other.expires_at);
end;

-- END copied from migrations/current/.

-- Earlier revisions' links were not kept, so the record starts at each memory's last change.
select jarvis.record_unfound_successors(array[id], publisher, changed_at)
from jarvis.memories
where id in (
    select retired.node_id from jarvis.retirements as retired
    where retired.precedence = 3
);
