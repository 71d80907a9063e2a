-- Tracks pushed branches. When a branch is merged, its notes are also labelled with the base
-- branch, and its drafts are deleted.

create or replace function api.save_branch(project text, branch text, tip text) returns jsonb
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
#variable_conflict use_variable
declare
    source constant jarvis.sources := jarvis.repository(project);
begin
    insert into jarvis.branches as b (workspace_id, source_id, name, tip)
    select source.workspace_id, source.id, branch, tip where branch <> source.branch
    on conflict on constraint branches_pkey do update set tip = tip, pushed_at = now()
    where b.tip <> tip;
    return '{}';
end;
$$;
comment on function api.save_branch is 'Records the commit that a branch is being pushed at.';

create or replace function api.open_branches(project text) returns jsonb
language plpgsql stable as $$
declare
    source constant jarvis.sources := jarvis.repository(project);
begin
    return to_jsonb(array(
        select jsonb_build_object(
            'name', open.name, 'tip', pushed.tip, 'drafts', sum(drafts), 'notes', sum(notes))
        from (
            select branch, 1, 0 from jarvis.drafts where source_id = source.id
            union all
            select unnest(branches), 0, 1 from jarvis.notes
            where project_id = source.project_id and source.branch <> all(branches)
        ) as open (name, drafts, notes)
        left join jarvis.branches as pushed
            on pushed.source_id = source.id and open.name = pushed.name
        where open.name <> source.branch
        group by open.name, pushed.tip, pushed.pushed_at
        order by pushed.pushed_at desc, open.name));
end;
$$;
comment on function api.open_branches is
'Lists the branches that have drafts, or notes that the default branch lacks. The branch that was '
'pushed last comes first.';

create or replace function api.promote(project text, branch text, base text default null)
returns jsonb
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
#variable_conflict use_variable
declare
    source constant jarvis.sources := jarvis.repository(project);
    notes integer;
    drafts integer;
begin
    base := coalesce(base, source.branch);
    if branch in (base, source.branch) then
        perform jarvis.refuse(
            422, format('%s cannot be promoted into %s.', branch, base),
            'Name the branch that was merged, and with --base what it was merged into.');
    end if;
    update jarvis.notes as n set branches = n.branches || base
    where n.project_id = source.project_id and branch = any(n.branches)
        and base <> all(n.branches);
    get diagnostics notes = row_count;
    delete from jarvis.drafts as d where d.source_id = source.id and d.branch = branch;
    get diagnostics drafts = row_count;
    delete from jarvis.branches as b where b.source_id = source.id and b.name = branch;
    return jsonb_build_object('branch', branch, 'base', base, 'notes', notes, 'drafts', drafts);
end;
$$;
comment on function api.promote is
'Records that a branch was merged. Its notes are also labelled with `base`, and its drafts are '
'deleted.';

grant execute on function api.open_branches to jarvis_reader;
grant execute on function api.save_branch, api.promote to jarvis_writer;
