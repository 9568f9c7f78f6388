"""One file of each format. Each contains PHRASE."""

import gzip
import json
from pathlib import Path

from tests.extraction.formats import office_files
from tests.extraction.formats.pdfs import make_pdf

PHRASE = "Dover rose 42 cm"


def read_binary_sample(name):
    """XlsxWriter wrote the xlsx files, pdfTeX formulas.pdf, and LibreOffice 7.4 the rest."""
    data = (Path(__file__).parent / "files" / name).read_bytes()
    return gzip.decompress(data) if name.endswith(".gz") else data


def make_notebook(*cells):
    metadata = {"language_info": {"name": "python"}}
    return json.dumps({"cells": cells, "metadata": metadata, "nbformat": 4}).encode()


_ODS_CELL = f"<table:table-cell><text:p>{PHRASE}</text:p></table:table-cell>"
_ODS_ROW = f"<table:table-row>{_ODS_CELL}</table:table-row>"

SAMPLES = {
    "pdf": make_pdf(PHRASE),
    "docx": office_files.make_docx(office_files.make_word_paragraph(PHRASE)),
    "doc": read_binary_sample("tides.doc"),
    "odt": office_files.make_odf("text", f"<text:p>{PHRASE}</text:p>"),
    "rtf": rb"{\rtf1\ansi %s\par}" % PHRASE.encode(),
    "epub": office_files.make_epub(f"<p>{PHRASE}</p>"),
    "pptx": office_files.make_pptx(("Tides", f"<a:r><a:t>{PHRASE}</a:t></a:r>")),
    "xlsx": office_files.make_xlsx({"Tides": office_files.make_sheet_row(PHRASE)}),
    "xls": read_binary_sample("tides.xls"),
    "ppt": read_binary_sample("tides.ppt.gz"),
    "ods": office_files.make_odf(
        "spreadsheet", f'<table:table table:name="Tides">{_ODS_ROW}</table:table>'
    ),
    "ipynb": make_notebook({"cell_type": "markdown", "source": ["Dover rose", " 42 cm"]}),
    "rss": b"<rss><channel><item><title>Dover rose 4&#50; cm</title></item></channel></rss>",
    "atom": b'<feed xmlns="http://www.w3.org/2005/Atom">'
    b"<entry><title>Dover rose 4&#50; cm</title></entry></feed>",
    "json": rb'{"note": "Dover rose \u0034\u0032 cm"}',
}
