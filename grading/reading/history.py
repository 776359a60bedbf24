"""When the work in a repository was done, apart from corrections and the other assignment."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property

from a4kit.assignment import Assignment
from a4kit.basics.files import digest
from grading.reading import work
from grading.reading.entries import safe_path
from grading.reading.git import MAX_HISTORY, BareClone
from grading.reading.parts import candidates, named_for
from grading.rules.facts import File, Span

DELETED_NOTE = "they deleted"


@dataclass
class History:
    repository: BareClone
    head: str
    assignment: Assignment

    def last_change(self, file: File, path: str, code: dict[str, bytes]) -> tuple[str, str]:
        """A digest of the student's work in `file`, and the last commit that changed that."""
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
        return essence, commit

    def last_with_work(self) -> str | None:
        """The newest commit in which the graded file is neither gone nor the stub."""
        path = self.assignment.file
        for commit in self.repository.history(self.head, path):
            version = self.repository.read(f"{commit}:{path}")
            if version.strip() and not work.is_handouts(version, self.assignment):
                return commit
        return None

    def spans(self, end: datetime) -> Iterator[Span]:
        """The commits that were the newest at some time before `end`, the last first."""
        commit = self.repository.commit(self.head)
        for _ in range(MAX_HISTORY):
            if not commit.parents:
                return
            commit = self.repository.commit(commit.parents[0])
            if (start := self.time_of(commit.id)) < end:
                yield Span(commit.id, start, end)
                end = start

    @cached_property
    def deletions(self) -> dict[str, list[str]]:
        """The paths that each commit deleted, the last commit first."""
        options = ("--first-parent", "-m", "--no-renames", "--diff-filter=D", "--name-only", "-z")
        limit = f"--max-count={MAX_HISTORY}"
        listing = self.repository.git("log", *options, limit, "--format=%x00%x00%H", self.head)
        entries = (each.split("\0") for each in listing.decode(errors="replace").split("\0\0"))
        fields = ([field.strip() for field in entry if field] for entry in entries)
        return {commit: paths for commit, *paths in filter(None, fields)}

    def deleted_report(self) -> str | None:
        """A note on the last PDF to be deleted that was named for this assignment."""
        for commit, paths in self.deletions.items():
            for path in filter(named_for, candidates(paths, ".pdf", self.assignment)):
                return f"{DELETED_NOTE} {safe_path(path)}, in commit {commit[:10]}"
        return None

    def _reducer(
        self, file: File, versions: Iterable[bytes], code: dict[str, bytes]
    ) -> Callable[[bytes], bytes]:
        """What strips a version of all that is not the student's work on this assignment."""
        if file.kind == "module" and not file.path.endswith(".py"):  # data
            return lambda version: version
        if file.kind == "module":
            users = b"\n".join(source for path, source in code.items() if path != file.path)
            return lambda version: work.used_part(version, users, self.assignment)
        given = set(work.lines(work.handout_stub(self.assignment)))
        for version in versions:
            if work.is_handouts(version, self.assignment):
                given.update(work.lines(version))
        return lambda version: work.own_lines(version, given)

    def time_of(self, id_: str) -> datetime:
        commit = self.repository.commit(id_)
        # A rebase onto a correction dates old work anew. It shows as work older than its parent.
        if commit.parents and commit.authored < self.repository.commit(commit.parents[0]).committed:
            return min(commit.authored, commit.committed)
        return commit.committed
