"""The hand-ins of formats 1 and 2, as uploads."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any

from msgspec.structs import replace

from a4kit.assignment import Assignment
from grading.gradebook.kinds import Match, Sender
from grading.gradebook.store import FileStore
from grading.reading.sorting import describe, make_upload
from grading.rules.facts import BLANK, File, Upload


def address_of(key: str, assignment: str) -> str:
    """A repository's key used to name its student, and Moodle's did not name the assignment."""
    kind, _, rest = key.partition(" ")
    return {"git": f"git {rest.partition(' ')[2]}", "moodle": f"moodle {assignment} {rest}"}.get(
        kind, key
    )


def uploads_in(
    hand_in: dict[str, Any], assignment: Assignment, store: FileStore
) -> Iterator[tuple[Sender, Upload, Match]]:
    old, account = hand_in["sender"], hand_in.get("account") or {}
    address = address_of(old["key"], assignment.name)
    sender = Sender(address, old["name"], old["platform"], old["user"], account.get("flat", False))
    is_git, by_time = bool(hand_in["commit"]), defaultdict(list)
    for file in hand_in["files"]:
        is_dated = is_git and file["kind"] in ("code", "python", "report")
        by_time[str(file["stamp"]) if is_dated else ""].append(file)
    by_time.setdefault("", [])
    for group, files in by_time.items():
        stamps = [f["stamp"] for f in files if f["kind"] in ("code", "python", "report")]
        stamp = max(stamps, key=lambda each: each["time"], default=hand_in["stamp"])
        times = _times(
            stamp or {"time": "1980-01-01", "clock": "file", "seen": "1980-01-01T00:00Z"}, address
        )
        serial = (
            max((file["serial"] for file in files), default=0) if sender.platform == "canvas" else 0
        )
        head = (
            _time(
                hand_in["stamp"]["time"] if hand_in.get("is_past") else hand_in["stamp"]["seen"]
            ).timestamp()
            if is_git and hand_in["stamp"]
            else 0
        )
        order = (not hand_in.get("is_past"), head, not group) if is_git else (serial,)
        refusals = [] if group else hand_in["refusals"]
        upload = make_upload(
            sender,
            hand_in["source"],
            (_file(file, assignment, store, sender) for file in files),
            order=tuple(map(float, order)),
            commit=hand_in["commit"],
            notes=() if group else tuple(hand_in["notes"]),
            problems=tuple(text for text in refusals if not text.startswith("check ")),
            doubts=tuple(text for text in refusals if text.startswith("check ")),
            **times,
        )
        yield sender, upload, Match(tuple(hand_in["names"]), tuple(hand_in["owners"]))


def _times(stamp: dict[str, Any], address: str) -> dict[str, Any]:
    time, seen, clock = _time(stamp["time"]), _time(stamp["seen"]), stamp["clock"]
    if clock == "commit":
        dated, time = time, min(time, seen)
        time = max(time, _time(stamp["absent"])) if stamp.get("absent") else time
        clock = "commit" if time == dated else "look"
    elif clock in ("file", "download"):
        clock = (
            "unreadable"
            if stamp.get("is_unreadable")
            else "teacher"
            if address.startswith("submitted/")
            else "file"
        )
    earliest = None if clock in ("file", "unreadable", "teacher") else time
    times = {"clock": clock, "earliest": earliest, "latest": time, "seen": seen, "stated": time}
    return times | {"marked_late": stamp.get("marked_late")}


def _time(text: str) -> datetime:
    time = datetime.fromisoformat(text)
    return time.astimezone(UTC) if time.tzinfo else time


def _file(old: dict[str, Any], assignment: Assignment, store: FileStore, sender: Sender) -> File:
    kind: Any = "module" if old["kind"] == "python" else old["kind"]
    data = store.get(old["digest"]) if kind in ("code", "module", "report") else b""
    file = describe(kind, old["path"], data, assignment, sender.name if sender.user else "")
    file = replace(file, digest=old["digest"], rank=BLANK if old["weak"] else file.rank)
    is_teachers = kind == "report" and sender.address.startswith("submitted/")
    return replace(file, kind=kind, is_sure=True) if is_teachers else file
