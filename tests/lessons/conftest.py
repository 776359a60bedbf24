from contextlib import ExitStack
from functools import cache

import pytest

from grading.authoring.lessons import instructor_notebook
from tests.lessons.helpers import SPY, Kernel


@pytest.fixture(scope="session")
def instructor_run(tmp_path_factory):
    """Gives, for an assignment, the kernel that ran its instructor notebook and that notebook."""
    with ExitStack() as kernels:

        @cache
        def run(assignment):
            kernel = kernels.enter_context(Kernel(tmp_path_factory.mktemp(assignment.name)))
            kernel.execute(SPY)
            return kernel, kernel.run(instructor_notebook(assignment))

        yield run
