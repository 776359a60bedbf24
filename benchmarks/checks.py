"""Time `a4.check` of one exercise in a warm process, right after an edit, card included.

    python benchmarks/checks.py [--repeats 5]

Each exercise is timed with the reference, and with every known wrong answer.
"""

import argparse
import statistics
import tempfile
import time
from pathlib import Path

import a4
from a4kit.assignment import assignments
from a4kit.checks.files import use_file
from grading.authoring.answers import known_answers
from grading.reference import solution_with


def seconds(name: str, path: Path, source: str, repeats: int) -> float:
    def once() -> float:
        path.write_text(f"{source}# edited at {time.time()}\n", encoding="utf-8")
        start = time.perf_counter()
        a4.check(name)._repr_html_()
        return time.perf_counter() - start

    return statistics.median(once() for _ in range(repeats))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=5)
    repeats = parser.parse_args().repeats
    print("| Seconds | Right | Wrong, median | Wrong, slowest |\n|---|---:|---:|---:|")
    with tempfile.TemporaryDirectory() as folder:
        for name, assignment in assignments().items():
            path, solution = Path(folder, f"{assignment.module}.py"), solution_with(assignment)
            use_file(name, path)
            seconds(name, path, solution, 1)
            for exercise in assignment.exercises:
                right = seconds(exercise.name, path, solution, repeats)
                wrong = [
                    seconds(exercise.name, path, solution_with(assignment, answer.code), repeats)
                    for answer in known_answers(assignment, exercise)
                    if not answer.right
                ]
                cells = (f"{s:.3f}" for s in (right, statistics.median(wrong), max(wrong)))
                print(f"| `{exercise.name}` | {' | '.join(cells)} |")
            print(f"| All of `{name}` | {seconds(name, path, solution, repeats):.3f} | | |")


if __name__ == "__main__":
    main()
