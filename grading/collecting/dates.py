"""Dates as the platforms write them, in the teacher's language and with no zone."""

import re
from datetime import datetime
from functools import cache

from grading.tables import fold

_USUAL_LANGUAGES = ("en", "nl", "de", "fr", "es", "pt", "it", "sv", "da", "nb")

_MONTH = r"[^\s\d,.:-]{3,}\.?"
_TIME = r"(?P<hour>\d\d?)[:_.h ]?(?P<minute>\d\d)(?!\d)(?:\s?(?P<half>[AaPp])\.?\s?[Mm]\.?)?"
_DAY = (
    rf"(?:(?P<month>{_MONTH}) (?P<day>\d\d?)|"
    rf"(?P<day2>\d\d?)\.? (?:de |d[’'])?(?P<month2>{_MONTH})),? "
    r"(?:del? )?(?P<year>\d{4})"
)
DATE = rf"{_DAY},? {_TIME}"

# In a worksheet's cell other words may stand between the parts, and the year may come first.
_IN_TEXT = (
    re.compile(rf"{_DAY}\D{{1,12}}{_TIME}"),
    re.compile(
        rf"(?P<year>\d{{4}})\D{{1,2}}(?P<month>\d\d?|{_MONTH})\D{{1,2}}(?P<day>\d\d?)"
        r"[^\d午下오]{1,16}(?P<hour>\d\d?):(?P<minute>\d\d)(?:\s?(?P<half>[AaPp])\.?[Mm])?"
    ),
)


def find_time(text: str) -> datetime | None:
    found = next(filter(None, (pattern.search(text) for pattern in _IN_TEXT)), None)
    return moment(found) if found else None


def moment(found: re.Match[str]) -> datetime | None:
    """The time that a match of `DATE` holds, if it is certain."""
    parts = found.groupdict()
    hour, month = int(parts["hour"]), parts["month"] or parts["month2"]
    if parts["half"]:
        hour = hour % 12 + 12 * (parts["half"] in "Pp")
    number = int(month) if month.isdecimal() else _month(fold(month))
    day = int(parts["day"] or parts["day2"])
    try:
        return datetime(int(parts["year"]), number, day, hour, int(parts["minute"]))
    except ValueError:
        return None


@cache
def _month(word: str) -> int:
    """The month that `word` names; 0 if none does, or if languages differ on it."""
    from babel.localedata import locale_identifiers

    for language in _USUAL_LANGUAGES:
        fitting = {number for name, number in _months(language) if name.startswith(word)}
        if len(fitting) == 1:
            return fitting.pop()
    languages = (each for each in locale_identifiers() if len(each) == 2)  # slow to load
    fitting = {number for each in languages for name, number in _months(each) if name == word}
    return fitting.pop() if len(fitting) == 1 else 0


@cache
def _months(language: str) -> set[tuple[str, int]]:
    from babel.dates import get_month_names

    return {
        (fold(name), number)
        for width in ("wide", "abbreviated")
        for context in ("format", "stand-alone")
        for number, name in get_month_names(width, context, language).items()
    }
