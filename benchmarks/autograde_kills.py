"""Kill `nbgrader autograde` at random moments, and compare each rerun with an undisturbed run.

python -m benchmarks.autograde_kills --kills 20 --students 30
"""

import argparse
import random
import shutil
import sys
import tempfile
import time
from pathlib import Path

from a4.checks.pca import assignment as PCA
from benchmarks.autograde import hand_in, mixed_class
from grading.course import Course
from grading.nbgrader.setup import init_course
from tests.nbgrader.helpers import (
    everything,
    kill,
    n_graded,
    nbgrader,
    start_autograde,
    wait_until,
)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--kills", type=int, default=20)
    parser.add_argument("--students", type=int, default=30)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    dice, failures = random.Random(options.seed), 0

    with tempfile.TemporaryDirectory() as folder:
        fresh = init_course(Path(folder) / "fresh")
        hand_in(fresh.root, PCA, mixed_class(PCA, options.students))
        calm = Course(shutil.copytree(fresh.root, Path(folder) / "calm"))
        nbgrader(calm, "autograde", "pca")

        print("| Kill | At second | Of | Graded | Rerun did the rest | Same gradebook | Left |")
        print("|--:|--:|---|--:|---|---|--:|")
        number = 0
        while number < options.kills:
            course = Course(shutil.copytree(fresh.root, Path(folder) / "killed"))
            victims = dice.choice(("main", "all", "interrupt"))
            start, process = time.perf_counter(), start_autograde(course)
            # Counted from a random submission, or most kills of a small class would hit start-up.
            after = 0 if dice.random() < 0.25 else dice.randrange(1, options.students)
            wait_until(lambda: n_graded(course) >= after)  # noqa: B023
            time.sleep(dice.uniform(0, 0.5 if after else 5))
            moment, left = time.perf_counter() - start, kill(process, victims)
            if process.returncode:  # else it had finished already
                number, done = number + 1, n_graded(course)
                log = nbgrader(course, "autograde", "pca")
                rest = f" {options.students - done} to grade, {done} up to date" in log
                same = everything(course) == everything(calm)
                failures += not (rest and same and not left)
                row = (number, f"{moment:.1f}", victims, done, rest, same, len(left))
                print("|", " | ".join(map(str, row)), "|", flush=True)
            shutil.rmtree(course.root)
    sys.exit(f"{failures} kills left a trace." if failures else 0)


if __name__ == "__main__":
    main()
