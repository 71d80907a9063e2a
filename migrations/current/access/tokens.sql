-- Creating workspaces, and the principals that tokens stand for. Only the spine's owner may call
-- these functions, so there are no grants.

create or replace function jarvis.workspace_id(workspace text) returns integer
language plpgsql stable as $$
declare
    id constant integer := (select w.id from jarvis.workspaces as w where w.name = workspace);
begin
    if id is null then
        perform jarvis.refuse(
            404, format('There is no workspace "%s".', workspace),
            format('Did you mean "%s"?',
                jarvis.nearest(workspace, array(select name from jarvis.workspaces))));
    end if;
    return id;
end;
$$;

create or replace function api.create_workspace(name text) returns jsonb
language plpgsql as $$
begin
    insert into jarvis.workspaces (name) values (jarvis.as_slug('workspace', name));
    return jsonb_build_object('name', name);
exception when unique_violation then
    perform jarvis.refuse(
        409, format('Workspace "%s" exists already.', name), 'Choose another name.');
end;
$$;
comment on function api.create_workspace is 'Makes a workspace with the built-in vocabulary.';

create or replace function api.create_principal(
    name text,
    role text,
    person text default null,
    workspace text default 'default',
    expires_at timestamptz default null
) returns jsonb
language plpgsql as $$
declare
    made jarvis.principals;
begin
    if coalesce(person, name) = jarvis.unclaimed() then
        perform jarvis.refuse(
            422, format('"%s" cannot be the name of a person.', jarvis.unclaimed()),
            '`jarvis db assign PERSON` gives the unclaimed rows to someone.');
    end if;
    insert into jarvis.principals (workspace_id, name, person, role, expires_at)
    values (
        jarvis.workspace_id(workspace), name, coalesce(person, name),
        jarvis.one_of('role', role, array['reader', 'agent', 'writer', 'mcp', 'oauth']), expires_at)
    returning * into made;
    return to_jsonb(made) - 'workspace_id' || jsonb_build_object('workspace', workspace);
exception
    when unique_violation then
        perform jarvis.refuse(
            409, format('A token named "%s" exists already.', name),
            'Choose another name, or revoke that token first.');
    when check_violation then
        perform jarvis.refuse(
            422, 'A token''s name must have 1 to 200 characters.', 'Choose another name.');
end;
$$;
comment on function api.create_principal is
'Records the person and role that a new token stands for. The token is a JWT whose `sub` claim is '
'the returned `id`.';

create or replace function api.principals(workspace text default 'default') returns jsonb
language sql stable
begin atomic
    select coalesce(jsonb_agg(to_jsonb(principal) - 'workspace_id' order by principal.name), '[]')
    from jarvis.principals as principal
    where
        principal.workspace_id = jarvis.workspace_id(workspace)
        and principal.id not in (select login.principal_id from jarvis.logins as login);
end;
comment on function api.principals is 'The tokens of a workspace, without their secrets.';

create or replace function api.revoke_principal(name text, workspace text default 'default')
returns jsonb
language plpgsql as $$
begin
    update jarvis.principals as principal set revoked_at = now()
    where principal.workspace_id = jarvis.workspace_id(workspace)
        and principal.name = revoke_principal.name and principal.revoked_at is null
        and principal.id not in (select principal_id from jarvis.logins);
    if not found then
        perform jarvis.refuse(
            404, format('No token in force is named "%s".', name), 'See `jarvis token list`.');
    end if;
    return jsonb_build_object('revoked', name);
end;
$$;
comment on function api.revoke_principal is
'Revokes a token. It is refused from the next request on.';
