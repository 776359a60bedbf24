"""What Brightspace, Canvas and Moodle say in the names of a download's entries."""

import re
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache

from grading.collecting.dates import DATE, moment
from grading.collecting.receipts import Account

_FILE = r"(?: - (?P<file>.+))?"
_BRIGHTSPACE = re.compile(rf"(?P<user>\d+)-\d+ - (?P<name>.+?) ?- {DATE}(?: ?\(\d+\))?{_FILE}")
_BRIGHTSPACE_UNDATED = re.compile(rf"(?P<user>\d+)-\d+ - (?P<name>.+?) ?- [^-]*\d{{4}}.*?{_FILE}")
_MOODLE = re.compile(r"(?P<name>.+?)_(?P<user>\d+)_assignsubmission_[a-z]+(?:_(?P<file>.*))?")
_CANVAS = re.compile(
    r"(?:(?P<name>[^\s.,()-]+?)_)?(?P<late>LATE_)?(?P<user>\d+|anon_[A-Za-z0-9]{5})_"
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


@lru_cache(maxsize=1024)
def parse_label(text: str) -> Label | None:
    """Read the name of one file or folder. None if no platform wrote it."""
    if found := _BRIGHTSPACE.fullmatch(text):
        return _label("brightspace", found, time=moment(found))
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
