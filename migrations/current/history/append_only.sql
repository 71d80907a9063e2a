-- History can only be added to. These triggers refuse every other change to its tables.

-- Refuses the statement that fired it. The one exception is a delete that cascades from a removed
-- project, which is recognised by running one trigger level deeper.
create or replace function jarvis.keep_rows() returns trigger
language plpgsql as $$
begin
    if tg_op <> 'DELETE' or pg_trigger_depth() = 1 then
        perform jarvis.refuse(
            403,
            format('%s is refused: jarvis.%s is part of the history.', tg_op, tg_table_name),
            'Publish a new change instead.');
    end if;
    return null;
end;
$$;

create or replace trigger keep_rows before delete or truncate on jarvis.memories
for each statement execute function jarvis.keep_rows();

create or replace trigger keep_rows before update or delete or truncate on jarvis.revisions
for each statement execute function jarvis.keep_rows();

create or replace trigger keep_rows
before update of workspace_id, memory_id or delete or truncate on jarvis.line_history
for each statement execute function jarvis.keep_rows();

create or replace trigger keep_rows before update or delete or truncate on jarvis.provenance
for each statement execute function jarvis.keep_rows();

create or replace trigger keep_rows before update or delete or truncate on jarvis.note_versions
for each statement execute function jarvis.keep_rows();

create or replace trigger keep_rows before update or delete or truncate on jarvis.redactions
for each statement execute function jarvis.keep_rows();
