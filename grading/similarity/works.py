"""What is compared: the class's work, that of earlier years, and the reference."""

import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

from joblib import cpu_count

from a4kit.assignment import Assignment
from a4kit.errors import A4Error
from a4kit.files import is_clutter, regular_files
from a4kit.runner.submission import read_submission
from grading.authoring.lessons.master import QuestionBlock, read_master
from grading.course import Course
from grading.ledger.rebuild import load_standings
from grading.reading.parts import candidates
from grading.reference import solution_with, stub_source

_PDFS_AT_ONCE, _SECONDS = 50, 30


@dataclass
class Work:
    name: str
    code: str = ""
    prose: str = ""
    report: Path | None = None
    mistakes: list[str] = field(default_factory=list)
    team: frozenset[str] = frozenset()  # the owners, if they are in the class


def class_works(course: Course, assignment: Assignment) -> list[Work]:
    """One for each student or team."""
    works: dict[object, Work] = {}
    for each in load_standings(course, assignment).students:
        id_, team = each.student.id, frozenset((each.student.id, *each.partners))
        key = team, *(work.key for work in each.lead.works)
        if key in works:
            works[key].name += f" + {id_}"
        elif each.record.uploads:
            work = works[key] = _read(id_, course.submitted(id_, assignment.name), assignment)
            work.report = course.file_store / each.lead.report.content if each.lead.report else None
            exercises = each.result.exercises if each.result else ()
            work.team = team
            work.mistakes = [f"{e.name}: {m}" for e in exercises for m in e.mistakes]
    return list(works.values())


def earlier_works(folder: Path, assignment: Assignment) -> list[Work]:
    """From another course folder, or from one with a subfolder or a file for each hand-in."""
    places = sorted(folder.glob(f"submitted/*/{assignment.name}")) or sorted(folder.iterdir())
    works = (_read(str(place), place, assignment) for place in places if not is_clutter(place.name))
    if not (found := [work for work in works if work.code or work.report]):
        raise A4Error(f"{folder} holds no code and no report for {assignment.name}.")
    return found


def course_works(assignment: Assignment) -> tuple[Work, Work]:
    """What was handed out, and the reference."""
    blocks = read_master(assignment)
    questions = [block for block in blocks if isinstance(block, QuestionBlock)]
    given = [assignment.title, *(f"{b.question.heading} {b.prompt}" for b in questions)]
    given += [getattr(block, "source", "") for block in blocks if block not in questions]
    answers = "\n\n".join(block.model_answer for block in questions)
    return (
        Work("the handout", stub_source(assignment), "\n".join(given)),
        Work("the reference", solution_with(assignment), answers),
    )


def _read(name: str, place: Path, assignment: Assignment) -> Work:
    if place.is_symlink() or place.parent.is_symlink():
        return Work(name)
    if place.is_file() and place.suffix.lower() == ".pdf":
        return Work(name, report=place)
    submission = read_submission(place, assignment)
    code = "\n".join(program.source for program in submission.programs) if submission else ""
    reports = candidates(regular_files(place), ".pdf", assignment) if place.is_dir() else []
    return Work(name, code, report=place / reports[0] if reports else None)


def read_reports(works: list[Work]) -> list[str]:
    """Fill in the prose. Returns the names of those whose report gives no text."""
    waiting = [work for work in works if work.report]
    batches = [waiting[at : at + _PDFS_AT_ONCE] for at in range(0, len(waiting), _PDFS_AT_ONCE)]
    with ThreadPoolExecutor(cpu_count()) as pool:
        list(pool.map(_read_batch, batches))
    return [work.name for work in waiting if not work.prose.strip()]


def _read_batch(works: list[Work]) -> None:
    """In another process, so that a PDF that hangs or crashes the library costs only itself."""
    script = Path(__file__).with_name("pdf_text.py")
    command = [sys.executable, "-P", str(script), *(str(work.report) for work in works)]
    try:
        run = subprocess.run(command, capture_output=True, check=True, timeout=_SECONDS)
    except subprocess.SubprocessError:
        for half in (works[::2], works[1::2]) if works[1:] else ():
            _read_batch(half)
        return
    for work, text in zip(works, json.loads(run.stdout), strict=True):
        work.prose = text
