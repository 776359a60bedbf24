"""Given functions whose names the student's code uses for something else."""

import marshal

from a4kit.checks.records import given_functions
from a4kit.runner.submission import Submission
from a4kit.runner.submission.program import GIVEN_CODE, imported_by
from a4kit.runner.submission.provided import is_course_module
from a4kit.runner.worker import Mending


def overwritten(submission: Submission) -> dict[str, str]:
    """Where that happens, by name."""
    program, found = submission.program, {}
    for name in sorted(_given(submission) & program.bindings.keys()):
        *earlier, last = program.bindings[name]
        where = program.where(last.line)
        was_there = any(each.is_function or each.is_import for each in earlier)
        is_the_courses = last.is_import and any(map(is_course_module, imported_by(last)))
        if was_there and not is_the_courses and not where.startswith(GIVEN_CODE):
            found[name] = where
    return found


def given_again(submission: Submission) -> Mending | None:
    """What puts them back, as the grader does. Only in cells is the given code sure to be whole."""
    if not (submission.program.is_from_cells and overwritten(submission)):
        return None
    code = compile(submission.program.given_code, "<given>", "exec", dont_inherit=True)
    return Mending(marshal.dumps(code), _given(submission), {})


def _given(submission: Submission) -> frozenset[str]:
    return frozenset().union(*map(given_functions, submission.assignment.exercises))
