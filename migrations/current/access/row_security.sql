-- The row security policy that most tables share.

-- Lets readers select their workspace's rows; if the table has a `source_id`, only those of
-- sources they may see. Nobody is granted a write: writes go through SECURITY DEFINER functions.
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
