"""Dates as people and platforms write them, in any language. One with two readings is refused."""

import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from functools import cache, lru_cache
from typing import Any
from zoneinfo import ZoneInfo

_MAX_LENGTH = 100
_END_OF_DAY = timedelta(hours=23, minutes=59)  # which lasts until 23:59:59


def read_time(text: str) -> datetime:
    """It has no zone unless the text has one. A ValueError says what is wrong."""
    text = re.sub(r"(?<=[ T]\d\d)[.,](?=\d\d(?![.\d]))", ":", " ".join(text.split()))  # 23.59
    if re.search(r"[ T]\d\d[.,]\d+(?![.\d])$", text) and text[:4].isdigit():
        raise ValueError(f'{text!r} has a fraction of an hour. Write the minutes, as in "23:30"')
    text = re.sub(r"(?<=[ T])24:00(:00)?", "23:59", text)
    with suppress(ValueError):
        if 1970 < (time := datetime.fromisoformat(text)).year < 3000:
            return time + _END_OF_DAY if len(text) <= len("2027-03-27") else time
    # The library takes a millisecond, so a class's times share one reading for each hour.
    if minutes := re.search(r"(?<=\d:)[0-5]\d", text):
        hour = f"{text[: minutes.start()]}00{text[minutes.end() :]}"
        readings = [time + timedelta(minutes=int(minutes[0])) for time in _readings(hour)]
    else:
        readings = _readings(text)
    if not readings:
        raise ValueError(f'must be a time with its year, as in "2027-03-27 23:59", not {text!r}')
    if readings[1:]:
        days = " or ".join(f"{time.day} {time:%B %Y}" for time in readings)
        raise ValueError(f"{text!r} could be {days}. Put the year first, or name the month")
    return readings[0]


def read_moment(text: str, zone: ZoneInfo | None) -> datetime:
    """In UTC. A time with no zone of its own is in `zone`."""
    time = read_time(text)
    # People write CET in summer too, and IST is three zones.
    names = {datetime(time.year, month, 1, tzinfo=zone).tzname() for month in (1, 7)}
    if time.tzinfo is None or time.tzname() in names - {"UTC", "GMT"}:
        if zone is None:
            raise ValueError('needs a zone. Set timezone = "Europe/Amsterdam" or the like')
        time = time.replace(tzinfo=zone)
        if time.utcoffset() != time.replace(fold=1).utcoffset():
            raise ValueError("falls in the hour when the clocks change. Add +01:00 or the like")
    return time.astimezone(UTC)


@lru_cache(maxsize=4096)
def _readings(text: str) -> list[datetime]:
    if len(text) > _MAX_LENGTH:
        return []
    has_year = re.search(r"(?<!\d)(19|20)\d\d(?!\d)", text)
    orders = ("DMY", "MDY") if has_year else ("DMY", "MDY", "YMD")
    found = [_parser(order).get_date_data(text) for order in orders]
    if found[0].locale in ("pl", "cs"):  # Croatian has their words for other months
        found.append(_parser("DMY", "hr").get_date_data(text))
    times = (
        each.date_obj if each.period == "time" else each.date_obj + _END_OF_DAY
        for each in found
        if each.date_obj and (1970 if has_year else 2015) < each.date_obj.year < 3000
    )
    return sorted(set(times))


@cache
def _parser(order: str, *languages: str) -> Any:
    from dateparser.date import DateDataParser

    settings = {"STRICT_PARSING": True, "PARSERS": ["absolute-time"], "RETURN_TIME_AS_PERIOD": True}
    return DateDataParser(languages or None, settings=settings | {"DATE_ORDER": order})
