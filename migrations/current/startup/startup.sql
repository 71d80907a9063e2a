-- What an agent starts with: the hard rules, and then whatever else there is room for.

create or replace function api.startup(
    project text,
    module text default null,
    session text default null,
    rules_only boolean default false
) returns jsonb
language plpgsql stable as $$
declare
    home constant jarvis.projects := jarvis.project(project);
    own constant jarvis.sessions := jarvis.own_session(home.id, session);
    page record;
    peers text;
    runs text;
    handoff text;
begin
    select * into page from jarvis.startup_page(home, module);
    if not rules_only then
        peers := coalesce(jarvis.peers_section(own, page.room), '');
        runs := jarvis.runs_section(home, least((page.room - jarvis.wire_size(peers)) / 2, 900));
        handoff := jarvis.handoff_section(
            home, module, own, page.room - jarvis.wire_size(peers || runs));
    end if;
    return jsonb_build_object(
        'text', concat(page.text, handoff, runs, peers), 'rules', page.rules,
        'guards', jarvis.guards(home),
        'shortened', cardinality(page.shortened), 'left_out', cardinality(page.left_out));
end;
$$;
comment on function api.startup is
'Returns the text that an agent starts with, how many hard rules it shortens or leaves out, and '
'the guards of every hard rule.';

grant execute on function api.startup to jarvis_reader;
