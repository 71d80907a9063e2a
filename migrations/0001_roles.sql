-- Two schemas and the roles that may enter them. `api` is what PostgREST exposes; `jarvis` is not.

create schema api;
comment on schema api is 'Every Jarvis operation: named arguments in, one jsonb value out.';

-- With IN SCHEMA this would revoke nothing: the grant to PUBLIC is a global default.
alter default privileges revoke execute on functions from public;

-- Roles belong to the cluster, so another database may have made them, even at this moment.
-- A login has no password, and so no way in, until the owner sets one.
do $$
declare
    wanted record;
begin
    for wanted in
        select * from (values
            ('jarvis_reader', 'login'),
            ('jarvis_agent', 'nologin'),
            ('jarvis_writer', 'login'),
            ('jarvis_oauth', 'login'),
            ('jarvis_authenticator', 'login noinherit')
        ) as roles (name, options)
        where to_regrole(name) is null
    loop
        begin
            execute format('create role %I %s', wanted.name, wanted.options);
            -- PostgREST applies this in place of its login's, which on Supabase is 8 s.
            execute format('alter role %I set statement_timeout = ''60s''', wanted.name);
        exception when duplicate_object or unique_violation then null;
        end;
    end loop;

    for wanted in
        select * from (values
            ('jarvis_reader', 'jarvis_agent'),
            ('jarvis_agent', 'jarvis_writer'),
            ('jarvis_writer', 'jarvis_authenticator'),
            ('jarvis_oauth', 'jarvis_authenticator'),
            ('jarvis_writer', 'authenticator'),  -- Supabase's PostgREST, where there is one
            ('jarvis_oauth', 'authenticator')
        ) as grants (granted, member)
        where not pg_has_role(to_regrole(member), granted, 'member')
    loop
        begin
            execute format('grant %I to %I', wanted.granted, wanted.member);
        exception when unique_violation then null;
        end;
    end loop;

    -- The owner steps down to these for everyday calls, so that row security binds it too.
    if not (pg_has_role('jarvis_writer', 'usage') and pg_has_role('jarvis_oauth', 'usage')) then
        execute format('grant jarvis_writer, jarvis_oauth to %I', current_user);
    end if;
end;
$$;

grant usage on schema api, jarvis to jarvis_reader;
grant usage on schema api to jarvis_oauth;

-- The migrator makes this ledger before the first migration runs.
alter table jarvis.migrations enable row level security;
create policy readable on jarvis.migrations for select to jarvis_reader using (true);
grant select on jarvis.migrations to jarvis_reader;
