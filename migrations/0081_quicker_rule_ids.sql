-- BEGIN copied from migrations/current/. `make migration` rewrites this part.

-- migrations/current/memories/reading.sql
-- The active hard rules, in the order in which they load: the project's own first.
create or replace function jarvis.rule_ids(project jarvis.projects, in_use text default null)
returns bigint[]
language plpgsql stable set plan_cache_mode = force_generic_plan as $$
declare
    projects constant bigint[] := jarvis.binding_projects(project);
    hard constant bigint[] := array(
        select m.id from jarvis.memories as m
        where m.project_id = any(projects) and m.tier = 'hard' and not m.deleted
            and m.status = 'active' and jarvis.in_module(m.module, in_use)
        order by m.project_id <> project.id, m.project_id, m.path, m.source_id);
    -- Every prompt asks, so this does not list all that the workspace has retired.
    retired constant bigint[] := array(
        select node_id from jarvis.retirements where node_id = any(hard));
begin
    return array(
        select id from unnest(hard) with ordinality as rule (id, place)
        where id not in (select unnest(retired)) order by place);
end;
$$;

-- migrations/current/startup/rule_news.sql
-- Changes whenever a hard rule or its file does. It reads no rule's text, so every prompt can ask.
create or replace function jarvis.rules_version(project jarvis.projects) returns text
language plpgsql stable set plan_cache_mode = force_generic_plan as $$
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
language plpgsql stable set plan_cache_mode = force_generic_plan as $$
declare
    ids constant bigint[] := jarvis.rule_ids(project);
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

-- END copied from migrations/current/.
