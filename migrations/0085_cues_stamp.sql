-- BEGIN copied from migrations/current/. `make migration` rewrites this part.

-- migrations/current/startup/file_cues.sql
-- Changes whenever the cues may have. Only a publish or a redaction changes a memory, and a publish
-- writes its source's row, which changes that row's xmin. What is retired elsewhere can make a
-- memory stale.
create or replace function jarvis.cues_stamp(projects bigint[]) returns text
language plpgsql stable set plan_cache_mode = force_generic_plan as $$
begin
    return (
        select left(encode(sha256(convert_to(concat_ws(' ',
            projects, count(*), sum(xmin::text::bigint), (select count(*) from jarvis.redactions),
            jarvis.retired_ids()), 'UTF8')), 'hex'), 32)
        from jarvis.sources where project_id = any(projects));
end;
$$;

create or replace function api.file_cues(
    project text, known text default null, at_most integer default null
) returns jsonb
language plpgsql stable set jit = off as $$
declare
    projects constant bigint[] := jarvis.scope(project, false);
    stamp constant text := jarvis.cues_stamp(projects);
begin
    if stamp = known or at_most is not null and at_most < (select count(*) from jarvis.cued(projects))
    then
        return jsonb_build_object('stamp', stamp, 'cues', null);
    end if;
    return jsonb_build_object('stamp', stamp, 'cues', array(
        with cue as materialized (select * from jarvis.cued(projects))
        select jsonb_build_object(
            'path', cue.path, 'paths', cue.paths, 'number', cue.number, 'aliases', cue.aliases,
            'memory', cards.card || jsonb_build_object(
                'version', m.blob, 'replaces', cue.replaced,
                'sentence', coalesce(
                    case when m.kind = 'decision' then jarvis.what_was_decided(m.body) end,
                    m.description),
                'body', case when cue.paths <> '{}' and octet_length(m.body) <= 4000 then m.body end))
        from cue
        inner join jarvis.cards(array(select distinct id from cue)) as cards on cue.id = cards.node_id
        cross join lateral (
            select * from jarvis.memories where id = cue.id and not deleted limit 1) as m
        order by cue.path, cue.id));
end;
$$;
grant execute on function
jarvis.sentences, jarvis.what_was_decided, jarvis.cued, jarvis.cues_stamp, api.file_cues
to jarvis_reader;

-- migrations/current/startup/startup.sql
create or replace function api.startup(
    project text,
    module text default null,
    session text default null,
    rules_only boolean default false,
    loaded jsonb default null,
    branch text default null
) returns jsonb
language plpgsql stable as $$
declare
    home constant jarvis.projects := jarvis.project(project);
    own constant jarvis.sessions := jarvis.own_session(home.id, session);
    skipped bigint[] := '{}';
    page record;
    peers text;
    runs text;
    handoff text;
    sections jsonb;
begin
    if loaded is not null then
        skipped := jarvis.already_loaded(home, jarvis.rule_ids(home, module), loaded);
    end if;
    select * into page from jarvis.rules_page(home, module, skipped);
    if not rules_only then
        peers := coalesce(jarvis.peers_section(own, page.room), '');
        runs := jarvis.runs_section(home, least((page.room - jarvis.wire_size(peers)) / 2, 900));
        handoff := jarvis.handoff_section(
            home, module, own, page.room - jarvis.wire_size(peers || runs), branch);
    end if;
    sections := page.sections || jarvis.section('work', concat(handoff, runs, peers));
    return jsonb_build_object(
        'text', jarvis.sections_text(sections), 'sections', sections, 'rules', page.rules,
        'guards', jarvis.guards(home), 'skipped', cardinality(skipped),
        'shortened', cardinality(page.shortened), 'left_out', cardinality(page.left_out),
        'known', jarvis.known_rules(home),
        'cues_stamp', jarvis.cues_stamp(jarvis.scope(project, false)));
end;
$$;

-- END copied from migrations/current/.
