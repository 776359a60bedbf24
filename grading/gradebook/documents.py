"""Facts that nbgrader has no table for, each stored as JSON under an assignment and a key."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Generic, TypeVar

import msgspec

from a4kit.errors import A4Error
from grading.course import Course
from grading.gradebook.database import Connection, connect

COURSE_WIDE = ""  # in place of an assignment's name

T = TypeVar("T")


@dataclass(frozen=True)
class Documents(Generic[T]):
    """One of `layout.DOCUMENTS`, with the type of its documents."""

    name: str
    shape: type[T]

    def load(self, db: Connection, assignment: str, key: str | None = None) -> dict[str, T]:
        """All, in the order in which they were first stored, or only the one under `key`."""
        chosen = "" if key is None else "AND key = :key"
        rows = db.execute(
            f"SELECT key, content FROM a4_{self.name} WHERE assignment = :assignment {chosen} "
            "ORDER BY rowid",
            {"assignment": assignment, "key": key},
        )
        decoder = msgspec.json.Decoder(self.shape)
        try:
            return {key: decoder.decode(content) for key, content in rows}
        except msgspec.DecodeError as error:
            raise A4Error(f"The gradebook is damaged ({error}). Restore a backup.") from None

    def assignments(self, db: Connection) -> set[str]:
        return {name for (name,) in db.execute(f"SELECT DISTINCT assignment FROM a4_{self.name}")}

    def read(self, course: Course, assignment: str) -> dict[str, T]:
        with connect(course) as db:
            return self.load(db, assignment)

    def put(self, db: Connection, assignment: str, documents: Mapping[str, T]) -> None:
        db.executemany(
            f"INSERT INTO a4_{self.name} VALUES (?, ?, ?) ON CONFLICT (assignment, key) "
            "DO UPDATE SET content = excluded.content WHERE content != excluded.content",
            (
                (assignment, key, msgspec.json.encode(document, order="deterministic").decode())
                for key, document in documents.items()
            ),
        )

    def replace(self, db: Connection, assignment: str, documents: Mapping[str, T]) -> None:
        """Put these, and delete all others."""
        self.put(db, assignment, documents)
        table = f"FROM a4_{self.name} WHERE assignment = ?"
        gone = {key for (key,) in db.execute(f"SELECT key {table}", (assignment,))} - {*documents}
        db.executemany(f"DELETE {table} AND key = ?", ((assignment, key) for key in gone))
