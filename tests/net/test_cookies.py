import pytest

from searchrelay.net.cookies import RedirectCookies
from tests.net.helpers import download_page
from tests.support.awaiting import await_error
from tests.support.servers import ScriptedServer, build_response, send_and_close


async def test_cookie_lasts_for_one_redirect_chain(start_server, client):
    async def require_cookies(request, reader, writer):
        if "cookie" in request.headers:
            writer.write(build_response())
        else:
            writer.write(build_response(302, Location="/", Set_Cookie="a=1", set_cookie="b=2"))

    site = await start_server(ScriptedServer(require_cookies))
    for _ in range(2):
        assert (await download_page(client, site.get_url(), ["127.0.0.1"])).body == b"ok"
    assert [request.headers.get("cookie") for request in site.requests] == [None, "a=1; b=2"] * 2


@pytest.mark.parametrize(
    ("value", "expected"),
    [("城=宁波".encode(), "城=宁波"), (b"a=1;\tPath=/", "a=1"), (b"a=\xff", None)],
    ids=["UTF-8", "tab", "invalid UTF-8"],
)
async def test_cookie_bytes_are_returned_unchanged_or_omitted(
    start_server, client, value, expected
):
    redirect = b"HTTP/1.0 302 Found\r\nLocation: /next\r\nSet-Cookie: %s\r\n\r\n" % value
    site = await start_server(ScriptedServer(send_and_close(redirect), build_response()))
    await download_page(client, site.get_url(), ["127.0.0.1"])
    assert site.requests[1].headers.get("cookie") == expected


async def test_redirect_that_repeats_its_cookie_is_loop(start_server, client):
    site = await start_server(ScriptedServer(build_response(302, Location="/", Set_Cookie="a=1")))
    error = await await_error(download_page(client, site.get_url(), ["127.0.0.1"]))
    assert ("redirect loop" in error.detail, len(site.requests)) == (True, 2)


@pytest.mark.parametrize(
    ("attributes", "url", "is_sent"),
    [
        ("", "http://www.shop.co.uk/b", True),
        ("", "https://sub.www.shop.co.uk/", False),
        ("", "https://other.example/", False),
        ("Domain=shop.co.uk", "https://login.shop.co.uk/", True),
        ("Domain=co.uk", "https://other.co.uk/", False),
        ("Domain=uk", "https://other.uk/", False),
        ("Domain=other.example", "https://other.example/", False),
        ("Secure", "http://www.shop.co.uk/", False),
        ("Path=/docs", "https://www.shop.co.uk/docsx", False),
        ("Max-Age=0", "https://www.shop.co.uk/", False),
    ],
)
def test_cookie_follows_domain_path_and_expiry_rules(attributes, url, is_sent):
    cookies = RedirectCookies()
    cookies.add_cookies("https://www.shop.co.uk/a", f"id=1; {attributes}")
    assert cookies.get_header(url) == ("id=1" if is_sent else "")
