-- Every check's findings in one view. Each check is a view of its own, with the same columns.
-- To add a check, write its view in a file beside this one, and list it here under the view's name.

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

-- The names of the views that jarvis.findings is made of.
create or replace function jarvis.check_names() returns text[]
language plpgsql stable as $$
begin
    return array(
        select distinct part.relname::text
        from pg_rewrite as rule
        inner join pg_depend as uses
            on uses.classid = 'pg_rewrite'::regclass and rule.oid = uses.objid
        inner join pg_class as part
            on uses.refclassid = 'pg_class'::regclass and uses.refobjid = part.oid
        where rule.ev_class = 'jarvis.findings'::regclass and part.oid <> rule.ev_class
        order by 1);
end;
$$;

-- Returns the projects whose findings `check` reports. A pack's findings are reported only to its
-- host, where they can be mended, whether or not it applies there.
create or replace function jarvis.answering_for(project text, all_projects boolean) returns bigint[]
language plpgsql stable as $$
declare
    named bigint;
begin
    if all_projects then
        return jarvis.scope(project, true);
    end if;
    named := (jarvis.project(project)).id;
    return named || array(select project_id from jarvis.packs where host_id = named);
end;
$$;

create or replace function api.check(
    project text default null,
    name text default null,
    all_projects boolean default false,
    max_results integer default null
) returns jsonb
language plpgsql stable set jit = off as $$
#variable_conflict use_variable
declare
    projects constant bigint[] := jarvis.answering_for(project, all_projects);
    accepting constant bigint[] := jarvis.accepting(projects);
begin
    name := jarvis.one_of('check', name, jarvis.check_names());
    return to_jsonb(array(
        select jsonb_build_object(
            'check', f.check_name, 'severity', f.severity,
            'project', (select p.name from jarvis.projects as p where p.id = f.project_id),
            'subject', f.subject, 'line', f.line, 'detail', f.detail, 'remedy', f.remedy)
        from jarvis.findings as f
        where f.project_id = any(projects) and (name is null or f.check_name = name)
            and not (
                f.project_id = any(accepting)
                and jarvis.is_accepted(f.project_id, f.check_name, f.subject))
        order by f.severity, f.check_name, f.project_id, f.subject collate "C", f.line, f.detail
        limit max_results));
end;
$$;
comment on function api.check is
'The findings of every check, or of the one named; errors first. Accepted findings are left out.';

grant select on jarvis.findings to jarvis_reader;
grant execute on function jarvis.check_names, jarvis.answering_for, api.check to jarvis_reader;
