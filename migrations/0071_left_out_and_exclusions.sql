-- A source records the `exclude` globs that it was published with, and what sync left out of it.
-- `exclusions` is null after a publish by a client that does not know of them.
alter table jarvis.sources
add column exclusions jsonb,
add column left_out jsonb not null default '[]',
add constraint left_out_is_a_list_of_files check (
    jsonb_typeof(left_out) = 'array' and not left_out @? '$[*] ? (!(@.path.type() == "string"))'
);

-- BEGIN copied from migrations/current/. `make migration` rewrites this part.

-- migrations/current/findings/left_out_file.sql
-- Finds what lies in a source and looks like memory, but is not read: a symbolic link, or a
-- document in another format. Sync sees the files, and has put many of one kind into one row.
create or replace view jarvis.left_out_file with (security_invoker = true) as
select
    source.workspace_id,
    source.project_id,
    'warning' as severity,
    omission.path as subject,
    null::integer as line,
    omission.detail,
    omission.remedy
from jarvis.sources as source
cross join lateral jsonb_to_recordset(source.left_out)
    as omission (path text, detail text, remedy text);

grant select on jarvis.left_out_file to jarvis_reader;

-- migrations/current/memories/publish.sql
create or replace function jarvis.finish_publish(source jarvis.sources, finish jsonb) returns void
language plpgsql as $$
begin
    update jarvis.sources
    set head = finish ->> 'head', unfinished = false, replayed = null, reread = false,
        folders = coalesce(finish -> 'folders', folders), exclusions = finish -> 'exclusions',
        left_out = coalesce(finish -> 'left_out', left_out),
        root_commit = coalesce(root_commit, finish ->> 'root_commit'),
        shared = case kind when 'git' then true else coalesce((finish ->> 'shared')::boolean, shared) end
    where id = source.id;
    if (finish ->> 'shared')::boolean <> source.shared then
        perform jarvis.relink_workspace(source.workspace_id);
    end if;

    insert into jarvis.heads (workspace_id, source_id, commit_id)
    select source.workspace_id, source.id, finish ->> 'head' where finish ->> 'head' is not null
    on conflict do nothing;

    delete from jarvis.rejections where source_id = source.id;
    insert into jarvis.rejections (workspace_id, source_id, path, blob, line, message)
    select source.workspace_id, source.id, r.*
    from jsonb_to_recordset(finish -> 'rejected')
        as r (path text, blob text, line integer, message text);
    if (finish ->> 'shared')::boolean and not source.shared then
        perform jarvis.begin_sharing(source.id);
    end if;

    -- A draft that the default branch now matches has been merged.
    delete from jarvis.drafts as draft
    where draft.source_id = source.id and (
        draft.branch = source.branch or draft.blob is not distinct from (
            select blob from jarvis.memories
            where source_id = source.id and not deleted and path = draft.path));
end;
$$;

-- migrations/current/findings/findings.sql
-- noqa: disable=AM04,AM07
create or replace view jarvis.findings with (security_invoker = true) as
select 'stale_premise' as check_name, * from jarvis.stale_premise
union all
select 'rejected_file', * from jarvis.rejected_file
union all
select 'left_out_file', * from jarvis.left_out_file
union all
select 'supersession_cycle', * from jarvis.supersession_cycle
union all
select 'contradiction', * from jarvis.contradiction
union all
select 'cites_retired', * from jarvis.cites_retired
union all
select 'dangling_link', * from jarvis.dangling_link
union all
select 'ambiguous_link', * from jarvis.ambiguous_link
union all
select 'orphan_node', * from jarvis.orphan_node
union all
select 'duplicate_node', * from jarvis.duplicate_node
union all
select 'verification_due', * from jarvis.verification_due
union all
select 'startup_overflow', * from jarvis.startup_overflow;

-- noqa: enable=all

-- END copied from migrations/current/.
