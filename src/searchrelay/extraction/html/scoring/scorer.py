"""The trained weights, and each unit's probability of being main content."""

from functools import cache
from math import exp
from pathlib import Path

import msgspec

from searchrelay.extraction.html.scoring.features import compute_features
from searchrelay.extraction.html.scoring.forest import Forest, Trees
from searchrelay.extraction.html.scoring.statistics import PageStatistics
from searchrelay.extraction.html.scoring.vocabulary import Vocabulary

WEIGHTS_FILE = Path(__file__).with_name("weights.json")


class Weights(msgspec.Struct, frozen=True):
    """What `python -m scripts.train_scorer` writes. `credit` names the sources of the labels."""

    credit: list[str]
    vocabulary: Vocabulary
    trees: Trees


class Scorer:
    """Weights, ready to use."""

    def __init__(self, weights: Weights) -> None:
        self._vocabulary = weights.vocabulary
        self._forest = Forest(weights.trees)

    def predict_probabilities(self, statistics: PageStatistics) -> list[float]:
        """Return each unit's probability of being main content."""
        scores = self._forest.compute_scores(compute_features(statistics, self._vocabulary))
        return [1 / (1 + exp(-score)) for score in scores]


@cache
def load_default_scorer() -> Scorer:
    """The scorer that comes with the package."""
    return Scorer(msgspec.json.decode(WEIGHTS_FILE.read_bytes(), type=Weights))
