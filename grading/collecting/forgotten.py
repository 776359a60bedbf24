"""Recognising an erased student by keyed hashes, so that a later collect leaves them out."""

import hmac
import re
from collections.abc import Iterable
from functools import cached_property

from msgspec.structs import replace

from grading.course import Course
from grading.gradebook.database import Connection
from grading.gradebook.facts import COURSE_WIDE
from grading.gradebook.kinds import FORGOTTEN, FORMER_MEMBER, Sender
from grading.rules.facts import Upload
from grading.students import Matcher, Student, name_words, student_key


def without_names(upload: Upload, source: str = FORMER_MEMBER.name) -> Upload:
    """An erased student's upload, as their team keeps it. Code needs its names to run."""
    files = (replace(f, path="report.pdf") if f.kind == "report" else f for f in upload.files)
    return replace(upload, source=source, files=tuple(files), notes=())


class Forgotten:
    """Someone who has been entered in the class list again is not forgotten any more."""

    def __init__(self, course: Course, db: Connection, roster: Iterable[Student]) -> None:
        stored = FORGOTTEN.load(db, COURSE_WIDE)  # the other clues' hashes, by that of the id
        self._course, self._secret = course, course.secret if stored else b""
        self._roster = list(roster)
        back = {self.key_of(student.id) for student in self._roster if stored}
        self._keys = {h: key for key, own in stored.items() if key not in back for h in (key, *own)}

    @cached_property
    def _present(self) -> Matcher:
        return Matcher(self._roster)

    def learn(self, student: Student, senders: Iterable[Sender]) -> list[str]:
        """Recognise them from now on. Returns the hashes of the clues."""
        self._secret = self._course.secret
        aliases = filter(None, (student.username, student.handle, student.email))
        clues = {*map(self.key_of, aliases), *(self._hash(s.address) for s in senders if s.user)}
        clues.update([self._name(student.name)] if student.name else ())
        self._keys |= dict.fromkeys([self.key_of(student.id), *clues], self.key_of(student.id))
        return sorted(clues)

    def add(self, db: Connection, student: Student, senders: Iterable[Sender]) -> None:
        FORGOTTEN.add(db, COURSE_WIDE, {self.key_of(student.id): self.learn(student, senders)})

    def has_id(self, text: str) -> bool:
        return bool(self._keys and text) and self.key_of(text) in self._keys

    def has_name(self, name: str) -> bool:
        return bool(self._keys) and self._name(name) in self._keys

    def sender_of(self, sender: Sender, paths: Iterable[str] = ()) -> str | None:
        """The key of the erased student whose account it is, or to whom alone the clues point."""
        if not self._keys or sender.students:
            return None
        if key := self._keys.get(self._hash(sender.address)):
            return key
        words = [sender.name, *re.findall(r"[^\W_]+", " ".join([sender.name, *paths]))]
        if self._present.by_name(sender.name):
            return None
        if key := self._keys.get(self._name(sender.name)):
            return key
        keys = (self._keys.get(self.key_of(word)) for word in words)
        return None if any(map(self._present.by_id, words)) else next(filter(None, keys), None)

    def key_of(self, text: str) -> str:
        return self._hash(f"id {student_key(text)}")

    def _name(self, name: str) -> str:
        """In any order of its words, also run together."""
        return self._hash(f"name {''.join(sorted(''.join(name_words(name))))}")

    def _hash(self, clue: str) -> str:
        return hmac.digest(self._secret, clue.encode(errors="replace"), "sha256").hex()[:32]
