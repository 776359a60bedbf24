"""`nbgrader autograde`: grade all code that has no current score, and say what came of it."""

import logging
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

from nbgrader.converters import Autograde

from a4kit.assignment import Assignment
from a4kit.checks.results import SubmissionResult
from a4kit.errors import A4Error
from grading.authoring.handout.needs import unreleased_at
from grading.course import Course
from grading.files import holds, replace_folder
from grading.gradebook import kinds
from grading.gradebook.database import connect, open_gradebook, retry_while_locked
from grading.gradebook.shown import load_shown
from grading.gradebook.store import FileStore
from grading.ledger.rebuild import files_to_grade, load_standings
from grading.ledger.standings import Standing, Standings
from grading.nbgrader.notebook import graded_notebook
from grading.nbgrader.setup import prepare_assignment
from grading.nbgrader.takeover import chosen_students
from grading.progress import with_progress
from grading.rules.attempts import Work
from grading.scoring.fingerprint import fingerprint
from grading.scoring.pool import ClassRules, Fault, Pool
from grading.scoring.staleness import checks_digest, rules_digest
from grading.terminal import printable

# While we wait to commit, SQLite keeps markers out. They give up after 5 s, so we yield sooner.
PATIENCE = 1


def autograde(converter: Autograde, course: Course, assignment: Assignment) -> None:
    if converter.config.Execute.get("enabled") is False:
        raise A4Error("Scores come from running the students' code. Leave out --no-execute.")
    log = converter.log

    def load() -> Standings:
        return retry_while_locked(lambda: load_standings(course, assignment, PATIENCE), log.warning)

    def prepare() -> None:
        with open_gradebook(course, PATIENCE) as gradebook:
            prepare_assignment(course, gradebook, assignment)

    before = load()
    retry_while_locked(prepare, log.warning)
    ids = set(chosen_students(converter, [each.student.id for each in before.students]))
    chosen = [each for each in before.students if each.student.id in ids and each.facts.uploads]
    if removed := chosen_students(converter, before.removed):
        log.warning("Removed from the class: %s", printable(", ".join(removed)))
    if not (chosen or removed):
        folder = course.submitted(converter.coursedir.student_id, assignment.name)
        raise A4Error(f"There is no submission in {folder}. Collect the work first.")
    faults = {}
    for id_ in chosen_students(converter, course.submitters(assignment.name)):
        folder = course.submitted(id_, assignment.name)
        if not id_.isprintable():
            faults[id_] = "the folder's name is not valid text, so rename it"
        elif folder.is_symlink() or folder.parent.is_symlink():
            faults[id_] = "its folder is a link, and links are never followed"
    total = len({*faults, *(each.student.id for each in chosen)})
    if not converter.create_student:
        unlisted = (each.student.id for each in chosen if each.student.id not in before.roster)
        faults |= dict.fromkeys(unlisted, "no student with this id is in the gradebook")
    faults |= _grade(converter, before, [each for each in chosen if each.student.id not in faults])
    after = load()
    everyone = [
        each for each in after.students if each.student.id in ids and each.student.id not in faults
    ]
    _write_notebooks(converter, after, everyone)
    _summarise(log, before, after, everyone)
    for student, reason in sorted(faults.items()):
        log.error("%s was not graded: %s", printable(student), printable(reason))
    if faults:
        raise A4Error(
            f"{len(faults)} of {total} submissions got no score. The next run tries them again."
        )


