-- What sync learns from git about the code: which lines cite a memory, and what became of the paths
-- that memories name. No line of code is stored.

-- The commit that the two tables describe, and how it was scanned. Null until the first scan.
alter table jarvis.sources add column scan jsonb;

-- A line outside the memories that cites a record's number, a memory's path, or both.
create table jarvis.code_citations (
    workspace_id integer not null,
    source_id bigint not null,
    path text collate "C" not null check (octet_length(path) between 1 and 1024),
    line integer not null,
    series text,  -- such as "adr"
    number bigint,
    cited_path text collate "C" check (octet_length(cited_path) <= 1024),
    -- `past`: the line tells of a replacement. `foreign`: it means another repository's record.
    -- `example`: it is test data or a sample. `self`: the file is that record, but is no memory.
    sense text not null check (sense in ('plain', 'past', 'foreign', 'example', 'self')),
    foreign key (workspace_id, source_id)
    references jarvis.sources (workspace_id, id) on delete cascade
);
create index code_citations_file on jarvis.code_citations (source_id, path);
create index code_citations_number on jarvis.code_citations (source_id, number);
create index code_citations_cited on jarvis.code_citations (source_id, cited_path)
where cited_path is not null;

-- A path that a memory names in its text, in a link or under `anchors`.
create table jarvis.code_mentions (
    workspace_id integer not null,
    source_id bigint not null,
    memory_id bigint not null,
    blob text not null,  -- the version of the memory that was scanned
    line integer not null,
    form text not null check (form in ('text', 'past', 'link', 'anchor')),
    written text not null,
    path text collate "C" not null check (octet_length(path) between 1 and 1024),
    digest text,  -- of the line or, for an anchor, of the code as it was when the memory changed
    is_there boolean not null,
    was_there boolean,  -- when the line was written; null if it is there, or history is lacking
    moved_to text collate "C" check (octet_length(moved_to) <= 1024),
    changed_in text,  -- the commit that removed or moved it, or last changed an anchor's code
    changed_on date,
    foreign key (workspace_id, source_id)
    references jarvis.sources (workspace_id, id) on delete cascade,
    foreign key (workspace_id, memory_id)
    references jarvis.memories (workspace_id, id) on delete cascade
);
create index code_mentions_memory on jarvis.code_mentions (memory_id);
create index code_mentions_path on jarvis.code_mentions (source_id, path);
create index code_mentions_moved on jarvis.code_mentions (source_id, moved_to)
where moved_to is not null;

call jarvis.isolate('jarvis.code_citations');
call jarvis.isolate('jarvis.code_mentions');

-- BEGIN copied from migrations/current/. `make migration` rewrites this part.

-- migrations/current/code/citations.sql
-- The prefixes by which a record is cited, as in `of_record` of jarvis_core/citations.py.
create or replace function jarvis.series_of(path text, number text, aliases text[]) returns text[]
language plpgsql immutable as $$
declare
    folder constant text := substring(lower(path) from '([^/]*)/[^/]*$');
    series text[] := array(
        select distinct code[1]
        from unnest(aliases) as alias, regexp_match(lower(alias), '^([[:alpha:]].*)-0*(\d+)$') as code
        where ltrim(code[2], '0') = ltrim(number, '0'));
begin
    if series = '{}' or concat(series, folder) like '%adr%' then
        series := array_remove(series, 'adr') || 'adr'::text;
    end if;
    if starts_with(substring(path from '[^/]*$'), number) and folder not in ('adr', 'adrs') then
        series := series || (folder || '/');
    end if;
    return series;
end;
$$;

-- Each way to cite each numbered record of a source.
create or replace function jarvis.records_of(source bigint)
returns table (memory_id bigint, path text, series text, number bigint)
language plpgsql stable as $$
begin
    return query
    select m.id, m.path collate "default", named, m.adr_number::bigint
    from jarvis.memories as m,
        unnest(jarvis.series_of(m.path collate "default", m.adr_number, m.aliases)) as named
    where m.source_id = source and not m.deleted and m.adr_number ~ '^[0-9]{1,14}$';
end;
$$;

