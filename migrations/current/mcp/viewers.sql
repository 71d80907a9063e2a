-- The HTTP MCP server reads for many people with one credential. In each call it names the person,
-- called the viewer, by the digest of their bearer token. That decides whose private sources are
-- visible. Any login can set this header, but it needs the digest of a live token to pass for
-- someone.

create or replace function jarvis.viewer_digest() returns text
language sql stable
return nullif(current_setting('request.headers', true), '')::jsonb ->> 'jarvis-viewer';

-- Returns the person whose private rows are visible: the viewer if the call names one, and
-- otherwise the caller.
create or replace function jarvis.viewer(me jarvis.principals) returns text
language plpgsql stable as $$
declare
    named constant text := jarvis.viewer_digest();
begin
    if named is null then
        return me.person;
    end if;
    return (
        select person from jarvis.bearers where digest = named and workspace_id = me.workspace_id);
end;
$$;

-- The same, for row policies. SECURITY DEFINER, because a reader may not read the bearers.
create or replace function jarvis.viewing_person() returns text
language sql stable security definer set search_path = pg_catalog, pg_temp
return jarvis.viewer(jarvis.current_principal());

create or replace function api.mcp_status() returns jsonb
language sql stable
return api.status() || jsonb_build_object('viewer', jarvis.viewer_digest());
comment on function api.mcp_status is
'Calls `status`, and adds the `Jarvis-Viewer` header as it arrived. The MCP server uses this to '
'check that no gateway drops the header.';

grant execute on function jarvis.viewer_digest, jarvis.viewing_person, api.mcp_status
to jarvis_reader;
