"""The text of the PDFs named on the command line. Runs as a process of its own: see `works.py`."""

import json
import sys
from itertools import islice

import pypdfium2 as pdfium

MAX_PAGES = 100

if __name__ == "__main__":
    documents = (islice(pdfium.PdfDocument(path), MAX_PAGES) for path in sys.argv[1:])
    texts = ["\n".join(p.get_textpage().get_text_bounded() for p in pages) for pages in documents]
    json.dump(texts, sys.stdout)
