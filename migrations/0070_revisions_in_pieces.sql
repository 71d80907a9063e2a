-- A long revision stores only the text that its predecessor lacks.

alter table jarvis.revisions
alter column body drop not null,
add column layout bigint[],  -- the addresses of a long body's pieces; see jarvis.body_of
add column pieces text[],  -- those of them that no earlier revision has
add constraint revisions_body_check check ((body is null) <> (layout is null));

-- BEGIN copied from migrations/current/. `make migration` rewrites this part.

-- migrations/current/history/pieces.sql
-- Postgres stores a text of up to this length in its row, where cutting it would save nothing.
create or replace function jarvis.is_long(body text) returns boolean
language sql immutable
return octet_length(body) > 4000;

-- Packs a revision's id and a subscript of its `pieces` into one number.
create or replace function jarvis.piece_address(revision bigint, nth bigint) returns bigint
language sql immutable
return (revision << 24) | nth;

-- Cuts a text into pieces of about a kilobyte. Whether a piece ends after a line depends on that
-- line alone, so an edit changes only the piece that it falls in.
create or replace function jarvis.pieces_of(body text) returns table (place bigint, text text)
language sql immutable
begin atomic
    select min(line.place), string_agg(line.text || line.ending, '' order by line.place)
    from (
        select
            part.text,
            part.place,
            case when lead(part.place) over onward is null then '' else e'\n' end as ending,
            count(*) filter (where hashtext(part.text) & 1023 < octet_length(part.text)) over onward
            - (hashtext(part.text) & 1023 < octet_length(part.text))::integer as piece
        from string_to_table(body, e'\n') with ordinality as part (text, place)
        window onward as (order by part.place rows unbounded preceding)
    ) as line
    group by line.piece;
end;

-- The pieces that are stored in the revisions that these addresses refer to.
create or replace function jarvis.stored_pieces(addresses bigint[])
returns table (address bigint, text text)
language sql stable
begin atomic
    select jarvis.piece_address(id, generate_series(1, cardinality(pieces))), unnest(pieces)
    from jarvis.revisions
    where id = any(array(select distinct unnest(addresses) >> 24));
end;

create or replace function jarvis.assembled(layout bigint[]) returns text
language plpgsql stable strict set enable_nestloop = off set enable_seqscan = off as $$
begin
    return (
        select string_agg(stored.text, '' order by used.place)
        from unnest(layout) with ordinality as used (address, place)
        inner join jarvis.stored_pieces(layout) as stored using (address));
end;
$$;

create or replace function jarvis.body_of(revision jarvis.revisions) returns text
language sql stable
return coalesce((revision).body, jarvis.assembled((revision).layout));

-- Returns a revision with `pieces` and `layout` in place of its body. Whoever may read a revision
-- must be able to read those that it refers to. So one from after a folder was shared never refers
-- to one from before, and opening rows, which the folder's owner does not see, are never cut.
create or replace function jarvis.in_pieces(revision jarvis.revisions) returns jarvis.revisions
language plpgsql stable set enable_nestloop = off set enable_seqscan = off as $$
declare
    last_private constant bigint := (
        select private_revisions from jarvis.sources where id = revision.source_id);
    reusable constant bigint[] := (
        select case when (id <= last_private and last_private < revision.id) is not true
            then layout end
        from jarvis.revisions
        where memory_id = revision.memory_id and id < revision.id order by id desc limit 1);
begin
    with held as (
        select min(address) as address, text from jarvis.stored_pieces(reusable) group by text
    ),
    piece as (
        select fresh.place, fresh.text, held.address,
            count(*) filter (where held.address is null) over (order by fresh.place) as nth
        from jarvis.pieces_of(revision.body) as fresh left join held on fresh.text = held.text
    )
    select array_agg(coalesce(address, jarvis.piece_address(revision.id, nth)) order by place),
        array_agg(text order by place) filter (where address is null)
    into revision.layout, revision.pieces
    from piece;
    revision.body := null;
    return revision;
end;
$$;

create or replace function jarvis.cut_new_revision() returns trigger
language plpgsql as $$
begin
    return jarvis.in_pieces(new);
end;
$$;

create or replace trigger cut_new_revision before insert on jarvis.revisions
for each row when (jarvis.is_long(new.body) and not new.opening)
execute function jarvis.cut_new_revision();

-- Cuts the long revisions that are stored whole, oldest first. History must be switched off.
create or replace procedure jarvis.cut_revisions(workspace integer)
language plpgsql as $$
declare
    whole bigint;
