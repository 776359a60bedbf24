"""A rehearsal of the course in a scratch folder, through the commands that people use."""

import shutil
from collections.abc import Sequence
from pathlib import Path

from a4kit.assignment import Assignment
from a4kit.checks.results import SubmissionResult
from a4kit.errors import A4Error
from a4kit.material import material_root
from grading.authoring.files import write_tree
from grading.authoring.handout import write_handout
from grading.authoring.handout.needs import up_to
from grading.course import Course
from grading.ledger.rebuild import load_standings
from grading.material import BUNDLED
from grading.programs import run_command, try_command
from grading.scoring.isolation import can_confine
from grading.settings import FILE_NAME, settings_template


class Rehearsal:
    def __init__(self, folder: Path, secret: bytes) -> None:
        self._folder, self._handout = folder, folder / "handout"
        self._course = Course(folder / "course")
        rules = settings_template(None if material_root() == BUNDLED else str(material_root()))
        if not can_confine():  # all the code in this class is the author's own
            rules = rules.replace("confine = true", "confine = false")
        write_tree(self._course.root, {FILE_NAME: rules.encode()})
        run_command("a4-grade init .", self._course.root)
        self._course.secret_file.write_bytes(secret)

    def release(self, assignment: Assignment) -> None:
        """Give them in order: none may count on what goes out only after it."""
        write_handout(self._handout, release=up_to(assignment))

    def complaint_at_home(self, assignment: Assignment, source: str, name: str) -> str | None:
        """What `a4 check NAME` says to a student who wrote `source`, unless it passes."""
        home = self._student_copy(self._folder / "home", assignment, source)
        done = try_command(f"a4 check {name}", home)
        return done.stdout.strip() if done.returncode else None

    def grade(self, assignment: Assignment, sources: Sequence[str]) -> list[SubmissionResult]:
        """Collect and autograde a class in which each student wrote one of these modules."""
        name, root = assignment.name, self._course.root
        download = self._folder / f"{name}-download"
        students = [f"s{1_000_000 + position}" for position in range(len(sources))]
        self._student_copy(download / students[0], assignment, sources[0])
        for student, source in zip(students, sources, strict=True):
            # Without a line of their own, the stub would be no hand-in at all.
            write_tree(download / student, {assignment.file: f"{source}\n# {student}\n".encode()})
        run_command(f"a4-grade collect {name} ../{download.name}", root)
        run_command(f"nbgrader autograde {name}", root)
        everyone = load_standings(self._course, assignment).students
        graded = {each.student.id: each.result for each in everyone if each.result}
        if lost := set(students) - set(graded):
            raise A4Error(f"{len(lost)} of the simulated hand-ins for {name} were not collected.")
        return [graded[student] for student in students]

    def _student_copy(self, folder: Path, assignment: Assignment, source: str) -> Path:
        shutil.copytree(
            self._handout, folder, ignore=shutil.ignore_patterns(".git"), dirs_exist_ok=True
        )
        write_tree(folder, {assignment.file: source.encode()})
        return folder
