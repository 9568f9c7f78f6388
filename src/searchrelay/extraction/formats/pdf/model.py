"""The values that the layout stages exchange.

Coordinates are in points. The page is rotated so that most text is upright, and y grows downward.
"""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from operator import attrgetter
from typing import Literal, NamedTuple, Protocol

# A line-end hyphen. The whole document's vocabulary decides whether it belongs to the word.
LINE_END_HYPHEN = "\ufffe"
UNDECODABLE = "\ufffd"
# A word's extent above and below its baseline, in font sizes. A font's own values are unreliable.
ASCENT, DESCENT = 0.8, 0.2
CJK_RANGES = "\u2e80-\u30ff\u3400-\u9fff\uf900-\ufaff\uff00-\uffef"
CJK_CHARACTER = re.compile(f"[{CJK_RANGES}]")
BULLETS = frozenset("•◦▪▫‣⁃●○■□◆◇❖➢➤►▶∙·")
CAPTION = re.compile(
    r"(?:Table|Tab\.|Figure|Fig\.?|Exhibit|Chart|Listing|[图表圖]) ?[A-Z]{0,2}[-.]?\d",
    re.IGNORECASE,
)


_GET_SIZE = attrgetter("size")


class Bounded(Protocol):
    @property
    def left(self) -> float: ...
    @property
    def top(self) -> float: ...
    @property
    def right(self) -> float: ...
    @property
    def bottom(self) -> float: ...


class Rect(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    def contains_center(self, other: Bounded) -> bool:
        return (
            2 * self.top <= other.top + other.bottom <= 2 * self.bottom
            and 2 * self.left <= other.left + other.right <= 2 * self.right
        )


EMPTY_RECT = Rect(0, 0, 0, 0)


class Rule(NamedTuple):
    """A horizontal or vertical line. `position` is on the axis that it does not run along."""

    position: float
    start: float
    end: float


class Font(NamedTuple):
    is_bold: bool = False
    is_monospace: bool = False
    is_math: bool = False
    # TeX's font of large delimiters and operators, whose glyphs hang below their baseline.
    is_math_extension: bool = False


@dataclass(slots=True, eq=False)
class Word:
    """Adjacent characters with one size and baseline. `index` is the position in reading order."""

    text: str
    left: float
    top: float
    right: float
    bottom: float
    baseline: float
    size: float
    font: Font
    follows_space: bool
    index: int = 0
    is_rotated: bool = False
    script: Literal["", "superscript", "subscript"] = ""
    url: str = ""
    is_struck: bool = False


class Line:
    """Words on one baseline."""

    __slots__ = ("baseline", "bottom", "left", "right", "size", "top", "words")

    def __init__(self, words: list[Word]) -> None:
        self.words = words
        longest = words[0]
        if len(words) == 1:
            self.left, self.right = longest.left, longest.right
            self.top, self.bottom = longest.top, longest.bottom
        else:
            self.left, self.top, self.right, self.bottom = get_bounds(words)
            if len(set(map(_GET_SIZE, words))) > 1:
                # Scripts and inline code are smaller than the line's text.
                regular = [word for word in words if not (word.script or word.font.is_monospace)]
                longest = max(
                    regular or words, key=lambda word: 0 if word.script else len(word.text)
                )
        self.baseline = longest.baseline
        self.size = longest.size

    @property
    def text(self) -> str:
        return concatenate_words(self.words).lstrip()


@dataclass(slots=True, eq=False)
class PdfBlock:
    """A block of a page. `text` is Markdown, and `plain_text` has no markup."""

    kind: Literal["paragraph", "heading", "item", "code", "table"]
    text: str
    bounds: Rect
    index: int
    plain_text: str = ""
    size: float = 0
    is_bold: bool = False
    line_count: int = 1
    # The level of a heading, or the nesting depth of a list item.
    level: int = 0


@dataclass(slots=True)
class PdfPage:
    """`remark` tells the reader why `blocks` are not the page's own text layer."""

    blocks: list[PdfBlock] = field(default_factory=list)
    bounds: Rect = EMPTY_RECT
    remark: str = ""


def concatenate_words(words: Iterable[Word]) -> str:
    return "".join([" " + word.text if word.follows_space else word.text for word in words])


def get_bounds(items: Iterable[Bounded]) -> Rect:
    left = top = math.inf
    right = bottom = -math.inf
    for item in items:  # comparisons take half the time of `min` and `max`
        left = item.left if item.left < left else left
        top = item.top if item.top < top else top
        right = item.right if item.right > right else right
        bottom = item.bottom if item.bottom > bottom else bottom
    return Rect(left, top, right, bottom)


def get_horizontal_overlap(first: Bounded, second: Bounded) -> float:
    """Return the shared width, or the negated gap if there is none."""
    return min(first.right, second.right) - max(first.left, second.left)


def rotate_point(angle: int, x: float, y: float) -> tuple[float, float]:
    """Convert a PDF point for text that runs at `angle` degrees. It is its own inverse."""
    cosine, sine = math.cos(math.radians(angle)), math.sin(math.radians(angle))
    return x * cosine + y * sine, x * sine - y * cosine


def rotate_rect(quadrant: int, left: float, bottom: float, right: float, top: float) -> Rect:
    """Convert a PDF rectangle on a page whose text runs at `quadrant` × 90° counterclockwise."""
    if quadrant == 0:
        return Rect(left, -top, right, -bottom)
    if quadrant == 1:
        return Rect(bottom, left, top, right)
    if quadrant == 2:
        return Rect(-right, bottom, -left, top)
    return Rect(-top, -right, -bottom, -left)
