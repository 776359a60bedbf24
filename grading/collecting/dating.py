"""Giving uploads the times in a platform's table, which may be older or newer than the download."""

from collections import defaultdict
from datetime import datetime

from msgspec.structs import replace

from grading.gradebook import kinds
from grading.ledger.cases import downloaded_by
from grading.ledger.ledger import Ledger
from grading.rules.facts import Upload

_STALE = "the time in Moodle's worksheet is that of their earlier work"
_MOVED = (
    "Canvas marks this work as late in one download and not in another, so its due date has "
    "moved. If that was an extension, enter it in course.toml"
)


def merge_uploads(ledger: Ledger, read: list[Upload]) -> dict[str, Upload]:
    """Those that are news. The same download may come again, with another worksheet."""
    known, news = ledger[kinds.UPLOADS], dict[str, Upload]()
    timed = {u.key: u for u in (*read, *known.values()) if u.clock == "platform"}
    at_time = defaultdict(set)
    for upload in timed.values():
        at_time[upload.sender, upload.latest].add(upload.key)
    for upload in read:
        old = news.get(upload.key) or known.get(upload.key)
        rivals = at_time[upload.sender, upload.latest] - {upload.key}
        is_moodles = ledger[kinds.SENDERS][upload.sender].platform == "moodle"
        if old and old.marked_late != upload.marked_late:
            doubts = tuple(dict.fromkeys((*old.doubts, _MOVED)))
            news[upload.key] = replace(old, marked_late=True, doubts=doubts)
        elif old and old.clock in ("platform", "rival"):
            if is_moodles and upload.clock == "platform" and not rivals:
                news[upload.key] = _with_second_time(old, upload.latest, ledger)
        elif is_moodles and upload.clock == "platform" and rivals & known.keys():
            untimed = {"clock": "file", "earliest": None, "latest": upload.seen}
            news[upload.key] = old or replace(upload, notes=(*upload.notes, _STALE), **untimed)
        elif not old or upload.clock == "platform":
            news[upload.key] = replace(upload, seen=(old or upload).seen)
        elif not upload.commit:  # the oldest download tells best since when it exists
            base = upload if upload.clock == "unreadable" else old
            latest = min(old.latest, upload.latest, key=ledger.in_utc)
            news[upload.key] = replace(base, seen=old.seen, latest=latest)
    return news


def _with_second_time(upload: Upload, time: datetime, ledger: Ledger) -> Upload:
    """Either the first worksheet was stale, or the download is. So it lies between the two."""
    times = sorted({upload.earliest or time, upload.latest, time})
    if len(times) == 1 or time.replace(tzinfo=ledger.policy.zone) > upload.seen:
        return upload
    return replace(upload, clock="rival", earliest=times[0], latest=times[-1])


def take_late_times(ledger: Ledger, times: dict[str, datetime]) -> list[str]:
    """Canvas's, by its id. Each is that of the last submission: the first download that has it."""
    late: dict[str, list[Upload]] = defaultdict(list)
    news, lacking, zone = {}, {}, ledger.policy.zone
    for upload in ledger.uploads.values() if times else ():
        if upload.marked_late:
            late[upload.sender].append(upload)
    for user, given in times.items():
        time = ledger.in_utc(given)
        own = sorted(late[kinds.canvas_sender(user)], key=lambda u: (u.order, u.latest))
        own = [u for u in own if u.earliest in (None, time) and downloaded_by(u, zone) >= time]
        fitting = [u for u in own if u.latest >= time] or own[-1:]
        if fitting:
            stored = ledger[kinds.UPLOADS][fitting[0].key]
            news[stored.key] = replace(stored, clock="platform", earliest=given, latest=given)
        else:
            lacking[user] = time
    ledger.add(kinds.UPLOADS, news)
    ledger.add(kinds.AWAITED, {f"{s}/{u}": lacking[u] for u in lacking for s in _users(ledger, u)})
    said = f"Canvas has late work that no download had yet, from the ids {', '.join(lacking)}."
    return [f"{said} Download again, and collect both."] if lacking else []


def _users(ledger: Ledger, user: str) -> list[str]:
    """The students who have this id on Canvas, or else all who may have it."""
    sender = kinds.canvas_sender(user)
    known = [each.id for each in ledger.students.matcher.by_platform_id("canvas", user)]
    known += [id_ for u in ledger.uploads.values() if u.sender == sender for id_ in u.owners]
    unknown = (
        id_ for id_, each in ledger.students.roster.items() if "canvas" not in each.platform_ids
    )
    return known or [id_ for id_ in unknown if not ledger.uploads_of(id_)]
