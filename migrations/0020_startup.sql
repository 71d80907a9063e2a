-- What an agent reads first. Agents cut a hook's output at about 10,000 bytes, so the text is
-- fitted here, where `jarvis check` can also see what did not fit.

-- The bytes that a text takes up inside the hook's JSON envelope.
create function jarvis.wire_size(content text) returns integer
language sql stable
return octet_length(to_json(content)::text) - 2;

create function jarvis.clip(content text, bytes integer) returns text
language plpgsql stable as $$
declare
    clipped text := left(content, bytes);
begin
    if jarvis.wire_size(content) <= bytes then
        return content;
    end if;
    while jarvis.wire_size(clipped) > bytes - 3 and clipped <> '' loop
        clipped := left(clipped, -greatest((jarvis.wire_size(clipped) - bytes) / 6, 1));
    end loop;
    return clipped || '…';
end;
$$;

-- Up to 25 rules in `room` bytes. The longest shrink to their descriptions first; if that is not
-- enough, descriptions are clipped, and only then are the last rules left out.
create function jarvis.fit_rules(project jarvis.projects, ids bigint[], room integer)
returns table (text text, shown integer, shortened integer)
language plpgsql stable as $$
begin
    return query
    with rule as materialized (
        select loaded.place,
            format(e'\n## %s (%s)\n%s', jarvis.clip(regexp_replace(m.title, '\s+', ' ', 'g'), 160),
                jarvis.label(m.id, project.id),
                'Warning, stale: ' || (cards.card ->> 'warning') || e'\n') as heading,
            m.description, m.title, m.body
        from unnest(ids[:25]) with ordinality as loaded (id, place)
        inner join jarvis.cards(ids[:25]) as cards on loaded.id = cards.node_id
        cross join lateral (
            select * from jarvis.memories where id = loaded.id limit 1) as m
    ),
    worded as materialized (
        select rule.place, rule.heading, rule.description,
            -- The body's own heading repeats the title; its first sentence may be the description.
            concat_ws(e'\n',
                case when strpos(
                    regexp_replace(prose.body, '[\s*_`]+', '', 'g'),
                    regexp_replace(rule.description, '[\s*_`…]+', '', 'g')) = 0
                    and rule.description <> rule.title then rule.description end,
                nullif(prose.body, '')) as whole
        from rule
        cross join lateral (select btrim(left(rule.body, room + 1), e' \n') as body) as raw
        cross join lateral (
            select case when btrim(split_part(raw.body, e'\n', 1), '# ') = rule.title
                    and raw.body like '#%'
                then ltrim(substr(raw.body, length(split_part(raw.body, e'\n', 1)) + 1), e'\n')
                else raw.body end as body) as prose
    ),
    cap as (
        select greatest((room - sum(jarvis.wire_size(heading) + 14)) / count(*), 60)::integer as tight,
            sum(jarvis.wire_size(heading) + 14
                + least(jarvis.wire_size(description), jarvis.wire_size(whole))) <= room as roomy
        from worded having count(*) > 0
    ),
    formed as materialized (
        select place, heading || whole || e'\n' as long,
            heading || jarvis.clip(description, case when cap.roomy then room else cap.tight end)
                || e' [shortened]\n' as short
        from worded cross join cap
    ),
    sized as (
        select *, least(jarvis.wire_size(short), jarvis.wire_size(long)) as least_size,
            greatest(jarvis.wire_size(long) - jarvis.wire_size(short), 0) as growth
        from formed
    ),
    kept as (
        select * from (select *, sum(least_size) over (order by place) as used from sized) as summed
        where used <= room
    ),
    chosen as (
        select place, long, short,
            max(used) over () + sum(growth) over (order by growth, place) <= room as is_whole
        from kept
    )
    select coalesce(string_agg(case when is_whole then long else short end, '' order by place), ''),
        count(*)::integer, (count(*) filter (where not is_whole))::integer
    from chosen;
end;
$$;

create function api.startup(project text) returns jsonb
language plpgsql stable set jit = off as $$
declare
    -- Of 9,500 bytes, the rest is for the envelope and the hook's notice of an outage.
    budget constant integer := 9100;
    overflow_room constant integer := 220;
    home constant jarvis.projects := jarvis.project(project);
    ids constant bigint[] := jarvis.rule_ids(home);
    opening constant text := format(
        case when cardinality(ids) = 0
            then e'Project %s has no hard rules in Jarvis. '
            else e'# Hard rules of project %s\nThe team keeps these rules in git, and they hold '
                || 'for all work in this repository. '
        end || e'`jarvis search WORDS` finds its other rules and decisions.\n', home.name);
    news constant text := '';
    fitted record;
    left_out integer;
begin
    select * into fitted from jarvis.fit_rules(
        home, ids, budget - overflow_room - jarvis.wire_size(opening || news));
    left_out := cardinality(ids) - fitted.shown;
    return jsonb_build_object(
        'rules', cardinality(ids), 'shortened', fitted.shortened, 'left_out', left_out,
        'text', concat(
            opening, fitted.text,
            case when fitted.shortened + left_out > 0 then e'\n' end,
            case when fitted.shortened > 0 then format(
                e'%s of these rules %s shortened to fit; `jarvis show PATH` prints one in full.\n',
                fitted.shortened, case fitted.shortened when 1 then 'was' else 'were' end) end,
            case when left_out > 0 then format(
                e'%s more hard %s left out; `jarvis rules` lists all %s.\n',
                left_out, case left_out when 1 then 'rule was' else 'rules were' end,
                cardinality(ids)) end,
            news));
end;
$$;
comment on function api.startup is
'The text that an agent starts with, and how many hard rules were shortened or left out of it.';

grant execute on function jarvis.wire_size, jarvis.clip, jarvis.fit_rules, api.startup
to jarvis_reader;
