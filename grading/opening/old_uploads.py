"""The hand-ins of formats 1 and 2, as uploads."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any

import msgspec
from msgspec.structs import replace

from a4kit.assignment import Assignment
from grading.gradebook import kinds
from grading.gradebook.kinds import Match, Sender
from grading.gradebook.store import FileStore
from grading.ledger.ledger import Ledger
from grading.opening.old_formats import Old
from grading.reading.sorting import describe, make_upload
from grading.rules.facts import BLANK, File, Span, Upload

_WORK = ("code", "python", "report")  # the old kinds of file that have a time of their own
_NO_STAMP = {"time": "1980-01-01", "clock": "file", "seen": "1980-01-01T00:00Z"}


def add_uploads(ledger: Ledger, old: Old) -> None:
    store, senders, uploads = FileStore(ledger.course.file_store), {}, {}
    matches: dict[str, Match] = {}
    for hand_in in old["hand_in"].values():
        sender = _sender(hand_in, ledger.name)
        senders[sender.id] = sender
        for upload in _uploads_in(hand_in, sender, ledger.assignment, store):
            # Each who shared a repository had a hand-in of their own.
            owners = {*hand_in["owners"], *matches.get(upload.key, Match()).owners}
            matches[upload.key] = Match(tuple(hand_in["names"]), tuple(sorted(owners)))
            uploads[upload.key] = upload
    participants = msgspec.convert(old["participant"], dict[str, kinds.Participant])
    ledger.add(kinds.SENDERS, senders)
    ledger.add(kinds.UPLOADS, uploads)
    ledger.add(kinds.TEAMS, _teams(old["team"], ledger.new_teams))
    ledger.add(kinds.MATCHES, matches)
    ledger.add(kinds.UNREACHABLE, old["unreachable"])
    ledger.add(kinds.PARTICIPANTS, participants)
    _add_fetches(ledger, old["fetch"])
    _add_repairs(ledger, old["repair"])


def sender_id(key: str, assignment: str) -> str:
    return Sender(_address(key, assignment), "").id


def _address(key: str, assignment: str) -> str:
    """A repository's key used to name its student, and Moodle's did not name the assignment."""
    kind, _, rest = key.partition(" ")
    if kind == "git":
        return f"git {rest.partition(' ')[2]}"
    return f"moodle {assignment} {rest}" if kind == "moodle" else key


def _sender(hand_in: Old, assignment: str) -> Sender:
    old, is_flat = hand_in["sender"], (hand_in.get("account") or {}).get("flat", False)
    address = _address(old["key"], assignment)
    return Sender(address, old["name"], old["platform"], old["user"], is_flat)


def _teams(old: dict[str, str], new: dict[str, str]) -> dict[str, str]:
    """Format 2 spelled the names otherwise. A team with the same members gets its new name."""
    members: dict[tuple[bool, str], set[str]] = defaultdict(set)
    for is_new, teams in ((False, old), (True, new)):
        for student, team in teams.items():
            members[is_new, team].add(student)
    same = (s for s in old.keys() & new.keys() if members[False, old[s]] == members[True, new[s]])
    return old | {student: new[student] for student in same}


def _add_fetches(ledger: Ledger, old: Old) -> None:
    fetches, looks = {}, {}
    heads: dict[str, dict[str, tuple[datetime, datetime | None]]] = defaultdict(dict)
    for upload in sorted(ledger[kinds.UPLOADS].values(), key=lambda upload: upload.order):
        if upload.commit and upload.order[0]:
            absent = upload.latest if upload.clock == "look" else None
            heads[upload.sender][upload.commit] = upload.seen, absent
    for key, fetch in old.items():
        sender, unread = sender_id(key, ledger.name), fetch.get("unread")
        if unread is not None:
            unread = tuple(msgspec.convert(s, Span) for s in unread if not s.get("is_handout"))
        read = tuple(fetch.get("read", ()))
        fetches[sender] = kinds.Fetch(fetch.get("name", ""), heads[sender], {}, read, unread)
        looks[sender] = datetime.fromisoformat(fetch["time"])
    ledger.add(kinds.FETCHES, fetches)
    ledger.add(kinds.LOOKS, looks)


def _add_repairs(ledger: Ledger, old: Old) -> None:
    """Each student has a list of digests before and after, and one repair may follow another."""
    repairs = {}
    for student, steps in old.items():
        for upload in ledger.uploads_of(student):
            for file in upload.files:
                now = file.digest
                for before, after in steps:
                    now = after if now == before else now
                if now != file.digest:
                    repairs[f"{upload.sender}/{file.digest}"] = replace(file, digest=now)
    ledger.add(kinds.REPAIRS, repairs)


def _uploads_in(
    hand_in: Old, sender: Sender, assignment: Assignment, store: FileStore
) -> Iterator[Upload]:
    """A commit gives an upload for each of its files' own times, and one for the other files."""
    by_time: dict[str, list[Old]] = {"": []}
    for file in hand_in["files"]:
        is_dated = hand_in["commit"] and file["kind"] in _WORK
        by_time.setdefault(str(file["stamp"]) if is_dated else "", []).append(file)
    for time, files in by_time.items():
        stamps = [file["stamp"] for file in files if file["kind"] in _WORK]
        stamp = max(stamps, key=lambda each: each["time"], default=hand_in["stamp"])
        refusals, notes = ((), ()) if time else (hand_in["refusals"], hand_in["notes"])
        yield make_upload(
            sender,
            hand_in["source"],
            (_file(file, assignment, store, sender) for file in files),
            order=_order(hand_in, files, is_rest=not time),
            commit=hand_in["commit"],
            notes=tuple(notes),
            problems=tuple(text for text in refusals if not text.startswith("check ")),
            doubts=tuple(text for text in refusals if text.startswith("check ")),
            **_times(stamp or _NO_STAMP, sender),
        )


