-- What a node can be called, and which node a target means.

-- Makes names equal if they differ only in case or in separators. Anything looser would merge "C"
-- with "C++".
create or replace function jarvis.fold(name text) returns text
language sql immutable
return regexp_replace(
    lower(btrim(
        case
            when octet_length(name) = length(name) then left(name, 500)
            else normalize(left(name, 500), nfc)
        end
    )) collate "C",
    '[-_ \t]+', '-', 'g'
);

-- Returns the key under which a name is looked up. It is the folded name without a file extension,
-- and "0004", "#4" and "ADR-4" all give the same key.
create or replace function jarvis.name_key(name text) returns text
language sql immutable
return regexp_replace(
    regexp_replace(jarvis.fold(name), '\.(md|mdc|html)$', ''),
    '(^|/)(?:adr-?)?#?0*([0-9]+)$', '\1#\2'
);

-- A memory's names, each with its form; jarvis.matches prefers the lower. Form 6 is for the names
-- of imported nodes.
create or replace function jarvis.names_of(memory jarvis.memories)
returns table (form integer, name text)
language sql immutable
begin atomic
    select named.form, left(named.name, 1024)
    from (
        values
        (1, (memory).path collate "default"),
        (
            1,
            substring((memory).path from '^.*/') collate "default"
            || (memory).adr_number
        ),
        (2, regexp_replace((memory).path collate "default", '^.*/|\.[^./]*$', '', 'g')),
        (3, (memory).name),
        (4, (memory).title),
        (5, (memory).adr_number)
        union all
        select 7, unnest((memory).aliases)
        union all
        -- The endings of a path that keep a folder, such as "Cart/total.md" of "api/Cart/total.md".
        select 8, array_to_string(path.parts[start:], '/') collate "default"
        from string_to_array((memory).path, '/') as path (parts)
        cross join
            lateral generate_series(
                greatest(2, cardinality(path.parts) - 8), cardinality(path.parts) - 1
            ) as start
        -- Postgres fails to plan this union once it is merged into the caller's query.
        limit all offset 0
    ) as named (form, name)
    where named.name <> '';
end;

-- Returns the project that a target of the form "@project/name" is in. For any other target it
-- returns null, which means the project of the file that has the link.
create or replace function jarvis.target_project(target text) returns text
language sql immutable
return substring(target from '^@([^/]+)/.');

create or replace function jarvis.target_name(target text) returns text
language sql immutable
return regexp_replace(target, '^@[^/]+/(?=.)', '');

-- Returns the nodes that match a target best; there is exactly one if the target is unambiguous. An
-- exact match wins, then a node of the linking file's own source, then the lower `form` (path,
-- stem, name, title, ADR number, alias, path ending). `writer` is the memory that has the link, and
-- `path` is the target read as relative to its folder.
create or replace function jarvis.matches(
    project bigint, target text, target_key text, path text, path_key text,
    own_source bigint, writer bigint, hidden_sources bigint[]
) returns table (node_ids bigint[])
language sql stable
begin atomic
    select array_agg(distinct named.node_id)
    from jarvis.names as named
    where
        named.project_id = project
        -- A file at exactly `path` always wins. If there is one, other nodes of that name, perhaps
        -- a thousand READMEs, are not ranked at all.
        and named.key in (
            path_key,
            case when not exists (
                select from jarvis.names as beside
                where
                    beside.key = path_key and beside.project_id = project
                    and beside.form = 1 and beside.name in (path, path || '.md')
                    and beside.source_id = own_source and beside.node_id <> writer
            ) then target_key end
        )
        and (named.form <> 8 or named.key = target_key)
        and (named.source_id is null or named.source_id <> all(hidden_sources))
    group by
        named.node_id = writer,
        named.name in (
            target, target || '.md', path, path || '.md'
        ) is true,
        named.source_id is not distinct from own_source,
        named.form,
        named.key = path_key
    order by
        named.node_id = writer asc,
        named.name in (
            target, target || '.md', path, path || '.md'
        ) is true desc,
        named.source_id is not distinct from own_source desc,
        named.form asc,
        named.key = path_key desc
    limit 1;
end;

-- Returns the words of a memory's title, topic and description, for "Did you mean" hints. Bodies
-- are left out: search has its own index for them.
create or replace function jarvis.about(title text, description text, topic text) returns tsvector
language sql immutable
return to_tsvector('english', left(title || ' ' || topic || ' ' || description, 2000));

-- Returns the path of a memory whose title, topic and description hold all of these words. It is
-- SECURITY DEFINER and filters the sources itself, because a row policy would keep Postgres from
-- using the GIN index.
create or replace function jarvis.path_about(project bigint, words text) returns text
language plpgsql stable security definer set search_path = pg_catalog, pg_temp as $$
declare
    visible constant bigint[] := jarvis.visible_sources();
    query constant tsquery := plainto_tsquery('english', left(words, 500));
begin
    return (
        select path from jarvis.memories
        where jarvis.about(title, description, topic) @@ query and not deleted
            and project_id = project and source_id = any(visible)
        order by length(title), path limit 1);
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
                    jarvis.path_about(home.id, wanted),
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
jarvis.fold, jarvis.name_key, jarvis.target_project, jarvis.target_name, jarvis.matches,
jarvis.path_about, jarvis.find
to jarvis_reader;
