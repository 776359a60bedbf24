"""What goes into one student's folder in submitted/, and what is said about it."""

import shlex
from dataclasses import dataclass, replace
from datetime import datetime, tzinfo

from a4kit.assignment import Assignment
from grading.collecting.attempts import Attempt, attempts_in
from grading.collecting.deadlines import Deadlines
from grading.collecting.ledger import Feedback, File, FileStore, HandIn
from grading.collecting.moodle import STATUS_NOTE
from grading.collecting.receipts import TIMESTAMP, Contents, Part, Receipt, Stamp, is_same
from grading.collecting.versions import Versions
from grading.scoring.resit import RESIT_FILE, RESIT_TEXT

EXCHANGE_SECRET = "submission_secret.txt"  # nbgrader's exchange returns feedback by it


@dataclass(frozen=True)
class Selection:
    files: Contents
    unused: Contents
    receipt: Receipt
    question: str = ""  # for the instructor, on which file is the report


@dataclass(frozen=True)
class Selector:
    assignment: Assignment
    store: FileStore
    zone: tzinfo | None
    deadlines: Deadlines
    feedback: dict[str, Feedback]

    def select(
        self,
        student: str,
        hand_ins: list[HandIn],
        repairs: list[tuple[str, str]],
        shown: Attempt | None,
    ) -> Selection | None:
        """The folder holds `shown` while that is an attempt, or else the first whole one."""
        if not any(hand_in.files for hand_in in hand_ins):
            return None
        by_age = sorted(
            hand_ins, key=lambda hand_in: (not hand_in.is_past, hand_in.time(self.zone))
        )
        newest = max(file.stamp.earliest(self.zone) for h in hand_ins for file in h.files)
        opened = self.deadlines.resit_opening(student, newest)
        admitted, waiting = self._admit(student, hand_ins, opened)
        resit = self._first_for_resit(admitted, opened) if opened else None
        versions = Versions(admitted, self.assignment, self.store, self.zone)
        own_last = sorted(by_age, key=lambda hand_in: student in hand_in.owners)
        receipt = Receipt(
            by_age[-1].time(self.zone),
            accounts={h.account.platform: h.account for h in own_last if h.account},
            codes=tuple(self._labelled(_repaired(part, repairs), resit) for part in versions.codes),
            reports=tuple(_repaired(part, repairs) for part in versions.reports),
            newest=newest,
            resit_opened=opened,
            resit=resit,
            partners=tuple(sorted({id_ for h in hand_ins for id_ in h.holders} - {student})),
        )
        attempt = _choose(attempts_in(receipt, student, self.deadlines), shown)
        code, report, notebook = attempt.code, attempt.report, versions.notebook
        if receipt.codes and (code is None or code.untouched) and code is not receipt.codes[-1]:
            notebook = None  # its definitions would be graded, and may be late
        parts = [part for part in (notebook and _repaired(notebook, repairs), report, code) if part]
        work = [part for part in (code, report) if part and not part.untouched] or parts
        time = max((part.stamp.earliest(self.zone) for part in work), default=receipt.timestamp)

        files = {path: digest for part in parts for path, digest in part.files.items()}
        used = {path for part in versions.codes[-1:] for path in part.files} | files.keys()
        unused = {path: d for path, d in versions.other_files().items() if path not in used}
        unused |= {f"after feedback/{file.path}": file.digest for file in waiting}
        if EXCHANGE_SECRET in unused:
            files[EXCHANGE_SECRET] = unused.pop(EXCHANGE_SECRET)
        files[TIMESTAMP] = self.store.put(f"{time:%Y-%m-%d %H:%M:%S.%f} UTC".encode())

        sources = {(part.source, part.commit) for part in parts}
        speaking = [h for h in hand_ins if h is by_age[-1] or (h.source, h.commit) in sources]
        notes = tuple(dict.fromkeys(note for hand_in in speaking for note in hand_in.notes))
        warnings = self._warnings(student, versions, waiting, by_age[-1])
        receipt = replace(
            receipt, timestamp=time, code=code, report=report, notes=notes, warnings=warnings
        )
        return Selection(files, unused, receipt, versions.question)

    def _first_for_resit(self, hand_ins: list[HandIn], opened: datetime) -> Stamp | None:
        """Neither a file that was only downloaded again nor the instructor's own starts a resit."""
        files = [file for h in hand_ins if not h.is_by_hand for file in h.files]
        old = {file.digest for file in files if file.stamp.earliest(self.zone) < opened}
        stamps = (
            file.stamp
            for file in files
            if file.stamp.earliest(self.zone) >= opened and file.kind != "notebook"
            if file.digest not in old or file.stamp.clock in ("platform", "timestamp")
        )
        return min(stamps, key=lambda stamp: stamp.earliest(self.zone), default=None)

    def _labelled(self, code: Part, resit: Stamp | None) -> Part:
        """The resit's code is graded on cases of its own."""
        if resit is None or code.stamp.earliest(self.zone) < resit.earliest(self.zone):
            return replace(code, files={p: d for p, d in code.files.items() if p != RESIT_FILE})
        return replace(code, files=code.files | {RESIT_FILE: self.store.put(RESIT_TEXT)})

    def _admit(
        self, student: str, hand_ins: list[HandIn], resit_opened: datetime | None
    ) -> tuple[list[HandIn], list[File]]:
        """Feedback gives answers away, so new work after it waits for the instructor's word."""
        if (feedback := self.feedback.get(student)) is None:
            return hand_ins, []
        due, until = self.deadlines.of(student), feedback.accepted or feedback.sent

        def counts(hand_in: HandIn, file: File) -> bool:
            is_in_time = file.stamp.seen <= until or (due and not due.days_late(file.stamp.seen))
            return bool(is_in_time) or hand_in.is_by_hand or file.kind == "other"

        def counts_for_resit(file: File) -> bool:
            resit_due, sent = self.deadlines.resit_of(student), feedback.sent_on_resit
            if not (resit_due and resit_opened) or file.stamp.earliest(self.zone) < resit_opened:
                return False
            seen = file.stamp.seen
            return sent is None or seen <= max(sent, until) or not resit_due.days_late(seen)

        # The same download may come again, as when Moodle's worksheet adds its time.
        known = {(h.source, f.digest) for h in hand_ins for f in h.files if counts(h, f)}
        admitted = [
            replace(
                h,
                files=[f for f in h.files if (h.source, f.digest) in known or counts_for_resit(f)],
            )
            for h in hand_ins
        ]
        digests = {file.digest for hand_in in admitted for file in hand_in.files}
        files = (file for hand_in in hand_ins for file in hand_in.files)
        return admitted, [f for f in files if f.digest not in digests and f.kind != "notebook"]

    def _warnings(
        self, student: str, versions: Versions, waiting: list[File], newest: HandIn
    ) -> tuple[str, ...]:
        warnings = [f"{path} does not seem to be the report." for path in versions.passed_over]
        warnings += [note for note in newest.notes if note.startswith(STATUS_NOTE)]
        if waiting:
            warnings.append(
                "Work came after the feedback, and does not count. To let it: "
                f"a4-grade collect {self.assignment.name} --accept {shlex.quote(student)}"
            )
        return tuple(dict.fromkeys(warnings))


def _choose(attempts: list[Attempt], shown: Attempt | None) -> Attempt:
    def preference(attempt: Attempt) -> tuple[bool, ...]:
        code, report = attempt.code, attempt.report
        is_whole = code is not None and not code.untouched and report is not None
        is_shown = shown and is_same(code, shown.code) and is_same(report, shown.report)
        return bool(is_shown), is_whole, not is_whole and attempt is attempts[-1]

    return max(attempts, key=preference)


def _repaired(part: Part, repairs: list[tuple[str, str]]) -> Part:
    for before, after in repairs:
        files = {path: after if was == before else was for path, was in part.files.items()}
        part = replace(part, files=files)
    return part
