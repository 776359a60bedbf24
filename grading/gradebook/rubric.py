"""A question's rubric. The lesson's master seeds it, and from then on markers change it here."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import msgspec

from a4kit.assignment import Assignment, Question
from grading.gradebook.database import Connection
from grading.gradebook.marks import OTHER_MARKS, Mark, MarkBook


@dataclass(frozen=True)
class Item:
    points: float
    text: str  # for markers
    sentence: str = ""  # for students
    is_criterion: bool = False  # part of a full answer, so feedback also says when it is lacking
    id: int = 0


@dataclass(frozen=True)
class Move:
    """What a change to an item did to a mark that has it."""

    student: str
    before: Mark
    after: Mark
    set_aside: str = ""  # its key, if it is one of OTHER_MARKS


class Rubric:
    """Works within the transaction `db`."""

    def __init__(self, db: Connection, assignment: Assignment, question: Question) -> None:
        self._db, self._assignment, self._question = db, assignment, question
        self._load()

    def _load(self) -> None:
        rows = self._db.execute(
            "SELECT id, content FROM a4_item WHERE assignment = ? AND question = ? ORDER BY id",
            (self._assignment.name, self._question.name),
        ).fetchall()
        self._is_seeded = bool(rows)
        self.items = [
            replace(msgspec.json.decode(content, type=Item), id=id_)
            for id_, content in rows
            if content
        ]

    def seed(self, items: Iterable[Item]) -> None:
        for item in () if self._is_seeded else items:
            self.add(item)

    def add(self, item: Item) -> None:
        self._db.execute(
            "INSERT INTO a4_item (assignment, question, content) VALUES (?, ?, ?)",
            (self._assignment.name, self._question.name, _encoded(item)),
        )
        self._load()

    def scored(self, mark: Mark) -> Mark:
        """`mark` under today's items. A score that was typed stays."""
        applied = [item for item in self.items if item.id in mark.items]
        mark = replace(mark, items=tuple(item.id for item in applied))
        total = min(max(sum(item.points for item in applied), 0), self._question.points)
        return replace(mark, manual=round(float(total), 6)) if mark.is_summed else mark

    def change(self, id_: int, item: Item | None) -> list[Move]:
        """Replace or remove an item, in every mark that has it."""
        self._db.execute("UPDATE a4_item SET content = ? WHERE id = ?", (_encoded(item), id_))
        self._load()
        name, moves = self._question.name, []
        book = MarkBook(self._db, self._assignment, cell=name)
        for student, marks in book.students.items():
            if id_ in marks[name].items:
                moves.append(Move(student, marks[name], self.scored(marks[name])))
                book.put(moves[-1].after)
        for key, kept in OTHER_MARKS.load(self._db, self._assignment.name).items():
            if name in kept and id_ in kept[name].items:
                after = self.scored(kept[name])
                moves.append(Move(key.rpartition("/")[0], kept[name], after, key))
                OTHER_MARKS.put(self._db, self._assignment.name, {key: kept | {name: after}})
        return moves


def _encoded(item: Item | None) -> str | None:
    if item is None:
        return None
    return msgspec.json.encode({k: v for k, v in vars(item).items() if k != "id"}).decode()
