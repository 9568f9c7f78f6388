"""Selects the blocks of the main content: a probability threshold, then structural rules."""

from collections.abc import Sequence
from itertools import compress, filterfalse, pairwise
from operator import mul
from typing import NamedTuple

from searchrelay.extraction.html.layout import Block, Layout
from searchrelay.extraction.html.metadata import PageMetadata
from searchrelay.extraction.html.scoring.outline import PageOutline, build_outline
from searchrelay.extraction.html.scoring.roles import ROLE_BITS
from searchrelay.extraction.html.scoring.scorer import Scorer
from searchrelay.extraction.html.scoring.statistics import PageStatistics
from searchrelay.extraction.html.selection.postprocessing import postprocess_selection
from searchrelay.extraction.html.selection.state import SelectionState
from searchrelay.extraction.html.threads.detection import find_posts
from searchrelay.extraction.html.threads.selection import select_posts
from searchrelay.extraction.html.threads.structure import PostElements

_THRESHOLD_FACTOR, _THRESHOLD_EXPONENT = 0.77, 2.25


class Selection(NamedTuple):
    """`indexes` are the selected blocks, in page order.

    `omitted_prose_chars` counts the visible prose left out that is not marked as boilerplate.
    """

    indexes: Sequence[int]
    has_omissions: bool = False
    omitted_prose_chars: int = 0
    posts: Sequence[PostElements] = ()


def select_content(layout: Layout, metadata: PageMetadata, scorer: Scorer) -> Selection:
    """Select the main content of a page."""
    page = build_outline(layout)
    if not page.units:
        return Selection(range(len(layout.blocks)))
    statistics = PageStatistics(page, metadata)
    probabilities = scorer.predict_probabilities(statistics)
    threshold = _compute_threshold(probabilities, statistics.sizes)
    state = SelectionState(statistics, probabilities, threshold)
    postprocess_selection(state)
    if posts := find_posts(state):
        posts = select_posts(state, posts)
    selected = state.selected
    return Selection(
        _list_block_indexes(page, selected), not all(selected), _count_omitted_prose(state), posts
    )


def _count_omitted_prose(state: SelectionState) -> int:
    """Count the characters of visible prose left out, in comments or outside any widget."""
    blocks = state.page.layout.blocks
    return sum(
        len(block.text)
        for index, unit in compress(enumerate(state.units), state.statistics.prose)
        if not (state.selected[index] or unit.element.hidden)
        and not state.widget_roles[index] & ~ROLE_BITS["comment"]
        for block in blocks[unit.start : unit.end]
    )


def _compute_threshold(probabilities: Sequence[float], sizes: Sequence[int]) -> float:
    """Return the minimum probability of a selected unit.

    It rises with the best expected F1, so a page with uncertain scores keeps more units.
    """
    expected = sum(map(mul, probabilities, sizes))
    best_f1 = true_positive_size = selected_size = 0.0
    for probability, size in sorted(zip(probabilities, sizes, strict=True), reverse=True):
        true_positive_size += probability * size
        selected_size += size
        if (f1 := 2 * true_positive_size / (selected_size + expected)) < best_f1:
            break
        best_f1 = f1
    return min(_THRESHOLD_FACTOR * best_f1**_THRESHOLD_EXPONENT, max(probabilities))


def _list_block_indexes(page: PageOutline, selected: list[bool]) -> list[int]:
    """Return the selected units' blocks, and images between them that have new alt text."""
    blocks = page.layout.blocks
    indexes: list[int] = []
    seen_texts = {unit.text for unit in compress(page.units, selected)}
    end = None  # of the previous unit, if it is selected
    for unit, is_selected in zip(page.units, selected, strict=True):
        if not is_selected:
            end = None
            continue
        while end is not None and end < unit.start:
            if (description := blocks[end].runs[0][0]) not in seen_texts:
                seen_texts.add(description)
                indexes.append(end)
            end += 1
        end = unit.end
        indexes += range(unit.start, end)
    duplicates = {
        previous
        for previous, index in pairwise(indexes)
        if ((block := blocks[index]).language or block.element.heading)
        and previous == index - 1
        and _duplicates_block(blocks[previous], block)
    }
    return list(filterfalse(duplicates.__contains__, indexes))


def _duplicates_block(block: Block, following: Block) -> bool:
    """Whether `block` repeats the following heading, or names the following code's language."""
    if following.language:
        return block.element.tag == "div" and block.text.lower() == following.language
    return block.element.heading == following.element.heading and block.text == following.text != ""
