"""The address guard. Non-loopback addresses appear only in `check_url`, which never connects."""

import pytest

from searchrelay.net import DownloadTrace
from searchrelay.types import limits
from searchrelay.types.errors import RelayError
from tests.net.helpers import download_page, is_test_address_public
from tests.support.awaiting import await_error, wait_until
from tests.support.servers import (
    HttpProxy,
    ScriptedServer,
    SocksProxy,
    build_response,
    never_respond,
    send_slowly,
)

URL = "https://site.example/"
PUBLIC = "93.184.215.14"
DIRECT_AND_PROXIED = pytest.mark.parametrize("proxy", [None, "127.0.0.1:1"])


@pytest.fixture
def public_client(make_client, mock_dns):
    """A client to which site.example is a public site on 127.0.0.1."""
    mock_dns.table["site.example"] = "127.0.0.1"
    return make_client(is_public=is_test_address_public)


@pytest.mark.parametrize(
    "host",
    [
        *("127.0.0.1", "127.1", "2130706433", "0x7f.0.0.1", "0177.0.0.1", "127.0.0.1.", "0"),
        *("①②⑦。0。0。1", "%31%32%37.0.0.1", "[::ffff:7f00:1]", "LOCALHOST.", "a.localhost"),
    ],
)
async def test_every_loopback_notation_is_blocked(start_server, client, host):
    site, trace = await start_server(ScriptedServer()), DownloadTrace()
    error = await await_error(download_page(client, site.get_url(host), trace=trace))
    assert (error.kind, site.connections, trace.guard_passed) == ("blocked", 0, False)
    assert "fetch.allow_private" in error.message


@DIRECT_AND_PROXIED
@pytest.mark.parametrize(
    "dns_answer", ["10.0.0.1", f"{PUBLIC} 127.0.0.1", "fe80::1", "::ffff:10.0.0.1"]
)
async def test_name_with_private_address_is_blocked(make_client, mock_dns, proxy, dns_answer):
    mock_dns.table["site.example"] = dns_answer
    assert (await await_error(make_client(proxy=proxy).check_url(URL, ()))).kind == "blocked"


@DIRECT_AND_PROXIED
@pytest.mark.parametrize("fake", ["198.19.255.1", "fdfe:dcba:9876::9", "2001:2::9"])
async def test_fake_ip_is_allowed_only_for_public_names(make_client, mock_dns, proxy, fake):
    mock_dns.table = {"site.example": fake, "router.lan": fake, "wiki": fake}
    client = make_client(proxy=proxy)
    assert await client.check_url(URL, ()) is False
    for host in (f"[{fake}]" if ":" in fake else fake, "router.lan", "wiki"):
        for allow in ((), ["10.0.0.0/8"]):
            assert (await await_error(client.check_url(f"http://{host}/", allow))).kind == "blocked"


@pytest.mark.parametrize("kind", [HttpProxy, SocksProxy])
@pytest.mark.parametrize("dns_answer", [None, "0.0.0.0", ":: 2001::1f0d:5f11", "hang"])
async def test_name_that_only_proxy_resolves_is_read(
    start_server, make_client, mock_dns, kind, dns_answer
):
    mock_dns.table["site.example"] = mock_dns.HANG if dns_answer == "hang" else dns_answer
    site, proxy, trace = (
        await start_server(ScriptedServer()),
        await start_server(kind()),
        DownloadTrace(),
    )
    client = make_client(proxy=f"{proxy.scheme}://127.0.0.1:{proxy.port}")
    assert (await download_page(client, site.get_url("site.example"), trace=trace)).body == b"ok"
    assert (proxy.queries, trace) == (
        ["site.example"],
        DownloadTrace(private=False, guard_passed=True),
    )


@pytest.mark.parametrize("dns_answer", [None, "0.0.0.0", "hang"])
async def test_unresolved_host_is_network_error_and_not_private(
    start_server, client, mock_dns, dns_answer
):
    mock_dns.table["site.example"] = mock_dns.HANG if dns_answer == "hang" else dns_answer
    site, trace = await start_server(ScriptedServer()), DownloadTrace()
    error = await await_error(
        download_page(client, site.get_url("site.example"), timeout=1, trace=trace)
    )
    assert (error.kind, site.connections, trace) == (
        "network",
        0,
        DownloadTrace(False, guard_passed=True),
    )


async def test_only_checked_address_is_used(start_server, public_client, mock_dns):
    mock_dns.table["site.example"] = ["127.0.0.1", "127.0.0.9"]
    site = await start_server(ScriptedServer())
    assert (await download_page(public_client, site.get_url("site.example"))).status == 200
    assert mock_dns.queries == ["site.example"]
    assert (
        await await_error(download_page(public_client, site.get_url("site.example")))
    ).kind == "blocked"
    await wait_until(lambda: not site.open)


