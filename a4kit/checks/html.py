"""Dress a check's text for Jupyter, in colours that suit its light and its dark theme."""

import re
from collections.abc import Sequence
from html import escape

import numpy as np

from a4kit.checks.compare import differing
from a4kit.checks.diagnosis import Diagnosis
from a4kit.exercise import Mismatch

_COLOURS = {"passed": "#009E73", "failed": "#D55E00", "waiting": "#E69F00", "note": "#0072B2"}
_LARGEST_DRAWN = 8  # rows or columns


def card(kind: str, text: str, extra: str = "") -> str:
    colour = _COLOURS.get(kind, "#888888")
    headline, *lines = text.split("\n")
    # The two class names keep the notebook from reading a student's $ signs as maths.
    return (
        f'<div class="tex2jax_ignore mathjax_ignore" style="border-left: 4px solid {colour}; '
        f'background: {colour}14; padding: 6px 12px; margin: 4px 0; line-height: 1.5">'
        f"<div><b>{_inline(headline)}</b></div>{''.join(map(_line, lines))}{extra}</div>"
    )


def _inline(text: str) -> str:
    return re.sub(r"`([^`]+)`", r"<code>\1</code>", escape(text))


def _line(text: str) -> str:
    if not text:
        return '<div style="height: 0.7em"></div>'
    if not text.startswith("    "):
        return f"<div>{_inline(text.strip())}</div>"
    style = "font-family: monospace; white-space: pre-wrap; margin-left: 1.5em"
    return f'<div style="{style}">{escape(text[4:])}</div>'


def folded_hints(hints: Sequence[str]) -> str:
    """Each click unfolds one more. This needs no kernel."""
    page = ""
    for number, text in reversed(list(enumerate(hints, start=1))):
        title = f'<summary style="cursor: pointer">Hint {number} of {len(hints)}</summary>'
        page = f"<details>{title}<div>{_inline(text)}</div>{page}</details>"
    return page


def side_by_side(diagnosis: Diagnosis) -> str:
    """Draw the student's array beside the expected one, where that shows a pattern."""
    problem = diagnosis.finding.problem
    if not isinstance(problem, Mismatch) or problem.arrays is None:
        return ""
    got, wanted = map(np.atleast_2d, problem.arrays)
    if wanted.size < 3 or wanted.ndim > 2 or max(wanted.shape) > _LARGEST_DRAWN:
        return ""
    wrong = differing(got, wanted, tolerance=1e-3)
    tables = _table("yours", got, wrong) + _table("expected", wanted, wrong)
    return f'<div style="display: flex; flex-wrap: wrap; gap: 2em; margin-top: 6px">{tables}</div>'


def _table(caption: str, values: np.ndarray, wrong: np.ndarray) -> str:
    def cell(value: float, marked: bool) -> str:
        style = "background: #D55E0040; font-weight: bold" if marked else ""
        return f'<td style="{style}">{value + 0:.4g}</td>'

    rows = "".join(
        f"<tr>{''.join(map(cell, *row))}</tr>" for row in zip(values, wrong, strict=True)
    )
    return f'<table style="margin: 0"><caption>{caption}</caption>{rows}</table>'
