"""Carries through anydoc what its document model lacks: superscripts, subscripts and slides.

Before the conversion, Unicode noncharacters are inserted into the file's text. Afterwards they are
replaced with Markdown.
"""

import re
from itertools import count

from searchrelay.extraction.html.superscripts import format_subscript, format_superscript

SUPERSCRIPT, SUBSCRIPT, SCRIPT_END, SLIDE, UNTITLED_SLIDE = "\ufdd0\ufdd1\ufdd2\ufdd3\ufdd4"

_CONTEXT_CHARS = 16
_MIN_RISE_HALF_POINTS = 4
_EXPONENT = re.compile(r"[-−–+]?\d{1,3} ?")
_MARKED_SCRIPT = re.compile(
    f"([{SUPERSCRIPT}{SUBSCRIPT}])([^\n{SUPERSCRIPT}-{SCRIPT_END}]*){SCRIPT_END}"
)
_ADJACENT_SCRIPTS = re.compile(
    f"([{SUPERSCRIPT}{SUBSCRIPT}])(?:[^\n{SUPERSCRIPT}-{SCRIPT_END}]*+{SCRIPT_END}\\1)+"
)
_SLIDE_MARKER = re.compile(f"[{SLIDE}{UNTITLED_SLIDE}]")


def mark_script(text: str, is_superscript: bool) -> str:
    return (SUPERSCRIPT if is_superscript else SUBSCRIPT) + text + SCRIPT_END


def is_raised_number(text: str, rise: int) -> bool:
    """Whether `text`, `rise` half points above the preceding run, is an exponent.

    Other text is raised to align it with a picture or a formula.
    """
    return rise >= _MIN_RISE_HALF_POINTS and bool(_EXPONENT.fullmatch(text))


def resolve_markers(markdown: str) -> str:
    numbers = count(1)

    def format_slide_title(match: re.Match[str]) -> str:
        number = next(numbers)
        return f"Slide {number}" if match[0] == UNTITLED_SLIDE else ""

    markdown = _SLIDE_MARKER.sub(format_slide_title, markdown)
    markdown = _ADJACENT_SCRIPTS.sub(
        lambda match: match[0].replace(SCRIPT_END + match[1], ""), markdown
    )
    markdown = _MARKED_SCRIPT.sub(_format_script, markdown)
    # What remains is a script that contains another.
    return markdown.replace(SUPERSCRIPT, "^(").replace(SUBSCRIPT, "_(").replace(SCRIPT_END, ")")


def _format_script(match: re.Match[str]) -> str:
    text, context = match[2].strip(), match.string
    if not text or text.startswith("["):  # a link, such as a footnote reference
        return match[2]
    before = context[max(0, match.start() - _CONTEXT_CHARS) : match.start()]
    trailing_space = match[2][len(match[2].rstrip()) :]
    after = trailing_space or context[match.end() : match.end() + 1]
    format_text = format_superscript if match[1] == SUPERSCRIPT else format_subscript
    return format_text(text, before, after) + trailing_space
