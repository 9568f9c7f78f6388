import asyncio
import logging
from urllib.parse import quote

import pytest
from rich.pretty import pretty_repr

from searchrelay.common.proxy import parse_proxy
from searchrelay.common.urls import parse_url
from searchrelay.net import proxies
from searchrelay.net.request_context import RequestContext
from searchrelay.net.system_proxy import parse_macos_settings, parse_windows_settings
from tests.net.helpers import KEY, format_error_chain, send_request
from tests.support.awaiting import await_error, wait_until
from tests.support.servers import (
    HttpProxy,
    ScriptedServer,
    SocksProxy,
    TcpServer,
    build_response,
    find_unused_port,
    never_respond,
)

PASSWORD = "p@ss:w/rd#%41"
LOGIN = f"me:{quote(PASSWORD, safe='')}@"
PROXY = "http://127.0.0.1:7890"
PROXY_CLASSES = pytest.mark.parametrize("proxy_class", [HttpProxy, SocksProxy])


def format_proxy_url(proxy, login=""):
    return f"{proxy.scheme}://{login}127.0.0.1:{proxy.port}"


@PROXY_CLASSES
@pytest.mark.parametrize("secure", [False, True])
async def test_calls_go_through_proxy_by_name(
    start_server, make_client, mock_dns, tls, proxy_class, secure
):
    site = await start_server(ScriptedServer(tls=tls if secure else None))
    proxy = await start_server(proxy_class(login=f"me:{PASSWORD}"))
    client = make_client(proxy=format_proxy_url(proxy, LOGIN))
    assert (await send_request(client, site.get_url("api.example"))).body == b"ok"
    assert "proxy-authorization" not in site.requests[0].headers
    await send_request(client, site.get_url("api.example"))
    assert (proxy.queries, mock_dns.queries) == (["api.example"], [])


async def test_proxy_can_itself_be_behind_tls(start_server, make_client, tls):
    site, proxy = (
        await start_server(ScriptedServer(tls=tls)),
        await start_server(HttpProxy(tls=tls)),
    )
    assert (
        await send_request(make_client(proxy=format_proxy_url(proxy)), site.get_url("api.example"))
    ).status == 200


@pytest.mark.parametrize("scheme", ["http", "socks"])
@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "gone.example"])
async def test_unreachable_proxy_is_reported_and_never_bypassed(
    start_server, make_client, mock_dns, tls, caplog, scheme, host
):
    caplog.set_level(logging.DEBUG)
    site, port = await start_server(ScriptedServer(tls=tls)), find_unused_port()
    mock_dns.table["api.example"] = "127.0.0.1"
    client = make_client(
        proxy=f"{scheme}://{LOGIN}{host}:{port}", engine_hosts=frozenset(["api.example"])
    )
    error = await await_error(send_request(client, site.get_url("api.example"), fresh=True))
    assert error.kind == "network"
    assert f"{host}:{port} (from network.proxy) cannot be reached" in error.message
    assert not site.connections
    output = format_error_chain(error) + caplog.text
    assert not any(secret in output for secret in (KEY, LOGIN, *client.secrets))


@PROXY_CLASSES
@pytest.mark.parametrize("secure", [False, True])
@pytest.mark.parametrize("login", ["", "me:wrong-password@"])
async def test_wrong_proxy_credentials_are_reported(
    start_server, make_client, proxy_class, secure, login
):
    proxy = await start_server(proxy_class(login="me:right"))
    url = f"{'https' if secure else 'http'}://api.example/"
    error = await await_error(send_request(make_client(proxy=format_proxy_url(proxy, login)), url))
    assert (error.kind, error.transient) == ("network", False)
    assert "requires valid credentials" in error.message
    assert "wrong-password" not in format_error_chain(error)


