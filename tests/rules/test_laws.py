"""The nine laws of docs/rules.md, on thousands of random terms."""

import pytest

from benchmarks.laws import LAWS, hold

HOLDS = (
    *("which report", "which is newer", "whose code", "whose time", "no time", "which sitting"),
    *("who deducts", "both deduct", "unread", "ungraded", "unmarked", "outdated", "out of range"),
    *("flagged", "ruling", "slip days", "upgrade", "uncollected", "unowned", "no deadline"),
)


@pytest.mark.parametrize("start", [0, 2500])
def test_the_laws_hold_with_every_kind_of_hold_in_play(start):
    counts, breaches = hold(range(start, start + 2500))
    assert (len(LAWS), breaches) == (9, [])
    assert all(counts[law] > 500 for law in LAWS)
    assert [cause for cause in HOLDS if not counts[cause]] == []
