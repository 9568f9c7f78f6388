"""Jupyter notebooks (nbformat 4) as Markdown, with code and text outputs."""

import re
from typing import Any

import msgspec
from msgspec import Struct

from searchrelay.common.text import sanitize_text
from searchrelay.extraction.formats.json_text import convert_json
from searchrelay.extraction.formats.source import DocumentSource
from searchrelay.extraction.formats.text import find_markdown_title
from searchrelay.extraction.html.fragments import convert_html_fragment
from searchrelay.markdown.escaping import format_code_block
from searchrelay.types.documents import Document
from searchrelay.types.results import Page

_DATA_URI = re.compile(r"(data:[\w.+-]{1,40}/[\w.+-]{1,80};base64,)[A-Za-z0-9+/=]{64,}")
_LANGUAGE = re.compile(r"[\w+#-]{1,30}")
# The `repr` that stands for a rich output, such as `<Figure size 640x480 with 1 Axes>`.
_PLACEHOLDER = re.compile(r"<[^\n]*>")

type _Lines = str | list[str]


class _Output(Struct):
    text: _Lines = ""
    data: dict[str, Any] = {}
    ename: str = ""
    evalue: str = ""
    traceback: list[str] = []


class _Cell(Struct):
    cell_type: str
    source: _Lines = ""
    outputs: list[_Output] = []


class _Metadata(Struct):
    language_info: dict[str, Any] = {}
    kernelspec: dict[str, Any] = {}


class _Notebook(Struct):
    cells: list[_Cell]
    metadata: _Metadata = msgspec.field(default_factory=_Metadata)


def convert_notebook(source: DocumentSource) -> Document:
    try:
        notebook = msgspec.json.decode(source.decode_text(), type=_Notebook)
    except msgspec.DecodeError, RecursionError:
        return convert_json(source)
    metadata = notebook.metadata
    language = str(metadata.language_info.get("name") or metadata.kernelspec.get("language") or "")
    language = language if _LANGUAGE.fullmatch(language) else ""
    parts: list[str] = []
    for cell in notebook.cells:
        text = _join_lines(cell.source)
        if text and cell.cell_type != "markdown":
            text = format_code_block(text, language if cell.cell_type == "code" else "")
        parts += text, *(_format_output(output, source.url) for output in cell.outputs)
    content = _DATA_URI.sub(r"\1…", "\n\n".join(filter(None, parts)))
    return Document(Page(content=content, url=source.url, title=find_markdown_title(content)))


def _format_output(output: _Output, url: str) -> str:
    data = output.data
    if output.ename:
        error = "\n".join(output.traceback) or f"{output.ename}: {output.evalue}"
        return format_code_block(_join_lines(error), "output")
    if "text/markdown" in data:
        return _join_lines(data["text/markdown"])
    text = _join_lines(output.text or data.get("text/plain", ""))
    if not text or _PLACEHOLDER.fullmatch(text):
        if any(media_type.startswith("image/") for media_type in data):
            return "(Image output omitted.)"
        if "text/html" in data:
            return convert_html_fragment(_join_lines(data["text/html"]), url)
        text = _join_lines(data.get("text/latex", text))
    return format_code_block(text, "output") if text else ""


def _join_lines(value: object) -> str:
    text = "".join(map(str, value)) if isinstance(value, list) else str(value)
    # A progress bar redraws its line after each carriage return.
    lines = (line.rstrip("\r").rpartition("\r")[2] for line in text.split("\n"))
    return sanitize_text("\n".join(lines)).strip("\n")
