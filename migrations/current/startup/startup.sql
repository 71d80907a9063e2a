-- What an agent starts with: the hard rules, and then whatever else there is room for.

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
    in_force constant bigint[] := jarvis.rule_ids(home);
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
    -- A client of release 0.1.0 names no branch, and gets the text that it always got.
    if not rules_only and branch is not null then
        sections := sections || jarvis.thread(
            home.id, module, branch, page.room - jarvis.wire_size(concat(handoff, runs, peers)));
    end if;
    return jsonb_build_object(
        'text', jarvis.sections_text(sections), 'sections', sections, 'rules', page.rules,
        'guards', jarvis.guards(home, in_force), 'skipped', cardinality(skipped),
        'shortened', cardinality(page.shortened), 'left_out', cardinality(page.left_out),
        'known', jarvis.known_rules(home, in_force),
        'cues_stamp', jarvis.cues_stamp(jarvis.scope(project, false)));
end;
$$;
comment on function api.startup is
'An agent''s opening text, whole and in sections, and the guards of all hard rules. `loaded` maps '
'the paths that the agent reads by itself to their blob ids; those rules are skipped. With '
'`branch`, it also lists the modules and the open stories.';

grant execute on function api.startup to jarvis_reader;
