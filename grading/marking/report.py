"""A student's report as pictures of its pages, with the place where each question starts.

Browsers refuse to show a PDF in the sandboxed frame in which JupyterLab opens formgrader, and a
PDF can carry script. Pictures have neither problem.
"""

import json
import re
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from grading.files import file_digest, write_atomically

MAX_SECONDS = 30
_CACHE_VERSION = 1
_QUESTION = re.compile(r"\s*question\s*(\d{1,3})\b", re.IGNORECASE)


@dataclass(frozen=True)
class DrawnReport:
    pages: list[dict[str, Any]] = field(default_factory=list)
    starts: dict[int, tuple[int, float]] = field(default_factory=dict)  # page, and how far down
    problem: str = ""


def draw_report(report: Path, cache: Path) -> DrawnReport:
    """Draw `report`, or take it from the folder `cache` if the same bytes were drawn before."""
    cached = cache / f"{file_digest(report)}.v{_CACHE_VERSION}.json"
    if not cached.exists():
        try:
            drawn = _rasterise(report)
        except subprocess.TimeoutExpired:
            return DrawnReport(problem=f"Drawing this PDF takes more than {MAX_SECONDS} seconds.")
        except subprocess.CalledProcessError:
            return DrawnReport(problem="This PDF cannot be drawn: it is damaged or has a password.")
        write_atomically(cached, drawn)

    data = json.loads(cached.read_bytes())
    starts: dict[int, tuple[int, float]] = {}
    for title, page, down in data["bookmarks"]:
        if question := _QUESTION.match(title):
            starts.setdefault(int(question[1]), (page, down))
    shown, total = len(data["pages"]), data["n_pages"]
    problem = f"Only the first {shown} of {total} pages are shown." if shown < total else ""
    return DrawnReport(data["pages"], starts, problem)


def _rasterise(report: Path) -> bytes:
    # In its own process, so that a PDF that hangs or crashes the library leaves the server up.
    command = [sys.executable, "-P", str(Path(__file__).with_name("rasterise.py"))]
    with report.open("rb") as pdf:
        run = subprocess.run(
            command, stdin=pdf, capture_output=True, check=True, timeout=MAX_SECONDS
        )
    return run.stdout
