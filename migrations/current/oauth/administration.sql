-- What the spine's owner does for the HTTP MCP server. Nobody else may call these functions, so
-- there are no grants.

create or replace function api.record_token(principal text, digest text) returns jsonb
language sql
begin atomic
    insert into jarvis.token_digests (digest, workspace_id, principal_id)
    select digest, workspace_id, id from jarvis.principals
    where id = principal
    returning jsonb_build_object('recorded', principal_id);
end;
comment on function api.record_token is
'Stores the SHA-256 of a principal''s token, so that the MCP server can recognise the token.';

create or replace function api.grants(workspace text default 'default') returns jsonb
language plpgsql stable as $$
declare
    home constant integer := jarvis.workspace_id(workspace);
begin
    return to_jsonb(array(
        select jsonb_build_object(
            'person', given.person, 'client', client.metadata -> 'client_name',
            'redirect_uri', given.request -> 'redirect_uri', 'token', principal.name,
            'created_at', given.created_at, 'expires_at', given.expires_at)
        from jarvis.sign_ins as given
        inner join jarvis.oauth_clients as client
            on given.workspace_id = client.workspace_id and given.client_id = client.id
        left join jarvis.principals as principal on given.principal_id = principal.id
        where given.workspace_id = home
        order by given.person, given.id));
end;
$$;
comment on function api.grants is
'Lists the completed OAuth sign-ins in force: which person has allowed which MCP client.';

create or replace function api.end_grants(person text, workspace text default 'default')
returns jsonb
language plpgsql as $$
declare
    home constant integer := jarvis.workspace_id(workspace);
    ended integer;
begin
    select count(*) into ended from jarvis.sign_ins as given
    where given.workspace_id = home and given.person = end_grants.person;
    -- This also ends a sign-in that is under way.
    delete from jarvis.oauth_grants as given
    where given.workspace_id = home and given.person = end_grants.person;
    if not found then
        perform jarvis.refuse(
            404, format('"%s" is signed in to no MCP client.', person), 'See `jarvis token grants`.');
    end if;
    return jsonb_build_object('person', person, 'ended', ended);
end;
$$;
comment on function api.end_grants is 'Signs a person out of every MCP client.';
