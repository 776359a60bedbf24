"""What Brightspace, Canvas and Moodle say in the names of a download's entries."""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache

from grading.dates import read_time

_BRIGHTSPACE = re.compile(
    r"(?P<user>\d+)-\d+ - (?P<name>.+?) ?- (?P<day>(?:\d{4}-\d\d-\d\d|[^-]*?\d{4}))"
    r"(?:,? (?P<hour>\d\d?)[:_.h ]?(?P<minute>\d\d)(?!\d)(?P<half>\s?[AaPp]\.?\s?[Mm]\.?)?"
    r"(?: ?\((?P<serial>\d+)\))?|[^-]*?)(?: - (?P<file>.+))?"
)
_MOODLE = re.compile(r"(?P<name>.+?)(?:_(?P<user>\d+))?_assignsubmission_[a-z]+(?:_(?P<file>.*))?")
_CANVAS = re.compile(
    r"(?:(?P<name>[^\s.,()-]+?)_)?(?P<late>LATE_)?(?P<user>\d+|anon_[A-Za-z0-9]{5})_"
    r"(?:(?P<serial>\d+)_(?P<file>.+)|(?P<page>text|link)\.html)"
)


@dataclass(frozen=True)
class Label:
    """An entry's name, taken apart."""

    platform: str
    user: str  # the platform's number; Moodle's is that of a participant or of a group
    name: str
    folder: str  # which uploaded feedback must repeat. In a flat download, it precedes the file
    file: str  # the student's own name for it; empty for a folder
    time: datetime | None = None  # on the wall clock of whoever downloaded it
    marked_late: bool | None = None
    serial: int = 0  # the platform's order of uploads


@lru_cache(maxsize=1024)
def parse_label(text: str) -> Label | None:
    """Read the name of one file or folder. None if no platform wrote it."""
    if found := _BRIGHTSPACE.fullmatch(text) or _MOODLE.fullmatch(text):
        file = found["file"] or ""
        folder = text.removesuffix(file).removesuffix(" - ")
        if found.re is _MOODLE:
            return Label("moodle", found["user"] or "", found["name"], folder, file)
        time, serial = _time(found), int(found["serial"] or 0)
        return Label("brightspace", found["user"], found["name"], folder, file, time, None, serial)
    found = _CANVAS.fullmatch(text)
    # Canvas writes names in lower case. A4_1234567_2_final.pdf is a student's own doing.
    if found and (found["user"].startswith("anon") or _is_canvas_name(found["name"] or "")):
        name = "" if found["user"].startswith("anon") else found["name"]
        file, serial = found["file"] or f"{found['page']}.html", int(found["serial"] or 0)
        late = bool(found["late"]) or found["name"] == "LATE"
        return Label(
            "canvas", found["user"], name, text[: -len(file) - 1], file, None, late, serial
        )
    return None


def _is_canvas_name(name: str) -> bool:
    return name == name.lower() and sum(map(str.isalpha, name)) > 1


def _time(found: re.Match[str]) -> datetime | None:
    """Brightspace writes 9:26 PM as `926 PM`."""
    if found["hour"]:
        half = re.sub(r"\W", "", found["half"] or "")
        with suppress(ValueError):
            return read_time(f"{found['day']} {found['hour']}:{found['minute']} {half}")
    return None
