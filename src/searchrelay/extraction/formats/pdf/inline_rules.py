"""Rules that change the meaning of text: strikethrough, and the bars of fractions and radicals."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator
from copy import replace
from itertools import islice

from searchrelay.extraction.formats.pdf.formulas import (
    iter_neighbors,
    merge_fraction,
    merge_radical,
)
from searchrelay.extraction.formats.pdf.graphics import PageGraphics
from searchrelay.extraction.formats.pdf.model import Rule, Word, get_bounds

# Distances are in multiples of the font size.
_STRIKE_HEIGHTS = (0.18, 0.45)
_MAX_STRIKE_OVERHANG = 0.4
_MAX_FRACTION_HEIGHT = 1.6
_MAX_SEARCH_POINTS = 20.0
_NEIGHBOR_COUNT = 4


def apply_inline_rules(
    words: list[Word], graphics: PageGraphics, read_char_positions: Callable[[Word], list[float]]
) -> list[Word]:
    """Return `words` with struck text marked, and with each fraction or radical as one word."""
    if not graphics.inline_rules:
        return words
    struck_parts: dict[Word, list[Word]] = {}
    radicals = [index for index, word in enumerate(words) if word.text == "√"]
    for rule, indices in _iter_nearby_words(words, graphics.inline_rules):
        nearby = [words[index] for index in indices]
        if signs := [index for index in radicals if _starts_bar(words[index], rule)]:
            merge_radical(words, signs[0], rule, read_char_positions)
        elif (struck := _find_struck_words(rule, nearby)) and not _is_in_grid(
            rule, graphics.vertical_rules
        ):
            for word in struck:
                if word not in struck_parts:
                    struck_parts[word] = _strike_word(word, rule, read_char_positions)
        else:
            _merge_fractions(words, indices, rule)
    return [part for word in words for part in struck_parts.get(word, (word,))]


def _iter_nearby_words(words: list[Word], rules: list[Rule]) -> Iterator[tuple[Rule, list[int]]]:
    """Yield each rule with the indices of its words. An inner bar is shorter, and comes first."""
    order = [index for index, word in enumerate(words) if not word.is_rotated]
    order.sort(key=lambda index: words[index].baseline)
    baselines = [words[index].baseline for index in order]
    for rule in sorted(rules, key=lambda rule: rule.end - rule.start):
        start = bisect_left(baselines, rule.position - _MAX_SEARCH_POINTS)
        end = bisect_right(baselines, rule.position + _MAX_SEARCH_POINTS)
        left, right = rule.start + 1, rule.end - 1
        if indices := [
            index
            for index in order[start:end]
            if (word := words[index]).right > left and word.left < right and word.text
        ]:
            yield rule, sorted(indices)


def _starts_bar(sign: Word, rule: Rule) -> bool:
    distance = max(abs(sign.right - rule.start), abs(sign.top - rule.position))
    return sign.text == "√" and distance < 0.25 * sign.size


def _merge_fractions(words: list[Word], indices: list[int], bar: Rule) -> None:
    """The terms of a fraction are consecutive in the content stream."""
    max_height = _MAX_FRACTION_HEIGHT * max([words[index].size for index in indices])
    runs: list[list[int]] = []
    for index in indices:
        if abs(words[index].baseline - bar.position) < max_height:
            if not runs or (
                index > runs[-1][-1] + 1
                and any(words[other].text for other in range(runs[-1][-1] + 1, index))
            ):
                runs.append([])
            runs[-1].append(index)
    for run in runs:
        if words[run[0]].baseline < bar.position < words[run[-1]].baseline:
            neighbors = [
                *islice(iter_neighbors(words, run[0], -1), _NEIGHBOR_COUNT),
                *islice(iter_neighbors(words, run[-1], 1), _NEIGHBOR_COUNT),
            ]
            merge_fraction(bar, [words[index] for index in run], neighbors)


def _find_struck_words(rule: Rule, words: list[Word]) -> list[Word]:
    """A rule of a table or a chart that crosses text also extends beyond it."""
    low, high = _STRIKE_HEIGHTS
    struck = [word for word in words if low < (word.baseline - rule.position) / word.size < high]
    if not struck:
        return []
    bounds, overhang = get_bounds(struck), _MAX_STRIKE_OVERHANG * struck[0].size
    is_covered = sum(word.right - word.left for word in struck) > 0.6 * (rule.end - rule.start)
    is_inside = bounds.left - overhang < rule.start and rule.end < bounds.right + overhang
    return struck if is_inside and is_covered else []


def _is_in_grid(rule: Rule, vertical_rules: list[Rule]) -> bool:
    return any(
        rule.start - 1 < x < rule.end + 1 and top < rule.position < bottom
        for x, top, bottom in vertical_rules
    )


def _strike_word(
    word: Word, rule: Rule, read_char_positions: Callable[[Word], list[float]]
) -> list[Word]:
    """Split `word` at the ends of `rule`: a tracked deletion touches its replacement."""
    tolerance = 0.15 * word.size
    if rule.start < word.left + tolerance and word.right - tolerance < rule.end:
        return [replace(word, is_struck=True)]
    if not (lefts := read_char_positions(word)):
        return [word]
    edges = [*lefts, word.right]
    start, end = (bisect_left(lefts, x - tolerance) for x in (rule.start, rule.end))
    return [
        replace(
            word,
            text=word.text[first:last],
            left=edges[first],
            right=edges[last],
            follows_space=word.follows_space and first == 0,
            is_struck=is_struck,
        )
        for first, last, is_struck in (
            (0, start, False),
            (start, end, True),
            (end, len(lefts), False),
        )
        if first < last
    ]
