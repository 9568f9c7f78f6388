"""Both stages of training: weights for words, then trees over those and the page's shape."""

from collections.abc import Sequence

from scripts.scorer_training import boosting
from scripts.scorer_training.examples import Example
from scripts.scorer_training.linear import WordCounts
from searchrelay.extraction.html.scoring.features import compute_features
from searchrelay.extraction.html.scoring.scorer import Weights

CREDIT = [
    "WCXB, (c) 2026 Murrough Foley, CC BY 4.0 (https://creativecommons.org/licenses/by/4.0/): "
    "https://github.com/Murrough-Foley/web-content-extraction-benchmark",
    "The magic-html benchmark, OpenDataLab, Apache-2.0: https://github.com/opendatalab/magic-html",
    "Chinese Web Content Extraction Dataset, (c) 2022 Elwin, MIT: "
    "https://github.com/immortal-autumn/Chinese-Web-Content-Extraction-Dataset",
]
_INNER_FOLDS = 5


def train_weights(examples: Sequence[Example], counts: WordCounts) -> Weights:
    """Learn from these examples and no others."""
    # The trees must see word scores as they will be on a new site, so each example is measured
    # with a vocabulary that was fitted without its site.
    folds = [example.source.get_fold(_INNER_FOLDS, "inner") for example in examples]
    vocabularies = [
        counts.fit_vocabulary(
            [
                example
                for example, example_fold in zip(examples, folds, strict=True)
                if example_fold != fold
            ]
        )
        for fold in range(_INNER_FOLDS)
    ]
    matrices = [
        boosting.build_matrix(compute_features(example.statistics, vocabularies[fold]))
        for example, fold in zip(examples, folds, strict=True)
    ]
    vocabulary = counts.fit_vocabulary(examples)
    names = [
        name
        for table in compute_features(examples[0].statistics, vocabulary)
        for name in table.columns
    ]
    booster = boosting.fit_trees(examples, matrices, names)
    return Weights(CREDIT, vocabulary, boosting.export_trees(booster, names))
