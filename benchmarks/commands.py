"""Time every command as a user meets it, start-up included.

python benchmarks/commands.py [--students 8 300]
"""

import argparse
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import nbformat
from nbclient import NotebookClient

from a4kit import cli as student_cli
from a4kit.assignment import assignments
from grading import cli as instructor_cli
from grading.authoring.handout import write_handout
from grading.authoring.lessons import instructor_notebook
from grading.demo.run import Demo
from grading.reference import solution_with


def seconds(action: Callable[[], object], repeats: int = 1) -> float:
    def once() -> float:
        start = time.perf_counter()
        action()
        return time.perf_counter() - start

    return statistics.median(once() for _ in range(repeats))


def python(folder: Path, *arguments: str, status: int = 0) -> Callable[[], None]:
    def run() -> None:
        done = subprocess.run([sys.executable, *arguments], cwd=folder, capture_output=True)
        if done.returncode != status:
            raise RuntimeError((done.stdout + done.stderr).decode())

    return run


def row(*cells: object) -> None:
    print("|", " | ".join(f"{c:.2f}" if isinstance(c, float) else str(c) for c in cells), "|")


def time_start_up(folder: Path) -> None:
    row("`import a4`", seconds(python(folder, "-c", "import a4"), 5))
    for program, module, cli in (
        ("a4", "a4kit", student_cli),
        ("a4-grade", "grading", instructor_cli),
    ):
        helps = [python(folder, "-m", module, name, "--help") for name in cli.main.commands]
        row(f"The slowest `{program} ... --help`", max(seconds(run, 3) for run in helps))


def time_student(folder: Path) -> None:
    write_handout(folder / "handout")
    clone = folder / "clone"
    subprocess.run(["git", "clone", "--quiet", folder / "handout", clone], check=True)
    command = partial(python, clone, "-m", "a4kit")
    row("`a4 check`, nothing started", seconds(command("check", status=1), 3))
    row("`a4 hint mean_impute`", seconds(command("hint", "mean_impute"), 3))
    row("`a4 update`", seconds(command("update"), 3))
    for name, assignment in assignments().items():
        source = solution_with(assignment)
        (clone / "a4" / f"{assignment.module}.py").write_text(source, encoding="utf-8")
        row(f"`a4 check {name}`, all solved", seconds(command("check", name), 3))
        notebook = instructor_notebook(assignment)
        lesson = NotebookClient(notebook, resources={"metadata": {"path": folder}})
        row(f"The lesson `{name}` with its model answers, new kernel", seconds(lesson.execute))
        nbformat.write(notebook, clone / "notebooks" / f"{name}.ipynb")
        report = command("report", name, "--student", "s1234567")
        row(f"`a4 report {name}` on that notebook", seconds(report, 3))
    row("`pytest`, all solved", seconds(python(clone, "-m", "pytest"), 3))
    row(
        "`a4-grade score`, one file",
        seconds(python(folder, "-m", "grading", "score", str(clone)), 3),
    )


def time_instructor(folder: Path, sizes: list[int]) -> None:
    times: dict[str, list[float]] = {}
    for size in sizes:
        demo = Demo(folder / f"class-{size}", size)
        marks = [
            demo.command(f"a4-grade marks pca --{way} marks.xlsx") for way in ("output", "import")
        ]
        for title, action in demo.steps() + marks:
            taken = seconds(action)
            if title.startswith("$"):
                times.setdefault(title[2:].split(" --output")[0].split(" .")[0], []).append(taken)
    print("\n| Instructor |", " | ".join(f"{size} students" for size in sizes), "|")
    print("|---|" + "---:|" * len(sizes))
    for title, taken_by_size in times.items():
        row(f"`{title}`", *taken_by_size)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--students", type=int, nargs="*", default=[8, 300])
    sizes = parser.parse_args().students
    with tempfile.TemporaryDirectory() as scratch:
        print("| | Seconds |\n|---|---:|")
        for part in (time_start_up, time_student):
            part(Path(scratch))
        time_instructor(Path(scratch), sizes)


if __name__ == "__main__":
    main()
