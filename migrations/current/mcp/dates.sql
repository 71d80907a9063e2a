-- Reading the dates and periods that a model writes. The commands read theirs in Python, which
-- knows the user's time zone; a test proves that both accept the same periods.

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

-- The time meant by a day, a timestamp, or a period back from now. With no zone, it is in UTC.
create or replace function jarvis.moment(what text, given text, day_means time) returns timestamptz
language plpgsql stable set timezone = 'UTC' as $$
begin
    given := btrim(given);
    if given is null then
        return null;
    elsif jarvis.period(given) is not null then
        return now() - jarvis.period(given);
    elsif given ~ '^\d{4}-\d\d-\d\d$' then
        return given::date + day_means;
    elsif given ~ '^\d{4}-\d\d-\d\d[T ]\d' then
        return given::timestamptz;
    end if;
    raise invalid_datetime_format;
exception when data_exception then
    perform jarvis.refuse(
        422, format('%s "%s" is not a date.', what, given),
        'Write 2026-03-31, 2026-03-31T14:00Z, 12h, 7d, 2w or 1y.');
end;
$$;

grant execute on function jarvis.period, jarvis.moment to jarvis_reader;
