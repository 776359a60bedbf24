"""`a4-grade forget`. It deletes by key, and lists what it may not touch. It can be repeated."""

import re
import shutil
import tomllib
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from itertools import product
from pathlib import Path
from typing import TypeVar

from msgspec.structs import replace

from a4kit.assignment import assignments
from a4kit.basics.text import decode
from a4kit.errors import A4Error
from grading.collecting.forgotten import Forgotten, without_names
from grading.collecting.traces import holds_mention, mentions_of
from grading.course import Course
from grading.files import write_atomically
from grading.gradebook import kinds
from grading.gradebook.database import Connection, connect, drop_free_pages
from grading.gradebook.facts import COURSE_WIDE, FactKind, assignments_with_facts, digests_in_use
from grading.gradebook.kinds import FORMER_MEMBER, Match, Sender
from grading.gradebook.outputs import outputs
from grading.gradebook.shown import MarkBook, Shown
from grading.gradebook.students import drop_rows, load_class
from grading.ledger.intake import hand_sender
from grading.ledger.owners import Ownership
from grading.ledger.rebuild import load_standings, open_ledger
from grading.settings import FILE_NAME
from grading.students import Matcher, Student

T = TypeVar("T")


@dataclass
class Erased:
    kept: list[str] = field(default_factory=list)  # their teams' work
    deleted: list[Path] = field(default_factory=list)  # exports and the like
    comments: list[str] = field(default_factory=list)  # on others' work, that may name them
    unreached: list[Path] = field(default_factory=list)


