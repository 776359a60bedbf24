"""The nbgrader configuration of a course folder."""

from pathlib import Path

from nbgrader.converters import Autograde, GenerateAssignment, GenerateFeedback
from traitlets.config import Config

from grading.nbgrader.autograde import autograde
from grading.nbgrader.exchange import Collect, ReleaseFeedback
from grading.nbgrader.feedback import generate_feedback
from grading.nbgrader.formgrader import CORRECTIONS, page_addition
from grading.nbgrader.marking_page import serve_marking
from grading.nbgrader.release import generate_release
from grading.nbgrader.takeover import amend_formgrader, take_over, take_over_marking


def configure_course(c: Config, root: Path) -> None:
    c.CourseDirectory.root = str(root)
    c.ExchangeFactory.collect = Collect
    c.ExchangeFactory.release_feedback = ReleaseFeedback
    c.ExportApp.plugin_class = "grading.nbgrader.scores_csv.ScoresCsv"
    take_over(Autograde, autograde)
    take_over(GenerateAssignment, generate_release)
    take_over(GenerateFeedback, generate_feedback)
    amend_formgrader(CORRECTIONS, page_addition)
    take_over_marking(serve_marking)
