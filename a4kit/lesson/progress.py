"""The board: where each exercise of an assignment stands."""

import html
from dataclasses import dataclass
from itertools import starmap
from typing import Any

from a4kit.assignment import Assignment, find_assignment
from a4kit.basics.colours import GREEN, GREY, ORANGE, RED
from a4kit.checks.local import check, saved_work
from a4kit.checks.overwritten import overwritten
from a4kit.checks.results import Status
from a4kit.lesson.handing_in import before_handing_in
from a4kit.lesson.needs import overwriting_notice
from a4kit.lesson.notes import note
from a4kit.runner.submission import Submission

_LABELS: dict[Status, str] = {
    "not started": "not started",
    "waiting": "waiting",
    "failed": "failing",
    "passed": "passed",
}
_NOT_RUN = "not run yet"
_BADGES: dict[Status, tuple[str, str]] = {
    "not started": ("○", GREY),
    "waiting": ("…", ORANGE),
    "failed": ("✗", RED),
    "passed": ("✓", GREEN),
}
# The editor scrolls just far enough to show a line. Only from above does that show its function.
_TO_THE_TOP = (
    "for (const editor of document.querySelectorAll('.jp-FileEditor .cm-scroller')) "
    "editor.scrollTop = 0"
)

# In the one notebook an error stops no other cell, so it is easy to overlook.
cells_with_errors: dict[str, str] = {}  # by cell: how the board names it


@dataclass(frozen=True)
class BoardRow:
    number: int
    title: str
    function: str
    line: int | None  # None if no file has it
    status: Status
    label: str


@dataclass(frozen=True)
class Board:
    assignment: Assignment
    rows: tuple[BoardRow, ...]
    errors: tuple[str, ...]
    warnings: tuple[str, ...]
    record: str  # of the passes, for the saved notebook

    @property
    def summary(self) -> str:
        if any(row.label == _NOT_RUN for row in self.rows):
            return "The board knows only the exercises whose cells have run since the last restart."
        to_do = [row for row in self.rows if row.status != "passed"]
        count = f"{len(self.rows) - len(to_do)} of {len(self.rows)} exercises pass."
        return f"{count} Next: exercise {to_do[0].number}." if to_do else count

    @property
    def remarks(self) -> list[str]:
        if not self.errors:
            return [self.summary]
        errors = f"Since the last restart, these cells ended in an error: {', '.join(self.errors)}."
        return [self.summary, errors]

    def _repr_mimebundle_(self, **_: Any) -> dict[str, str]:
        lines = [f"{row.number}. {row.function}: {row.label}" for row in self.rows]
        head = _tr("th", "Exercise", "Your code", "Status")
        body = "".join(map(self._html_row, self.rows))
        remarks = "".join(f"<p>{html.escape(remark)}</p>" for remark in self.remarks)
        warnings = "".join(note(warning, ORANGE)["text/html"] for warning in self.warnings)
        return {
            "text/plain": "\n".join([*lines, *self.warnings, *self.remarks]),
            "text/html": (
                f'<table style="margin-left: 0; font-size: inherit"><thead>{head}</thead>'
                f"<tbody>{body}</tbody></table>{warnings}{remarks}{self.record}"
            ),
        }

    def _html_row(self, row: BoardRow) -> str:
        symbol, colour = _BADGES[row.status]
        label, code = row.label.replace(" ", "&nbsp;"), row.function
        if row.line:
            link = f"../{self.assignment.file}#line={row.line - 1}"  # these count from 0
            code = f'<a onclick="{_TO_THE_TOP}" href="{link}">{code}</a>'
        return _tr(
            "td",
            f"{row.number}. {html.escape(row.title)}",
            code,
            f'<b style="color: {colour}">{symbol}</b>&nbsp;{label}',
        )


def board(assignment_name: str) -> Board:
    """Check the saved file, and list the exercises with their status and a link to their code."""
    assignment = find_assignment(assignment_name)
    submission = saved_work(assignment).submission
    [checked] = check(assignment.name).sections
    rows, in_cells = [], submission.program.is_from_cells
    for exercise, result in zip(assignment.exercises, checked.results, strict=True):
        name = exercise.name
        line = None if in_cells else _last_line(submission, name)
        label = _NOT_RUN if in_cells and not submission.line_of(name) else _LABELS[result.status]
        rows.append(BoardRow(exercise.number, exercise.title, name, line, result.status, label))
    warnings = list(checked.deprecations)
    if in_cells and checked.started:  # which spares the board at the top, in a new kernel
        warnings += starmap(overwriting_notice, overwritten(submission).items())
        warnings += filter(None, [before_handing_in(checked)])
    record = "".join(checked.record(each) for each in checked.results if each.status == "passed")
    errors = tuple(cells_with_errors.values())
    return Board(assignment, tuple(rows), errors, tuple(warnings), record)


def _last_line(submission: Submission, function: str) -> int:
    """Where the student types."""
    definition = submission.program.definition(function)
    return getattr(definition.node, "end_lineno", definition.line) if definition else 1


def _tr(tag: str, *cells: str) -> str:
    row = "".join(f'<{tag} style="text-align: left">{cell}</{tag}>' for cell in cells)
    return f"<tr>{row}</tr>"
