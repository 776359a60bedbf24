"""What to take from each repository: its newest work and, if that is late, the earlier."""

import threading
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from msgspec.structs import replace

from a4kit.assignment import Assignment
from grading.gradebook.kinds import Fetch, Match, Stamp
from grading.gradebook.store import FileStore
from grading.progress import with_progress
from grading.reading.entries import Refused
from grading.reading.git import BareClone, cloned, is_url, without_password
from grading.reading.history import History
from grading.reading.repositories import Remote
from grading.reading.sorting import Sorter, make_upload
from grading.rules.facts import File, Span, Upload

JOBS = 8
MAX_BRANCHES = 20  # the newest, in which work is sought if the default branch has none

_DAWN = datetime(1971, 1, 1, tzinfo=UTC)


@dataclass
class Fetched:
    uploads: list[tuple[Upload, Match]]
    fetch: Fetch
    look: datetime


@dataclass
class Fetcher:
    assignment: Assignment
    store: FileStore
    fetches: Mapping[str, Fetch]  # the earlier ones, by sender
    looks: Mapping[str, datetime]
    is_needed: Callable[[Span], bool]  # for anyone's deadline, as the owner may not be known yet

    def fetch_all(self, remotes: list[Remote]) -> list[Fetched | Refused]:
        stop = threading.Event()
        names = Counter(r.sender.name for r in remotes)
        copies = defaultdict(list)
        for sender, fetch in self.fetches.items():
            copies[fetch.name].append(sender)

        def read(remote: Remote) -> Fetched | Refused:
            # Where each repository has a name of its own, a clone is known by that.
            name = remote.sender.name
            is_own = names[name] == 1 and not (remote.sender.students and is_url(remote.url))
            look = _last_updated(remote.url)
            try:
                with cloned(remote.url, stop) as repository:
                    uploads, fetch = self._fetch(remote, repository, copies[name] if is_own else [])
                return Fetched(uploads, fetch, look)
            except Refused as reason:
                return reason

        pool = ThreadPoolExecutor(JOBS)
        try:
            return list(with_progress("Fetched", pool.map(read, remotes), len(remotes)))
        finally:
            stop.set()
            pool.shutdown(cancel_futures=True)

    def _fetch(
        self, remote: Remote, repository: BareClone, copies: list[str]
    ) -> tuple[list[tuple[Upload, Match]], Fetch]:
        sender = remote.sender
        fetch, uploads = self.fetches.get(sender.id, Fetch(sender.name)), []
        head, last = repository.head(), next(reversed(fetch.heads), "")
        if head and (head != last or fetch.unread is None):
            absent = self._absent(repository, head, sender.id, copies)
            heads = {commit: seen for commit, seen in fetch.heads.items() if commit != head}
            fetch = replace(
                fetch, heads=heads | {head: fetch.heads.get(head, (datetime.now(UTC), absent))}
            )
            history = History(repository, head, self.assignment)
            sorter, stamps = self._read(history, fetch, fetch.stamps)
            if not sorter.has_work():
                sorter.doubts += self._work_on_branches(repository, head)
            if last and head != last and repository.contains(last, head):
                sorter.notes.append("the repository went back to older work; the newer stays")
            has_report = any(file.kind == "report" for file in sorter.files)
            if not has_report and repository.commit(head).parents:
                sorter.notes += filter(None, [history.deleted_report()])
            uploads = [*self._lost_work(remote, history, sorter, fetch)]
            uploads += self._uploads(remote, history, sorter, stamps, fetch)
            changes = [stamp.time for stamp in stamps.values()]
            if self.is_needed(Span(head, _DAWN, repository.commit(head).committed)):
                # The last deletion may have taken away work that was on time.
                changes += map(history.time_of, [*history.deletions][:1])
            spans = history.spans(max(changes)) if changes else ()
            read = (*fetch.read, last) if last and last != head else fetch.read
            unread = tuple(span for span in spans if span.commit not in read)
            fetch = replace(
                fetch, stamps={_role(f): s for f, s in stamps.items()}, read=read, unread=unread
            )
        wanted = [span for span in fetch.unread or () if self.is_needed(span)]
        for span in wanted:
            history = History(repository, span.commit, self.assignment)
            sorter, stamps = self._read(history, fetch, {})
            uploads += self._lost_work(remote, history, sorter, fetch)
            uploads += self._uploads(remote, history, sorter, stamps, None)
        read = (*fetch.read, *(span.commit for span in wanted))
        unread = tuple(span for span in fetch.unread or () if span not in wanted)
        return uploads, replace(fetch, read=read, unread=unread)

    def _work_on_branches(self, repository: BareClone, head: str) -> Iterator[str]:
        known = History(repository, head, self.assignment).last_with_work()
        for name, commit in [*repository.branches().items()][1:MAX_BRANCHES]:
            if History(repository, commit, self.assignment).last_with_work() not in (None, known):
                yield f"the default branch has no work, but {name} has, and is not read"

    def _lost_work(
        self, remote: Remote, history: History, found: Sorter, fetch: Fetch
    ) -> Iterator[tuple[Upload, Match]]:
        """A stub, or no file at all, never replaces work."""
        if not found.has_work() and (commit := history.last_with_work()):
            earlier = History(history.repository, commit, self.assignment)
            sorter, stamps = self._read(earlier, fetch, {})
            code = {file: stamp for file, stamp in stamps.items() if file.kind != "report"}
            yield from self._uploads(remote, earlier, sorter, code, None)

    def _absent(
        self, repository: BareClone, head: str, sender: str, copies: list[str]
    ) -> datetime | None:
        """When the repository was last seen without what is new in it."""
        times = [self.looks[sender]] if sender in self.looks else []
        for copy in copies:
            last = next(reversed(self.fetches[copy].heads), "")
            if last and last != head and repository.contains(head, last):
                times.append(self.looks[copy])
        return max(times, default=None)

    def _read(
        self, history: History, fetch: Fetch, known: Mapping[str, Stamp]
    ) -> tuple[Sorter, dict[File, Stamp]]:
        """The files of one commit, each dated by the last change to the work in it."""
        repository, sorter, stamps = history.repository, Sorter(self.assignment, self.store), {}
        sorter.sort(repository.entries(repository.commit(history.head)), repository=True)
        code = {
            f.path: self.store.get(f.digest) for f in sorter.files if f.kind in ("code", "module")
        }
        for file in (f for f in sorter.files if f.kind in ("code", "module", "report")):
            work, commit = history.last_change(file, sorter.entries[file.path].path, code)
            if (old := known.get(_role(file))) and (work == old.work or commit == old.commit):
                stamps[file] = old  # as after a merged correction, or a rebase
                continue
            *earlier, newest = fetch.heads
            first = next((head for head in earlier if repository.contains(head, commit)), newest)
            (seen, absent), dated = fetch.heads[first], history.time_of(commit)
            time = max(min(dated, seen), absent or _DAWN)  # a date can be forged, but a look cannot
            stamps[file] = Stamp(work, commit, time, "commit" if time == dated else "look", seen)
        return sorter, stamps

    def _uploads(
        self,
        remote: Remote,
        history: History,
        sorter: Sorter,
        stamps: dict[File, Stamp],
        fetch: Fetch | None,
    ) -> Iterator[tuple[Upload, Match]]:
        """One for each commit that last changed some work. Only the head has a `fetch`."""
        source, head = without_password(remote.url), history.repository.commit(history.head)
        order = (1, datetime.now(UTC).timestamp()) if fetch else (0, head.committed.timestamp())
        names = tuple(entry.path for entry in sorter.entries.values()) if fetch else ()
        by_change = defaultdict(list)
        for file, stamp in stamps.items():
            by_change[stamp.time, stamp.clock, stamp.seen].append(file)
        for (time, clock, seen), files in by_change.items():
            times = {"clock": clock, "earliest": time, "latest": time, "seen": seen, "stated": time}
            upload = make_upload(remote.sender, source, files, commit=head.id, order=order, **times)
            yield upload, Match(names)
        if fetch:  # the rest, which never makes anyone late
            seen = fetch.heads[head.id][0]
            sorter.files = [file for file in sorter.files if file not in stamps]
            time = min(seen, head.committed)
            times = {"clock": "commit", "earliest": time, "latest": time, "seen": seen}
            yield sorter.upload(
                remote.sender, source, commit=head.id, order=(*order, 1), stated=head.id, **times
            )


def _role(file: File) -> str:
    """Files of one role replace each other. A report does so whatever its name."""
    return file.path if file.kind == "module" else file.kind


def _last_updated(url: str) -> datetime:
    """Now, unless it is a clone: that knows only what was pushed before its last pull."""
    marks = () if is_url(url) else (Path(url, ".git", n) for n in ("FETCH_HEAD", "packed-refs"))
    times = [datetime.fromtimestamp(mark.stat().st_mtime, UTC) for mark in marks if mark.is_file()]
    return min(datetime.now(UTC), max(times, default=datetime.now(UTC)))
