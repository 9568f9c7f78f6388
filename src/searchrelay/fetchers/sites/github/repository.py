"""Requests for one repository, and the fields that its resources share."""

from dataclasses import dataclass, field

from msgspec import Struct

from searchrelay.fetchers.base import PageLoader
from searchrelay.fetchers.sites.api import ApiClient, decode_response
from searchrelay.net import Download

MAX_PAGES = 5

_HEADERS = {"Accept": "application/vnd.github+json"}


class User(Struct):
    login: str


@dataclass(frozen=True, slots=True)
class Repository:
    """`name` is owner/repository. `notices` collects what reading `page_url` left out."""

    scheme: str
    name: str
    page_url: str
    api: ApiClient
    loader: PageLoader
    notices: list[str] = field(default_factory=list)

    @property
    def web_url(self) -> str:
        return f"{self.scheme}://github.com/{self.name}"

    async def download_resource(self, path: str) -> Download:
        url = f"{self.scheme}://api.github.com/repos/{self.name}/{path}"
        return await self.api.download_url(self.loader, url, _HEADERS)

    async def fetch_object[Body](self, path: str, body_type: type[Body]) -> Body:
        return decode_response(await self.download_resource(path), body_type)

    async def fetch_list[Item](
        self, path: str, list_type: type[list[Item]], description: str
    ) -> list[Item]:
        """Read up to `MAX_PAGES` pages. `description` names the items in a notice."""
        items: list[Item] = []
        for page_number in range(1, MAX_PAGES + 1):
            download = await self.download_resource(f"{path}?per_page=100&page={page_number}")
            items += decode_response(download, list_type)
            if not has_next_page(download):
                return items
        self.notices.append(f"Only the first {len(items)} {description} were read.")
        return items


def has_next_page(download: Download) -> bool:
    return 'rel="next"' in download.headers.get("link", "")
