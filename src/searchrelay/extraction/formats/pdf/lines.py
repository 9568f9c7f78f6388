"""Groups words into lines, and writes lines as inline Markdown."""

import re
from bisect import bisect_left, bisect_right
from itertools import groupby, pairwise
from operator import attrgetter

from searchrelay.extraction.formats.markup import format_link
from searchrelay.extraction.formats.pdf.fonts import compose_marks
from searchrelay.extraction.formats.pdf.model import (
    CJK_CHARACTER,
    LINE_END_HYPHEN,
    UNDECODABLE,
    Line,
    Rect,
    Word,
    concatenate_words,
)
from searchrelay.extraction.html.superscripts import format_subscript, format_superscript
from searchrelay.markdown.escaping import escape_text

# Distances are in multiples of the font size.
_MAX_BASELINE_SHIFT = 0.62
_MIN_SCRIPT_SHIFT = 0.1
_MIN_SPACE_WIDTH = 0.15
_MAX_SCRIPT_SIZE = 0.92
_MAX_BULLET_DISTANCE = 2.0
_GET_SCRIPT = attrgetter("script")
_IS_MATH = attrgetter("font.is_math")
_GROUPED_NUMBER = re.compile(r"[-−+($€£¥]{0,2}\d{1,3}(?:,\d{3})+(?:\.\d+)?[)%]?")
_FOOTNOTE_MARK = re.compile(r"[\dA-Za-z*∗†‡§¶①-⑳注]")
_LEADER_CORE = re.compile(r"[.·…] ?[.·…]")  # much faster to search for
_LEADER = re.compile(r" ?(?:[.·…] ?){5,}")
_UNDECODABLE_RUN = re.compile(f"{UNDECODABLE}[{UNDECODABLE} ]*{UNDECODABLE}")


def build_lines(words: list[Word], bullets: list[Rect]) -> list[Line]:
    """Group consecutive words, and mark their spaces and scripts. `bullets` are drawn shapes."""
    groups: list[list[Word]] = []
    base: Word | None = None
    for word in words:
        if base and _continues_line(base, groups[-1][-1], word):
            groups[-1].append(word)
            if word.font.is_math_extension:  # which has one size for all text sizes
                word.baseline, word.size = base.baseline, base.size
            elif word.size >= _MAX_SCRIPT_SIZE * base.size:
                base = word
        else:
            groups.append([base := word])
    bullets = sorted(bullets, key=lambda bullet: bullet.top)
    for group in groups:
        if _is_written_by_font(group):
            group.sort(key=attrgetter("left"))
        _mark_spaces_and_scripts(group)
        group[0].follows_space = True
        if bullets:
            _prepend_bullet(group, bullets)
    for index, word in enumerate(word for group in groups for word in group):
        word.index = index
    return [Line(group) for group in groups]


def format_words(words: list[Word]) -> str:
    """Return the words of one line or cell as inline Markdown."""
    parts: list[str] = []
    for (url, is_struck), group in groupby(words, lambda word: (word.url, word.is_struck)):
        text = join_words(list(group))
        label = text.lstrip()
        markdown = format_link(label, url) if url else escape_text(label)
        parts += text[: len(text) - len(label)], f"~~{markdown}~~" if is_struck else markdown
    return "".join(parts).lstrip()


def join_wrapped_lines(lines: list[list[Word]]) -> list[Word]:
    """Concatenate the lines of a paragraph, and record how each line break reads."""
    for previous_line, line in pairwise(lines):
        last, first = previous_line[-1], line[0]
        # The hyphen is a word of its own in a font whose boxes are as tall as its glyphs.
        is_suffix = len(previous_line) > 1 and not last.follows_space
        before = (previous_line[-2].text + last.text if is_suffix else last.text)[-2:]
        after = first.text[0]
        if before[0].isalpha() and before[-1] in "-‐" and after.islower():
            last.text = last.text[:-1] + LINE_END_HYPHEN
        is_inside_word = (
            (last.text[-1] in f"-‐–{LINE_END_HYPHEN}" and before[0].isalnum())
            or (last.url and last.url == first.url and last.text + first.text in last.url)
            or (last.text[-1] in "/_" and "/" in last.text[:-1])
            or is_split_number(last.text, first.text)
        )
        is_cjk = CJK_CHARACTER.match(before[-1]) and CJK_CHARACTER.match(after)
        first.follows_space = not (is_inside_word or is_cjk)
    return [word for line in lines for word in line]


def is_split_number(head: str, tail: str) -> bool:
    """Whether a line break is inside a number with thousands separators, as in a narrow cell."""
    number = head + tail
    if "," not in head or not _GROUPED_NUMBER.fullmatch(number):
        return False
    # `12,5` and `10` are two numbers where the comma is the decimal separator.
    has_two_separators = number.count(",") + number.count(".") > 1
    return has_two_separators and (tail[0] == "," or not _GROUPED_NUMBER.fullmatch(head))


