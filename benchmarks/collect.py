"""Time `a4-grade collect` on simulated classes, beside a plain loop of `git clone`.

    python -m benchmarks.collect --students 300 3000

Each student has a local repository, which is the whole handout plus three commits of their own,
and a report in one Brightspace-style zip. Every time is that of the whole command.
"""

import argparse
import os
import random
import shutil
import subprocess
import sys
import tempfile
import time
from datetime import datetime
from pathlib import Path

from a4.checks.pca import assignment as PCA
from benchmarks.timing import timed
from grading.authoring.handout import write_handout
from grading.collecting.roster import import_roster
from grading.course import Course
from grading.demo.code import simulated_source
from grading.demo.download import SimulatedUpload, write_brightspace_zip
from grading.ledger.rebuild import load_standings
from grading.nbgrader.setup import init_course
from grading.tables import csv_bytes

REPORT_BYTES = 200_000


def git(*arguments: object, script: bytes | None = None) -> str:
    command = ["git", *map(str, arguments)]
    return subprocess.run(command, input=script, capture_output=True, check=True).stdout.decode()


def push_work(repository: Path, branch: str, seed: int) -> None:
    script = b""
    for step in range(3):
        source = simulated_source(PCA, "right" if step == 2 else "wrong", 3 * seed + step).encode()
        script += (
            f"commit {branch}\ncommitter Simulated <s@example.org> {int(time.time())} +0000\n"
            + "data 4\nWork\n"
            + f"from {branch}^0\n" * (step == 0)
            + f"M 100644 inline a4/{PCA.module}.py\ndata {len(source)}\n"
        ).encode()
        script += source + b"\n"
    git("-C", repository, "fast-import", "--quiet", script=script)


def simulate_class(root: Path, students: int) -> Course:
    write_handout(root / "handout")
    git("-C", root / "handout", "gc", "-q")
    branch = git("-C", root / "handout", "symbolic-ref", "HEAD").strip()
    ids = [f"s{1_000_000 + n}" for n in range(students)]
    for seed, id_ in enumerate(ids):
        git("clone", "--bare", "--template=", root / "handout", root / "repositories" / id_)
        push_work(root / "repositories" / id_, branch, seed)
    uploads = (
        SimulatedUpload(
            n,
            f"{id_} Simulated Student",
            datetime(2023, 5, 1, 21, 26),
            {f"A4_{id_}.pdf": b"%PDF-1.7\n" + random.Random(n).randbytes(REPORT_BYTES)},
        )
        for n, id_ in enumerate(ids)
    )
    write_brightspace_zip(root / "download.zip", uploads)
    course = init_course(root / "course")
    (root / "roster.csv").write_bytes(csv_bytes([["student_id"], *([id_] for id_ in ids)]))
    import_roster(course, root / "roster.csv")
    return course


def measure(root: Path, students: int, scheme: str) -> list[str]:
    course = simulate_class(root, students)
    repositories = f"{scheme}{root}/repositories"
    command = [sys.executable, "-m", "grading", "collect", "pca"]
    command += [f"{repositories}/{{id}}", str(root / "download.zip")]

    def collect() -> None:
        subprocess.run(command, cwd=course.root, stdout=subprocess.DEVNULL, check=True)

    def clone_each() -> None:
        for id_ in os.listdir(root / "repositories"):  # noqa: PTH208
            git("clone", "-q", f"{repositories}/{id_}", root / "clone")
            shutil.rmtree(root / "clone")

    times = [timed(collect), timed(collect), timed(clone_each)]
    leads = [each.lead for each in load_standings(course, PCA).students]
    complete = sum(bool(lead.code and lead.report) for lead in leads)
    if complete != students:
        raise SystemExit(f"Only {complete} of {students} students were collected.")
    return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--students", type=int, nargs="+", default=[300, 3000])
    parser.add_argument("--urls", action="store_true", help="use file:// URLs, as if on a server")
    options = parser.parse_args()
    print("| Students | collect | collect again | `git clone` in a loop |\n|---:|---|---|---|")
    for students in options.students:
        with tempfile.TemporaryDirectory() as root:
            times = measure(Path(root), students, "file://" * options.urls)
        print(f"| {students} | {' | '.join(times)} |", flush=True)


if __name__ == "__main__":
    main()
