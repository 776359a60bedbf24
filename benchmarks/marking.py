"""Mark one question in a real browser, and time the opening of the page and each next answer.

    python -m benchmarks.marking [--students 300 3000] [--answers 30] [--reading 1.5]

A wait ends when the answer's page is decoded and its marks can be typed. Between answers the marker
reads for `--reading` seconds. It does so through a marker's link, and then in Formgrader on a copy
of the class. No report has been drawn when the page first opens. CPU time is the
server's own, without the processes that draw the class's reports meanwhile.
"""

import argparse
import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import NamedTuple

import psutil
from playwright.sync_api import Page, sync_playwright

from a4.checks.pca import assignment as PCA
from a4kit.report import render_pdf
from grading.authoring.lessons import marking_guide
from grading.course import Course
from grading.demo.answers import simulated_answers
from tests.grades import load_marks, submission_id
from tests.marking.helpers import SCRIPTS, jupyter_lab, marking_server

QUESTION = PCA.questions[0]
N_REPORTS = 10  # that are typeset; the others differ from one of those in a last line
N_REOPENINGS = 5
KEYS = (["1", "2"], ["1"])  # for full and for half marks

# Polls in the page itself, and ends with the frame that shows the answer.
_TIMER = """
Object.assign(sessionStorage, {start: performance.timeOrigin, left: ""});
addEventListener("keydown", (event) => {
  if (event.key == "Enter") Object.assign(sessionStorage, {start: Date.now(), left: location.href});
}, true);
(async function watch() {
  const { start, left } = sessionStorage;
  const picture = document.querySelector("[data-starts=%s]")?.parentElement.querySelector("img");
  if (start && picture && location.href != left && document.body.ariaBusy == "false") {
    delete sessionStorage.start;
    await picture.decode();
    requestAnimationFrame(() => (sessionStorage.wait = Date.now() - start));
  }
  requestAnimationFrame(watch);
})();
"""


class Wait(NamedTuple):
    """In milliseconds."""

    wall: float
    cpu: float


def write_class(root: Path, size: int) -> None:
    """No code is handed in, which makes autograding quick."""
    guides = marking_guide(PCA)
    reports = []
    for seed in range(N_REPORTS):
        answers = simulated_answers(PCA, guides, seed)
        reports.append(render_pdf(PCA, "s0", {n: a.text for n, a in answers.items() if a.text}))
    for number in range(size):
        folder = root / f"s{number:07}" / "pca"
        folder.mkdir(parents=True)
        (folder / "A4.pdf").write_bytes(reports[number % N_REPORTS] + b"%%%d\n" % number)


def wait_after(action: Callable[[], object], page: Page, server: psutil.Process) -> Wait:
    if page.url != "about:blank":
        page.evaluate("delete sessionStorage.wait")
    before = sum(server.cpu_times()[:2])
    action()
    wall = page.wait_for_function("() => sessionStorage.wait", polling=100).json_value()
    return Wait(float(wall), 1000 * (sum(server.cpu_times()[:2]) - before))


def mark(page: Page, server: psutil.Process, answers: int, reading: float) -> list[Wait]:
    waits = []
    for number in range(answers):
        time.sleep(reading)
        for key in KEYS[number % 2]:
            page.keyboard.press(key)
        waits.append(wait_after(partial(page.keyboard.press, "Enter"), page, server))
    return waits


def new_course(root: Path, size: int) -> Path:
    subprocess.run([SCRIPTS / "a4-grade", "init", root], check=True, capture_output=True)
    write_class(root / "submitted", size)
    grade = [SCRIPTS / "nbgrader", "autograde", "pca"]
    subprocess.run(grade, cwd=root, check=True, capture_output=True)
    return root


@contextmanager
def through_a_link(course: Course, id_: str) -> Iterator[str]:
    with marking_server(course.root, "--marker=Simulated") as links:
        yield f"{links['Simulated']}submissions/{id_}/"


@contextmanager
def in_formgrader(course: Course, id_: str) -> Iterator[str]:
    with jupyter_lab(course.root, course.root.with_name("home")) as (url, token):
        yield f"{url}formgrader/submissions/{id_}/?token={token}"


WAYS = {"Link": through_a_link, "Formgrader": in_formgrader}


def measure(course: Course, way: str, answers: int, reading: float) -> dict[str, list[Wait]]:
    first, start = submission_id(course, PCA, "s0000000"), time.perf_counter()
    with WAYS[way](course, first) as address:
        [server] = psutil.Process().children()
        ready = Wait(1000 * (time.perf_counter() - start), 1000 * sum(server.cpu_times()[:2]))
        with sync_playwright() as playwright:
            chromium = shutil.which("chromium") or shutil.which("google-chrome")
            browser = playwright.chromium.launch(executable_path=chromium)
            page = browser.new_page(viewport={"width": 1280, "height": 720})
            page.set_default_timeout(120_000)
            page.add_init_script("localStorage.setItem('a4-marker', 'Simulated');")
            page.add_init_script(_TIMER % QUESTION.name)
            waits = {
                "Starting the server": [ready],
                "Opening the page": [
                    wait_after(partial(page.goto, f"{address}#{QUESTION.name}"), page, server)
                ],
                "Opening it again": [
                    wait_after(page.reload, page, server) for _ in range(N_REOPENINGS)
                ],
                "Save, and next answer": mark(page, server, answers, reading),
            }
    stored = sum(marks[QUESTION.name].score or 0 for marks in load_marks(course, PCA).values())
    if stored != answers - answers // 2 / 2:
        raise SystemExit("The marks that were typed are not those stored.")
    return waits


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--students", type=int, nargs="+", default=[300, 3000])
    parser.add_argument("--answers", type=int, default=30)
    parser.add_argument("--reading", type=float, default=1.5, metavar="SECONDS")
    options = parser.parse_args()

    print("| Milliseconds | Students | Median wait | Longest | Mean CPU |\n|---|" + "---:|" * 4)
    for size in options.students:
        with tempfile.TemporaryDirectory() as scratch:
            unmarked = new_course(Path(scratch, "unmarked"), size)
            for way in WAYS:
                course = Course(shutil.copytree(unmarked, Path(scratch, way)))
                for name, waits in measure(course, way, options.answers, options.reading).items():
                    walls, cpus = zip(*waits, strict=True)
                    times = statistics.median(walls), max(walls), statistics.fmean(cpus)
                    print(f"| {way}: {name} | {size} |", *(f"{t:.0f} |" for t in times), flush=True)


if __name__ == "__main__":
    main()
