"""The little of git that the course needs."""

import os
import subprocess
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from a4kit.errors import A4Error

# Inside a git hook these point at another repository.
_LOCATIONS = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR")
_STAND_IN = {"user.name": "a4", "user.email": "a4@example.invalid"}


@dataclass(frozen=True)
class Repository:
    root: Path

    def attempt(self, *arguments: str) -> subprocess.CompletedProcess[bytes]:
        environment = {name: value for name, value in os.environ.items() if name not in _LOCATIONS}
        try:
            return subprocess.run(
                ["git", "--literal-pathspecs", *arguments],
                cwd=self.root,
                env=environment,
                capture_output=True,
            )
        except FileNotFoundError:
            raise A4Error("git is not installed. Get it from https://git-scm.com.") from None

    def output(self, *arguments: str) -> bytes:
        done = self.attempt(*arguments)
        if done.returncode:
            raise A4Error(f"git failed: {os.fsdecode(done.stderr or done.stdout).strip()}")
        return done.stdout

    def ask(self, *arguments: str) -> str | None:
        """The answer to a question that may have none, such as a setting's value."""
        done = self.attempt(*arguments)
        return None if done.returncode else os.fsdecode(done.stdout).strip()

    def paths(self, command: str, *arguments: str) -> list[str]:
        return os.fsdecode(self.output(command, "-z", *arguments)).split("\0")[:-1]

    def exists(self) -> bool:
        """Is `root` the top of a repository, and not just a folder inside one?"""
        return self.ask("rev-parse", "--show-cdup") == "" and (self.root / ".git").exists()

    def commit_id(self, name: str) -> str | None:
        return self.ask("rev-parse", "--quiet", "--verify", f"{name}^{{commit}}")

    def changed(self) -> list[str]:
        """The files that differ from the last commit, new ones included."""
        entries = self.paths("status", "--porcelain", "--no-renames", "--untracked-files=all")
        return [entry[3:] for entry in entries]

    def as_author(self, *arguments: str) -> None:
        """Run a command that needs a name and an address, also where git was never told any."""
        unset = [key for key in _STAND_IN if not self.ask("config", key)]
        self.output(
            *(part for key in unset for part in ("-c", f"{key}={_STAND_IN[key]}")), *arguments
        )

    def write(self, files: dict[str, bytes | None]) -> None:
        """Write and stage `files`. None deletes a file."""
        for name, content in files.items():
            path = self.root / name
            path.unlink(missing_ok=True)
            if content is not None:
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(content)
            else:
                with suppress(OSError):
                    os.removedirs(path.parent)  # like git, leave no empty folders behind
        if files:
            self.output("update-index", "--add", "--remove", "--", *files)
