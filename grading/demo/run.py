"""Run the instructor's own commands, one after another, and show what came of them."""

import re
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path

from rich.box import SIMPLE_HEAD
from rich.console import Console
from rich.table import Table

from a4kit.assignment import Assignment, assignments
from a4kit.errors import A4Error
from grading.authoring.lessons import marking_guide
from grading.course import Course
from grading.demo import classroom
from grading.demo.answers import mark_answer, simulated_answers
from grading.demo.classroom import SimulatedStudent
from grading.gradebook.database import connect
from grading.gradebook.rubric import load_rubric, seed_rubric
from grading.gradebook.shown import MarkBook
from grading.ledger.rebuild import load_standings
from grading.nbgrader.setup import init_course
from grading.programs import run_command
from grading.progress import with_progress
from grading.scoring.isolation import can_confine

Stage = tuple[str, Callable[[], object]]
_MOST_ROWS = 16


class Demo:
    def __init__(self, folder: Path, size: int, unmarked: bool = False) -> None:
        if folder.exists() and any(folder.iterdir()):
            raise A4Error(f"{folder} is not empty. Remove it, or name another folder.")
        self.folder, self.unmarked = folder, unmarked
        self.course = Course(folder / "course")
        self.course.root.mkdir(parents=True)
        init_course(self.course.root)  # so that it names the material in use
        self.students = classroom.simulated_class(size)
        self.deadline = datetime.now(UTC).replace(hour=23, minute=59) - timedelta(days=3)

    def run(self, console: Console) -> None:
        steps = self.steps()
        for title, action in with_progress("Done", steps, len(steps)):
            console.print(title, style="" if title.startswith("$") else "dim")
            action()
        console.print("", self._scores())
        self._point_the_way(console)

    def steps(self) -> list[Stage]:
        steps = [
            self.command("a4-grade init ."),
            self.command("a4-grade handout ../handout"),
            ("(a deadline is set, and simulated students hand in)", self._hand_in),
            self.command("a4-grade roster ../roster.csv"),
        ]
        for name, assignment in assignments().items():
            reports = f" ../{name}-download.zip" if assignment.questions else ""
            steps += [
                self.command(f"a4-grade collect {name}{reports}"),
                self.command(f"nbgrader autograde {name}"),
            ]
            if assignment.questions and not self.unmarked:
                steps.append(("(simulated marks are entered)", partial(self._mark, assignment)))
            steps += [
                self.command(f"nbgrader generate_feedback {name}"),
                self.command(f"a4-grade export {name} --format csv --output {name}-grades.csv"),
                self.command(
                    f"a4-grade export {name} --format brightspace --output {name}-import.csv"
                ),
                self.command(f"a4-grade feedback {name} --output {name}-feedback.zip"),
                self.command(f"a4-grade overview {name} --output {name}-class.html"),
            ]
        return steps

    def command(self, line: str) -> Stage:
        return f"$ {line}", partial(run_command, line, self.course.root)

    def _hand_in(self) -> None:
        self._set_rules()
        folder = self.course.root.parent
        repositories = folder / "repositories"
        classroom.write_roster(folder / "roster.csv", self.students, repositories)
        for student in self.students:
            classroom.push_code(student, folder / "handout", repositories, self.deadline)
        for name, assignment in assignments().items():
            if assignment.questions:
                download = folder / f"{name}-download.zip"
                classroom.upload_reports(download, assignment, self.students, self.deadline)

    def _set_rules(self) -> None:
        path = self.course.root / "course.toml"
        rules = path.read_text(encoding="utf-8")
        rules = re.sub(r"(?m)^# timezone = .*", 'timezone = "UTC"', rules)
        rules = re.sub(
            r"(?m)^# deadline = .*", f'deadline = "{self.deadline:%Y-%m-%d %H:%M}"', rules
        )
        if not can_confine():  # all the code in this class is our own
            rules = rules.replace("confine = true ", "confine = false")
        path.write_text(rules, encoding="utf-8")

    def _mark(self, assignment: Assignment) -> None:
        guides = marking_guide(assignment)
        marked = [student for student in self.students if student.habit.marked]
        written = {each.id: simulated_answers(assignment, guides, each.number) for each in marked}
        with connect(self.course, write=True) as db:
            book = MarkBook(db, assignment)
            for question in assignment.questions:
                seed_rubric(db, assignment.name, question.name, guides[question.name].items)
                rubric = load_rubric(db, assignment.name, question.name)
                for student, answers in written.items():
                    mark_answer(book, rubric, student, question.name, answers[question.number])

    def _scores(self) -> Table:
        shown: list[SimulatedStudent] = self.students[:_MOST_ROWS]
        table = Table("student", "work", title="A simulated class", box=SIMPLE_HEAD, pad_edge=False)
        if len(shown) < len(self.students):
            table.caption = f"The first {len(shown)} of {len(self.students)}"
        rows = [[student.id, student.habit.description] for student in shown]
        for name, assignment in assignments().items():
            table.add_column(f"{name} code", justify="right")
            table.add_column("grade", justify="right")
            standings = load_standings(self.course, assignment)
            for row, standing in zip(rows, standings.students, strict=False):
                code = f"{standing.code_score or 0:g}/{standing.code_max:g}"
                row.append("missing" if "code" in standing.missing else code)
                row.append(standing.status if standing.grade is None else str(standing.grade))
        for row in rows:
            table.add_row(*row)
        return table

    def _point_the_way(self, console: Console) -> None:
        course, example = self.folder / "course", self.students[:2][-1].id
        name = next(iter(assignments()))
        console.print("Worth opening:", style="bold")
        for path, what in {
            course / "feedback" / example / name / f"{name}.html": "a student's feedback",
            course / f"{name}-class.html": "the class at a glance",
            course / f"{name}-grades.csv": "every score",
            course / f"{name}-import.csv": "ready for Brightspace",
            self.folder / "handout": "what students get",
        }.items():
            console.print(f"  {path}  ({what})", soft_wrap=True)
        console.print(
            f"To mark the rest: `a4-grade mark --marker YOU` in {course}.", soft_wrap=True
        )