@pytest.mark.parametrize(
    ("host", "rule", "is_allowed"),
    [
        ("127.0.0.1", "127.0.0.1", True),
        ("localhost", "127.0.0.1", True),
        ("nas.lan", "127.0.0.0/8", True),
        ("nas.lan", "NAS.lan", True),
        ("nas.lan", "*.lan", True),
        ("nas.lan", "nas.lan:{port}", True),
        ("nas.lan", "nas.lan:1", False),
        ("nas.lan", "lan", False),
        ("127.0.0.1", "localhost", False),
        ("127.0.0.1", "127.0.0.2", False),
    ],
)
async def test_allow_private_allows_only_matching_hosts(
    start_server, client, mock_dns, host, rule, is_allowed
):
    mock_dns.table["nas.lan"] = "127.0.0.1"
    site, trace = await start_server(ScriptedServer()), DownloadTrace()
    call = download_page(client, site.get_url(host), [rule.format(port=site.port)], trace=trace)
    if is_allowed:
        assert ((await call).status, trace.private) == (200, True)
    else:
        assert (await await_error(call)).kind == "blocked"


async def test_no_proxy_marks_url_private_but_does_not_bypass_guard(
    make_client, mock_dns, monkeypatch
):
    monkeypatch.setenv("NO_PROXY", "site.example,10.0.0.0/8,*")
    mock_dns.table = {"site.example": PUBLIC, "other.example": PUBLIC}
    client = make_client()
    assert await client.check_url(URL, ()) is True
    assert await client.check_url("https://other.example/", ()) is False
    assert (await await_error(client.check_url("http://10.0.0.1/", ()))).kind == "blocked"


async def test_redirects_are_resolved_and_percent_encoded(start_server, public_client):
    first = build_response(302, Location="../文 档?a=1")
    site = await start_server(
        ScriptedServer(
            first, build_response(308, Location="/\udcd6\udcd0"), build_response(404, b"gone")
        )
    )
    page = await download_page(public_client, site.get_url("site.example", "/a/b#part"))
    assert [request.path for request in site.requests] == [
        "/a/b",
        "/%E6%96%87%20%E6%A1%A3?a=1",
        "/%D6%D0",
    ]
    assert (page.url, page.status) == (site.get_url("site.example", "/%D6%D0#part"), 404)


@pytest.mark.parametrize(
    ("location", "kind"),
    [
        ("http://127.0.0.9/", "blocked"),
        ("//0x7f000009/", "blocked"),
        ("http://inner.example/", "blocked"),
        ("http://me:hunter2@site.example/", "blocked"),
        ("file:///etc/hosts", "blocked"),
        ("http://[oops/", "unreadable"),
        ("http://site.example:99999/", "unreadable"),
    ],
)
async def test_every_hop_is_guarded(start_server, public_client, mock_dns, location, kind):
    mock_dns.table["inner.example"] = "127.0.0.9"
    site = await start_server(ScriptedServer(build_response(302, Location=location)))
    assert (
        await await_error(download_page(public_client, site.get_url("site.example")))
    ).kind == kind


async def test_redirect_loop_and_redirect_limit_are_errors(start_server, public_client):
    loop = await start_server(
        ScriptedServer(build_response(302, Location="/b"), build_response(302, Location="/"))
    )
    assert (
        "redirect loop" in (await await_error(download_page(public_client, loop.get_url()))).message
    )
    chain = await start_server(ScriptedServer(build_response(302, Location="deeper/")))
    assert (
        "more than 10" in (await await_error(download_page(public_client, chain.get_url()))).message
    )


async def test_trace_is_filled_in_when_download_fails(start_server, public_client, mock_dns):
    mock_dns.table["nas.lan"] = "127.0.0.1"
    inner, trace = await start_server(ScriptedServer(never_respond)), DownloadTrace()
    site = await start_server(
        ScriptedServer(build_response(302, Location=inner.get_url("nas.lan")))
    )
    await await_error(
        download_page(public_client, site.get_url(), ["nas.lan"], timeout=2, trace=trace)
    )
    assert trace == DownloadTrace(private=True, guard_passed=True)


async def test_401_makes_page_private(start_server, public_client):
    site, trace = await start_server(ScriptedServer(build_response(401))), DownloadTrace()
    assert (await download_page(public_client, site.get_url(), trace=trace)).status == 401
    assert trace.private


async def test_download_enforces_size_limit_and_timeout(start_server, public_client):
    site = await start_server(
        ScriptedServer(build_response(length=limits.PAGE_BYTES + 1), send_slowly)
    )
    assert (await await_error(download_page(public_client, site.get_url()))).kind == "too_large"
    assert (
        await await_error(download_page(public_client, site.get_url(), timeout=0.3))
    ).kind == "timeout"


async def test_validate_headers_rejects_response_before_body(start_server, public_client):
    def reject_headers(url, headers):
        raise RelayError("unsupported", headers["content-type"])

    site = await start_server(ScriptedServer(build_response(length=1000, Content_Type="video/mp4")))
    assert (
        await await_error(
            download_page(public_client, site.get_url(), validate_headers=reject_headers)
        )
    ).message == "video/mp4"


async def test_long_header_is_accepted(start_server, public_client):
    site = await start_server(ScriptedServer(build_response(Content_Security_Policy="a" * 30_000)))
    assert (await download_page(public_client, site.get_url())).status == 200
