import pytest

from a4kit.errors import A4Error
from grading import reference


@pytest.mark.parametrize(
    "source",
    [
        "def f():\n    # BEGIN SOLUTION\n    return 42\n",
        "def f():\n    #begin solution\n    return 42\n    # END SOLUTION\n",
        "def f():\n    # BEGIN SOLUTION\n    return 42\n  # END SOLUTION\n",
        "def f():\n    return 42  # SOLUTION\n",
    ],
)
def test_mistyped_markers_never_let_a_solution_through(source):
    with pytest.raises(A4Error, match="END SOLUTION"):
        reference.strip_solutions(source)


def test_a_marked_helper_leaves_a_stub_that_can_be_imported():
    source = "A = 1\n# BEGIN SOLUTION\ndef helper():\n    pass\n# END SOLUTION\n"
    assert reference.strip_solutions(source) == "A = 1\n"
