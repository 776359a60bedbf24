"""Bytes as text."""


def decode(data: bytes) -> str:
    import chardet

    return data.decode(chardet.detect(data)["encoding"] or "utf-8", errors="replace")
