"""Find the headings and terms that define an identifier of the query, such as `work_mem`."""

import re

from searchrelay.markdown.outline import Heading, MarkdownOutline, Term

_IDENTIFIER = re.compile(r"-{0,2}[A-Za-z_]\w*(?:[-.]\w+)*", re.ASCII)
_CODE_SPELLING = re.compile(r"^-|_")
_CODE_OR_BRAND_SPELLING = re.compile(r"\w\w\.\w|[a-z][A-Z]")
_PARAMETERS = re.compile(r"[(<=\[]|: ")
_MAX_TITLE_WORDS = 3


class DefinitionMatcher:
    """A word of the query is an identifier if it is spelled like code, or is the only word."""

    def __init__(self, query: str) -> None:
        words = _IDENTIFIER.findall(query)
        is_single = len(words) == 1 and query.isascii()
        self._certain = {
            _fold_case(word) for word in words if is_single or _CODE_SPELLING.search(word)
        }
        self.identifiers = self._certain.union(
            map(_fold_case, filter(_CODE_OR_BRAND_SPELLING.search, words))
        )

    def is_definition(self, outline: MarkdownOutline, label: Heading | Term) -> bool:
        """Whether `label` names an identifier, as "class json.JSONEncoder(...)" does."""
        title, is_term = outline.get_title(label), isinstance(label, Term)
        # "iPhone" or "Node.js" in a plain heading is only its topic.
        identifiers = self.identifiers if is_term or "(" in title else self._certain
        names = _IDENTIFIER.findall(_PARAMETERS.split(title, 1)[0])
        return len(names) <= _MAX_TITLE_WORDS and any(
            name in identifiers or name.rpartition(".")[2] in identifiers
            for name in map(_fold_case, names)
        )


def _fold_case(name: str) -> str:
    return name if name.startswith("-") else name.casefold()  # `-s` and `-S` are different options
