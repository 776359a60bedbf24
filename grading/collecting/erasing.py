"""`a4-grade forget`. Each step can be repeated, so running it again finishes after a kill."""

import re
import shutil
import tomllib
from dataclasses import dataclass, field
from pathlib import Path

from a4kit.errors import A4Error
from a4kit.text import decode
from grading.collecting.forgotten import Forgotten
from grading.collecting.ledger import FileStore, Ledger, Sender, collected_assignments, drop_owner
from grading.collecting.traces import holds_mention, mentions_of
from grading.course import Course
from grading.files import write_atomically
from grading.gradebook.database import connect
from grading.gradebook.erasure import digests_in_use, drop_free_pages, erase
from grading.gradebook.outputs import outputs
from grading.gradebook.students import load_class
from grading.settings import FILE_NAME
from grading.students import Matcher, Student

_BY_STUDENT = ("submitted", "autograded", "feedback")


@dataclass
class Erased:
    kept: list[str] = field(default_factory=list)  # their teams' work
    deleted: list[Path] = field(default_factory=list)  # exports and the like
    unreached: list[Path] = field(default_factory=list)


class Eraser:
    """Use it while holding collect's lock."""

    def __init__(self, course: Course, typed: str) -> None:
        self._course, listed = course, load_class(course)
        everyone = (
            {id_: Student(id_) for id_ in listed.in_gradebook} | listed.known | listed.removed
        )
        matcher, self._everyone = Matcher(everyone.values()), list(everyone.values())
        self._forgotten = Forgotten(course, listed.roster.values())
        is_again = self._forgotten.has_id(typed) and not matcher.by_id(typed)
        self.student = Student(typed) if is_again else matcher.one(typed)
        self._is_again, self._matcher = is_again, Matcher([self.student])
        self._forgotten = Forgotten(
            course, (s for s in listed.roster.values() if s != self.student)
        )
        self._stand_in = f"forgotten{len(self._forgotten) + 1}"

    def run(self) -> Erased:
        course, id_, erased = self._course, self.student.id, Erased()
        settings = self._settings_without_them()
        with connect(course, write=True) as db:
            ledgers = {name: Ledger.load(db, name) for name in collected_assignments(db)}
            own = [h for each in ledgers.values() for h in each.hand_ins if h.owners == [id_]]
            if not self._is_again:
                self._forgotten.add(db, self.student, (h.sender for h in own))
            names = {h.sender.name for h in own if h.sender.user and not h.teammates}
            mentions = mentions_of(self.student, self._everyone, names)
            written = outputs(course, db)
            senders: set[str] = set()
            for name, ledger in ledgers.items():
                shared = [h for h in ledger.hand_ins if id_ in h.holders and h.holders != [id_]]
                mates = sorted({mate for h in shared for mate in h.holders} - {id_})
                erased.kept += [f"{name}, with {', '.join(mates)}"] * bool(mates)
                gone = self._take_out_of(ledger)
                senders |= {sender.key for sender in gone}
                ledger.save(db, name)
                for sender in gone:
                    _remove(course.root / "unmatched" / name / sender.ticket)
            drop_owner(db, id_)
            senders -= {h.sender.key for each in ledgers.values() for h in each.hand_ins}
            erase(db, id_, senders, lambda text: mentions.sub(self._stand_in, text))
            in_use = digests_in_use(db)
            self._clear_folders(mentions)
            write_atomically(course.root / FILE_NAME, settings)
        for path in FileStore(course.file_store).folder.glob("*"):
            if path.name not in in_use:
                _remove(path)
        drop_free_pages(course)
        inside = (path for path in course.root.rglob("*") if path != course.database)
        for path in sorted({*inside, *written}):
            if mentions.search(path.name) or holds_mention(path, mentions):
                is_ours = written.get(path) and path.is_relative_to(course.root)
                (erased.deleted if is_ours else erased.unreached).append(path)
        for path in erased.deleted:
            path.unlink()
        return erased

    def _take_out_of(self, ledger: Ledger) -> list[Sender]:
        """Returns the senders of the hand-ins that go."""
        id_, kept, gone = self.student.id, [], []
        for each in ledger.hand_ins:
            is_stray = not each.owners and self._forgotten.has_sent(each.sender, each.names)
            if is_stray or each.holders == [id_]:
                gone.append(each.sender)
                continue
            if id_ in each.holders:
                each.owners = [owner for owner in each.owners if owner != id_] or each.teammates
                each.teammates = [m for m in each.teammates if m != id_ and m not in each.owners]
            kept.append(each)
        ledger.hand_ins = kept
        numbers = {sender.user for sender in gone if sender.platform == "moodle"}
        ledger.participants = {
            number: row
            for number, row in ledger.participants.items()
            if number not in numbers and not self._forgotten.has_id(row.email)
        }
        return gone

    def _settings_without_them(self) -> bytes:
        """Without their lines, and without their place in a list."""
        old = (self._course.root / FILE_NAME).read_bytes()

        def drop(found: re.Match[str]) -> str:
            return "" if self._matcher.by_id(found["id"].strip("\"'")) else found[0]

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

    def _clear_folders(self, mentions: re.Pattern[str]) -> None:
        root, id_ = self._course.root, self.student.id
        theirs = [root / shelf / id_ for shelf in _BY_STUDENT]
        theirs += [folder / id_ for folder in root.glob("unused/*")]
        for path in (*theirs, *(p for p in self._course.state.glob("*") if p.suffix != ".lock")):
            _remove(path)
        # A team's files get the names that the gradebook now has for them.
        paths = (p for shelf in (*_BY_STUDENT, "unused") for p in root.glob(f"{shelf}/*/*/**/*"))
        for path in sorted(paths, reverse=True):
            is_generated = path.relative_to(root).parts[0] in ("autograded", "feedback")
            if is_generated and holds_mention(path, mentions):
                write_atomically(
                    path, mentions.sub(self._stand_in, decode(path.read_bytes())).encode()
                )
            if mentions.search(path.name):
                path.replace(path.with_name(mentions.sub(self._stand_in, path.name)))


def _remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)
