"""Moodle's worksheets do not say which sitting an extension is for. Its date mostly does."""

from collections.abc import Callable, Container, Iterable
from datetime import datetime

from grading.gradebook.kinds import Participant
from grading.settings import Resit


class MoodleExtensions:
    def __init__(
        self,
        rows: Iterable[tuple[str, Participant]],
        resit: Resit | None,
        overruled: Container[str],
        in_utc: Callable[[datetime], datetime],
    ) -> None:
        """`rows` come with their student. The teacher has entered those of the `overruled`."""
        self.first: dict[str, datetime] = {}  # by student, as the next two
        self.resit: dict[str, datetime] = {}
        self.doubts: list[tuple[str, str]] = []
        for student, row in rows:
            time, doubt = row.extension and in_utc(row.extension), ""
            said = f"Moodle's extension to {row.extension:%Y-%m-%d %H:%M}" if time else ""
            if resit and (before := _before(row, resit.opens, in_utc)):
                self.first[student] = in_utc(before)
            if time and resit and time >= resit.deadline:
                self.resit[student] = time
            elif student in overruled:
                continue
            elif time and resit and time >= resit.opens:
                doubt = f"{said} ends during the resit, and is not used"
            elif time:
                self.first[student] = time
            if row.unreadable:
                doubt = f"Moodle's extension {row.unreadable!r} cannot be read"
            elif row.is_disputed and not doubt:
                doubt = f"{said} is used, but another worksheet lacks it"
            if doubt:
                self.doubts.append((student, doubt))


def _before(
    row: Participant, opens: datetime, in_utc: Callable[[datetime], datetime]
) -> datetime | None:
    """The extension in the newest worksheet that shows nothing of the resit."""
    earlier = (pair for pair in row.versions if all(in_utc(t) < opens for t in pair if t))
    return max(earlier, key=lambda pair: [t or datetime.min for t in pair], default=(None, None))[1]
