"""Which repositories to read."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from a4kit.errors import A4Error
from grading.gradebook.kinds import Sender
from grading.reading.git import is_url, without_password
from grading.students import Student, student_key

PLACEHOLDER = re.compile(r"\{(\w*)\}")
_FILLERS: dict[str, Callable[[Student], str]] = {
    "id": lambda student: student.id,
    "number": lambda student: student_key(student.id),
    "username": lambda student: student.username,
    "handle": lambda student: student.handle or student.username,
}


@dataclass(frozen=True)
class Remote:
    url: str
    sender: Sender

    @classmethod
    def at(cls, url: str, *students: str) -> "Remote":
        name = re.split(r"[/:\\]", url.rstrip("/").removesuffix(".git").rstrip("/"))[-1]
        return cls(url, Sender(f"git {without_password(url)}", name, students=students))


def roster_remotes(
    students: Iterable[Student], pattern: str
) -> tuple[list[Remote], dict[str, str]]:
    """Each student's repository by `pattern`, or else by the roster; and why some have none."""
    needed = PLACEHOLDER.findall(pattern)
    if unknown := set(needed) - set(_FILLERS):
        choices = ", ".join(f"{{{name}}}" for name in _FILLERS)
        raise A4Error(f"A pattern cannot hold {{{unknown.pop()}}}. It may hold {choices}.")
    listing = cache(_by_lower_case)
    owners, unfit = defaultdict(list), {}
    for student in students:
        values = {name: _FILLERS[name](student) for name in needed}
        if bad := [n for n, value in values.items() if not re.fullmatch(r"\w[\w.@-]*", value)]:
            unfit[student.id] = f"the roster has no usable {bad[0]} for the pattern"
            continue
        url = pattern or student.repository
        for name, value in values.items():
            url = url.replace(f"{{{name}}}", value)
        if url and not is_url(url) and (pattern or ":" not in url):
            path = Path(url).expanduser().absolute()
            # Git hosts ignore the case of a handle, so a folder of repositories should too.
            twins = [] if path.exists() else listing(path.parent).get(path.name.lower(), [])
            url = str(twins[0] if len(twins) == 1 else path)
        if url:
            owners[url].append(student.id)
    return [Remote.at(url, *ids) for url, ids in owners.items()], unfit


def _by_lower_case(folder: Path) -> dict[str, list[Path]]:
    found: dict[str, list[Path]] = {}
    for entry in os.scandir(folder) if folder.is_dir() else ():
        found.setdefault(entry.name.lower(), []).append(Path(entry))
    return found
