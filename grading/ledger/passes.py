"""A saved pass of the public checks is never graded lower on them without a hold."""

from collections.abc import Iterator, Mapping

from grading.digests import digest_of
from grading.gradebook import kinds
from grading.rules.attempts import Timeline
from grading.rules.facts import Facts, Hold, Term
from grading.rules.grade import Attempt


def lost_passes(term: Term, facts: Facts, scores: Mapping[str, kinds.Score]) -> Iterator[Hold]:
    """A case for each attempt's code. A marker's own score for an exercise settles that one."""
    saved = [file for upload in facts.uploads for file in upload.files if file.passes]
    pairs = Timeline(term, facts).pairs() if saved else []
    for code in (code for code, _ in pairs if code and code.key in scores):
        # The same code may have come again, with other outputs.
        passes = tuple(p for file in saved if file.digest == code.file.digest for p in file.passes)
        marks = Attempt(code, None, term, facts).marks
        said = {
            result.name: text
            for result in scores[code.key].result.exercises
            if (text := result.disagreement(passes))
        }
        unsettled = [n for n in said if marks[n].manual is None and n not in facts.excused]
        if unsettled:
            upload, text = code.timing.upload, " ".join(said[name] for name in unsettled)
            ticket = digest_of("saved pass", upload.key, sorted(said))[: kinds.TICKET]
            yield Hold("saved pass", (text,), (upload,), ticket)
