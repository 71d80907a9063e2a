-- Row security adds the workspace to each query. Before Postgres has statistics, it would find the
-- hard rules by reading all of that workspace's memories.
create index memories_hard on jarvis.memories (project_id, workspace_id)
where tier = 'hard' and not deleted;

-- BEGIN copied from migrations/current/. `make migration` rewrites this part.

-- migrations/current/startup/rule_news.sql
-- Changes whenever a hard rule or its file does. It reads no rule's text, so every prompt can ask.
create or replace function jarvis.rules_version(ids bigint[]) returns text
language plpgsql stable set plan_cache_mode = force_generic_plan as $$
begin
    return (
        select encode(sha256(convert_to(coalesce(string_agg(
            concat_ws(' ', id, path, blob, guards), e'\n' order by id), ''), 'UTF8')), 'hex')
        from unnest(ids) as rule (memory_id)
        cross join lateral (
            select id, path, blob, guards from jarvis.memories where id = rule.memory_id limit 1) as m);
end;
$$;

-- END copied from migrations/current/.
