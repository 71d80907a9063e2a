-- These triggers act as cascading foreign keys for the tables that gain many rows for each file.
-- They check a statement's rows at once. A declared foreign key runs a query for each row, which
-- would add about a third to the database's work in a first sync.
--
--   line_history, links -> memories      names, edges -> nodes
--   provenance, nodes -> projects        edges -> relations, which go only with their workspace
--
-- No row is locked, since whoever adds or deletes one of these holds the workspace's lock. OFFSET
-- keeps a check from becoming a join that reads the whole table.

create or replace function jarvis.require_memories() returns trigger
language plpgsql as $$
begin
    perform from (select distinct workspace_id, memory_id from written) as used
    where not exists (
        select from jarvis.memories
        where workspace_id = used.workspace_id and id = used.memory_id offset 0);
    if found then
        raise foreign_key_violation using
            message = format('A row of jarvis.%s must belong to a memory.', tg_table_name);
    end if;
    return null;
end;
$$;

create or replace trigger require_memories after insert on jarvis.line_history
referencing new table as written
for each statement execute function jarvis.require_memories();

create or replace trigger require_memories after insert on jarvis.links
referencing new table as written
for each statement execute function jarvis.require_memories();

create or replace function jarvis.require_nodes() returns trigger
language plpgsql as $$
declare
    workspaces integer[];
    ids bigint[];
begin
    if tg_table_name = 'names' then
        select array_agg(workspace_id), array_agg(node_id) into workspaces, ids from written;
    else
        select array_agg(workspace_id) || array_agg(workspace_id),
            array_agg(from_id) || array_agg(to_id)
        into workspaces, ids from written;
    end if;
    perform from (select distinct * from unnest(workspaces, ids)) as used (workspace_id, node_id)
    where not exists (
        select from jarvis.nodes
        where workspace_id = used.workspace_id and id = used.node_id offset 0);
    if found then
        raise foreign_key_violation using
            message = format('A row of jarvis.%s must belong to a node.', tg_table_name);
    end if;
    return null;
end;
$$;

create or replace trigger require_nodes after insert on jarvis.names
referencing new table as written
for each statement execute function jarvis.require_nodes();

create or replace trigger require_nodes after insert on jarvis.edges
referencing new table as written
for each statement execute function jarvis.require_nodes();

create or replace function jarvis.require_projects() returns trigger
language plpgsql as $$
begin
    perform from (select distinct workspace_id, project_id from written) as used
    where not exists (
        select from jarvis.projects
        where workspace_id = used.workspace_id and id = used.project_id offset 0);
    if found then
        raise foreign_key_violation using
            message = format('A row of jarvis.%s must belong to a project.', tg_table_name);
    end if;
    return null;
end;
$$;

create or replace trigger require_projects after insert on jarvis.provenance
referencing new table as written
for each statement execute function jarvis.require_projects();

create or replace trigger require_projects after insert on jarvis.nodes
referencing new table as written
for each statement execute function jarvis.require_projects();

create or replace function jarvis.require_relations() returns trigger
language plpgsql as $$
begin
    perform from (select distinct workspace_id, relation from written) as used
    where not exists (
        select from jarvis.relations where workspace_id = used.workspace_id and name = used.relation);
    if found then
        raise foreign_key_violation using message = 'A row of jarvis.edges must belong to a relation.';
    end if;
    return null;
end;
$$;

create or replace trigger require_relations after insert on jarvis.edges
referencing new table as written
for each statement execute function jarvis.require_relations();

create or replace trigger require_relations_on_update after update on jarvis.edges
referencing new table as written
for each statement execute function jarvis.require_relations();

-- The other checks see only new rows, so a row may not move. For history, see jarvis.keep_rows.
create or replace function jarvis.keep_references() returns trigger
language plpgsql as $$
begin
    raise foreign_key_violation using
        message = format('A row of jarvis.%s cannot change what it belongs to.', tg_table_name),
        hint = 'Delete it, and insert another.';
end;
$$;

create or replace trigger keep_references before update of workspace_id, memory_id on jarvis.links
for each statement execute function jarvis.keep_references();

create or replace trigger keep_references before update of workspace_id, node_id on jarvis.names
for each statement execute function jarvis.keep_references();

create or replace trigger keep_references
before update of workspace_id, from_id, to_id on jarvis.edges
for each statement execute function jarvis.keep_references();

create or replace trigger keep_references before update of workspace_id, project_id on jarvis.nodes
for each statement execute function jarvis.keep_references();

create or replace function jarvis.remove_dependent_rows() returns trigger
language plpgsql as $$
declare
    ids constant bigint[] := array(select id from removed);
begin
    case tg_table_name
        when 'memories' then
            delete from jarvis.line_history where memory_id = any(ids);
            delete from jarvis.links where memory_id = any(ids);
        when 'nodes' then
            delete from jarvis.names where node_id = any(ids);
            delete from jarvis.edges where from_id = any(ids) or to_id = any(ids);
        when 'projects' then
            delete from jarvis.nodes where project_id = any(ids);
            delete from jarvis.provenance where project_id = any(ids);
    end case;
    return null;
end;
$$;

create or replace trigger remove_dependent_rows after delete on jarvis.memories
referencing old table as removed
for each statement execute function jarvis.remove_dependent_rows();

create or replace trigger remove_dependent_rows after delete on jarvis.nodes
referencing old table as removed
for each statement execute function jarvis.remove_dependent_rows();

create or replace trigger remove_dependent_rows after delete on jarvis.projects
referencing old table as removed
for each statement execute function jarvis.remove_dependent_rows();