-- How many leading folders two paths share.
create or replace function jarvis.shared_folders(one text, other text) returns integer
language sql immutable
return (
    select coalesce(min(place) filter (where mine is distinct from theirs), count(*) + 1) - 1
    from
        unnest(
            trim_array(string_to_array(one, '/'), 1), trim_array(string_to_array(other, '/'), 1)
        ) with ordinality as folder (mine, theirs, place)
);

-- The lines that cite these memories of a source. A path outranks a number. Of several records with
-- one number, the nearest to the citing file is meant, and `rivals` are the others as near.
create or replace function jarvis.citing_lines(source bigint, ids bigint[])
returns table (memory_id bigint, path text, line integer, sense text, rivals bigint[])
language plpgsql stable set jit = off as $$
begin
    return query
    with record as materialized (
        select * from jarvis.records_of(source)
        union all
        select null, own.path collate "default", own.series, own.number
        from jarvis.code_citations as own where own.source_id = source and own.sense = 'self'
    ),
    wanted as materialized (
        select r.*, array(
            select jsonb_build_object('id', rival.memory_id, 'path', rival.path)
            from record as rival
            where (rival.series, rival.number) = (r.series, r.number) and rival.path <> r.path
        ) as namesakes
        from record as r where r.memory_id = any(ids)
    )
    select m.id, c.path collate "default", c.line, c.sense, '{}'::bigint[]
    from jarvis.memories as m
    cross join lateral (
        select * from jarvis.code_citations as c
        where c.source_id = source and c.cited_path = m.path offset 0) as c
    where m.id = any(ids) and m.source_id = source and not m.deleted and c.sense <> 'foreign'
    union
    select wanted.memory_id, c.path collate "default", c.line, c.sense, coalesce(near.tied, '{}')
    from wanted
    cross join lateral (
        select * from jarvis.code_citations as c
        where c.source_id = source and c.number = wanted.number offset 0) as c
    cross join lateral (
        select max(lead) as lead, array_agg(id) filter (where lead = 0 and id is not null) as tied
        from (
            select (namesake ->> 'id')::bigint as id,
                jarvis.shared_folders(c.path collate "default", namesake ->> 'path')
                - jarvis.shared_folders(c.path collate "default", wanted.path) as lead
            from unnest(wanted.namesakes) as namesake) as compared) as near
    where c.series = wanted.series and c.sense not in ('foreign', 'self')
        and coalesce(near.lead, 0) <= 0
        and (c.cited_path is null or not exists (
            select from jarvis.memories as named
            where named.source_id = source and named.path = c.cited_path and not named.deleted));
end;
$$;

create or replace function api.citing_code(project text, target text) returns jsonb
language plpgsql stable as $$
declare
    node constant bigint := jarvis.find(project, target);
    source constant bigint := (select source_id from jarvis.memories where id = node);
begin
    return to_jsonb(array(
        select jsonb_build_object('path', path, 'line', line)
        from jarvis.citing_lines(source, array[node])
        group by path, line order by path collate "C", line));
end;
$$;
comment on function api.citing_code is
'The lines of a memory''s repository, outside its memories, that cite it by number or by path.';

-- Whether a file tells what once was, so that nobody should bring it up to date.
create or replace function jarvis.is_chronicle(path text) returns boolean
language sql immutable
return path ~* (
    '(^|/)(change[-_]?logs?|changes|history|news|release[-_]?notes)'
    || '([-_.][^/]*)?\.(mdx?|rst|txt|adoc)$|(^|/)(changelog|changes|history|news)$'
    || '|(^|/)(\.changesets?|changelogs?(\.d)?|release[-_]?notes|newsfragments|_?archived?)/'
    || '|(^|/)\d{4}-\d\d-\d\d[^/]*\.(mdx?|rst|txt|adoc)$'
);

grant execute on function
jarvis.series_of, jarvis.records_of, jarvis.shared_folders, jarvis.citing_lines, api.citing_code,
jarvis.is_chronicle
to jarvis_reader;

