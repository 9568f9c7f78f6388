"""Boosted trees from LightGBM, exported as the plain data that the reader loads."""

import re
from collections.abc import Sequence
from typing import Any

import lightgbm
import numpy as np

from scripts.scorer_training.examples import Example
from searchrelay.extraction.html.scoring.features import Features
from searchrelay.extraction.html.scoring.forest import Tree, Trees

_SETTINGS = {
    "objective": "cross_entropy",
    "learning_rate": 0.17,
    "num_leaves": 16,
    "max_bin": 31,
    "min_sum_hessian_in_leaf": 30,
    "lambda_l2": 30,
    "feature_fraction": 0.3,
    "extra_trees": True,
    "num_threads": 1,
    "deterministic": True,
    "force_col_wise": True,
    "seed": 1,
    "verbose": -1,
}
_DECREASING_FEATURE = re.compile(
    "below_best|_fall|seen_before|hidden|in_(footer|overlay|navigation|related|aside)"
)
_INCREASING_FEATURE = re.compile("(?!page_).*(markup|text|topic)")
_ROUNDS = 140
_LEAF_BITS = 5


def build_matrix(features: Features) -> np.ndarray:
    """A row for each unit, with a column for each feature."""
    tables = [np.array(list(columns.values()), np.float32)[:, rows] for columns, rows in features]
    return np.vstack(tables).T


def fit_trees(
    examples: Sequence[Example], matrices: Sequence[np.ndarray], names: list[str]
) -> lightgbm.Booster:
    """Train on one matrix for each example."""
    data = lightgbm.Dataset(
        np.vstack(matrices),
        np.concatenate([example.labels for example in examples]),
        weight=np.concatenate([example.weights for example in examples]),
    )
    directions = [_get_monotone_constraint(name) for name in names]
    return lightgbm.train(_SETTINGS | {"monotone_constraints": directions}, data, _ROUNDS)


def _get_monotone_constraint(feature: str) -> int:
    """1 if more of it may only raise a score, -1 if only lower it. This curbs overfitting."""
    if _DECREASING_FEATURE.search(feature):
        return -1
    return 1 if _INCREASING_FEATURE.match(feature) else 0


def export_trees(booster: lightgbm.Booster, names: list[str]) -> Trees:
    """The trees with their leaves rounded to small whole numbers."""
    flat = []
    for tree in booster.dump_model()["tree_info"]:
        splits: list[tuple[int, float, int, int]] = []
        leaves: list[float] = []
        _flatten_tree(tree["tree_structure"], splits, leaves)
        flat.append((splits, np.array(leaves)))
    step = max(np.ptp(leaves) for _, leaves in flat) / (2**_LEAF_BITS - 1)
    trees = [
        Tree(splits, np.round((leaves - leaves.min()) / step).astype(int).tolist())
        for splits, leaves in flat
    ]
    base = sum(leaves.min() for _, leaves in flat)
    return Trees(names, float(base), float(step), trees)


def _flatten_tree(
    node: dict[str, Any], splits: list[tuple[int, float, int, int]], leaves: list[float]
) -> None:
    if "leaf_value" in node:
        leaves.append(node["leaf_value"])
        return
    start = len(leaves)
    _flatten_tree(node["left_child"], splits, leaves)
    threshold = float(f"{round(node['threshold'], 9):.5g}")
    splits.append((node["split_feature"], threshold, start, len(leaves)))
    _flatten_tree(node["right_child"], splits, leaves)
