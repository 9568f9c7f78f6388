"""The selection that the structural rules read and extend."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from itertools import compress
from operator import mul

from searchrelay.extraction.html.layout import ElementNode
from searchrelay.extraction.html.scoring.roles import ROLE_BITS, combine_roles, get_role_mask
from searchrelay.extraction.html.scoring.statistics import PageStatistics, compute_prefix_sums

_BOILERPLATE_ROLES = combine_roles(
    "navigation footer aside overlay related promotion unscripted comment"
)
_COMPOUND_NAVIGATION = re.compile(r"\bnav(?:header|footer|path|links)")
_WIDGET_TAGS = frozenset({"aside", "footer", "nav"})
_MAX_WIDGET_SHARE = 0.5


class SelectionState:
    """Lists with a value for each unit of a page.

    `widget_roles` has the boilerplate roles that the markup gives a unit, except those of wrappers
    around most of the content, such as `<div class="has-sidebar">`. `candidates` lists the units
    that are neither in a widget nor hidden.
    """

    def __init__(
        self, statistics: PageStatistics, probabilities: Sequence[float], threshold: float
    ) -> None:
        self.statistics = statistics
        self.page = statistics.page
        self.units = self.page.units
        self.probabilities = probabilities
        self.threshold = threshold
        self.selected = [probability >= threshold for probability in probabilities]
        self._unit_starts = [unit.start for unit in self.units]
        self._scored_size_before = compute_prefix_sums(map(mul, self.selected, statistics.sizes))
        self.scored_size = self._scored_size_before[-1]
        self.is_manual = False
        self.class_count = len({element.attributes.get("class") for element in self.page.elements})
        self.widget_roles = self._compute_widget_roles()
        self.is_candidate = [
            not (roles or unit.element.hidden)
            for roles, unit in zip(self.widget_roles, self.units, strict=True)
        ]
        self.candidates = list(compress(range(len(self.units)), self.is_candidate))

    def select_units(self, indexes: Iterable[int]) -> None:
        for index in indexes:
            self.selected[index] = True

    def deselect_units(self, indexes: Iterable[int]) -> None:
        for index in indexes:
            self.selected[index] = False

    def get_unit_range(self, element: ElementNode) -> range:
        """Return the indexes of the units that start inside `element`."""
        return self.get_units_between(element.start, element.end)

    def get_units_between(self, start: int, end: int) -> range:
        """Return the indexes of the units that start at a block from `start` up to `end`."""
        return range(bisect_left(self._unit_starts, start), bisect_left(self._unit_starts, end))

    def list_candidates(self, units: range) -> list[int]:
        return list(compress(units, self.is_candidate[units.start : units.stop]))

    def sum_sizes(self, indexes: Iterable[int]) -> int:
        return sum(map(self.statistics.sizes.__getitem__, indexes))

    def sum_selected_sizes(self, indexes: Iterable[int]) -> int:
        return self.sum_sizes(filter(self.selected.__getitem__, indexes))

    def get_scored_share(self, units: range) -> float:
        """Return the share of the scorer's selection, before any rule, that lies in `units`."""
        before = self._scored_size_before
        return (before[units.stop] - before[units.start]) / self.scored_size

    def get_selected_bounds(self) -> tuple[int, int]:
        """Return the indexes of the first and the last selected unit."""
        return self.selected.index(True), len(self.selected) - 1 - self.selected[::-1].index(True)

    def _compute_widget_roles(self) -> list[int]:
        roles: dict[ElementNode | None, int] = {None: 0}
        for element, named in zip(self.page.elements, self.statistics.element_roles, strict=True):
            inherited = roles[element.parent]
            own = named and named & _BOILERPLATE_ROLES & ~inherited
            if "nav" in element.label and _COMPOUND_NAVIGATION.search(element.label):
                own |= ROLE_BITS["navigation"]
            if own:
                share = self.get_scored_share(self.get_unit_range(element))
                if share > _MAX_WIDGET_SHARE and element.tag not in _WIDGET_TAGS:
                    own = 0
                elif "id" in element.attributes and element.label.split()[:-1] != ["div"]:
                    # The id of a section or definition is its topic: "cookies", "next-steps".
                    identifier = f" {element.attributes['id']}"
                    own &= get_role_mask(element.label.replace(identifier, "", 1))
            roles[element] = inherited | own
        return [
            roles[unit.element] | named & _BOILERPLATE_ROLES
            for unit, named in zip(self.units, self.statistics.inline_roles, strict=True)
        ]
