-- A grace for refresh tokens, a consent form that may be sent twice, and sign-ins that end when the
-- identity provider removes the person.

alter table jarvis.oauth_tokens add column spent_at timestamptz;

alter table jarvis.oauth_grants
-- The identity provider's refresh token, encrypted with a key that the database does not have.
add column sealed_token text,
add column confirmed_at timestamptz;  -- when the person last proved who they are

-- The provider cannot be asked about the sign-ins made so far, so they get one more day.
update jarvis.oauth_grants set expires_at = least(expires_at, now() + interval '24 hours')
where person is not null and principal_id is null;

drop function api.oauth_consent(text, text, text, text);

-- BEGIN copied from migrations/current/. `make migration` rewrites this part.

-- migrations/current/oauth/administration.sql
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

-- migrations/current/oauth/bearers.sql
-- The grants that have not expired. A grant also ends when the Jarvis token that approved it is
-- revoked or expires.
create or replace view jarvis.live_grants with (security_invoker = true) as
select
    id, workspace_id, client_id, resource, request, person, principal_id, created_at, expires_at,
    sealed_token, confirmed_at
from jarvis.oauth_grants
where
    expires_at > now() and (principal_id is null or exists (
        select 1 from jarvis.live_principals as principal
        where principal.id = principal_id
    ));

-- The grants that a client can use. A person may allow a client that never comes for its tokens.
create or replace view jarvis.sign_ins with (security_invoker = true) as
select id, workspace_id, client_id, request, person, principal_id, created_at, expires_at
from jarvis.live_grants as given
where exists (
    select 1 from jarvis.oauth_tokens as token
    where
        token.grant_id = given.id and token.kind in ('access', 'refresh')
        and token.expires_at > now()
);

-- migrations/current/oauth/flow.sql
create or replace function jarvis.oauth_lifetime(kind text) returns interval
language sql immutable
return case kind
    when 'request' then interval '10 minutes'
    when 'code' then interval '2 minutes'
    when 'access' then interval '1 hour'
    when 'refresh' then interval '30 days'
    -- How long the consent form may be sent again. A browser drops the answer to the first click
    -- of a double click.
    when 'answer' then interval '30 seconds'
    -- How long a spent refresh token still works, for the other sessions that share it.
    when 'grace' then interval '2 minutes'
    -- A sign-in through an identity provider that cannot be asked about the person again.
    when 'unconfirmed' then interval '24 hours'
end;

-- Uses up a credential and returns its grant. The lock on the grant makes two requests with the
-- same credential take turns, so the second sees it spent.
create or replace function jarvis.oauth_spend(wanted_kind text, wanted_digest text) returns bigint
language plpgsql as $$
declare
    behind constant bigint := api.oauth_lookup(wanted_kind, wanted_digest) ->> 'grant';
begin
    perform from jarvis.oauth_grants where id = behind for update;
    -- The grace counts from the first use, so using a token again does not prolong it.
    update jarvis.oauth_tokens set spent = true, spent_at = coalesce(spent_at, now())
    where digest = wanted_digest and grant_id = behind and (
        not spent or (kind = 'refresh' and spent_at > now() - jarvis.oauth_lifetime('grace')));
    if found then
        return behind;
    end if;
    -- A credential that is used twice may have been stolen, so its grant is revoked.
    delete from jarvis.oauth_grants where id = behind;
    return null;
end;
$$;

-- Marks a request as answered, and leaves it just long enough for the form to be sent again.
-- Returns false if it had an answer already. The caller has locked the grant.
create or replace function jarvis.oauth_answer(request_digest text) returns boolean
language plpgsql as $$
begin
    update jarvis.oauth_tokens
    set spent = true, spent_at = now(), expires_at = now() + jarvis.oauth_lifetime('answer')
    where digest = request_digest and not spent;
    return found;
end;
$$;

create or replace function api.oauth_register(
    client text, metadata jsonb, secret_digest text default null
) returns jsonb
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
declare
    workspace constant integer := (jarvis.caller()).workspace_id;
begin
    perform jarvis.oauth_sweep(workspace);
    insert into jarvis.oauth_clients (workspace_id, id, metadata, secret_digest)
    values (workspace, client, metadata, secret_digest)
    on conflict on constraint oauth_clients_pkey do update set metadata = excluded.metadata;
    return jsonb_build_object('client', client);
end;
$$;
comment on function api.oauth_register is
'Stores a client''s registration, or the latest copy of its metadata document. It expires after '
'seven days unless somebody allows the client in.';

create or replace function api.oauth_lookup(kind text, digest text) returns jsonb
language sql stable security definer set search_path = pg_catalog, pg_temp as $$
    select
        jsonb_build_object(
            'grant', given.id, 'client', given.client_id, 'resource', given.resource,
            'request', given.request, 'client_name', client.metadata -> 'client_name',
            'spent', token.spent, 'expires_at', extract(epoch from token.expires_at),
            'provider', case
                when given.person is not null and given.principal_id is null
                    then jsonb_build_object(
                        'person', given.person, 'sealed', given.sealed_token,
                        'is_due', given.confirmed_at < now() - jarvis.oauth_lifetime('grace')
                    )
            end
        )
    from jarvis.oauth_tokens as token
    inner join jarvis.live_grants as given on token.grant_id = given.id
    inner join jarvis.oauth_clients as client
        on given.workspace_id = client.workspace_id and given.client_id = client.id
    where
        token.workspace_id = (select (jarvis.caller()).workspace_id)
        and token.digest = oauth_lookup.digest and token.kind = oauth_lookup.kind
        and token.expires_at > now();
