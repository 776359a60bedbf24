"""What a call did to its arguments."""

from typing import Any

import numpy as np

from a4kit.libraries import views_of
from a4kit.runner.worker.plain import Encoder


class Snapshot:
    """An argument as it was before the call."""

    def __init__(self, argument: Any) -> None:
        self._encoder = Encoder()
        self._tree = self._encoder.encode(argument)
        self._data = self._encoder.to_bytes()
        self._arrays = [*self._encoder.arrays, *views_of(argument)]

    def differs_from(self, argument: Any) -> bool:
        now = Snapshot(argument)
        # NaN is not equal to itself, but its text is.
        same_tree = now._tree == self._tree or repr(now._tree) == repr(self._tree)
        return not same_tree or now._data != self._data

    def overlaps(self, result: Encoder) -> bool:
        return bool(self._encoder.containers.keys() & result.containers.keys()) or any(
            np.may_share_memory(mine, theirs) for mine in self._arrays for theirs in result.arrays
        )
