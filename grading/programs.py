"""Run the course's own commands as a person would: each in a process of its own."""

import shlex
import subprocess
import sys
from pathlib import Path

from a4kit.errors import A4Error

_MODULES = {"a4": "a4kit", "a4-grade": "grading", "nbgrader": "nbgrader"}


def try_command(line: str, folder: Path) -> subprocess.CompletedProcess[str]:
    program, *arguments = shlex.split(line)
    return subprocess.run(
        [sys.executable, "-X", "utf8", "-m", _MODULES[program], *arguments],
        cwd=folder,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
    )


def run_command(line: str, folder: Path) -> None:
    done = try_command(line, folder)
    if done.returncode:
        raise A4Error(f"`{line}` failed:\n{done.stdout}")
