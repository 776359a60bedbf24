"""Time stock nbgrader and ours on the same submissions, which all differ.

    python -m benchmarks.autograde --students 300 --stock-sample 30 [--baseline A4.ipynb]

Stock `nbgrader autograde` gets a notebook that imports the student's A4.py, with a test cell for
each exercise. `--baseline` adds a run on the `test_*` cells of another notebook. Every time is that
of the whole command, with start-up.
"""

import argparse
import os
import pickle
import sqlite3
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path

import nbformat
import psutil
from nbformat.v4 import new_code_cell, new_notebook

from a4.checks.pca import assignment as PCA
from a4.checks.ssc import assignment as SSC
from a4kit.assignment import Assignment
from a4kit.checks.records import public_cases
from benchmarks.timing import children_cpu
from grading.demo.code import simulated_source
from grading.nbgrader.setup import init_course

# The tests of A4.ipynb fix the sign of each component as scikit-learn does.
SIGN_RULE = """

either_sign = svd_to_components_and_score


def svd_to_components_and_score(U, Sigma_elements, V_transpose, k):
    components, score = either_sign(U, Sigma_elements, V_transpose, k)
    signs = np.sign(components[np.arange(k), np.abs(components).argmax(axis=1)])
    return components * signs[:, None], score * signs
"""
# In stock nbgrader's favour, no plot is drawn and a warning costs no marks.
IMPORTS = """\
import os, pickle, warnings
os.environ["MPLBACKEND"] = "agg"
warnings.simplefilter("ignore")
import numpy as np
from A4 import *
"""
BASELINE_IMPORTS = """\
from sklearn.datasets import load_breast_cancer
from sklearn.decomposition import PCA
from sklearn.preprocessing import scale as sk_scale
from a4.datasets.tumours import create_big_X_y
"""
# Signs are left out of the comparison, since those of a component are free.
TEST = """\
for arguments, expected in pickle.loads({cases!r}):
    result = {function}(*arguments)
    for got, wanted in zip(result if len(expected) > 1 else [result], expected):
        assert np.allclose(np.abs(np.ravel(got).astype(float)), np.abs(np.ravel(wanted)))
"""
MIX = ("right",) * 6 + ("wrong",) * 3 + ("blank",)


@dataclass(frozen=True)
class Timing:
    students: int
    seconds: float
    cpu_seconds: float
    megabytes: float

    @property
    def each(self) -> float:
        return self.seconds / self.students


def nbgrader(folder: Path, students: int, *arguments: str) -> Timing:
    """Run nbgrader, and sample the memory of its whole process tree twice a second."""
    scripts = Path(sys.executable).parent
    environment = os.environ | {"PATH": f"{scripts}{os.pathsep}{os.environ['PATH']}"}
    with tempfile.TemporaryFile() as log:
        start, cpu_start, peak = time.perf_counter(), children_cpu(), 0
        process = subprocess.Popen(
            [scripts / "nbgrader", *arguments], cwd=folder, env=environment, stdout=log, stderr=log
        )
        while process.poll() is None:
            with suppress(psutil.Error):
                peak = max(peak, memory_of(psutil.Process(process.pid)))
            with suppress(subprocess.TimeoutExpired):
                process.wait(0.5)
        seconds = time.perf_counter() - start
        if process.returncode:
            log.seek(0)
            sys.exit(log.read().decode())
    return Timing(students, seconds, children_cpu() - cpu_start, peak / 2**20)


def memory_of(root: psutil.Process) -> int:
    """Proportional set size, which counts a shared page once."""
    total = 0
    for process in (root, *root.children(recursive=True)):
        with suppress(psutil.Error):
            total += process.memory_full_info().pss
    return total


def hand_in(root: Path, assignment: Assignment, sources: list[str]) -> list[Path]:
    if len(set(sources)) < len(sources):
        sys.exit("The submissions must all differ, since equal code is graded only once.")
    folders = [root / "submitted" / f"s{n:07}" / assignment.name for n in range(len(sources))]
    for folder, source in zip(folders, sources, strict=True):
        folder.mkdir(parents=True)
        (folder / f"{assignment.stem}.py").write_text(source, encoding="utf-8")
    return folders


def require_full_marks(root: Path, students: int) -> None:
    query = """SELECT count(*), sum(auto_score = max_score) FROM grade
               JOIN grade_cells cell ON cell.id = cell_id WHERE cell_type = 'code'"""
    with closing(sqlite3.connect(root / "gradebook.db")) as database:
        graded, full = database.execute(query).fetchone()
    if not graded == full == 8 * students:
        sys.exit(f"{root.name}: {full} of {8 * students} exercises have full marks.")


