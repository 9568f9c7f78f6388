"""The input features of the trees. Training and extraction share this code."""

from collections import Counter
from collections.abc import Sequence
from itertools import accumulate
from operator import add, mul, truediv
from typing import NamedTuple

from searchrelay.extraction.html.scoring.outline import Unit
from searchrelay.extraction.html.scoring.roles import ROLE_BITS
from searchrelay.extraction.html.scoring.statistics import (
    FeatureColumns,
    PageStatistics,
    compute_prefix_sums,
    factorize_keys,
    gather_columns,
)
from searchrelay.extraction.html.scoring.vocabulary import Vocabulary, split_opening_words

_TAG_CODES = {"p": 1, "li": 2, "dd": 3, "dt": 3, "td": 4, "th": 4, "div": 5, "table": 7, "pre": 8}
_SENTENCE_ENDS = '.!?。！？"”'
_ELLIPSES = ("...", "…", "…]", "...]")
_DECLARED_TYPES = {
    "article": {"article", "newsarticle", "blogposting", "techarticle", "og:article"},
    "product": {"product", "productgroup", "og:product", "og:product.item"},
    "list": {"itemlist", "collectionpage", "og:product.group"},
    "thread": {"discussionforumposting", "qapage"},
}
_PAGE_ROLES = ("thread", "product", "article", "main", "comment", "card")
_BEFORE_HEADLINE = -999


class FeatureTable(NamedTuple):
    """Named columns of features, and for each unit the row that describes it."""

    columns: FeatureColumns
    rows: Sequence[int]


class Features(NamedTuple):
    """Features that units share are stored once, and so are evaluated once.

    The columns of `progress` never decrease, so they are evaluated only where they pass a split.
    """

    page: FeatureTable
    progress: FeatureTable
    shapes: FeatureTable
    roles: FeatureTable
    kinds: FeatureTable
    scopes: FeatureTable
    grandparents: FeatureTable
    regions: FeatureTable
    units: FeatureTable


def compute_features(statistics: PageStatistics, vocabulary: Vocabulary) -> Features:
    """Every feature of a page."""
    units = statistics.page.units
    scope_columns, ancestor_columns = _compute_scope_features(statistics)
    page_core_columns, scope_core_columns = _compute_core_features(statistics)
    markup_scores = vocabulary.score_markup(statistics.page)
    text_scores = vocabulary.score_texts(statistics.words)
    features = Features(
        FeatureTable(_compute_page_features(statistics) | page_core_columns, [0] * len(units)),
        FeatureTable(_compute_progress_features(statistics, markup_scores), range(len(units))),
        _compute_shape_features(units),
        _compute_role_features(statistics),
        FeatureTable(_compute_kind_features(statistics), statistics.kinds),
        FeatureTable(scope_columns | scope_core_columns, statistics.scopes),
        _make_ancestor_table("grandparent", ancestor_columns, statistics.grandparents, statistics),
        _make_ancestor_table("region", ancestor_columns, statistics.regions, statistics),
        FeatureTable(
            _compute_unit_features(statistics, markup_scores, text_scores), range(len(units))
        ),
    )
    for name, scores in ("markup", markup_scores), ("text", text_scores):
        means = _add_score_features(name, scores, statistics, features)
        features.scopes.columns[f"scope_{name}_lead"] = [mean - means[0] for mean in means]
    _add_score_features("topic", _compute_topic_scores(statistics), statistics, features)
    return features


def _compute_page_features(statistics: PageStatistics) -> FeatureColumns:
    total = statistics.scope_sizes[0]
    by_roles: Counter[int] = Counter()
    for role_mask, size in zip(statistics.roles, statistics.sizes, strict=True):
        by_roles[role_mask] += size
    values = {"size": total, "prose": sum(statistics.prose) / total}
    values["wide"] = total / sum([len(block.text) for block in statistics.page.layout.blocks])
    for role in _PAGE_ROLES:
        bit = ROLE_BITS[role]
        values[role] = (
            sum([size for role_mask, size in by_roles.items() if role_mask & bit]) / total
        )
    for claim, kinds in _DECLARED_TYPES.items():
        values[f"claims_{claim}"] = len(kinds & statistics.metadata.schema_types)
    return {f"page_{name}": [value] for name, value in values.items()}


def _compute_role_features(statistics: PageStatistics) -> FeatureTable:
    distinct, rows = factorize_keys(statistics.roles)
    columns: FeatureColumns = {
        f"in_{role}": [role_mask & bit for role_mask in distinct] for role, bit in ROLE_BITS.items()
    }
    return FeatureTable(columns, rows)


def _compute_kind_features(statistics: PageStatistics) -> FeatureColumns:
    sizes, counts = statistics.kind_sizes, list(Counter(statistics.kinds).values())
    return {
        "kind_count": counts,
        "kind_share": [size / statistics.scope_sizes[0] for size in sizes],
        "kind_size": list(map(truediv, sizes, counts)),
        "kind_link_share": list(map(truediv, statistics.sum_by_kind(statistics.linked), sizes)),
    }


def _make_ancestor_table(
    prefix: str, columns: FeatureColumns, ancestors: list[int], statistics: PageStatistics
) -> FeatureTable:
    """Return the rows of `columns` for the distinct `ancestors`, which has one for each scope."""
    distinct, rows = factorize_keys([ancestors[scope] for scope in statistics.scopes])
    return FeatureTable(gather_columns(prefix, columns, distinct), rows)


