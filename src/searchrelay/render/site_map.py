"""A site's pages as a list for a model."""

from searchrelay.markdown.escaping import escape_link_label, escape_link_target, escape_plain_text
from searchrelay.types.results import SiteMap, Source

SITE_MAP_BYTES = 8_000
_FRAME_BYTES = 150


def render_site_map(site_map: SiteMap, max_bytes: int, focus_hint: str) -> str:
    """List as many pages as fit in `max_bytes`. `focus_hint` says how to pass a focus."""
    notes = [f"Note: {escape_plain_text(notice)}" for notice in site_map.notices]
    remaining_bytes = max_bytes - _FRAME_BYTES - len("".join(notes).encode())
    lines: list[str] = []
    for line in map(_render_link, site_map.pages):
        remaining_bytes -= len(line.encode()) + 1
        if remaining_bytes < 0 and lines:
            break
        lines.append(line)
    summary = f"{len(lines):,} of {site_map.total:,} pages."
    if len(lines) < site_map.total:
        summary += f" For others, map a longer path or {focus_hint}."
    return "\n".join([summary, *notes, "", *lines])


def _render_link(page: Source) -> str:
    target = escape_link_target(page.url)
    link = f"[{escape_link_label(page.title)}]({target})" if page.title else target
    return f"- {link}: {escape_plain_text(page.snippet)}" if page.snippet else f"- {link}"
