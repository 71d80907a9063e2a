-- Reading the dates and periods that a model writes. The commands read theirs in Python, which
-- knows the user's time zone; a test proves that both accept the same periods.

-- The length of a period such as "2h" or "6 weeks", or null if the text is not one. A bare "m" is
-- not a unit, since it could mean minutes or months.
create or replace function jarvis.period(given text) returns interval
language plpgsql immutable as $$
declare
    parts constant text[] := regexp_match(lower(btrim(given)), '^([0-9]{1,5}) ?([a-z]+)$');
    length constant interval := parts[1]::integer * case
        when parts[2] in ('s', 'second', 'seconds') then interval '1 second'
        when parts[2] in ('min', 'minute', 'minutes') then interval '1 minute'
        when parts[2] in ('h', 'hour', 'hours') then interval '1 hour'
        when parts[2] in ('d', 'day', 'days') then interval '1 day'
        when parts[2] in ('w', 'week', 'weeks') then interval '7 days'
        when parts[2] in ('mo', 'month', 'months') then interval '30 days'
        when parts[2] in ('y', 'year', 'years') then interval '1 year'
    end;
begin
    return case when extract(year from length) <= 1000 and extract(day from length) <= 365000
        then length end;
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
