"""Mark one question in a real browser, and count the keys and the wait for each answer.

    python -m benchmarks.marking [--students 300] [--answers 30] [--reading 1.5] [--before DIR]

DIR is a checkout of 67f38a9 with its own .venv, whose page is then timed on the same reports. The
wait runs from Enter until the next answer's page is decoded and its marks can be typed. Between
answers the marker reads for `--reading` seconds. No report has been drawn when the page opens.
"""

import argparse
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from playwright.sync_api import Page, sync_playwright

from a4.checks.pca import assignment as PCA
from a4kit.report import render_pdf
from grading.authoring.lessons import marking_guide
from grading.demo.answers import simulated_answers
from tests.marking.helpers import jupyter_lab

QUESTION = PCA.questions[0]
N_REPORTS = 10  # that are typeset; the others differ from one of those in a last line

# The keys for full and for half marks. A mark below full also tells the student why.
REASON = "Link it to the first component."
KEYS = {
    "before": [["1"], [*".5", "Tab", *REASON, "Shift+Tab"]],
    "after": [["1", "2"], ["1"]],
}
TABS_LEAD_TO = {"Tab": ".comment", "Shift+Tab": ".score"}
IS_READY = {
    "before": "location.href != left && document.activeElement.matches('.score')",
    "after": "location.href != left && document.body.ariaBusy == 'false'",
}
# Polls in the page itself, and ends with the frame that shows the answer.
_TIMER = """
addEventListener("keydown", (event) => {
  if (event.key == "Enter") Object.assign(sessionStorage, {start: Date.now(), left: location.href});
}, true);
(async function watch() {
  const { start, left } = sessionStorage;
  const picture = document.querySelector("[data-starts=%s]")?.parentElement.querySelector("img");
  if (start && picture && %s) {
    delete sessionStorage.start;
    await picture.decode();
    requestAnimationFrame(() => (sessionStorage.wait = Date.now() - start));
  }
  requestAnimationFrame(watch);
})();
"""


def write_class(root: Path, size: int) -> None:
    """No code is handed in, which makes autograding quick and costs the page nothing."""
    guides = marking_guide(PCA)
    reports = []
    for seed in range(N_REPORTS):
        answers = simulated_answers(PCA, guides, seed)
        reports.append(render_pdf(PCA, "s0", {n: a.text for n, a in answers.items() if a.text}))
    for number in range(size):
        folder = root / f"s{number:07}" / "pca"
        folder.mkdir(parents=True)
        (folder / "A4.pdf").write_bytes(reports[number % N_REPORTS] + b"%%%d\n" % number)


def press(page: Page, key: str) -> int:
    """Says how often it had to be pressed."""
    page.keyboard.press(key)
    if key in TABS_LEAD_TO and not page.locator(f"{TABS_LEAD_TO[key]}:focus").count():
        return 1 + press(page, key)
    return 1


def mark(page: Page, name: str, answers: int, reading: float) -> tuple[list[int], list[int]]:
    keys, waits = [], []
    for number in range(answers):
        time.sleep(reading)
        page.evaluate("delete sessionStorage.wait")
        keys.append(sum(press(page, key) for key in [*KEYS[name][number % 2], "Enter"]))
        wait = page.wait_for_function("() => sessionStorage.wait", polling=100)
        waits.append(int(wait.json_value()))
    return keys, waits


def measure(name: str, scripts: Path, scratch: Path, options: argparse.Namespace) -> str:
    course = scratch / name
    subprocess.run([scripts / "a4-grade", "init", course], check=True, capture_output=True)
    shutil.copytree(scratch / "class", course / "submitted", dirs_exist_ok=True)
    grade = [scripts / "nbgrader", "autograde", "pca"]
    subprocess.run(grade, cwd=course, check=True, capture_output=True)
    with (
        jupyter_lab(course, scratch / f"{name}-home", scripts) as (url, token),
        sync_playwright() as playwright,
    ):
        chromium = shutil.which("chromium") or shutil.which("google-chrome")
        browser = playwright.chromium.launch(executable_path=chromium)
        page = browser.new_page(viewport={"width": 1280, "height": 720})
        page.set_default_timeout(30_000)
        page.goto(f"{url}formgrader/gradebook?token={token}")
        page.evaluate("localStorage.setItem('a4-marker', 'Simulated')")
        page.add_init_script(_TIMER % (QUESTION.name, IS_READY[name]))
        listing = f"{url}formgrader/api/submitted_notebooks/pca/pca"
        first = page.request.get(listing).json()[0]
        page.goto(f"{url}formgrader/submissions/{first['id']}/#{QUESTION.name}")
        page.wait_for_selector("body[aria-busy=false], .score:focus")
        keys, waits = mark(page, name, options.answers, options.reading)
        stored = sum(row["written_score"] for row in page.request.get(listing).json())
    if stored != options.answers - options.answers // 2 / 2:
        raise SystemExit(f"The marks that were typed are not those stored ({name}).")
    ninetieth = statistics.quantiles(waits, n=10, method="inclusive")[-1]
    times = (f"{each:.0f} ms" for each in (statistics.median(waits), ninetieth, max(waits)))
    return f"| {name} | {keys[0]} | {min(keys[1::2])} | {' | '.join(times)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--students", type=int, default=300)
    parser.add_argument("--answers", type=int, default=30)
    parser.add_argument("--reading", type=float, default=1.5, metavar="SECONDS")
    parser.add_argument("--before", type=Path, metavar="DIR")
    options = parser.parse_args()

    versions = {"before": options.before.resolve() / ".venv/bin"} if options.before else {}
    versions["after"] = Path(sys.executable).parent
    print("| Page | Keys, full marks | Keys, half with a reason | Median | 90% | Longest |")
    print("|---|" + "---:|" * 5)
    with tempfile.TemporaryDirectory() as scratch:
        write_class(Path(scratch, "class"), options.students)
        for name, scripts in versions.items():
            print(measure(name, scripts, Path(scratch), options), flush=True)


if __name__ == "__main__":
    main()
