"""A server of the marking page alone. Every address begins with the secret of a marker's link.

There is no cookie, so another site cannot make a marker's browser act for them.
"""

import asyncio
import socket
import ssl
from typing import Any

from tornado import web
from tornado.httpserver import HTTPServer

from a4kit.errors import A4Error
from grading.course import Course
from grading.marking.links import marker_of
from grading.marking.markup import render
from grading.marking.page import entrances
from grading.marking.serving import serve

MAX_REQUEST = 4 * 2**20  # bytes


class _Linked(web.RequestHandler):
    def initialize(self, course: Course) -> None:
        self.course = course

    def set_default_headers(self) -> None:
        self.set_header("Cache-Control", "no-store")
        self.set_header("Referrer-Policy", "no-referrer")
        self.set_header("X-Content-Type-Options", "nosniff")
        self.set_header("X-Frame-Options", "DENY")

    def prepare(self) -> None:
        self.marker = marker_of(self.course, self.request.path[1:].partition("/")[0])
        if not self.marker:
            self.refuse(403, "This link does not work. Ask the teacher for a new one.")

    def refuse(self, status: int, reason: str) -> None:
        self.set_status(status)
        self.set_header("Content-Type", "text/plain; charset=utf-8")
        self.finish(reason.encode(errors="replace"))

    def log_exception(self, kind: Any, error: BaseException | None, trace: Any) -> None:
        """Tornado would log the address, with the link in it."""
        if error and not isinstance(error, web.HTTPError):
            web.app_log.error("A request from the marking page failed.", exc_info=error)


class _Start(_Linked):
    async def get(self) -> None:
        """Addresses are relative, so that they also hold behind a proxy."""
        if not self.request.path.endswith("/"):
            return self.redirect(f"{self.request.path[1:]}/")
        try:
            found = await asyncio.to_thread(entrances, self.course)
        except A4Error as error:
            return self.refuse(422, error.message)
        if len(found) == 1:
            return self.redirect(f"submissions/{found[0][1]}/")
        return self.write(render("start.html", entrances=found, marker=self.marker))


class _Submission(_Linked):
    async def get(self, id_: str) -> None:
        await serve(self, self.course, id_, self.marker)

    post = get


class _Unknown(_Linked):
    def get(self) -> None:
        self.refuse(404, "There is no such page.")


ROUTES = {r"/\w+/?": _Start, r"/\w+/submissions/(\w+)/": _Submission, r".*": _Unknown}


async def serve_links(
    course: Course, sockets: list[socket.socket], tls: ssl.SSLContext | None
) -> None:
    """Until the process is stopped."""
    routes: list[Any] = [(path, handler, {"course": course}) for path, handler in ROUTES.items()]
    application = web.Application(routes, log_function=lambda _: None)  # it would show the links
    HTTPServer(application, ssl_options=tls, max_body_size=MAX_REQUEST).add_sockets(sockets)
    await asyncio.Event().wait()
