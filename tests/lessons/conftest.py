from contextlib import ExitStack
from functools import cache

import pytest
from threadpoolctl import threadpool_limits

from grading.authoring.lessons import instructor_notebook
from tests.lessons.helpers import SPY, Kernel

collect_ignore = ["slow"]  # they run when they are named: pytest tests/lessons/slow


@pytest.fixture(params=range(5))
def seed(request):
    return request.param


@pytest.fixture(scope="module")
def one_thread():
    with threadpool_limits(1):
        yield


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
