"""Recognising an erased student by keyed hashes, so that a later collect leaves them out."""

import hmac
import re
from collections.abc import Iterable

from grading.collecting.ledger import Sender
from grading.course import Course
from grading.gradebook.database import Connection
from grading.gradebook.documents import COURSE_WIDE, Documents
from grading.students import Matcher, Student, name_words, student_key

_HASHES = Documents("forgotten", list[str])  # of the other clues, by that of the student's id


class Forgotten:
    """Someone who has been entered in the class list again is not forgotten any more."""

    def __init__(self, course: Course, roster: Iterable[Student]) -> None:
        self._course, self._stored = course, _HASHES.read(course, COURSE_WIDE)
        self._secret = course.secret if self._stored else b""
        students = list(roster) if self._stored else []
        self._present, back = Matcher(students), {self._id(student.id) for student in students}
        self._hashes = {
            h for key, own in self._stored.items() if key not in back for h in (key, *own)
        }

    def __len__(self) -> int:
        return len(self._stored)

    def add(self, db: Connection, student: Student, senders: Iterable[Sender]) -> None:
        self._secret = self._course.secret
        aliases = filter(None, (student.username, student.handle, student.email))
        clues = {*map(self._id, aliases), *(self._hash(s.key) for s in senders if s.user)}
        clues.update([self._name(student.name)] if student.name else ())
        _HASHES.put(db, COURSE_WIDE, {self._id(student.id): sorted(clues)})
        self._hashes |= {self._id(student.id), *clues}

    def has_id(self, text: str) -> bool:
        return bool(self._hashes and text) and self._id(text) in self._hashes

    def has_sent(self, sender: Sender, paths: Iterable[str] = ()) -> bool:
        """By their account, or by clues that point to them and to nobody in the class."""
        if not self._hashes or sender.student:
            return False
        if self._hash(sender.key) in self._hashes:
            return True
        words = [sender.name, *re.findall(r"[^\W_]+", " ".join([sender.name, *paths]))]
        if any(map(self._present.by_id, words)) or self._present.by_name(sender.name):
            return False
        return any(map(self.has_id, words)) or self._name(sender.name) in self._hashes

    def _id(self, text: str) -> str:
        return self._hash(f"id {student_key(text)}")

    def _name(self, name: str) -> str:
        """In any order of its words, also run together."""
        return self._hash(f"name {''.join(sorted(''.join(name_words(name))))}")

    def _hash(self, clue: str) -> str:
        return hmac.digest(self._secret, clue.encode(errors="replace"), "sha256").hex()[:32]
