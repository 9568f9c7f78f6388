"""Reads a post's author, date and score from the markup around its body."""

import re
from collections.abc import Iterator
from functools import cached_property

from selectolax.lexbor import LexborNode

from searchrelay.common.dates import parse_iso_date
from searchrelay.extraction.html.layout import Block

# Each list starts with the most reliable selector.
_AUTHOR_SELECTORS = (
    '[itemprop~="author"] [itemprop~="name"]',
    '[class*="username" i], [class*="user-name" i], [class*="user_name" i], [class*="nickname" i], '
    'a[class*="author" i], a[rel~="author"], a[class$="user"], a[class*="user "], .fn',
    'a[href*="/user"], a[href*="/u/"], a[href*="member"], a[href*="profile"], a[href*="/people/"], '
    'a[href*="uid"], a[href^="user"], a[href*="/~"], a[href*="/@"]',
    '[itemprop~="author"], [class*="author" i] :is(a, strong, b), [class*="poster" i] a, '
    ".byline a, a.name, .postleft dt",
    '[class*="author" i], [class*="user" i] .name, [class*="byline" i]',
)
_AUTHOR_ATTRIBUTES = ("data-author", "author", "data-username")
_DATE_SELECTORS = (
    '[itemprop~="dateCreated"], [itemprop~="datePublished"]',
    "time",
    '[class*="date" i], [class*="time" i], .age',
)
_SCORE_SELECTORS = (
    '[itemprop~="upvoteCount"]',
    '[itemprop~="interactionType"][content$="LikeAction"] ~ '
    '[itemprop~="userInteractionCount"]:not([content="0"])',
    '[class*="score" i], [class*="vote" i]',
)
_SCORE_ATTRIBUTES = ("data-score", "score")
# These describe the author's account or an edit, and not the post.
_OTHER_SUBJECT = re.compile(
    r"join|regist|since|edit(?:ed|\b)|modif|update|reputation|karma|quote|注册|编辑"
    r"|last (?:seen|visit|active)|down-?vote|vote-?down",
    re.IGNORECASE,
)
# These name a behavior and not the content, as "js-comment-edit-hide" does on a score.
_SCRIPT_CLASS = re.compile(r"(?<!\S)js-\S+")
_NOT_A_NAME = re.compile(
    r"\d:\d\d|(?:\bago|前)$|^\W*\d*\W*$|\d{4}-\d|^(?:view |send |profile$|author$)", re.I
)
_ACCEPTED_LABEL = re.compile(
    r"(?<!not-)(?<!un)(?<!has-)accepted|--solution\b|is-?solution|best[-_]?answer", re.IGNORECASE
)
_OTHER_USERS = re.compile(
    r"reaction|React_|like[sd]|thanks|last-?edit|edited|history", re.IGNORECASE
)
_AVATAR = re.compile("avatar|userpic", re.IGNORECASE)
_DATE_TEXT = re.compile(
    r"\d{4} ?[-/.年] ?\d\d? ?[-/.月] ?\d\d?|\d\d?[-/.]\d\d?[-/.]\d{2,4}"
    r"|[^\W\d]{3,9}\.? \d\d?(?:st|nd|rd|th)?,? \d{4}|\d\d?(?:st|nd|rd|th)? [^\W\d]{3,9},? \d{4}"
    r"|(?:\d+ [a-z]{3,7},? (?:and )?)?(?:\d+ ?|\b[Aa]n? )[^\W\d]{1,7}\.? ?(?:ago|前)"
)
_POSTING_TIME = re.compile(r"\d:\d\d|\b(?:[Aa]sk|[Aa]nswer|[Pp]ost)ed\b|发[表布]于")
_SCORE_TEXT = re.compile(r"([-+−]?\d{1,3}(?:,?\d{3}){0,2})(?: (?:points?|votes?))?", re.IGNORECASE)
MAX_NAME_CHARS = 40
_MAX_INITIALS = 2
_MAX_DATE_LINE_CHARS = 120
_MAX_MATCHES = 12


