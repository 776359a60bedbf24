"""The scores, marks, mark sheets and exported grades of formats 1 and 2."""

import os
from decimal import Decimal
from pathlib import Path

import msgspec

from a4kit.basics.files import digest, regular_files
from grading.gradebook import kinds
from grading.gradebook.store import FileStore
from grading.ledger.folders import Contents
from grading.ledger.intake import hand_sender
from grading.ledger.ledger import Ledger
from grading.ledger.rebuild import files_to_grade
from grading.material import BUNDLED
from grading.opening.old_formats import Old
from grading.rules.facts import Mark
from grading.scoring.staleness import checks_digest, rules_digest


def add_scores(ledger: Ledger, graded: Old, set_aside: Old, found: dict[str, Contents]) -> None:
    """`graded` has the record of each student's last grading, the oldest first."""
    course, store, scores = ledger.course, FileStore(ledger.course.file_store), {}
    if not (graded and course.secret_file.exists()):
        return
    # Only the old code could work out its own digest, so the newest score stands for it. It ends
    # in the limit (format 1), or in a digest of that and the secret.
    newest = [*graded.values()][-1]["stamp"]["checks"]
    rules, limit = rules_digest(course, ledger.assignment), ledger.rules.cpu_seconds
    has_same_rules = newest.partition(":")[2] in (rules, f"{limit:g}", f"{limit}")
    current = newest if has_same_rules and course.material == BUNDLED else None
    for each in ledger.standings.students:
        id_, last = each.student.id, graded.get(each.student.id)
        if last and last["stamp"]["files"] != _folder_digest(course.submitted(id_, ledger.name)):
            last = None
        for work in each.story.works["code"]:
            files = files_to_grade(work, store)
            old = set_aside.get(f"{id_}/{digest(repr(sorted(files.items())).encode())}")
            if last and files.items() <= found[id_].items():
                old = {"result": last["result"], "checks": last["stamp"]["checks"]}
            if old:
                result = kinds.storable(old["result"])
                checks = checks_digest(rules, result) if old["checks"] == current else ""
                scores[work.key] = kinds.Score(result, checks, is_carried_over=True)
    ledger.add(kinds.SCORES, scores)
    ledger.add(kinds.LISTED_SCORES, {id_: own["result"]["score"] for id_, own in graded.items()})


def _folder_digest(folder: Path) -> str:
    """As a stored score had it."""
    paths = regular_files(folder) if folder.is_dir() else ()
    files = ((p, (folder / p).read_bytes()) for p in sorted(paths, key=lambda p: p.split("/")))
    return digest(b"".join(os.fsencode(f"/{p}\0{digest(data)}+{len(data)}") for p, data in files))


def add_marks(ledger: Ledger, shown: Old, set_aside: Old, graded: Old) -> None:
    """Each was given on a report or a graded file, which is known by its digest."""
    given, points, marks = list[tuple[str, str, str, Old]](), {}, dict[str, Mark]()
    for key, own in set_aside.items():
        student, file = key.split("/")
        given += ((student, file, task, old) for task, old in own.items())
    for student, own in shown.items():
        for task, old in own.items():
            part = "report" if task.startswith("question_") else "code"
            file = graded.get(student, {}).get(part, "").partition("+")[0]
            given.append((student, file, task, old))
            points[task] = old["points"]
    codes = ((s.student.id, w) for s in ledger.standings.students for w in s.story.works["code"])
    contents = {(student, work.file.digest): work.content for student, work in codes}
    for student, file, task, old in given:
        if old["manual"] is None and not old["extra_credit"] and not old["comment"]:
            continue
        uploads, content = ledger.uploads_of(student), contents.get((student, file), file)
        having = [upload for upload in uploads if any(f.digest == file for f in upload.files)]
        senders = {u.sender for u in having or uploads} or {hand_sender(student, ledger.name).id}
        seen = {
            "work": content,
            "points": points.get(task, 0),
            "outdated": bool(old["needs_marker"]),
        }
        for sender in sorted(senders):
            marks[f"{sender}/{content}/{task}"] = msgspec.convert(old | seen, Mark)
    ledger.add(kinds.MARKS, marks)


def add_sheets(ledger: Ledger, sheets: Old) -> None:
    sent = {}
    for sheet, rows in sheets.items():
        for student, row in rows.items():
            for mark in row["marks"].values():
                mark["outdated"] = mark["needs_marker"] and mark["manual"] is not None
            marks = msgspec.convert(row["marks"], dict[str, Mark])
            sent[f"{student}/{sheet}"] = kinds.SentRow(row["report"].partition("+")[0], marks)
    ledger.add(kinds.SHEETS, sent)


def add_grades(ledger: Ledger, exported: Old | None) -> None:
    """Format 1 kept no record of its exports, and always graded the newest work."""
    grades = {id_: Decimal(grade) for id_, grade in (exported or {}).items()}
    ledger.add(kinds.EXPORTS, grades)
    if exported is None:
        newest = {each.student.id: each.story.attempts[-1] for each in ledger.standings.students}
        grades = {id_: a.sum(0).grade for id_, a in newest.items() if not (a.lacking or a.missing)}
    ledger.add(kinds.OLD_GRADES, grades)
