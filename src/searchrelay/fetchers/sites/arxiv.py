"""arXiv: the whole paper, as HTML or else as PDF, for the URL of its abstract."""

import re
from http import HTTPStatus

from msgspec.structs import replace

from searchrelay.fetchers.base import PageLoader
from searchrelay.fetchers.sites.api import ApiClient
from searchrelay.types.documents import Document

_ABSTRACT_URL = re.compile(
    r"(https?)://(?:www\.)?arxiv\.org/abs/"
    r"((?:\d{4}\.\d{4,5}|[a-z-]+(?:\.[A-Z]{2})?/\d{7})(?:v\d+)?)/?(?:\?.*)?"
)


class ArxivAdapter:
    def __init__(self) -> None:
        self._api = ApiClient()

    def matches_url(self, url: str) -> bool:
        return bool(_ABSTRACT_URL.fullmatch(url))

    async def fetch_document(self, url: str, loader: PageLoader) -> Document | None:
        if not (match := _ABSTRACT_URL.fullmatch(url)):
            return None
        scheme, paper_id = match.groups("")
        # Many papers have no HTML version. Its URL then gives 404, or redirects to the abstract.
        for version in ("html", "pdf"):
            paper_url = f"{scheme}://arxiv.org/{version}/{paper_id}"
            download = await self._api.download_url(loader, paper_url, None)
            if download.status != HTTPStatus.OK or f"/{version}/" not in download.url:
                continue
            document = await loader.convert_download(download)
            if not document.block_reason:
                notice = (
                    "This is the whole paper. Its abstract page, with the submission history, is "
                    f"also at https://export.arxiv.org/abs/{paper_id}."
                )
                return Document(replace(document.page, notices=(*document.page.notices, notice)))
        return None
