"""What every command does first with a course: load its material, and upgrade what it stores."""

from dataclasses import replace
from functools import cache

from a4kit.assignment import assignments
from grading.course import Course
from grading.gradebook.migration import migrate
from grading.gradebook.scores import StoredScore
from grading.material import BUNDLED, use_built_material
from grading.scoring.staleness import checks_digest, rules_digest
from grading.settings import load_settings


def open_course(course: Course | None = None) -> Course:
    """`course`, or else the one that the working directory lies in."""
    course = course or Course.here()
    use_built_material(course.material)

    @cache
    def rules(name: str, cpu_seconds: float) -> str | None:
        """The first release's exercises are the bundled ones. Edited ones may have changed."""
        limits = load_settings(course.root).assignments
        if course.material == BUNDLED and limits[name].cpu_seconds == cpu_seconds:
            return rules_digest(course, assignments()[name])
        return None

    def carry_over(score: StoredScore, cpu_seconds: float) -> StoredScore:
        name = score.result.assignment
        if name not in assignments() or (digest := rules(name, cpu_seconds)) is None:
            return score
        stamp = replace(score.stamp, checks=checks_digest(digest, score.result))
        return replace(score, stamp=stamp, is_carried_over=True)

    migrate(course, carry_over)
    return course
