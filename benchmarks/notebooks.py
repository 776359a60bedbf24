"""Time a simulated class of one-notebook hand-ins, from the download to exported grades.

    python -m benchmarks.notebooks --students 300 [--beside OTHER/.venv/bin/python]

Each notebook has its own code and its own written answers, with the model answers' figures.
`--beside` runs the same commands with another installation of a4, on the same download.
"""

import argparse
import copy
import subprocess
import sys
import tempfile
import time
from datetime import datetime
from pathlib import Path

import nbformat

from a4.checks.pca import assignment as PCA
from a4kit.runner.submission.exercise_cells import pieces_of
from grading.authoring.lessons import marking_guide
from grading.authoring.single_notebook import write_single_notebook
from grading.demo.answers import simulated_answers
from grading.demo.code import simulated_source
from grading.demo.download import SimulatedUpload, write_brightspace_zip
from grading.tables import csv_bytes

COMMANDS = {
    "collect": ["grading", "collect", "pca", "../download.zip"],
    "autograde": ["nbgrader", "autograde", "pca"],
    "export": ["grading", "export", "pca", "--output", "grades.csv"],
}


def worked_on(blank: nbformat.NotebookNode, guides: dict, seed: int) -> bytes:
    notebook = copy.deepcopy(blank)
    pieces = pieces_of(simulated_source(PCA, "wrong" if seed % 2 else "right", seed), PCA)
    for exercise in PCA.exercises:
        [cell] = [cell for cell in notebook.cells if f"def {exercise.name}(" in cell.source]
        cell.source = "\n\n\n".join(p.text for p in pieces if p.function in exercise.functions)
    places = [cell for cell in notebook.cells if cell.metadata.a4.role == "answer"]
    for cell in places:
        question = next(q for q in PCA.questions if f"-{q.number}" in cell.id)
        if cell.cell_type == "markdown":
            answer = simulated_answers(PCA, guides, seed)[question.number].text
            cell.source = f"{answer} This is answer {seed}."
    return nbformat.writes(notebook).encode()


def write_download(root: Path, students: int) -> None:
    write_single_notebook(PCA, root / "blank.ipynb")
    blank, guides = nbformat.read(root / "blank.ipynb", 4), marking_guide(PCA)
    ids = [f"s{1_000_000 + n}" for n in range(students)]
    when = datetime(2023, 5, 1, 21, 26)
    uploads = (
        SimulatedUpload(
            n, f"{id_} Simulated Student", when, {"pca.ipynb": worked_on(blank, guides, n)}
        )
        for n, id_ in enumerate(ids)
    )
    write_brightspace_zip(root / "download.zip", uploads)
    (root / "roster.csv").write_bytes(csv_bytes([["student_id"], *([id_] for id_ in ids)]))


def measure(python: str, folder: Path, students: int) -> list[float]:
    def run(*arguments: str) -> float:
        start = time.perf_counter()
        subprocess.run([python, "-m", *arguments], cwd=folder, capture_output=True, check=True)
        return time.perf_counter() - start

    folder.mkdir()
    run("grading", "init", ".")
    run("grading", "roster", "../roster.csv")
    times = [run(*command) for command in COMMANDS.values()]
    for pattern in ("submitted/*/pca/*.pdf", "autograded/*/pca"):
        if (found := len(list(folder.glob(pattern)))) != students:
            raise SystemExit(f"{python} made {found} of {pattern}, for {students} students.")
    return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--students", type=int, default=300)
    parser.add_argument("--beside", help="the Python of another installation")
    options = parser.parse_args()
    print(f"| | {' | '.join(COMMANDS)} | In all |\n|---|{'---:|' * (len(COMMANDS) + 1)}")
    with tempfile.TemporaryDirectory() as scratch:
        write_download(Path(scratch), options.students)
        for name, python in {"this": sys.executable, "other": options.beside}.items():
            if python:
                times = measure(python, Path(scratch, name), options.students)
                print(f"| {name} | {' | '.join(f'{t:.1f}' for t in [*times, sum(times)])} |")


if __name__ == "__main__":
    main()
