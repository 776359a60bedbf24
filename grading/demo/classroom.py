"""A simulated class, and what it hands in: git repositories and a download of reports."""

import os
import subprocess
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import cycle, islice
from pathlib import Path

from a4kit.assignment import Assignment, assignments
from a4kit.report import render_pdf
from grading.authoring.lessons import marking_guide
from grading.demo.answers import simulated_answers
from grading.demo.code import AnswerKind, simulated_source
from grading.demo.download import SimulatedUpload, write_brightspace_zip
from grading.tables import csv_bytes


@dataclass(frozen=True)
class Habit:
    description: str
    code: AnswerKind | None
    days_late: int = 0
    marked: bool = True


_SYLLABLES = ("ba", "del", "fi", "gor", "ka", "lin", "mo", "nur", "sa", "ten")
_HABITS = (
    Habit("right", "right"),
    Habit("mistakes", "wrong"),
    Habit("blank", "blank"),
    Habit("mistakes, late", "wrong", days_late=1),
    Habit("no code", None),
    Habit("right, unmarked", "right", marked=False),
    Habit("mistakes", "wrong"),
    Habit("mistakes", "wrong"),
)


@dataclass(frozen=True)
class SimulatedStudent:
    number: int
    habit: Habit

    @property
    def id(self) -> str:
        return f"s{1000000 + self.number}"

    @property
    def name(self) -> str:
        surname = "".join(_SYLLABLES[int(digit)] for digit in f"{self.number:02}")
        return f"Simulated {surname.title()}"


def simulated_class(size: int) -> list[SimulatedStudent]:
    return [SimulatedStudent(*pair) for pair in enumerate(islice(cycle(_HABITS), size), start=1)]


def write_roster(path: Path, students: list[SimulatedStudent], repositories: Path) -> None:
    rows = [(s.id, s.name, str(repositories / s.id) if s.habit.code else "") for s in students]
    path.write_bytes(csv_bytes([("Student number", "Name", "Repository"), *rows]))


def push_code(student: SimulatedStudent, handout: Path, folder: Path, deadline: datetime) -> None:
    """Clone the handout, and commit an answer to each assignment."""
    if student.habit.code is None:
        return
    clone = folder / student.id
    subprocess.run(["git", "clone", "--quiet", handout, clone], check=True)
    # The handout was made just now, but the simulated deadline has passed.
    _commit(clone, student, deadline - timedelta(days=14), "--amend", "--reset-author")
    for assignment in assignments().values():
        source = simulated_source(assignment, student.habit.code, student.number)
        (clone / assignment.file).write_text(source, encoding="utf-8")
        # Where there is a report, that is what a late student is late with.
        days = -2 if assignment.questions else student.habit.days_late
        _commit(clone, student, deadline + timedelta(days=days, hours=-3))


def _commit(clone: Path, student: SimulatedStudent, time: datetime, *options: str) -> None:
    identity = {
        "NAME": student.name,
        "EMAIL": f"{student.id}@example.invalid",
        "DATE": time.isoformat(),
    }
    signed = {f"GIT_{who}_{k}": v for who in ("AUTHOR", "COMMITTER") for k, v in identity.items()}
    commit = ["git", "commit", "--quiet", "--all", "--allow-empty", "--no-gpg-sign", "-m", "Work"]
    subprocess.run([*commit, *options], cwd=clone, env=os.environ | signed, check=True)


def upload_reports(
    path: Path, assignment: Assignment, students: list[SimulatedStudent], deadline: datetime
) -> None:
    guides = marking_guide(assignment)

    def upload(student: SimulatedStudent) -> SimulatedUpload:
        written = simulated_answers(assignment, guides, student.number)
        answers = {number: answer.text for number, answer in written.items() if answer.text}
        report = render_pdf(assignment, student.id, answers, name=student.name)
        time = deadline + timedelta(days=student.habit.days_late, hours=-3)
        files = {f"{assignment.stem}_{student.id}.pdf": report}
        return SimulatedUpload(41000 + student.number, student.name, time, files)

    write_brightspace_zip(path, map(upload, students))
