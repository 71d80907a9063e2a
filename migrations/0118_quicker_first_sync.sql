-- A first sync writes less. A memory's lines are stored only from its second revision on, and
-- `jarvis.lines` is now a view that has them all. Hints use the search index, not one of their own.

alter table jarvis.lines rename to line_history;
alter index jarvis.lines_pkey rename to line_history_pkey;

-- Triggers in graph/references.sql check these a statement at a time.
alter table jarvis.edges drop constraint edges_workspace_id_relation_fkey;
alter table jarvis.nodes drop constraint nodes_workspace_id_project_id_fkey;

drop index jarvis.memories_about;
drop function jarvis.path_about(bigint, text);
drop function jarvis.about(text, text, text);
drop function jarvis.outdated_paths(jarvis.sources);

-- BEGIN copied from migrations/current/. `make migration` rewrites this part.

-- migrations/current/graph/memory_nodes.sql
-- Rewrites the names of these memories, and returns the name keys that they gained or lost.
create or replace function jarvis.restate_names(memory_ids bigint[]) returns text[]
language plpgsql as $$
declare
    keys text[];
begin
    with dropped as (
        delete from jarvis.names where node_id = any(memory_ids) and (form <> 6 or node_id in (
            select id from jarvis.memories where id = any(memory_ids) and deleted))
        returning node_id, form, name, key
    ),
    taken as (
        insert into jarvis.names (workspace_id, project_id, source_id, node_id, form, name, key)
        select m.workspace_id, m.project_id, m.source_id, m.id, named.form, named.name,
            jarvis.name_key(named.name)
        from jarvis.memories as m cross join lateral jarvis.names_of(m) as named
        where m.id = any(memory_ids) and not m.deleted
        returning node_id, form, name, key
    )
    select array(
        select distinct key
        from (select *, -1 as change from dropped union all select *, 1 from taken) as side
        group by node_id, form, name, key having sum(change) <> 0
    ) into keys;
    return keys;
end;
$$;

-- migrations/current/graph/names.sql
-- Returns the key under which a name is looked up. It is the folded name without a file extension,
-- and "0004", "#4" and "ADR-4" all give the same key.
create or replace function jarvis.name_key(name text) returns text
language plpgsql immutable as $$
declare
    key text collate "C" := jarvis.fold(name);
begin
    -- The tests spare most names the regular expressions, which are slow.
    if key like '%.md' then
        key := left(key, -3);
    elsif key like '%.mdc' or key like '%.html' then
        key := regexp_replace(key, '\.[a-z]+$', '');
    end if;
    if right(key, 1) between '0' and '9' then
        return regexp_replace(key, '(^|/)(?:adr-?)?#?0*([0-9]+)$', '\1#\2');
    end if;
    return key;
end;
$$;

-- migrations/current/graph/references.sql
create or replace function jarvis.require_memories() returns trigger
language plpgsql as $$
begin
    perform from (select distinct workspace_id, memory_id from written) as used
    where not exists (
        select from jarvis.memories
        where workspace_id = used.workspace_id and id = used.memory_id offset 0);
    if found then
        raise foreign_key_violation using
            message = format('A row of jarvis.%s must belong to a memory.', tg_table_name);
    end if;
    return null;
end;
$$;

create or replace function jarvis.require_nodes() returns trigger
language plpgsql as $$
declare
    workspaces integer[];
    ids bigint[];
begin
    if tg_table_name = 'names' then
        select array_agg(workspace_id), array_agg(node_id) into workspaces, ids from written;
    else
        select array_agg(workspace_id) || array_agg(workspace_id),
            array_agg(from_id) || array_agg(to_id)
        into workspaces, ids from written;
    end if;
    perform from (select distinct * from unnest(workspaces, ids)) as used (workspace_id, node_id)
    where not exists (
        select from jarvis.nodes
        where workspace_id = used.workspace_id and id = used.node_id offset 0);
    if found then
        raise foreign_key_violation using
            message = format('A row of jarvis.%s must belong to a node.', tg_table_name);
    end if;
    return null;
end;
$$;

create or replace function jarvis.require_projects() returns trigger
language plpgsql as $$
begin
    perform from (select distinct workspace_id, project_id from written) as used
    where not exists (
        select from jarvis.projects
        where workspace_id = used.workspace_id and id = used.project_id offset 0);
    if found then
        raise foreign_key_violation using
            message = format('A row of jarvis.%s must belong to a project.', tg_table_name);
    end if;
    return null;