-- migrations/current/code/faults.sql
-- One row for each path that a live memory names and that is gone, and for each anchor whose code
-- has changed. A memory that was edited since the last scan has none.
create or replace view jarvis.code_faults with (security_invoker = true) as
select
    memory.workspace_id,
    memory.project_id,
    mention.memory_id,
    case when mention.is_there then 'code_changed' else 'missing_code' end as check_name,
    memory.path collate "default" as subject,
    mention.line,
    case
        when mention.is_there then format('is anchored to %s, which changed', mention.written)
        else
            format(
                '%s %s, which %s',
                case mention.form
                    when 'anchor' then 'is anchored to' when 'link' then 'links to' else 'names'
                end,
                mention.written,
                case
                    when mention.moved_to is not null then 'moved to ' || mention.moved_to
                    when mention.was_there then 'was removed'
                    else 'does not exist'
                end
            )
    end collate "default" || coalesce(
        ' on ' || to_char(mention.changed_on, 'YYYY-MM-DD')
        || ' (' || left(mention.changed_in, 7) || ')', ''
    ) as detail,
    case
        when mention.is_there
            then 'Check the memory against the code. Then edit it, or set `verified` to that day.'
        when mention.moved_to is not null then 'Write the new path.'
        else 'Correct the line, or retire the memory if it went with the code.'
    end as remedy
from jarvis.code_mentions as mention
cross join
    lateral (
        select m.workspace_id, m.project_id, m.path, m.verified from jarvis.memories as m
        where m.id = mention.memory_id and m.blob = mention.blob and not m.deleted
        order by m.id limit 1
    ) as memory
where
    (not mention.is_there or mention.changed_in is not null)
    and case
        when mention.is_there then coalesce(mention.changed_on > memory.verified, true)
        when mention.form = 'text' then mention.was_there
        else mention.form in ('link', 'anchor')
    end
    and jarvis.retired_as(mention.memory_id) is null;

-- One memory's findings that `[accept]` does not cover. For most memories it is one index lookup.
create or replace function jarvis.code_faults_of(memory bigint) returns setof jarvis.code_faults
language plpgsql stable rows 1 set plan_cache_mode = force_generic_plan as $$
begin
    return query
    select * from jarvis.code_faults as fault
    where fault.memory_id = memory
        and not jarvis.is_accepted(fault.project_id, fault.check_name, fault.subject)
    order by fault.line, fault.detail;
end;
$$;

grant select on jarvis.code_faults to jarvis_reader;
grant execute on function jarvis.code_faults_of to jarvis_reader;

-- migrations/current/code/scans.sql
create or replace function api.code_facts(project text, paths jsonb default null) returns jsonb
language plpgsql stable set jit = off as $$
declare
    source constant bigint := (jarvis.repository(project)).id;
    touched constant text[] := array(select jsonb_array_elements_text(paths));
    concerned constant bigint[] := case
        when paths is null then array(
            select distinct memory_id from jarvis.code_mentions where source_id = source)
        else array(
            select memory_id from jarvis.code_mentions
            where source_id = source and (path = any(touched) or moved_to = any(touched))
            union
            select id from jarvis.memories
            where source_id = source and not deleted and path = any(touched))
    end;
begin
    return jsonb_build_object(
        'series', array(select distinct series from jarvis.records_of(source) order by 1),
        'memories', array(
            select jsonb_build_object(
                'path', (select path from jarvis.memories where id = memory_id), 'blob', blob,
                'mentions', jsonb_agg(
                    to_jsonb(mention) - array['workspace_id', 'source_id', 'memory_id', 'blob']))
            from jarvis.code_mentions as mention
            where memory_id = any(concerned) group by memory_id, blob));
end;
$$;
comment on function api.code_facts is
'The prefixes of a repository''s records, and what the last scan found for the memories that lie '
'at these `paths` or name one of them. Without `paths`, for all.';

-- Stores a scan. It replaces the citations of its `files`, and the mentions of its `memories`. If
-- `all_files` or `all_memories` is set, those that it does not list have none.
create or replace function jarvis.record_scan(source jarvis.sources, code jsonb) returns void
language plpgsql strict as $$
declare
    files constant text[] := array(select jsonb_object_keys(code -> 'files'));
