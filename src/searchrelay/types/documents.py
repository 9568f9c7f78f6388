"""The result of converting one response body."""

from msgspec import Struct

from searchrelay.types.errors import BlockReason
from searchrelay.types.results import Page

UNLOADED_CONTENT_NOTICE = "Scripts may load more of this page. Render it in a browser to get that."


class DocsifyConfig(Struct, frozen=True, kw_only=True):
    """The string literals in `window.$docsify` that map a route to a Markdown file.

    `aliases` holds (pattern, replacement) pairs in page order. A pattern is a JavaScript regular
    expression that the page controls. `menu_files` are the names of the sidebar's and the navbar's
    files. With `relative_path`, links are relative to the current route instead of the root.
    """

    base_path: str = ""
    homepage: str = "README.md"
    extension: str = ".md"
    aliases: tuple[tuple[str, str], ...] = ()
    menu_files: tuple[str, ...] = ()
    relative_path: bool = False


class Document(Struct, frozen=True, tag=True):
    """A page, and what its markup says about where the requested content is.

    `refresh_url` is the target of a meta refresh, and `block_reason` is set for a block page.
    `markdown_url` is the absolute URL of a declared `text/markdown` alternate. The page chooses
    these URLs, so they need the same checks as a redirect. Without `has_scripts`, a URL fragment
    cannot be a hash route.
    """

    page: Page
    refresh_url: str | None = None
    block_reason: BlockReason | None = None
    markdown_url: str | None = None
    docsify: DocsifyConfig | None = None
    has_scripts: bool = False
