"""Time export, feedback and mark sheets on simulated classes, beside nbgrader's own commands.

    python -m benchmarks.export [--students 300 3000] [--baseline-up-to 300]

Every time is a whole command in a new process. To build a class quickly, a few submissions are
autograded. The other students get one of those with a last line of their own, and its result.
"""

import argparse
import random
import shutil
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

from a4.checks.pca import assignment as PCA
from a4kit.report import render_pdf
from benchmarks.timing import timed
from grading.collecting.roster import import_roster
from grading.course import Course
from grading.demo.code import simulated_source
from grading.gradebook.database import connect
from grading.gradebook.kinds import SCORES
from grading.ledger.rebuild import load_standings
from grading.nbgrader.setup import init_course
from tests.grades import record_marks

SCRIPTS = Path(sys.executable).parent
N_GRADED = 6
REPORT_BYTES = 300_000  # about a report with three plots
RULES = 'timezone = "UTC"\n[assignments.pca]\ndeadline = "2024-03-30 23:59"\n'

OURS = {
    "export, csv": "a4-grade export pca --output grades.csv",
    "export, Brightspace": (
        "a4-grade export pca --format brightspace --gradebook gradebook.csv --out-of 10 "
        "--output filled.csv"
    ),
    "generate_feedback": "nbgrader generate_feedback pca",
    "feedback, zipped": "a4-grade feedback pca --output feedback.zip",
    "overview": "a4-grade overview pca --output class.html",
    "marks, out": "a4-grade marks pca --output marks.xlsx",
    "marks, back": "a4-grade marks pca --import marks.xlsx",
}
STOCK = {
    "stock nbgrader export": "nbgrader export --to stock.csv",
    "stock generate_feedback": "nbgrader generate_feedback pca --force",
}


def run(command: str, course: Course) -> None:
    program, *arguments = command.split()
    done = subprocess.run([SCRIPTS / program, *arguments], cwd=course.root, capture_output=True)
    if done.returncode:
        raise SystemExit(f"{command} failed:\n{done.stderr.decode()}")


def student_id(number: int) -> str:
    return f"s{number:07}"


def graded_few(root: Path) -> Course:
    course = init_course(root)
    (root / "course.toml").write_text(RULES)
    report = render_pdf(PCA, "s0", {}).ljust(REPORT_BYTES)
    for number in range(N_GRADED):
        folder = course.submitted(student_id(number), "pca")
        folder.mkdir(parents=True)
        source = simulated_source(PCA, "wrong" if number else "right", number)
        (folder / "A4.py").write_text(source, encoding="utf-8")
        (folder / "A4.pdf").write_bytes(report)
        (folder / "timestamp.txt").write_text(f"2024-03-{26 + number} 12:00:00 UTC")
    run("nbgrader autograde pca", course)
    return course


def copy_work(course: Course, students: list[str]) -> None:
    """Equal files are stored and scored once, so each copy is made to differ."""
    for number, student in enumerate(students[N_GRADED:]):
        folder = course.submitted(student, "pca")
        shutil.copytree(course.submitted(students[number % N_GRADED], "pca"), folder)
        for name, comment in (("A4.py", "#"), ("A4.pdf", "%")):
            with (folder / name).open("a") as file:
                file.write(f"{comment} {student}\n")
    standings = load_standings(course, PCA)
    keys = [each.lead.code.key for each in standings.students]
    scores = {key: standings.scores[keys[number % N_GRADED]] for number, key in enumerate(keys)}
    with connect(course, write=True) as db:
        SCORES.add(db, "pca", scores)
    run("nbgrader autograde pca", course)  # which now only fills autograded/


def marked_class(few: Course, root: Path, size: int) -> Course:
    course = Course(shutil.copytree(few.root, root))
    students = [student_id(number) for number in range(size)]
    header = "OrgDefinedId,Last Name,First Name,A4 Points Grade,End-of-Line Indicator"
    rows = [f"#{student},Student {student},Simulated,,#" for student in students]
    (root / "gradebook.csv").write_text("\n".join([header, *rows]))
    import_roster(course, root / "gradebook.csv")

    copy_work(course, students)

    half_points = partial(random.Random(0).randint, 0)
    marks = {
        student: {
            q.number: (half_points(int(2 * q.points)) / 2, f"Look at $\\sigma^2$ again, {student}.")
            for q in PCA.questions
        }
        for student in students
    }
    record_marks(course, PCA, marks)
    if any(each.status != "final" for each in load_standings(course, PCA).students):
        raise SystemExit("The simulated class is not fully graded.")
    return course


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--students", type=int, nargs="+", default=[300, 3000])
    parser.add_argument("--baseline-up-to", type=int, default=300, metavar="STUDENTS")
    options = parser.parse_args()

    times: dict[str, dict[int, str]] = {name: {} for name in OURS | STOCK}
    with tempfile.TemporaryDirectory() as scratch:
        few = graded_few(Path(scratch) / "few")
        for size in options.students:
            course = marked_class(few, Path(scratch) / str(size), max(size, N_GRADED))
            for name, command in OURS.items():
                times[name][size] = timed(partial(run, command, course))
            (course.root / "nbgrader_config.py").write_text("")  # nbgrader as it comes
            for name, command in STOCK.items() if size <= options.baseline_up_to else ():
                times[name][size] = timed(partial(run, command, course))
            shutil.rmtree(course.root)

    print("| Command |", *(f"{size:,} students |" for size in options.students))
    print("|---|" + "---:|" * len(options.students))
    for name, by_size in times.items():
        print(f"| {name} |", *(f"{by_size.get(size, '')} |" for size in options.students))


if __name__ == "__main__":
    main()
