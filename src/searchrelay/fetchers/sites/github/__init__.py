"""GitHub, through https://docs.github.com/rest without a token.

A token would also open private repositories, so none is ever read from the environment.
"""

import re
from collections.abc import Awaitable, Callable

from searchrelay.fetchers.base import PageLoader
from searchrelay.fetchers.sites.api import ApiClient
from searchrelay.fetchers.sites.github import contents, issues, releases
from searchrelay.fetchers.sites.github.repository import Repository
from searchrelay.types.documents import Document

type _PageReader = Callable[..., Awaitable[Document | None]]

# These first segments are GitHub's own pages, and would waste a request of the 60 per hour.
_RESERVED_NAMES = (
    "about|advisories|apps|collections|customer-stories|enterprise|features|login|marketplace|"
    "orgs|resources|security|settings|solutions|sponsors|topics|trending|user-attachments|users"
)
_REPOSITORY_URL = re.compile(
    rf"(https?)://(?:www\.)?github\.com/(?!(?:{_RESERVED_NAMES})/)([\w-]+/[\w.-]+?)(?:\.git)?"
    r"((?:[/?].*)?)"
)
# Each pattern matches what follows the repository's name. Its groups are the reader's arguments.
_PAGE_READERS: dict[str, _PageReader] = {
    r"/?(?:\?(?:tab=readme-ov-file|utm_.*))?": contents.fetch_readme,
    r"/blob/([^?]+/[^?]+)(?:\?.*)?": contents.fetch_file,
    r"/tree/([^?]+?)/?(?:\?.*)?": contents.fetch_directory,
    r"/issues/(\d+)/?(?:\?.*)?": issues.fetch_issue,
    r"/pull/(\d+)/?(?:\?.*)?": issues.fetch_pull_request,
    r"/pull/(\d+)/(?:files|changes)/?(?:\?.*)?": issues.fetch_changed_files,
    r"/releases/?(?:\?page=(\d{1,6}))?": releases.fetch_releases,
    r"/releases/(?:latest|tag/([^?]+?))/?": releases.fetch_release,
}


class GitHubAdapter:
    def __init__(self) -> None:
        self._api = ApiClient()

    def matches_url(self, url: str) -> bool:
        match = _REPOSITORY_URL.fullmatch(url)
        return bool(match and any(re.fullmatch(pattern, match[3]) for pattern in _PAGE_READERS))

    async def fetch_document(self, url: str, loader: PageLoader) -> Document | None:
        if not (match := _REPOSITORY_URL.fullmatch(url)):
            return None
        scheme, name, path = match.groups("")
        repository = Repository(scheme, name, url, self._api, loader)
        for pattern, read_page in _PAGE_READERS.items():
            if match := re.fullmatch(pattern, path):
                return await read_page(repository, *match.groups())
        return None