begin
    update jarvis.sources set scan = code -> 'scan' where id = source.id;

    if (code -> 'all_files')::boolean then
        delete from jarvis.code_citations where source_id = source.id;
    else
        delete from jarvis.code_citations where source_id = source.id and path = any(files);
    end if;
    insert into jarvis.code_citations (
        workspace_id, source_id, path, line, series, number, cited_path, sense)
    select source.workspace_id, source.id, file.key, c.*
    from jsonb_each(code -> 'files') as file,
        jsonb_to_recordset(file.value)
            as c (line integer, series text, number bigint, cited_path text, sense text);

    if (code -> 'all_memories')::boolean then
        delete from jarvis.code_mentions where source_id = source.id;
    else
        delete from jarvis.code_mentions
        where memory_id = any(array(
            select m.id
            from jsonb_to_recordset(code -> 'memories') as given (path text)
            cross join lateral (
                select id from jarvis.memories
                where source_id = source.id and path = given.path and not deleted
                union all
                select id from jarvis.memories
                where source_id = source.id and path = given.path and deleted) as m));
    end if;
    insert into jarvis.code_mentions (
        workspace_id, source_id, memory_id, blob, line, form, written, path, digest, is_there,
        was_there, moved_to, changed_in, changed_on)
    select source.workspace_id, source.id, m.id, given.blob, mention.*
    from jsonb_to_recordset(code -> 'memories') as given (path text, blob text, mentions jsonb)
    cross join lateral (
        select id, case when strpos(body || extra::text, '[redacted]') > 0
            then body || extra::text end as redacted_text
        from jarvis.memories
        where source_id = source.id and path = given.path and not deleted and blob = given.blob
        limit 1) as m
    cross join lateral jsonb_to_recordset(given.mentions) as mention (
        line integer, form text, written text, path text, digest text, is_there boolean,
        was_there boolean, moved_to text, changed_in text, changed_on date)
    -- The file may still hold what was redacted from its memory.
    where m.redacted_text is null or strpos(m.redacted_text, mention.written) > 0;
end;
$$;

grant execute on function api.code_facts to jarvis_reader;

-- migrations/current/findings/code_changed.sql
-- Finds anchors whose code changed after the memory did, and after its `verified` date.
create or replace view jarvis.code_changed with (security_invoker = true) as
select
    workspace_id,
    project_id,
    'warning' as severity,
    subject,
    line,
    detail,
    remedy
from jarvis.code_faults
where check_name = 'code_changed';

grant select on jarvis.code_changed to jarvis_reader;

-- migrations/current/findings/code_cites_nothing.sql
-- The citations of a number that no record has, in a series that the source has records of. A
-- record that was rejected, or that lies outside the sources, still exists.
create or replace function jarvis.unfounded_citations(source bigint)
returns setof jarvis.code_citations
language plpgsql stable set jit = off set enable_nestloop = off as $$
begin
    return query
    with record as materialized (select series, number from jarvis.records_of(source)),
    unknown as materialized (
        select series, number from jarvis.code_citations
        where source_id = source and series in (select series from record)
        except
        select series, number from record
        except
        select series, number from jarvis.code_citations where source_id = source and sense = 'self'
    )
    select c.* from jarvis.code_citations as c
    where c.source_id = source and (c.series, c.number) in (select * from unknown)
        and c.sense = 'plain' and not jarvis.is_chronicle(c.path collate "default")
        and not exists (
            select from jarvis.rejections as r
            where r.source_id = source and r.path ~ ('(^|/)[^/0-9]*0*' || c.number || '[^/0-9][^/]*$'));
end;
$$;

create or replace view jarvis.code_cites_nothing with (security_invoker = true) as
select
    source.workspace_id,
    source.project_id,
    'warning' as severity,
    cited.path collate "default" as subject,
    cited.line,
    format(
        'cites %s%s, but there is no such record',
        case when cited.series like '%/' then cited.series else upper(cited.series) || '-' end,
        cited.number
    ) as detail,
    'Correct the number, add the record, or say which repository has it.' as remedy
from jarvis.sources as source
cross join lateral jarvis.unfounded_citations(source.id) as cited
where source.scan is not null;

grant select on jarvis.code_cites_nothing to jarvis_reader;
grant execute on function jarvis.unfounded_citations to jarvis_reader;

