"""A changed file in submitted/ is a new state of what was handed in, and makes nobody late."""

from datetime import UTC, datetime
from pathlib import Path

from msgspec.structs import replace

from grading.gradebook import kinds
from grading.gradebook.shown import Shown
from grading.gradebook.store import FileStore
from grading.ledger.ledger import Ledger
from grading.reading.entries import Refused, file_entry
from grading.reading.parts import WORD_PROCESSORS
from grading.reading.sorting import describe
from grading.rules.attempts import Timeline
from grading.rules.facts import BLANK, FULL, Facts, File, Upload


class Repairs:
    """All are found before any is added, since teammates' folders show the same uploads."""

    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self.found: dict[str, File] = {}  # as facts
        self.disputed: list[tuple[str, File]] = []  # whose folder has another repair of that file

    def take(self, student: str, shown: Shown, path: str) -> bool:
        """Tell whether the file is a repair. If not, it is work that the teacher adds."""
        ledger = self._ledger
        try:
            data = file_entry(ledger.course.submitted(student, ledger.name) / path, path).read()
        except Refused:
            return False
        new = FileStore(ledger.course.file_store).put(data)
        files = [(upload, each) for upload in ledger.uploads_of(student) for each in upload.files]
        if path.lower().endswith(".pdf") and (chosen := [u for u, f in files if f.digest == new]):
            # It was copied from unused/: it is the report, and none between it and the shown one.
            since, until = min(u.latest for u in chosen), shown.time or datetime.now(UTC)
            for upload, each in files:
                if each.digest == new:
                    report = File("report", Path(path).name, new, FULL, is_sure=True)
                    self._replace(student, upload, each, report)
                elif each.kind == "report" and since <= upload.latest <= max(since, until):
                    self._replace(student, upload, each, File("other", each.path, each.digest))
            return True
        if originals := [(u, f) for u, f in files if _is_converted(f, path)]:
            upload, each = max(originals, key=lambda pair: pair[0].latest)
            self._replace(student, upload, each, File("report", path, new, FULL, is_sure=True))
            return True
        old = [(u, f) for u, f in files if (f.path, f.digest) == (path, shown.digest(path))]
        if any(each.kind == "code" and each.rank == BLANK for _, each in old):
            return False  # it is their first work
        if shown.is_resit and self._has_first_sitting(student, [u for u, _ in old]):
            return False  # it is for the resit, and the first sitting stays as it was
        for upload, each in old:
            uses = {*each.uses, *describe(each.kind, each.path, data, ledger.assignment).uses}
            self._replace(student, upload, each, replace(each, digest=new, uses=(*sorted(uses),)))
        return bool(old)

    def _has_first_sitting(self, student: str, uploads: list[Upload]) -> bool:
        timeline = Timeline(self._ledger.term, self._ledger.facts_of.get(student, Facts()))
        return any(each.upload in uploads and not each.is_resit for each in timeline.timings)

    def _replace(self, student: str, upload: Upload, old: File, new: File) -> None:
        repairs = self._ledger[kinds.REPAIRS].items()
        earlier = [key for key, file in repairs if file == old and key.startswith(upload.sender)]
        for key in earlier or [f"{upload.sender}/{old.digest}"]:
            if self.found.setdefault(key, new).digest != new.digest:
                self.disputed.append((student, new))


def _is_converted(file: File, path: str) -> bool:
    """Whether `path` is named as a PDF of this document. It then keeps the document's time."""
    original = Path(file.path)
    is_document = file.kind == "other" and original.suffix.lower() in WORD_PROCESSORS
    return is_document and f"{original.stem}.pdf".lower() == path.lower()