end;
$$;

create or replace trigger require_projects after insert on jarvis.nodes
referencing new table as written
for each statement execute function jarvis.require_projects();

create or replace function jarvis.require_relations() returns trigger
language plpgsql as $$
begin
    perform from (select distinct workspace_id, relation from written) as used
    where not exists (
        select from jarvis.relations where workspace_id = used.workspace_id and name = used.relation);
    if found then
        raise foreign_key_violation using message = 'A row of jarvis.edges must belong to a relation.';
    end if;
    return null;
end;
$$;

create or replace trigger require_relations after insert on jarvis.edges
referencing new table as written
for each statement execute function jarvis.require_relations();

create or replace trigger require_relations_on_update after update on jarvis.edges
referencing new table as written
for each statement execute function jarvis.require_relations();

create or replace trigger keep_references before update of workspace_id, project_id on jarvis.nodes
for each statement execute function jarvis.keep_references();

create or replace function jarvis.remove_dependent_rows() returns trigger
language plpgsql as $$
declare
    ids constant bigint[] := array(select id from removed);
begin
    case tg_table_name
        when 'memories' then
            delete from jarvis.line_history where memory_id = any(ids);
            delete from jarvis.links where memory_id = any(ids);
        when 'nodes' then
            delete from jarvis.names where node_id = any(ids);
            delete from jarvis.edges where from_id = any(ids) or to_id = any(ids);
        when 'projects' then
            delete from jarvis.nodes where project_id = any(ids);
            delete from jarvis.provenance where project_id = any(ids);
    end case;
    return null;
end;
$$;

-- migrations/current/graph/targets.sql
-- Returns the names that a target could mean. `writer` is the memory that has the link, and `path`
-- is the target read as relative to its folder. Two look-ups are quicker than one with IN.
create or replace function jarvis.names_like(
    project bigint, target_key text, path text, path_key text,
    own_source bigint, writer bigint, hidden_sources bigint[]
) returns table (node_id bigint, source_id bigint, form integer, name text, key text)
language sql stable
begin atomic
    select node_id, source_id, form, name, key
    from (
        select * from jarvis.names
        where key = path_key and project_id = project and (form <> 8 or key = target_key)
        union all
        select * from jarvis.names
        -- A file at exactly `path` always wins. If there is one, other nodes of that name, perhaps
        -- a thousand READMEs, are not read at all.
        where key = target_key and project_id = project and not exists (
            select from jarvis.names as beside
            where
                beside.key = path_key and beside.project_id = project
                and beside.form = 1 and beside.name in (path, path || '.md')
                and beside.source_id = own_source and beside.node_id <> writer
        )
    ) as named
    where source_id is null or source_id <> all(hidden_sources);
end;

-- Returns the nodes that match a target best: one if the target is unambiguous, and null if there
-- is none. An exact match wins, then a node of the linking file's own source, then the lower `form`
-- (path, stem, name, title, ADR number, alias, path ending).
create or replace function jarvis.matches(
    project bigint, target text, target_key text, path text, path_key text,
    own_source bigint, writer bigint, hidden_sources bigint[]
) returns table (node_ids bigint[])
language sql stable
begin atomic
    select
        case
            -- Most targets could mean only one node, so there is nothing to rank.
            when min(found.node_id) = max(found.node_id) then array[min(found.node_id)]
            when count(*) > 1 then (
                select array_agg(distinct named.node_id)
                from
                    jarvis.names_like(
                        project, target_key, path, path_key, own_source, writer, hidden_sources
                    ) as named
                group by
                    named.node_id = writer,
                    named.name in (target, target || '.md', path, path || '.md') is true,
                    named.source_id is not distinct from own_source,
                    named.form,
                    named.key = path_key
                order by
                    named.node_id = writer asc,
                    named.name in (target, target || '.md', path, path || '.md') is true desc,
                    named.source_id is not distinct from own_source desc,
                    named.form asc,
                    named.key = path_key desc
                limit 1
            )
        end
    from jarvis.names_like(
        project, target_key, path, path_key, own_source, writer, hidden_sources
    ) as found;
end;

