"""Turn a lesson's text master into the students' notebook, the instructor's and a marking guide."""

from grading.authoring.lessons.guide import Guide, marking_guide
from grading.authoring.lessons.notebooks import (
    draw_targets,
    instructor_notebook,
    student_notebook,
    use_solutions,
)

__all__ = [
    "Guide",
    "draw_targets",
    "instructor_notebook",
    "marking_guide",
    "student_notebook",
    "use_solutions",
]
