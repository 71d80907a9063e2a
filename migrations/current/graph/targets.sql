-- Which node a link or a command's TARGET means.

-- Returns the project that a target of the form "@project/name" is in. For any other target it
-- returns null, which means the project of the file that has the link.
create or replace function jarvis.target_project(target text) returns text
language sql immutable
return substring(target from '^@([^/]+)/.');

create or replace function jarvis.target_name(target text) returns text
language sql immutable
return regexp_replace(target, '^@[^/]+/(?=.)', '');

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
