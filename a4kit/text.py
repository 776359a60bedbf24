"""Bytes as text."""


def decode(data: bytes) -> str:
    import chardet

    # Left alone, it reads only the start, and may take a short text for a mainframe's.
    era = chardet.EncodingEra.MODERN_WEB
    found = chardet.detect(data, encoding_era=era, max_bytes=len(data) + 1)
    return data.decode(found["encoding"] or "utf-8", errors="replace")
