"""Who has which answer open, so that markers on one question get different students."""

import time
from dataclasses import dataclass

from grading.gradebook.database import Connection

CLAIM_SECONDS = 600


@dataclass(frozen=True)
class Claim:
    marker: str
    is_open: bool  # on their screen, rather than kept for them as the next one


def load_claims(db: Connection) -> dict[str, Claim]:
    query = "SELECT answer, marker, is_open FROM a4_claim WHERE until > ?"
    rows = db.execute(query, (time.time(),))
    return {answer: Claim(marker, bool(is_open)) for answer, marker, is_open in rows}


def set_claims(db: Connection, marker: str, is_open: dict[str, bool]) -> None:
    """Give `marker` these answers, in place of any that they had."""
    db.execute("DELETE FROM a4_claim WHERE marker = ?", (marker,))
    until = time.time() + CLAIM_SECONDS
    rows = [(answer, marker, state, until) for answer, state in is_open.items()]
    db.executemany("INSERT OR REPLACE INTO a4_claim VALUES (?, ?, ?, ?)", rows)
