"""Splitting a download or a folder into what each sender delivered."""

import io
import re
from collections import Counter
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta
from pathlib import Path

from a4kit.assignment import Assignment, assignments
from a4kit.errors import A4Error
from a4kit.files import digest, is_clutter
from a4kit.runner.submission.provided import is_course_file
from grading.collecting import entries as reading
from grading.collecting.entries import Entry, Refused, is_zip
from grading.collecting.git import is_bare, is_repository, is_url
from grading.collecting.ledger import FileStore, HandIn, Sender
from grading.collecting.moodle import HEADINGS, STATUS_NOTE, Participant, read_participants
from grading.collecting.parts import named_for
from grading.collecting.platforms import Label, parse_label
from grading.collecting.receipts import TIMESTAMP, Clock, Stamp
from grading.collecting.repositories import Remote
from grading.collecting.sorting import Sorter
from grading.gradebook.timestamps import parse_timestamp
from grading.tables import read_table


@dataclass
class Delivery:
    """A hand-in that has not been read yet."""

    sender: Sender
    source: str
    entries: list[Entry]
    label: Label | None = None
    clock: Clock = "file"  # where the entries' own times come from


@dataclass
class Sources:
    """All that one run was given. Opening them all first keeps a typo from costing half a run."""

    assignment: Assignment
    open_files: ExitStack
    encoding: str | None = None  # of a worksheet
    remarks: list[str] = field(default_factory=list)
    deliveries: list[Delivery] = field(default_factory=list)
    remotes: list[Remote] = field(default_factory=list)
    worksheet: dict[str, Participant] = field(default_factory=dict)
    _clones: dict[str, Sender] = field(default_factory=dict)  # of the present source, by folder

    def add(self, source: str) -> None:
        if is_url(source):
            self.remotes.append(Remote.at(source))
            return
        path = Path(source).expanduser().resolve()
        self._clones.clear()
        n_deliveries, n_remotes = len(self.deliveries), len(self.remotes)
        try:
            if path.is_dir():
                self._add_folder(path)
            elif path.suffix.lower() in (".csv", ".xlsx"):
                table = read_table(path, HEADINGS, self.encoding)
                self.worksheet |= read_participants(table)
                self.remarks += table.remarks
                return
            elif is_zip(path.name):
                self._add_zip(reading.file_entry(path, path.name), path)
            else:
                self._split([reading.file_entry(path, path.name)], "file")
        except OSError as error:
            raise A4Error(f"Cannot read {error.filename or source}: {error.strerror}.") from None
        except Refused as reason:
            raise A4Error(f"{path.name} was refused: {reason}. Nothing was collected.") from None
        if len(self.remotes) == n_remotes:
            self._check(source, self.deliveries[n_deliveries:])

    def _check(self, source: str, deliveries: list[Delivery]) -> None:
        if not deliveries:
            raise A4Error(f"{source} holds no files.")
        # The other assignment's download would replace every report that is just report.pdf.
        votes = Counter(name for delivery in deliveries for name in _assignments_in(delivery))
        for name, count in votes.items():
            is_one_slip = count == 1 < len(deliveries)
            if (
                count > max(4 * votes[self.assignment.name], len(deliveries) / 4)
                and not is_one_slip
            ):
                raise A4Error(
                    f"By the names of its files, {source} is for {name}, not for "
                    f"{self.assignment.name}. Nothing was collected."
                )

    def _add_folder(self, folder: Path) -> None:
        if is_repository(folder) or self._is_one_students(folder):
            self._split(self._subfolder(folder), "file")
            return
        entries = []
        for path in sorted(folder.iterdir()):
            if is_clutter(path.name):
                continue
            entry = reading.file_entry(path, path.name)
            if path.is_dir() and not path.is_symlink():
                entries += self._subfolder(path)
            elif not (is_zip(path.name) and self._add_download(entry, path)):
                entries.append(entry)
        self._split(entries, "file")

    def _subfolder(self, folder: Path) -> list[Entry]:
        # A working clone is read twice: its commits give the times, its files may be newer.
        if is_repository(folder) and not parse_label(folder.name):
            self.remotes.append(Remote.at(str(folder)))
            self._clones[reading.safe_path(folder.name)] = self.remotes[-1].sender
        if is_bare(folder):
            return []
        name = reading.safe_path(folder.name)
        return [replace(e, path=f"{name}/{e.path}") for e in reading.folder_entries(folder)]

    def _is_one_students(self, folder: Path) -> bool:
        inside = [path for path in folder.iterdir() if not is_clutter(path.name)]
        paths = [f"{path.name}/" if path.is_dir() else path.name for path in inside]
        module = f"a4/{self.assignment.module}.py"
        return (folder / module).exists() or self._is_one_hand_in(folder.name, paths)

    def _is_one_hand_in(self, name: str, paths: list[str]) -> bool:
        """Whether these are one student's files, rather than those of a class."""
        graded = {f"{self.assignment.stem}.py".lower(), f"{self.assignment.module}.py"}
        flat = not any("/" in path for path in paths)
        reports = sum(path.lower().endswith(".pdf") for path in paths)
        single = flat and reports <= 1 and not graded.isdisjoint(map(str.lower, paths))
        numbered = bool(re.fullmatch(r"s\d{4,}(\.zip)?", name, re.IGNORECASE))
        return single or numbered or f"a4/{self.assignment.module}.py" in paths

    def _members(self, archive: Entry, path: Path | None) -> list[Entry]:
        if archive.obstacle:
            raise Refused(archive.obstacle)
        file = (
            self.open_files.enter_context(path.open("rb")) if path else io.BytesIO(archive.read())
        )
        return reading.zip_entries(file, max(reading.MAX_HAND_IN, reading.MAX_RATIO * archive.size))

    def _add_download(self, archive: Entry, path: Path | None = None) -> bool:
        """Split `archive` if it is a platform's download, and not one student's zip."""
        with ExitStack() as opened, suppress(Refused):  # a student's zip is refused later
            trial = Sources(self.assignment, opened)
            members = [] if _find_label(archive) else trial._members(archive, path)
            if members and all(_find_label(e) or e.name == "index.html" for e in members):
                self.open_files.enter_context(opened.pop_all())
                self._split(members, "download")
                return True
        return False

    def _add_zip(self, archive: Entry, path: Path) -> None:
        members = self._members(archive, path)
        if _find_label(archive) or self._is_one_hand_in(archive.name, [e.path for e in members]):
            self._split([archive], "file")
            return
        rest = [e for e in members if not (is_zip(e.path) and self._add_download(e))]
        self._split(self._unwrapped(rest), "download")

    def _unwrapped(self, entries: list[Entry]) -> list[Entry]:
        """Without the one folder that zipping a class's folder puts around the students'."""
        tops = {entry.path.partition("/")[0] for entry in entries}
        inner = [replace(entry, path=entry.path.partition("/")[2]) for entry in entries]
        paths = [entry.path for entry in inner]
        if len(tops) != 1 or not all(paths) or self._is_one_hand_in(tops.pop(), paths):
            return entries
        folders = {path.partition("/")[0] for path in paths if "/" in path or is_zip(path)}
        several = len(folders - assignments().keys()) > 1
        return inner if several and not any(map(_find_label, entries)) else entries

    def _split(self, entries: list[Entry], clock: Clock) -> None:
        groups: dict[str, Delivery] = {}
        labelled = [(entry, _find_label(entry)) for entry in entries]
        download = any(found for _, found in labelled)
        for entry, found in labelled:
            if found:
                label, path = found
                account = label.account
                sender = Sender(
                    f"{account.platform} {account.user}",
                    account.name,
                    account.platform,
                    account.user,
                )
                delivery = Delivery(sender, account.folder, [], label, "download")
            elif download and entry.name == "index.html":
                continue  # Brightspace's table of contents
            else:
                top, _, path = entry.path.partition("/")
                name, path = (top, path) if path else (_stem(top), top)
                # A stray file is known by its content: next week's report.pdf is someone else's.
                stray = "" if "/" in entry.path or is_zip(top) else _fingerprint(entry)
                sender = Sender(f"{self.assignment.name} {top} {stray}", name, "file" * bool(stray))
                delivery = Delivery(self._clones.get(top, sender), top, [], clock=clock)
            groups.setdefault(delivery.source, delivery).entries.append(replace(entry, path=path))
        self.deliveries += groups.values()

    def read(self, delivery: Delivery, store: FileStore, now: datetime) -> HandIn:
        label = delivery.label
        hand_in = HandIn(delivery.sender, delivery.source, account=label.account if label else None)
        serial, late = (label.serial, label.marked_late) if label else (0, None)
        if delivery.sender.platform == "moodle":
            serial = int(_latest(delivery).replace(tzinfo=UTC).timestamp())
        exact, is_unreadable = None, False
        try:
            exact = self._exact_time(delivery, hand_in, now)
        except ValueError as error:
            hand_in.notes.append(f"cannot read the time in {error}")
            is_unreadable = True

        def stamp(entry: Entry) -> Stamp:
            by_then = Stamp(entry.time, delivery.clock, now, marked_late=late)
            return exact or replace(by_then, is_unreadable=is_unreadable)

        Sorter(hand_in, self.assignment, store, stamp, serial).sort(delivery.entries)
        return hand_in

    def _exact_time(self, delivery: Delivery, hand_in: HandIn, now: datetime) -> Stamp | None:
        """None if no time is given. For one that cannot be read, a ValueError says where it is."""
        sender, label = delivery.sender, delivery.label
        if label and label.time:
            return Stamp(label.time, "platform", now)
        if sender.platform == "brightspace":
            raise ValueError(repr(delivery.source))
        if sender.platform == "moodle" and self.worksheet:
            row = self.worksheet.get(sender.user)
            if row is None or row.handed_in is None:
                raise ValueError("Moodle's worksheet")
            if row.odd_status:
                hand_in.notes.append(f"{STATUS_NOTE} {row.odd_status!r}.")
            if row.handed_in <= _latest(delivery) + timedelta(days=1):  # in an unknown zone
                return Stamp(row.handed_in, "platform", now)
            hand_in.refusals.append("Moodle has newer work than this download")
        ours = (TIMESTAMP, f"{self.assignment.name}/{TIMESTAMP}")
        for entry in () if label else delivery.entries:
            if entry.path in ours:
                try:
                    time = parse_timestamp(entry.read()[:100].decode(errors="replace"))
                except (Refused, ValueError):
                    raise ValueError(entry.path) from None
                delivery.entries.remove(entry)
                return Stamp(time, "timestamp", now)
        return None


def _assignments_in(delivery: Delivery) -> set[str]:
    work = (e.path for e in delivery.entries if e.path.lower().endswith((".pdf", ".py")))
    return {name for path in work if not is_course_file(path) for name in named_for(path)}


def _find_label(entry: Entry) -> tuple[Label, str] | None:
    """The outermost name in the path that a platform wrote, and the student's path within."""
    parts = entry.path.split("/")
    for at, part in enumerate(parts):
        label = parse_label(part)
        # Canvas gives a flat submissions.zip. Elsewhere, notes_2023_5_1.pdf is a student's own.
        flat = len(parts) == 1 or (len(parts) == 2 == at + 1 and "submissions" in parts[0].lower())
        if label and (label.account.platform != "canvas" or flat):
            inner = reading.safe_path("/".join([label.file, *parts[at + 1 :]]))
            return label, inner or part
    return None


def _latest(delivery: Delivery) -> datetime:
    return max(entry.time for entry in delivery.entries).replace(tzinfo=None)


def _stem(name: str) -> str:
    return name.partition(".")[0] if not is_zip(name) else name[: -len(".zip")]


def _fingerprint(entry: Entry) -> str:
    try:
        return digest(entry.read())
    except Refused:
        return "unread"
