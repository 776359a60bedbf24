import pytest

from a4kit.errors import A4Error


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call():
    """The course's own errors say all there is to say. A traceback would only bury that."""
    try:
        return (yield)
    except A4Error as error:
        raise pytest.fail.Exception(error.message, pytrace=False) from None
