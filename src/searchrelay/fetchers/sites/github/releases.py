"""A repository's releases."""

from datetime import datetime
from urllib.parse import quote

from msgspec import Struct

from searchrelay.fetchers.markdown_source import sanitize_body
from searchrelay.fetchers.sites.api import decode_response
from searchrelay.fetchers.sites.documents import build_thread_document, format_date, format_link
from searchrelay.fetchers.sites.github.repository import Repository, User, has_next_page
from searchrelay.types.documents import Document
lazy from searchrelay.extraction.posts import Post

# As on the site, so that `?page=N` selects the same releases.
_PAGE_SIZE = 10


class _Asset(Struct):
    name: str
    browser_download_url: str
    size: int = 0


class _Release(Struct):
    tag_name: str
    name: str | None = None
    body: str | None = None
    author: User | None = None
    published_at: datetime | None = None
    prerelease: bool = False
    assets: list[_Asset] = []


async def fetch_releases(repository: Repository, page: str | None) -> Document | None:
    page_number = int(page or 1)
    download = await repository.download_resource(
        f"releases?per_page={_PAGE_SIZE}&page={page_number}"
    )
    posts = []
    for release in decode_response(download, list[_Release]):
        url = f"{repository.web_url}/releases/tag/{quote(release.tag_name)}"
        assets = format_link(f"Assets: {len(release.assets)}", url) if release.assets else ""
        posts.append(_convert_release(release, assets))
    if not posts:
        return None
    next_url = f"{repository.web_url}/releases?page={page_number + 1}"
    notices = [f"Older releases are at {next_url}."] if has_next_page(download) else []
    title = f"Releases of {repository.name}"
    return build_thread_document(repository.page_url, title, posts, notices=notices)


async def fetch_release(repository: Repository, tag: str | None) -> Document:
    """Read the release of `tag`, or the latest."""
    path = f"releases/tags/{tag}" if tag else "releases/latest"
    release = await repository.fetch_object(path, _Release)
    assets = "\n".join(
        f"- {format_link(asset.name, asset.browser_download_url)} ({asset.size:,} bytes)"
        for asset in release.assets
    )
    post = _convert_release(release, assets and f"Assets:\n\n{assets}")
    title = f"{repository.name} {release.tag_name}"
    return build_thread_document(
        repository.page_url, title, [post], created_at=release.published_at
    )


def _convert_release(release: _Release, assets: str) -> Post:
    label = ": ".join(dict.fromkeys(filter(None, [release.tag_name, release.name])))
    return Post(
        body="\n\n".join(filter(None, [sanitize_body(release.body), assets])),
        label=f"{label} (pre-release)" if release.prerelease else label,
        author=release.author.login if release.author else "",
        date=format_date(release.published_at),
    )
