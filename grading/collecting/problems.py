"""Work that may exist and was not collected. Export gives no grade while a case is open."""

import re
from dataclasses import dataclass
from datetime import tzinfo

from grading.collecting.ledger import HandIn, Ledger, ticket

_DOCUMENT = re.compile(r"\.(pdf|docx?|odt|pages|rtf)$", re.IGNORECASE)


@dataclass(frozen=True)
class Problem:
    """Why a student may have work that was not collected."""

    ticket: str
    student: str  # empty for a repository that belongs to nobody known
    text: str


def open_problems(
    ledger: Ledger, zone: tzinfo | None, required: list[str], others: list[tuple[str, str]]
) -> list[Problem]:
    """`others` are more of them, each as a student and a text."""
    found = [*ledger.unreachable.items(), *others]
    for student, text in ledger.unreachable.items():  # it may hold the whole team's work
        found += [
            (id_, text) for id_, team in ledger.teams.items() if team == ledger.teams.get(student)
        ]
    # A refusal stands until the same sender hands in something newer.
    latest: dict[tuple[str, bool], HandIn] = {}
    for hand_in in sorted(ledger.hand_ins, key=lambda h: (not h.is_past, h.time(zone))):
        latest[hand_in.sender.key, bool(hand_in.commit)] = hand_in
    found += [(owner, text) for h in latest.values() for owner in h.holders for text in h.refusals]
    # Without this, a report in the wrong format or with a wrong name would be a missing one.
    files = [(owner, h, f) for h in ledger.hand_ins for owner in h.holders for f in h.files]
    reported = {owner for owner, _, file in files if file.kind == "report"}
    found += {
        owner: _why_no_report(file.path)
        for owner, hand_in, file in files
        if "report" in required and owner not in reported
        if not hand_in.commit and _DOCUMENT.search(file.path)
    }.items()
    problems = (Problem(ticket(f"{who} {text}"), who, text) for who, text in dict.fromkeys(found))
    return [problem for problem in problems if problem.ticket not in ledger.dismissed]


def _why_no_report(path: str) -> str:
    if path.lower().endswith(".pdf"):
        return (
            f"{path} is empty, or named for another assignment. If it is this report, put it in "
            "their submitted folder as report.pdf, and collect"
        )
    return f"{path} is not a PDF. Put a PDF of it in their submitted folder, and collect"
