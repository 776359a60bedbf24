"""A careless edit is refused in a few lines that name the place."""

import pytest

from tests.authoring.helpers import append, refuse, snapshot, succeed
from tests.handout.helpers import read, replace

CHECKS = "a4/checks/extra/extra_example.py"
DECLARATION = "a4/checks/extra/__init__.py"
SOLUTION = "solutions/extra.py"
ANSWERS = "solutions/answers/extra/extra_example.md"
MASTER = "notebooks/extra.py"
MARKED = "    # BEGIN SOLUTION\n    return np.mean(X, axis=0)\n    # END SOLUTION\n"


@pytest.fixture
def copy(copy):
    """With `extra` first, a command meets the edit before it spends seconds on `pca`."""
    replace(copy / "a4/checks/pca/__init__.py", "number=1", "number=3")
    return copy


@pytest.mark.parametrize("command", ["build", "verify", "handout handout"])
@pytest.mark.parametrize(
    ("file", "right", "wrong", "complaint"),
    [
        (MASTER, "%%needs extra_example", "%%needs dropped", "`%%needs dropped`"),
        (MASTER, "points=1", "points=2", "question 1 has points=2, but its rubric adds up to 1"),
        (SOLUTION, MARKED, "    return X.mean(0)\n", "would get the answer to `extra_example`"),
    ],
)
def test_every_command_refuses(command, file, right, wrong, complaint, copy):
    replace(copy / file, right, wrong)
    assert complaint in refuse(copy, f"a4-grade {command}")
    assert not (copy / "handout").exists()


@pytest.mark.parametrize(
    ("file", "right", "wrong", "complaint"),
    [
        (DECLARATION, "number=2", "numero=2", f"{DECLARATION}, line 5: TypeError"),
        (CHECKS, "-> Cases:", "-> Cases", f"{CHECKS}, line 16: SyntaxError"),
        (CHECKS, "random.normal", "rng.normal", f"{CHECKS}, line 19: NameError"),
        (CHECKS, '("mean",)', '("mean", "spread")', "Exercise 1, extra_example"),
        (SOLUTION, "np.mean", "np.maen", f"{SOLUTION}, line 12: AttributeError"),
        (SOLUTION, "def extra_example", "def renamed", "extra.py does not define `extra_example`"),
        (ANSWERS, "axis=1)", "axis=1", f"{ANSWERS}, line 12: SyntaxError"),
        (DECLARATION, 'module="extra"', 'module="other"', "other.py"),
    ],
)
def test_a_mistake_in_python_is_named_with_its_place(file, right, wrong, complaint, copy):
    replace(copy / file, right, wrong)
    said = refuse(copy, "a4-grade build")
    assert complaint in said.splitlines()[-1]


@pytest.mark.parametrize(
    ("file", "old", "new"),
    [
        (CHECKS, "[3.0, 8.0]", "[30.0, 80.0]"),
        (CHECKS, "(20, 4))", "(20, 4), (2, 2))"),
        (SOLUTION, "average row of", "mean row of"),
        (MASTER, "misleading?", "a poor summary?"),
    ],
)
def test_verify_asks_for_a_build_after_an_edit(file, old, new, copy):
    replace(copy / file, old, new)
    assert "is out of date: run `a4-grade build`" in refuse(copy, "a4-grade verify extra")


def test_other_last_digits_in_a_record_need_no_build(copy):
    replace(copy / SOLUTION, "axis=0)", "axis=0) * (1 + 1e-9)")
    assert "✓ extra" in succeed(copy, "a4-grade verify extra")


def test_a_declared_library_that_is_not_installed_is_named(copy):
    replace(copy / DECLARATION, "import Assignment", "import Assignment, Library")
    replace(copy / DECLARATION, "libraries=()", 'libraries=(Library("absent", ("absent>=1",)),)')
    assert 'pip install "absent>=1"' in refuse(copy, "a4-grade verify")


def test_a_library_that_only_the_lecturer_has_is_named(copy):
    append(copy / "a4/losses.py", "import sqlalchemy\n")
    assert "losses.py imports sqlalchemy" in refuse(copy, "a4-grade verify")


def test_an_import_of_the_solutions_is_not_taken_for_a_library(copy):
    append(copy / "a4/losses.py", "import solutions\n")
    assert "imports solutions, which students never get" in refuse(copy, "a4-grade verify")


def test_a_helper_that_the_grader_cannot_use_fails_verify(copy):
    append(copy / "a4/losses.py", "import numpy as np\n\nmean = np.mean\n")
    replace(copy / SOLUTION, "as np\n", "as np\n\nfrom a4.losses import mean\n")
    replace(copy / SOLUTION, "np.mean(", "mean(")
    succeed(copy, "a4-grade build")
    assert "✓ extra" in succeed(copy, "a4-grade verify extra")

    replace(copy / DECLARATION, "libraries=(),", 'closed=("losses",),')
    said = refuse(copy, "a4-grade verify extra")
    assert "The reference loses points" in said
    assert "The reference fails `a4 check`" in said


def test_misjudged_answers_are_listed(copy):
    for heading, body in {
        "Right: the median": "np.median(X, axis=0)",
        "Wrong: none at all": "X.mean(axis=0)",
        "Wrong: doubled": "2 * X.mean(axis=0)",
    }.items():
        code = f"def extra_example(X):\n    return {body}\n"
        append(copy / ANSWERS, f"\n## {heading}\n\n```python\n{code}```\n")
    said = refuse(copy, "a4-grade verify extra_example --secret again")
    assert "✗ extra Exercise 1, extra_example: 2 right and 3 wrong answers" in said
    assert "'the median' loses points" in said
    assert "'none at all' gets full marks" in said
    assert "'doubled' does not get its own message" in said
    assert "add --secret again" in said


def test_build_renews_a_stub_but_never_overwrites_work(copy):
    stub = copy / "a4/extra.py"
    replace(copy / SOLUTION, "average row of", "mean row of")
    append(copy / "a4/checks/extra/records/dropped.json", "{}")
    succeed(copy, "a4-grade build")
    assert "mean row of" in read(stub)
    assert not (copy / "a4/checks/extra/records/dropped.json").exists()

    replace(stub, "raise NotImplementedError", "return X")
    before = snapshot(copy)
    assert "has code in the exercise `extra_example`" in refuse(copy, "a4-grade build")
    assert snapshot(copy) == before
