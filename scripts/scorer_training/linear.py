"""Weights for the words of markup and of text, by logistic regression."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np
from scipy import optimize, sparse, special

from scripts.scorer_training.examples import Example
from searchrelay.extraction.html.scoring.roles import split_label
from searchrelay.extraction.html.scoring.vocabulary import FAR_DECAY, NEAR_DECAY, Vocabulary

# A word of fewer sites would teach those sites, not the web.
_MIN_SITES = 3
_PENALTY = 3.0
_SCALE = 100


class WordCounts:
    """Each example's units as rows over all words. Which words count is decided for each fit."""

    def __init__(self, examples: Sequence[Example]) -> None:
        self._markup_words: dict[str, int] = {}
        self._text_words: dict[str, int] = {}
        self._matrices = {id(example): self._count_words(example) for example in examples}

    def fit_vocabulary(self, examples: Sequence[Example]) -> Vocabulary:
        """Learn from these examples alone."""
        near, far, text = zip(*(self._matrices[id(example)] for example in examples), strict=True)
        markup_weights = _fit_weights(examples, [near, far], self._markup_words)
        return Vocabulary(*markup_weights, *_fit_weights(examples, [text], self._text_words))

    def _count_words(self, example: Example) -> tuple[sparse.csr_array, ...]:
        page = example.statistics.page
        element_indexes = {element: index for index, element in enumerate(page.elements)}
        element_words = _build_count_matrix(
            (split_label(element.label) for element in page.elements), self._markup_words
        )
        inline = _build_count_matrix(
            (split_label(unit.label) for unit in page.units), self._markup_words
        )
        units, elements, levels = [], [], []
        for index, unit in enumerate(page.units):
            element, level = unit.element, 0
            while element:
                units.append(index)
                elements.append(element_indexes[element])
                levels.append(level)
                element, level = element.parent, level + 1
        shape = len(page.units), len(page.elements)
        near, far = (
            sparse.csr_array((decay ** np.array(levels), (units, elements)), shape) @ element_words
            for decay in (NEAR_DECAY, FAR_DECAY)
        )
        text = _build_count_matrix(example.statistics.words, self._text_words)
        return near + inline, far, text


def _build_count_matrix(
    texts: Iterable[Sequence[str]], columns: dict[str, int]
) -> sparse.csr_array:
    values, indexes, ends = [], [], [0]
    for words in texts:
        indexes += [columns.setdefault(word, len(columns)) for word in words]
        values += [len(words) ** -0.5 for _ in words]
        ends.append(len(indexes))
    return sparse.csr_array((values, indexes, ends), (len(ends) - 1, 1 << 18))


def _fit_weights(
    examples: Sequence[Example],
    groups: Sequence[Sequence[sparse.csr_array]],
    columns: dict[str, int],
) -> list[dict[str, int]]:
    """One table of weights for each group of rows, fitted together."""
    of_site = defaultdict(list)
    for group in groups:
        for example, rows in zip(examples, group, strict=True):
            of_site[example.source.site].append(rows.indices)
    sites = np.bincount(np.concatenate([np.unique(np.concatenate(x)) for x in of_site.values()]))
    common = np.flatnonzero(sites >= _MIN_SITES)
    matrix = sparse.hstack([sparse.vstack(group)[:, common] for group in groups], format="csr")
    labels = np.concatenate([example.labels for example in examples])
    # The square root gives short units, which words tell most about, more weight.
    weights = np.sqrt(np.concatenate([example.weights for example in examples]))

    def compute_loss(point: np.ndarray) -> tuple[float, np.ndarray]:
        slopes = point[1:]
        odds = matrix @ slopes + point[0]
        error = weights * (special.expit(odds) - labels)
        value = weights @ (np.logaddexp(0, odds) - labels * odds) + _PENALTY / 2 * slopes @ slopes
        return value, np.concatenate([[error.sum()], error @ matrix + _PENALTY * slopes])

    start = np.zeros(matrix.shape[1] + 1)
    best = optimize.minimize(
        compute_loss, start, jac=True, method="L-BFGS-B", options={"maxiter": 40}
    ).x
    words = list(columns)
    return [
        {
            words[column]: int(weight)
            for column, weight in zip(common, table, strict=True)
            if abs(weight) > 1
        }
        for table in np.round(best[1:] * _SCALE).reshape(len(groups), -1)
    ]
