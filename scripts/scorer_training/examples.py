"""Labelled pages as training examples: how much of each unit is in the page's reference text."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from itertools import accumulate, chain

import numpy as np

from searchrelay.extraction.html.metadata import PageMetadata
from searchrelay.extraction.html.parsing import parse_html
from searchrelay.extraction.html.scoring.outline import build_outline
from searchrelay.extraction.html.scoring.statistics import PageStatistics
from searchrelay.extraction.html.splitting import split_blocks
from tests.support.labelled_pages import LabelledPage

Tokenizer = Callable[[str], list[str]]

_NGRAM_SIZE = 4
_MIN_REFERENCE_SHARE = 0.4
_MAX_UNIT_WEIGHT = 0.15
_BOILERPLATE_DAMPING = 0.7


@dataclass(frozen=True)
class Example:
    """One page. A unit's weight is about what a mistake on it would cost the page's F1."""

    source: LabelledPage
    statistics: PageStatistics
    labels: np.ndarray
    weights: np.ndarray


def make_examples(pages: list[LabelledPage], words: Tokenizer) -> list[Example]:
    """Pages with no reference, or whose reference is mostly not in their HTML, are left out."""
    examples = (_make_example(page, words) for page in pages if page.record["reference"])
    return [example for example in examples if example]


def _make_example(source: LabelledPage, words: Tokenizer) -> Example | None:
    tree = parse_html(source.html)
    metadata = PageMetadata(tree)
    page = build_outline(split_blocks(tree.body))
    if not page.units:
        return None
    blocks = page.layout.blocks
    texts = [
        tuple(words(" ".join(block.text for block in blocks[unit.start : unit.end])))
        for unit in page.units
    ]
    reference = source.record["reference"]
    labels = _compute_labels(texts, reference, words)
    counts = np.array([max(len(text), 1) for text in texts])
    reference_word_count = len(words(reference))
    if labels @ counts < _MIN_REFERENCE_SHARE * reference_word_count:
        return None
    statistics = PageStatistics(page, metadata)
    weights = np.minimum((counts + 2) / (reference_word_count + 100), _MAX_UNIT_WEIGHT)
    # F1 cannot fall below zero, so each further boilerplate unit costs less than the last.
    damping = max(1, weights @ (1 - labels)) ** -_BOILERPLATE_DAMPING
    return Example(source, statistics, labels, 100 * weights * (labels + (1 - labels) * damping))


def _compute_labels(texts: list[tuple[str, ...]], reference: str, words: Tokenizer) -> np.ndarray:
    """The share of each text's words that lie in a run of four that the reference has too."""
    reference_words = words(reference)
    runs = {
        tuple(reference_words[index : index + _NGRAM_SIZE]) for index in range(len(reference_words))
    }
    lines = {tuple(words(line)) for line in reference.splitlines()}
    running = tuple(chain.from_iterable(texts))
    found = np.zeros(len(running))
    for index in range(len(running)):
        if running[index : index + _NGRAM_SIZE] in runs:
            found[index : index + _NGRAM_SIZE] = 1
    labels = np.array([
        1.0 if text in lines else found[end - len(text) : end].mean()
        if text else 0.0
        for text, end in zip(texts, accumulate(map(len, texts)), strict=True)
    ])  # fmt: skip
    labels[[not text for text in texts]] = 0
    _drop_extra_copies(texts, labels, f" {' '.join(reference_words)} ")
    return labels


def _drop_extra_copies(texts: list[tuple[str, ...]], labels: np.ndarray, reference: str) -> None:
    """Where a page repeats a text more often than its reference, the copies amid content count."""
    copies = defaultdict(list)
    for index, text in enumerate(texts):
        if labels[index] > 0.5:
            copies[text].append(index)
    neighbor_labels = np.convolve(labels, np.ones(7))[3:-3]
    for text, indexes in copies.items():
        if len(indexes) > 1:
            allowed = max(1, reference.count(f" {' '.join(text)} "))
            labels[sorted(indexes, key=lambda index: -round(neighbor_labels[index]))[allowed:]] = 0
