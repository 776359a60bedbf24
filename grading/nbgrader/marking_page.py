"""Serving our marking page at the address where Formgrader would show a notebook."""

from typing import Any

from tornado import web

from grading.course import Course
from grading.marking.serving import serve


@web.authenticated
async def serve_marking(handler: Any, course: Course, submission: str) -> None:
    """Jupyter has checked a POST's XSRF token by now."""
    _ = handler.xsrf_token  # asking for it sets the cookie
    await serve(handler, course, submission)
