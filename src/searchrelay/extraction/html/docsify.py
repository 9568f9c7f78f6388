"""The configuration of a docsify shell, which names the Markdown files that hold its content."""

import re

from selectolax.lexbor import LexborHTMLParser

from searchrelay.types.documents import DocsifyConfig

_STRING = r"""(?:"([^"\n]{0,500})"|'([^'\n]{0,500})')"""
_DOCSIFY_ASSIGNMENT = re.compile(r"\$docsify\s*=")
_DOCSIFY_OPTION = re.compile(rf"""\b(basePath|homepage|ext)["']?\s*:\s*{_STRING}""")
_DOCSIFY_FIELDS = {"basePath": "base_path", "homepage": "homepage", "ext": "extension"}
_DOCSIFY_ALIASES = re.compile(r"""\balias["']?\s*:\s*\{([^}]{0,20000})""")
_DOCSIFY_MENU = re.compile(rf"""\bload(Sidebar|Navbar)["']?\s*:\s*(?:true|!0|{_STRING})""")
_DOCSIFY_RELATIVE_PATH = re.compile(r"""\brelativePath["']?\s*:\s*(?:true|!0)""")
_STRING_PAIR = re.compile(rf"{_STRING}\s*:\s*{_STRING}")
_COMMENT_LINE = re.compile(r"^[ \t]*//.*", re.MULTILINE)


def find_docsify_config(tree: LexborHTMLParser) -> DocsifyConfig | None:
    """Return the literal options of a docsify shell, or None for any other page."""
    scripts = (node.text() for node in tree.css("script:not([src])"))
    script = next(filter(_DOCSIFY_ASSIGNMENT.search, scripts), None)
    if script is None:
        return DocsifyConfig() if tree.css_first('script[src*="docsify"]') else None
    script = _COMMENT_LINE.sub("", script)
    options = {
        _DOCSIFY_FIELDS[name]: double_quoted or single_quoted
        for name, double_quoted, single_quoted in _DOCSIFY_OPTION.findall(script)
    }
    alias_table = _DOCSIFY_ALIASES.search(script)
    pairs = _STRING_PAIR.findall(alias_table[1]) if alias_table else []
    aliases = tuple(("".join(pair[:2]).replace("\\\\", "\\"), "".join(pair[2:])) for pair in pairs)
    menus = {
        kind: double_quoted or single_quoted or f"_{kind.lower()}{options.get('extension', '.md')}"
        for kind, double_quoted, single_quoted in _DOCSIFY_MENU.findall(script)
    }
    return DocsifyConfig(
        aliases=aliases,
        menu_files=tuple(menus.values()),
        relative_path=bool(_DOCSIFY_RELATIVE_PATH.search(script)),
        **options,
    )
