-- Who is calling, and in which workspace. No principal means no workspace, and so no rows.

create domain jarvis.slug as text
constraint slug_shape check (value ~ '^[[:alnum:]_][[:alnum:]._-]{0,99}$');

create function jarvis.as_slug(what text, given text) returns jarvis.slug
language plpgsql stable as $$
begin
    return given::jarvis.slug;
exception when check_violation then
    perform jarvis.refuse(
        422, format('"%s" cannot be the name of a %s.', given, what),
        'Use up to 100 letters, digits, ".", "-" and "_", starting with a letter or a digit.');
end;
$$;

create table jarvis.workspaces (
    id integer generated always as identity primary key,
    name jarvis.slug not null unique
);

-- A token's `sub` claim, or a row of `logins`, names one of these.
create table jarvis.principals (
    id text primary key default gen_random_uuid(),
    workspace_id integer not null references jarvis.workspaces on delete cascade,
    name text not null check (name ~ '^\S.{0,199}$'),
    person text not null,  -- owns private rows; one person may hold several tokens
    role text not null check (role in ('reader', 'agent', 'writer', 'mcp', 'oauth')),
    created_at timestamptz not null default now(),
    expires_at timestamptz,
    revoked_at timestamptz,
    unique (workspace_id, id)
);
create unique index principals_name on jarvis.principals (workspace_id, name)
where revoked_at is null;

create table jarvis.logins (
    login text primary key,
    workspace_id integer not null,
    principal_id text not null,
    foreign key (workspace_id, principal_id)
    references jarvis.principals (workspace_id, id) on delete cascade
);

alter table jarvis.principals enable row level security;
alter table jarvis.logins enable row level security;

create function jarvis.current_principal() returns jarvis.principals
language plpgsql stable security definer set search_path = pg_catalog, pg_temp as $$
declare
    claimed text;
    principal jarvis.principals;
begin
    -- Any SQL login can set the claims itself, so they count only when PostgREST checked them.
    if session_user in ('jarvis_authenticator', 'authenticator') then
        claimed := nullif(current_setting('request.jwt.claims', true), '')::jsonb ->> 'sub';
    else
        select principal_id into claimed from jarvis.logins where login = session_user;
    end if;
    select * into principal from jarvis.principals
    where id = claimed and revoked_at is null and coalesce(expires_at > now(), true);
    return principal;
end;
$$;

create function jarvis.current_workspace() returns integer
language sql stable
return (jarvis.current_principal()).workspace_id;

-- As current_principal, but an unknown caller is told so instead of being shown nothing.
create function jarvis.caller() returns jarvis.principals
language plpgsql stable as $$
declare
    principal constant jarvis.principals := jarvis.current_principal();
begin
    if principal.id is null then
        perform jarvis.refuse(
            401, 'This token or login is revoked, expired or in no workspace.',
            'Ask the spine''s owner for a new token, then run `jarvis connect`.');
    end if;
    return principal;
end;
$$;

alter table jarvis.workspaces enable row level security;
create policy readable on jarvis.workspaces for select to jarvis_reader
using (id = (select jarvis.current_workspace()));
grant select on jarvis.workspaces to jarvis_reader;

-- Lets readers select their workspace's rows; if the table has a `source_id`, only those of
-- sources they may see. Nobody is granted a write: writes go through SECURITY DEFINER functions.
create procedure jarvis.isolate(target regclass)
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

grant execute on function jarvis.current_principal, jarvis.current_workspace, jarvis.caller
to jarvis_reader;

-- One workspace is enough for a laptop or a small team.
insert into jarvis.workspaces (name) values ('default');

with wanted (login, name, person, role) as (
    values
    (session_user::text, 'owner', 'owner', 'writer'),
    ('jarvis_writer', 'jarvis_writer', 'owner', 'writer'),
    ('jarvis_reader', 'jarvis_reader', 'jarvis_reader', 'reader'),
    ('jarvis_oauth', 'jarvis_oauth', 'jarvis_oauth', 'oauth')
),

made as (
    insert into jarvis.principals (workspace_id, name, person, role)
    select workspace.id, wanted.name, wanted.person, wanted.role
    from wanted cross join jarvis.workspaces as workspace
    returning id, workspace_id, name
)

insert into jarvis.logins (login, workspace_id, principal_id)
select wanted.login, made.workspace_id, made.id
from wanted inner join made on wanted.name = made.name;