$$;
create or replace function api.oauth_consent(
    request text, code text, token text default null, person text default null,
    sealed text default null
) returns jsonb
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
#variable_conflict use_variable
declare
    workspace constant integer := (jarvis.caller()).workspace_id;
    asked constant bigint := api.oauth_lookup('request', request) ->> 'grant';
    principal text;
    allowed jarvis.oauth_grants;
begin
    if token is not null or person is null then
        select p.id, p.person into principal, person
        from jarvis.token_digests as known
        inner join jarvis.live_principals as p on known.principal_id = p.id
        where known.digest = token and known.workspace_id = workspace and p.role <> 'oauth';
        if not found then
            return jsonb_build_object('refused', 'token');
        end if;
    end if;
    select * into allowed from jarvis.oauth_grants as given where given.id = asked for update;
    if not found then
        return jsonb_build_object('refused', 'request');
    end if;
    -- Only whoever allowed a request may repeat the answer. They get a code of its own, because the
    -- first may have reached the client, and a code that is used twice ends the grant.
    if not jarvis.oauth_answer(request)
        and (allowed.person, allowed.principal_id) is distinct from (person, principal)
    then
        return jsonb_build_object('refused', 'request');
    end if;
    update jarvis.oauth_grants as given
    set person = person, principal_id = principal, sealed_token = sealed, confirmed_at = now(),
        expires_at = now() + jarvis.oauth_lifetime(
            case when principal is null and sealed is null then 'unconfirmed' else 'refresh' end)
    where given.id = asked;
    update jarvis.oauth_clients as client set expires_at = null
    where client.workspace_id = workspace and client.id = allowed.client_id;
    perform jarvis.oauth_issue(asked, 'code', code);
    return jsonb_build_object('refused', null);
end;
$$;
comment on function api.oauth_consent is
'Approves an authorization request and issues its code. The approver is the holder of the Jarvis '
'`token`, or a `person` whom the identity provider has signed in. `sealed` is that provider''s '
'refresh token, encrypted; without it, such a sign-in lasts 24 hours.';

create or replace function api.oauth_confirm(digest text, sealed text) returns jsonb
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
declare
    given constant bigint := api.oauth_lookup('refresh', digest) ->> 'grant';
begin
    update jarvis.oauth_grants set sealed_token = sealed, confirmed_at = now()
    where id = given and sealed_token is not null;
    return jsonb_build_object('confirmed', found);
end;
$$;
comment on function api.oauth_confirm is
'Records that the identity provider still accepts the person behind a refresh token.';

create or replace function api.oauth_exchange(
    kind text, digest text, access text, refresh text default null
) returns jsonb
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
declare
    given constant bigint := jarvis.oauth_spend(
        jarvis.one_of('kind', kind, array['code', 'refresh']), digest);
    ends timestamptz;
begin
    if given is null then
        return null;
    end if;
    delete from jarvis.oauth_tokens where grant_id = given and expires_at < now();
    -- An identity provider does not tell us when it removes a person. So a grant that it cannot be
    -- asked about is never prolonged, and otherwise access counts from its latest answer.
    update jarvis.oauth_grants set expires_at = now() + jarvis.oauth_lifetime('refresh')
    where id = given and (principal_id is not null or sealed_token is not null);
    select least(
        expires_at,
        case when sealed_token is null then now() else confirmed_at end
        + jarvis.oauth_lifetime('access'))
    into ends from jarvis.oauth_grants where id = given;
    perform jarvis.oauth_issue(given, 'access', access);
    update jarvis.oauth_tokens as token set expires_at = ends where token.digest = access;
    perform jarvis.oauth_issue(given, 'refresh', refresh) where refresh is not null;
    return jsonb_build_object('expires_in', greatest(extract(epoch from ends - now()), 0)::integer);
end;
$$;
comment on function api.oauth_exchange is
'Exchanges a code or a refresh token for new tokens. Using a code twice, or a refresh token more '
'than two minutes after its first use, revokes its grant and returns null.';

create or replace function api.oauth_revoke(digest text) returns jsonb
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
declare
    workspace constant integer := (jarvis.caller()).workspace_id;
    denied constant bigint := api.oauth_lookup('request', digest) ->> 'grant';
begin
    if denied is null then
        delete from jarvis.oauth_grants where workspace_id = workspace and id = (
            select grant_id from jarvis.oauth_tokens as token
            where token.digest = oauth_revoke.digest);
        return jsonb_build_object('revoked', found);
    end if;
    -- A denied request stays for a moment, so that a second click still leads back to the client.
    update jarvis.oauth_grants
    set person = null, principal_id = null, sealed_token = null,
        expires_at = least(expires_at, now() + jarvis.oauth_lifetime('answer'))
    where id = denied;
    delete from jarvis.oauth_tokens where grant_id = denied and kind <> 'request';
    perform jarvis.oauth_answer(digest);
    return jsonb_build_object('revoked', true);
end;
$$;
comment on function api.oauth_revoke is
'Ends the grant that a code or token belongs to, or denies a request.';

grant execute on function
api.oauth_status, api.oauth_register, api.oauth_client, api.oauth_begin, api.oauth_lookup,
api.oauth_consent, api.oauth_confirm, api.oauth_exchange, api.oauth_revoke, api.oauth_bearer
to jarvis_oauth;

-- END copied from migrations/current/.
