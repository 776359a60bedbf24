"""Which repositories to read, and what to take from each."""

import os
import re
import threading
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cache
from pathlib import Path

from a4kit.assignment import Assignment
from a4kit.errors import A4Error
from grading.collecting.git import cloned, is_url, without_password
from grading.collecting.history import History
from grading.collecting.ledger import Fetch, File, FileStore, HandIn, Sender
from grading.collecting.receipts import Stamp
from grading.collecting.sorting import Sorter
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
    live: bool = True  # students push to it, so what it lacks had not been handed in

    @classmethod
    def at(cls, url: str, student: str = "", live: bool = True) -> "Remote":
        name = re.split(r"[/:\\]", url.rstrip("/").removesuffix(".git").rstrip("/"))[-1]
        key = f"git {student} {without_password(url)}"
        return cls(url, Sender(key, name, student=student), live)


def roster_remotes(
    students: Iterable[Student], pattern: str
) -> tuple[list[Remote], dict[str, str]]:
    """Each student's repository by `pattern`, or else by the roster; and why some have none."""
    needed = PLACEHOLDER.findall(pattern)
    if unknown := set(needed) - set(_FILLERS):
        choices = ", ".join(f"{{{name}}}" for name in _FILLERS)
        raise A4Error(f"A pattern cannot hold {{{unknown.pop()}}}. It may hold {choices}.")
    listing = cache(_by_lower_case)
    remotes, unfit = [], {}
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
            remotes.append(Remote.at(url, student.id))
    return remotes, unfit


def _by_lower_case(folder: Path) -> dict[str, list[Path]]:
    found: dict[str, list[Path]] = {}
    for entry in os.scandir(folder) if folder.is_dir() else ():
        found.setdefault(entry.name.lower(), []).append(Path(entry))
    return found


def read_repository(
    remote: Remote,
    assignment: Assignment,
    store: FileStore,
    known: list[File],
    last_look: Fetch | None,
    stop: threading.Event,
) -> tuple[HandIn, Fetch]:
    """The files of the default branch that are not among the `known` ones from there."""
    hand_in = HandIn(remote.sender, without_password(remote.url))
    started = datetime.now(UTC)
    with cloned(remote.url, stop) as repository:
        seen = datetime.now(UTC)
        branches = repository.branches()
        hand_in.commit = next(iter(branches.values()), "")
        if not branches or (last_look and last_look.commit == hand_in.commit):
            return hand_in, Fetch(started, hand_in.commit)
        head = repository.commit(hand_in.commit)
        absent = last_look.time if last_look and remote.live else None
        stamp = Stamp(head.committed, "commit", seen, absent, head.id)
        sorter = Sorter(hand_in, assignment, store, lambda _: stamp)
        paths = sorter.sort(repository.entries(head), repository=True)
        history = History(repository, head.id, assignment)
        code = {f.path: store.get(f.digest) for f in hand_in.files if f.kind in ("code", "python")}
        dated = [history.date(file, paths[file.path], code) for file in hand_in.files]
        hand_in.files = [new for file in dated if (new := history.news(file, known, hand_in.notes))]

    others = [name for name, commit in branches.items() if commit != head.id]
    if others and not any(file.kind == "code" and not file.weak for file in dated):
        read = next(iter(branches))
        hand_in.notes.append(f"branch {read} has no work; not read: {', '.join(others[:5])}")
    return hand_in, Fetch(started, head.id)
