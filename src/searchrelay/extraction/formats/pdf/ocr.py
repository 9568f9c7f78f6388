"""Reads a page that has no text layer with the `tesseract` executable, if it is on PATH."""

import ctypes
import math
import os
import re
import shutil
import subprocess
import sys
import time
from functools import cache

import pypdfium2 as pdfium  # type: ignore[import-untyped]

from searchrelay.common.text import sanitize_text
from searchrelay.extraction.formats.pdf.model import CJK_RANGES

_DPI = 200
_MAX_PIXELS = 12_000_000
# Each language adds time, so more than this many are reduced to the defaults.
_MAX_LANGUAGES = 3
_DEFAULT_LANGUAGES = ("chi_sim", "eng")
_MIN_CONFIDENCE = 70
_TSV_COLUMN_COUNT = 12
_CJK_SPACE = re.compile(f"(?<=[{CJK_RANGES}]) (?=[{CJK_RANGES}])")


def find_tesseract() -> str | None:
    return shutil.which("tesseract")


def render_page(page: pdfium.PdfPage) -> bytes:
    """Return the page as a PGM image."""
    width, height = page.get_size()
    scale = min(_DPI / 72, math.sqrt(_MAX_PIXELS / max(width * height, 1)))
    bitmap = page.render(scale=scale, grayscale=True)
    header = b"P5 %d %d 255\n" % (bitmap.stride, bitmap.height)
    return header + ctypes.string_at(bitmap.buffer, bitmap.stride * bitmap.height)


def recognize_text(executable: str, image: bytes, deadline: float) -> str | None:
    """Return the text, or None if tesseract fails, is unsure, or is not done by `deadline`."""
    try:
        arguments = ["stdin", "stdout", "--dpi", str(_DPI), "-l", _select_languages(executable)]
        options = ["-c", "tessedit_create_tsv=1", "-c", "tessedit_create_txt=0"]
        output = _run_command([executable, *arguments, *options], image, deadline)
    except OSError, subprocess.SubprocessError:
        return None
    rows = [line.split("\t") for line in output.splitlines()[1:]]
    words = [row for row in rows if len(row) == _TSV_COLUMN_COUNT and row[-1].strip()]
    # A photograph, or a script that no installed language covers, yields low-confidence noise.
    if not words or sum(float(row[-2]) for row in words) < _MIN_CONFIDENCE * len(words):
        return None
    parts: list[str] = []
    for previous, row in zip([words[0], *words], words, strict=False):
        # Columns 2 to 4 number the block, the paragraph and the line.
        separator = "\n\n" if previous[2:4] != row[2:4] else "\n" if previous[4] != row[4] else " "
        parts += separator, row[-1]
    return sanitize_text(_CJK_SPACE.sub("", "".join(parts))).strip()


@cache
def _select_languages(executable: str) -> str:
    listing = _run_command([executable, "--list-langs"], b"", time.monotonic() + 10)
    languages = [name for name in listing.splitlines()[1:] if name != "osd"]
    if len(languages) > _MAX_LANGUAGES:
        languages = [name for name in languages if name in _DEFAULT_LANGUAGES] or languages[:1]
    return "+".join(languages)


def _run_command(command: list[str], stdin: bytes, deadline: float) -> str:
    flags = 0
    if sys.platform == "win32":
        flags = subprocess.CREATE_NO_WINDOW
    return subprocess.run(
        command,
        input=stdin,
        capture_output=True,
        check=True,
        timeout=deadline - time.monotonic() if math.isfinite(deadline) else None,
        env=os.environ | {"OMP_THREAD_LIMIT": "1"},  # its threads cost more than they save
        creationflags=flags,
    ).stdout.decode(errors="replace")