-- Returns the path of a memory whose title, topic and description hold all of these words, for a
-- "Did you mean" hint.
create or replace function jarvis.path_about(project jarvis.projects, words text) returns text
language plpgsql stable as $$
begin
    return (
        select hit.path
        from jsonb_to_recordset(api.search(words, project.name, max_results => 50))
            as hit (path text, title text, topic text, description text, source text)
        -- Only a memory has a source.
        where hit.source is not null
            and to_tsvector('english', left(concat_ws(' ', title, topic, description), 2000))
                @@ plainto_tsquery('english', left(words, 500))
        order by length(hit.title), hit.path collate "C" limit 1);
end;
$$;

-- Returns the node that a command's TARGET names, and refuses if there is none or more than one.
-- With `or_past`, it also finds a memory that has since been deleted or renamed.
create or replace function jarvis.find(project text, target text, or_past boolean default false)
returns bigint
language plpgsql stable as $$
declare
    home constant jarvis.projects := jarvis.project(
        coalesce(jarvis.target_project(target), project));
    wanted constant text := regexp_replace(jarvis.target_name(btrim(target)), '^\./', '');
    wanted_key constant text := jarvis.name_key(wanted);
    ids bigint[];
begin
    if wanted ~ '^id:\d{1,18}$' then
        ids := (
            select array_agg(distinct id) from (
                select id from jarvis.nodes union all select id from jarvis.memories where or_past
            ) as known where id = substr(wanted, 4)::bigint);
    else
        select node_ids into ids from jarvis.matches(
            home.id, wanted, wanted_key, null, null,
            (select id from jarvis.sources where project_id = home.id and kind = 'git'), null, '{}');
    end if;
    if ids is null and jarvis.target_project(target) is null then
        select array_agg(id) into ids from jarvis.packs as pack,
            jarvis.matches(pack.project_id, wanted, wanted_key, null, null, null, null, '{}'),
            unnest(node_ids) as id
        where jarvis.binds(pack, home) or pack.host_id = home.id;
    end if;
    if ids is null and or_past then
        select array[memory_id] into ids from jarvis.revisions
        where project_id = home.id and wanted_key in (
            jarvis.name_key(path collate "default"), jarvis.name_key(title),
            jarvis.name_key(regexp_replace(path collate "default", '^.*/', '')))
        order by id desc limit 1;
    end if;

    if ids is null then
        perform jarvis.refuse(
            404, format('Nothing in project "%s" is called "%s".', home.name, wanted),
            concat(
                'Did you mean "' || coalesce(
                    jarvis.path_about(home, wanted),
                    jarvis.nearest(wanted, array(
                        select name from jarvis.names
                        where project_id = home.id and form in (2, 6, 7) limit 2000), 0.5)) || '"? ',
                'A file is here once it is on the default branch; `jarvis search` finds by words.'));
    elsif cardinality(ids) > 1 then
        perform jarvis.refuse(
            422, format('"%s" could mean any of %s.', wanted, (
                select string_agg(format('%s (id:%s)', name, id), ', ' order by name)
                from jarvis.nodes where id = any(ids[:10]))),
            'Give the path or the id.');
    end if;
    return ids[1];
end;
$$;

grant execute on function
jarvis.target_project, jarvis.target_name, jarvis.names_like, jarvis.matches, jarvis.path_about,
jarvis.find
to jarvis_reader;

-- migrations/current/history/blame.sql
create or replace function api.blame(project text, target text) returns jsonb
language plpgsql stable set enable_nestloop = off set jit = off as $$
declare
    node constant bigint := jarvis.find(project, target);
    -- Lines that were written before a folder was shared go to the first revision that is visible.
    first constant bigint := (select min(id) from jarvis.revisions where memory_id = node);
    memory jarvis.memories;
begin
    select * into memory from jarvis.memories where id = node;
    if not found then
        perform jarvis.refuse(
            422, format('"%s" is a graph node, not a file, so it has no lines.', target),
            '`jarvis show` gives what is known of it.');
    end if;
    return coalesce((
        select jsonb_agg(jsonb_build_object(
            'line', shown.line, 'text', shown.text, 'author', r.author, 'email', r.email,
            'commit', r.commit_id, 'at', r.authored_at, 'publisher', r.publisher
        ) order by shown.line)
        from jarvis.lines_of(memory.body, memory.body_line) as shown
        inner join jarvis.lines as line on shown.text = line.text and shown.nth = line.nth
        inner join jarvis.revisions as r on greatest(line.written_in, first) = r.id
        where line.memory_id = node and line.ended_in is null and r.memory_id = node), '[]');
