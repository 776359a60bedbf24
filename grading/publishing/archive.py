"""The feedback pages as one zip file, named so that a platform delivers each to its student."""

import io
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from a4kit.errors import A4Error
from grading.collecting.ledger import record_feedback
from grading.collecting.receipts import Account, load_receipts
from grading.gradebook.outputs import write_output
from grading.publishing.pages import page_renderer
from grading.publishing.standings import Standings

PLAIN = "plain"
_FLAT_JOINTS = {"brightspace": " - ", "canvas": "_", "moodle": ""}


def write_archive(
    standings: Standings, path: Path, platform: str | None = None
) -> tuple[int, dict[str, str]]:
    """Zip a fresh page for each student with a final grade.

    `platform` defaults to the one that the work was downloaded from. Returns the number of pages
    and, by student, why there is none.
    """
    receipts = load_receipts(standings.course, standings.assignment)
    accounts = {student: receipt.accounts for student, receipt in receipts.items()}
    platform = platform or _only_platform({name for each in accounts.values() for name in each})
    file, render = f"{standings.assignment.stem}_feedback", page_renderer(standings)
    left_out, zipped = {}, io.BytesIO()
    grades = {each.student.id: each.grade for each in standings.students}
    with ZipFile(zipped, "w", ZIP_DEFLATED) as archive:
        for each in standings.students:
            student = each.student.id
            if each.grade is None:
                left_out[student] = f"No final grade ({each.status})."
            elif platform == PLAIN:
                archive.writestr(f"{file}_{student}.html", render(each))
            elif account := accounts.get(student, {}).get(platform):
                sharing = [p for p in each.partners if accounts.get(p, {}).get(platform) == account]
                if any(grades.get(partner) != each.grade for partner in sharing):
                    left_out[student] = (
                        "Their team would see this page, and does not have the same grade. "
                        f"`--format {PLAIN}` has it."
                    )
                else:
                    name = f"{file}_{student}" if sharing else file
                    archive.writestr(_entry(account, f"{name}.html"), render(each))
            else:
                left_out[student] = (
                    f"Handed in nothing through {platform.title()}, so it has no place for the "
                    f"page. `--format {PLAIN}` has it."
                )
    write_output(standings.course, path, zipped.getvalue())
    final = [each.student.id for each in standings.students if each.grade is not None]
    record_feedback(standings.course, standings.assignment.name, final)
    return len(standings.students) - len(left_out), left_out


def _only_platform(platforms: set[str]) -> str:
    if len(platforms) > 1:
        raise A4Error(f"Work came from {' and '.join(sorted(platforms))}. Choose with --format.")
    return next(iter(platforms), PLAIN)


def _entry(account: Account, file: str) -> str:
    """A platform ignores, with no warning, a file that is not named as in its own download."""
    joint = _FLAT_JOINTS[account.platform] if account.flat else "/"
    return f"{account.folder}{joint}{file}"
