"""What to take from each repository: its newest work and, if that is late, the earlier."""

import threading
from collections import Counter, defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path

from a4kit.assignment import Assignment
from grading.collecting.deadlines import Deadline, Deadlines
from grading.collecting.entries import Refused
from grading.collecting.git import Repository, cloned, is_url, without_password
from grading.collecting.history import History
from grading.collecting.ledger import Fetch, FileStore, HandIn, Ledger
from grading.collecting.receipts import Stamp
from grading.collecting.repositories import Remote
from grading.collecting.sorting import Sorter
from grading.progress import with_progress

JOBS = 8


def fetch_all(
    remotes: list[Remote],
    assignment: Assignment,
    store: FileStore,
    ledger: Ledger,
    deadlines: Deadlines,
) -> tuple[list[HandIn], list[str]]:
    """Returns what is new, and the reasons why repositories of nobody known cannot be read."""
    earlier: dict[str, list[HandIn]] = defaultdict(list)
    copies = defaultdict(list)
    for hand_in in ledger.hand_ins:
        earlier[hand_in.sender.key] += [hand_in] * bool(hand_in.commit)
    for key, fetch in ledger.fetches.items():
        copies[fetch.name].append((key, fetch))
    shared = {name for name, count in Counter(r.sender.name for r in remotes).items() if count > 1}
    stop, dues = threading.Event(), deadlines.all()

    def read(remote: Remote) -> tuple[list[HandIn], Fetch] | Refused:
        key, name = remote.sender.key, remote.sender.name
        # Where each repository has a name of its own, a clone is known by that.
        is_own = name not in shared and not (remote.sender.student and is_url(remote.url))
        namesakes = [fetch for other, fetch in copies[name] if other != key and is_own]
        last = ledger.fetches.get(key)
        try:
            return Fetcher(remote, assignment, store, earlier[key], last, namesakes, dues).fetch(
                stop
            )
        except Refused as reason:
            return reason

    pool = ThreadPoolExecutor(JOBS)
    try:
        results = list(with_progress("Fetched", pool.map(read, remotes), len(remotes)))
    finally:
        stop.set()
        pool.shutdown(cancel_futures=True)
    hand_ins, strays = [], []
    for remote, result in sorted(
        zip(remotes, results, strict=True), key=lambda r: not isinstance(r[1], Refused)
    ):
        if not isinstance(result, Refused):
            new, ledger.fetches[remote.sender.key] = result
            hand_ins += new
            ledger.unreachable.pop(remote.sender.student, None)
            continue
        text = f"cannot read {without_password(remote.url)}: {result}"
        if remote.sender.student:
            ledger.unreachable[remote.sender.student] = text
        else:
            strays.append(text)
    return hand_ins, strays


@dataclass
class Fetcher:
    remote: Remote
    assignment: Assignment
    store: FileStore
    earlier: list[HandIn]  # what was taken from this repository before
    last: Fetch | None
    namesakes: list[Fetch]  # of repositories that may be other copies of this one
    deadlines: list[Deadline]  # all that anyone has, as its owner may not be known yet

    def fetch(self, stop: threading.Event) -> tuple[list[HandIn], Fetch]:
        started, name = _last_updated(self.remote.url), self.remote.sender.name
        with cloned(self.remote.url, stop) as repository:
            branches = repository.branches()
            head = next(iter(branches.values()), "")
            if not head:
                return [], Fetch(started, head, name)
            history = History(repository, head, self.assignment)
            now = Stamp(started, "commit", datetime.now(UTC), self._absent(repository, head))
            newest: list[HandIn] = []
            if self.last and self.last.commit == head and self.last.unread is not None:
                fetch = replace(self.last, time=started)
            else:
                newest, fetch = self._newest(history, now, branches)
            wanted = [s for s in fetch.unread or () if any(d.ends_a_day(s) for d in self.deadlines)]
            past = list(self._past(repository, [span.commit for span in wanted], now, newest))
        read = (*fetch.read, *(span.commit for span in wanted))
        unread = tuple(span for span in fetch.unread or () if span not in wanted)
        return [*past, *newest], replace(fetch, read=read, unread=unread)

    def _absent(self, repository: Repository, head: str) -> datetime | None:
        """When the repository was last seen without what is new in it."""
        copies = (f for f in self.namesakes if f.commit != head)
        times = [f.time for f in copies if f.commit and repository.contains(head, f.commit)]
        return max([*times, self.last.time] if self.last else times, default=None)

    def _newest(
        self, history: History, now: Stamp, branches: dict[str, str]
    ) -> tuple[list[HandIn], Fetch]:
        hand_in = self._read(history, now)
        work = [file for file in hand_in.files if file.kind in ("code", "python", "report")]
        others = [name for name, commit in branches.items() if commit != history.head]
        if others and not any(file.kind == "code" and not file.weak for file in work):
            name = next(iter(branches))
            hand_in.notes.append(f"branch {name} has no work; not read: {', '.join(others[:5])}")
        known = [file for each in self.earlier if not each.is_past for file in each.files]
        news = (history.news(file, known, hand_in.notes) for file in hand_in.files)
        hand_in.files = list(filter(None, news))

        read = (*self.last.read, self.last.commit) if self.last else ()
        changes = [file.stamp.time for file in work]
        if hand_in.stamp and any(due.days_late(hand_in.stamp.time) for due in self.deadlines):
            changes += history.last_deletion()  # which may have taken on-time work away
        spans = history.spans(max(changes)) if changes else ()
        unread = tuple(span for span in spans if span.commit not in read)
        return [hand_in], Fetch(now.time, history.head, self.remote.sender.name, read, unread)

    def _past(
        self, repository: Repository, commits: list[str], now: Stamp, newest: list[HandIn]
    ) -> Iterator[HandIn]:
        known = {(f.role, f.work) for each in (*self.earlier, *newest) for f in each.files}
        for commit in reversed(commits):
            # It was first seen with the first commit that came after it.
            later = (h for h in self.earlier if repository.contains(h.commit, commit))
            seen = next((h.stamp for h in later if h.stamp), now)
            hand_in = self._read(History(repository, commit, self.assignment), seen)
            files = [file for file in hand_in.files if (file.role, file.work) not in known]
            known.update((file.role, file.work) for file in files)
            yield replace(hand_in, files=files, names=[], notes=[], refusals=[], is_past=True)

    def _read(self, history: History, seen: Stamp) -> HandIn:
        """The files of one commit, each dated by the last change to the work in it."""
        commit = history.repository.commit(history.head)
        hand_in = HandIn(self.remote.sender, without_password(self.remote.url), commit=commit.id)
        stamp = replace(seen, time=commit.committed, commit=commit.id)
        sorter = Sorter(hand_in, self.assignment, self.store, lambda _: stamp)
        paths = sorter.sort(history.repository.entries(commit), repository=True)
        modules = (file for file in hand_in.files if file.kind in ("code", "python"))
        code = {file.path: self.store.get(file.digest) for file in modules}
        hand_in.files = [history.date(file, paths[file.path], code) for file in hand_in.files]
        return hand_in


def _last_updated(url: str) -> datetime:
    """Now, unless it is a clone: that knows only what was pushed before its last pull."""
    marks = () if is_url(url) else (Path(url, ".git", n) for n in ("FETCH_HEAD", "packed-refs"))
    times = [datetime.fromtimestamp(mark.stat().st_mtime, UTC) for mark in marks if mark.is_file()]
    return min(datetime.now(UTC), max(times, default=datetime.now(UTC)))
