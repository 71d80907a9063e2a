-- Previews a publish: it is carried out, its findings are read, and it is rolled back.

-- The project's findings in `after`, and other projects' that are not in `before`. Each says
-- whether it is `new`.
create or replace function jarvis.compared(project text, before jsonb, after jsonb) returns jsonb
language plpgsql immutable as $$
begin
    return to_jsonb(array(
        select finding || jsonb_build_object('new', is_new) || case
            -- A finding in another project is only a warning, because that project cannot link to
            -- the successor until it is published.
            when finding ->> 'project' <> project then '{"severity": "warning"}'::jsonb else '{}'
        end
        from jsonb_array_elements(after) as finding
        cross join lateral (
            select finding - 'line' not in (select jsonb_array_elements(before) - 'line') as is_new
        ) as compared
        where finding ->> 'project' = project or is_new));
end;
$$;

-- api.preview runs with the caller's rights, so it returns only findings that the caller may see.
create or replace function api.preview(
    project text, steps jsonb, finish jsonb default null, name text default null
) returns jsonb
language plpgsql as $$
declare
    is_reaching constant boolean := jarvis.reaches_others(jarvis.project(project));
    before constant jsonb := api.check(project, name, is_reaching);
    after jsonb;
begin
    begin
        perform api.publish(
            project, (jarvis.repository(project)).generation, steps, finish => finish);
        after := api.check(project, name, is_reaching);
        raise sqlstate 'JV000';
    exception when sqlstate 'JV000' then null;
    end;
    return jarvis.compared(project, before, after);
end;
$$;
comment on function api.preview is
'Returns the project''s findings as they would be after this publish, and any new findings that '
'it would cause in other projects. Nothing is stored.';

-- The nodes whose staleness, or the wording of it, may have changed since this row of provenance.
-- A change to a successor concerns all that it replaced, and so all that rests on those.
create or replace function jarvis.shaken_since(last_record bigint) returns bigint[]
language plpgsql stable as $$
begin
    return array(
        with recursive changed (id) as (
            select unnest(array[record.node_id, case when exists (
                select from jarvis.relations
                where workspace_id = record.workspace_id and name = record.relation
                    and retires_as is not null) then record.to_id end])
            from jarvis.provenance as record where record.id > last_record
            union
            select replaced.to_id
            from changed cross join lateral (
                select to_id from jarvis.edges
                where from_id = changed.id and retires_as is not null offset 0) as replaced
        )
        select * from jarvis.resting_on(array(select id from changed where id is not null), '{}'));
end;
$$;

-- What api.check says of stale premises, for these nodes alone.
create or replace function jarvis.check_staleness(ids bigint[]) returns jsonb
language plpgsql stable as $$
begin
    return to_jsonb(array(
        select jsonb_build_object(
            'check', 'stale_premise', 'severity', f.severity,
            'project', (select p.name from jarvis.projects as p where p.id = f.project_id),
            'subject', f.subject, 'line', f.line, 'detail', f.detail, 'remedy', f.remedy)
        from jarvis.stale_findings(ids) as f
        where not jarvis.is_accepted(f.project_id, 'stale_premise', f.subject)
        order by f.project_id, f.subject collate "C", f.line, f.detail));
end;
$$;

-- Every push waits for this, so it looks only at the nodes that the drafts can affect.
create or replace function api.preview_drafts(project text, branch text) returns jsonb
language plpgsql set enable_seqscan = off set jit = off as $$
#variable_conflict use_variable
declare
    source constant jarvis.sources := jarvis.repository(project);
    changes jsonb;
    paths text[];
    last_record bigint;
    concerned bigint[];
    after jsonb;
begin
    perform jarvis.limit_lock_waits();
    -- More than 500 drafts are taken for an import, which is too slow to preview during a push.
    select jsonb_agg(to_jsonb(draft)), array_agg(draft.path) into changes, paths
    from (
        select d.path, d.blob, d.document from jarvis.drafts as d
        where d.source_id = source.id and d.branch = branch limit 501) as draft;
    if paths is null or cardinality(paths) > 500 then
        return '[]';
    end if;
    last_record := coalesce((select id from jarvis.provenance order by id desc limit 1), 0);
    begin
        perform api.publish(
            project, source.generation, jsonb_build_array(jsonb_build_object('changes', changes)));
        concerned := jarvis.shaken_since(last_record) || array(
            select m.id from jarvis.memories as m
            where m.source_id = source.id and not m.deleted and m.path = any(paths));
        after := jarvis.check_staleness(concerned);
        raise sqlstate 'JV000';
    exception when sqlstate 'JV000' then null;
    end;
    return to_jsonb(array(
        select finding
        from jsonb_array_elements(
            jarvis.compared(project, jarvis.check_staleness(concerned), after)) as finding
        where (finding -> 'new')::boolean or finding ->> 'subject' = any(paths)));
end;
$$;
comment on function api.preview_drafts is
'The memories that a branch''s drafts would leave stale once it is merged.';

grant execute on function
jarvis.compared, jarvis.shaken_since, jarvis.check_staleness, api.preview, api.preview_drafts
to jarvis_writer;