def own_tests() -> list[str]:
    """What a teacher would write: asserts on the cases of each exercise's first check alone."""
    tests = []
    for exercise in PCA.exercises:
        check = exercise.checks[0]
        cases = [
            ([*case.arguments.values()], [*case.expected.values()])
            for case in public_cases(exercise, check).values()
        ]
        tests.append(TEST.format(cases=pickle.dumps(cases), function=check.function))
    return tests


def tests_in(baseline: Path) -> tuple[str, list[str]]:
    """What its tests need, and the tests."""
    given = [c.source for c in nbformat.read(baseline, 4).cells if c.cell_type == "code"]
    helpers = [source for source in given if "def helpful_eq" in source]
    tests = [source for source in given if source.startswith("def test_")]
    return "\n".join([BASELINE_IMPORTS, *helpers]), tests


def time_stock(root: Path, helpers: str, tests: list[str], sources: list[str]) -> Timing:
    cells = [new_code_cell(IMPORTS + helpers)]
    for number, test in enumerate(tests):
        graded = {"grade": True, "solution": False, "locked": True, "points": 1}
        graded |= {"grade_id": f"test_{number}", "schema_version": 3}
        cells.append(new_code_cell(test, metadata={"nbgrader": graded}))
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    (root / "source" / "pca").mkdir(parents=True)
    notebook = new_notebook(cells=cells, metadata={"kernelspec": kernel})
    nbformat.write(notebook, root / "source" / "pca" / "pca.ipynb")
    (root / "nbgrader_config.py").touch()
    nbgrader(root, 1, "generate_assignment", "pca")
    for folder in hand_in(root, PCA, sources):
        (folder / "pca.ipynb").write_bytes((root / "release" / "pca" / "pca.ipynb").read_bytes())
    timing = nbgrader(root, len(sources), "autograde", "pca")
    require_full_marks(root, len(sources))
    return timing


def time_ours(root: Path, assignment: Assignment, sources: list[str]) -> Timing:
    init_course(root)
    hand_in(root, assignment, sources)
    return nbgrader(root, len(sources), "autograde", assignment.name)


def mixed_class(assignment: Assignment, students: int) -> list[str]:
    return [simulated_source(assignment, MIX[n % len(MIX)], n) for n in range(students)]


def show(name: str, timing: Timing, stocks: Sequence[Timing] = ()) -> None:
    ratios = ", ".join(f"{stock.each / timing.each:.1f}x" for stock in stocks)
    wall = f"{timing.seconds:.1f} | {timing.each:.3f} | {ratios}"
    used = f"{timing.cpu_seconds / timing.students:.3f} | {timing.megabytes:.0f}"
    print(f"| {name} | {timing.students} | {wall} | {used} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--baseline", type=Path, help="a notebook with `test_*` cells for pca")
    parser.add_argument("--students", type=int, default=300)
    parser.add_argument("--stock-sample", type=int, help="time stock on only this many of them")
    parser.add_argument("--ssc", type=int, help="the size of the ssc class, if it differs; or 0")
    options = parser.parse_args()
    n, n_ssc = options.students, options.students if options.ssc is None else options.ssc
    right = [simulated_source(PCA, "right", seed) + SIGN_RULE for seed in range(n)]

    print("| Run | Submissions | Seconds | Each | Speed-up | CPU each | Peak MB |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        root, sample = Path(folder), right[: options.stock_sample]
        stock = [time_stock(root / "stock", "", own_tests(), sample)]
        show("Stock nbgrader, `pca`, all right", stock[0])
        if options.baseline:
            stock.append(time_stock(root / "baseline", *tests_in(options.baseline), sample))
            show(f"Stock nbgrader, with the tests of `{options.baseline.name}`", stock[1])
        show("Ours, the same files", time_ours(root / "right", PCA, right), stock)
        require_full_marks(root / "right", n)
        mixed = time_ours(root / "mixed", PCA, mixed_class(PCA, n))
        show("Ours, 60% right, 30% with mistakes, 10% blank", mixed, stock)
        show("The same again, nothing changed", nbgrader(root / "mixed", n, "autograde", "pca"))
        show("`generate_feedback`", nbgrader(root / "mixed", n, "generate_feedback", "pca"))
        if n_ssc:
            show("Ours, `ssc`, the same mix", time_ours(root / "ssc", SSC, mixed_class(SSC, n_ssc)))


if __name__ == "__main__":
    main()
