"""The little of git that the course needs."""

import io
import os
import shutil
import subprocess
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from a4kit.errors import A4Error

_STAND_IN = {"user.name": "a4", "user.email": "a4@example.invalid"}
_DRAFTS = ".a4-drafts"  # holds files until all of them are written in full


def git_environment() -> dict[str, str]:
    """Ours, without the variables that point at another repository inside a git hook."""
    places = ("DIR", "WORK_TREE", "INDEX_FILE", "COMMON_DIR", "OBJECT_DIRECTORY")
    unwanted = {f"GIT_{place}" for place in places}
    return {name: value for name, value in os.environ.items() if name not in unwanted}


@dataclass(frozen=True)
class Repository:
    root: Path

    def run(
        self, *arguments: str, typed: bytes | None = None
    ) -> subprocess.CompletedProcess[bytes]:
        try:
            done = subprocess.run(
                ["git", "--literal-pathspecs", *arguments],
                cwd=self.root,
                env=git_environment(),
                input=typed,
                capture_output=True,
            )
        except FileNotFoundError:
            raise A4Error("git is not installed. Get it from https://git-scm.com.") from None
        if done.returncode < 0:  # which must not pass for the answer "no"
            raise A4Error("git was stopped from outside. Try again.")
        return done

    def output(self, *arguments: str, typed: bytes | None = None) -> bytes:
        done = self.run(*arguments, typed=typed)
        if done.returncode:
            raise A4Error(f"git failed: {os.fsdecode(done.stderr or done.stdout).strip()}")
        return done.stdout

    def ask(self, *arguments: str) -> str | None:
        """The answer to a question that may have none, such as a setting's value."""
        done = self.run(*arguments)
        return None if done.returncode else os.fsdecode(done.stdout).strip()

    def paths(self, command: str, *arguments: str) -> list[str]:
        return os.fsdecode(self.output(command, "-z", *arguments)).split("\0")[:-1]

    def exists(self) -> bool:
        """Is `root` the top of a repository, and not just a folder inside one?"""
        return self.ask("rev-parse", "--show-cdup") == "" and (self.root / ".git").exists()

    def commit_id(self, name: str) -> str | None:
        return self.ask("rev-parse", "--quiet", "--verify", f"{name}^{{commit}}")

    def contents(self, name: str, commits: Iterable[str]) -> list[bytes | None]:
        """A file as each of these commits has it, or None where it is missing."""
        asked = "".join(f"{commit}:{name}\n" for commit in commits)
        answers = io.BytesIO(self.output("cat-file", "--batch", typed=os.fsencode(asked)))
        found: list[bytes | None] = []
        while header := answers.readline().split():
            content = answers.read(int(header[-1]) + 1)[:-1] if header[-1].isdigit() else None
            found.append(content if header[-2] == b"blob" else None)
        return found

    def own_folder(self) -> Path:
        """Where git keeps the history."""
        return self.root / os.fsdecode(self.output("rev-parse", "--git-dir")).strip()

    def changed(self) -> list[str]:
        """The files that differ from the last commit, new ones included."""
        entries = self.paths("status", "--porcelain", "--no-renames", "--untracked-files=all")
        return [entry[3:] for entry in entries]

    def as_author(self, *arguments: str) -> bytes:
        """Run a command that needs a name and an address, also where git was never told any."""
        unset = [key for key in _STAND_IN if not self.ask("config", key)]
        return self.output(
            *(part for key in unset for part in ("-c", f"{key}={_STAND_IN[key]}")), *arguments
        )

    def write(self, files: dict[str, bytes | None]) -> None:
        """Write and stage `files`, in order. None deletes a file.

        A full disk changes none of them, and a kill leaves each one whole, old or new.
        """
        drafts = self.root / _DRAFTS
        try:
            drafts.mkdir(exist_ok=True)
            (drafts / ".gitignore").write_bytes(b"*")  # a kill leaves the folder behind
            for number, content in enumerate(files.values()):
                (drafts / str(number)).write_bytes(content or b"")
            for number, (name, content) in enumerate(files.items()):
                _replace(self.root / name, None if content is None else drafts / str(number))
        finally:
            shutil.rmtree(drafts, ignore_errors=True)
        if files:
            self.output("update-index", "--add", "--remove", "--", *files)


def _replace(path: Path, draft: Path | None) -> None:
    if draft is None:
        path.unlink(missing_ok=True)
        with suppress(OSError):
            os.removedirs(path.parent)  # like git, leave no empty folders behind
    else:
        path.parent.mkdir(parents=True, exist_ok=True)
        draft.replace(path)
