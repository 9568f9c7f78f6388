"""The bit-parallel evaluation of trees, against a plain walk down each tree."""

import random

import msgspec
import pytest

from searchrelay.extraction.html.metadata import PageMetadata
from searchrelay.extraction.html.parsing import parse_html
from searchrelay.extraction.html.scoring.features import Features, FeatureTable, compute_features
from searchrelay.extraction.html.scoring.forest import Forest
from searchrelay.extraction.html.scoring.outline import build_outline
from searchrelay.extraction.html.scoring.scorer import WEIGHTS_FILE, Weights
from searchrelay.extraction.html.scoring.statistics import PageStatistics
from searchrelay.extraction.html.splitting import split_blocks
from tests.extraction.html.pages import make_paragraphs, wrap_in_site

WEIGHTS = msgspec.json.decode(WEIGHTS_FILE.read_bytes(), type=Weights)


def traverse_tree(tree, row):
    start, end = 0, len(tree.leaves)
    while end - start > 1:
        # A node's split is the one that starts where it does, with the widest left side.
        middle, feature, threshold = max(
            (stop, feature, threshold)
            for feature, threshold, first, stop in tree.splits
            if first == start and stop < end
        )
        start, end = (start, middle) if row[feature] <= threshold else (middle, end)
    return tree.leaves[start]


def test_scores_equal_tree_traversal():
    data, generator = WEIGHTS.trees, random.Random(1)
    values = [[0.0] for _ in data.features]
    for tree in data.trees:
        for feature, threshold, _, _ in tree.splits:
            values[feature] += [threshold, threshold + 1e-6]
    row_count = 40
    columns = [
        (name, generator.choices(options, k=row_count))
        for name, options in zip(data.features, values, strict=True)
    ]
    tables = [FeatureTable(dict(columns[n::8]), range(row_count)) for n in range(8)]
    features = Features(FeatureTable({"unused": [0]}, [0] * row_count), *tables)
    for column in features.progress.columns.values():
        column.sort()
    rows = zip(*(column for _, column in columns), strict=True)
    expected = [
        data.base + data.step * sum(traverse_tree(t, row) for t in data.trees) for row in rows
    ]
    assert Forest(data).compute_scores(features) == pytest.approx(expected)


def test_weights_match_computed_features_and_progress_ascends():
    tree = parse_html(wrap_in_site(make_paragraphs()))
    features = compute_features(
        PageStatistics(build_outline(split_blocks(tree.body)), PageMetadata(tree)),
        WEIGHTS.vocabulary,
    )
    names = [name for table in features for name in table.columns]
    assert sorted(names) == sorted(WEIGHTS.trees.features)
    for column in features.progress.columns.values():
        assert list(column) == sorted(column)
