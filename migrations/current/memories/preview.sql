-- Previews a publish: it is carried out, its findings are read, and it is rolled back.

-- api.preview runs with the caller's rights, so it returns only findings that the caller may see.
create or replace function api.preview(
    project text, steps jsonb, finish jsonb default null, name text default null
) returns jsonb
language plpgsql as $$
declare
    before constant jsonb := api.check(name => name, all_projects => true);
    after jsonb;
begin
    begin
        perform api.publish(
            project, (jarvis.repository(project)).generation, steps, finish => finish);
        after := api.check(name => name, all_projects => true);
        raise sqlstate 'JV000';
    exception when sqlstate 'JV000' then null;
    end;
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
comment on function api.preview is
'Returns the project''s findings as they would be after this publish, and any new findings that '
'it would cause in other projects. Nothing is stored.';

create or replace function api.preview_drafts(project text, branch text) returns jsonb
language plpgsql as $$
#variable_conflict use_variable
declare
    source constant jarvis.sources := jarvis.repository(project);
    changes jsonb;
    paths text[];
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
    return to_jsonb(array(
        select finding
        from jsonb_array_elements(api.preview(
            project, jsonb_build_array(jsonb_build_object('changes', changes)),
            name => 'stale_premise')) as finding
        where (finding -> 'new')::boolean or finding ->> 'subject' = any(paths)));
end;
$$;
comment on function api.preview_drafts is
'The memories that a branch''s drafts would leave stale once it is merged.';

grant execute on function api.preview, api.preview_drafts to jarvis_writer;
