"""A notebook that is open on a real kernel, and a class that hands such notebooks in."""

import copy

from nbformat.v4 import new_code_cell, new_notebook

from tests.collecting.helpers import PCA, collect, configure, enrol, write
from tests.edition.helpers import exercise_cell, saved
from tests.grades import standings_by_id
from tests.lessons.helpers import text_of
from tests.marking.helpers import mark, nbgrader


class FrontEnd:
    """With `has_ids` it tells the kernel what JupyterLab does: which cell runs, and which went."""

    def __init__(self, kernel, notebook, has_ids=True):
        self.kernel, self.notebook, self.has_ids = kernel, copy.deepcopy(notebook), has_ids
        self.cells, self._deleted = self.notebook.cells, []
        self.exercises = {e.name: exercise_cell(self.notebook, e.name) for e in PCA.exercises}
        self.checks = {
            name: next(cell for cell in self.cells if f'a4.check("{name}")' in cell.source)
            for name in self.exercises
        }
        self.board = next(cell for cell in self.cells[::-1] if 'board("pca")' in cell.source)

    def run(self, *cells):
        """Return what the last one said."""
        for cell in cells:
            about = {"cellId": cell.id, "deletedCells": self._deleted}
            self.kernel.client.kc.session.metadata = about if self.has_ids else {}
            [ran] = self.kernel.run(new_notebook(cells=[cell]), allow_errors=True).cells
            cell.outputs, cell.execution_count, self._deleted = ran.outputs, ran.execution_count, []
        self.kernel.client.kc.session.metadata = {}
        return text_of(cell.outputs)

    def start(self):
        imports = next(cell for cell in self.cells if 'board("pca")' in cell.source)
        self.run(self.cells[1], imports, *self.exercises.values())
        self.cells.remove(imports)  # with its own board, so that only the last one is saved
        return self

    def add(self, source):
        self.cells.append(new_code_cell(source))
        return self.cells[-1]

    def delete(self, cell):
        self.cells.remove(cell)
        self._deleted.append(cell.id)

    def save(self, folder):
        (folder / "mine.ipynb").write_bytes(saved(self.notebook))
        return saved(self.notebook)


def graded(course, notebooks):
    """The standings of students who each hand in one of these notebooks, once all is marked."""
    ids = [f"s{1000000 + number}" for number in range(len(notebooks))]
    enrol(course, "student_id,name\n" + "".join(f"{id_},Simulated {id_}\n" for id_ in ids))
    configure(course, deadline="2999-01-01 23:59")
    files = {f"{id_}/pca.ipynb": notebook for id_, notebook in zip(ids, notebooks, strict=True)}
    collect(course, PCA, [write(course.root.parent / "handed in", files)])
    nbgrader(course.root, "autograde", "pca")
    for id_ in ids:
        mark(course, id_, [1] * len(PCA.questions))
    standings = standings_by_id(course, PCA)
    return [standings[id_] for id_ in ids]


def held_for_a_pass(standing):
    return next((hold for hold in standing.story.holds if hold.cause == "saved pass"), None)
