"""The report: the answers in a lesson's notebook, typeset as a PDF.

`answers` finds each question's cells. `cells`, `prose`, `tables`, `maths` and `images` turn them
into a tree of `nodes`, and `pdf` hands that tree to Typst. `obstacles` says what is left to do.
"""

from a4kit.report.pdf import render_pdf

__all__ = ["render_pdf"]
