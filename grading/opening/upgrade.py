"""Bring a course folder from format 1 or 2 to format 3, or give a new one its tables.

The database changes in one transaction, and every move of a file can be repeated. So whatever a
kill interrupts, the next command finishes.
"""

import json
import os
import shutil
from datetime import datetime
from decimal import Decimal
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from a4kit.assignment import assignments
from a4kit.errors import A4Error
from a4kit.files import digest, regular_files
from grading.course import Course
from grading.gradebook import kinds
from grading.gradebook.database import FORMAT, Connection, connect, create_tables, format_of
from grading.gradebook.facts import COURSE_WIDE
from grading.gradebook.shown import MarkBook, Shown, length_of_time
from grading.gradebook.store import FileStore
from grading.gradebook.students import enrol
from grading.ledger.folders import Contents
from grading.ledger.intake import bind_times, follow_teams, hand_sender, take_in_folders
from grading.ledger.ledger import Ledger
from grading.ledger.rebuild import files_to_grade, locked, rebuild_rows, submitted_contents
from grading.material import BUNDLED
from grading.opening import old_formats
from grading.opening.old_uploads import address_of, uploads_in
from grading.rules.facts import Mark, Ruling, Span
from grading.scoring.staleness import checks_digest, rules_digest
from grading.settings import load_settings
from grading.students import Student

Old = dict[str, Any]


def upgrade(course: Course) -> None:
    with connect(course, any_format=True) as db:
        if format_of(db) == 0 and not course.state.is_dir():
            raise A4Error(
                f"The hidden folder .a4 is missing from {course.root}. It holds the times of "
                "hand-in, so copy it from the original. If it is lost, make an empty one, run "
                "`a4-grade init .`, and import the roster and collect all sources again."
            )
    with locked(course):
        with connect(course, write=True, any_format=True) as db:
            if format_of(db) < FORMAT:  # or else another command was quicker
                _move(course.state / "collect/files", course.file_store)
                if _move(course.state / "secret", course.secret_file):
                    course.secret_file.chmod(0o600)
                _convert(course, db)
        for name in ("collect", "sheets"):
            shutil.rmtree(course.state / name, ignore_errors=True)
        (course.state / "roster.json").unlink(missing_ok=True)


def _convert(course: Course, db: Connection) -> None:
    tables = old_formats.take_tables(db)
    documents = old_formats.documents_in(tables, course)
    create_tables(db)
    for row in tables.get("history", ()):
        db.author, name = row["author"], row["assignment"]
        about = (
            kinds.Sender(address_of(row["about"], name), "").id
            if row["subject"] == "owner"
            else row["about"]
        )
        change = row["subject"], row["before"], row["after"]
        kinds.OLD_HISTORY.add(db, name, {f"{about}/{row['id']}": change}, row["time"])
    db.author = "the upgrade"
    own = documents[COURSE_WIDE]
    names = old_formats.take_names(db, own["student"])
    students = {
        id_: Student(**fields | names.get(id_, {}), is_imported=True)
        for id_, fields in own["student"].items()
    }
    removed = {
        row["id"]: {key: value or "" for key, value in row.items()} for row in tables["removed"]
    }
    enrol(db, (student for student in students.values() if student.id not in removed))
    gone = {
        id_: Student(**own["student"].get(id_, {}) | row, is_removed=True)
        for id_, row in removed.items()
    }
    kinds.STUDENTS.add(db, COURSE_WIDE, gone)
    kinds.FORGOTTEN.add(db, COURSE_WIDE, own["forgotten"])
    kinds.OUTPUTS.add(db, COURSE_WIDE, own["output"])
    for row in tables["item"]:  # one that was removed is added first, so that its id stays taken
        for content in (row["content"] or '{"points": 0, "text": ""}', row["content"]):
            item = kinds.Item(**json.loads(content), id=row["id"]) if content else None
            kinds.ITEMS.add(db, row["assignment"], {f"{row['question']}/{row['id']}": item})
    for name in sorted(documents.keys() - {COURSE_WIDE, *assignments()}):
        raise A4Error(
            f"The course has work for {name}, which its material lacks. Bring that back for the upgrade."
        )
    for name, assignment in assignments().items():
        senders = {
            kinds.Sender(address_of(key, name), "").id: ids for key, ids in own["owner"].items()
        }
        kinds.OWNERS.add(db, COURSE_WIDE, senders)
        _Upgrade(
            Ledger(course, db, assignment, load_settings(course.root)), documents[name], tables
        ).run()


