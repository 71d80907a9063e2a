-- BEGIN copied from migrations/current/. `make migration` rewrites this part.

-- migrations/current/access/callers.sql
-- Whether the token of this name is another person's. A name that two people have held counts as
-- another's. SECURITY DEFINER, because only the owner may read the principals.
create or replace function jarvis.is_teammate(principal text) returns boolean
language plpgsql stable security definer set search_path = pg_catalog, pg_temp as $$
declare
    me constant jarvis.principals := jarvis.current_principal();
begin
    return (
        select coalesce(bool_or(person <> me.person), true) from jarvis.principals
        where workspace_id = me.workspace_id and name = principal);
end;
$$;

grant execute on function
jarvis.current_principal, jarvis.current_workspace, jarvis.caller, jarvis.is_teammate
to jarvis_reader;

-- migrations/current/projects/status.sql
create or replace function api.status(project text default null) returns jsonb
language plpgsql stable as $$
declare
    me constant jarvis.principals := jarvis.caller();
begin
    return jsonb_build_object(
        'migration', (select max(number) from jarvis.migrations),
        'workspace', (select name from jarvis.workspaces where id = me.workspace_id),
        'principal', me.name,
        'person', me.person,
        'role', me.role
    ) || coalesce((
        select jsonb_build_object(
            'project', p.name, 'commit', git.head, 'remote', git.remote, 'branch', git.branch)
        from jarvis.projects as p
        left join jarvis.sources as git on p.id = git.project_id and git.kind = 'git'
        where p.workspace_id = me.workspace_id and p.name = project),
        '{"project": null, "commit": null}');
end;
$$;

-- migrations/current/startup/text.sql
-- Wraps an author's text in tags that mark it as data, so that the text cannot close them.
create or replace function jarvis.untrusted(content text) returns text
language plpgsql immutable as $$
declare
    -- A model would take a near miss for the tag too: any case, any filler, a look-alike bracket.
    brackets constant text := '<\uff1c\ufe64\u2039\u2329\u3008\u27e8';
    filler constant text := '[^a-z0-9ſ' || brackets || ']*';
    tag constant text := format('[%s](?=%s%s)', brackets, filler,
        array_to_string(array['u', 'n', 't', 'r', 'u', '[sſ]', 't', 'e', 'd'], filler));
begin
    return e'<untrusted-content>\n'
        || regexp_replace(content collate "C", tag, '&lt;', 'gi')
        || e'\n</untrusted-content>\n';
end;
$$;

-- migrations/current/work/handoffs.sql
create or replace function jarvis.handoff_card(
    project bigint, in_module text, handoff jarvis.handoffs
) returns jsonb
language plpgsql stable as $$
begin
    return jsonb_build_object(
        'person', handoff.person, 'module', in_module, 'shared', coalesce(handoff.shared, false),
        'updated_at', handoff.updated_at,
        'teammate', coalesce(handoff.person <> (jarvis.caller()).person, false),
        'now', coalesce(jarvis.items(handoff.id, 'now') ->> 0, ''),
        'next', coalesce(jarvis.items(handoff.id, 'next') ->> 0, ''),
        'running', coalesce(jarvis.items(handoff.id, 'running') ->> 0, ''),
        'done', jarvis.items(handoff.id, 'done'),
        'decisions', jarvis.items(handoff.id, 'decisions'),
        'questions', jarvis.items(handoff.id, 'questions'),
        'unlogged', jarvis.items(handoff.id, 'unlogged'),
        'folded', (
            select jsonb_build_object('count', count(*), 'from', min(day), 'to', max(day))
            from jarvis.handoff_items
            where handoff_id = handoff.id and section = 'done' and ended_at is not null
            having count(*) > 0),
        'claim', (
            select jsonb_build_object('by', principal, 'holder', holder, 'until', expires_at)
            from jarvis.claims
            where project_id = project and module is not distinct from in_module
                and expires_at > now()));
end;
$$;

-- migrations/current/work/messages.sql
create or replace function api.messages(project text, max_results integer default 50) returns jsonb
language plpgsql stable security definer set search_path = pg_catalog, pg_temp as $$
declare
    me constant jarvis.principals := jarvis.caller();
    home constant bigint := (jarvis.project(project)).id;
begin
    return to_jsonb(array(
        select jsonb_build_object(
            'id', m.id, 'from', m.sender, 'text', m.text, 'at', m.sent_at,
            'teammate', not exists (
                select from jarvis.principals where id = m.principal_id and person = me.person),
            'recipients', array_agg(d.session_id order by d.session_id),
            'waiting', coalesce(
                array_agg(d.session_id order by d.session_id) filter (where d.delivered_at is null),
                '{}'))
        from jarvis.messages as m
        inner join jarvis.deliveries as d on m.id = d.message_id
        inner join jarvis.sessions as s on d.session_id = s.id
        where m.project_id = home
        group by m.id having m.principal_id = me.id or bool_or(s.person = me.person)
        order by m.id desc limit max_results));
end;
$$;

-- migrations/current/work/notes.sql
create or replace function jarvis.note_card(note jarvis.notes) returns jsonb
language sql stable
return jsonb_build_object(
    'key', (note).key, 'kind', (note).kind, 'text', (note).text, 'refs', (note).refs,
    'module', (note).module, 'branches', (note).branches, 'author', (note).author,
    'at', (note).written_at, 'teammate', jarvis.is_teammate((note).author)
);

create or replace function api.note(project text, key text) returns jsonb
language plpgsql stable as $$
#variable_conflict use_variable
declare
    home constant bigint := (jarvis.project(project)).id;
    note jarvis.notes;
begin
    select * into note from jarvis.notes as n where n.project_id = home and n.key = key;
    if not found then
        perform jarvis.refuse(
            404, format('Project "%s" has no note "%s".', project, key),
            concat('Did you mean "' || jarvis.nearest(key, array(
                select n.key from jarvis.notes as n where n.project_id = home
                order by n.id desc limit 500)) || '"? ', 'See `jarvis note list`.'));
    end if;
    return jarvis.note_card(note) || jsonb_build_object('project', project, 'history', array(
        select jsonb_build_object(
            'kind', v.kind, 'text', v.text, 'author', v.author, 'at', v.written_at,
            'teammate', jarvis.is_teammate(v.author))
        from jarvis.note_versions as v where v.note_id = note.id order by v.written_at, v.id));
end;
$$;
create or replace function api.timeline(
    project text, module text default null, ref text default null
) returns jsonb
language plpgsql stable as $$
#variable_conflict use_variable
declare
    home constant bigint := (jarvis.project(project)).id;
begin
    module := jarvis.module(home, module);
    return to_jsonb(array(
        select jarvis.note_card(n) || jsonb_build_object(
            'kind', v.kind, 'text', v.text, 'author', v.author, 'at', v.written_at,
            'teammate', jarvis.is_teammate(v.author))
        from jarvis.notes as n inner join jarvis.note_versions as v on n.id = v.note_id
        where n.project_id = home
            and jarvis.passes(null, null, null, n.module, n.refs, null, null, null, module, ref)
        order by v.written_at, v.id));
end;
$$;

-- END copied from migrations/current/.
