"""The one table of facts. A fact is only ever added, and the newest under a key is in force."""

import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Generic, NamedTuple, TypeVar

import msgspec

from a4kit.errors import A4Error
from grading.gradebook.database import Connection, user_name

COURSE_WIDE = ""  # in place of an assignment's name

T = TypeVar("T")

_NEWEST = """SELECT key, content FROM a4_fact WHERE id IN (
    SELECT max(id) FROM a4_fact WHERE assignment = :assignment AND kind = :kind {} GROUP BY key
) AND content NOT NULL ORDER BY id"""
_ADD = """INSERT INTO a4_fact (time, author, assignment, kind, key, content)
    SELECT :time, :author, :assignment, :kind, :key, :content WHERE :content IS NOT (
        SELECT content FROM a4_fact WHERE assignment = :assignment AND kind = :kind AND key = :key
        ORDER BY id DESC LIMIT 1
    )"""
# A key is the name of what the fact is about, perhaps with a slash and more.
_ABOUT = "kind = :kind AND (key = :name OR key BETWEEN :name || '/' AND :name || '/\U0010ffff')"


class HistoryLine(NamedTuple):
    """One line of the history."""

    id: int
    time: str
    author: str
    key: str
    content: str | None


@dataclass(frozen=True)
class FactKind(Generic[T]):
    """One kind of fact, with the type of its content."""

    name: str
    shape: type[T]

    def load(self, db: Connection, assignment: str, key: str | None = None) -> dict[str, T]:
        """Those in force, the oldest first, or only the one under `key`."""
        query = _NEWEST.format("" if key is None else "AND key = :key")
        rows = db.execute(query, {"assignment": assignment, "kind": self.name, "key": key})
        decoder = msgspec.json.Decoder(self.shape)
        try:
            return {key: decoder.decode(content) for key, content in rows}
        except msgspec.DecodeError as error:
            raise A4Error(f"The gradebook is damaged ({error}). Restore a backup.") from None

    def add(
        self, db: Connection, assignment: str, facts: Mapping[str, T | None], time: str = ""
    ) -> None:
        """Add those that are news. None withdraws what is under that key."""
        row = {"assignment": assignment, "kind": self.name, "author": db.author or user_name()}
        row["time"] = time or f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%S.%fZ}"
        db.executemany(_ADD, (row | {"key": k, "content": _encoded(v)} for k, v in facts.items()))

    def history(self, db: Connection, assignment: str, names: Iterable[str]) -> list[HistoryLine]:
        query = (
            f"SELECT id, time, author, key, content FROM a4_fact WHERE assignment = :a AND {_ABOUT}"
        )
        asked = ({"a": assignment, "kind": self.name, "name": name} for name in names)
        return sorted(HistoryLine(*row) for each in asked for row in db.execute(query, each))

    def keys_naming(self, db: Connection, assignment: str, text: str) -> set[str]:
        query = "SELECT key FROM a4_fact WHERE assignment = ? AND kind = ? AND instr(content, ?)"
        return {key for (key,) in db.execute(query, (assignment, self.name, _encoded(text)))}

    def erase(self, db: Connection, assignment: str, names: Collection[str]) -> None:
        """Delete all that was ever stored about `names`. Only `forget` does."""
        rows = ({"a": assignment, "kind": self.name, "name": name} for name in names)
        db.executemany(f"DELETE FROM a4_fact WHERE assignment = :a AND {_ABOUT}", rows)


def assignments_with_facts(db: Connection) -> list[str]:
    rows = db.execute("SELECT DISTINCT assignment FROM a4_fact WHERE assignment != ''")
    return [name for (name,) in rows]


def digests_in_use(db: Connection) -> set[str]:
    rows = db.execute("SELECT content FROM a4_fact UNION ALL SELECT content FROM a4_shown")
    return {digest for (text,) in rows for digest in re.findall(r"[0-9a-f]{64}", text or "")}


def _encoded(content: object) -> str | None:
    return None if content is None else msgspec.json.encode(content).decode()
