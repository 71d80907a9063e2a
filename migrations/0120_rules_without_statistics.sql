-- BEGIN copied from migrations/current/. `make migration` rewrites this part.

-- migrations/current/memories/reading.sql
-- The active hard rules, in the order in which they load: the project's own first. Before
-- Postgres has statistics, a bitmap scan would also read the index of all the workspace's memories.
create or replace function jarvis.rule_ids(project jarvis.projects, in_use text default null)
returns bigint[]
language plpgsql stable set plan_cache_mode = force_generic_plan set enable_bitmapscan = off as $$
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

-- END copied from migrations/current/.
