"""Work that may exist and was not collected. Export gives no grade while a case is open."""

import re
from dataclasses import dataclass
from datetime import tzinfo

from grading.collecting.ledger import HandIn, Ledger, ticket

_WORD_PROCESSOR = re.compile(r"\.(docx?|odt|pages|rtf)$", re.IGNORECASE)


@dataclass(frozen=True)
class Problem:
    """Why a student may have work that was not collected."""

    ticket: str
    student: str  # empty for a repository that belongs to nobody known
    text: str


def open_problems(ledger: Ledger, zone: tzinfo | None, required: list[str]) -> list[Problem]:
    found = list(ledger.unreachable.items())
    # A refusal stands until the same sender hands in something newer.
    latest: dict[str, HandIn] = {}
    for hand_in in sorted(ledger.hand_ins, key=lambda h: h.time(zone)):
        latest[hand_in.sender.key] = hand_in
    found += [(h.student, text) for h in latest.values() if h.student for text in h.refusals]
    # Without this, a report in the wrong format would be a missing one, and a fail.
    uploads = [(h.student, f) for h in ledger.hand_ins if not h.commit for f in h.files]
    reported = {h.student for h in ledger.hand_ins for f in h.files if f.kind == "report"}
    found += {
        student: f"{file.path} is not a PDF. Put a PDF of it in their submitted folder, and collect"
        for student, file in uploads
        if "report" in required
        if student and student not in reported and _WORD_PROCESSOR.search(file.path)
    }.items()
    problems = (Problem(ticket(f"{student} {text}"), student, text) for student, text in found)
    return [problem for problem in problems if problem.ticket not in ledger.dismissed]
