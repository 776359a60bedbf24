"""Splitting a download or a folder into what each sender delivered."""

import io
import re
from collections import Counter
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta
from pathlib import Path

from a4kit.assignment import Assignment, assignments
from a4kit.basics.files import digest, is_clutter
from a4kit.errors import A4Error
from a4kit.runner.submission.provided import is_course_file
from grading.gradebook.kinds import Match, Participant, Sender
from grading.gradebook.store import FileStore
from grading.gradebook.timestamps import TIMESTAMP, parse_timestamp
from grading.reading import canvas, moodle
from grading.reading import entries as reading
from grading.reading.entries import Entry, Refused, is_zip
from grading.reading.git import is_bare, is_repository, is_url
from grading.reading.parts import named_for
from grading.reading.platforms import Label, parse_label
from grading.reading.repositories import Remote
from grading.reading.sorting import Sorter
from grading.rules.facts import Upload
from grading.tables import Table, read_table


@dataclass
class Delivery:
    """An upload that has not been read yet."""

    sender: Sender
    entries: list[Entry]
    source: str
    label: Label | None = None


@dataclass
class Sources:
    """All that one run was given. Opening them all first keeps a typo from costing half a run."""

    assignment: Assignment
    open_files: ExitStack
    encoding: str | None = None  # of a table
    remarks: list[str] = field(default_factory=list)
    deliveries: list[Delivery] = field(default_factory=list)
    remotes: list[Remote] = field(default_factory=list)
    tables: list[Table] = field(default_factory=list)  # Moodle's worksheet, Canvas's report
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
                self._add_table(read_table(path, moodle.HEADINGS + canvas.HEADINGS, self.encoding))
                return
            elif is_zip(path.name):
                self._add_zip(reading.file_entry(path, path.name), path)
            else:
                self._split([reading.file_entry(path, path.name)])
        except OSError as error:
            raise A4Error(f"Cannot read {error.filename or source}: {error.strerror}.") from None
        except Refused as reason:
            raise A4Error(f"{path.name} was refused: {reason}. Nothing was collected.") from None
        if len(self.remotes) == n_remotes:
            self._check(source, self.deliveries[n_deliveries:])

    def _add_table(self, table: Table) -> None:
        if not (canvas.is_late_report(table) or moodle.modified_columns(table)):
            raise A4Error(
                f"{table.name} is neither Moodle's grading worksheet nor Canvas's Late Assignments "
                f"report, which has the columns {', '.join(canvas.HEADINGS)}. A class list goes "
                "to `a4-grade roster`."
            )
        self.tables.append(table)
        self.remarks += table.remarks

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
            self._split(self._subfolder(folder))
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
        self._split(entries)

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
            members = [] if _is_labelled(archive) else trial._members(archive, path)
            if members and all(_is_labelled(e) or e.name == "index.html" for e in members):
                self.open_files.enter_context(opened.pop_all())
                self._split(members)
                return True
        return False

    def _add_zip(self, archive: Entry, path: Path) -> None:
        members = self._members(archive, path)
        if _is_labelled(archive) or self._is_one_hand_in(archive.name, [e.path for e in members]):
            self._split([archive])
            return
        rest = [e for e in members if not (is_zip(e.path) and self._add_download(e))]
        self._split(self._unwrapped(rest))

    def _unwrapped(self, entries: list[Entry]) -> list[Entry]:
        """Without the one folder that zipping a class's folder puts around the students'."""
        tops = {entry.path.partition("/")[0] for entry in entries}
        inner = [replace(entry, path=entry.path.partition("/")[2]) for entry in entries]
        paths = [entry.path for entry in inner]
        if len(tops) != 1 or not all(paths) or self._is_one_hand_in(tops.pop(), paths):
            return entries
        folders = {path.partition("/")[0] for path in paths if "/" in path or is_zip(path)}
        several = len(folders - assignments().keys()) > 1
        return inner if several and not any(map(_is_labelled, entries)) else entries

    def _split(self, entries: list[Entry]) -> None:
        groups: dict[str, Delivery] = {}
        labelled = [(entry, *_find_label(entry)) for entry in entries]
        is_download = any(label for _, label, _ in labelled)
        for entry, label, path in sorted(labelled, key=lambda e: e[1].serial if e[1] else 0):
            if label:
                # Moodle's numbers last for one assignment.
                place = (
                    f"moodle {self.assignment.name}"
                    if label.platform == "moodle"
                    else label.platform
                )
                account = label.name, label.platform, label.user, bool(label.file)
                sender = Sender(f"{place} {label.user}", *account)
                # A download of Canvas has one submission for each student, in several entries.
                group = sender.id if label.platform == "canvas" else label.folder
                delivery = groups.setdefault(group, Delivery(sender, [], label.folder))
                delivery.source, delivery.label = label.folder, label
            elif is_download and entry.name == "index.html":
                continue  # Brightspace's table of contents
            else:
                top, _, path = entry.path.partition("/")
                name, path = (top, path) if path else (_stem(top), top)
                # A stray file is known by its content: next week's report.pdf is someone else's.
                stray = "" if "/" in entry.path or is_zip(top) else _fingerprint(entry)
                sender = Sender(
                    f"{self.assignment.name} {top} {stray}", name, "file" if stray else ""
                )
                delivery = groups.setdefault(top, Delivery(self._clones.get(top, sender), [], top))
            delivery.entries.append(replace(entry, path=path))
        self.deliveries += groups.values()


