"""Groups lines into paragraphs, list items and code blocks."""

import re
from collections import Counter
from itertools import pairwise
from statistics import median

from searchrelay.extraction.formats.pdf.lines import format_words, join_wrapped_lines
from searchrelay.extraction.formats.pdf.model import (
    BULLETS,
    CJK_CHARACTER,
    Line,
    PdfBlock,
    Word,
    get_bounds,
    get_horizontal_overlap,
)
from searchrelay.markdown.escaping import escape_text, format_code_block

# Distances are in multiples of the font size.
_DEFAULT_LINE_PITCH = 1.3
_MAX_LINE_PITCH = 2.3
_MAX_LOOSE_PITCH = 1.9
_MIN_WRAPPED_WIDTH = 11
_MIN_FULL_LINE_WIDTH = 16
_MAX_CODE_COLUMNS = 200
_ENUMERATOR = re.compile(r"\d{1,3}[.)]|\(?(?:[a-z]|[ivx]{1,4}|\d{1,3})\)|\[\d{1,3}\]")
_MARKDOWN_ENUMERATOR = re.compile(r"\d{1,3}[.)] ")
_LEADING_MARKER = re.compile(r"[-#>+=:|\d.) ]+")
_SENTENCE_ENDS = ".:;。：；"
_DASHES = frozenset("-–—*")


def build_text_blocks(lines: list[Line]) -> list[PdfBlock]:
    pitch = _estimate_line_pitch(lines)
    groups: list[list[Line]] = []
    for line in lines:
        if groups and _continues_block(groups[-1], line, pitch):
            groups[-1].append(line)
        else:
            groups.append([line])
    return [_build_code(group) if _is_code(group) else _build_paragraph(group) for group in groups]


def is_wrapped(line: Line, next_word: Word, right_edge: float) -> bool:
    """Whether `next_word` would not have fitted between the end of `line` and `right_edge`."""
    is_cjk = CJK_CHARACTER.search(next_word.text)
    width = 2 * next_word.size if is_cjk else next_word.right - next_word.left
    return line.right + width + line.size > right_edge


def _estimate_line_pitch(lines: list[Line]) -> float:
    """Return the most common baseline distance after a long line, in font sizes."""
    pitches: Counter[float] = Counter()
    for previous, line in pairwise(lines):
        pitch = round((line.baseline - previous.baseline) / line.size * 20) / 20
        if 0.9 < pitch < _MAX_LINE_PITCH and previous.size == line.size:
            is_sentence_end = previous.words[-1].text[-1] in ".:。："
            pitches[pitch] += int(previous.right - previous.left) // (4 if is_sentence_end else 1)
    return max(pitches, key=pitches.__getitem__, default=_DEFAULT_LINE_PITCH)


def _is_monospace(line: Line) -> bool:
    """Comments in Chinese, typographic symbols and a `⟨placeholder⟩` use another font."""
    return line.words[0].font.is_monospace and all(
        word.font.is_monospace or not word.text.isascii() or previous.text.endswith("⟨")
        for previous, word in pairwise(line.words)
    )


def _is_code(lines: list[Line]) -> bool:
    return all(map(_is_monospace, lines))


def _is_bold(line: Line) -> bool:
    return all(
        word.font.is_bold or word.font.is_monospace or word.script or not word.text[0].isalnum()
        for word in line.words
    ) and any(word.font.is_bold for word in line.words)


def _has_bullet(line: Line) -> bool:
    first = line.words[0].text
    if first in _DASHES:
        return (
            len(line.words) > 1 and line.words[1].follows_space and line.words[1].text[0].isalpha()
        )
    return first[0] in BULLETS and (len(first) > 1 or len(line.words) > 1)


def _has_enumerator(line: Line) -> bool:
    return len(line.words) > 1 and bool(_ENUMERATOR.fullmatch(line.words[0].text))


def _is_unfinished(previous: Line, line: Line) -> bool:
    """Whether `previous` is a full line that ends inside a sentence, which `line` continues."""
    last, first = previous.words[-1].text[-1], line.words[0].text[0]
    is_cjk = CJK_CHARACTER.match(last) or CJK_CHARACTER.match(first)
    return (
        previous.right - previous.left > _MIN_FULL_LINE_WIDTH * line.size
        and previous.right > line.right - 2 * line.size
        and last not in _SENTENCE_ENDS
        and (bool(is_cjk) or (first.islower() and not line.words[0].font.is_math))
        and line.left < previous.left + line.size
        and line.words[0].size > 0.8 * line.size  # or a bullet from a symbol font
    )


