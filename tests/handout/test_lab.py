"""The first five minutes, in real JupyterLab in a real browser."""

import os
import re
import shutil
import subprocess
import sys

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.handout.helpers import MODULE, NOTEBOOK, STUB_LINE, commit, git, read

CHROMIUM = shutil.which("chromium") or shutil.which("google-chrome")
PATIENCE = 180_000  # milliseconds

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="no Chromium on PATH")


@pytest.fixture
def address(clone, tmp_path):
    """Run `a4 lab` in the clone, away from this user's own Jupyter settings."""
    homes = ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR")
    options = ["--no-browser", "--allow-root", "--expose-app-in-browser", "--ip=127.0.0.1"]
    with subprocess.Popen(
        [sys.executable, "-m", "a4kit", "lab", *options],
        cwd=clone,
        env={**os.environ, **{name: str(tmp_path / name) for name in homes}},
        stderr=subprocess.PIPE,
        text=True,
    ) as server:
        try:
            links = (re.search(r"http://127\S+token=\w+", line) for line in server.stderr)
            yield next(filter(None, links))[0]
        finally:
            server.terminate()
            server.communicate()


@pytest.fixture
def page(address):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM)
        page = browser.new_page(viewport={"width": 1366, "height": 768})
        page.set_default_timeout(PATIENCE)
        page.goto(address)
        yield page
        browser.close()


def select(page, text):
    """Scroll to the first cell that holds `text`, and make it the active one."""
    page.evaluate(
        """async text => {
            const panel = [...jupyterapp.shell.widgets("main")].find(tab => tab.sessionContext);
            await panel.sessionContext.ready;
            jupyterapp.shell.activateById(panel.id);
            const cells = panel.content.widgets;
            const index = cells.findIndex(cell => cell.model.sharedModel.source.includes(text));
            panel.content.activeCellIndex = index;
            await panel.content.scrollToItem(index, "start");
        }""",
        text,
    )
    return page.locator(".jp-Notebook .jp-Cell.jp-mod-active")


def run(page, text):
    cell = select(page, text)
    page.evaluate("jupyterapp.commands.execute('notebook:run-cell')")
    return cell.locator(".jp-OutputArea").first


def run_all_above(page, text):
    cell = select(page, text)
    page.evaluate("jupyterapp.commands.execute('notebook:run-all-above')")
    return cell


def save(page):
    with page.expect_response(
        lambda response: response.request.method == "PUT" and "/contents/" in response.url
    ):
        page.keyboard.press("Control+s")


def test_from_a4_lab_to_a_passed_check_a_slider_and_a_pulled_correction(
    page, clone, second_edition
):
    notebook, editor = page.locator(".jp-NotebookPanel"), page.locator(".jp-FileEditor:visible")
    expect(notebook).to_contain_text("Dimensionality reduction", timeout=PATIENCE)
    expect(editor).to_contain_text("Assignment `pca`", timeout=PATIENCE)

    # In a new kernel, a cell says what to run first.
    expect(run(page, "sliders(")).to_contain_text("Run All Above", timeout=PATIENCE)

    # With another file in front, an exercise's link brings its stub back, beside the lesson.
    page.locator(".lm-TabBar-tab", has_text="clustering.py").click()
    board = run(page, "%reload_ext a4.lesson")
    for function in ("only_num", "score_new_data"):  # down the file, and up again
        board.get_by_role("link", name=function).click()
        expect(editor.get_by_text(function, exact=True).first).to_be_in_viewport(timeout=PATIENCE)
    heights = editor.locator(".cm-line", has_text=re.compile("^    [A-Z][a-z]+ ")).evaluate_all(
        "lines => lines.map(line => line.offsetHeight)"
    )
    assert max(heights) < 1.5 * min(heights), "a docstring's line wraps"
    left, right = notebook.bounding_box(), editor.bounding_box()
    assert left["x"] + left["width"] <= right["x"]

    check = 'a4.check("center_and_scale")'
    run_all_above(page, check)
    expect(run(page, check)).to_contain_text("not started", timeout=PATIENCE)
    answer = read(clone / MODULE)
    for body in (
        "(X - X.mean(0)) / X.std(0), X.mean(0), X.std(0)",
        "X_norm * orig_std + orig_center",
    ):
        answer = answer.replace(STUB_LINE, f"    return {body}\n", 1)
    editor.click()
    page.keyboard.press("Control+a")
    page.keyboard.insert_text(answer)
    save(page)
    expect(run(page, check)).to_contain_text("✓", timeout=PATIENCE)

    cell = run_all_above(page, "sliders(")
    output = run(page, "sliders(")
    before = output.locator("img").get_attribute("src")
    assert output.locator("img").bounding_box()["width"] > 500
    cell.locator(".noUi-handle").press("ArrowLeft")
    expect(output.locator("img")).not_to_have_attribute("src", before, timeout=PATIENCE)

    cell = select(page, "*Your answer here.*")
    cell.dblclick()
    cell.locator(".cm-content").click()
    page.keyboard.press("Control+a")
    page.keyboard.insert_text("The points lie near a line.")
    save(page)
    # A saved widget would be an error message on the next day's kernel.
    assert "Run this cell to get a slider" in read(clone / NOTEBOOK)
    assert "widget-view" not in read(clone / NOTEBOOK)
    commit(clone)
    git(clone, "pull", "--no-rebase", "--no-edit", str(second_edition))
    assert "The points lie near a line." in read(clone / NOTEBOOK)
    assert "# corrected code" in read(clone / NOTEBOOK)
