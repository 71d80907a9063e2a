-- The functions behind `jarvis list`, `jarvis rules` and `jarvis show`.

-- Whether a pack applies to a project.
create or replace function jarvis.binds(pack jarvis.packs, project jarvis.projects) returns boolean
language sql immutable
return (pack).workspace_id = (project).workspace_id
and coalesce((project).name = any((pack).only_for), true);
grant execute on function jarvis.binds to jarvis_reader;

-- Returns the projects that a read covers: the named one and its packs or, with `all_projects`,
-- every project of the workspace.
create or replace function jarvis.scope(project text, all_projects boolean) returns bigint[]
language plpgsql stable as $$
declare
    workspace integer;
    named jarvis.projects;
begin
    if all_projects then
        workspace := (jarvis.caller()).workspace_id;
        return array(select id from jarvis.projects where workspace_id = workspace);
    end if;
    named := jarvis.project(project);
    return named.id || array(
        select project_id from jarvis.packs as pack where jarvis.binds(pack, named));
end;
$$;

create or replace function api.list(
    project text default null,
    tier text default null,
    type text default null,
    topic text default null,
    module text default null,
    ref text default null,
    branch text default null,
    all_projects boolean default false
) returns jsonb
language plpgsql stable as $$
#variable_conflict use_variable
declare
    projects constant bigint[] := jarvis.scope(project, all_projects);
begin
    tier := jarvis.one_of('tier', tier, jarvis.tiers());
    type := jarvis.one_of('type', type, jarvis.types());
    return coalesce((
        with draft as (
            select * from jarvis.branch_drafts(projects, branch)
        ),
        listed as (
            select live.card from jarvis.cards(array(
                select m.id from jarvis.memories as m
                where m.project_id = any(projects) and not m.deleted
                    and jarvis.passes(
                        m.tier, m.type, m.topic, m.module, m.refs, tier, type, topic, module, ref)
                    and (m.source_id, m.path) not in (select d.source_id, d.path from draft as d)
            )) as live
            union all
            select d.card from draft as d
            where d.card is not null and jarvis.passes(
                (d.document).tier, (d.document).type, (d.document).topic, (d.document).module,
                (d.document).refs, tier, type, topic, module, ref)
        )
        select jsonb_agg(card order by card ->> 'project', card ->> 'path' collate "C", card -> 'id')
        from listed), '[]');
end;
$$;
comment on function api.list is
'Lists the memories that pass the filters, including retired ones. With `branch`, that branch''s '
'drafts take the place of the memories that they change.';

-- Whether a memory's values pass the filters that list and search share. A null filter passes all.
create or replace function jarvis.passes(
    tier text, type text, topic text, module text, refs text[],
    want_tier text, want_type text, want_topic text, want_module text, want_ref text
) returns boolean
language sql stable
return (want_tier is null or tier = want_tier)
and (want_type is null or type = want_type)
and (want_topic is null or jarvis.fold(topic) = jarvis.fold(want_topic))
and (want_module is null or jarvis.fold(module) = jarvis.fold(want_module))
and (
    want_ref is null
    or lower(want_ref) = any(string_to_array(lower(array_to_string(refs, e'\n')), e'\n'))
);

-- A branch's drafts, shown as memories. The card is null where the branch deletes the file.
create or replace function jarvis.branch_drafts(projects bigint[], wanted_branch text)
returns table (source_id bigint, path text, document jarvis.document, card jsonb)
language sql stable
begin atomic
    select
        draft.source_id,
        draft.path,
        draft.document,
        case when draft.blob is not null then jsonb_build_object(
            'path', draft.path, 'project', project.name, 'title', (draft.document).title,
            'description', (draft.document).description, 'tier', (draft.document).tier,
            'type', (draft.document).type, 'kind', (draft.document).kind,
            'topic', (draft.document).topic, 'status', (draft.document).status, 'stale', false,
            'module', (draft.document).module, 'refs', (draft.document).refs,
            'paths', coalesce((draft.document).paths, '{}'), 'draft', draft.branch
        ) end
    from jarvis.drafts as draft
    inner join jarvis.sources as source on draft.source_id = source.id
    inner join jarvis.projects as project on source.project_id = project.id
    where project.id = any(projects) and draft.branch = wanted_branch;
end;

-- The projects whose hard rules bind this one: itself and the global ones, but for packs that are
-- limited to other projects.
create or replace function jarvis.binding_projects(project jarvis.projects) returns bigint[]
language sql stable
begin atomic
    select array_agg(other.id) from jarvis.projects as other
    where
        other.workspace_id = (project).workspace_id
        and (other.id = (project).id or other.is_global and not exists (
            select from jarvis.packs as pack
            where pack.project_id = other.id and not jarvis.binds(pack, project)
        ));
