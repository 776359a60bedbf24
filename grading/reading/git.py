"""Reading a student's repository: no checkout, no hooks, no prompts, and no waiting for ever."""

import os
import re
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from a4kit.basics.files import MAX_DEPTH, MEGABYTE, is_clutter
from a4kit.errors import A4Error
from a4kit.workspace.git import git_environment
from grading.reading.entries import LINK, MAX_FILE, TOO_DEEP, Entry, Refused, safe_path

TIMEOUT = 120  # seconds for one repository
MAX_CLONE = 1024 * MEGABYTE
MAX_HISTORY = 1000  # commits that changed one file

_SETTINGS = (f"core.hooksPath={os.devnull}", "core.fsmonitor=false", "gc.auto=0")
_GIT = ("git", *(word for setting in _SETTINGS for word in ("-c", setting)))
_ENVIRONMENT = {
    "GIT_ALLOW_PROTOCOL": "file:git:http:https:ssh",  # not ext::, which runs a command
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_ASKPASS": "",
    "GCM_INTERACTIVE": "never",
    "SSH_ASKPASS_REQUIRE": "never",
    "GIT_LITERAL_PATHSPECS": "1",
    "GIT_NO_REPLACE_OBJECTS": "1",
    "LC_ALL": "C",
}


def is_repository(folder: Path) -> bool:
    """A working clone or a bare repository. A .git that points elsewhere is a link."""
    inner = folder / ".git"
    return is_bare(folder) or (not inner.is_symlink() and is_bare(inner))


def is_bare(folder: Path) -> bool:
    return (folder / "HEAD").is_file() and (folder / "objects").is_dir()


def is_url(text: str) -> bool:
    return bool(re.match(r"[a-z+]+://|[\w.-]+@[\w.-]+:", text))


def without_password(text: str) -> str:
    return re.sub(r"(https?://)[^/@\s]+@", r"\1", text)


@dataclass(frozen=True)
class Commit:
    id: str
    parents: list[str]
    authored: datetime
    committed: datetime


@contextmanager
def cloned(url: str, stop: threading.Event, timeout: float = TIMEOUT) -> Iterator["BareClone"]:
    """A temporary bare clone. Raises Refused if it cannot be had."""
    with TemporaryDirectory(prefix="a4-clone-") as folder:
        repository = BareClone(Path(folder), stop, timeout)
        # --shared borrows a local repository's objects rather than copying them.
        repository.git(
            "clone", "-q", "--bare", "--shared", "--no-tags", "--template=", "--", url, "."
        )
        with repository.reading():
            yield repository


