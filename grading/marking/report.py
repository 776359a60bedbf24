"""A student's report as pictures of its pages, with the lines of text on them.

Browsers refuse to show a PDF in the sandboxed frame in which JupyterLab opens formgrader, and a
PDF can carry script. Pictures have neither problem.
"""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from threading import Lock

import msgspec

from a4kit.errors import A4Error
from a4kit.report.pdf import is_typeset_here
from grading.elsewhere import TooSlow, call_elsewhere
from grading.files import write_atomically
from grading.marking.rasterise import Bookmark, Page, rasterise

MAX_SECONDS = 30
_CACHE_VERSION = 3
_TYPST_START = b"%PDF-1.7\n%\x80\x80\x80\x80\n\n"
_DRAWING: dict[Path, Lock] = defaultdict(Lock)  # so that two threads never draw the same report


@dataclass(frozen=True)
class DrawnReport:
    digest: str = ""
    pages: list[Page] = field(default_factory=list)
    bookmarks: list[Bookmark] = field(default_factory=list)
    problem: str = ""
    is_as_typeset: bool = False  # made by `a4 report` or `collect`, and not saved by anything since


def draw_report(report: Path, cache: Path) -> DrawnReport:
    """Draw a file of the store, or take it from the folder `cache` if it was drawn before."""
    digest = report.name
    with _DRAWING[_cached(cache, digest, "json")]:
        if drawn := drawn_before(digest, cache):
            return drawn
        try:
            found = call_elsewhere(rasterise, report.absolute(), seconds=MAX_SECONDS)
        except TooSlow:
            problem = f"Drawing this PDF takes more than {MAX_SECONDS} seconds."
            return DrawnReport(digest, problem=problem)
        except A4Error:
            problem = "This PDF cannot be drawn: it is damaged or has a password."
            return DrawnReport(digest, problem=problem)
        for index, picture in enumerate(found.pictures):
            write_atomically(_cached(cache, digest, f"{index}.webp"), picture)
        shown, total = len(found.pages), found.n_pages
        problem = f"Only the first {shown} of {total} pages are shown." if shown < total else ""
        drawn = DrawnReport(digest, found.pages, found.bookmarks, problem, _is_as_typeset(report))
        write_atomically(_cached(cache, digest, "json"), msgspec.json.encode(drawn))
        return drawn


def drawn_before(digest: str, cache: Path) -> DrawnReport | None:
    path = _cached(cache, digest, "json")
    return msgspec.json.decode(path.read_bytes(), type=DrawnReport) if path.exists() else None


def read_picture(digest: str, page: int, cache: Path) -> bytes:
    try:
        return _cached(cache, digest, f"{page}.webp").read_bytes()
    except OSError:
        raise A4Error("There is no such page.") from None


def _is_as_typeset(report: Path) -> bool:
    """An editor either adds a second ending to a PDF, or writes the whole of it in its own way."""
    pdf = report.read_bytes()
    is_whole = pdf.startswith(_TYPST_START) and pdf.endswith(b"%%EOF")
    return is_typeset_here(pdf) and is_whole and pdf.count(b"startxref") == 1


def _cached(cache: Path, digest: str, ending: str) -> Path:
    if not re.fullmatch(r"[0-9a-f]{64}", digest):  # it may come from the browser
        raise A4Error("There is no such report.")
    return cache / f"{digest}.v{_CACHE_VERSION}.{ending}"
