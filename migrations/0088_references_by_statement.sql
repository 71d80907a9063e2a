-- Triggers take the place of five foreign keys; see migrations/current/graph/references.sql.

alter table jarvis.links drop constraint links_workspace_id_memory_id_fkey;
alter table jarvis.names drop constraint names_workspace_id_node_id_fkey;
alter table jarvis.edges
drop constraint edges_workspace_id_from_id_fkey, drop constraint edges_workspace_id_to_id_fkey;
alter table jarvis.provenance drop constraint provenance_workspace_id_project_id_fkey;

drop trigger remove_lines on jarvis.memories;
drop function jarvis.remove_lines;

-- BEGIN copied from migrations/current/. `make migration` rewrites this part.

-- migrations/current/graph/references.sql
create or replace function jarvis.require_memories() returns trigger
language plpgsql as $$
begin
    perform from (select distinct workspace_id, memory_id from written) as used
    where not exists (
        select from jarvis.memories
        where workspace_id = used.workspace_id and id = used.memory_id for key share);
    if found then
        raise foreign_key_violation using
            message = format('A row of jarvis.%s must belong to a memory.', tg_table_name);
    end if;
    return null;
end;
$$;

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
        where workspace_id = used.workspace_id and id = used.node_id for key share);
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
        where workspace_id = used.workspace_id and id = used.project_id for key share);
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

-- Only new rows are checked, so a row may not move. jarvis.keep_rows sees to that for history.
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

create or replace function jarvis.remove_dependent_rows() returns trigger
language plpgsql as $$
declare
    ids constant bigint[] := array(select id from removed);
begin
    case tg_table_name
        when 'memories' then
            delete from jarvis.lines where memory_id = any(ids);
            delete from jarvis.links where memory_id = any(ids);
        when 'nodes' then
            delete from jarvis.names where node_id = any(ids);
            delete from jarvis.edges where from_id = any(ids) or to_id = any(ids);
        when 'projects' then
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

-- END copied from migrations/current/.