begin
    for whole in
        select id from jarvis.revisions
        where workspace_id = workspace and jarvis.is_long(body) and not opening order by id
    loop
        update jarvis.revisions as revision
        set (body, layout, pieces) = (select body, layout, pieces from jarvis.in_pieces(revision))
        where id = whole;
    end loop;
end;
$$;

grant execute on function
jarvis.piece_address, jarvis.stored_pieces, jarvis.assembled, jarvis.body_of
to jarvis_reader;

-- migrations/current/history/redaction.sql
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
            select class.oid::regclass as target, class.relname, attribute.attname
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
    perform jarvis.switch_history('enable');

    insert into jarvis.redactions (workspace_id, redacted_by, reason, changed)
    select home, session_user, reason, changed where changed <> '{}';
    return jsonb_build_object('changed', changed);
end;
$$;

-- migrations/current/history/revisions.sql
create or replace function jarvis.track_lines() returns trigger
language plpgsql as $$
begin
    -- A FULL JOIN is never a nested loop, so however long a file is, each side is read once.
    with paired as (
        select revision.id as revision_id, revision.workspace_id, revision.source_id,
            revision.memory_id, pair.*
        from revised as revision
        cross join lateral (
            select fresh.line, fresh.text, fresh.nth, held.born_in, held.born_on_line,
                coalesce(restored.written_in, revision.id) as written_in
            from (
                select * from jarvis.lines_of(
                    coalesce(revision.body, jarvis.assembled(revision.layout)), revision.body_line)
                where revision.change <> 'deleted') as fresh
            full join (
                select * from jarvis.lines
                where memory_id = revision.memory_id and ended_in is null) as held
                on fresh.text = held.text and fresh.nth = held.nth
            full join (
                select * from jarvis.lines
                where memory_id = revision.memory_id
                    and born_in <= revision.restores and ended_in > revision.restores) as restored
                on fresh.text = restored.text and fresh.nth = restored.nth
            where (fresh.line is null) <> (held.born_in is null)
        ) as pair
    ),
    ended as (
        update jarvis.lines as line set ended_in = paired.revision_id
        from paired
        where paired.line is null and line.memory_id = paired.memory_id
            and line.born_in = paired.born_in and line.born_on_line = paired.born_on_line
    )
    insert into jarvis.lines (
        workspace_id, source_id, memory_id, born_in, written_in, born_on_line, nth, text)
    select workspace_id, source_id, memory_id, revision_id, written_in, line, nth, text
    from paired
    where line is not null;
    return null;
end;
$$;

create or replace function jarvis.record_revisions() returns trigger
language plpgsql as $$
declare
    -- The texts, by path, that jarvis.apply_step has kept out of their rows.
    passing constant jsonb := nullif(current_setting('jarvis.passing_texts', true), '');
begin
    -- A MERGE fires the triggers of both its actions, also of the one that touched no row.
    if not exists (select from changed) then
        return null;
    end if;
    insert into jarvis.revisions (
        workspace_id, project_id, source_id, memory_id, change, path, old_path, blob, title,
        description, topic, tier, type, kind, status, body, body_line, commit_id, author, email,
        authored_at, changed_at, publisher, restores)
    select m.workspace_id, m.project_id, m.source_id, m.id,
        case
            when m.deleted then 'deleted'
            when last.id is null or last.change = 'deleted' then 'added'
            when last.path <> m.path then 'renamed'
            else 'updated'
        end,
        m.path, nullif(last.path, m.path), m.blob, m.title, m.description, m.topic, m.tier, m.type,
        m.kind, m.status, coalesce(passing ->> m.path, m.body), m.body_line, m.commit_id, m.author,
        m.email, m.authored_at, m.changed_at, m.publisher,
        case when m.rewritten then (
            select max(id) from jarvis.revisions
            where memory_id = m.id and blob = m.blob and change <> 'deleted') end
    from changed as m
    left join lateral (
        select * from jarvis.revisions where memory_id = m.id order by id desc limit 1
    ) as last on true
    where (m.deleted, m.path, m.blob, m.title, m.description, m.topic, m.tier, m.type, m.kind,
            m.status, coalesce(passing ->> m.path, m.body))
        is distinct from (last.change = 'deleted', last.path, last.blob, last.title,
            last.description, last.topic, last.tier, last.type, last.kind, last.status,
            coalesce(last.body, jarvis.assembled(last.layout)))
    order by m.path;
    return null;
end;
$$;

