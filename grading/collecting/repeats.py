"""Knowing an upload again in a fresh download, whose files have new dates.

The teacher's decisions hang on an upload's key, so it must keep that.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from datetime import datetime

from msgspec.structs import replace

from grading.gradebook.kinds import Match
from grading.rules.facts import Upload

InUtc = Callable[[datetime], datetime]


def with_known_keys(
    read: Iterable[tuple[Upload, Match]], known: dict[str, Upload], in_utc: InUtc
) -> Iterator[tuple[Upload, Match]]:
    by_sender = defaultdict(list)
    for upload in known.values():
        by_sender[upload.sender].append(upload)
    for upload, match in read:
        own = by_sender[upload.sender]
        if upload.key not in known and upload.clock in ("file", "unreadable", "platform"):
            twins = (old.key for old in own if _is_same(old, upload, own, in_utc))
            upload = replace(upload, key=next(twins, upload.key))
        own.append(upload)
        yield upload, match


def _is_same(old: Upload, new: Upload, others: list[Upload], in_utc: InUtc) -> bool:
    if _content(old) != _content(new):
        return False
    if new.marked_late is not None:  # Canvas numbers each upload
        return True
    first, last = sorted((old, new), key=lambda each: in_utc(each.latest))
    start, end = in_utc(first.latest), in_utc(last.latest)
    if last.earliest and in_utc(last.earliest) > start:  # the same files, handed in once more
        return False
    between = (each for each in others if start < in_utc(each.latest) < end)
    return all(_content(each) == _content(new) for each in between)


def _content(upload: Upload) -> object:
    files = sorted((file.path, file.digest) for file in upload.files)
    source = upload.source if upload.marked_late is None else ""  # Canvas's LATE comes and goes
    return source, upload.order, upload.commit, files, upload.problems