def _compute_scope_features(statistics: PageStatistics) -> tuple[FeatureColumns, FeatureColumns]:
    """Return the columns that describe a scope, and those that describe it as an ancestor."""
    units, scopes, sizes = statistics.page.units, statistics.page.scopes, statistics.scope_sizes
    headline = statistics.headline
    siblings = [(scope.parent, scope.element.label[:24]) for scope in scopes]
    sibling_counts = Counter(siblings)
    repeated = [1] * len(scopes)  # the most look-alike siblings that it or an ancestor has
    for index, sibling in enumerate(siblings):
        repeated[index] = max(sibling_counts[sibling], repeated[sibling[0]])
    teasers = statistics.sum_by_scope(
        [1000 * (unit.element.heading > 0 < unit.linked_size) for unit in units]
    )
    local_columns: FeatureColumns = {
        "prose_share": statistics.prose_shares,
        "link_share": list(map(truediv, statistics.sum_by_scope(statistics.linked), sizes)),
        "headline": [s.start - headline if s.end > headline else _BEFORE_HEADLINE for s in scopes],
    }
    distant_columns: FeatureColumns = {
        "size": sizes,
        "unit_size": list(map(truediv, sizes, [scope.end - scope.start for scope in scopes])),
        "linked_headings": list(map(truediv, teasers, sizes)),
    }
    columns = statistics.add_parent_columns(local_columns) | {"repeated": repeated}
    return columns, local_columns | distant_columns


def _compute_core_features(statistics: PageStatistics) -> tuple[FeatureColumns, FeatureColumns]:
    """Return the page's and the scopes' columns about the core.

    The core is the scope with most prose of its own: in an article, its body.
    """
    scopes, shares = statistics.page.scopes, statistics.prose_shares
    own_prose = [0.0] * len(scopes)
    for index, prose in zip(statistics.scopes, statistics.prose, strict=True):
        own_prose[index] += prose
    core_index = own_prose.index(max(own_prose))
    core, core_size = scopes[core_index], own_prose[core_index] + 1
    beyond: list[float] = []  # the other prose in the smallest scope around this one and the core
    for scope, share in zip(scopes, shares, strict=True):
        holds_core = scope.start <= core.start and core.end <= scope.end
        beyond.append(share - shares[core_index] if holds_core else beyond[scope.parent])
    page_columns: FeatureColumns = {
        "core_share": [core_size / (sum(own_prose) + 1)],
        "core_size": [core_size],
        "core_headline": [core.start - statistics.headline],
    }
    return page_columns, statistics.add_parent_columns(
        {"own_prose": [prose / core_size for prose in own_prose]}
    ) | {
        "beyond_core": beyond,
        "after_core": [(scope.start >= core.end) - (scope.end <= core.start) for scope in scopes],
    }


def _compute_shape_features(units: list[Unit]) -> FeatureTable:
    first_units: dict[str, Unit] = {}
    shapes, rows = factorize_keys([
        (
            -unit.element.heading or _TAG_CODES.get(unit.element.tag, 6),
            unit.element.hidden,
            -1 if unit.text.endswith(_ELLIPSES) else unit.text[-1] in _SENTENCE_ENDS,
            first_units.setdefault(unit.text, unit) is not unit,
        )
        for unit in units
    ])  # fmt: skip
    names = "tag", "hidden", "ending", "seen_before"
    return FeatureTable(dict(zip(names, zip(*shapes, strict=True), strict=True)), rows)


def _compute_progress_features(statistics: PageStatistics, markup: list[float]) -> FeatureColumns:
    """Return each unit's position, and what lies between the lead and the unit."""
    units, headline, lead = statistics.page.units, statistics.headline, statistics.lead
    size_before = compute_prefix_sums(statistics.sizes)
    prose_before = compute_prefix_sums(statistics.prose)
    total, all_prose = size_before.pop(), prose_before.pop() + 1
    at_headline, zeros = prose_before[headline], [0.0] * lead
    return {
        "position": [before / total for before in size_before],
        "prose_position": [before / all_prose for before in prose_before],
        "from_headline": range(-headline, len(units) - headline),
        "prose_from_headline": [before - at_headline for before in prose_before],
        "markup_fall": zeros + [markup[lead] - low for low in accumulate(markup[lead:], min)],
        "headlines_since": [*zeros, *accumulate([u.element.heading == 1 for u in units[lead:]])],
    }


def _compute_unit_features(
    statistics: PageStatistics, markup: list[float], text: list[float]
) -> FeatureColumns:
    link_shares = list(map(truediv, statistics.linked, statistics.sizes))
    best_markup = max(markup)
    return {
        "size": statistics.sizes,
        "link_share": link_shares,
        "next_link_share": [*link_shares[1:], 0],
        "markup_below_best": [best_markup - score for score in markup],
        "text_around": list(map(add, [0, *text[:-1]], [*text[1:], 0])),
        "worst_text": [0.0] * statistics.lead + list(accumulate(text[statistics.lead :], min)),
    }


def _compute_topic_scores(statistics: PageStatistics) -> list[float]:
    """How far each unit opens with the words of the page's title and description."""
    words = split_opening_words(
        f"{statistics.metadata.window_title} {statistics.metadata.description}", 240
    )
    topic = {word for word in words if len(word) > (3 if word.isascii() else 1)}
    return [len(topic.intersection(words)) / (len(words) + 3) for words in statistics.words]


def _add_score_features(
    name: str, scores: Sequence[float], statistics: PageStatistics, features: Features
) -> list[float]:
    """Add a score with its means by kind and over the page. Return its means by scope."""
    weighted = list(map(mul, scores, statistics.sizes))
    by_scope = list(map(truediv, statistics.sum_by_scope(weighted), statistics.scope_sizes))
    by_kind = list(map(truediv, statistics.sum_by_kind(weighted), statistics.kind_sizes))
    features.units.columns[name] = scores
    features.kinds.columns[f"kind_{name}"] = by_kind
    features.page.columns[f"page_{name}"] = by_scope[:1]
    return by_scope