end;
$$;

-- migrations/current/history/lines.sql
-- The lines of the memories that have no rows in `line_history`, in the shape of such rows.
create or replace view jarvis.first_lines with (security_invoker = true) as
select
    revision.source_id,
    revision.memory_id,
    revision.id as born_in,
    revision.id as written_in,
    null::bigint as ended_in,
    revision.workspace_id,
    line.line as born_on_line,
    line.nth,
    line.text collate "C" as text
from jarvis.revisions as revision
cross join lateral jarvis.lines_of(jarvis.body_of(revision), revision.body_line) as line
where revision.change = 'added' and not exists (
    select from jarvis.line_history as held
    where held.memory_id = revision.memory_id
    -- OFFSET keeps this from becoming a join that reads the whole table.
    offset 0 -- noqa: AM09
);

create or replace view jarvis.lines with (security_invoker = true) as
select source_id, memory_id, born_in, written_in, ended_in, workspace_id, born_on_line, nth, text
from jarvis.line_history
union all
select source_id, memory_id, born_in, written_in, ended_in, workspace_id, born_on_line, nth, text
from jarvis.first_lines;

-- Records the lines that these revisions add and remove. Each is of another memory, and is not the
-- first of that memory.
create or replace function jarvis.compare_lines(revision_ids bigint[]) returns void
language plpgsql as $$
begin
    insert into jarvis.line_history
    select line.*
    from jarvis.revisions as revision
    cross join lateral (
        select * from jarvis.first_lines
        where memory_id = revision.memory_id and born_in < revision.id offset 0) as line
    where revision.id = any(revision_ids);

    -- A FULL JOIN is never a nested loop, so however long a file is, each side is read once.
    with paired as (
        select revision.id as revision_id, revision.workspace_id, revision.source_id,
            revision.memory_id, pair.*
        from jarvis.revisions as revision
        cross join lateral (
            select fresh.line, fresh.text, fresh.nth, held.born_in, held.born_on_line,
                coalesce(restored.written_in, revision.id) as written_in
            from (
                select * from jarvis.lines_of(
                    coalesce(revision.body, jarvis.assembled(revision.layout)), revision.body_line)
                where revision.change <> 'deleted') as fresh
            full join (
                select * from jarvis.line_history
                where memory_id = revision.memory_id and ended_in is null) as held
                on fresh.text = held.text and fresh.nth = held.nth
            full join (
                select * from jarvis.line_history
                where memory_id = revision.memory_id
                    and born_in <= revision.restores and ended_in > revision.restores) as restored
                on fresh.text = restored.text and fresh.nth = restored.nth
            where (fresh.line is null) <> (held.born_in is null)
        ) as pair
        where revision.id = any(revision_ids)
    ),
    ended as (
        update jarvis.line_history as line set ended_in = paired.revision_id
        from paired
        where paired.line is null and line.memory_id = paired.memory_id
            and line.born_in = paired.born_in and line.born_on_line = paired.born_on_line
    )
    insert into jarvis.line_history (
        workspace_id, source_id, memory_id, born_in, written_in, born_on_line, nth, text)
    select workspace_id, source_id, memory_id, revision_id, written_in, line, nth, text
    from paired
    where line is not null;
end;
$$;

create or replace function jarvis.track_lines() returns trigger
language plpgsql as $$
declare
    later constant bigint[] := array(
        select id from revised
        where (
            select true from jarvis.revisions
            where memory_id = revised.memory_id and id < revised.id limit 1));
begin
    if later <> '{}' then
        perform jarvis.compare_lines(later);
    end if;
    return null;
end;
$$;

grant select on jarvis.first_lines, jarvis.lines to jarvis_reader;

-- migrations/current/history/redaction.sql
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

-- migrations/current/memories/publish.sql
-- Refuses a bad tier, type, status or kind with a message that names the file. The table's own
-- CHECK would print the whole row.
create or replace function jarvis.check_steps(workspace integer, steps jsonb) returns void
language plpgsql stable as $$
declare
    kinds constant text[] := array(
        select name from jarvis.kinds where workspace_id = workspace order by name);
