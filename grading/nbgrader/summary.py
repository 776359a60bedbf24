"""What an instructor needs to know after a run."""

import logging
from collections.abc import Callable
from statistics import fmean
from typing import TypeVar

from grading.gradebook.score_writer import ScoreWriter
from grading.nbgrader.batch import Batch
from grading.terminal import printable

T = TypeVar("T")


def summarise(log: logging.Logger, batch: Batch, absent: list[str]) -> None:
    """Covers the whole class, also those whom an earlier, perhaps killed, run has graded."""
    results = batch.results

    def ask(question: Callable[[ScoreWriter], T]) -> T:
        return batch.transact(lambda db: question(ScoreWriter(db, batch.assignment)))

    def name(heading: str, students: list[str]) -> None:
        if students:
            log.warning("%s (%d): %s", heading, len(students), printable(", ".join(students)))

    if with_code := [result for result in results.values() if result.file]:
        mean, most = fmean(result.score for result in with_code), with_code[0].max_score
        log.info("Graded: %d with code, mean score %.2f of %g", len(with_code), mean, most)
    for student, result in sorted(results.items()):
        for flag in result.flags:
            log.warning("Look at %s: %s", printable(student), printable(flag))
    name("Missing code", sorted(student for student in results if not results[student].file))
    name("Missing, nothing handed in", absent)
    for student, old, new in ask(ScoreWriter.changed_scores):
        log.warning("Score changed for %s: %g -> %g", printable(student), old, new)
    ask(ScoreWriter.forget_changes)
    name("Changed since it was marked, so confirm the marks", ask(ScoreWriter.marks_to_confirm))
