"""A page for which one of several requests timed out."""

import pytest

from searchrelay.types.errors import BlockReason
from tests.fetchers.test_markdown import DOCSIFY, MARKDOWN
from tests.support.awaiting import await_error
from tests.support.site import Resource

HOST = "http://pages.example.com"
TIMEOUT = 4


def add_abstract_with_hung_paper(site):
    site.add_resource("http://arxiv.org/html/2104.12255", "", hang=True)
    return site.add_resource("http://arxiv.org/abs/2104.12255")


def add_stub_with_hung_html(site):
    def negotiate(headers):
        if "markdown" in headers["Accept"]:
            return Resource("# Tides", 200, "text/markdown")
        return Resource("", hang=True)

    return site.add_handler(f"{HOST}/", negotiate)


def add_docsify_with_hung_sidebar(site):
    site.add_resource(f"{HOST}/README.md", MARKDOWN, 200, "text/markdown")
    site.add_resource(f"{HOST}/_sidebar.md", "", hang=True)
    return site.add_resource(f"{HOST}/", DOCSIFY)


@pytest.mark.parametrize(
    ("add_page", "full"),
    [
        (add_abstract_with_hung_paper, False),
        (add_stub_with_hung_html, False),
        (add_docsify_with_hung_sidebar, True),
    ],
)
async def test_page_is_degraded_with_a_notice(site, fetch_page, add_page, full):
    page = await fetch_page(add_page(site), timeout=TIMEOUT, full=full)
    assert (page.title, page.is_degraded) == ("Tides", True)
    assert "timed out" in page.notices[-1]


async def test_shell_whose_content_times_out_is_a_timeout(site, fetch_page):
    site.add_resource(f"{HOST}/guide.md", "", hang=True)
    url = site.add_resource(f"{HOST}/", DOCSIFY) + "#/guide"
    error = await await_error(fetch_page(url, timeout=TIMEOUT))
    assert (error.kind, error.block_reason) == ("timeout", BlockReason.HASH_ROUTE)
