"""Keep the gradebook's cells in step with the exercises and questions.

nbgrader refuses to add a cell once anyone has been graded. Here its rows follow at the next
rebuild, and all marks stay as they are.
"""

from alembic.script import ScriptDirectory
from nbgrader import api
from nbgrader.dbutil import ALEMBIC_DIR
from sqlalchemy import delete, select, text
from sqlalchemy.orm import Session

from grading.course import Course
from grading.gradebook.database import connect


def create_database(course: Course) -> None:
    """Record the schema's version, for which nbgrader would need `alembic` on the PATH."""
    course.database.open("ab").close()
    with connect(course, write=True, any_format=True) as database:
        if not database.execute("SELECT name FROM sqlite_master").fetchall():
            version = ScriptDirectory(ALEMBIC_DIR).get_current_head()
            database.execute("CREATE TABLE alembic_version (version_num VARCHAR(32) NOT NULL)")
            database.execute("INSERT INTO alembic_version VALUES (?)", (version,))


def register_cells(gradebook: api.Gradebook, name: str, cells: list[dict]) -> None:
    """Give the assignment `name` these cells of its source notebook, in one transaction."""
    db = gradebook.db
    try:
        db.execute(text("BEGIN IMMEDIATE"))
        parent = db.scalar(select(api.Assignment).filter_by(name=name))
        parent = parent or api.Assignment(name, course_id=gradebook.course_id)
        notebook = next((nb for nb in parent.notebooks if nb.name == name), None)
        notebook = notebook or api.Notebook(name=name, assignment=parent)
        db.add(notebook)
        _match_cells(db, notebook, cells)
        db.commit()
    finally:
        db.rollback()


def _match_cells(db: Session, notebook: api.Notebook, cells: list[dict]) -> None:
    wanted = {cell["metadata"]["nbgrader"]["grade_id"]: cell for cell in cells}
    for cell in (*notebook.grade_cells, *notebook.solution_cells):
        if cell.name not in wanted:
            for table in (api.Grade, api.Comment):
                db.execute(delete(table).where(table.cell_id == cell.id))
            db.delete(cell)
    graded = {cell.name: cell for cell in notebook.grade_cells}
    for name, cell in wanted.items():
        settings = cell["metadata"]["nbgrader"]
        if name in graded:
            graded[name].max_score = settings["points"]
            continue
        added = api.GradeCell(name=name, max_score=settings["points"], cell_type=cell["cell_type"])
        added.notebook = notebook
        db.add(added)
        if settings["solution"]:
            db.add(api.SolutionCell(name=name, notebook=notebook))
