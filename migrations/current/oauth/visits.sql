-- A visit to the pages is an OAuth grant whose client is the server itself. So it is listed,
-- expires and is ended as any other sign-in is.

-- Registers the pages as a client, if they are not one yet, and stores a request of theirs.
create or replace function api.oauth_visit(client text, resource text, request jsonb, digest text)
returns jsonb
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
begin
    insert into jarvis.oauth_clients (workspace_id, id, metadata, expires_at)
    values (
        (jarvis.caller()).workspace_id, client,
        jsonb_build_object(
            'client_id', client, 'client_name', 'Jarvis pages',
            'redirect_uris', jsonb_build_array(request -> 'redirect_uri'),
            'grant_types', array['authorization_code', 'refresh_token'],
            'token_endpoint_auth_method', 'none'),
        null)
    on conflict do nothing;
    return api.oauth_begin(client, resource, request, digest);
end;
$$;
comment on function api.oauth_visit is
'Calls `oauth_begin` for the pages, and registers them as that client if need be.';

-- The grant records the principal, so it ends if that token is revoked.
create or replace function api.oauth_invite(request text, code text, principal text) returns jsonb
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
declare
    workspace constant integer := (jarvis.caller()).workspace_id;
    asked constant bigint := jarvis.oauth_spend('request', request);
begin
    update jarvis.oauth_grants as given
    set person = holder.person, principal_id = holder.id, expires_at = now() + interval '1 hour'
    from jarvis.principals as holder
    where given.id = asked and holder.workspace_id = workspace and holder.name = principal
        and jarvis.is_in_force(holder.revoked_at, holder.expires_at);
    if not found then
        perform jarvis.refuse(
            404, format('No token in force is named "%s".', principal), 'See `jarvis token list`.');
    end if;
    insert into jarvis.oauth_tokens (digest, workspace_id, grant_id, kind, expires_at)
    values (code, workspace, asked, 'code', now() + interval '1 hour');
    return jsonb_build_object('grant', asked);
end;
$$;
comment on function api.oauth_invite is
'Approves a request in the name of `principal`, with a code that lasts an hour. This makes the '
'link that `jarvis serve` prints.';

grant execute on function api.oauth_visit, api.oauth_invite to jarvis_oauth;