def _continues_line(base: Word, previous: Word, word: Word) -> bool:
    if word.is_rotated or previous.is_rotated:  # such a word is a whole line
        return False
    if word.baseline == base.baseline and word.size == base.size:
        return True
    size = max(base.size, word.size)
    if size > 2.2 * min(base.size, word.size) and word.left - previous.right > size:
        return False
    shift = abs(word.baseline - base.baseline) / size
    is_adjacent = -0.1 * size < word.left - previous.right < 0.6 * size
    if is_adjacent and word.size < 0.8 * size:
        # The exponent of an exponent, or of a tall delimiter, is raised further.
        return shift < 2 * _MAX_BASELINE_SHIFT or previous.top < word.baseline < previous.bottom
    return shift < _MAX_BASELINE_SHIFT


def _is_written_by_font(words: list[Word]) -> bool:
    """Word's equation editor writes all the characters of one font, then those of the next."""
    return any(map(_IS_MATH, words)) and any(
        word.right < previous.left
        and word.size >= previous.size
        and abs(word.baseline - previous.baseline) < 0.1 * word.size
        for previous, word in pairwise(words)
    )


def _mark_spaces_and_scripts(words: list[Word]) -> None:
    base = words[0]
    if len(words) > 1 and _is_script(base, words[1]) and base.baseline < words[1].baseline:
        # A small bullet, or a footnote's mark, which must not join a number after it.
        base.script = "superscript" if _FOOTNOTE_MARK.search(base.text) else ""
        base.baseline, base = words[1].baseline, words[1]
        base.follows_space = True
    baselines = []
    for previous, word in pairwise(words):
        if word.follows_space and word.baseline == base.baseline:
            base = word
            baselines.append(base.baseline)
            continue
        gap = max(word.left - previous.right, previous.left - word.right)
        if gap > _MIN_SPACE_WIDTH * base.size:
            is_cjk = CJK_CHARACTER.match(word.text) and CJK_CHARACTER.match(previous.text[-1])
            word.follows_space |= not is_cjk or gap > base.size / 2
        if gap < 0.6 * base.size and _is_script(word, base):
            word.script = "superscript" if word.baseline < base.baseline else "subscript"
            if previous.script == word.script and _is_script(word, previous):
                word.text = ("^" if word.baseline < previous.baseline else "_") + word.text
        else:
            # Digits on different baselines, as in a fraction, are different numbers.
            if abs(word.baseline - base.baseline) > 0.3 * base.size:
                word.follows_space |= word.text[0].isdigit() and previous.text[-1].isdigit()
            base = word
        baselines.append(base.baseline)
    for word, baseline in zip(words[1:], baselines, strict=True):
        word.baseline = baseline


def _is_script(word: Word, base: Word) -> bool:
    scale = word.size / base.size
    # LibreOffice lowers a subscript by only 8% of the font size.
    min_shift = _MIN_SCRIPT_SHIFT * base.size * (0.5 if scale < 0.7 else 1)
    return 0.4 < scale < _MAX_SCRIPT_SIZE and abs(word.baseline - base.baseline) > min_shift


def _prepend_bullet(words: list[Word], bullets: list[Rect]) -> None:
    first = words[0]
    start = bisect_left(bullets, first.top, key=lambda bullet: bullet.top)
    end = bisect_right(bullets, first.baseline - 1, key=lambda bullet: bullet.top)
    for left, _, right, _ in bullets[start:end]:
        if 0 < first.left - right < _MAX_BULLET_DISTANCE * first.size:
            geometry = (left, first.top, right, first.bottom, first.baseline, first.size)
            words.insert(0, Word("•", *geometry, first.font, True))
            return


def join_words(words: list[Word]) -> str:
    """Return plain text, with the notation for scripts."""
    text = _format_scripts(words) if any(map(_GET_SCRIPT, words)) else concatenate_words(words)
    if not text.isascii():
        text = _UNDECODABLE_RUN.sub(UNDECODABLE, compose_marks(text))
    return (_LEADER.sub(" … ", text) if _LEADER_CORE.search(text) else text).rstrip()


def _format_scripts(words: list[Word]) -> str:
    parts = [(script, concatenate_words(group)) for script, group in groupby(words, _GET_SCRIPT)]
    for index in range(1, len(parts)):
        if parts[index - 1][0] == "superscript" and parts[index][0] == "subscript":
            parts[index - 1 : index + 1] = parts[index], parts[index - 1]
    text = ""
    for (script, part), (next_script, following) in pairwise([*parts, ("", "")]):
        format_script = format_superscript if script == "superscript" else format_subscript
        after = "" if next_script else following
        text += format_script(part.lstrip(), text[-3:], after) if script else part
    return text.replace("L^(A)T", "LAT")  # the logo of LaTeX