class _Upgrade:
    """Of one assignment. `old` has its documents by kind."""

    def __init__(self, ledger: Ledger, old: Old, tables: dict[str, list[Old]]) -> None:
        self._ledger, self._old, self._tables = ledger, old, tables
        self._store = FileStore(ledger.course.file_store)

    def run(self) -> None:
        ledger, old = self._ledger, self._old
        rows = old_formats.submissions(ledger.db, ledger.name)
        marks = old_formats.marks(ledger.db, ledger.name, self._tables["marking"])
        notes = {row["submission_id"]: row["note"] for row in self._tables["flag"]}
        book = MarkBook(ledger.db, ledger.assignment)
        book.take_in()
        ledger.add(
            kinds.FLAGS, {s: notes.get(id_) or "" for s, id_, is_flagged, _ in rows if is_flagged}
        )
        ledger.add(
            kinds.EXTRA_TIME, {student: length_of_time(extra) for student, *_, extra in rows}
        )
        self._uploads()
        # With this, what the teacher changed in submitted/ is taken in as it always is.
        found = submitted_contents(ledger.course, ledger.name)
        written = {id_: Shown(own[0], before=own[-1]) for id_, own in old["folder"].items()}
        take_in_folders(ledger, found, written)
        follow_teams(ledger)
        self._decisions()
        bind_times(ledger, may_wait=False)
        whose = {id_: student for student, id_, *_ in rows}
        graded = {
            whose[r["submission_id"]]: json.loads(r["content"]) for r in self._tables["record"]
        }
        self._scores(graded, found)
        given = [(*key.split("/"), own) for key, own in old["other_marks"].items()]
        for student, own in marks.items():
            for task, mark in own.items():
                part = "report" if task.startswith("question_") else "code"
                given.append(
                    (student, graded.get(student, {}).get(part, "").partition("+")[0], {task: mark})
                )
        self._marks(
            given, {task: mark["points"] for own in marks.values() for task, mark in own.items()}
        )
        self._what_went_out()
        for student, *_ in rows:
            book.show(student, Shown())
        rebuild_rows(ledger, book, found)

    def _uploads(self) -> None:
        ledger, old = self._ledger, self._old
        found = [
            each
            for hand_in in old["hand_in"].values()
            for each in uploads_in(hand_in, ledger.assignment, self._store)
        ]
        matches: dict[str, kinds.Match] = {}
        for _, upload, match in found:  # each who shared a repository had a hand-in of their own
            owners = {*match.owners, *matches.get(upload.key, match).owners}
            matches[upload.key] = replace(match, owners=tuple(sorted(owners)))
        ledger.add(kinds.SENDERS, {sender.id: sender for sender, _, _ in found})
        ledger.add(kinds.UPLOADS, {upload.key: upload for _, upload, _ in found})
        teams = {
            id_: ledger.new_teams.get(id_, team) if self._is_same_team(id_) else team
            for id_, team in old["team"].items()
        }
        ledger.add(kinds.TEAMS, teams)
        ledger.add(kinds.MATCHES, matches)
        ledger.add(kinds.UNREACHABLE, old["unreachable"])
        ledger.add(
            kinds.PARTICIPANTS, msgspec.convert(old["participant"], dict[str, kinds.Participant])
        )
        for key, fetch in old["fetch"].items():
            sender = kinds.Sender(address_of(key, ledger.name), "").id
            own = sorted(
                (u for _, u, _ in found if u.sender == sender and u.order[0]), key=lambda u: u.order
            )
            heads = {u.commit: (u.seen, u.latest if u.clock == "look" else None) for u in own}
            spans = [span for span in fetch.get("unread") or () if not span.get("is_handout")]
            unread = (
                None if fetch.get("unread") is None else msgspec.convert(spans, tuple[Span, ...])
            )
            ledger.add(
                kinds.FETCHES,
                {
                    sender: kinds.Fetch(
                        fetch.get("name", ""), heads, {}, tuple(fetch.get("read", ())), unread
                    )
                },
            )
            ledger.add(kinds.LOOKS, {sender: datetime.fromisoformat(fetch["time"])})
        for student, repairs in old["repair"].items():
            for upload in ledger.uploads_of(student):
                for file in ledger[kinds.UPLOADS][upload.key].files:
                    now = file.digest
                    for before, after in repairs:
                        now = after if now == before else now
                    ledger.add(
                        kinds.REPAIRS,
                        {f"{upload.sender}/{file.digest}": replace(file, digest=now)}
                        if now != file.digest
                        else {},
                    )

    def _is_same_team(self, student: str) -> bool:
        """Format 2 spelled the teams' names otherwise."""
        old, new = self._old["team"], self._ledger.new_teams
        return {s for s in old if old[s] == old[student]} == {
            s for s in new if new[s] == new.get(student)
        }

    def _decisions(self) -> None:
        ledger, old, read = self._ledger, self._old, datetime.fromisoformat
        on_time, accepted, rulings = dict[str, bool](), dict[str, bool](), {}
        for student, times in old["time"].items():
            uploads = ledger.uploads.values() if student == "*" else ledger.uploads_of(student)
            until = times.pop("on_time", None)
            on_time |= {
                u.key: True
                for u in uploads
                if until and u.seen <= read(until) and u.clock == "file" and not u.marked_late
            }
            ledger.add(
                kinds.TIMES, {f"{student}/{table}": read(time) for table, time in times.items()}
            )
        for student, sent in old["feedback"].items():
            until = sent["accepted"]
            accepted |= {
                u.key: True for u in ledger.uploads_of(student) if until and u.seen <= read(until)
            }
        for student, ruling in old["ruling"].items():
            changes = (
                r
                for r in self._tables["history"]
                if (r["assignment"], r["about"], r["subject"]) == (ledger.name, student, "ruling")
            )
            until = max(read(row["time"]) for row in changes)
            covered = (
                u.key for u in ledger.uploads_of(student) if u.seen <= until or u.clock == "teacher"
            )
            rulings[student] = Ruling(Decimal(ruling["grade"]), ruling["reason"], tuple(covered))
        sent = {
            s: tuple(read(own[k]) for k in ("sent", "sent_on_resit") if own.get(k))
            for s, own in old["feedback"].items()
        }
        ledger.add(kinds.ON_TIME, on_time)
        ledger.add(kinds.ACCEPTED, accepted)
        ledger.add(kinds.RULINGS, rulings)
        ledger.add(kinds.FEEDBACK, sent)
        ledger.add(kinds.EXCUSALS, old["excusal"])
        # A case keeps its text, but has another ticket now.
        closed = {
            h.ticket: True
            for id_, record in ledger.records.items()
            for h in record.cases
            if h.details and _ticket(f"{id_} {h.details[0]}") in old["dismissal"]
        }
        senders = (each["sender"]["key"] for each in old["hand_in"].values())
        nobodys = {
            kinds.Sender(address_of(key, ledger.name), "").id
            for key in senders
            if _ticket(key) in old["dismissal"]
        }
        ledger.add(kinds.DISMISSALS, closed)
        ledger.add(
            kinds.MATCHES,
            {
                key: replace(m, is_dismissed=True)
                for key, m in ledger.ownership.open.items()
                if kinds.sender_of(key) in nobodys
            },
        )

    def _scores(self, graded: dict[str, Old], found: dict[str, Contents]) -> None:
        """Only the old code could work out its own digest, so the newest score stands for it."""
        ledger, course = self._ledger, self._ledger.course
        if not (graded and course.secret_file.exists()):
            return
        rules, newest = (
            rules_digest(course, ledger.assignment),
            [*graded.values()][-1]["stamp"]["checks"],
        )
        limit = ledger.rules.cpu_seconds  # format 1 gave only this, and 2 a digest with the secret
        is_same = course.material == BUNDLED and newest.partition(":")[2] in (
            rules,
            f"{limit:g}",
            f"{limit}",
        )
        scores = {}
        for each in ledger.standings.students:
            id_, stored = each.student.id, graded.get(each.student.id)
            is_current = stored and stored["stamp"]["files"] == _folder_digest(
                course.submitted(id_, ledger.name)
            )
            for work in each.story.works["code"]:
                files = files_to_grade(work, self._store)
                old = self._old["other_score"].get(
                    f"{id_}/{digest(repr(sorted(files.items())).encode())}"
                )
                if stored and is_current and files.items() <= found[id_].items():
                    old = {"result": stored["result"], "checks": stored["stamp"]["checks"]}
                if old:
                    result = kinds.storable(old["result"])
                    checks = (
                        checks_digest(rules, result) if is_same and old["checks"] == newest else ""
                    )
                    scores[work.key] = kinds.Score(result, checks, is_carried_over=True)
        ledger.add(kinds.SCORES, scores)
        ledger.add(
            kinds.LISTED_SCORES, {id_: own["result"]["score"] for id_, own in graded.items()}
        )

    def _marks(
        self, given: list[tuple[str, str, dict[str, Old]]], points: dict[str, float]
    ) -> None:
        """`given` has the student, the digest of the report or the graded file, and its marks."""
        ledger, marks = self._ledger, dict[str, Mark]()
        works = {
            (s.student.id, w.file.digest): w.content
            for s in ledger.standings.students
            for w in s.story.works["code"]
        }
        for student, file, own in given:
            uploads, content = ledger.uploads_of(student), works.get((student, file), file)
            senders = {u.sender for u in uploads if any(f.digest == file for f in u.files)}
            senders = (
                senders or {u.sender for u in uploads} or {hand_sender(student, ledger.name).id}
            )
            for task, old in own.items():
                if old["manual"] is not None or old["extra_credit"] or old["comment"]:
                    seen = {
                        "work": content,
                        "points": points.get(task, 0),
                        "outdated": bool(old["needs_marker"]),
                    }
                    marks |= {
                        f"{sender}/{content}/{task}": msgspec.convert(old | seen, Mark)
                        for sender in sorted(senders)
                    }
        ledger.add(kinds.MARKS, marks)

    def _what_went_out(self) -> None:
        ledger, old = self._ledger, self._old
        grades = {id_: Decimal(grade) for id_, grade in old["export"].get("last", {}).items()}
        ledger.add(kinds.EXPORTS, grades)
        for each in ledger.standings.students if "history" not in self._tables else ():
            # Format 1 kept no record of its exports, and always graded the newest work.
            if not ((newest := each.story.attempts[-1]).lacking or newest.missing):
                grades[each.student.id] = newest.sum(0).grade
        ledger.add(kinds.OLD_GRADES, grades)
        for sheet, rows in old["sheet"].items():
            for student, row in rows.items():
                marks = {
                    t: m | {"outdated": m["needs_marker"] and m["manual"] is not None}
                    for t, m in row["marks"].items()
                }
                sent = kinds.SentRow(
                    row["report"].partition("+")[0], msgspec.convert(marks, dict[str, Mark])
                )
                ledger.add(kinds.SHEETS, {f"{student}/{sheet}": sent})


def _ticket(text: str) -> str:
    return digest(text.encode(errors="replace"))[: kinds.TICKET]


def _folder_digest(folder: Path) -> str:
    """As a stored score had it."""
    paths = (
        sorted(regular_files(folder), key=lambda path: path.split("/")) if folder.is_dir() else []
    )
    files = ((path, (folder / path).read_bytes()) for path in paths)
    return digest(
        b"".join(os.fsencode(f"/{path}\0{digest(data)}+{len(data)}") for path, data in files)
    )


def _move(old: Path, new: Path) -> bool:
    """Tell whether it is at the new place now."""
    if old.exists():
        if new.exists():
            raise A4Error(f"The course now needs the name {new}. Rename what is there.")
        old.rename(new)
    return new.exists()
