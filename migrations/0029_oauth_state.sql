-- What the HTTP MCP server remembers. No secret is stored, only its SHA-256, and no role is granted
-- these tables: `jarvis_oauth` reaches them through the functions of the next migration.

create domain jarvis.digest as text constraint digest_shape check (value ~ '^[0-9a-f]{64}$');

-- The server has no key to check a Jarvis token's signature with, so it knows one by its digest.
create table jarvis.token_digests (
    digest jarvis.digest primary key,
    workspace_id integer not null,
    principal_id text not null unique,
    foreign key (workspace_id, principal_id)
    references jarvis.principals (workspace_id, id) on delete cascade
);

create table jarvis.oauth_clients (
    workspace_id integer not null references jarvis.workspaces on delete cascade,
    id text not null,
    metadata jsonb not null,
    secret_digest jarvis.digest,  -- null for a public client
    -- Anyone may register, so a client is forgotten unless somebody allows it in.
    expires_at timestamptz default now() + interval '7 days',
    primary key (workspace_id, id)
);

-- One sign-in. Every code and token descends from one, and goes when it does.
create table jarvis.oauth_grants (
    id bigint generated always as identity primary key,
    workspace_id integer not null,
    client_id text not null,
    resource text not null,  -- the audience
    request jsonb not null,  -- redirect, PKCE challenge and state, as the client sent them
    person text,  -- null until somebody consents
    principal_id text,  -- the Jarvis token they signed in with; null for OpenID Connect
    created_at timestamptz not null default now(),
    expires_at timestamptz not null,
    unique (workspace_id, id),
    foreign key (workspace_id, client_id)
    references jarvis.oauth_clients (workspace_id, id) on delete cascade,
    foreign key (workspace_id, principal_id)
    references jarvis.principals (workspace_id, id) on delete cascade
);
create index oauth_grants_client on jarvis.oauth_grants (workspace_id, client_id);

create table jarvis.oauth_tokens (
    digest jarvis.digest primary key,
    workspace_id integer not null,
    grant_id bigint not null,
    kind text not null check (kind in ('request', 'code', 'access', 'refresh')),
    expires_at timestamptz not null,
    spent boolean not null default false,  -- kept until it expires, so that reuse is noticed
    foreign key (workspace_id, grant_id)
    references jarvis.oauth_grants (workspace_id, id) on delete cascade
);
create index oauth_tokens_grant on jarvis.oauth_tokens (grant_id);

alter table jarvis.token_digests enable row level security;
alter table jarvis.oauth_clients enable row level security;
alter table jarvis.oauth_grants enable row level security;
alter table jarvis.oauth_tokens enable row level security;

create view jarvis.live_principals with (security_invoker = true) as
select id, workspace_id, person, role from jarvis.principals
where revoked_at is null and coalesce(expires_at > now(), true);

-- A grant is only as good as the Jarvis token behind it, so revoking that token ends it.
create view jarvis.live_grants with (security_invoker = true) as
select id, workspace_id, client_id, resource, request, person, principal_id, created_at, expires_at
from jarvis.oauth_grants
where
    expires_at > now() and (principal_id is null or exists (
        select 1 from jarvis.live_principals as principal
        where principal.id = principal_id
    ));

-- Whatever opens /mcp: an access token, or a Jarvis token that was made for the purpose.
create view jarvis.bearers with (security_invoker = true) as
select token.digest, token.workspace_id, given.person, given.client_id, given.resource
from jarvis.oauth_tokens as token
inner join jarvis.live_grants as given on token.grant_id = given.id
where token.kind = 'access' and token.expires_at > now()
union all
select token.digest, token.workspace_id, principal.person, null, null
from jarvis.token_digests as token
inner join jarvis.live_principals as principal on token.principal_id = principal.id
where principal.role = 'mcp';