-- migrations/current/mcp/tools.sql
create or replace function api.mcp_rules(project text default null, as_of text default null)
returns jsonb
language plpgsql stable as $$
declare
    moment constant timestamptz := jarvis.moment('as_of', as_of, '23:59:59.999999');
begin
    return to_jsonb(array(
        select rule || jsonb_build_object('body', (
            select left(jarvis.body_of(revision), 30001) from jarvis.revisions as revision
            where memory_id = (rule ->> 'id')::bigint and changed_at <= coalesce(moment, 'infinity')
            order by id desc limit 1))
        from jsonb_array_elements(api.rules(jarvis.project_meant(project), moment)) as rule));
end;
$$;
-- The lines that a revision took out and put in, each numbered as in the file that had it.
create or replace function jarvis.changed_lines(
    revision jarvis.revisions, previous jarvis.revisions
) returns table (sign text, line integer, text text)
language sql stable set enable_nestloop = off
begin atomic
    select
        case when fresh.line is null then '-' else '+' end,
        coalesce(fresh.line, held.line),
        coalesce(fresh.text, held.text)
    from
        jarvis.lines_of(
            case when (revision).change <> 'deleted' then jarvis.body_of(revision) end,
            (revision).body_line
        ) as fresh
    full join jarvis.lines_of(
        case when (previous).change <> 'deleted' then jarvis.body_of(previous) end,
        (previous).body_line
    ) as held on fresh.text = held.text and fresh.nth = held.nth
    where fresh.line is null or held.line is null;
end;

-- migrations/current/memories/publish.sql
-- Applies the changes of one commit, in which each path occurs at most once. A change with no blob
-- deletes its path, and one with `old_path` renames it. A change with no document is a file that
-- could not be read: the memory takes the new path and keeps its last good content. The texts at
-- the paths in the step's `passing` go into history only; see jarvis.passing_paths.
create or replace function jarvis.apply_step(source jarvis.sources, step jsonb, who text)
returns void
language plpgsql as $$
declare
    -- A commit from a clock that runs ahead is in force now, so it is not dated later.
    moment constant timestamptz := least((step ->> 'committed_at')::timestamptz, now());
    is_rewrite constant boolean := coalesce((step ->> 'rewritten')::boolean, false);
    passing constant jsonb := (
        select jsonb_object_agg(change ->> 'path', change -> 'document' -> 'body')
        from jsonb_array_elements(step -> 'changes') as change
        where step -> 'passing' <> 'null' and step -> 'passing' ? (change ->> 'path'));
begin
    perform set_config('jarvis.passing_texts', coalesce(passing::text, ''), true);
    merge into jarvis.memories as m
    using (
        select change.path, change.blob, (change.document).*, step ->> 'commit' as commit_id,
            coalesce(step ->> 'author', who) as author, step ->> 'email' as email,
            coalesce((step ->> 'authored_at')::timestamptz, now()) as authored_at,
            coalesce(
                (select id from jarvis.memories
                    where source_id = source.id and not deleted
                        and path = coalesce(change.old_path, change.path)),
                (select max(id) from jarvis.memories
                    where source_id = source.id and deleted and path = change.path)) as id
        from jsonb_to_recordset(step -> 'changes')
            as change (path text, old_path text, blob text, document jarvis.document)
        offset 0
    ) as c
    -- ANY rules out a hash join, which would read every memory and give new ones ids in reverse.
    on m.id = any(array[c.id])
    when matched and c.body is null and (c.blob is null, c.path) <> (m.deleted, m.path) then
        update set
            deleted = c.blob is null, path = c.path, commit_id = c.commit_id, author = c.author,
            email = c.email, authored_at = c.authored_at, publisher = who, rewritten = is_rewrite,
            -- A force-push can bring back an old commit, so the change is dated now.
            changed_at = case when is_rewrite and moment <= m.changed_at then now() else moment end
    when matched and c.body is not null and (
        m.deleted or source.reread or (c.path, c.blob) <> (m.path, m.blob)
    ) then
        update set
            deleted = false, path = c.path, blob = c.blob, title = c.title, name = c.name,
            description = c.description, topic = c.topic, tier = c.tier, type = c.type,
            kind = c.kind, status = c.status, adr_number = c.adr_number, module = c.module,
            refs = c.refs, url = c.url, verified = c.verified, verify_every = c.verify_every,
            guards = c.guards, extra = c.extra, links = c.links,
            body = case when passing ? c.path then m.body else c.body end,
            body_line = c.body_line, commit_id = c.commit_id, author = c.author, email = c.email,
            authored_at = c.authored_at, publisher = who, rewritten = is_rewrite,
            changed_at = case when is_rewrite and moment <= m.changed_at then now() else moment end
    when not matched and c.body is not null then
        insert (
            workspace_id, project_id, source_id, path, blob, title, name, description, topic, tier,
            type, kind, status, adr_number, module, refs, url, verified, verify_every, guards,
            extra, links, body, body_line, commit_id, author, email, authored_at, changed_at,
            publisher)
        values (
            source.workspace_id, source.project_id, source.id, c.path, c.blob, c.title, c.name,
            c.description, c.topic, c.tier, c.type, c.kind, c.status, c.adr_number, c.module,
            c.refs, c.url, c.verified, c.verify_every, c.guards, c.extra, c.links, c.body,
            c.body_line, c.commit_id, c.author, c.email, c.authored_at, moment, who);
