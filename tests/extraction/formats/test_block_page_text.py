import pytest

from searchrelay.extraction.block_pages import detect_block_page_text
from searchrelay.types.results import Page


@pytest.mark.parametrize(
    ("title", "content"),
    [
        ("Just a moment...", "example.com"),
        ("", "# example.com\n\nVerifying you are human. This may take a few seconds."),
        (
            "",
            "## 环境异常\n\n当前环境异常，完成验证后即可继续访问。\n\n[去验证](https://example.com/v)",
        ),
        ("App", "You need to enable JavaScript to run this app."),
    ],
)
def test_block_page_from_a_vendor_is_detected(title, content):
    assert detect_block_page_text(Page(title=title, content=content))


@pytest.mark.parametrize(
    ("title", "content"),
    [
        ("Status", "All systems operational."),
        (
            "How CAPTCHAs work",
            'A box that says "Verify you are human" asks you to prove you are human.',
        ),
        (
            "Just a moment",
            "Verify you are human, it said. " + "The story goes on from there. " * 40,
        ),
        ("验证码", "很多网站会提示“当前环境异常”，本文解释原因。"),
    ],
)
def test_page_that_mentions_block_pages_is_not_one(title, content):
    assert detect_block_page_text(Page(title=title, content=content)) is None
