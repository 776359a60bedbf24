"""Small courses of a lecturer's own, written from nothing."""

import json
import shutil
from textwrap import dedent

from grading.material import BUNDLED
from tests.authoring.helpers import append, succeed

DECLARATION = """
from a4.checks.libraries import MATPLOTLIB, PANDAS, SCIPY
from a4kit.assignment import Assignment

assignment = Assignment(
    "{name}", {number}, "About {name}", "{name}", "{name}".upper(),
    libraries=({libraries}), files={files},
)
"""
IMPORTS = """
from datetime import date, timedelta
from pathlib import Path

import numpy as np
import pandas as pd
"""
SHARED = ["__init__", "lesson", "checks/__init__", "checks/libraries"]
SHARED += ["figures/__init__", "figures/style"]


def add_assignment(
    course, name, solution, checks, *, number=1, lesson="", libraries="MATPLOTLIB,", files=()
):
    """`checks` has the text of each exercise's file by its function, without its first lines."""
    for module in SHARED:
        (course / "a4" / module).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(BUNDLED / "a4" / f"{module}.py", course / "a4" / f"{module}.py")
    declaration = DECLARATION.format(name=name, number=number, libraries=libraries, files=files)
    append(course / f"a4/checks/{name}/__init__.py", declaration)
    append(course / "solutions/__init__.py", "")
    append(course / f"solutions/{name}.py", solution)
    master = f"# %% [markdown]\n# # About {name}\n\n{dedent(lesson)}\n"
    for place, (function, text) in enumerate(checks.items(), start=1):
        opening = f"exercise = Exercise({place}, 'Do it', function='{function}')"
        imports = IMPORTS if "pd." in text or "np." in text or "date" in text else ""
        text = f"from a4kit.exercise import Exercise\n{imports}\n{opening}\n{dedent(text)}\n"
        append(course / f"a4/checks/{name}/{function.lower()}.py", text)
        master += f'\n# %% [markdown] exercise="{function}"\n# Write it.\n'
    append(course / f"notebooks/{name}.py", master)


def marked(header, body):
    return f"\n\ndef {header}:\n    # BEGIN SOLUTION\n    {body}\n    # END SOLUTION\n"


def scores(course, assignment, *sources):
    """For each of these modules, the grader's result of each exercise by name."""
    paths = [f"answer_{number}.py" for number in range(len(sources))]
    for path, source in zip(paths, sources, strict=True):
        (course / path).write_text(source, encoding="utf-8")
    said = succeed(course, f"a4-grade score --json --assignment {assignment} {' '.join(paths)}")
    results = [json.loads(line)["exercises"] for line in said.splitlines()]
    return [{exercise["name"]: exercise for exercise in each} for each in results]
