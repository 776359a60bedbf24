"""The markers' private links. Each is a file: its name is the secret, and it holds the marker's."""

import re
import secrets
from collections.abc import Iterable
from contextlib import suppress

from a4kit.errors import A4Error
from grading.course import Course
from grading.files import write_atomically

MAX_NAME = 60  # characters
_TOKEN = re.compile(r"[0-9a-f]{32}")


def marker_of(course: Course, token: str) -> str:
    """Nobody, unless this is a link that works."""
    with suppress(FileNotFoundError):
        if _TOKEN.fullmatch(token):
            return (course.links / token).read_text(encoding="utf-8")
    return ""


def load_links(course: Course) -> dict[str, str]:
    """The markers, by token."""
    found = {path.name: marker_of(course, path.name) for path in course.links.glob("*")}
    return {token: found[token] for token in sorted(found, key=found.__getitem__) if found[token]}


def give_links(course: Course, markers: Iterable[str]) -> None:
    """Whoever has a link keeps it."""
    names = [marker.strip() for marker in markers]
    for name in names:
        if not (0 < len(name) <= MAX_NAME and name.isprintable()):
            raise A4Error(f"A marker's name is one line of 1 to {MAX_NAME} characters.")
    with suppress(OSError):  # writing in it will say why
        course.links.mkdir(mode=0o700)
    for name in names:
        if not _tokens_of(course, name):
            write_atomically(course.links / secrets.token_hex(16), name.encode(), private=True)


def withdraw_link(course: Course, marker: str) -> None:
    if not (tokens := _tokens_of(course, marker)):
        names = ", ".join(load_links(course).values()) or "nobody"
        raise A4Error(f"{marker!r} has no link. There are links for: {names}.")
    for token in tokens:
        (course.links / token).unlink()


def _tokens_of(course: Course, marker: str) -> list[str]:
    wanted = marker.strip().casefold()
    return [token for token, name in load_links(course).items() if name.casefold() == wanted]
