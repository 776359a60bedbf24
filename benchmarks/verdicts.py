"""Grade every known answer under many course secrets, and list the scores that vary.

    python benchmarks/verdicts.py [--secrets 50] [--save FILE]

Save the scores under two sets of library versions, and compare the files with `diff`.
"""

import argparse
from collections import defaultdict
from pathlib import Path

from a4kit.assignment import assignments
from a4kit.runner.submission import parse_submission
from grading.authoring.answers import known_answers
from grading.reference import solution_with
from grading.scoring.grader import Grader
from grading.scoring.isolation import grading_launcher


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--secrets", type=int, default=50)
    parser.add_argument("--save", type=Path)
    options = parser.parse_args()

    scores: dict[str, set[float]] = defaultdict(set)
    misjudged = 0
    for assignment in assignments().values():
        answers = [
            (
                exercise,
                n,
                answer,
                parse_submission(solution_with(assignment, answer.code), "A4.py", assignment),
            )
            for exercise in assignment.exercises
            for n, answer in enumerate(known_answers(assignment, exercise), start=1)
        ]
        with grading_launcher(assignment) as launcher:
            for secret in range(options.secrets):
                grader = Grader(assignment, f"course {secret}".encode())
                for exercise, n, answer, submission in answers:
                    with launcher.worker(submission) as worker:
                        score = grader.trial(worker, exercise).score
                    scores[f"{exercise.name} {n}, {answer.name}"].add(score)
                    misjudged += answer.right != (score == exercise.points)

    lines = {name: f"{name}: {sorted(seen)}" for name, seen in scores.items()}
    varying = [lines[name] for name, seen in scores.items() if len(seen) > 1]
    print(f"{len(scores)} answers under {options.secrets} secrets: {misjudged} wrong verdicts")
    print(f"{len(varying)} answers whose partial credit varies", *varying, sep="\n  ")
    if options.save:
        options.save.write_text("\n".join(lines.values()) + "\n")


if __name__ == "__main__":
    main()
