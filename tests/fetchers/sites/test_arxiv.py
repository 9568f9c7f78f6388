"""arXiv, against a mock. Its abstract page has the title "Abstract"."""

import pytest

from tests.extraction.formats.pdfs import make_pdf
from tests.support.site import ARTICLE

BASE = "http://arxiv.org"
ABSTRACT_PAGE = ARTICLE.replace("Tides", "Abstract")


@pytest.mark.parametrize("paper_id", ["2104.12255v1", "astro-ph/0601001"])
async def test_abstract_url_gives_the_html_paper(site, fetch_page, paper_id):
    paper_url = site.add_resource(f"{BASE}/html/{paper_id}")
    page = await fetch_page(f"{BASE}/abs/{paper_id}")
    assert (page.title, page.url, site.targets) == ("Tides", paper_url, [paper_url])
    assert "whole paper" in page.notices[-1]


@pytest.mark.parametrize("status", [404, 302])
async def test_paper_without_html_is_read_as_pdf(site, fetch_page, status):
    url = site.add_resource(f"{BASE}/abs/2104.12255", ABSTRACT_PAGE)
    site.add_resource(f"{BASE}/html/2104.12255", "", status, headers={"Location": url})
    site.add_resource(f"{BASE}/pdf/2104.12255", make_pdf("On neap tides"), 200, "application/pdf")
    assert "On neap tides" in (await fetch_page(url)).content


async def test_rate_limit_falls_back_to_the_abstract(site, fetch_page):
    url = site.add_resource(f"{BASE}/abs/2104.12255", ABSTRACT_PAGE)
    paper_url = site.add_resource(
        f"{BASE}/html/2104.12255", "", 503, headers={"Retry-After": "600"}
    )
    assert [(await fetch_page(url)).title for _ in range(2)] == ["Abstract", "Abstract"]
    assert site.targets == [paper_url, url, url]
