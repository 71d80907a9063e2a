-- Findings that a team has weighed and accepted, under `[accept]` in .jarvis.toml. The copy on the
-- default branch is stored with each publish, and api.check leaves out what it covers.

-- Whether a glob covers a subject. As for a path, a folder covers what is in it, and a glob with no
-- "/" may name the last part alone. Not every subject is a path, so "*" also spans "/".
create or replace function jarvis.covers_subject(glob text, subject text) returns boolean
language plpgsql immutable as $$
declare
    pattern text := case when btrim(glob, '/') ~ '/' or glob ~ '^/' then '^' else '(^|/)' end;
    depth integer := 0;
    part text;
begin
    for part in
        select (regexp_matches(
            regexp_replace(glob, '^\.?/|/$', '', 'g'), '\*\*/|\*+|\[!?[^!][^]]*\]|.', 'g'))[1]
    loop
        pattern := pattern || case
            when part = '**/' then '(.*/)?'
            when part ~ '^\*' then '.*'
            when part = '?' then '.'
            when part = '{' then '('
            when part = ',' and depth > 0 then '|'
            when part = '}' and depth > 0 then ')'
            when part ~ '^\[.' then regexp_replace(
                regexp_replace(part, '(?<=.)[[\\^]', '\\\&', 'g'), '^\[!', '[^')
            when ascii(part) < 128 and part ~ '\W' then '\' || part
            else part
        end;
        depth := greatest(depth + case part when '{' then 1 when '}' then -1 else 0 end, 0);
    end loop;
    return subject = glob or subject ~ (pattern || '(/|$)');
exception when invalid_regular_expression then
    -- api.acceptances then names the glob as one that matches nothing.
    return subject = glob;
end;
$$;

create or replace function jarvis.accept_of(project bigint) returns jsonb
language sql stable
return (
    select accept from jarvis.sources
    where project_id = project and kind = 'git'
);

-- Those of these projects that accept any finding. Testing for them first spares the others a call
-- of jarvis.is_accepted for each finding.
create or replace function jarvis.accepting(projects bigint[]) returns bigint[]
language sql stable
return array(
    select project_id from jarvis.sources
    where project_id = any(projects) and accept <> '{}'
);

create or replace function jarvis.is_accepted(project bigint, check_name text, subject text)
returns boolean
language plpgsql stable as $$
begin
    return exists (
        select from jsonb_array_elements_text(jarvis.accept_of(project) -> check_name) as glob
        where jarvis.covers_subject(glob, subject));
end;
$$;

create or replace function api.acceptances(
    project text default null, all_projects boolean default false, accept jsonb default null
) returns jsonb
language plpgsql stable set jit = off as $$
#variable_conflict use_variable
declare
    known constant text[] := jarvis.check_names();
    entry record;
    subjects text[];
    answer jsonb := '[]';
begin
    for entry in
        select p.id, p.name as project, listed.key as check_name, listed.value as globs
        from jarvis.projects as p
        cross join lateral jsonb_each(coalesce(accept, jarvis.accept_of(p.id))) as listed
        where p.id = any(jarvis.answering_for(project, all_projects))
            and (accept is null or p.name = project)
        order by p.name, listed.key
    loop
        -- The name is written into the statement, so that the other checks are planned away.
        execute format(
            'select array(select subject from jarvis.findings where check_name = %L '
            'and project_id = %s)', entry.check_name, entry.id) into subjects;
        answer := answer || jsonb_build_object(
            'project', entry.project, 'check', entry.check_name,
            'accepted', (
                select count(*) from unnest(subjects) as subject
                where exists (
                    select from jsonb_array_elements_text(entry.globs) as glob
                    where jarvis.covers_subject(glob, subject))),
            'unmatched', array(
                select glob from jsonb_array_elements_text(entry.globs) as glob
                where not exists (
                    select from unnest(subjects) as subject
                    where jarvis.covers_subject(glob, subject))),
            'problem', case when entry.check_name <> all(known) then format(
                '"%s" is not a check. Did you mean "%s"? The checks are %s.', entry.check_name,
                jarvis.nearest(entry.check_name, known), array_to_string(known, ', ')) end);
    end loop;
    return answer;
end;
$$;
comment on function api.acceptances is
'For each check under `[accept]` in .jarvis.toml: how many findings are accepted, the globs that '
'match none, and a `problem` if there is no such check. `accept` stands in for the stored table.';

grant execute on function
jarvis.covers_subject, jarvis.accept_of, jarvis.accepting, jarvis.is_accepted, api.acceptances
to jarvis_reader;
