"""A question's rubric. The lesson's master seeds it, and from then on markers change it here."""

from collections.abc import Iterable
from dataclasses import replace

from grading.gradebook.database import Connection
from grading.gradebook.kinds import ITEMS, Item


def load_rubric(db: Connection, assignment: str, question: str) -> list[Item]:
    items = (i for key, i in ITEMS.load(db, assignment).items() if key.startswith(f"{question}/"))
    return sorted(items, key=lambda item: item.id)


def seed_rubric(db: Connection, assignment: str, question: str, items: Iterable[Item]) -> None:
    for item in () if ITEMS.history(db, assignment, [question]) else items:
        add_item(db, assignment, question, item)


def add_item(db: Connection, assignment: str, question: str, item: Item) -> None:
    """Its id is one that no item of the course has ever had."""
    keys = db.execute("SELECT key FROM a4_fact WHERE kind = ?", (ITEMS.name,))
    id_ = 1 + max((int(key.partition("/")[2]) for (key,) in keys), default=0)
    ITEMS.add(db, assignment, {f"{question}/{id_}": replace(item, id=id_)})
