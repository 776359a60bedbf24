"""The course, one exercise at a time.

Write your answers in the files that the lessons name. Then ask `a4.check` how they do, and
`a4.hint` when you are stuck.
"""

from a4kit.api import check, hint

__all__ = ["check", "hint"]