begin
    perform
        jarvis.one_of(path || ': tier', coalesce(document ->> 'tier', ''), jarvis.tiers()),
        jarvis.one_of(path || ': type', coalesce(document ->> 'type', ''), jarvis.types()),
        jarvis.one_of(path || ': status', coalesce(document ->> 'status', ''), jarvis.statuses()),
        jarvis.one_of(path || ': kind', coalesce(document ->> 'kind', ''), kinds)
    from jsonb_array_elements(steps) as step
    cross join lateral jsonb_to_recordset(step -> 'changes') as change (path text, document jsonb)
    where document is not null and (
        document ->> 'tier' = any(jarvis.tiers()) and document ->> 'type' = any(jarvis.types())
        and document ->> 'status' = any(jarvis.statuses()) and document ->> 'kind' = any(kinds)
    ) is not true;
end;
$$;

-- migrations/current/memories/sources.sql
create or replace function api.source(
    project text, folder text default null, machine text default null, tip text default null
) returns jsonb
language plpgsql stable as $$
declare
    -- For a new folder this gives a row of nulls, so that the answer still has every key.
    source constant jarvis.sources := jsonb_populate_record(
        jarvis.source(project, folder, machine), '{}');
    unchanged bigint;
    -- The files that an older client has read or rejected since a newer one synced the source.
    outdated text[];
begin
    select count(*), array_agg(path) filter (where reader < source.reader) into unchanged, outdated
    from jarvis.memories
    where source_id = source.id and not deleted
        and path not in (select path from jarvis.rejections where source_id = source.id);
    outdated := outdated || array(
        select path from jarvis.rejections where source_id = source.id and reader < source.reader);
    return to_jsonb(source) - array[
        'id', 'workspace_id', 'project_id', 'private_revisions', 'private_provenance'
    ] || jsonb_build_object(
        'generation', coalesce(source.generation, 0),
        'role', (jarvis.caller()).role,
        'tip_was_published', exists (
            select from jarvis.heads where source_id = source.id and commit_id = tip),
        'unchanged', unchanged,
        'outdated', outdated,
        'rejected', array(
            select to_jsonb(r) - array['workspace_id', 'source_id', 'reader']
            from jarvis.rejections as r where r.source_id = source.id order by r.path),
        'vocabulary', api.vocabulary());
end;
$$;

-- migrations/current/search/indexing.sql
create or replace function jarvis.post_memories() returns trigger
language plpgsql as $$
begin
    if tg_op = 'INSERT' then
        perform jarvis.enlist(workspace_id, source_id, array_agg(jarvis.as_searchable(m)))
        from changed as m where not deleted group by workspace_id, source_id;
    elsif exists (select from changed) then
        perform jarvis.reindex(
            array(select m::jarvis.memories from former as m),
            array(select m::jarvis.memories from changed as m));
    end if;
    return null;
end;
$$;

-- migrations/current/search/terms.sql
-- Returns the words of a chunk, which is a run of text with no space in it. Most chunks are one
-- word or a hyphenated name, with some punctuation. The quick branches give for those what
-- jarvis.mixed_words would.
create or replace function jarvis.words(chunk text) returns text[]
language sql immutable
return case
    when chunk collate "C" ~ '^[a-z]+$' and octet_length(chunk) <= 100 then array[chunk]
    when chunk collate "C" ~ '^[("`*[]*(?:[A-Za-z][a-z]*[0-9]*|[A-Z]+|[0-9]+)[].,;:!?)"`*]*$'
        then array[lower(left(btrim(chunk, '.,("`*[;:!?)]'), 100) collate "C") collate "default"]
    when
        octet_length(chunk) <= 100 and chunk collate "C"
        ~ '^[("`*[]*(?:[A-Za-z0-9][a-z0-9]*[-_])+[A-Za-z0-9][a-z0-9]*[].,;:!?)"`*]*$'
        then jarvis.hyphenated_words(
            lower(btrim(chunk, '.,("`*[;:!?)]') collate "C") collate "default"
        )
    else jarvis.mixed_words(chunk)
end;

-- END copied from migrations/current/.

-- The results are the same, so none of these is needed:
-- reindex index jarvis.names_imported_terms;
-- update jarvis.nodes set description = description where true;
-- update jarvis.notes set files = files where true;
-- call jarvis.rebuild_postings();
