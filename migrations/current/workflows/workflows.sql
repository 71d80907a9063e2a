-- A workflow is merged, step by step, from all the files of its name: those of packs, of the
-- project and of the person.

create or replace function jarvis.step_index(steps jsonb, id text) returns integer
language sql immutable
begin atomic
    select step.place::integer - 1
    from jsonb_array_elements(steps) with ordinality as step (body, place)
    where step.body ->> 'id' = id;
end;

-- Merges one step of a higher layer into `steps`. Its keys replace those of the step with the same
-- id.
create or replace function jarvis.lay_step(inout steps jsonb, step jsonb, out problem text)
language plpgsql immutable as $$
declare
    place integer := jarvis.step_index(steps, step ->> 'id');
    old constant jsonb := steps -> place;
    anchor constant text := coalesce(step ->> 'after', step ->> 'before');
    others constant jsonb := coalesce(steps - place, steps);
    merged constant jsonb := jsonb_strip_nulls(
        coalesce(old, '{}') || step - array['after', 'before', 'skip']
    ) || jsonb_build_object('overrides', coalesce(
        old -> 'overrides' || jsonb_build_array(old -> 'origin'), '[]'));
begin
    -- Nobody reviews a personal workflow, so it must not let its owner avoid a gate.
    if step ->> 'origin' = 'person' and (old ? 'gate' or (old is not null and anchor is not null))
    then
        problem := 'a personal workflow can neither change a gate nor move a step. Take it out.';
    elsif step -> 'skip' = 'true' then
        steps := others;
    elsif not merged ?| array['do', 'uses', 'gate'] then
        problem := format(
            'step "%s" overrides no step, and has no do, uses or gate. Correct its id, or add one.',
            step ->> 'id');
    elsif anchor is not null and jarvis.step_index(others, anchor) is null then
        problem := format('there is no step "%s" to go next to.', anchor) || coalesce(
            ' Did you mean "' || jarvis.nearest(anchor, array(
                select jsonb_array_elements(others) ->> 'id')) || '"?', '');
    else
        place := coalesce(
            jarvis.step_index(others, anchor) + (step ? 'after')::integer, place,
            jsonb_array_length(others));
        steps := jsonb_insert(others, array[place::text], merged);
    end if;
end;
$$;

create or replace function jarvis.workflow_names(project jarvis.projects) returns text[]
language sql stable
begin atomic
    select coalesce(array_agg(distinct file.name), '{}')
    from jarvis.definitions_for(project, 'workflow') as file;
end;

create or replace function jarvis.workflow(project jarvis.projects, wanted text) returns jsonb
language plpgsql stable as $$
declare
    file record;
    step jsonb;
    laid record;
    description text;
    steps jsonb := '[]';
    origins text[] := '{}';
    problems text[] := '{}';
begin
    wanted := lower(btrim(wanted));
    for file in
        select * from jarvis.definitions_for(project, 'workflow')
        where name = wanted order by layer, origin, path
    loop
        description := coalesce(file.content ->> 'description', description);
        origins := array_remove(origins, file.origin) || file.origin;
        for step in select jsonb_array_elements(file.content -> 'steps') loop
            select * into laid from jarvis.lay_step(
                steps, step || jsonb_build_object('origin', file.origin, 'path', file.path));
            steps := laid.steps;
            problems := problems || (file.path || ':' || (step ->> 'line') || ': ' || laid.problem);
        end loop;
    end loop;
    if origins = '{}' then
        perform jarvis.refuse(
            404, format('Project "%s" has no workflow "%s".', project.name, wanted),
            concat(
                'Did you mean "' || jarvis.nearest(wanted, jarvis.workflow_names(project)) || '"? ',
                'A file in .jarvis/workflows is here once it is on the default branch.'));
    end if;
    return jsonb_build_object(
        'name', wanted, 'description', description, 'origins', origins,
        'problems', array_remove(problems, null),
        'steps', array(
            select jarvis.with_provider(project, each) from jsonb_array_elements(steps) as each));
end;
$$;

create or replace function api.workflow(project text, name text) returns jsonb
language sql stable
return jarvis.workflow(jarvis.project(project), name);
comment on function api.workflow is
'Returns a workflow as it applies to the caller: its steps, where each came from, and the tool '
'for each.';

create or replace function api.workflows(project text) returns jsonb
language sql stable
begin atomic
    select coalesce(jsonb_agg(api.workflow(project, name) order by name), '[]')
    from unnest(jarvis.workflow_names(jarvis.project(project))) as name;
end;
comment on function api.workflows is 'Every workflow that holds for the caller in a project.';

-- Whether each fact of a condition fits one of its globs, in which only * and ? are special.
create or replace function jarvis.holds(condition jsonb, facts jsonb) returns boolean
language sql immutable
begin atomic
    select
        bool_and(exists (
            select from jsonb_array_elements_text(fact.globs) as glob
            where
                facts ->> fact.name
                like translate(regexp_replace(glob, '[%_\\]', '\\\&', 'g'), '*?', '%_')
        ))
    from jsonb_each(condition) as fact (name, globs);
end;

grant execute on function
jarvis.step_index, jarvis.lay_step, jarvis.workflow_names, jarvis.workflow, api.workflow,
api.workflows
to jarvis_reader;
