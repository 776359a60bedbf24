"""Run notebooks and single cells in a real kernel."""

import ast
import base64
import copy
import shutil
from pathlib import Path

from nbclient import NotebookClient
from nbformat.v4 import new_code_cell, new_notebook

import a4
from a4kit.assignment import find_assignment
from grading.authoring.lessons import instructor_notebook
from grading.reference import stub_source

# Notes each prediction's outcome, by its first option, and the pixel size of each figure's text.
SPY = """
import matplotlib.text
from a4kit.lesson.widgets import Prediction

def spy(outcomes={}, text_sizes=[], reveal=Prediction.reveal, draw=matplotlib.text.Text.draw):
    def noting_reveal(self, outcome):
        outcomes[self.options[0]] = self.options[outcome]
        reveal(self, outcome)

    def noting_draw(self, renderer):
        if self.get_visible() and self.get_text():
            shrunk = min(1, 519 / self.figure.bbox.width)  # to the width of a cell at 1366 x 768
            text_sizes.append(self.get_fontsize() * self.figure.dpi / 72 * shrunk)
        draw(self, renderer)

    Prediction.reveal, matplotlib.text.Text.draw = noting_reveal, noting_draw
    return outcomes, text_sizes

spied_outcomes, spied_text_sizes = spy()
"""


class Kernel:
    """A kernel that works in `folder`, and imports `a4` from there if the folder has one."""

    def __init__(self, folder, name=""):
        self.client = NotebookClient(
            new_notebook(),
            kernel_name=name,
            timeout=600,
            resources={"metadata": {"path": str(folder)}},
        )
        self.running = self.client.setup_kernel()

    def __enter__(self):
        self.running.__enter__()
        return self

    def __exit__(self, *error):
        self.running.__exit__(*error)

    def run(self, notebook, allow_errors=False):
        """Run all cells and return the notebook with outputs. A traceback raises by default."""
        self.client.nb = copy.deepcopy(notebook)
        self.client.allow_errors = allow_errors
        self.client.reset_execution_trackers()
        for index, cell in enumerate(self.client.nb.cells):
            self.client.execute_cell(cell, index)
        return self.client.nb

    def execute(self, code, allow_errors=False):
        return self.run(new_notebook(cells=[new_code_cell(code)]), allow_errors).cells[0].outputs

    def value(self, expression):
        """The value of an expression that gives plain data or a NumPy array, as plain data."""
        plain = "v.tolist() if hasattr(v, 'tolist') else v"
        return ast.literal_eval(
            text_of(self.execute(f"print(repr((lambda v: {plain})({expression})))"))
        )


def text_of(outputs):
    return "\n".join(
        output.get("text") or output.get("data", {}).get("text/plain", "") for output in outputs
    )


def pictures_of(outputs):
    """The PNG files among the outputs."""
    shown = [output.get("data", {}) for output in outputs]
    return [base64.b64decode(data["image/png"]) for data in shown if "image/png" in data]


def lesson_says(name):
    """Gives an assertion that ties an experiment to the phrases that it stands behind."""
    cells = instructor_notebook(find_assignment(name)).cells
    text = " ".join(" ".join(cell.source for cell in cells).split())

    def says(*phrases):
        missing = [phrase for phrase in phrases if phrase not in text]
        assert not missing, f"The lesson no longer says {missing}"

    return says


def student_copy(folder, assignment):
    """Give `folder` its own `a4`, and return the untouched file that a student would edit."""
    shutil.copytree(Path(a4.__file__).parent, folder / "a4")
    file = folder / "a4" / f"{assignment.module}.py"
    file.write_text(stub_source(assignment), encoding="utf-8")
    return file
