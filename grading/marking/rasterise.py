"""Draw the pages of a PDF as pictures, and find the lines of text on them."""

import ctypes
import io
import re
import sys
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import pypdfium2 as pdfium
from PIL import Image, ImageOps

from a4kit.report.style import FAINT

MAX_PAGES = 100
MAX_CHARACTERS = 20_000  # that can be selected on one page
MAX_LINES = 400
PAGE_PIXELS = 2_400_000  # an A4 page at about 160 dots per inch, whatever size the PDF claims

Bookmark = tuple[str, int, float]  # its title, its page, and how far down it points (0 to 1)


@dataclass(frozen=True)
class Line:
    text: str
    left: int  # in the pixels of the page's picture
    right: int
    top: int
    bottom: int
    is_faint: bool  # in the grey of our reports' questions and remarks

    @property
    def height(self) -> int:
        return self.bottom - self.top


@dataclass(frozen=True)
class Page:
    width: int
    height: int
    lines: list[Line]


@dataclass(frozen=True)
class Rasterised:
    pages: list[Page]
    pictures: list[bytes]
    bookmarks: list[Bookmark]
    n_pages: int  # also those past the limit


def rasterise(path: Path) -> Rasterised:
    with pdfium.PdfDocument(path) as document:
        document.init_forms()  # some students type their answers into form fields
        drawn = [_draw(page) for page in islice(document, MAX_PAGES)]
        pages, pictures = [page for page, _ in drawn], [picture for _, picture in drawn]
        return Rasterised(pages, pictures, _bookmarks(document), len(document))


def _draw(page: pdfium.PdfPage) -> tuple[Page, bytes]:
    width, height = page.get_size()
    bitmap = page.render(scale=(PAGE_PIXELS / (width * height)) ** 0.5)
    picture = bitmap.to_pil()
    cut = _blank_margin(picture)
    picture = picture.crop((cut, 0, picture.width - cut, picture.height))
    encoded = io.BytesIO()
    picture.save(encoded, "webp", quality=75, method=0)
    lines = _lines(page.get_textpage(), bitmap.get_posconv(page), cut)
    return Page(picture.width, picture.height, lines), encoded.getvalue()


def _blank_margin(picture: Image.Image) -> int:
    """The pixels that both sides can spare, so that the text fills the marker's pane."""
    left, _, right, _ = ImageOps.invert(picture.convert("RGB")).getbbox() or (0, 0, 0, 0)
    blank = min(left, picture.width - right, picture.width // 5)
    return max(blank - picture.width // 60, 0)


def _lines(text: pdfium.PdfTextPage, positions: pdfium.PdfPosConv, cut: int) -> list[Line]:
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
        box = min(xs) - cut, max(xs) - cut, min(ys), max(ys)
        is_faint = _colour(text, line.start()) == FAINT
        found.append(Line(words.replace("\x02", "-"), *box, is_faint))
    return found


def _colour(text: pdfium.PdfTextPage, index: int) -> tuple[int, ...]:
    parts = [ctypes.c_uint() for _ in "rgba"]
    pdfium.raw.FPDFText_GetFillColor(text, index, *parts)
    return tuple(part.value for part in parts[:3])


def _bookmarks(document: pdfium.PdfDocument) -> list[Bookmark]:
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
