-- Where the code has moved on from a memory. The checks `missing_code` and `code_changed` show it.

-- Whether to report a path that a memory's text names and that is gone. It is reported at its first
-- line only, and not if its folder is reported, if the memory is a decision that tells of the
-- removal, or if it is a changeset, which every release deletes.
create or replace function jarvis.is_worth_telling(mention jarvis.code_mentions, kind text)
returns boolean
language plpgsql stable as $$
begin
    return mention.path !~ '(^|/)\.changesets?/.' and not exists (
        select from jarvis.code_mentions as other
        where other.memory_id = mention.memory_id and not other.is_there and case other.form
            when 'past' then kind = 'decision' and starts_with(mention.path || '/', other.path || '/')
            when 'text' then other.was_there and (
                (other.path = mention.path and other.line < mention.line)
                or (starts_with(mention.path, other.path || '/') and other.changed_in = mention.changed_in))
        end);
end;
$$;

-- One row for each path that a live memory names and that is gone, and for each anchor whose code
-- has changed. A memory that was edited since the last scan has none.
create or replace view jarvis.code_faults with (security_invoker = true) as
select
    memory.workspace_id,
    memory.project_id,
    mention.memory_id,
    case when mention.is_there then 'code_changed' else 'missing_code' end as check_name,
    memory.path collate "default" as subject,
    mention.line,
    case
        when mention.is_there then format('is anchored to %s, which changed', mention.written)
        else
            format(
                '%s %s, which %s',
                case mention.form
                    when 'anchor' then 'is anchored to' when 'link' then 'links to' else 'names'
                end,
                mention.written,
                case
                    when mention.moved_to is not null then 'moved to ' || mention.moved_to
                    when mention.was_there then 'was removed'
                    else 'does not exist'
                end
            )
    end collate "default" || coalesce(
        ' on ' || to_char(mention.changed_on, 'YYYY-MM-DD')
        || ' (' || left(mention.changed_in, 7) || ')', ''
    ) as detail,
    case
        when mention.is_there
            then 'Check the memory against the code. Then edit it, or set `verified` to that day.'
        when mention.moved_to is not null then 'Write the new path wherever the memory has the old.'
        else 'Correct the memory, or retire it if it went with the code.'
    end as remedy
from jarvis.code_mentions as mention
cross join
    lateral (
        select m.workspace_id, m.project_id, m.path, m.kind, m.verified from jarvis.memories as m
        where m.id = mention.memory_id and m.blob = mention.blob and not m.deleted
        order by m.id limit 1
    ) as memory
where
    (not mention.is_there or mention.changed_in is not null)
    -- Most paths that are not there never were. Dropping them here spares each the last test.
    and (mention.is_there or mention.was_there or mention.form <> 'text')
    and case
        when mention.is_there then coalesce(mention.changed_on > memory.verified, true)
        when mention.form = 'text'
            then mention.was_there and jarvis.is_worth_telling(mention, memory.kind)
        else mention.form in ('link', 'anchor')
    end
    and jarvis.retired_as(mention.memory_id) is null;

grant select on jarvis.code_faults to jarvis_reader;
grant execute on function jarvis.is_worth_telling to jarvis_reader;
