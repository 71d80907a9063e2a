-- PostgREST applies the settings only of roles that were granted directly to its login. Readers and
-- agents were not, so they kept the login's limits, which on Supabase are 8 s. That login also
-- waits at most 8 s for a lock, which failed a push that queued behind a first sync.

do $$
declare
    wanted text;
    login text;
begin
    foreach wanted in array array['jarvis_reader', 'jarvis_agent', 'jarvis_writer', 'jarvis_oauth']
    loop
        begin
            if not exists (
                select from pg_roles where rolname = wanted and rolconfig::text ~ 'lock_timeout='
            ) then
                execute format('alter role %I set lock_timeout = ''60s''', wanted);
            end if;
            for login in
                select rolname from pg_roles as candidate
                where rolname in ('jarvis_authenticator', 'authenticator') and not exists (
                    select from pg_auth_members
                    where roleid = to_regrole(wanted) and member = candidate.oid)
            loop
                execute format('grant %I to %I', wanted, login);
            end loop;
        exception
            -- Roles belong to the cluster. If they are another owner's, or another database is
            -- being migrated at this moment, that migration makes these changes.
            when insufficient_privilege or unique_violation or internal_error then null;
        end;
    end loop;
end;
$$;

notify pgrst, 'reload config';