def _order(hand_in: Old, files: list[Old], is_rest: bool) -> tuple[float, ...]:
    if hand_in["commit"]:
        is_past, stamp = hand_in.get("is_past"), hand_in["stamp"]
        head = _time(stamp["time" if is_past else "seen"]).timestamp() if stamp else 0.0
        return float(not is_past), head, float(is_rest)
    is_canvas = hand_in["sender"]["platform"] == "canvas"
    return (float(max((file["serial"] for file in files if is_canvas), default=0)),)


def _times(stamp: Old, sender: Sender) -> dict[str, Any]:
    time, seen, clock = _time(stamp["time"]), _time(stamp["seen"]), stamp["clock"]
    if clock == "commit":
        dated, time = time, min(time, seen)
        time = max(time, _time(stamp["absent"])) if stamp.get("absent") else time
        clock = "commit" if time == dated else "look"
    elif stamp.get("is_unreadable"):
        clock = "unreadable"
    elif clock in ("file", "download"):
        clock = "teacher" if sender.address.startswith("submitted/") else "file"
    earliest = None if clock in ("file", "unreadable", "teacher") else time
    times = {"clock": clock, "earliest": earliest, "latest": time, "seen": seen, "stated": time}
    return times | {"marked_late": stamp.get("marked_late")}


def _time(text: str) -> datetime:
    time = datetime.fromisoformat(text)
    return time.astimezone(UTC) if time.tzinfo else time


def _file(old: Old, assignment: Assignment, store: FileStore, sender: Sender) -> File:
    kind: Any = "module" if old["kind"] == "python" else old["kind"]
    data = store.get(old["digest"]) if kind in ("code", "module", "report") else b""
    file = describe(kind, old["path"], data, assignment, sender.name if sender.user else "")
    file = replace(file, digest=old["digest"], rank=BLANK if old["weak"] else file.rank)
    is_teachers = kind == "report" and sender.address.startswith("submitted/")
    return replace(file, kind=kind, is_sure=True) if is_teachers else file
