"""Tokenizes markup and text, and scores the tokens as evidence of main content."""

import re
from itertools import repeat
from math import sqrt

from msgspec import Struct

from searchrelay.extraction.html.layout import ElementNode
from searchrelay.extraction.html.scoring.outline import PageOutline
from searchrelay.extraction.html.scoring.roles import split_label

# An ancestor's weight in the near and the far score decays by this factor per level.
NEAR_DECAY, FAR_DECAY = 0.5, 0.9

_TEXT_WORD = re.compile(r"[\u3400-\u9fff]{1,2}|[^\W\d_\u3400-\u9fff]+|(?<!\d)\d|[^\w\s]")
_ASCII_WORD = re.compile(r"[a-z]+|(?<![0-9])[0-9]|[^a-z0-9_ \t\n]")  # the same, but faster
_OPENING_CHARS = 60


def split_opening_words(text: str, length: int = _OPENING_CHARS) -> list[str]:
    """The words and signs with which a text opens. A number counts by its first digit."""
    opening = text[:length].lower()
    return (_ASCII_WORD if opening.isascii() else _TEXT_WORD).findall(opening)


class Vocabulary(Struct, frozen=True):
    """Trained weights: of markup on or near a unit, of markup anywhere above it, and of text."""

    near: dict[str, int]
    far: dict[str, int]
    text: dict[str, int]

    def score_markup(self, page: PageOutline) -> list[float]:
        """Return each unit's score from its own markup and that of its ancestors."""
        labels = {element.label for element in page.elements} | {unit.label for unit in page.units}
        by_label: dict[str, tuple[float, float]] = {}
        near_weights, far_weights = self.near, self.far
        for label in labels:
            near = far = 0
            words = split_label(label)
            for word in words:
                near += near_weights.get(word, 0)
                far += far_weights.get(word, 0)
            damping = sqrt(len(words) or 1)
            by_label[label] = near / damping, far / damping
        by_element: dict[ElementNode | None, tuple[float, float]] = {None: (0.0, 0.0)}
        for element in page.elements:
            outer, own = by_element[element.parent], by_label[element.label]
            by_element[element] = NEAR_DECAY * outer[0] + own[0], FAR_DECAY * outer[1] + own[1]
        return [sum(by_element[unit.element], by_label[unit.label][0]) for unit in page.units]

    def score_texts(self, openings: list[list[str]]) -> list[float]:
        """Return each unit's score from its opening words, damped by their number."""
        get_weight, zeros = self.text.get, repeat(0)
        return [sum(map(get_weight, words, zeros)) / sqrt(len(words) or 1) for words in openings]
