-- BEGIN copied from migrations/current/. `make migration` rewrites this part.

-- migrations/current/mcp/dates.sql
-- The length of a period such as "2h", "6 weeks" or "1h30m", or null if the text is not one. Units
-- go from long to short. "m" is a unit only after hours, since elsewhere it could mean months.
create or replace function jarvis.period(given text) returns interval
language plpgsql immutable as $$
declare
    part text[];
    unit interval;
    unit_before interval;
    length interval := '0';
begin
    given := lower(btrim(given));
    if given is null or given !~ '^([0-9]{1,5} ?[a-z]+ ?){1,7}$' then
        return null;
    end if;
    for part in select regexp_matches(given, '([0-9]+) ?([a-z]+)', 'g') loop
        unit := case
            when part[2] in ('s', 'second', 'seconds') then interval '1 second'
            when part[2] in ('min', 'minute', 'minutes') then interval '1 minute'
            when part[2] = 'm' and unit_before = interval '1 hour' then interval '1 minute'
            when part[2] in ('h', 'hour', 'hours') then interval '1 hour'
            when part[2] in ('d', 'day', 'days') then interval '1 day'
            when part[2] in ('w', 'week', 'weeks') then interval '7 days'
            when part[2] in ('mo', 'month', 'months') then interval '30 days'
            when part[2] in ('y', 'year', 'years') then interval '1 year'
        end;
        if unit is null or unit >= unit_before then
            return null;
        end if;
        length := length + part[1]::integer * unit;
        unit_before := unit;
    end loop;
    -- An epoch counts a year as 365.25 days, and the limit is 1,000 years of 365.
    return case
        when extract(epoch from length) / 86400 - extract(year from length) / 4 <= 365000
            then length
    end;
end;
$$;

-- migrations/current/memories/publish.sql
-- Applies the changes of one commit, in which each path occurs at most once. A change with no blob
-- deletes its path, and one with `old_path` renames it. A change with no document is a file that
-- could not be read: the memory takes the new path and keeps its last good content. The texts at
-- the paths in the step's `passing` go into history only; see jarvis.passing_paths.
--
-- An unchanged file is rewritten only by a newer reader, or by the same one after the vocabulary
-- or a link that scopes it has changed. A correction is nobody's change, so the memory keeps its
-- author and dates.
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
        select change.path, change.blob, (change.document).*, misread.is_redacted, misread.is_kept,
            case when is_kept then misread.commit_id else step ->> 'commit' end as commit_id,
            case when is_kept then misread.author else coalesce(step ->> 'author', who) end as author,
            case when is_kept then misread.email else step ->> 'email' end as email,
            case when is_kept then misread.authored_at
                else coalesce((step ->> 'authored_at')::timestamptz, now()) end as authored_at,
            coalesce(
                (select id from jarvis.memories
                    where source_id = source.id and not deleted
                        and path = coalesce(change.old_path, change.path)),
                (select max(id) from jarvis.memories
                    where source_id = source.id and deleted and path = change.path)) as id
        from jsonb_to_recordset(step -> 'changes')
            as change (path text, old_path text, blob text, document jarvis.document)
        -- The row that an older reader made of the same file, or this one under another scope.
        left join lateral (
            select held.commit_id, held.author, held.email, held.authored_at,
                right(held.body, length((change.document).body)) = (change.document).body as is_kept,
                strpos(held::text, '[redacted]') > 0
                    and strpos(change.document::text, '[redacted]') = 0 as is_redacted
            from jarvis.memories as held
            where held.source_id = source.id and not held.deleted and held.path = change.path
                and held.blob = change.blob and (held.reader < (change.document).reader
                    or (held.reader = (change.document).reader
                        and held.paths <> (change.document).paths))
            limit 1) as misread on true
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
    -- The file still holds what was redacted from its memory, so it is not read again.
    when matched and c.is_redacted then
        update set reader = c.reader
    when matched and c.body is not null and (
        m.deleted or (c.path, c.blob) <> (m.path, m.blob) or c.reader > m.reader
        or ((source.reread or c.paths <> m.paths) and coalesce(c.reader, 0) = m.reader)
    ) then
        update set
            deleted = false, path = c.path, blob = c.blob, title = c.title, name = c.name,
            description = c.description, topic = c.topic, tier = c.tier, type = c.type,
            kind = c.kind, status = c.status, adr_number = c.adr_number, module = c.module,
            refs = c.refs, url = c.url, verified = c.verified, verify_every = c.verify_every,
            guards = c.guards, extra = c.extra,
            -- Postgres stores a long value again unless it is given the very same one.
            links = case when c.links = m.links then m.links else c.links end,
            body = case when passing ? c.path then m.body else c.body end,
            body_line = c.body_line, aliases = coalesce(c.aliases, '{}'),
            paths = coalesce(c.paths, '{}'), unread_status = c.unread_status,
            reader = coalesce(c.reader, 0), commit_id = c.commit_id, author = c.author,
            email = c.email, authored_at = c.authored_at, rewritten = is_rewrite,
            publisher = case when c.is_kept then m.publisher else who end,
            changed_at = case
                when c.is_kept then m.changed_at
                when is_rewrite and moment <= m.changed_at then now()
                else moment
            end
    when not matched and c.body is not null then
        insert (
            workspace_id, project_id, source_id, path, blob, title, name, description, topic, tier,
            type, kind, status, adr_number, module, refs, url, verified, verify_every, guards,
            extra, links, body, body_line, aliases, paths, unread_status, reader, commit_id, author,
            email, authored_at, changed_at, publisher)
        values (
            source.workspace_id, source.project_id, source.id, c.path, c.blob, c.title, c.name,
            c.description, c.topic, c.tier, c.type, c.kind, c.status, c.adr_number, c.module,
            c.refs, c.url, c.verified, c.verify_every, c.guards, c.extra, c.links, c.body,
            c.body_line, coalesce(c.aliases, '{}'), coalesce(c.paths, '{}'), c.unread_status,
            coalesce(c.reader, 0), c.commit_id, c.author, c.email, c.authored_at, moment, who);
end;
$$;

-- migrations/current/startup/guards.sql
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

-- END copied from migrations/current/.
