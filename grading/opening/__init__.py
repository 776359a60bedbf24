"""What every command does first with a course: load its material, and upgrade what it stores."""

from grading.course import Course
from grading.gradebook.database import FORMAT, connect, format_of
from grading.material import use_built_material


def open_course(course: Course | None = None) -> Course:
    """`course`, or else the one that the working directory lies in."""
    course = course or Course.here()
    use_built_material(course.material)
    with connect(course, any_format=True) as db:
        is_old = format_of(db) < FORMAT or (course.state / "roster.json").exists()
    if is_old:
        from grading.opening.upgrade import upgrade

        upgrade(course)
    return course