end;
$$;

-- For each step by number, the paths of its long texts that a later step replaces. Writing such a
-- text to its memory would leave a dead copy, whose room cannot be used again in this transaction.
create or replace function jarvis.passing_paths(steps jsonb) returns jsonb
language plpgsql immutable as $$
begin
    return (
        with touch as (
            select step.number, touched.path, change.blob,
                jarvis.is_long(body) and touched.path = change.path as is_long,
                coalesce(change.old_path, change.path) = change.path and body is not null as is_edit
            from jsonb_array_elements(steps) with ordinality as step (step, number),
                jsonb_to_recordset(step.step -> 'changes')
                    as change (path text, old_path text, blob text, document jsonb),
                lateral (select change.document ->> 'body' as body) as given,
                lateral (select change.path union select change.old_path) as touched
        ),
        judged as (
            select number, path,
                is_long and lead(is_edit) over later and lead(blob) over later <> blob as is_passing
            from touch window later as (partition by path order by number, is_edit)
        )
        select jsonb_object_agg(number, paths) from (
            select number, array_agg(path) as paths from judged where is_passing group by number
        ) as grouped);
end;
$$;

-- Applies commits in order. If there are several, the search index is updated once, at the end.
-- Updating it for each commit would rewrite hundreds of its rows, and within one transaction every
-- rewrite is slowed by the dead rows of the earlier ones.
create or replace function jarvis.apply_steps(source jarvis.sources, steps jsonb, who text)
returns void
language plpgsql as $$
declare
    replaying constant boolean := jsonb_array_length(steps) > 1;
    were constant jarvis.memories[] := case when replaying then jarvis.touched_by(source, steps) end;
    passing constant jsonb := case when replaying then jarvis.passing_paths(steps) end;
    step jsonb;
    number integer;
begin
    perform set_config('jarvis.replaying', case when replaying then 'on' else 'off' end, true);
    for step, number in select * from jsonb_array_elements(steps) with ordinality loop
        perform jarvis.apply_step(
            source, step || jsonb_build_object('passing', passing -> number::text), who);
    end loop;
    if replaying then
        perform set_config('jarvis.replaying', 'off', true);
        perform jarvis.reindex(were, jarvis.touched_by(source, steps));
    end if;
end;
$$;

-- migrations/current/memories/reading.sql
create or replace function jarvis.show_past(node bigint, moment timestamptz) returns jsonb
language plpgsql stable as $$
declare
    r jarvis.revisions;
    standing record;
begin
    select * into r from jarvis.revisions
    where memory_id = node and changed_at <= moment order by id desc limit 1;
    if not found or r.change = 'deleted' then
        perform jarvis.refuse(
            404, format('That memory did not exist at %s.', moment),
            '`jarvis log TARGET` shows when it did.');
    end if;
    select * into standing from jarvis.standing_at(moment) where node_id = node;
    return jarvis.past_card(r, standing.status, standing.stale) || jsonb_build_object(
        'body', jarvis.body_of(r), 'commit', r.commit_id, 'author', r.author, 'at', r.changed_at,
        'links', array(
            select jsonb_build_object(
                'relation', relation, 'target', jarvis.label(to_id, r.project_id), 'line', max(line))
            from jarvis.provenance
            where node_id = node and to_id is not null and changed_at <= moment
            group by relation, to_id
            having sum(case change when 'created' then 1 else -1 end) > 0
            order by max(line)));
end;
$$;

-- END copied from migrations/current/.

select jarvis.switch_history('disable');
do $$
declare
    workspace integer;
begin
    for workspace in select id from jarvis.workspaces loop
        call jarvis.cut_revisions(workspace);
    end loop;
end;
$$;
select jarvis.switch_history('enable');
