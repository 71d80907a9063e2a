-- The globs that the guard hook enforces. They come from every hard rule, including those that did
-- not fit into the startup text.

-- The keys that narrow a rule's guards, each with its list of globs. A 0.1.0 client stores them
-- as it found them, among the keys that it does not know.
create or replace function jarvis.narrowing(guards jsonb, extra jsonb) returns jsonb
language sql immutable as $$
    select coalesce(jsonb_object_agg(key, globs), '{}') from (
        select known.key, jsonb_agg(btrim(glob.value) order by item.place, glob.place) as globs
        from jsonb_each(
            case when jsonb_typeof(extra -> 'metadata') = 'object' then extra -> 'metadata'
                else '{}' end || extra || guards) as given
        inner join unnest(array['on_branches', 'except_commands', 'except_paths', 'released_in'])
            as known (key) on translate(lower(given.key), '- ', '__') = known.key
        cross join lateral jsonb_path_query(given.value, 'lax $[*] ? (@.type() == "string")')
            with ordinality as item (value, place)
        cross join lateral regexp_split_to_table(
            item.value #>> '{}',
            case when known.key in ('on_branches', 'released_in') then ',(?![^{}]*\})' else '^$' end
        ) with ordinality as glob (value, place)
        where btrim(glob.value) <> ''
        group by known.key) as listed;
$$;

-- A rule's own words for a denial, on one line. A long rule is quoted from the sentence that says
-- what to do instead.
create or replace function jarvis.advice(title text, description text, body text) returns text
language plpgsql stable as $$
declare
    room constant integer := 300;
    marks constant text := E' \n\t*_`…';
    cues constant text[] := array[
        'instead(?! of)|how to apply',
        '^[-*_ ]*(use|prefer|run|open|add|create|write|put|ask|revert) '];
    words text := left(body, 8000);
    is_said constant boolean :=
        strpos(translate(words, marks, ''), translate(description, marks, '')) > 0;
    sentences text[];
begin
    words := regexp_replace(words, '^[ \n]*#[^\n]*|<!--[^>]*-->', '', 'g');
    words := regexp_replace(words, '^ *(```|~~~).*$', '', 'gn');
    words := regexp_replace(words, '^#+ +(.+)$', '\1:', 'gn');
    if not is_said and description <> title then
        words := regexp_replace(description, '([^.!?:;,…。！？ ])$', '\1.') || ' ' || words;
    end if;
    words := btrim(regexp_replace(words, '[\u0001- ]+', ' ', 'g'));
    if jarvis.wire_size(words) > room then
        sentences := regexp_split_to_array(words, '(?<=[.!?]) ');
        words := array_to_string(sentences[coalesce((
            select sentence.place
            from unnest(cues) with ordinality as cue (pattern, place)
            inner join unnest(sentences) with ordinality as sentence (text, place)
                on sentence.text ~* cue.pattern
            order by cue.place, sentence.place limit 1), 1):], ' ');
    end if;
    return jarvis.clip(words, room);
end;
$$;

-- A narrowed guard is on "some_commands" or "some_paths". A 0.1.0 client knows neither, and so
-- does not stop every push for a rule that is about one branch.
create or replace function jarvis.guards(project jarvis.projects, ids bigint[]) returns jsonb
language plpgsql stable as $$
begin
    return to_jsonb(array(
        with guarding as materialized (
            select rule.place, m.guards, jarvis.narrowing(m.guards, m.extra) as narrowing,
                jsonb_build_object(
                    'title', jarvis.clip(m.title, 160), 'path', jarvis.label(m.id, project.id),
                    'advice', jarvis.advice(m.title, m.description, m.body)) as about
            from unnest(ids) with ordinality as rule (id, place)
            cross join lateral (select * from jarvis.memories where id = rule.id limit 1) as m
            where m.guards <> '{}')
        select rule.about || rule.narrowing || jsonb_build_object(
            'decision', split_part(guard.key, '_', 1), 'glob', glob.value,
            'on', case when rule.narrowing = '{}' then '' else 'some_' end
                || split_part(guard.key, '_', 2))
        from guarding as rule
        cross join lateral jsonb_each(rule.guards) as guard
        cross join lateral jsonb_array_elements_text(guard.value) with ordinality as glob
        where split_part(guard.key, '_', 1) in ('deny', 'ask')
        order by rule.place, guard.key, glob.ordinality));
end;
$$;

grant execute on function jarvis.narrowing, jarvis.advice, jarvis.guards to jarvis_reader;