end;

-- Whether a memory is in view. While a module is in use, its memories and those of no module are in
-- view, and those of other modules are not.
create or replace function jarvis.in_module(module text, in_use text) returns boolean
language sql immutable
return in_use is null or module is null or jarvis.fold(module) = jarvis.fold(in_use);

-- The active hard rules, in the order in which they load: the project's own first.
create or replace function jarvis.rule_ids(project jarvis.projects, in_use text default null)
returns bigint[]
language plpgsql stable set plan_cache_mode = force_generic_plan as $$
declare
    projects constant bigint[] := jarvis.binding_projects(project);
    hard constant bigint[] := array(
        select m.id from jarvis.memories as m
        where m.project_id = any(projects) and m.tier = 'hard' and not m.deleted
            and m.status = 'active' and jarvis.in_module(m.module, in_use)
        order by m.project_id <> project.id, m.project_id, m.path, m.source_id);
    -- Every prompt asks, so this does not list all that the workspace has retired.
    retired constant bigint[] := array(
        select node_id from jarvis.retirements where node_id = any(hard));
begin
    return array(
        select id from unnest(hard) with ordinality as rule (id, place)
        where id not in (select unnest(retired)) order by place);
end;
$$;

create or replace function api.rules(project text, as_of timestamptz default null) returns jsonb
language plpgsql stable as $$
declare
    home constant jarvis.projects := jarvis.project(project);
    ids bigint[];
begin
    if as_of is null or as_of >= now() then
        ids := jarvis.rule_ids(home);
        return coalesce((
            select jsonb_agg(card order by place)
            from unnest(ids) with ordinality as rule (node_id, place)
            inner join jarvis.cards(ids) using (node_id)), '[]');
    end if;
    return coalesce((
        select jsonb_agg(jarvis.past_card(r, standing.status, standing.stale)
            order by r.project_id <> home.id, r.project_id, r.path, r.source_id)
        from jarvis.revisions_at(jarvis.binding_projects(home), as_of) as r
        left join jarvis.standing_at(as_of) as standing on r.memory_id = standing.node_id
        where r.tier = 'hard' and coalesce(standing.status, r.status) = 'active'), '[]');
end;
$$;
comment on function api.rules is
'The hard rules in force, now or at `as_of`: the project''s own, then those of global projects.';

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

create or replace function api.show(project text, target text, as_of timestamptz default null)
returns jsonb
language plpgsql stable as $$
declare
    node bigint;
begin
    if jarvis.target_name(target) like 'note:_%' then
        return jarvis.show_note(
            coalesce(jarvis.target_project(target), project),
            substr(jarvis.target_name(target), 6), as_of);
    end if;
    node := jarvis.find(project, target, or_past => as_of is not null);
    if as_of is not null then
        return jarvis.show_past(node, as_of);
    end if;
    return (select card from jarvis.cards(array[node])) || coalesce((
        select jsonb_build_object(
            'body', m.body, 'url', m.url, 'verified', m.verified, 'verify_every', m.verify_every,
            'guards', m.guards, 'extra', m.extra, 'commit', last.commit_id, 'author', last.author,
            'at', last.changed_at,
            'links', array(
                select jsonb_build_object(
                    'relation', link.relation, 'inbound', link.inbound, 'line', link.line,
                    'target', link.target, 'path', jarvis.label(link.target_id, m.project_id))
                from jarvis.links as link where link.memory_id = node order by link.place))
        from jarvis.memories as m
        cross join lateral (
            select * from jarvis.revisions where memory_id = node order by id desc limit 1) as last
        where m.id = node
    ), (
        select jsonb_build_object(
            'body', array_to_string(array_remove(n.description || n.observations, ''), e'\n'),
            'links', array(
                select jsonb_build_object(
                    'relation', edge.relation, 'inbound', false,
                    'target', jarvis.label(edge.to_id, n.project_id),
                    'path', jarvis.label(edge.to_id, n.project_id))
                from jarvis.edges as edge where edge.from_id = node order by edge.id))
        from jarvis.nodes as n where n.id = node));
end;
$$;
comment on function api.show is
'One memory, node or `note:KEY` with its body and links, now or at `as_of`.';

grant execute on function
jarvis.scope, jarvis.passes, jarvis.branch_drafts, jarvis.binding_projects, jarvis.rule_ids,
jarvis.in_module, jarvis.show_past, api.list, api.rules, api.show
to jarvis_reader;
