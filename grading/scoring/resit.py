"""A resit's code carries a file that says so, and so has a digest and secret cases of its own."""

import hmac
from pathlib import Path

RESIT_FILE = "a4-resit.txt"
RESIT_TEXT = b"This code was handed in for the resit, which has its own secret cases.\n"


def is_for_resit(path: Path) -> bool:
    return Path(path, RESIT_FILE).is_file()


def resit_secret(secret: bytes) -> bytes:
    return hmac.digest(secret, b"resit", "sha256")
