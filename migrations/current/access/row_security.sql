-- The row security policy that most tables share.

-- Turns on row security for a table, so that readers see only their own workspace's rows. If the
-- table has a `source_id`, they see only the rows of sources that are visible to them. No role is
-- granted a write, because writes go through SECURITY DEFINER functions.
create or replace procedure jarvis.isolate(target regclass)
language plpgsql as $$
declare
    visible text := 'workspace_id = (select jarvis.current_workspace())';
begin
    if exists (select from pg_attribute where attrelid = target and attname = 'source_id') then
        visible := visible || ' and (source_id is null'
            || ' or source_id = any((select jarvis.visible_sources())::bigint[]))';
    end if;
    execute format('alter table %s enable row level security', target);
    execute format(
        'create policy readable on %s for select to jarvis_reader using (%s)', target, visible);
    execute format('grant select on %s to jarvis_reader', target);
end;
$$;
