"""The roles that tags, classes and ids give to the parts of a page."""

import re
from functools import lru_cache

_MARKUP_WORD = re.compile(r"^h[1-6]|^[a-z]+|[A-Z]?[a-z]{2,}")

# What authors commonly call the parts of a page. The trees learn each role's weight.
_ROLES = {
    "navigation": "nav navbar navigation menu menubar breadcrumb breadcrumbs crumb crumbs subnav "
    "megamenu pagination pager toc tablist toolbar",
    "footer": "footer foot contentinfo copyright colophon",
    "header": "header masthead banner topbar",
    "aside": "aside sidebar side complementary rail sider",
    "comment": "comment comments commentlist disqus respond discussion",
    "related": "related recommend recommended recommendations similar popular trending latest "
    "recent more hot upsell recently rank suggested next prev previous",
    "promotion": "share sharing social newsletter subscribe signup promo cta ad ads advert "
    "advertisement sponsor sponsored follow",
    "overlay": "cookie cookies consent gdpr modal dialog popup overlay drawer dropdown tooltip "
    "popover login",
    "main": "main",
    "article": "article entry prose markdown story",
    "byline": "author byline meta date time tags bio signature userinfo profile avatar stats",
    "thread": "forum forums topic thread reply replies message postbit answer question bbs",
    "product": "product products price sku pdp",
    "review": "review reviews rating testimonial testimonials",
    "card": "card item tile teaser carousel slider slide swiper",
    "control": "form button btn filter filters facet search actions",
    "figure": "figure figcaption caption gallery",
    "quote": "blockquote quote",
    "unscripted": "noscript",
}
ROLE_BITS = {role: 1 << position for position, role in enumerate(_ROLES)}
_BIT_OF_WORD = {word: ROLE_BITS[role] for role, words in _ROLES.items() for word in words.split()}


def combine_roles(names: str) -> int:
    """Return the mask of the space-separated role `names`."""
    return sum(ROLE_BITS[name] for name in names.split())


@lru_cache(maxsize=4096)
def split_label(label: str) -> tuple[str, ...]:
    """The distinct words of a tag with its classes, id and role."""
    words = _MARKUP_WORD.findall(label)
    return tuple(dict.fromkeys(words if label.islower() else map(str.lower, words)))


@lru_cache(maxsize=4096)
def get_role_mask(label: str) -> int:
    """The `ROLE_BITS` that a label names."""
    role_mask = 0
    for word in split_label(label):
        if word in _BIT_OF_WORD:
            role_mask |= _BIT_OF_WORD[word]
    return role_mask
