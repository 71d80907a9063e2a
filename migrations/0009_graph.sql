-- The graph's tables. Every memory is a node; other nodes are imported.

create table jarvis.nodes (
    id bigint primary key default nextval('jarvis.node_ids'),
    workspace_id integer not null,
    project_id bigint not null,
    source_id bigint,  -- set for a memory, whose id this node shares
    kind text not null,
    name text not null check (octet_length(name) between 1 and 1024),  -- a memory's path
    title text not null,
    status text not null default 'active'  -- as stated; see jarvis.standing
    check (status in ('proposed', 'active', 'superseded', 'reversed', 'rejected')),
    description text not null default '',
    observations text[] not null default '{}',
    unique (workspace_id, id),
    foreign key (workspace_id, project_id)
    references jarvis.projects (workspace_id, id) on delete cascade,
    foreign key (workspace_id, kind) references jarvis.kinds (workspace_id, name)
);
create index nodes_project on jarvis.nodes (project_id);
create index nodes_retired on jarvis.nodes (workspace_id) where jarvis.is_retired(status);

-- Both ends may state the same edge. Each statement is a row, and goes when its text does.
create table jarvis.edges (
    id bigint generated always as identity primary key,
    workspace_id integer not null,
    from_id bigint not null,
    to_id bigint not null,
    stated_by bigint,  -- the memory that states it; null if imported
    source_id bigint,  -- that memory's source
    relation text not null,
    -- Copied from the relation, which never changes, so that walks can use partial indexes.
    carries_premise boolean not null,
    retires_as text,
    unique nulls not distinct (from_id, to_id, relation, stated_by),
    foreign key (workspace_id, from_id) references jarvis.nodes (
        workspace_id, id
    ) on delete cascade,
    foreign key (workspace_id, to_id) references jarvis.nodes (workspace_id, id) on delete cascade,
    foreign key (workspace_id, relation) references jarvis.relations (workspace_id, name)
);
create index edges_inbound on jarvis.edges (to_id, carries_premise);
create index edges_retiring on jarvis.edges (workspace_id, to_id) where retires_as is not null;

-- One row for each real change to a node or, where `relation` is set, to an edge from it.
create table jarvis.provenance (
    id bigint generated always as identity primary key,
    workspace_id integer not null,
    project_id bigint not null,
    source_id bigint,
    change text not null check (change in ('created', 'changed', 'removed')),
    node_id bigint not null,  -- no foreign key: the record outlives the node
    relation text,
    to_id bigint,
    status text,  -- the node's stated status after the change
    origin text not null,  -- a memory's path, or the imported file
    line integer,
    publisher text not null,
    changed_at timestamptz not null,
    foreign key (workspace_id, project_id)
    references jarvis.projects (workspace_id, id) on delete cascade
);
create index provenance_node on jarvis.provenance (node_id);

create trigger keep_rows before update or delete or truncate on jarvis.provenance
for each statement execute function jarvis.keep_rows();

call jarvis.isolate('jarvis.nodes');
call jarvis.isolate('jarvis.edges');
call jarvis.isolate('jarvis.provenance');
