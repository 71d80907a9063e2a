-- Identifies the caller and their workspace. A caller with no principal has no workspace, and so
-- sees no rows.

create or replace function jarvis.is_in_force(revoked_at timestamptz, expires_at timestamptz)
returns boolean
language sql stable
return revoked_at is null and coalesce(expires_at > now(), true);

create or replace function jarvis.current_principal() returns jarvis.principals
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
    where id = claimed and jarvis.is_in_force(revoked_at, expires_at);
    return principal;
end;
$$;

create or replace function jarvis.current_workspace() returns integer
language sql stable
return (jarvis.current_principal()).workspace_id;

-- Returns the caller's principal. Unlike current_principal, it refuses an unknown caller with a
-- message.
create or replace function jarvis.caller() returns jarvis.principals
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

-- Whether the token of this name is another person's. A name that two people have held counts as
-- another's. SECURITY DEFINER, because only the owner may read the principals.
create or replace function jarvis.is_teammate(principal text) returns boolean
language plpgsql stable security definer set search_path = pg_catalog, pg_temp as $$
declare
    me constant jarvis.principals := jarvis.current_principal();
begin
    return (
        select coalesce(bool_or(person <> me.person), true) from jarvis.principals
        where workspace_id = me.workspace_id and name = principal);
end;
$$;

grant execute on function
jarvis.current_principal, jarvis.current_workspace, jarvis.caller, jarvis.is_teammate
to jarvis_reader;
