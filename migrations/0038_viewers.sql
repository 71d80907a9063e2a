-- One HTTP MCP server reads for many people with one credential. Each of its calls names the
-- viewer by the digest of their bearer token, which decides whose private sources are in sight.
-- Any login can set this header, but to no gain: it takes a live token's digest to pass for anyone.

create function jarvis.viewer_digest() returns text
language sql stable
return nullif(current_setting('request.headers', true), '')::jsonb ->> 'jarvis-viewer';

create or replace function jarvis.visible_sources() returns bigint[]
language plpgsql stable security definer set search_path = pg_catalog, pg_temp as $$
declare
    me jarvis.principals := jarvis.current_principal();
    viewer constant text := jarvis.viewer_digest();
begin
    if viewer is not null then
        me.person := (
            select person from jarvis.bearers
            where digest = viewer and workspace_id = me.workspace_id);
    end if;
    return array(
        select id from jarvis.sources
        where workspace_id = me.workspace_id and (shared or person = me.person));
end;
$$;

create function api.mcp_status() returns jsonb
language sql stable
return api.status() || jsonb_build_object('viewer', jarvis.viewer_digest());
comment on function api.mcp_status is
'As `status`, with the `Jarvis-Viewer` header as it arrived: a gateway must not drop it.';

grant execute on function jarvis.viewer_digest, api.mcp_status to jarvis_reader;
