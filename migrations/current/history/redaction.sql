-- The one exception to append-only history: the owner can take a leaked secret out of it.

-- Disables or enables the triggers that would refuse a redaction or record it as a revision. The
-- triggers that keep the indexes up to date stay on.
create or replace function jarvis.switch_history(state text) returns void
language plpgsql as $$
declare
    found record;
begin
    for found in
        select tgrelid::regclass as target, tgname from pg_trigger
        where tgfoid in ('jarvis.keep_rows'::regproc, 'jarvis.record_revisions'::regproc)
        order by tgrelid
    loop
        execute format('alter table %s %s trigger %I', found.target, state, found.tgname);
    end loop;
end;
$$;

-- A secret of several lines can lie across two pieces. This stores each revision of the memories
-- that ever held the secret as one text again.
create or replace function jarvis.join_pieces_around(secret text, workspace integer) returns void
language plpgsql as $$
begin
    update jarvis.revisions set body = jarvis.assembled(layout), layout = null, pieces = null
    where layout is not null and memory_id in (
        select memory_id from jarvis.revisions
        where workspace_id = workspace and jarvis.assembled(layout) ~* ('***=' || secret));
end;
$$;

-- Redaction can make two lines equal, or join several into one. So the lines of each redacted
-- memory are worked out again from its revisions.
create or replace function jarvis.retrace_redacted_lines(workspace integer) returns void
language plpgsql as $$
declare
    redacted constant bigint[] := array(
        select distinct memory_id from jarvis.revisions
        where workspace_id = workspace and strpos(concat(body, pieces), '[redacted]') > 0);
    later bigint;
begin
    delete from jarvis.line_history where memory_id = any(redacted);
    for later in
        select id from jarvis.revisions where memory_id = any(redacted)
        except
        select min(id) from jarvis.revisions where memory_id = any(redacted) group by memory_id
        order by id
    loop
        perform jarvis.compare_lines(array[later]);
    end loop;
end;
$$;

-- api.redact reads the list of columns from the catalogue, so it also covers tables that are added
-- later.
create or replace function api.redact(secrets jsonb, reason text, workspace text default 'default')
returns jsonb
language plpgsql as $$
declare
    home constant integer := jarvis.lock_workspace(jarvis.workspace_id(workspace));
    secret text;
    place record;
    touched integer;
    changed jsonb := '{}';
begin
    perform jarvis.switch_history('disable');
    foreach secret in array jarvis.texts(secrets) loop
        if length(secret) < 8 then
            perform jarvis.refuse(
                422, 'A secret of under 8 characters would match ordinary text.',
                'Give it with the text around it. Nothing was changed.');
        end if;
        if secret like e'%\n%' then
            perform jarvis.join_pieces_around(secret, home);
        end if;
        -- `***=` makes a pattern literal. Case is ignored, since messages and keys fold it.
        reason := regexp_replace(reason, '***=' || secret, '[redacted]', 'gi');
        -- Every value is searched as JSON, which covers lists and documents too.
        secret := '***=' || substr(left(to_json(secret)::text, -1), 2);
        for place in
            select class.oid::regclass as target, attribute.attname,
                -- Callers know this table by the name of its view.
                replace(class.relname, 'line_history', 'lines') as relname
            from pg_class as class
            inner join pg_attribute as attribute on class.oid = attribute.attrelid
            inner join pg_type as type on attribute.atttypid = type.oid
            where class.relnamespace = 'jarvis'::regnamespace and class.relkind = 'r'
                and attribute.attnum > 0 and attribute.attgenerated = ''
                and (type.typcategory in ('S', 'C') or type.typname in ('jsonb', '_text'))
                and exists (
                    select from pg_attribute where attrelid = class.oid and attname = 'workspace_id')
            -- Memories first, since their triggers rebuild what is derived from them.
            order by class.relname <> 'memories', class.relname, attribute.attnum
        loop
            execute format(
                'update %1$s set %2$I = (jsonb_populate_record(null::%1$s, jsonb_build_object(%2$L, '
                || 'regexp_replace(to_jsonb(%2$I)::text, $1, ''[redacted]'', ''gi'')::jsonb))).%2$I '
                || 'where workspace_id = $2 and to_jsonb(%2$I)::text ~* $1',
                place.target, place.attname) using secret, home;
            get diagnostics touched = row_count;
            if touched > 0 then
                changed := changed || jsonb_build_object(
                    place.relname, touched + coalesce((changed ->> place.relname)::integer, 0));
            end if;
        end loop;
    end loop;
    call jarvis.cut_revisions(home);
    perform jarvis.retrace_redacted_lines(home) where changed ? 'revisions';
    perform jarvis.switch_history('enable');

    insert into jarvis.redactions (workspace_id, redacted_by, reason, changed)
    select home, session_user, reason, changed where changed <> '{}';
    return jsonb_build_object('changed', changed);
end;
$$;
comment on function api.redact is
'Replaces each secret with "[redacted]" everywhere in a workspace, including its history, and '
'logs the redaction.';
