"""The course, one exercise at a time.

Write your answers where the lesson says. Then ask `a4.check` how they do, and
`a4.hint` when you are stuck. `a4.call` and `a4.inputs` let you try a failing case by hand.
"""

from a4kit.api import call, check, hint, inputs

__all__ = ["call", "check", "hint", "inputs"]
