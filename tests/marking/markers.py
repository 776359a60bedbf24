"""Simulated markers, each in a real browser."""

import re
import sqlite3
from contextlib import closing
from dataclasses import dataclass

from a4.checks.pca import assignment as PCA
from grading.course import Course
from tests.grades import load_marks, submission_id


@dataclass
class Server:
    course: Course
    url: str
    token: str

    def address(self, student):
        id_ = submission_id(self.course, PCA, student)
        return f"{self.url}formgrader/submissions/{id_}"  # as its lists link to it

    def page_for(self, marker, student):
        return f"{self.address(student)}?token={self.token}"

    def stored(self, student, task):
        return load_marks(self.course, PCA)[student][task]


class Marker:
    """A marker's browser, in which no script may speak and nothing else may be fetched."""

    def __init__(self, browser, server, name):
        self.server, self.name, self.surprises = server, name, []
        self.page = page = browser.new_context(viewport={"width": 1280, "height": 720}).new_page()
        page.on("dialog", lambda dialog: (self.surprises.append(dialog.message), dialog.dismiss()))
        page.on("pageerror", lambda error: self.surprises.append(error.message))
        page.route(lambda url: not url.startswith(server.url) or "leak" in url, self._refuse)

    def _refuse(self, route):
        self.surprises.append(route.request.url)
        route.abort()

    def __getitem__(self, selector):
        return self.page.locator(selector)

    def open(self, student, task):
        self.page.goto(f"{self.server.page_for(self.name, student)}#{task}")
        self.wait()
        if self["#marker-dialog"].is_visible():
            self.type(f"{self.name}\n")
        return self

    def delay(self, milliseconds):
        """Of every request."""
        network = self.page.context.new_cdp_session(self.page)
        network.send("Network.enable")
        speeds = {"downloadThroughput": -1, "uploadThroughput": -1}
        conditions = {"offline": False, "latency": milliseconds, **speeds}
        network.send("Network.emulateNetworkConditions", conditions)
        return self

    def hurry(self, text):
        """Type without waiting for the page."""
        self.page.keyboard.type(text)
        self.wait()

    def wait(self):
        self.page.wait_for_selector("body[aria-busy=false]")

    def reload(self):
        self.page.reload()
        self.wait()

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)
            self.wait()

    def type(self, text):
        for part in re.findall(r"[\t\n]|[^\t\n]+", text):
            if part == "\t":
                self.page.keyboard.press("Tab")
            else:
                self.page.keyboard.type(part)
            self.wait()

    def click(self, selector):
        self.page.click(selector)
        self.wait()

    @property
    def student(self):
        return self["#who span"].text_content().rpartition("(")[2][:-1]


def history(course, subject):
    with closing(sqlite3.connect(course.database)) as db:
        query = "SELECT author, content ->> 'manual' FROM a4_fact WHERE key LIKE ? ORDER BY id"
        return db.execute(query, (f"%/{subject}",)).fetchall()
