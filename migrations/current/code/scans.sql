-- What sync reads before it scans the code, and how the result is stored with a publish.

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
