"""When the work in a repository was done, apart from corrections and the other assignment."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import datetime

from a4kit.assignment import Assignment
from a4kit.files import digest
from grading.collecting import work
from grading.collecting.git import MAX_HISTORY, Commit, Repository
from grading.collecting.ledger import File, Span


@dataclass
class History:
    repository: Repository
    head: str
    assignment: Assignment

    def date(self, file: File, path: str, code: dict[str, bytes]) -> File:
        """Stamp `file` with the last commit that changed the student's work in it."""
        if file.kind in ("notebook", "other"):  # these never make anyone late
            return replace(file, work=file.digest)
        history = self.repository.history(self.head, path)
        commit, essence = next(iter(history), self.head), file.digest
        if path.lower().endswith(".ipynb") and not file.path.lower().endswith(".ipynb"):
            # It was taken out of a notebook. Its earlier versions show since when it is the same.
            essence = commit
        elif file.kind == "report":
            while former := self.repository.former_path(commit, path):
                path, parent = former, self.repository.commit(commit).parents[0]
                commit = next(iter(self.repository.history(parent, path)), parent)
        else:

            def version(commit: str) -> bytes:
                return self.repository.read(f"{commit}:{path}")

            reduce = self._reducer(file, map(version, history), code)
            own = reduce(code[file.path])
            while same := [c for c in history.get(commit, ()) if reduce(version(c)) == own]:
                commit = same[0]
            essence = digest(own)
        stamp = replace(file.stamp, time=self._time(commit), commit=commit)
        return replace(file, stamp=stamp, work=essence)

    def news(self, file: File, known: list[File], notes: list[str]) -> File | None:
        """`file`, if it is new. It keeps its earlier stamp if the work in it is the same."""
        last = next((old for old in reversed(known) if old.role == file.role), None)
        if last is None:
            return file
        if (last.digest, last.path) == (file.digest, file.path):
            return None
        if last.work == file.work or last.stamp.commit == file.stamp.commit:
            return replace(file, stamp=last.stamp)
        older = file.stamp.time < last.stamp.time and not last.weak
        if older and not self.repository.contains(self.head, last.stamp.commit):
            notes.append(f"the repository went back to an older {file.path}; the newer one stays")
            return None
        return file

    def spans(self, end: datetime) -> Iterator[Span]:
        """The commits that were the newest at some time before `end`, the last first."""
        commit = self.repository.commit(self.head)
        for _ in range(MAX_HISTORY):
            if not commit.parents:
                return
            commit = self.repository.commit(commit.parents[0])
            if (start := self._time(commit.id)) < end:
                yield Span(commit.id, start, end, is_handout=self._is_handout(commit))
                end = start

    def last_deletion(self) -> list[datetime]:
        """When a file was last deleted, if one ever was."""
        options = ("-1", "--first-parent", "-m", "-s", "--no-renames", "--diff-filter=D")
        listing = self.repository.git("log", *options, "--format=%H", self.head)
        return [self._time(commit) for commit in listing.decode().split()[:1]]

    def _is_handout(self, commit: Commit) -> bool:
        module = (
            b"" if commit.parents else self.repository.read(f"{commit.id}:{self.assignment.file}")
        )
        return work.is_handouts(module, self.assignment)

    def _reducer(
        self, file: File, versions: Iterable[bytes], code: dict[str, bytes]
    ) -> Callable[[bytes], bytes]:
        """What strips a version of all that is not the student's work on this assignment."""
        if file.kind == "python" and not file.path.endswith(".py"):  # data
            return lambda version: version
        if file.kind == "python":
            users = b"\n".join(source for path, source in code.items() if path != file.path)
            return lambda version: work.used_part(version, users, self.assignment)
        given = set(work.lines(work.handout_stub(self.assignment)))
        for version in versions:
            if work.is_handouts(version, self.assignment):
                given.update(work.lines(version))
        return lambda version: work.own_lines(version, given)

    def _time(self, id_: str) -> datetime:
        commit = self.repository.commit(id_)
        # A rebase onto a correction dates old work anew. It shows as work older than its parent.
        if commit.parents and commit.authored < self.repository.commit(commit.parents[0]).committed:
            return min(commit.authored, commit.committed)
        return commit.committed
