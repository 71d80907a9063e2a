-- Whose the private rows are after a restore. On a local spine they belong to the person "owner",
-- which on a team's spine is whoever has the owner's or the writer's login, such as CI. So a
-- restore there leaves them unclaimed, until the owner names a person. Only the owner may call
-- these.

-- The person who holds unclaimed rows. No token can be made for this name.
create or replace function jarvis.unclaimed() returns text language sql immutable
return '(unclaimed)';

-- Counts a person's handoffs, folders and personal workflow files. Null if there are none.
create or replace function jarvis.personal_rows(workspace integer, whose text) returns jsonb
language sql stable
begin atomic
    select jsonb_object_agg(counted.sort, counted.total)
    from (
        select held.sort, count(*) as total
        from (
            select 'handoffs' as sort, workspace_id, person from jarvis.handoffs
            union all
            select 'folders' as sort, workspace_id, person from jarvis.sources
            union all
            select 'definitions' as sort, workspace_id, person from jarvis.definitions
        ) as held
        where held.workspace_id = workspace and held.person = whose
        group by held.sort
    ) as counted;
end;

-- Gives one person's rows to another, and returns their counts. A handoff or folder whose place is
-- taken is kept under another name. A definition whose place is taken is an older copy of that
-- file.
create or replace function jarvis.hand_over(workspace integer, giver text, taker text) returns jsonb
language plpgsql as $$
declare
    counts constant jsonb := jarvis.personal_rows(jarvis.lock_workspace(workspace), giver);
begin
    update jarvis.handoffs as h
    set person = taker, branch = case when exists (
            select from jarvis.handoffs as own
            where own.project_id = h.project_id and own.person = taker
                and own.module is not distinct from h.module
                and coalesce(own.branch = h.branch, true))
        then concat_ws(':', 'restored', h.branch) else h.branch end
    where h.workspace_id = workspace and h.person = giver;

    update jarvis.sources as s
    set person = taker, name = case when exists (
            select from jarvis.sources as own
            where (own.project_id, own.person, own.machine, own.name)
                = (s.project_id, taker, s.machine, s.name))
        then left(s.name, 480) || ' (restored)' else s.name end
    where s.workspace_id = workspace and s.person = giver;

    delete from jarvis.definitions as d
    where d.workspace_id = workspace and d.person = giver and exists (
        select from jarvis.definitions as own
        where (own.workspace_id, own.person, own.machine, own.path)
            = (workspace, taker, d.machine, d.path));
    update jarvis.definitions set person = taker where workspace_id = workspace and person = giver;
    update jarvis.sessions set person = taker where workspace_id = workspace and person = giver;
    return counts;
end;
$$;

create or replace function api.assign_unclaimed(person text) returns jsonb
language plpgsql as $$
declare
    workspace constant integer := (
        select workspace_id from jarvis.logins where login = 'jarvis_writer');
begin
    if coalesce(person, '') !~ '\S' or person = jarvis.unclaimed() then
        perform jarvis.refuse(
            422, format('"%s" cannot be the name of a person.', person),
            'Give the name that their tokens have, or will have, as --person. Nothing was changed.');
    end if;
    return jsonb_build_object(
        'person', person,
        'assigned', coalesce(jarvis.hand_over(workspace, jarvis.unclaimed(), person), '{}'));
end;
$$;
comment on function api.assign_unclaimed is
'Gives a person the handoffs, folders and personal workflows that a restore left unclaimed.';

-- Ends a restore. A backup is a local spine's if `jarvis up` has named the writer's login after a
-- user and a machine. Its private rows stay the owner's only if this spine is local too and no
-- `person` is given.
create or replace function jarvis.settle_restore(is_local boolean, person text) returns jsonb
language plpgsql as $$
declare
    writer jarvis.principals;
    outcome jsonb := '{}';
begin
    select * into writer from jarvis.principals
    where id = (select principal_id from jarvis.logins where login = 'jarvis_writer');
    if writer.name <> 'jarvis_writer' and (person is not null or not is_local) then
        perform jarvis.hand_over(writer.workspace_id, writer.person, jarvis.unclaimed());
        update jarvis.principals set name = 'jarvis_writer'
        where id = writer.id and not exists (
            select from jarvis.principals
            where workspace_id = writer.workspace_id and name = 'jarvis_writer');
    end if;
    if person is not null then
        outcome := api.assign_unclaimed(person);
    end if;
    return outcome || jsonb_strip_nulls(jsonb_build_object(
        'unclaimed', jarvis.personal_rows(writer.workspace_id, jarvis.unclaimed())));
end;
$$;
