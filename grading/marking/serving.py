"""What a submission's address answers, both in Formgrader and behind a marker's link."""

import asyncio
from dataclasses import replace

import msgspec
from tornado.web import RequestHandler

from a4kit.errors import A4Error
from grading.course import Course
from grading.gradebook.database import Locked
from grading.marking.desk import page_cache
from grading.marking.page import Request, marking_page, reply_to, report_file
from grading.marking.report import read_picture
from grading.marking.saving import Conflict

_STATUS: dict[type, int] = {Conflict: 409, Locked: 503}


async def serve(handler: RequestHandler, course: Course, id_: str, marker: str = "") -> None:
    """`marker` is the name that a link gives. In Formgrader, the page asks for one.

    The caller has checked who is asking. Threads keep the other markers going.
    """
    handler.set_header("Cache-Control", "no-store")
    try:
        if handler.request.method == "POST":
            request = msgspec.json.decode(handler.request.body, type=Request)
            request = replace(request, marker=marker or request.marker)
            reply = await asyncio.to_thread(reply_to, request, course, id_)
            kind, body = "application/json", msgspec.json.encode(reply)
        else:
            kind, body = await _get(handler, course, id_, marker)
    except (A4Error, OSError, ValueError, msgspec.DecodeError) as error:
        handler.set_status(_STATUS.get(type(error), 422))
        kind, body = "text/plain; charset=utf-8", str(error).encode(errors="replace")
    handler.set_header("Content-Type", kind)
    handler.finish(body)


async def _get(handler: RequestHandler, course: Course, id_: str, marker: str) -> tuple[str, bytes]:
    if digest := handler.get_argument("report", ""):
        picture = read_picture(digest, int(handler.get_argument("page")), page_cache(course))
        handler.set_header("Cache-Control", "private, max-age=3600")
        return "image/webp", picture
    if handler.get_argument("pdf", ""):
        name, content = await asyncio.to_thread(report_file, course, id_)
        # As a download, it never opens with the rights of the server's own pages.
        handler.set_header("Content-Disposition", f'attachment; filename="{name}"')
        return "application/pdf", content
    page = await asyncio.to_thread(marking_page, course, id_, marker)
    return "text/html; charset=utf-8", page.encode(errors="replace")
