-- What a publish would do: it is done, looked at, and rolled back.

-- Runs as its caller, so the findings are those that this caller may see.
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
            -- Another project cannot point at a successor until it exists, so it blocks nothing.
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
'The findings as they would be after this publish, with those it causes in other projects.';

create or replace function api.preview_drafts(project text, branch text) returns jsonb
language plpgsql as $$
#variable_conflict use_variable
declare
    source constant jarvis.sources := jarvis.repository(project);
    changes jsonb;
    paths text[];
begin
    -- More than one batch of files is an import, and not worth holding up a push for.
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