@pytest.mark.parametrize(
    ("scheme", "response", "hint"),
    [
        ("http", build_response(401), "requires valid credentials"),
        ("http", build_response(403), "Check its rules"),
        ("http", b"\x05\xff", "scheme and port"),
        ("https", build_response(400), "written http://"),
        ("socks5", build_response(400), "scheme and port"),
    ],
)
async def test_proxy_rejection_or_protocol_mismatch_has_matching_hint(
    start_server, make_client, scheme, response, hint
):
    class FixedResponseServer(TcpServer):
        async def handle_connection(self, reader, writer):
            await reader.read(4096)
            writer.write(response)

    client = make_client(
        proxy=f"{scheme}://127.0.0.1:{(await start_server(FixedResponseServer())).port}"
    )
    error = await await_error(send_request(client, "https://api.example/"))
    assert error.kind == "network"
    assert hint in error.message


@PROXY_CLASSES
async def test_proxy_upstream_failure_is_reported(start_server, make_client, proxy_class):
    client = make_client(proxy=format_proxy_url(await start_server(proxy_class())))
    error = await await_error(send_request(client, f"https://api.example:{find_unused_port()}/"))
    assert (error.kind, error.transient) == ("network", True)
    assert "could not reach api.example" in error.message


@pytest.mark.parametrize("scheme", ["http", "socks5"])
async def test_unresponsive_proxy_times_out(start_server, make_client, scheme):
    proxy = await start_server(TcpServer())
    client = make_client(proxy=f"{scheme}://127.0.0.1:{proxy.port}")
    error = await await_error(send_request(client, "https://api.example/", timeout=1))
    assert f"127.0.0.1:{proxy.port}" in error.message
    await wait_until(lambda: not proxy.open)


@PROXY_CLASSES
async def test_cancelling_closes_tunnel(start_server, make_client, tls, proxy_class):
    site, proxy = (
        await start_server(ScriptedServer(never_respond, tls=tls)),
        await start_server(proxy_class()),
    )
    call = asyncio.create_task(
        send_request(make_client(proxy=format_proxy_url(proxy)), site.get_url("api.example"))
    )
    await wait_until(lambda: site.requests)
    call.cancel()
    await wait_until(lambda: not proxy.open)


@PROXY_CLASSES
async def test_certificates_are_verified_through_proxy(start_server, make_client, tls, proxy_class):
    site, proxy = await start_server(ScriptedServer(tls=tls)), await start_server(proxy_class())
    error = await await_error(
        send_request(make_client(proxy=format_proxy_url(proxy)), site.get_url("other.example"))
    )
    assert "certificate of other.example" in error.message


@pytest.mark.parametrize(
    ("text", "url", "password"),
    [
        ("socks://127.0.0.1:1080/", "socks5://127.0.0.1:1080", ""),
        ("SOCKS5H://[::1]", "socks5://[::1]:1080", ""),
        ("squid", "http://squid:80", ""),
        (' "127.0.0.1:7890" ', PROXY, ""),
        ("me:a%40b@Proxy.Example:3128", "http://proxy.example:3128", "a@b"),
        ("http://me:a@b/c#d@proxy", "http://proxy:80", "a@b/c#d"),
    ],
)
def test_parse_proxy_accepts_common_forms(text, url, password):
    proxy = parse_proxy(text)
    assert (proxy.url, proxy.password) == (url, password)


@pytest.mark.parametrize("text", ["7890", ":7890", "off", "None", "0"])
def test_parse_proxy_rejects_lone_port_off_and_none(text):
    with pytest.raises(ValueError, match="expected http://HOST:PORT"):
        parse_proxy(text)


def test_request_context_repr_omits_secrets():
    context = RequestContext(
        parse_url(f"https://api.example/?api_key={KEY}"), parse_proxy(f"{LOGIN}proxy:1")
    )
    for output in (repr(context), pretty_repr(context)):
        assert KEY not in output
        assert PASSWORD not in output


@pytest.mark.parametrize("text", ["ftp://me:hunter2@x", "me:hunter2", "x:99999", "http://x/a.pac"])
async def test_invalid_proxy_is_settings_error(make_client, monkeypatch, text):
    monkeypatch.setenv("ALL_PROXY", text)
    error = await await_error(send_request(make_client(), "https://api.example/"))
    assert error.kind == "settings"
    assert "all_proxy" in error.message.lower()
    assert "hunter2" not in format_error_chain(error)


