-- Adding to the vocabulary, and refusing a word that is not in it.

-- "Works At", "works-at" and "worksAt" are one term.
create or replace function jarvis.as_term(given text) returns text
language sql immutable
return btrim(
    regexp_replace(
        lower(regexp_replace(given, '([a-z])([A-Z])', '\1_\2', 'g')), '[^[:alnum:]]+', '_', 'g'
    ),
    '_'
);

create or replace function jarvis.terms(workspace integer, sort text) returns text[]
language plpgsql stable as $$
begin
    return array(
        select name from jarvis.kinds where workspace_id = workspace and sort = 'kind'
        union all
        select name from jarvis.relations where workspace_id = workspace and sort = 'relation'
        order by 1);
end;
$$;

create or replace function jarvis.known_term(workspace integer, sort text, given text, place text)
returns text
language plpgsql stable as $$
declare
    known constant text[] := jarvis.terms(workspace, sort);
    term constant text := jarvis.as_term(coalesce(given, ''));
begin
    if term <> all(known) then
        perform jarvis.refuse(
            422, format('%s: there is no %s "%s".', place, sort, given),
            format('Did you mean "%s"? If it is new, run `jarvis vocab add %s %s`, or import '
                || 'with --adopt.', jarvis.nearest(term, known), sort, term));
    end if;
    return term;
end;
$$;

create or replace function api.add_term(
    sort text,
    name text,
    description text default '',
    carries_premise boolean default false,
    retires_as text default null
) returns jsonb
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
#variable_conflict use_variable
declare
    workspace constant integer := jarvis.lock_workspace();
    term constant text := jarvis.as_term(name);
    is_new boolean;
begin
    sort := jarvis.one_of('sort', sort, array['kind', 'relation']);
    retires_as := jarvis.one_of('retires_as', retires_as, array['superseded', 'reversed']);
    is_new := term <> all(jarvis.terms(workspace, sort));
    if sort = 'kind' and (carries_premise or retires_as is not null) then
        perform jarvis.refuse(
            422, 'Only a relation can carry a premise or retire.', 'Add it as a relation.');
    elsif sort = 'kind' then
        insert into jarvis.kinds (workspace_id, name, description)
        select workspace, term, description where is_new;
    elsif term in (
        'title', 'name', 'description', 'topic', 'type', 'tier', 'status', 'kind', 'module', 'refs',
        'verified', 'verify_every', 'url', 'metadata', 'pinned', 'alwaysapply', 'allow_secrets',
        'deny_commands', 'ask_commands', 'deny_paths', 'ask_paths', 'superseded_by', 'reversed_by',
        'on_branches', 'except_commands', 'except_paths', 'released_in'
    ) then
        perform jarvis.refuse(
            422, format('"%s" cannot be a relation: it is a frontmatter key already.', name),
            'Choose another name.');
    elsif is_new then
        insert into jarvis.relations (workspace_id, name, description, carries_premise, retires_as)
        values (workspace, term, description, carries_premise, retires_as);
    elsif not exists (
        select from jarvis.relations as r
        where r.workspace_id = workspace and r.name = term and r.carries_premise = carries_premise
            and r.retires_as is not distinct from retires_as
    ) then
        perform jarvis.refuse(
            409, format('Relation "%s" exists, with another effect.', term),
            'A relation''s effect never changes. Add one with a new name.');
    end if;

    -- Files may have used the word before it was a term, so every source is read again.
    update jarvis.sources as s set reread = true, generation = s.generation + 1
    where s.workspace_id = workspace and is_new;
    return jsonb_build_object('sort', sort, 'name', term, 'added', is_new);
exception when check_violation then
    perform jarvis.refuse(
        422, format('"%s" cannot be added as it is.', name),
        'A name starts with a letter and has up to 63 letters, digits and "_". '
        || 'A relation carries a premise or retires, not both.');
end;
$$;
comment on function api.add_term is
'Adds a kind or a relation to the workspace. The next sync reads every file again with the new '
'vocabulary.';

grant execute on function api.add_term to jarvis_writer;
