"""Fit the ranking weights, and report recall under cross-validation by page.

uv run --group train python -m benchmarks.passages_fit DATA_DIRECTORY
"""

import sys
import zlib
from collections import Counter
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

import numpy as np
from scipy.optimize import minimize

from benchmarks import passages_data as data
from searchrelay.markdown.outline import MarkdownOutline
from searchrelay.passages import ranking
from searchrelay.passages.splitting import split_passages

FOLD_COUNT = 5
BUDGETS = (1500, 3000, 6000)
L2_PENALTY = 0.002
# A passage costs its length, so its log-odds are lowered by this multiple of its log length.
LENGTH_COST = 0.5


class Example(NamedTuple):
    question: data.Question
    features: np.ndarray
    labels: np.ndarray
    fold: int


def build_example(question: data.Question) -> Example:
    outlines = [MarkdownOutline(page.content) for page in question.pages]
    pages = [
        ranking.SplitPage(outline, split_passages(outline, BUDGETS[1]), rank)
        for rank, outline in enumerate(outlines)
    ]
    candidates = ranking.rank_passages(question.query, pages, 0)
    labels = []
    for page_index, passage_index, *_ in candidates:
        passage = pages[page_index].passages[passage_index]
        text = data.normalize_text(outlines[page_index].text[passage.start : passage.end])
        labels.append(any(overlaps_answer(text, answer) for answer in question.answers))
    # Questions about one page share a fold, so no page's answers are both fitted and tested.
    texts = [outline.text for outline in outlines]
    answer_page = next((text for text in texts if data.is_answered(question, text)), texts[0])
    features = np.array([candidate.features for candidate in candidates], dtype=float)
    fold = zlib.crc32(answer_page.encode()) % FOLD_COUNT
    return Example(question, features, np.array(labels, dtype=bool), fold)


def overlaps_answer(text: str, answer: str) -> bool:
    if len(answer) < data.LONG_ANSWER_CHARS:
        return answer in text
    shared_count = sum(ngram in answer for ngram in data.list_ngrams(text))
    return shared_count > min(len(text), len(answer)) / 2


def fit_weights(examples: list[Example]) -> ranking.Features:
    """Minimize the softmax loss of the passages that contain an answer."""
    examples = [example for example in examples if example.labels.any()]
    subset_sizes = Counter(example.question.subset for example in examples)
    shares = np.array([subset_sizes[example.question.subset] ** -0.5 for example in examples])

    def compute_loss(weights):
        loss, gradient = L2_PENALTY * weights @ weights, 2 * L2_PENALTY * weights
        for (_, features, labels, _), share in zip(examples, shares / shares.sum(), strict=True):
            scores = features @ weights
            exponentials = np.exp(scores - scores.max())
            for sign, selected in ((1, exponentials), (-1, exponentials * labels + 1e-300)):
                loss += sign * share * np.log(selected.sum())
                gradient += sign * share * (selected / selected.sum()) @ features
        return loss, gradient

    result = minimize(compute_loss, np.zeros(len(ranking.WEIGHTS)), jac=True, method="L-BFGS-B")
    weights = ranking.Features(*result.x.round(2).tolist())
    return weights._replace(log_length=round(weights.log_length - LENGTH_COST, 2))


def main() -> None:
    examples = [build_example(question) for question in data.load_questions(Path(sys.argv[1]))]
    questions, replies = [], {budget: [] for budget in BUDGETS}
    for fold in range(FOLD_COUNT):
        held_out = [example.question for example in examples if example.fold == fold]
        weights = fit_weights([example for example in examples if example.fold != fold])
        questions += held_out
        with patch.object(ranking, "WEIGHTS", weights):
            for budget in BUDGETS:
                replies[budget] += [data.select_with_searchrelay(each, budget) for each in held_out]
    for budget in BUDGETS:
        recall = data.compute_recall(questions, replies[budget])
        print(f"Held out, {budget} bytes: page {recall['page']:.3f}, search {recall['search']:.3f}")
    print(fit_weights(examples))


if __name__ == "__main__":
    main()