class FieldReader:
    """Searches `root`, and prefers the matches nearest to `body`.

    `excluded` has the `mem_id` of each node whose descendants are not part of this post's header:
    bodies, comments and other posts. The posts of a thread share one such set.
    """

    def __init__(self, root: LexborNode, body: LexborNode, excluded: set[int]) -> None:
        self._root = root
        self._excluded = excluded
        self._ancestors = [body]
        while self._ancestors[-1].mem_id != root.mem_id and (parent := self._ancestors[-1].parent):
            self._ancestors.append(parent)
        self._levels = {node.mem_id: level for level, node in enumerate(self._ancestors)}
        if body.mem_id in excluded:
            del self._levels[body.mem_id]

    def exclude_node(self, node: LexborNode) -> None:
        self._excluded.add(node.mem_id)
        self.__dict__.pop("author", None)

    @cached_property
    def author(self) -> str:
        for name in self._iter_attribute_values(_AUTHOR_ATTRIBUTES):
            if not name.isdecimal():
                return name
        for selector in _AUTHOR_SELECTORS:
            for node in self._find_nodes(selector):
                name = _get_name(node)
                # A declared name can be all digits, which elsewhere is a count or a date.
                is_name = name if selector is _AUTHOR_SELECTORS[0] else not _NOT_A_NAME.search(name)
                if is_name and len(name) <= MAX_NAME_CHARS and not self._names_other_user(node):
                    return name
        return ""

    def read_date(self, header_blocks: list[Block]) -> str | None:
        for text in self._iter_date_texts(header_blocks):
            if len(text) <= _MAX_DATE_LINE_CHARS and (match := find_date(text)):
                return format_date(match[0])
        return None

    def is_accepted(self) -> bool:
        return any(
            _ACCEPTED_LABEL.search(f"{node.attrs.get('class')} {node.attrs.get('itemprop')}")
            for node in self._ancestors
        )

    def read_score(self) -> int | None:
        if scores := _parse_scores(self._iter_attribute_values(_SCORE_ATTRIBUTES)):
            return scores[0]
        for selector in _SCORE_SELECTORS:
            nodes = filter(_describes_post, self._find_nodes(selector))
            if scores := _parse_scores(_get_value(node, "content") for node in nodes):
                # A page can hold the score after a downvote, no vote and an upvote, and show one.
                is_triple = scores[:3] == list(range(scores[0], scores[0] + 3))
                return scores[1] if is_triple else scores[0]
        return None

    def _names_other_user(self, node: LexborNode) -> bool:
        """Whether `node` is an avatar's initial, or lists who liked or edited the post."""
        pattern = _AVATAR
        while node.mem_id not in self._levels and node.parent:
            if pattern.search(node.attrs.get("class") or ""):
                return True
            node, pattern = node.parent, _OTHER_USERS
        return False

    def _iter_date_texts(self, header_blocks: list[Block]) -> Iterator[str]:
        for selector in _DATE_SELECTORS:
            for node in filter(_describes_post, self._find_nodes(selector)):
                if selector is _DATE_SELECTORS[0] or not _follows_other_label(node):
                    yield _get_value(node, "datetime", "content", "title")
                    yield _get_value(node)
        # With no markup, a verb or a time of day tells the post's date from a join date.
        for block in header_blocks:
            if _POSTING_TIME.search(block.text) and not _OTHER_SUBJECT.search(
                f"{block.text} {block.element.label}"
            ):
                yield block.text

    def _iter_attribute_values(self, names: tuple[str, ...]) -> Iterator[str]:
        for node in self._ancestors:
            yield from filter(None, map(node.attributes.get, names))

    def _find_nodes(self, selector: str) -> list[LexborNode]:
        matches: list[tuple[int, LexborNode]] = []
        # A node is listed once for each selector in the list that it matches.
        for node in {node.mem_id: node for node in self._root.css(selector)}.values():
            ancestor: LexborNode | None = node
            while ancestor and not (
                ancestor.mem_id in self._levels or ancestor.mem_id in self._excluded
            ):
                ancestor = ancestor.parent
            if ancestor and ancestor is not node and ancestor.mem_id in self._levels:
                matches.append((self._levels[ancestor.mem_id], node))
                if len(matches) == _MAX_MATCHES:
                    break
        return [node for _, node in sorted(matches, key=lambda match: match[0])]


def find_date(text: str) -> re.Match[str] | None:
    return _DATE_TEXT.search(text)


def format_date(date: str) -> str:
    """Return the day in ISO 8601, or as written if it is relative or ambiguous."""
    return (not date.endswith(("ago", "前")) and parse_iso_date(date, 0)) or date


def _get_value(node: LexborNode, *attribute_names: str) -> str:
    value = next(filter(None, map(node.attributes.get, attribute_names)), None)
    return " ".join((value or node.text()).split())


def _get_name(node: LexborNode) -> str:
    """Return the text of `node` without the initials that an avatar inside it shows."""
    name = _get_value(node, "content").rstrip(":：")
    avatar = node.css_first('[class*="avatar" i]')
    initials = _get_value(avatar) if avatar else ""
    return name.removeprefix(initials).lstrip() if len(initials) <= _MAX_INITIALS else name


def _describes_post(node: LexborNode) -> bool:
    get = node.attributes.get
    return not _OTHER_SUBJECT.search(_SCRIPT_CLASS.sub("", f"{get('class')} {get('itemprop')}"))


def _follows_other_label(node: LexborNode) -> bool:
    """Whether the text around a date, such as "Joined", gives it another meaning."""
    for _ in range(3):
        text = " ".join(node.text().split())
        if len(text) > MAX_NAME_CHARS + 10:
            return False
        if _OTHER_SUBJECT.match(text) or not _describes_post(node):
            return True
        node = node.parent or node
    return False


def _parse_scores(texts: Iterator[str]) -> list[int]:
    matches = filter(None, map(_SCORE_TEXT.fullmatch, texts))
    return [int(match[1].replace(",", "").replace("−", "-")) for match in matches]