-- migrations/current/findings/code_cites_retired.sql
-- The lines of a source's code that cite a retired memory as if it were in force. A line is spared
-- if it tells of the replacement, or if the successor is cited within three lines of it.
create or replace function jarvis.outdated_lines(source bigint)
returns table (memory_id bigint, path text, line integer)
language plpgsql stable set jit = off as $$
declare
    retired constant bigint[] := jarvis.retired_ids();
begin
    if retired = '{}' or not exists (select from jarvis.code_citations where source_id = source) then
        return;
    end if;
    return query
    with succession as materialized (
        select id, array(select jarvis.successors(id)) as later from unnest(retired) as id
    ),
    cited as materialized (
        select * from jarvis.citing_lines(
            source, retired || array(select distinct unnest(later) from succession))
    )
    select distinct old.memory_id, old.path, old.line
    from cited as old
    inner join succession on old.memory_id = succession.id
    where old.sense = 'plain' and old.rivals <@ retired and not jarvis.is_chronicle(old.path)
        and not exists (
            select from cited as new
            where new.path = old.path and abs(new.line - old.line) <= 3
                and new.memory_id = any(succession.later));
end;
$$;

create or replace view jarvis.code_cites_retired with (security_invoker = true) as
select
    source.workspace_id,
    source.project_id,
    'warning' as severity,
    cited.path as subject,
    cited.line,
    format(
        'cites %s, which %s',
        jarvis.label(cited.memory_id, source.project_id),
        jarvis.fate(cited.memory_id, source.project_id)
    ) as detail,
    'Check that this still holds, and cite what is in force now.' as remedy
from jarvis.sources as source
cross join lateral jarvis.outdated_lines(source.id) as cited
where source.scan is not null;

grant select on jarvis.code_cites_retired to jarvis_reader;
grant execute on function jarvis.outdated_lines to jarvis_reader;

-- migrations/current/findings/missing_code.sql
-- Finds paths that a live memory names, and that are gone or have moved.
create or replace view jarvis.missing_code with (security_invoker = true) as
select
    workspace_id,
    project_id,
    'warning' as severity,
    subject,
    line,
    detail,
    remedy
from jarvis.code_faults
where check_name = 'missing_code';

grant select on jarvis.missing_code to jarvis_reader;

-- migrations/current/memories/publish.sql
create or replace function jarvis.finish_publish(source jarvis.sources, finish jsonb) returns void
language plpgsql as $$
declare
    read_by constant integer := coalesce((finish ->> 'reader')::integer, 0);
begin
    update jarvis.sources
    set head = finish ->> 'head', unfinished = false, replayed = null,
        -- What an older reader sent for unchanged files was ignored, so they are still to be read.
        reread = reread and read_by < reader, reader = greatest(reader, read_by),
        folders = coalesce(finish -> 'folders', folders), exclusions = finish -> 'exclusions',
        left_out = coalesce(finish -> 'left_out', left_out),
        accept = coalesce(finish -> 'accept', accept),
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
    insert into jarvis.rejections (workspace_id, source_id, path, blob, line, message, reader)
    select source.workspace_id, source.id, r.*, read_by
    from jsonb_to_recordset(finish -> 'rejected')
        as r (path text, blob text, line integer, message text)
    where not exists (
        select from jarvis.memories as m
        where m.source_id = source.id and not m.deleted and m.path = r.path and m.blob = r.blob
            and m.reader > read_by);
    if (finish ->> 'shared')::boolean and not source.shared then
        perform jarvis.begin_sharing(source.id);
    end if;

    perform jarvis.record_scan(source, finish -> 'code');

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
select 'unread_status', * from jarvis.unread_status
union all
select 'supersession_cycle', * from jarvis.supersession_cycle
union all
select 'contradiction', * from jarvis.contradiction
union all
select 'status_disagrees', * from jarvis.status_disagrees
union all
select 'cites_retired', * from jarvis.cites_retired
union all
select 'dangling_link', * from jarvis.dangling_link
union all
select 'ambiguous_link', * from jarvis.ambiguous_link
union all
select 'missing_code', * from jarvis.missing_code
union all
select 'code_changed', * from jarvis.code_changed
union all
select 'code_cites_retired', * from jarvis.code_cites_retired
union all
select 'code_cites_nothing', * from jarvis.code_cites_nothing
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
