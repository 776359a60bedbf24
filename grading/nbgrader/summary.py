"""What an instructor needs to know after a run."""

import logging
from statistics import fmean

from a4kit.results import SubmissionResult
from grading.gradebook.score_writer import ScoreWriter
from grading.terminal import printable


def summarise(
    log: logging.Logger, store: ScoreWriter, results: dict[str, SubmissionResult], absent: list[str]
) -> None:
    """Covers the whole class, also those whom an earlier, perhaps killed, run has graded."""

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
    for student, old, new in store.changed_scores():
        log.warning("Score changed for %s: %g -> %g", printable(student), old, new)
    store.forget_changes()
    name("Changed since it was marked, so confirm the marks", store.marks_to_confirm())
