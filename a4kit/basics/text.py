"""Bytes as text."""


def guess_encoding(data: bytes) -> str:
    import chardet

    # Left alone, it reads only the start, and may take a short text for a mainframe's.
    era = chardet.EncodingEra.MODERN_WEB
    return chardet.detect(data, encoding_era=era, max_bytes=len(data) + 1)["encoding"] or "utf-8"


def decode(data: bytes) -> str:
    return data.decode(guess_encoding(data), errors="replace")
