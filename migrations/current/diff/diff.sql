-- api.diff: what a branch changes for agents. Each side is published, read and rolled back.

-- Whether a change to this project can give another one a finding: its rules load there, or a link
-- or an imported edge may lead here from there. Publishing this project cannot change the answer.
create or replace function jarvis.reaches_others(home jarvis.projects) returns boolean
language plpgsql stable as $$
declare
    own constant bigint[] := array(select id from jarvis.sources where project_id = home.id);
begin
    return home.is_global
        or exists (
            select from jarvis.links
            where workspace_id = home.workspace_id and project_name = home.name and source_id <> all(own))
        or exists (
            select from jarvis.edges where workspace_id = home.workspace_id and stated_by is null);
end;
$$;

-- A project as it would be after a publish, which is given as {steps, finish, touched}. `known` has
-- the other side's paths as its keys; each memory at any other path gets its `related` ones.
-- Raising JV000 rolls the publish back, and the variables keep their values.
create or replace function jarvis.outlook(project text, side jsonb, known jsonb) returns jsonb
language plpgsql as $$
declare
    most_compared constant integer := 100;  -- more new memories than this are an import
    home constant jarvis.projects := jarvis.project(project);
    source constant jarvis.sources := jarvis.repository(project);
    new text[];
    seen jsonb;
begin
    begin
        perform api.publish(project, source.generation, side -> 'steps', finish => side -> 'finish');
        new := array(
            select path from jarvis.memories
            where source_id = source.id and not deleted and not known ? path);
        select jsonb_build_object(
            'findings', api.check(project, all_projects => jarvis.reaches_others(home)),
            'bearing', jarvis.bearing_on(home, source.id, coalesce(side -> 'touched', '{}')),
            'is_import', cardinality(new) > most_compared,
            'memories', coalesce(jsonb_object_agg(m.path, cards.card || jsonb_build_object(
                'guards', m.guards, 'blob', m.blob
            ) || case when cardinality(new) <= most_compared and m.path = any(new) then (
                select jsonb_build_object('related', coalesce(jsonb_agg(card order by place), '[]'))
                from jarvis.akin(m.id, new) as ids,
                    unnest(ids) with ordinality as alike (node_id, place)
                inner join jarvis.cards(ids) using (node_id)
                where not jarvis.is_retired(cards.card ->> 'status')) else '{}' end), '{}'))
        into seen
        from jarvis.cards(array(
            select id from jarvis.memories where source_id = source.id and not deleted)) as cards
        cross join lateral (select * from jarvis.memories where id = cards.node_id limit 1) as m;
        raise sqlstate 'JV000';
    exception when sqlstate 'JV000' then null;
    end;
    return seen;
end;
$$;

-- Identifies a finding across the two sides. It leaves out line numbers and the clause ", which …",
-- which tells the latest state of a cause, and gives each renamed file its new path.
create or replace function jarvis.finding_key(finding jsonb, renames jsonb) returns text
language sql immutable
return concat_ws(
    e'\n', finding ->> 'check', finding ->> 'project',
    coalesce(renames ->> (finding ->> 'subject'), finding ->> 'subject'),
    (
        select string_agg(coalesce(renames ->> part.word, part.word), ' ' order by part.place)
        from regexp_split_to_table(
            regexp_replace(finding ->> 'detail', '\mline [0-9]+|, which .*', '', 'g'), ',? '
        ) with ordinality as part (word, place)
    )
);

-- The findings that only `after` has. If it has more with one key than `before` had, those on
-- `touched` lines are taken to be the new ones.
create or replace function jarvis.added_findings(
    before jsonb, after jsonb, renames jsonb, touched jsonb
) returns jsonb
language plpgsql immutable as $$
begin
    return to_jsonb(array(
        with earlier as (
            select jarvis.finding_key(finding, renames) as key, count(*) as times
            from jsonb_array_elements(before) as finding group by 1
        ),
        later as (
            select finding, place, key, row_number() over (
                partition by key
                order by jarvis.is_near(
                    touched -> (finding ->> 'subject'), (finding ->> 'line')::integer, 0), place
            ) as nth
            from jsonb_array_elements(after) with ordinality as listed (finding, place),
                jarvis.finding_key(finding, '{}') as key
        )
        select finding from later left join earlier using (key)
        where nth > coalesce(times, 0) order by place));
end;
$$;

-- Like api.preview, this runs with the caller's rights.
create or replace function api.diff(
    project text, unmerged jsonb, merged jsonb, renames jsonb default '{}'
) returns jsonb
language plpgsql set jit = off as $$
declare
    before constant jsonb := jarvis.outlook(project, unmerged, null);
    after constant jsonb := jarvis.outlook(project, merged, (
        select coalesce(jsonb_object_agg(name, true), '{}')
        from jsonb_object_keys(before -> 'memories') as path,
            unnest(array[path, renames ->> path]) as name
        where name is not null));
begin
    return jsonb_build_object(
        'changes', jarvis.changes_between(before -> 'memories', after -> 'memories', renames),
        'findings', jarvis.compared(project, '[]', jarvis.added_findings(
            before -> 'findings', after -> 'findings', renames, merged -> 'touched')),
        'bearing', (after -> 'bearing') || (before -> 'bearing'),
        'is_import', after -> 'is_import');
end;
$$;
comment on function api.diff is
'Compares the project as it would be after two publishes, each given as {steps, finish, touched}: '
'the memories that change, the new findings, and what bears on the touched lines. Nothing is '
'stored.';

grant execute on function
jarvis.reaches_others, jarvis.outlook, jarvis.finding_key, jarvis.added_findings, api.diff
to jarvis_writer;
