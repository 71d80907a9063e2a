-- The principals, grants and bearer tokens that are still in force.

create or replace view jarvis.live_principals with (security_invoker = true) as
select id, workspace_id, person, role from jarvis.principals
where jarvis.is_in_force(revoked_at, expires_at);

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

-- The bearer tokens that /mcp accepts: OAuth access tokens, and Jarvis tokens of the role `mcp`.
create or replace view jarvis.bearers with (security_invoker = true) as
select token.digest, token.workspace_id, given.person, given.client_id, given.resource
from jarvis.oauth_tokens as token
inner join jarvis.live_grants as given on token.grant_id = given.id
where token.kind = 'access' and token.expires_at > now()
union all
select token.digest, token.workspace_id, principal.person, null, null
from jarvis.token_digests as token
inner join jarvis.live_principals as principal on token.principal_id = principal.id
where principal.role = 'mcp';
