"""What a student, and an instructor, should be told about the text of a submission."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from a4kit.material import PACKAGE
from a4kit.runner.submission import provided
from a4kit.runner.submission.model import Submission
from a4kit.runner.submission.program import Program

MAX_NOTES = 12

# These import well in the grader, but what they are for is blocked there.
_BLOCKED = {"asyncio", "subprocess", "socket", "urllib.request", "http.client"}


def with_remarks(submission: Submission) -> Submission:
    """Add the notes and flags that follow from the text of the code."""
    programs = {program.file: program for program in submission.programs}
    notes, flags = list(submission.notes), list(submission.flags)
    for file, program in programs.items():
        if program.conflict_line:
            flags.append(f"{file} has git conflict markers, from line {program.conflict_line}.")
            notes.append(f"{flags[-1]} Keep one version and remove the markers.")
    notes += _import_notes(submission)
    for file, program in programs.items():
        notes += _file_notes(file, program)
    if len(notes) > MAX_NOTES:
        notes[MAX_NOTES:] = [f"There are {len(notes) - MAX_NOTES} more notes like these."]
    return replace(submission, notes=tuple(notes), flags=tuple(flags))


def _file_notes(file: str, program: Program) -> Iterator[str]:
    for statement in program.statements:
        if statement.error:
            lost = min(statement.binds, default="")
            cost = f"Only what needs `{lost}` is" if lost else "Nothing else is"
            yield f"{program.where(statement.line)}: {statement.error}. {cost} affected."
    for repair in dict.fromkeys(program.repairs.values()):
        lines = [line for line, done in program.repairs.items() if done == repair]
        where = program.where(lines[0]) if program.is_from_cells else f"{file}, {_lines(lines)}"
        yield f"{where}: {repair}."
    counts = Counter(name for s in program.statements if s.is_function for name in s.binds)
    for name, count in counts.items():
        is_plain = all(s.is_inert for s in program.bindings[name])  # not wrapped or overloaded
        if count > 1 and name != "_" and is_plain and not program.conflict_line:
            line = program.bindings[name][-1].line
            last = f"in {program.where(line)}" if program.is_from_cells else f"on line {line}"
            yield f"{program.name} defines `{name}` {count} times. The last one, {last}, counts."


def _import_notes(submission: Submission) -> Iterator[str]:
    imported = submission.imported
    if closed := sorted(filter(provided.is_closed, imported)):
        yield f"`{closed[0]}` may not be used in an answer. An exercise that needs it fails."
    blocked = imported & _BLOCKED
    if "multiprocessing" in imported and any("Process" in p.names for p in submission.programs):
        blocked.add("multiprocessing.Process")
    for name in sorted(blocked):
        yield f"You use `{name}`, but the grader allows no other processes and no network."
    own = {word for path in submission.paths for word in re.split(r"[/.]", path)}
    for name in sorted(imported - own - {PACKAGE}):
        if "." not in name and not provided.is_provided(name):
            yield _unknown_import(name, submission.program)


def _unknown_import(name: str, program: Program) -> str:
    if program.is_from_cells:
        return (
            f"`{name}` is no package of this course, and the checks see no file but this "
            "notebook. Put the code that you need in the exercise's cell."
        )
    return (
        f"`{name}` is neither a package of this course nor a file beside your code. "
        "Expect that the grader will not have it: an exercise that needs it then fails."
    )


def _lines(numbers: list[int]) -> str:
    shown = ", ".join(map(str, numbers[:5])) + (", ..." if len(numbers) > 5 else "")
    return f"line{'s' if len(numbers) > 1 else ''} {shown}"
