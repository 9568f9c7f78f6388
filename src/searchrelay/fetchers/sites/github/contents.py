"""A repository's README, files and directories."""

import base64
from http import HTTPStatus
from urllib.parse import quote, unquote

from msgspec import Struct
from msgspec.structs import replace

from searchrelay.fetchers.markdown_source import resolve_links, sanitize_body
from searchrelay.fetchers.sites.api import decode_response
from searchrelay.fetchers.sites.documents import build_thread_document, format_link
from searchrelay.fetchers.sites.github.repository import Repository
from searchrelay.net import Download
from searchrelay.types.documents import Document
from searchrelay.types.results import Page

MAX_DIRECTORY_ENTRIES = 1000

_MAX_REF_SEGMENTS = 3
_MARKDOWN_SUFFIXES = (".md", ".markdown")


class _Readme(Struct):
    path: str
    content: str


class _Entry(Struct):
    name: str
    type: str
    size: int = 0
    html_url: str | None = None


async def fetch_readme(repository: Repository) -> Document | None:
    """With `full`, the HTML page is read instead: it adds the description and the file list."""
    if repository.loader.request.full:
        return None
    readme = await repository.fetch_object("readme", _Readme)
    try:
        body = base64.b64decode(readme.content)
    except ValueError:
        return None
    # Above 1 MB, the API omits the content.
    if not body.strip():
        return None
    page = await _convert_readme(repository, "HEAD", quote(readme.path), body)
    notice = f"This is the README. The files are listed at {repository.web_url}/tree/HEAD."
    return Document(
        replace(
            page,
            url=repository.page_url,
            title=repository.name,
            anchors={"readme": 0, **page.anchors},
            has_omissions=True,
            notices=(*page.notices, notice),
        )
    )


async def fetch_file(repository: Repository, ref_and_path: str) -> Document | None:
    download = await _download_raw_file(repository, ref_and_path)
    # A directory or a moved repository has no raw file, but may have a page.
    if download.status != HTTPStatus.OK:
        return None
    return await repository.loader.convert_download(replace(download, url=repository.page_url))


async def fetch_directory(repository: Repository, ref_and_path: str) -> Document | None:
    ref, entries = await _fetch_entries(repository, ref_and_path.split("/"))
    if not entries:
        return None
    if len(entries) >= MAX_DIRECTORY_ENTRIES:
        repository.notices.append(f"GitHub lists only the first {MAX_DIRECTORY_ENTRIES:,} entries.")
    entries.sort(key=lambda entry: entry.type != "dir")
    page = build_thread_document(
        repository.page_url,
        f"{repository.name}: {unquote(ref_and_path)}",
        [],
        details=["\n".join(map(_format_entry, entries))],
        notices=repository.notices,
    ).page
    if name := next((entry.name for entry in entries if entry.name.lower() == "readme.md"), None):
        download = await _download_raw_file(repository, f"{ref_and_path}/{name}")
        if download.status == HTTPStatus.OK:
            path = f"{ref_and_path}/{name}".removeprefix(f"{ref}/")
            readme = await _convert_readme(repository, ref, path, download.body)
            listing = f"{page.content}\n\n"
            anchors = {"readme": 0, **readme.anchors}
            anchors = {anchor: len(listing) + offset for anchor, offset in anchors.items()}
            page = replace(page, content=listing + readme.content, anchors=anchors)
    return Document(page)


async def _fetch_entries(repository: Repository, segments: list[str]) -> tuple[str, list[_Entry]]:
    """Return the ref and the entries. A ref can contain slashes, so each split is tried."""
    for ref_length in range(1, min(len(segments), _MAX_REF_SEGMENTS) + 1):
        ref, path = "/".join(segments[:ref_length]), "/".join(segments[ref_length:])
        query = "" if ref == "HEAD" else f"?ref={quote(unquote(ref))}"
        download = await repository.download_resource(f"contents/{path}".rstrip("/") + query)
        if download.status != HTTPStatus.NOT_FOUND:
            return ref, decode_response(download, list[_Entry])
    return "", []


def _format_entry(entry: _Entry) -> str:
    name = f"{entry.name}/" if entry.type == "dir" else entry.name
    link = format_link(name, entry.html_url or "")
    return f"- {link} ({entry.size:,} bytes)" if entry.type == "file" else f"- {link}"


async def _download_raw_file(repository: Repository, ref_and_path: str) -> Download:
    host = "raw.githubusercontent.com"
    url = f"{repository.scheme}://{host}/{repository.name}/{ref_and_path}"
    return await repository.api.download_url(repository.loader, url, None, host)


async def _convert_readme(repository: Repository, ref: str, path: str, body: bytes) -> Page:
    root_url, subtype = f"{repository.web_url}/blob/{ref}", "plain"
    if path.lower().endswith(_MARKDOWN_SUFFIXES):
        text = sanitize_body(body.decode(errors="replace"))
        body, subtype = resolve_links(text, root_url, path).encode(), "markdown"
    headers = {"content-type": f"text/{subtype}; charset=utf-8"}
    download = Download(f"{root_url}/{path}", 200, headers, body)
    return (await repository.loader.convert_download(download)).page
