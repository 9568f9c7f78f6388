"""AnySearch's catalog for a model. An entry is complete or omitted, never truncated."""

from collections.abc import Sequence

from searchrelay.common.text import format_single_line
from searchrelay.markdown.escaping import escape_plain_text
from searchrelay.markdown.truncation import truncate_text
from searchrelay.render.budget import allocate_fair_shares
from searchrelay.render.search import UNTRUSTED
from searchrelay.types.catalog import Domain, Tag

_DESCRIPTION_CHARS = 300
_FOOTER = "Now call anysearch_search with a tag, or answer the user."
_NOTICE_CHARS = 60


def render_catalog(domains: Sequence[Domain], budget: int, requested: Sequence[str] = ()) -> str:
    if any(domain.tags for domain in domains):
        groups = [[_render_domain(domain), *map(_render_tag, domain.tags)] for domain in domains]
    else:
        groups = [[_render_domain(domain) for domain in domains]]
    unknown = _describe_unknown_domains(requested, domains)
    remaining_chars = budget - len(UNTRUSTED) - len(unknown) - len(_FOOTER) - _NOTICE_CHARS
    shares = allocate_fair_shares(
        [sum(len(entry) + 1 for entry in group) for group in groups], remaining_chars
    )
    entries = []
    for group, share in zip(groups, shares, strict=True):
        for entry in group:
            if len(entry) < share:
                share -= len(entry) + 1
                entries.append(entry)
    omitted_count = sum(map(len, groups)) - len(entries)
    notice = f"{omitted_count} entries did not fit; request fewer domains." if omitted_count else ""
    body = "\n".join(entries) if domains or requested else "No domains were found."
    return "\n\n".join(filter(None, [UNTRUSTED, body, unknown, notice, _FOOTER]))


def _describe_unknown_domains(requested: Sequence[str], domains: Sequence[Domain]) -> str:
    known = {domain.name.casefold() for domain in domains}
    missing = [name for name in requested if name.strip().casefold() not in known]
    names = truncate_text(_escape_line(", ".join(missing)), _DESCRIPTION_CHARS)
    return f"No such domain: {names}. Omit domains to list them all." if missing else ""


def _render_domain(domain: Domain) -> str:
    tags = "1 tag" if domain.tag_count == 1 else f"{domain.tag_count} tags"
    return _render_entry("-", f"{domain.name} ({tags})", domain.description)


def _render_tag(tag: Tag) -> str:
    lines = [_render_entry("  - tag", tag.name, tag.description)]
    for param in tag.params:
        name = f"{param.name} (required)" if param.required else param.name
        lines.append(_render_entry("    - param", name, param.description))
    return "\n".join(lines)


def _render_entry(prefix: str, name: str, description: str) -> str:
    summary = truncate_text(_escape_line(description), _DESCRIPTION_CHARS)
    return (
        f"{prefix} {_escape_line(name)}: {summary}" if summary else f"{prefix} {_escape_line(name)}"
    )


def _escape_line(text: str) -> str:
    return escape_plain_text(format_single_line(text, len(text)))