class BareClone:
    def __init__(self, folder: Path, stop: threading.Event, timeout: float) -> None:
        self._folder, self._stop, self._timeout = folder, stop, timeout
        self._give_up = time.monotonic() + timeout

    def git(self, *arguments: str) -> bytes:
        with self._start(*arguments, stdin=subprocess.DEVNULL, stderr=subprocess.PIPE) as process:
            while True:
                with suppress(subprocess.TimeoutExpired):
                    output, errors = process.communicate(timeout=0.25)
                    break
                if reason := self._reason_to_stop():
                    _kill(process)
                    raise Refused(reason)
        if process.returncode:
            said = without_password(errors.decode(errors="replace"))
            first = re.search(r"^(?:fatal|error|ERROR|ssh): (.*)", said, re.MULTILINE)
            raise Refused((first[1] if first else said).strip()[:300] or "git failed")
        return output

    def _start(self, *arguments: str, **streams: Any) -> subprocess.Popen[bytes]:
        place = () if arguments[0] == "clone" else ("--git-dir=.",)
        try:
            return subprocess.Popen(
                [*_GIT, *place, *arguments],
                cwd=self._folder,
                env=git_environment() | _ENVIRONMENT,
                stdout=subprocess.PIPE,
                start_new_session=True,  # so ssh has no terminal to ask on
                **streams,
            )
        except FileNotFoundError:
            raise A4Error("Collecting repositories needs git, which is not installed.") from None

    def _reason_to_stop(self) -> str:
        if self._stop.is_set():
            return "collecting was interrupted"
        if time.monotonic() > self._give_up:
            return f"git took more than {self._timeout:g} seconds"
        with suppress(FileNotFoundError):  # git renames files as it goes
            if sum(f.stat().st_size for f in self._folder.glob("objects/pack/*")) > MAX_CLONE:
                return f"it is larger than {MAX_CLONE // MEGABYTE} MB"
        return ""

    @contextmanager
    def reading(self) -> Iterator[None]:
        """Keep one git process open to serve all objects."""
        reader = self._start(
            "cat-file", "--batch", stdin=subprocess.PIPE, stderr=subprocess.DEVNULL
        )
        watchdog = threading.Timer(self._give_up - time.monotonic(), _kill, [reader])
        watchdog.start()
        self._reader = reader
        try:
            yield
        finally:
            watchdog.cancel()
            reader.kill()
            with suppress(BrokenPipeError):
                reader.communicate()

    def read(self, name: str) -> bytes:
        """An object by id or as `commit:path`; empty if there is none."""
        return self._look_up(name)[1]

    def _look_up(self, name: str) -> tuple[str, bytes]:
        """Its id and its content."""
        requests, answers = self._reader.stdin, self._reader.stdout
        assert requests and answers
        try:
            requests.write(os.fsencode(name) + b"\n")
            requests.flush()
            id_, *_, last = answers.readline().split()
        except (OSError, ValueError):
            raise Refused(self._reason_to_stop() or "it is damaged") from None
        if not last.isdigit():
            return "", b""
        if int(last) > MAX_FILE:
            self._reader.kill()  # or the object's bytes would be read as the next answer
            raise Refused(f"{name} is larger than {MAX_FILE // MEGABYTE} MB")
        data = answers.read(int(last) + 1)
        if len(data) <= int(last):
            raise Refused(self._reason_to_stop() or "it is damaged")
        return id_.decode(), data[:-1]

    def head(self) -> str:
        """The commit of the first of `branches`, mostly without starting another git."""
        is_on_branch = (self._folder / "HEAD").read_bytes().startswith(b"ref:")
        default = self._look_up("HEAD")[0] if is_on_branch else ""
        return default or next(iter(self.branches().values()), "")

    def branches(self) -> dict[str, str]:
        """Each branch's commit. The default branch comes first, or else the last to change."""
        listing = self.git(
            "for-each-ref",
            "--sort=-committerdate",
            "--format=%(HEAD)%(objectname) %(refname:lstrip=2)",
            "refs/heads",
        )
        rows = sorted(listing.decode(errors="replace").splitlines(), key=lambda row: row[0] != "*")
        return {name: commit for commit, _, name in (row[1:].partition(" ") for row in rows)}

    def commit(self, id_: str) -> Commit:
        header = self.read(id_).partition(b"\n\n")[0].decode(errors="replace")
        dates = dict(re.findall(r"^(author|committer) .* (\d{1,10}) \S+$", header, re.MULTILINE))
        authored, committed = (  # an unreadable date counts as the far future
            datetime.fromtimestamp(int(dates.get(role, 10**10)), UTC)
            for role in ("author", "committer")
        )
        return Commit(id_, re.findall(r"^parent (\w+)", header, re.MULTILINE), authored, committed)

    def entries(self, commit: Commit) -> list[Entry]:
        entries = []
        for row in self.git("ls-tree", "-r", "-l", "-z", commit.id).split(b"\0")[:-1]:
            details, _, raw = row.decode(errors="replace").partition("\t")
            mode, kind, blob, size = details.split()
            if kind == "blob" and not any(map(is_clutter, raw.replace("\\", "/").split("/"))):
                if not size.isdigit():
                    raise Refused("it is damaged")
                is_too_deep = raw.count("/") > MAX_DEPTH
                obstacle = LINK if mode == "120000" else TOO_DEEP if is_too_deep else ""
                opener = partial(self.read, blob)
                entries.append(Entry(safe_path(raw), int(size), commit.committed, opener, obstacle))
        return entries

    def contains(self, head: str, commit: str) -> bool:
        """Whether `commit` is in the history of `head`."""
        exist = self.read(commit) and self.read(head)
        return bool(exist) and not self.git("rev-list", "-1", commit, f"^{head}")

    def history(self, commit: str, path: str) -> dict[str, list[str]]:
        """The commits that changed `path`, newest first, each with those just before it."""
        limit = f"--max-count={MAX_HISTORY}"
        listing = self.git("rev-list", "--parents", "--topo-order", limit, commit, "--", path)
        return {row.split()[0]: row.split()[1:] for row in listing.decode().splitlines()}

    def former_path(self, commit: str, path: str) -> str | None:
        """Where the file was before, if `commit` moved it without changing a byte."""
        moves = ("--find-renames=100%", "--diff-filter=R", "--name-status", "--no-commit-id")
        fields = self.git("diff-tree", "-r", "-z", *moves, commit).decode(errors="replace")
        words = fields.split("\0")  # R100, the old path, the new path, R100, ...
        return dict(zip(words[2::3], words[1::3], strict=True)).get(path)


def _kill(process: subprocess.Popen[bytes]) -> None:
    if sys.platform == "win32":
        process.kill()
    else:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)  # git's own helpers too