def _grade(converter: Autograde, standings: Standings, students: list[Standing]) -> dict[str, str]:
    """Store each score as it comes. Returns the grader's faults, by student."""
    course, assignment, settings = standings.course, standings.assignment, standings.settings
    log, name, store = converter.log, assignment.name, FileStore(course.file_store)

    def is_waiting(work: Work) -> bool:
        is_current = work.key in standings.term.scores
        return converter.force or not is_current or standings.scores[work.key].is_carried_over

    waiting = {each.student.id: [*filter(is_waiting, each.codes)] for each in students}
    works = {work.key: work for own in waiting.values() for work in own}
    count = sum(map(bool, waiting.values()))
    log.info("%s: %d to grade, %d up to date", name, count, len(students) - count)
    if not works:
        return {}
    if not settings.confine:
        log.warning("Students' code runs with your own rights: confine = false.")
    rules, faults = rules_digest(course, assignment), {}
    fingerprint(assignment)  # now, so that an edit during the run leaves its scores stale

    def unpacked(scratch: str) -> Iterator[Path]:
        for key, work in works.items():
            replace_folder(Path(scratch, key), store.read(files_to_grade(work, store)))
            yield Path(scratch, key)

    def save(key: str, result: SubmissionResult) -> None:
        score = kinds.Score(kinds.storable(result.to_dict()), checks_digest(rules, result))
        with connect(course, write=True, patience=PATIENCE) as db:
            kinds.SCORES.add(db, name, {key: score})

    seconds = settings.assignments[name].cpu_seconds
    unreleased = unreleased_at(assignment)
    limits = ClassRules(name, course.secret, seconds, settings.confine, (course.root,), unreleased)
    with (
        Pool(limits, len(works), settings.jobs) as pool,
        TemporaryDirectory(dir=course.state) as scratch,
    ):
        for folder, outcome in with_progress(
            "Graded", pool.grade(unpacked(scratch)), len(works), log.info
        ):
            if isinstance(outcome, Fault):
                faults[folder.name] = outcome.reason
            else:
                retry_while_locked(partial(save, folder.name, outcome), log.warning)
    return {id_: faults[w.key] for id_, own in waiting.items() for w in own if w.key in faults}


def _write_notebooks(converter: Autograde, standings: Standings, students: list[Standing]) -> None:
    """Formgrader lists those who have one. It serves these files, so none is a student's."""
    course, assignment = standings.course, standings.assignment
    name, store = assignment.name, FileStore(course.file_store)
    with connect(course) as db:
        shown = load_shown(db, name)
    for each in students:
        id_ = each.student.id
        files = store.read(shown[id_].for_exchange) if id_ in shown else {}
        files |= {f"{name}.ipynb": graded_notebook(assignment, each.result)} if files else {}
        folder = course.autograded(id_, name)
        if (files or folder.exists()) and not holds(folder, files):
            replace_folder(folder, files)
            if converter.coursedir.groupshared:
                converter.set_permissions(name, id_)


def _summarise(
    log: logging.Logger, before: Standings, after: Standings, students: list[Standing]
) -> None:
    """Covers the whole class, also those whom an earlier, perhaps killed, run has graded."""

    def name(heading: str, chosen: list[Standing]) -> None:
        if chosen:
            ids = printable(", ".join(each.student.id for each in chosen))
            log.warning("%s (%d): %s", heading, len(chosen), ids)

    results = {each.student.id: result for each in students if (result := each.result)}
    if results:
        mean = fmean(r.score for r in results.values())
        most = max(r.max_score for r in results.values())
        log.info("Graded: %d with code, mean score %.2f of %g", len(results), mean, most)
    for each in students:
        for flag in each.flags:
            log.warning("Look at %s: %s", printable(each.student.id), printable(flag))
    name("Missing code", [each for each in students if each.facts.uploads and not each.lead.code])
    name("Missing, nothing handed in", [each for each in students if not each.facts.uploads])
    led = {each.student.id: (each.lead.code, each.lead.report) for each in before.students}
    known = (each for each in students if each.student.id in led)
    swapped = [each for each in known if led[each.student.id] != (each.lead.code, each.lead.report)]
    name("Another attempt now leads", swapped)
    _list_changed_scores(log, after, students)
    name(
        "Changed since it was marked, so confirm the marks",
        [s for s in students if any(m.outdated for m in s.marks.values())],
    )


def _list_changed_scores(log: logging.Logger, after: Standings, students: list[Standing]) -> None:
    """Code that was scored before is held against its own score, and new code against theirs."""
    with connect(after.course, write=True) as db:
        listed, news = kinds.LISTED_SCORES.load(db, after.assignment.name), dict[str, float]()
        for each in students:
            id_, keys = each.student.id, (w.key for w in each.codes if w.key in after.term.scores)
            news |= {f"{id_}/{key}": after.scores[key].result.score for key in keys}
            if each.lead.code and each.result:
                old = listed.get(f"{id_}/{each.lead.code.key}", listed.get(id_))
                new = news[id_] = each.result.score
                if old not in (None, new):
                    log.warning("Score changed for %s: %g -> %g", printable(id_), old, new)
        # It is stored last, so that a kill cannot hide a changed score.
        kinds.LISTED_SCORES.add(db, after.assignment.name, news)
