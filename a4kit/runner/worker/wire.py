"""Messages between the checker and the process that runs a student's code.

Requests are pickled, since the checker is trusted. Replies never are: they are JSON followed by
the bytes of arrays, and the checker reads no more of them than it has agreed to.
"""

import json
import pickle
import selectors
import socket
import struct
import time
from collections.abc import Callable
from typing import Any

POLL_SECONDS = 0.05

_REQUEST = struct.Struct("<Q")
_REPLY = struct.Struct("<4sII")
_MAGIC = b"a4\x00\x01"
MAX_JSON_BYTES = 4 * 2**20
_Selector = getattr(selectors, "PollSelector", selectors.SelectSelector)  # Windows has no poll


class Garbled(Exception):
    """The other side sent something that is not a reply."""


class CheckerEnd:
    """The trusted end. While it waits, it calls `waiting` at a steady pace; that may raise."""

    def __init__(self, connection: socket.socket) -> None:
        connection.setblocking(False)
        self.connection = connection
        self._selector = _Selector()
        self._selector.register(connection, selectors.EVENT_READ)
        self._buffer = bytearray()
        self._poll_at = 0.0

    def send(self, request: tuple[Any, ...], waiting: Callable[[], None]) -> None:
        body = pickle.dumps(request, protocol=4)  # from 5 on, read-only arrays stay read-only
        rest = memoryview(_REQUEST.pack(len(body)) + body)
        while rest:
            try:
                rest = rest[self.connection.send(rest) :]
            except BlockingIOError:  # only with large arrays
                time.sleep(0.001)
                self._poll_if_due(waiting)

    def receive(self, max_bytes: int, waiting: Callable[[], None]) -> tuple[Any, bytes]:
        self._fill(len(_MAGIC), waiting)
        if not self._buffer.startswith(_MAGIC):
            raise Garbled
        self._fill(_REPLY.size, waiting)
        _, json_size, data_size = _REPLY.unpack_from(self._buffer)
        if json_size > MAX_JSON_BYTES or data_size > max_bytes:
            raise Garbled
        middle = _REPLY.size + json_size
        self._fill(middle + data_size, waiting)
        text, data = self._buffer[_REPLY.size : middle], self._buffer[middle : middle + data_size]
        del self._buffer[: middle + data_size]
        try:
            return json.loads(text.decode("ascii")), bytes(data)
        except (ValueError, RecursionError):
            raise Garbled from None

    def has_news(self) -> bool:
        return bool(self._selector.select(0))

    def _fill(self, size: int, waiting: Callable[[], None]) -> None:
        while len(self._buffer) < size:
            if self._selector.select(max(self._poll_at - time.monotonic(), 0.001)):
                chunk = self.connection.recv(2**16)
                if not chunk:
                    raise ConnectionResetError
                self._buffer += chunk
            if len(self._buffer) < size:
                self._poll_if_due(waiting)

    def _poll_if_due(self, waiting: Callable[[], None]) -> None:
        if time.monotonic() >= self._poll_at:
            waiting()
            self._poll_at = time.monotonic() + POLL_SECONDS


class StudentEnd:
    def __init__(self, connection: socket.socket) -> None:
        connection.setblocking(True)
        self._connection = connection
        self._reader = connection.makefile("rb")

    def receive(self) -> Any:
        header = self._reader.read(_REQUEST.size)
        if not header:
            raise EOFError
        return pickle.loads(self._reader.read(*_REQUEST.unpack(header)))

    def send(self, reply: bytes) -> None:
        self._connection.sendall(reply)


def pack_reply(tree: list[Any], data: bytes = b"") -> bytes:
    text = json.dumps(tree).encode()
    return _REPLY.pack(_MAGIC, len(text), len(data)) + text + data
