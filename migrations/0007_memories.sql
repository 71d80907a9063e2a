-- One row for each file on the default branch. Git owns these rows; only api.publish writes them.

-- Memories and other graph nodes draw from one sequence, so a memory's id is its node's id.
create sequence jarvis.node_ids;

-- What the client reads out of a file.
create type jarvis.document as (
    title text,
    name text,
    description text,
    topic text,
    tier text,
    type text,
    kind text,
    status text,
    adr_number text,
    module text,
    refs text [],
    url text,
    verified date,
    verify_every integer,
    guards jsonb,
    extra jsonb,
    links jsonb,
    body text,
    body_line integer
);

create table jarvis.memories (
    id bigint primary key default nextval('jarvis.node_ids'),
    workspace_id integer not null,
    project_id bigint not null,
    source_id bigint not null,
    path text collate "C" not null check (octet_length(path) between 1 and 1024),
    blob text not null,
    deleted boolean not null default false,  -- a tombstone keeps the id, and so the history

    title text not null,
    name text,
    description text not null default '',
    topic text not null,
    tier text not null check (tier in ('hard', 'medium', 'soft')),
    type text not null check (type in ('rule', 'pointer', 'boundary', 'outcome', 'context')),
    kind text not null,
    status text not null default 'active'  -- as the file states it; see jarvis.standing
    check (status in ('proposed', 'active', 'superseded', 'reversed', 'rejected')),
    adr_number text,
    module text,
    refs text[] not null default '{}',
    url text,
    verified date,
    verify_every integer check (verify_every > 0),  -- days
    guards jsonb not null default '{}',
    extra jsonb not null default '{}',  -- frontmatter keys that are not ours
    links jsonb not null default '[]',
    body text not null,
    body_line integer not null default 1,  -- the line of the file on which the body starts

    -- The last change, which the history trigger copies into a revision.
    commit_id text,
    author text not null,
    email text,
    authored_at timestamptz not null default now(),
    changed_at timestamptz not null default now(),
    publisher text not null,
    rewritten boolean not null default false,  -- came by a force-push or merge, not by a replay

    unique (workspace_id, id),
    foreign key (workspace_id, source_id)
    references jarvis.sources (workspace_id, id) on delete cascade,
    foreign key (workspace_id, kind) references jarvis.kinds (workspace_id, name)
) with (toast_tuple_target = 4080);  -- compressing a short note costs more time than it saves room

create unique index memories_path on jarvis.memories (source_id, path) where not deleted;
create index memories_tombstones on jarvis.memories (source_id, path) where deleted;
create index memories_project on jarvis.memories (project_id, tier) where not deleted;

-- Full text of what a memory says it is about. Bodies are in the postings that search ranks by.
create function jarvis.about(title text, description text, topic text) returns tsvector
language sql immutable
return to_tsvector('english', left(title || ' ' || topic || ' ' || description, 2000));

create index memories_about on jarvis.memories using gin (jarvis.about(title, description, topic))
where not deleted;

create trigger keep_rows before delete or truncate on jarvis.memories
for each statement execute function jarvis.keep_rows();

-- Files on the default branch that could not be read. Their last good row stays in force.
create table jarvis.rejections (
    workspace_id integer not null,
    source_id bigint not null,
    path text collate "C" not null,
    blob text not null,
    line integer not null,
    message text not null,
    primary key (source_id, path),
    foreign key (workspace_id, source_id)
    references jarvis.sources (workspace_id, id) on delete cascade
);

call jarvis.isolate('jarvis.memories');
call jarvis.isolate('jarvis.rejections');
