"""The label of each tab panel, which the page shows in a separate tab list."""

from selectolax.lexbor import LexborNode

from searchrelay.extraction.html.layout import HEADING_TAGS
from searchrelay.extraction.html.phrasing import get_short_text

# ARIA, Bootstrap, Material for MkDocs and VitePress.
_TAB = '[role="tab"], [data-toggle="tab"], [data-bs-toggle="tab"], .tabbed-labels > label'
_TAB += ", .vp-code-group > .tabs > label"
_PANEL = '[role="tabpanel"], .tab-pane, .tabbed-block, .vp-code-group .vp-adaptive-theme'
_TARGET_ATTRIBUTES = ("aria-controls", "data-bs-target", "data-target", "href")
_LABEL_ATTRIBUTES = ("aria-label", "data-title", "data-label", "data-tab-title")
_MAX_TAB_LIST_DISTANCE = 3


def extract_tab_labels(body: LexborNode) -> dict[int, str]:
    """Return the label of each panel by its `mem_id`, and empty the tabs that supplied one."""
    panels = _select_unique(body, _PANEL)
    if not panels:
        return {}
    tabs = _select_unique(body, _TAB)
    tabs_by_id = {tab.id: tab for tab in tabs if tab.id}
    tabs_by_target = {
        target.rpartition("#")[2]: tab
        for tab in tabs
        for target in map(tab.attributes.get, _TARGET_ATTRIBUTES)
        if target
    }
    tabs_by_position = _match_by_position(tabs, panels)
    labels: dict[int, str] = {}
    for panel in panels:
        get = panel.attributes.get
        tab = (
            tabs_by_target.get(get("id") or " ")
            or tabs_by_id.get(get("aria-labelledby") or " ")
            or tabs_by_position.get(panel.mem_id)
        )
        if tab is None:
            label = next(filter(None, map(get, _LABEL_ATTRIBUTES)), "")
        elif _is_accordion_header(tab) or next(panel.iter(True, True), None) is None:
            continue
        elif label := get_short_text(tab) or "":
            tab.inner_html = ""
        if label := " ".join(label.split()):
            labels[panel.mem_id] = label
    return labels


def _select_unique(root: LexborNode, selector: str) -> list[LexborNode]:
    return list({node.mem_id: node for node in root.css(selector)}.values())


def _is_accordion_header(tab: LexborNode) -> bool:
    """Whether `tab` is a heading, which already precedes its panel."""
    return any(
        node is not None and node.tag in HEADING_TAGS
        for node in (tab, tab.parent, next(tab.iter(), None))
    )


def _match_by_position(tabs: list[LexborNode], panels: list[LexborNode]) -> dict[int, LexborNode]:
    """Pair the tabs and panels under their nearest common ancestor, if their counts are equal."""
    tab_groups, panel_groups = _group_by_ancestor(tabs), _group_by_ancestor(panels)
    matches: dict[int, LexborNode] = {}
    for ancestor_id, group in panel_groups.items():
        if len(tab_groups.get(ancestor_id, ())) == len(group):
            for panel, tab in zip(group, tab_groups[ancestor_id], strict=True):
                matches.setdefault(panel.mem_id, tab)
    return matches


def _group_by_ancestor(nodes: list[LexborNode]) -> dict[int, list[LexborNode]]:
    groups: dict[int, list[LexborNode]] = {}
    for node in nodes:
        ancestor = node.parent
        for _ in range(_MAX_TAB_LIST_DISTANCE):
            if ancestor is not None:
                groups.setdefault(ancestor.mem_id, []).append(node)
                ancestor = ancestor.parent
    return groups