def _continues_block(block: list[Line], line: Line, pitch: float) -> bool:
    previous, size = block[-1], line.size
    distance = (line.baseline - previous.baseline) / size
    if distance <= 0 or line.words[0].is_rotated or previous.words[0].is_rotated:
        return False
    is_after_code = _is_code([block[0], previous])
    if is_after_code and _is_monospace(line):
        return distance < 3 * pitch and abs(previous.size - size) < 0.2 * size
    is_mixed_font = previous.words[0].font.is_monospace or line.words[0].font.is_monospace
    # The lines of a paragraph in a font with more leading are further apart than the page's pitch.
    is_loose = distance < _MAX_LOOSE_PITCH and not is_mixed_font and _is_unfinished(previous, line)
    if (
        (distance > max(pitch, 1.2) * 1.17 and not is_loose)
        or abs(previous.size - size) > (0.25 if is_mixed_font else 0.06) * size
        or get_horizontal_overlap(previous, line) < 0
    ):
        return False
    is_continuation = is_wrapped(
        previous, line.words[0], max(line.right, previous.right, block[0].right)
    )
    is_mid_sentence = (
        is_continuation
        and previous.right - previous.left > _MIN_WRAPPED_WIDTH * size
        and previous.words[-1].text[-1] not in _SENTENCE_ENDS
    )
    if is_after_code or _is_monospace(line):  # a URL or an identifier may fill a line of prose
        return is_mid_sentence and not (is_after_code and len(block) > 2)
    if _has_bullet(line):  # a dash in prose may begin a line
        return is_mid_sentence and line.words[0].text in _DASHES and not _has_bullet(block[0])
    if line.words[0].script and (block[0].words[0].script or not is_mid_sentence):  # a footnote
        return False
    if _has_enumerator(line) and (_has_enumerator(block[0]) or not is_mid_sentence):
        return False
    if _is_bold(previous) != _is_bold(line):
        # Bold text that wraps inside a paragraph is no heading.
        is_run_in = previous.words[-1].font.is_bold == line.words[0].font.is_bold
        return is_run_in and is_continuation
    indent = (line.left - previous.left) / size
    is_centered = abs(line.left + line.right - previous.left - previous.right) < size
    if abs(indent) < 0.7 or is_centered:
        return is_continuation or not (_is_bold(line) or _has_bullet(block[0]))
    # Only a block's first line has its own indentation.
    return len(block) == 1 and is_continuation


def _build_paragraph(lines: list[Line]) -> PdfBlock:
    bounds, first = get_bounds(lines), lines[0]
    has_bullet = _has_bullet(first)
    plain_text = " ".join(line.text for line in lines)
    is_bold = all(map(_is_bold, lines))
    runs = [[first.words]]
    for previous, line in pairwise(lines):
        is_wide = bounds.right - bounds.left > _MIN_WRAPPED_WIDTH * line.size
        is_hyphenated = previous.words[-1].text.endswith("-")
        is_tabular = any(
            after.left - before.right > 3 * line.size for before, after in pairwise(previous.words)
        )
        is_vertical = bounds.right - bounds.left < 1.5 * line.size and CJK_CHARACTER.match(
            line.text
        )
        if (
            is_hyphenated
            or is_vertical
            or (is_wide and not is_tabular and is_wrapped(previous, line.words[0], bounds.right))
        ):
            runs[-1].append(line.words)
        else:
            runs.append([line.words])
    if has_bullet:
        first.words[0].text = first.words[0].text[1:]
        runs[0][0] = [word for word in first.words if word.text]
    texts = [format_words(join_wrapped_lines(run)) for run in runs]
    text = "\n".join(map(_escape_block_marker, texts))
    is_item = has_bullet or bool(_MARKDOWN_ENUMERATOR.match(texts[0]))
    if has_bullet:
        text = f"- {text}"
    elif is_item:
        marker, _, content = texts[0].partition(" ")
        text = f"{marker} " + "\n".join(map(_escape_block_marker, (content, *texts[1:])))
    return PdfBlock(
        "item" if is_item else "paragraph",
        text,
        bounds,
        first.words[0].index,
        plain_text,
        first.size,
        is_bold,
        len(lines),
    )


def _build_code(lines: list[Line]) -> PdfBlock:
    """Restore indentation and blank lines from the positions of the words."""
    bounds = get_bounds(lines)
    words = [word for line in lines for word in line.words if word.font.is_monospace]
    char_width = max(median((word.right - word.left) / len(word.text) for word in words), 0.1)
    distances = [line.baseline - previous.baseline for previous, line in pairwise(lines)]
    pitch = min(distances, default=0)
    rows: list[str] = []
    for line, distance in zip(lines, [0, *distances], strict=True):
        if distance > 1.6 * max(pitch, line.size):
            rows.append("")
        row, position = "", bounds.left
        for word in line.words:
            space_count = min(round((word.left - position) / char_width), _MAX_CODE_COLUMNS)
            is_script_start = word.script == "superscript" and row[-1:].isdigit()
            row += " " * space_count + "^" * is_script_start + word.text
            position = word.right
        rows.append(row)
    text = "\n".join(rows)
    index, size = lines[0].words[0].index, lines[0].size
    is_bold = all(word.font.is_bold for word in words)
    return PdfBlock("code", format_code_block(text), bounds, index, text, size, is_bold, len(rows))


def _escape_block_marker(line: str) -> str:
    """Keep a line of inline Markdown from starting a block."""
    marker = _LEADING_MARKER.match(line)
    if not marker:
        return line
    return escape_text(marker[0], starts_line=True) + line[marker.end() :]
