"""The feedback pages as one zip file, named so that a platform delivers each to its student."""

import io
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from a4kit.errors import A4Error
from grading.gradebook.outputs import write_output
from grading.ledger.standings import Standing, Standings
from grading.publishing.pages import page_renderer, record_feedback

PLAIN = "plain"
_FLAT_JOINTS = {"brightspace": " - ", "canvas": "_", "moodle": ""}


def write_archive(
    standings: Standings, path: Path, platform: str | None = None
) -> tuple[int, dict[str, str]]:
    """Zip a fresh page for each student with a final grade.

    `platform` defaults to the one that the work was downloaded from. Returns the number of pages
    and, by student, why there is none.
    """
    platform = platform or _only_platform(
        {s.platform for s in standings.senders.values() if s.user}
    )
    places = {each.student.id: _place(each, platform) for each in standings.students}
    file, render = f"{standings.assignment.stem}_feedback", page_renderer(standings)
    left_out, zipped = {}, io.BytesIO()
    grades = {each.student.id: each.grade for each in standings.students}
    with ZipFile(zipped, "w", ZIP_DEFLATED) as archive:
        for each in standings.students:
            student, place = each.student.id, places[each.student.id]
            sharing = [id_ for id_ in each.partners if places.get(id_) == place]
            if each.grade is None:
                left_out[student] = f"No final grade ({each.status})."
            elif platform == PLAIN:
                archive.writestr(f"{file}_{student}.html", render(each))
            elif not place:
                left_out[student] = (
                    f"Handed in nothing through {platform.title()}, so it has no place for the "
                    f"page. `--format {PLAIN}` has it."
                )
            elif any(grades[partner] != each.grade for partner in sharing):
                left_out[student] = (
                    "Their team would see this page, and does not have the same grade. "
                    f"`--format {PLAIN}` has it."
                )
            else:
                name = f"{file}_{student}" if sharing else file
                archive.writestr(f"{place}{name}.html", render(each))
    write_output(standings.course, path, zipped.getvalue())
    record_feedback(standings.course, standings.assignment.name, grades.keys() - left_out.keys())
    return len(standings.students) - len(left_out), left_out


def _only_platform(platforms: set[str]) -> str:
    if len(platforms) > 1:
        raise A4Error(f"Work came from {' and '.join(sorted(platforms))}. Choose with --format.")
    return next(iter(platforms), PLAIN)


def _place(standing: Standing, platform: str) -> str:
    """A platform ignores, with no warning, a file that is not named as in its own download."""
    if (account := standing.account(platform)) is None:
        return ""
    sender, upload = account
    return upload.source + (_FLAT_JOINTS[platform] if sender.is_flat else "/")
