"""Finds an element's nearest matching ancestor in amortized constant time."""

from collections.abc import Callable

from searchrelay.extraction.html.layout import ElementNode


class AncestorFinder:
    """Caches the result for each visited element, because the page controls the nesting depth."""

    def __init__(self, predicate: Callable[[ElementNode], bool]) -> None:
        self._predicate = predicate
        self._cache: dict[ElementNode | None, ElementNode | None] = {}

    def find_nearest(self, element: ElementNode | None) -> ElementNode | None:
        """Return `element` or its nearest ancestor that satisfies the predicate, or None."""
        path = []
        while element and element not in self._cache and not self._predicate(element):
            path.append(element)
            element = element.parent
        match = self._cache.get(element, element)
        self._cache.update(dict.fromkeys(path, match))
        return match
