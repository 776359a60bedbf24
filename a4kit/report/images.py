"""Figures and pasted images, stored where the typesetter can read them."""

from base64 import b64decode
from collections.abc import Mapping
from io import BytesIO
from pathlib import Path
from urllib.parse import unquote, urlsplit

from PIL import Image, ImageOps

from a4kit.report.nodes import Node, element

MAX_SIDE = 2000  # pixels; a page shows no more, and platforms limit the size of an upload
POINTS_PER_PIXEL = 0.72
IMAGE_TYPES = ("image/png", "image/jpeg", "image/gif", "image/webp", "image/bmp", "image/svg+xml")
_FORMATS = ("PNG", "JPEG", "GIF", "WEBP", "BMP", "TIFF")  # not EPS, which is a program

Bundle = Mapping[str, str | list[str]]  # one output or attachment in its formats, by MIME type


class Images:
    """Copies images into `store`. Paths are read from `folder`; addresses are never fetched."""

    def __init__(self, store: Path, folder: Path | None) -> None:
        self.store, self.folder = store, folder
        self.count = 0
        self.unreadable: list[str] = []

    def from_bundle(self, bundle: Bundle, name: str) -> Node:
        try:
            return self._add(_decode(bundle), name)
        except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
            return self._missing(name)

    def from_link(self, link: str, alt: str, attachments: Mapping[str, Bundle]) -> Node:
        name = unquote(link.removeprefix("attachment:"))
        if link.startswith("attachment:"):
            bundle = attachments.get(name) or attachments.get(link.removeprefix("attachment:"), {})
            return self.from_bundle(bundle, name)
        if link.startswith("data:"):
            return self.from_bundle({"image/png": name.partition(",")[2]}, alt or "pasted image")
        try:
            if self.folder is None or urlsplit(link).netloc or not (self.folder / name).is_file():
                return self._missing(name)
            return self._add((self.folder / name).read_bytes(), alt or name)
        except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
            return self._missing(name)

    def _add(self, content: bytes, alt: str) -> Node:
        width = None
        if content.lstrip().startswith(b"<"):
            suffix = "svg"
        else:
            content, suffix, pixels = _fit_for_print(content)
            width = pixels * POINTS_PER_PIXEL
        self.count += 1
        file = f"{self.count}.{suffix}"
        (self.store / file).write_bytes(content)
        return element("image", file=file, width=width, alt=alt)

    def _missing(self, name: str) -> Node:
        self.unreadable.append(name)
        return element("remark", f"[image not available: {name}]")


def _decode(bundle: Bundle) -> bytes:
    for kind in IMAGE_TYPES:
        if kind in bundle:
            text = "".join(bundle[kind])
            return text.encode() if text.lstrip().startswith("<") else b64decode(text)
    raise ValueError("no image")


def _fit_for_print(content: bytes) -> tuple[bytes, str, int]:
    """Return the image upright and no larger than needed, with its suffix and width."""
    with Image.open(BytesIO(content), formats=_FORMATS) as original:
        is_photo = original.format in ("JPEG", "MPO")
        original.thumbnail((MAX_SIDE, MAX_SIDE))
        image = ImageOps.exif_transpose(original) or original
        saved = BytesIO()
        if is_photo:
            image.convert("RGB").save(saved, "JPEG", quality=90)
        else:
            image.convert("RGBA").save(saved, "PNG", compress_level=1)
        return saved.getvalue(), "jpg" if is_photo else "png", image.width
