"""Write the stubs into the course's own `a4`."""

import re

from a4kit.assignment import Assignment
from a4kit.errors import A4Error
from a4kit.runner.submission import parse_submission
from grading.reference import stub_path, stub_source


def write_stubs(assignment: Assignment) -> None:
    """Regenerate the stub module, unless someone has written code in it."""
    path, stubs = stub_path(assignment), stub_source(assignment)
    if path.is_file():
        old = parse_submission(path.read_text(encoding="utf-8"), path.name, assignment)
        new = parse_submission(stubs, path.name, assignment)
        for name in re.findall(r"^def (\w+)", old.source, re.MULTILINE):
            if new.is_stub(name) and not old.is_stub(name):
                raise A4Error(
                    f"{path} holds work in `{name}`. Move the file away, then build again."
                )
    path.write_text(stubs, encoding="utf-8", newline="\n")
