"""The teacher's decisions in formats 1 and 2. They hung on a student, and now go to the work."""

from datetime import datetime
from decimal import Decimal

from msgspec.structs import replace

from a4kit.basics.files import digest
from grading.gradebook import kinds
from grading.ledger.ledger import Ledger
from grading.opening.old_formats import Old
from grading.opening.old_uploads import sender_id
from grading.rules.facts import Ruling, Upload


def add_decisions(ledger: Ledger, old: Old, history: list[Old]) -> None:
    on_time, accepted, rulings = list[Upload](), list[Upload](), {}
    times, sent = dict[str, datetime](), {}
    for student, own in old["time"].items():
        seen = _seen_by(ledger, student, own.pop("on_time", None))
        on_time += [upload for upload in seen if upload.clock == "file" and not upload.marked_late]
        times |= {f"{student}/{table}": datetime.fromisoformat(time) for table, time in own.items()}
    for student, own in old["feedback"].items():
        accepted += _seen_by(ledger, student, own["accepted"])
        given = filter(None, (own.get("sent"), own.get("sent_on_resit")))
        sent[student] = tuple(map(datetime.fromisoformat, given))
    changes = (r for r in history if (r["assignment"], r["subject"]) == (ledger.name, "ruling"))
    ruled = {row["about"]: row["time"] for row in changes}
    for student, own in old["ruling"].items():
        by_hand = (upload for upload in ledger.uploads_of(student) if upload.clock == "teacher")
        covered = {upload.key for upload in (*_seen_by(ledger, student, ruled[student]), *by_hand)}
        rulings[student] = Ruling(Decimal(own["grade"]), own["reason"], tuple(sorted(covered)))
    ledger.add(kinds.TIMES, times)
    ledger.add(kinds.ON_TIME, {upload.key: True for upload in on_time})
    ledger.add(kinds.ACCEPTED, {upload.key: True for upload in accepted})
    ledger.add(kinds.RULINGS, rulings)
    ledger.add(kinds.FEEDBACK, sent)
    ledger.add(kinds.EXCUSALS, old["excusal"])
    _add_dismissals(ledger, old)


def _seen_by(ledger: Ledger, student: str, time: str | None) -> list[Upload]:
    uploads = ledger.uploads.values() if student == "*" else ledger.uploads_of(student)
    return [upload for upload in uploads if time and upload.seen <= datetime.fromisoformat(time)]


def _add_dismissals(ledger: Ledger, old: Old) -> None:
    """A case has another ticket now. Its text is the same, but for that on a Word file."""

    def was_dismissed(text: str) -> bool:
        text = text.replace(
            ", of that name, in their submitted folder", " in their submitted folder, and collect"
        )
        return digest(text.encode(errors="replace"))[: kinds.TICKET] in old["dismissal"]

    cases = ((id_, case) for id_, facts in ledger.facts_of.items() for case in facts.cases)
    closed = [c.ticket for id_, c in cases if c.details and was_dismissed(f"{id_} {c.details[0]}")]
    senders = (hand_in["sender"]["key"] for hand_in in old["hand_in"].values())
    nobodys = {sender_id(key, ledger.name) for key in senders if was_dismissed(key)}
    unowned = {
        k: match for k, match in ledger.ownership.open.items() if kinds.sender_of(k) in nobodys
    }
    ledger.add(kinds.DISMISSALS, dict.fromkeys(closed, True))
    ledger.add(
        kinds.MATCHES, {k: replace(match, is_dismissed=True) for k, match in unowned.items()}
    )
