"""Merge a correction into a text that the student has changed too. Their lines always stay."""

import re
from difflib import SequenceMatcher
from pathlib import Path
from tempfile import TemporaryDirectory

from a4kit.workspace.git import Repository

_MARKER_SIZE = 41  # longer than the markers that an earlier conflict may have left in the text
_CONFLICT = re.compile(
    rb"^<{%d} [^\n]*\n(.*?)^\|{%d} [^\n]*\n(.*?)^={%d}\r?\n(.*?)^>{%d} [^\n]*\n"
    % ((_MARKER_SIZE,) * 4),
    re.MULTILINE | re.DOTALL,
)


def merge_text(base: bytes, mine: bytes, new: bytes) -> tuple[bytes, list[bytes]]:
    """Return the merged text, and the corrected passages that found no place in it."""
    with TemporaryDirectory() as folder:
        versions = {"mine": mine, "base": base, "new": new}
        for name, content in versions.items():
            Path(folder, name).write_bytes(content.replace(b"\r\n", b"\n"))
        options = ("--stdout", "--diff3", f"--marker-size={_MARKER_SIZE}")
        done = Repository(Path(folder)).run("merge-file", *options, *versions)
    if not 0 <= done.returncode < 128:  # git takes one of them for a binary file
        return mine, [b""]

    left_out = []

    def settle(conflict: re.Match[bytes]) -> bytes:
        my_part, old_part, new_part = conflict.groups()
        if new_part and b"\n" + new_part in b"\n" + my_part:
            return my_part
        both = _apply_both(*(part.splitlines(True) for part in (old_part, my_part, new_part)))
        if both is None:
            left_out.append(new_part)
        return my_part if both is None else both

    return _CONFLICT.sub(settle, done.stdout), left_out


def _apply_both(old: list[bytes], mine: list[bytes], new: list[bytes]) -> bytes | None:
    """To git, changes on neighbouring lines conflict. Here, only changes of the same line do."""
    edits = dict.fromkeys(
        (start, end, b"".join(side[first:last]))
        for side in (mine, new)
        for kind, start, end, first, last in SequenceMatcher(None, old, side).get_opcodes()
        if kind != "equal"
    )
    merged, done = [], 0
    for start, end, lines in sorted(edits, key=lambda edit: edit[:2]):
        if start < done:
            return None
        merged += [*old[done:start], lines]
        done = end
    return b"".join([*merged, *old[done:]])