@pytest.mark.parametrize(
    ("setting", "variables", "port"),
    [
        ("a:1", {"HTTPS_PROXY": "a:2"}, 1),
        ("", {"HTTPS_PROXY": "a:2", "all_proxy": "a:3"}, 2),
        (None, {"https_proxy": "a:2"}, 2),
        (None, {"HTTPS_PROXY": "", "HTTP_PROXY": "a:4", "ALL_PROXY": "a:3"}, 3),
        (None, {"HTTP_PROXY": "a:4"}, None),
        (None, {}, 5),
        (None, {"no_proxy": "*"}, None),
    ],
)
async def test_proxy_precedence_is_setting_then_variables_then_system(
    make_client, monkeypatch, setting, variables, port
):
    system = parse_windows_settings({"ProxyEnable": 1, "ProxyServer": "a:5"})
    monkeypatch.setattr(proxies, "read_system_proxies", lambda: system)
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    proxy_url = make_client(proxy=setting).get_proxy_url("https://api.example/")
    assert proxy_url == (port and f"http://a:{port}")


@pytest.mark.parametrize(
    ("host", "direct"),
    [
        *((host, True) for host in ("localhost", "127.8.0.1", "[::1]", "[fd07:b51a::5]")),
        *((host, True) for host in ("corp.example", "A.B.corp.example.", "wiki.plain.example")),
        *((host, True) for host in ("10.1.2.3", "port.example:8443", "a.star.example")),
        *((host, False) for host in ("notcorp.example", "corp.example.org", "port.example")),
        *((host, False) for host in ("[fd07:b51b::5]", "11.0.0.1", "odd.example")),
    ],
)
async def test_no_proxy(make_client, monkeypatch, host, direct):
    monkeypatch.setenv(
        "NO_PROXY",
        "localhost,[::1],fd07:b51a::/64,.corp.example, PLAIN.example;10.0.0.0/8,,"
        "port.example:8443,*.star.example,11.0.0.0/99,^odd.example$,<local>,.",
    )
    assert make_client(proxy=PROXY).get_proxy_url(f"https://{host}/") == (None if direct else PROXY)


@pytest.mark.parametrize(
    ("system", "url"),
    [
        (parse_windows_settings({"ProxyEnable": 0, "ProxyServer": "a:1"}), None),
        (
            parse_windows_settings({"ProxyEnable": 1, "ProxyServer": "http=a:1;https=a:2"}),
            "http://a:2",
        ),
        (parse_windows_settings({"ProxyEnable": 1, "ProxyServer": "socks=a:3"}), "socks5://a:3"),
        (parse_macos_settings({"socks": "http://a:3"}, {}), "socks5://a:3"),
        (parse_macos_settings({"https": "http://a:2", "socks": "http://a:3"}, {}), "http://a:2"),
    ],
)
async def test_system_proxy_is_parsed(make_client, monkeypatch, system, url):
    monkeypatch.setattr(proxies, "read_system_proxies", lambda: system)
    assert make_client().get_proxy_url("https://api.example/") == url


@pytest.mark.parametrize(
    "system",
    [
        parse_windows_settings(
            {"ProxyEnable": 1, "ProxyServer": PROXY, "ProxyOverride": "10.*;*cn.example;<local>"}
        ),
        parse_macos_settings(
            {"https": PROXY}, {"exceptions": ("10/8", "*.cn.example"), "exclude_simple": True}
        ),
    ],
)
async def test_system_proxy_bypass_list_is_applied(make_client, monkeypatch, system):
    monkeypatch.setattr(proxies, "read_system_proxies", lambda: system)
    hosts = ("10.0.0.1", "a.cn.example", "wiki", "10.example", "110.0.0.1")
    routes = [make_client().get_proxy_url(f"https://{host}/") for host in hosts]
    assert routes == [None, None, None, PROXY, PROXY]


async def test_system_proxy_change_takes_effect(client, monkeypatch):
    monkeypatch.setattr(proxies, "_SYSTEM_SETTINGS_TTL", 0)
    assert client.get_proxy_url("https://api.example/") is None
    monkeypatch.setattr(
        proxies, "read_system_proxies", lambda: parse_macos_settings({"https": PROXY}, {})
    )
    assert client.get_proxy_url("https://api.example/") == PROXY
