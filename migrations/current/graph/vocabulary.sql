-- The words that memories and the graph are described in. Kinds and relations are rows, so a team
-- can add its own; tiers, types and statuses are fixed.

create or replace function jarvis.tiers() returns text[] language sql immutable
return array['hard', 'medium', 'soft'];

create or replace function jarvis.types() returns text[] language sql immutable
return array['rule', 'pointer', 'boundary', 'outcome', 'context'];

create or replace function jarvis.statuses() returns text[] language sql immutable
return array['proposed', 'active', 'superseded', 'reversed', 'rejected'];

create or replace function jarvis.is_retired(status text) returns boolean language sql immutable
return status in ('superseded', 'reversed', 'rejected');

create or replace function jarvis.seed_vocabulary(workspace integer) returns void
language sql
begin atomic
    insert into jarvis.kinds (workspace_id, name, description, built_in)
    select workspace, kind.name, kind.description, true
    from (
        values
        ('rule', 'How work is done here'),
        ('pointer', 'Where something is to be found'),
        ('boundary', 'What must not be touched or crossed'),
        ('outcome', 'What happened'),
        ('context', 'Background worth knowing'),
        ('decision', 'A choice that was made, with its reasons'),
        ('assumption', 'Something taken to be true'),
        ('question', 'Something not yet settled'),
        ('project', 'A body of work'),
        ('component', 'A part of a system'),
        ('tool', 'A program or service in use'),
        ('person', 'A person or a team'),
        ('vendor_doc', 'Outside documentation, to be verified from time to time')
    ) as kind (name, description);

    insert into jarvis.relations (
        workspace_id, name, description, carries_premise, retires_as, built_in
    )
    select
        workspace,
        relation.name,
        relation.description,
        relation.premise,
        relation.retires,
        true
    from (
        values
        ('rests_on', 'Holds only while its target does', true, null),
        ('derived_from', 'Was worked out from its target', true, null),
        ('implements', 'Carries its target out', true, null),
        ('depends_on', 'Needs its target', true, null),
        ('supersedes', 'Replaces its target', false, 'superseded'),
        ('reverses', 'Undoes its target', false, 'reversed'),
        ('amends', 'Changes part of its target, which stays in force', false, null),
        ('contradicts', 'Cannot hold together with its target', false, null),
        ('mentions', 'Links to its target', false, null),
        ('part_of', 'Belongs to its target', false, null),
        ('owned_by', 'Is looked after by its target', false, null),
        ('documented_in', 'Is described by its target', false, null)
    ) as relation (name, description, premise, retires);
end;

create or replace function jarvis.on_new_workspace() returns trigger
language plpgsql as $$
begin
    perform jarvis.seed_vocabulary(new.id);
    return null;
end;
$$;

create or replace trigger seed_vocabulary after insert on jarvis.workspaces
for each row execute function jarvis.on_new_workspace();

create or replace function api.vocabulary() returns jsonb
language plpgsql stable as $$
declare
    workspace constant integer := (jarvis.caller()).workspace_id;
begin
    return jsonb_build_object(
        'kinds', (
            select jsonb_agg(to_jsonb(kind) - 'workspace_id' order by kind.name collate "C")
            from jarvis.kinds as kind where kind.workspace_id = workspace),
        'relations', (
            select jsonb_agg(to_jsonb(relation) - 'workspace_id' order by relation.name collate "C")
            from jarvis.relations as relation where relation.workspace_id = workspace));
end;
$$;
comment on function api.vocabulary is 'The kinds and relations of the caller''s workspace.';

grant execute on function
jarvis.tiers, jarvis.types, jarvis.statuses, jarvis.is_retired, api.vocabulary
to jarvis_reader;
