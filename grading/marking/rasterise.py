"""Draw the pages of a PDF as pictures. Runs as a process of its own: see `report.py`."""

import base64
import ctypes
import io
import json
import os
import re
import sys
from typing import Any

import pypdfium2 as pdfium
from PIL import Image, ImageOps

FAINT = (95, 95, 95)  # as in a4kit/report/report.typ
MAX_PAGES = 100
MAX_CHARACTERS = 20_000  # that can be selected on one page
MAX_LINES = 400
MAX_MEMORY = 2 * 2**30
PAGE_PIXELS = 2_400_000  # an A4 page at about 160 dots per inch, whatever size the PDF claims


def draw(page: pdfium.PdfPage) -> dict[str, Any]:
    width, height = page.get_size()
    bitmap = page.render(scale=(PAGE_PIXELS / (width * height)) ** 0.5)
    picture = bitmap.to_pil()
    cut = blank_margin(picture)
    picture = picture.crop((cut, 0, picture.width - cut, picture.height))
    encoded = io.BytesIO()
    picture.save(encoded, "webp", quality=75, method=0)
    return {
        "image": base64.b64encode(encoded.getvalue()).decode(),
        "width": picture.width,
        "height": picture.height,
        "lines": lines(page.get_textpage(), bitmap.get_posconv(page), cut),
    }


def blank_margin(picture: Image.Image) -> int:
    """The pixels that both sides can spare, so that the text fills the marker's pane."""
    left, _, right, _ = ImageOps.invert(picture.convert("RGB")).getbbox() or (0, 0, 0, 0)
    blank = min(left, picture.width - right, picture.width // 5)
    return max(blank - picture.width // 60, 0)


def lines(text: pdfium.PdfTextPage, positions: pdfium.PdfPosConv, cut: int) -> list[dict[str, Any]]:
    """Each line of text, with its box in the picture."""
    count = min(text.count_chars(), MAX_CHARACTERS)
    codes = (pdfium.raw.FPDFText_GetUnicode(text, index) for index in range(count))
    characters = "".join(chr(min(code, sys.maxunicode)) for code in codes)
    found = []
    # \x02 stands for a hyphen that ends a line.
    for line in list(re.finditer(r"\S[^\r\n\x02]*\x02?", characters))[:MAX_LINES]:
        words = line[0].rstrip()
        left, bottom, _, top = text.get_charbox(line.start(), loose=True)
        right = text.get_charbox(line.start() + len(words) - 1, loose=True)[2]
        xs, ys = zip(
            positions.to_bitmap(left, top), positions.to_bitmap(right, bottom), strict=True
        )
        # A character beyond U+FFFF may come as two halves.
        words = words.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        box = {"left": min(xs) - cut, "right": max(xs) - cut, "top": min(ys), "bottom": max(ys)}
        is_faint = colour(text, line.start()) == FAINT
        found.append({"text": words.replace("\x02", "-"), "is_faint": is_faint, **box})
    return found


def colour(text: pdfium.PdfTextPage, index: int) -> tuple[int, ...]:
    parts = [ctypes.c_uint() for _ in "rgba"]
    pdfium.raw.FPDFText_GetFillColor(text, index, *parts)
    return tuple(part.value for part in parts[:3])


def bookmarks(document: pdfium.PdfDocument) -> list[tuple[str, int, float]]:
    """Each bookmark's title, its page, and how far down that page it points (0 to 1)."""
    found = []
    for bookmark in document.get_toc():
        target = bookmark.get_dest()
        index = target.get_index() if target else None
        if index is None or index >= min(len(document), MAX_PAGES):
            continue
        has_x, has_y, has_zoom = (ctypes.c_int() for _ in range(3))
        x, y, zoom = (ctypes.c_float() for _ in range(3))
        pdfium.raw.FPDFDest_GetLocationInPage(target, has_x, has_y, has_zoom, x, y, zoom)
        down = 1 - y.value / document[index].get_height() if has_y else 0.0
        found.append((bookmark.get_title(), index, min(max(down, 0.0), 1.0)))
    return found


if __name__ == "__main__":
    if sys.platform == "linux":
        import resource

        resource.setrlimit(resource.RLIMIT_DATA, (MAX_MEMORY, MAX_MEMORY))
        os.nice(5)  # saving a mark comes first
    pdf = pdfium.PdfDocument(sys.stdin.buffer.read())
    pdf.init_forms()  # some students type their answers into form fields
    pages = [draw(pdf[index]) for index in range(min(len(pdf), MAX_PAGES))]
    json.dump({"pages": pages, "n_pages": len(pdf), "bookmarks": bookmarks(pdf)}, sys.stdout)
