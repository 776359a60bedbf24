"""What Brightspace, Canvas and Moodle say in the names of a download's entries."""

import re
from dataclasses import dataclass
from datetime import datetime
from functools import cache, lru_cache
from pathlib import Path

from a4kit.errors import A4Error
from grading.collecting.receipts import Account
from grading.tables import fold, read_table

LANGUAGES = ("en", "nl", "de", "fr", "es", "pt", "it", "sv", "da", "nb")

_MONTH = r"[^\W\d_]{3,}\.?"
_DATE = (
    rf"(?:(?P<month>{_MONTH}) (?P<day>\d\d?)|(?P<day2>\d\d?)\.? (?:de )?(?P<month2>{_MONTH})),? "
    r"(?:de )?(?P<year>\d{4}),? (?P<hour>\d\d?)[:_.h ]?(?P<minute>\d\d)"
    r"(?:\s?(?P<half>[AaPp])\.?\s?[Mm]\.?)?"
)
_FILE = r"(?: - (?P<file>.+))?"
_BRIGHTSPACE = re.compile(rf"(?P<user>\d+)-\d+ - (?P<name>.+?) ?- {_DATE}(?: ?\(\d+\))?{_FILE}")
_BRIGHTSPACE_UNDATED = re.compile(rf"(?P<user>\d+)-\d+ - (?P<name>.+?) ?- [^-]*\d{{4}}.*?{_FILE}")
_MOODLE = re.compile(r"(?P<name>.+?)_(?P<user>\d+)_assignsubmission_[a-z]+(?:_(?P<file>.*))?")
_CANVAS = re.compile(
    r"(?:(?P<name>[^\W_]+)_)?(?P<late>LATE_)?(?P<user>\d+|anon_[A-Za-z0-9]{5})_"
    r"(?:(?P<serial>\d+)_(?P<file>.+)|(?P<page>text|link)\.html)"
)


@dataclass(frozen=True)
class Label:
    """An entry's name, taken apart."""

    account: Account
    file: str  # the student's own name for it; empty for a folder
    time: datetime | None = None  # on the wall clock of whoever downloaded it
    marked_late: bool | None = None
    serial: int = 0  # Canvas numbers its uploads in order


@dataclass(frozen=True)
class Participant:
    handed_in: datetime
    email: str


@lru_cache(maxsize=1024)
def parse_label(text: str) -> Label | None:
    """Read the name of one file or folder. None if no platform wrote it."""
    if found := _BRIGHTSPACE.fullmatch(text):
        return _label("brightspace", found, time=_moment(found))
    if found := _BRIGHTSPACE_UNDATED.fullmatch(text):
        return _label("brightspace", found)
    if found := _MOODLE.fullmatch(text):
        return _label("moodle", found)
    found = _CANVAS.fullmatch(text)
    # Canvas writes names in lower case. A4_1234567_2_final.pdf is a student's own doing.
    if found and (found["user"].startswith("anon") or _is_canvas_name(found["name"] or "")):
        name = "" if found["user"].startswith("anon") else found["name"]
        file = found["file"] or f"{found['page']}.html"
        account = Account("canvas", found["user"], name, text[: -len(file) - 1], True, text)
        late = bool(found["late"]) or found["name"] == "LATE"
        return Label(account, file, marked_late=late, serial=int(found["serial"] or 0))
    return None


def _is_canvas_name(name: str) -> bool:
    return name == name.lower() and sum(map(str.isalpha, name)) > 1


def _label(platform: str, found: re.Match[str], time: datetime | None = None) -> Label:
    text, file = found.string, found["file"] or ""
    folder = text.removesuffix(file).removesuffix(" - ")
    account = Account(platform, found["user"], found["name"], folder, bool(file), file and text)
    return Label(account, file, time)


def _moment(found: re.Match[str]) -> datetime | None:
    hour = int(found["hour"])
    if found["half"]:
        hour = hour % 12 + 12 * (found["half"] in "Pp")
    month = _month(fold(found["month"] or found["month2"]))
    day = int(found["day"] or found["day2"])
    try:
        return datetime(int(found["year"]), month, day, hour, int(found["minute"]))
    except ValueError:
        return None


@cache
def _month(word: str) -> int:
    """The month that `word` names or begins to name; 0 if none does."""
    from babel.dates import get_month_names

    for language in LANGUAGES:
        names = [get_month_names(width, locale=language) for width in ("wide", "abbreviated")]
        fitting = {n for table in names for n in range(1, 13) if fold(table[n]).startswith(word)}
        if len(fitting) == 1:
            return fitting.pop()
    return 0


def read_worksheet(path: Path) -> dict[str, Participant]:
    """Those who handed in, by their number in Moodle's grading worksheet."""
    table = read_table(path, ["Identifier", "Last modified (submission)"])
    # In any language it is the first of two headings "Last modified (...)".
    stems = [heading.partition("(")[0] if "(" in heading else None for heading in table.header]
    column = next((at for at, stem in enumerate(stems) if stem and stems.count(stem) > 1), None)
    if column is None:
        raise A4Error(
            f"{path.name} is not Moodle's grading worksheet, the only table that collect reads. "
            "A class list goes to `a4-grade roster`."
        )
    participants = {}
    for row in table.rows:
        participant, text = re.search(r"\d+$", row.cells[0]), row.cells[column]
        if participant and text not in ("", "-"):
            found = re.search(_DATE, text)
            if not (time := found and _moment(found)):
                raise A4Error(
                    f"{table.where(row)}: cannot read the time {text!r}. "
                    "Download the worksheet again, with Moodle set to English."
                )
            email = next((cell for cell in row.cells[:column] if "@" in cell), "")
            participants[participant[0]] = Participant(time, email)
    return participants
