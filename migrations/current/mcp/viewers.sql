-- One HTTP MCP server reads for many people with one credential. Each of its calls names the
-- viewer by the digest of their bearer token, which decides whose private sources are in sight.
-- Any login can set this header, but to no gain: it takes a live token's digest to pass for anyone.

create or replace function jarvis.viewer_digest() returns text
language sql stable
return nullif(current_setting('request.headers', true), '')::jsonb ->> 'jarvis-viewer';

-- Whose private rows are in sight: the viewer's if there is one, else the caller's own.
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

create or replace function api.mcp_status() returns jsonb
language sql stable
return api.status() || jsonb_build_object('viewer', jarvis.viewer_digest());
comment on function api.mcp_status is
'As `status`, with the `Jarvis-Viewer` header as it arrived: a gateway must not drop it.';

grant execute on function jarvis.viewer_digest, api.mcp_status to jarvis_reader;
