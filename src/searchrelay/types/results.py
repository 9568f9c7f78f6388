"""What a call returns. Field names are those of the `--json` output."""

from msgspec import Struct

from searchrelay.types.attempts import Attempt


class Source(Struct, frozen=True):
    """One search hit. `content` is page text, present only when the call asked to read pages."""

    url: str
    title: str = ""
    snippet: str = ""
    published_at: str | None = None
    content: str | None = None


class SearchResult(Struct, frozen=True, kw_only=True):
    query: str
    engine: str
    answer: str | None = None
    sources: tuple[Source, ...] = ()
    truncated: bool = False
    cached: bool = False
    age: int | None = None
    notices: tuple[str, ...] = ()
    attempts: tuple[Attempt, ...] = ()


class Page(Struct, frozen=True, kw_only=True):
    """A whole page as Markdown, before it is truncated to fit a reply.

    `anchors` maps the page's own fragment ids to offsets in `content`. `incomplete` says that the
    text ends at a size limit rather than at the end of the page. `verbatim` marks a file as
    it was served, in which `#` and backticks are not Markdown. `has_omissions` says that the
    full page has more text. `notices` tell the caller what the conversion left out.
    `start_anchor` is the anchor that a route names, such as docsify's `?id=`; a read starts there.
    `is_degraded` says that a longer deadline may give more text, or a better conversion.
    """

    content: str
    url: str = ""
    title: str = ""
    published_at: str | None = None
    status: int = 200
    anchors: dict[str, int] = {}
    start_anchor: str = ""
    incomplete: bool = False
    verbatim: bool = False
    has_omissions: bool = False
    is_degraded: bool = False
    notices: tuple[str, ...] = ()


class Section(Struct, frozen=True):
    """A heading, and the offset at which to read it."""

    title: str
    offset: int


class FetchResult(Struct, frozen=True, kw_only=True):
    """Part of a page: `content` starts at `offset`, and `sections` lists headings yet to come.

    `missed` says that the focus or anchor matched nothing, and `full` that the offsets belong to
    the full page. `age` is a cached copy's, in seconds.
    """

    url: str
    status: int
    title: str
    content: str
    published_at: str | None = None
    truncated: bool = False
    offset: int = 0
    next_offset: int | None = None
    total_chars: int = 0
    sections: tuple[Section, ...] = ()
    missed: bool = False
    full: bool = False
    engine: str
    cached: bool = False
    age: int | None = None
    notices: tuple[str, ...] = ()
    attempts: tuple[Attempt, ...] = ()


class SiteMap(Struct, frozen=True, kw_only=True):
    """Pages under `url`, best match first. `total` counts all that were found."""

    url: str
    pages: tuple[Source, ...]
    total: int
    notices: tuple[str, ...] = ()