class Eraser:
    def __init__(self, course: Course, typed: str) -> None:
        self._course, self._erased = course, Erased()
        self._take_in()
        with connect(course) as db:
            listed = load_class(db)
            is_again = Forgotten(course, db, ()).has_id(typed) and not listed.matcher.by_id(typed)
            self.student = Student(typed) if is_again else listed.matcher.one(typed)
            self._others = [
                s for s in (listed.known | listed.removed).values() if s != self.student
            ]
            self._forgotten, self._is_again = Forgotten(course, db, self._others), is_again
            self._forgotten.learn(self.student, ())

    def _take_in(self) -> None:
        for assignment in assignments().values():
            load_standings(self._course, assignment)

    def run(self) -> Erased:
        """Hold both of the course's locks meanwhile."""
        course, id_ = self._course, self.student.id
        self._take_in()
        write_atomically(course.root / FILE_NAME, self._settings_without_them())
        with connect(course, write=True) as db:
            roster, names = load_class(db).roster.keys() - {id_}, assignments_with_facts(db)
            accounts = [sender for name in names for sender in self._erase_work(db, name)]
            if not self._is_again:
                self._forgotten.add(db, self.student, accounts)
            _scrub(db, kinds.OWNERS, COURSE_WIDE, id_, lambda ids: _without(ids, id_) or None)
            for kind, name in product(kinds.ABOUT_STUDENTS, (COURSE_WIDE, *names)):
                kind.erase(db, name, [id_])
            for assignment in assignments().values():
                MarkBook(db, assignment).show(id_, Shown())
            drop_rows(db, roster)
            # Before the commit: a folder that a kill left behind would be taken in again.
            theirs = [
                course.root / shelf / id_ for shelf in ("submitted", "autograded", "feedback")
            ]
            theirs += [folder / id_ for folder in course.root.glob("unused/*")]
            for path in (*theirs, *(p for p in course.state.glob("*") if p.suffix != ".lock")):
                _remove(path)
        self._sweep(mentions_of(self.student, self._others, {s.name for s in accounts if s.user}))
        return self._erased

    def _erase_work(self, db: Connection, name: str) -> list[Sender]:
        """Their own uploads go, and those of their team lose their name. Returns their accounts."""
        id_, senders = self.student.id, kinds.SENDERS.load(db, name)
        matches, teams = kinds.MATCHES.load(db, name), kinds.TEAMS.load(db, name)
        ownership, uploads = Ownership(matches, teams), kinds.UPLOADS.load(db, name)
        if ownership.with_teammates([id_]) != [id_]:
            kinds.HEIRS.add(db, name, {self._forgotten.key_of(id_): teams[id_]})
        if mates := _without(ownership.team_of(id_), id_):
            self._erased.kept.append(f"{name}, with {', '.join(mates)}")
        own = {kinds.sender_of(key) for key in matches if matches[key].owners == (id_,)}
        own |= {key for key, sender in senders.items() if sender.students == (id_,)}
        own |= {hand_sender(id_, name).id} & senders.keys()
        gone = [key for key in matches if ownership.holders[key] == [id_]]
        for key, match in ownership.open.items():
            if self._is_theirs(senders[kinds.sender_of(key)], match.names):
                own.add(kinds.sender_of(key))
                gone.append(key)
                _remove(self._course.root / "unmatched" / name / key[: kinds.TICKET])
        others = {kinds.sender_of(key) for key in matches if id_ not in ownership.holders[key]}
        own |= {
            k for k in senders.keys() - others if senders[k].user and self._is_theirs(senders[k])
        }
        shared = {key: uploads[key] for key in ownership.held.get(id_, ()) if key not in gone}
        gone += (own | {*map(kinds.sender_of, gone)}) - {
            u.sender for k, u in uploads.items() if k not in gone
        }
        for kind in kinds.ABOUT_WORK:
            kind.erase(db, name, gone)
        for key, upload in shared.items():
            heirs = _without(matches[key].owners, id_) or _without(ownership.holders[key], id_)
            source = FORMER_MEMBER.name if upload.sender in own else upload.source
            _rewrite(db, kinds.UPLOADS, name, key, without_names(upload, source))
            _rewrite(db, kinds.MATCHES, name, key, Match(owners=heirs))
            if upload.sender in own:
                _rewrite(db, kinds.SENDERS, name, upload.sender, FORMER_MEMBER)
                _rewrite(db, kinds.FETCHES, name, upload.sender, None)
        self._scrub_lists(db, name)
        numbers = {senders[sender].user for sender in own if senders[sender].platform == "moodle"}
        for number, row in kinds.PARTICIPANTS.load(db, name).items():
            if Matcher([self.student]).by_id(row.email) or (number in numbers and not row.group):
                kinds.PARTICIPANTS.erase(db, name, [number])
        return [senders[sender] for sender in own]

    def _scrub_lists(self, db: Connection, name: str) -> None:
        """Take them out of the lists of students in others' facts."""
        id_ = self.student.id

        def sender(old: Sender) -> Sender:
            return replace(old, students=_without(old.students, id_))

        def match(old: Match) -> Match:
            owners, candidates = _without(old.owners, id_), _without(old.candidates, id_)
            return replace(old, owners=owners, candidates=candidates, reason="")

        _scrub(db, kinds.SENDERS, name, id_, sender)
        _scrub(db, kinds.MATCHES, name, id_, match)

    def _is_theirs(self, sender: Sender, names: Iterable[str] = ()) -> bool:
        return self._forgotten.sender_of(sender, names) == self._forgotten.key_of(self.student.id)

    def _sweep(self, mentions: re.Pattern[str]) -> None:
        """Drop the scores and files that are nobody's any more, and search what is left."""
        course, erased = self._course, self._erased
        for name, assignment in assignments().items():
            with open_ledger(course, assignment) as ledger:
                students = ledger.standings.students
                in_use = {work.key for each in students for work in each.story.works["code"]}
                kinds.SCORES.erase(ledger.db, name, ledger[kinds.SCORES].keys() - in_use)
                for each in students:
                    tasks = (t for t, mark in each.marks.items() if mentions.search(mark.comment))
                    erased.comments += (f"{name}, {each.student.id}, {task}" for task in tasks)
        with connect(course) as db:
            in_use, written = digests_in_use(db), outputs(course, db)
        for path in course.file_store.glob("*"):
            if path.name not in in_use:
                _remove(path)
        drop_free_pages(course)
        for path in sorted({*course.root.rglob("*"), *written} - {course.database}):
            if mentions.search(path.name) or holds_mention(path, mentions):
                is_ours = written.get(path) and path.is_relative_to(course.root)
                (erased.deleted if is_ours else erased.unreached).append(path)
        for path in erased.deleted:
            path.unlink()

    def _settings_without_them(self) -> bytes:
        """Without their lines, and without their place in a list."""
        old = (self._course.root / FILE_NAME).read_bytes()

        def drop(found: re.Match[str]) -> str:
            return "" if Matcher([self.student]).by_id(found["id"].strip("\"'")) else found[0]

        quoted = r"\"[^\"\n]+\"|'[^'\n]+'"
        text = re.sub(
            rf"(?m)^[ \t#]*(?P<id>{quoted}|[\w-]+) *= *[\"']?\d{{4}}.*\n?", drop, decode(old)
        )
        text = re.sub(rf"(?<=[\[,\s])(?P<id>{quoted})(?! *=) *(,|(?=\s*\]))", drop, text)
        try:
            tomllib.loads(text)
        except tomllib.TOMLDecodeError:
            raise A4Error(f"Take {self.student.id} out of {FILE_NAME} yourself first.") from None
        return old if text == decode(old) else text.encode()


def _rewrite(db: Connection, kind: FactKind[T], name: str, key: str, content: T | None) -> None:
    kind.erase(db, name, [key])
    kind.add(db, name, {key: content})


def _scrub(
    db: Connection, kind: FactKind[T], name: str, id_: str, clean: Callable[[T], T | None]
) -> None:
    """Rewrite each fact that has, or ever had, `id_` in a list of students."""
    now = kind.load(db, name)
    for key in kind.keys_naming(db, name, id_):
        _rewrite(db, kind, name, key, clean(now[key]) if key in now else None)


def _without(ids: Iterable[str], id_: str) -> tuple[str, ...]:
    return tuple(each for each in ids if each != id_)


def _remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)