def read_delivery(
    delivery: Delivery, assignment: Assignment, store: FileStore, rows: list[Participant] | None
) -> tuple[Upload, Match]:
    """`rows` are the sender's in Moodle's worksheet, if one came with the download."""
    sender, label, entries = delivery.sender, delivery.label, delivery.entries
    sorter = Sorter(assignment, store, sender.name if sender.user else "")
    ours = () if label else (TIMESTAMP, f"{assignment.name}/{TIMESTAMP}")
    timestamp = next((entry for entry in entries if entry.path in ours), None)
    entries = [entry for entry in entries if entry is not timestamp]
    sorter.sort(canvas.with_own_names(entries) if sender.platform == "canvas" else entries)
    work = [sorter.entries[f.path] for f in sorter.files if f.kind in ("code", "module", "report")]
    latest = max(entry.time for entry in work or delivery.entries)  # it existed by then
    clock, earliest, stated = "file", None, latest
    try:
        if label and label.platform == "brightspace":
            if label.time is None:
                raise ValueError(repr(delivery.source))
            clock, earliest, latest, stated = "platform", label.time, label.time, label.time
        elif rows is not None and sender.platform == "moodle":
            if (time := max(filter(None, (row.handed_in for row in rows)), default=None)) is None:
                raise ValueError("Moodle's worksheet" if rows else "a worksheet with no row for it")
            sorter.notes += {
                f"{moodle.STATUS_NOTE} {r.odd_status!r}." for r in rows if r.odd_status
            }
            if time <= latest.replace(tzinfo=None) + timedelta(days=1):  # in an unknown zone
                clock, earliest, latest = "platform", time, time
            else:
                sorter.problems.append("Moodle has newer work than this download")
        elif timestamp:  # the student may have written it, so the files' dates stand beside it
            clock, earliest = "timestamp", _read_timestamp(timestamp)
            stated = earliest
    except ValueError as error:
        sorter.notes.append(f"cannot read the time in {error}")
        clock = "unreadable"
    times = {"clock": clock, "earliest": earliest, "latest": latest, "stated": stated}
    late, order = (label.marked_late, label.serial) if label else (None, 0)
    return sorter.upload(
        sender, delivery.source, seen=datetime.now(UTC), marked_late=late, order=(order,), **times
    )


def _read_timestamp(entry: Entry) -> datetime:
    try:
        return parse_timestamp(entry.read()[:100].decode(errors="replace"))
    except (Refused, ValueError):
        raise ValueError(entry.path) from None


def _assignments_in(delivery: Delivery) -> set[str]:
    work = (e.path for e in delivery.entries if e.path.lower().endswith((".pdf", ".py")))
    return {name for path in work if not is_course_file(path) for name in named_for(path)}


def _find_label(entry: Entry) -> tuple[Label | None, str]:
    """The outermost name in the path that a platform wrote, and the student's path within."""
    parts = entry.path.split("/")
    for at, part in enumerate(parts):
        label = parse_label(part)
        # Canvas gives a flat submissions.zip. Elsewhere, notes_2023_5_1.pdf is a student's own.
        flat = len(parts) == 1 or (len(parts) == 2 == at + 1 and "submissions" in parts[0].lower())
        if label and (label.platform != "canvas" or flat):
            inner = reading.safe_path("/".join([label.file, *parts[at + 1 :]]))
            return label, inner or part
    return None, entry.path


def _is_labelled(entry: Entry) -> bool:
    return _find_label(entry)[0] is not None


def _stem(name: str) -> str:
    return name.partition(".")[0] if not is_zip(name) else name[: -len(".zip")]


def _fingerprint(entry: Entry) -> str:
    try:
        return digest(entry.read())
    except Refused:
        return "unread"
