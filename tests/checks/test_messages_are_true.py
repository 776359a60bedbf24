"""Each line that a check says about a known wrong answer is held against that answer's code."""

import io
import pickle
import re
import traceback
import warnings
from contextlib import redirect_stdout
from types import ModuleType

import numpy as np
import pytest

import a4
from a4kit.checks.advice import advice_on, undefined_name
from a4kit.checks.catalogue import select
from a4kit.checks.records import numbered_cases, public_cases
from a4kit.checks.trial import judge_result
from a4kit.exercise import Mismatch
from a4kit.runner.submission.program import Program
from grading.authoring.answers import known_answers
from grading.reference import solution_with


class Witness:
    """Runs the answer with plain Python, on the case that the message names."""

    def __init__(self, assignment, exercise, answer, message):
        self.assignment, self.exercise, self.answer = assignment, exercise, answer
        source = solution_with(assignment, answer.code)
        self.lines = source.split("\n")
        self.first_own_line = len(self.lines) - answer.code.count("\n")
        self.module = ModuleType("answer")
        exec(compile(source, assignment.file, "exec"), vars(self.module))

        self.function, number = re.search(r"a4.call\('(\w+)', case=(\d+)\)", message).groups()
        cases = numbered_cases(exercise, self.function)
        key, (check, self.case) = list(cases.items())[int(number) - 1]
        self.checks = [c for c in exercise.checks if key in public_cases(exercise, c)]
        self.arguments = a4.inputs(self.function, int(number))
        self.value = self.error = None
        self.printed = io.StringIO()
        try:
            with redirect_stdout(self.printed):
                self.value = self.call(check, self.arguments)
        except Exception as error:
            self.error = error

    def call(self, check, arguments):
        return check.usage.result(vars(self.module), self.function, arguments)

    def fault_in_value(self, check):
        if self.error:
            return f"{type(self.error).__name__}: {self.error}"
        try:
            judge_result(self.exercise, check, self.case, self.value)
        except Mismatch as mismatch:
            return str(mismatch)

    def is_changed(self, name):
        return pickle.dumps(self.arguments[name]) != pickle.dumps(self.case.arguments[name])

    def confirms(self, line):
        file, name = self.assignment.file, self.answer.name
        if line.startswith(("To try these inputs", "python -c", "uv run", "For a hint", "✗ ")):
            return True
        if line.startswith(f"{file} was last saved"):
            return True
        if line == "On these inputs your code printed:" or line in self.printed.getvalue():
            return bool(self.printed.getvalue())
        if ": expected numbers, got " in line:
            return np.asarray(self.value).dtype == object
        if promised := [check for check in self.checks if check.description == line]:
            return bool(self.fault_in_value(promised[0])) and not re.search(
                "stay as|as it was", line
            )
        if line.removeprefix("Perhaps this is why: ") == advice_on(self.exercise)[name]:
            return True
        program = Program("", file)
        if isinstance(self.error, NameError) and line == undefined_name(
            self.error.name, program, ()
        ):
            return True
        if found := re.fullmatch(r"the call changed (.+)", line):
            return all(map(self.is_changed, found[1].split(" and ")))
        if found := re.fullmatch(r"the result shares its memory with (\w+)", line):
            return np.shares_memory(self.value, self.arguments[found[1]])
        if line.startswith("two calls with the same arguments"):
            return not np.array_equal(self.value, self.call(self.checks[0], self.arguments))
        if found := re.fullmatch(rf"(See your function in )?({file}, )?line (\d+):? ?(.*)", line):
            number, start = int(found[3]), found[4] or f"def {self.function}("
            is_own = number >= self.first_own_line
            return is_own and self.lines[number - 1].strip().startswith(start)
        if found := re.match(r"It stopped inside `(\w+)`", line):
            return found[1] in [
                step.name for step in traceback.extract_tb(self.error.__traceback__)
            ]
        if (argument := line.partition(" = ")[0]) in self.case.arguments:
            return self.shows(
                line.split("    ")[0].partition(" = ")[2], self.case.arguments[argument]
            )
        return any(line in (self.fault_in_value(check) or "") for check in self.checks)

    def shows(self, text, value):
        if text.startswith(("<", "{")):
            return isinstance(value, dict) or text.endswith(f"{value.shape}>")
        shown = eval(text, {"nan": np.nan})
        return np.allclose(shown, value, rtol=1e-3, atol=1e-4, equal_nan=True)


@pytest.mark.parametrize(("assignment", "exercise"), select(None), ids=lambda each: each.name)
def test_no_known_wrong_answer_is_told_anything_false(assignment, exercise, save):
    for answer in known_answers(assignment, exercise):
        if answer.right or answer.name == "unfinished":  # which is no mistake at home
            continue
        save(solution_with(assignment, answer.code), assignment)
        [result] = a4.check(exercise.name).results
        assert result.mistakes == (answer.name,), result.message
        with warnings.catch_warnings(action="ignore"):
            witness = Witness(assignment, exercise, answer, result.message)
            lines = [line.strip() for line in result.message.splitlines() if line]
            assert [line for line in lines if not witness.confirms(line)] == [], result.message
