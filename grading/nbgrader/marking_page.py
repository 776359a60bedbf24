"""Serving our marking page at the address where Formgrader would show a notebook."""

import asyncio
from typing import Any

import msgspec
from tornado import web

from a4kit.errors import A4Error
from grading.course import Course
from grading.marking.desk import page_cache
from grading.marking.page import Request, marking_page, reply_to, report_file
from grading.marking.report import picture_path
from grading.marking.saving import Conflict


@web.authenticated
async def serve_marking(handler: Any, course: Course, submission: str) -> None:
    """Jupyter has checked a POST's XSRF token by now. Threads keep the other markers going."""
    handler.set_header("Cache-Control", "no-store")
    try:
        if handler.request.method == "POST":
            request = msgspec.json.decode(handler.request.body, type=Request)
            reply = await asyncio.to_thread(reply_to, request, course, submission)
            kind, body = "application/json", msgspec.json.encode(reply)
        else:
            kind, body = await _get(handler, course, submission)
    except (A4Error, OSError, ValueError, msgspec.DecodeError) as error:
        handler.set_status(409 if isinstance(error, Conflict) else 422)
        kind, body = "text/plain; charset=utf-8", str(error).encode(errors="replace")
    handler.set_header("Content-Type", kind)
    handler.finish(body)


async def _get(handler: Any, course: Course, submission: str) -> tuple[str, bytes]:
    if digest := handler.get_argument("report", ""):
        path = picture_path(digest, int(handler.get_argument("page")), page_cache(course))
        picture = path.read_bytes()
        handler.set_header("Cache-Control", "private, max-age=3600")
        return "image/webp", picture
    if handler.get_argument("pdf", ""):
        name, content = await asyncio.to_thread(report_file, course, submission)
        # As a download, it never opens with the rights of the Jupyter server's pages.
        handler.set_header("Content-Disposition", f'attachment; filename="{name}"')
        return "application/pdf", content
    _ = handler.xsrf_token  # asking for it sets the cookie
    base = f"{handler.base_url}/formgrader"
    page = await asyncio.to_thread(marking_page, course, submission, base)
    return "text/html; charset=utf-8", page.encode(errors="replace")
