"""A lasting name for some plain values. Gradebooks store these, so it must never change."""

from hashlib import sha256


def digest_of(*parts: object) -> str:
    return sha256(ascii(parts).encode()).hexdigest()
