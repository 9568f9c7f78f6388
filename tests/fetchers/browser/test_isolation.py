"""Every request of a rendered page passes the address guard and the proxy rules."""

import base64
import hashlib
import ssl

import pytest
import trustme

from searchrelay.fetchers.browser import tab
from searchrelay.types.config import NetworkSettings
from tests.fetchers.browser.helpers import build_app
from tests.support.awaiting import await_error
from tests.support.fetch_fixtures import make_start_server_fixture
from tests.support.servers import (
    HttpProxy,
    ScriptedServer,
    SocksProxy,
    TcpServer,
    UdpDns,
    build_response,
)

pytestmark = pytest.mark.asyncio(loop_scope="module")

PUBLIC_URL = "http://pages.example.com"
# Reports how many attempts have finished, so the test knows that each was made.
REQUEST_EVERYTHING = """
const url = "http://127.0.0.1:%(port)d/";
const add = (tag, properties) => new Promise((resolve) => root.append(
  Object.assign(document.createElement(tag), {onload: resolve, onerror: resolve}, properties)));
const socket = (scheme) =>
  `new Promise((done) => { new WebSocket("${scheme}://127.0.0.1:%(port)d/").onerror = done })`;
const runInWorker = (code) => new Promise((resolve) => {
  const source = `Promise.allSettled([${code}]).then(() => postMessage(0))`;
  new Worker(URL.createObjectURL(new Blob([source]))).onmessage = resolve;
});
navigator.sendBeacon(url);
window.open(url);
for (const rel of ["preconnect", "dns-prefetch", "prefetch"]) add("link", {rel, href: url});
add("script", {type: "speculationrules", text: JSON.stringify({prefetch: [{urls: [url]}]})});
const attempts = [
  fetch(url), fetch(url, {method: "POST"}), fetch("http://localhost:%(port)d/"), fetch("/redirect"),
  add("script", {src: url}), add("img", {src: url}), add("link", {rel: "stylesheet", href: url}),
  add("video", {src: url}), add("iframe", {src: url}),
  add("iframe", {src: "http://frames.example.org/"}),
  new Promise((resolve) => { new EventSource(url).onerror = resolve }),
  eval(socket("ws")), eval(socket("wss")),
  runInWorker(socket("ws")), runInWorker(`fetch("${url}")`),
  import(url), new FontFace("a", `url(${url})`).load(), fetch(url, {keepalive: true}),
  fetch("/redirect", {method: "POST"}), add("iframe", {src: "/redirect"}),
  add("iframe", {srcdoc: `<body onload="document.forms[0].submit()"><form action="${url}">`}),
  runInWorker(`(async () => importScripts("${url}"))()`),
  new Promise((resolve) => {
    const source = `onconnect = ({ports}) => Promise.allSettled([fetch("${url}"), ${socket("ws")}])
      .then(() => ports[0].postMessage(0))`;
    new SharedWorker(URL.createObjectURL(new Blob([source]))).port.onmessage = resolve;
  }),
];
show(`${(await Promise.allSettled(attempts)).length} attempts. ${PARAGRAPH}`);
"""
USE_WEBRTC = """
const connection = new RTCPeerConnection({iceServers: [{urls: "stun:%s"},
  {urls: "turn:127.0.0.1:%d?transport=tcp", username: "a", credential: "b"}]});
connection.createDataChannel("a");
await connection.setLocalDescription();
setTimeout(() => show("Finished"), 1500);
"""

start_server = make_start_server_fixture("module")


@pytest.mark.parametrize("is_public_page", [True, False])
async def test_private_server_receives_no_connection(
    site, render_page, start_server, is_public_page
):
    """A public page cannot use fetch.allow_private; a private page can use only what it lists."""
    private_server = await start_server(TcpServer())
    private_url, prefix = f"http://127.0.0.1:{private_server.port}/", PUBLIC_URL * is_public_page
    site.add_resource(f"{prefix}/redirect", "", 302, headers={"Location": private_url})
    site.add_resource("http://frames.example.org/", f'<script src="{private_url}"></script>')
    app = build_app(REQUEST_EVERYTHING % {"port": private_server.port})
    rule = "127.0.0.1" if is_public_page else site.url.removeprefix("http://")
    page = await render_page(site.add_resource(f"{prefix}/", app), allow_private=(rule,))
    assert "23 attempts" in page.content
    assert "http://frames.example.org/" in site.targets
    assert private_server.connections == 0


@pytest.mark.parametrize("uses_script", [True, False])
async def test_navigation_to_private_server_is_blocked(
    site, render_page, start_server, uses_script
):
    private_server = await start_server(TcpServer())
    private_url = f"http://127.0.0.1:{private_server.port}/"
    if uses_script:
        url = site.add_resource(f"{PUBLIC_URL}/", build_app(f'location.href = "{private_url}"'))
    else:
        url = site.add_resource(f"{PUBLIC_URL}/", "", 302, headers={"Location": private_url})
    error = await await_error(render_page(url, allow_private=()))
    assert (error.kind, private_server.connections) == ("blocked", 0)


async def test_public_page_behind_a_private_redirect_cannot_use_allow_private(
    site, render_page, start_server
):
    private_server = await start_server(TcpServer())
    script = f'fetch("http://127.0.0.1:{private_server.port}/").catch(() => show("Failed"))'
    public_url = site.add_resource(f"{PUBLIC_URL}/", build_app(f"show(PARAGRAPH); {script}"))
    page = await render_page(site.add_resource("/", "", 302, headers={"Location": public_url}))
    assert ("Failed" in page.content, private_server.connections) == (True, 0)


async def test_webrtc_is_removed(site, render_page):
    script = """const frame = root.appendChild(document.createElement("iframe")).contentWindow;
    show(`Types: ${typeof RTCPeerConnection} ${typeof frame.RTCPeerConnection}`)"""
    page = await render_page(site.add_resource("/", build_app(script)))
    assert "Types: undefined undefined" in page.content


async def test_webrtc_sends_nothing_even_if_a_page_obtains_it(
    site, render_page, start_server, monkeypatch
):
    script = tab._load_page_script().replace("delete window[name];", "")
    monkeypatch.setattr(tab, "_load_page_script", lambda: script)
    await render_page(site.add_resource("/first"))  # uses the tab that was opened in advance
    udp_server, tcp_server, datagrams = UdpDns(), await start_server(TcpServer()), []
    udp_server.datagram_received = lambda data, sender: datagrams.append(data)
    await start_server(udp_server)
    app = build_app(USE_WEBRTC % (udp_server.resolver, tcp_server.port))
    assert "Finished" in (await render_page(site.add_resource("/", app))).content
    assert (datagrams, tcp_server.connections) == ([], 0)


async def test_images_media_and_fonts_are_not_requested(site, render_page):
    body = """<img src="/a.png"><video autoplay src="/a.mp4"></video><link rel=icon href="/a.ico">
    <style>@font-face {font-family: a; src: url(/a.woff)} p {font-family: a}</style>"""
    await render_page(site.add_resource("/", build_app("show(PARAGRAPH)", body)))
    assert site.targets == ["/"]


async def accept_websocket(request, reader, writer):
    key = request.headers["sec-websocket-key"] + "258EAFA5-E914-47DA-95CA-C5AB0DC85B11"
    digest = base64.b64encode(hashlib.sha1(key.encode()).digest()).decode()
    headers = {"Upgrade": "websocket", "Connection": "Upgrade", "Sec_WebSocket_Accept": digest}
    writer.write(build_response(101, b"", **headers) + b"\x81\x09Result 42")
    await reader.read()


@pytest.mark.parametrize("proxy_class", [None, HttpProxy, SocksProxy])
async def test_allowed_websocket_follows_the_proxy_rules(
    site, render_page, start_server, proxy_class
):
    server, network = await start_server(ScriptedServer(accept_websocket)), None
    host = "socket.example.com" if proxy_class else "127.0.0.1"
    if proxy_class:
        proxy = await start_server(proxy_class(login="me:secret"))
        network = NetworkSettings(proxy=f"{proxy.scheme}://me:secret@127.0.0.1:{proxy.port}")
    script = f'new WebSocket("ws://{host}:{server.port}/").onmessage = (event) => show(event.data)'
    app = build_app(f"{script}; setTimeout(() => show(PARAGRAPH), 100)", "<p>Loading...</p>")
    app = app.replace("=> show(event.data)", "=> (root.firstChild.remove(), show(event.data))")
    page = await render_page(site.add_resource("/", app), network=network)
    assert "Result 42" in page.content
    assert not proxy_class or proxy.queries == [host]


async def test_certificates_are_verified_against_ca_file(render_page, start_server, tmp_path):
    authority, tls = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    authority.cert_pem.write_to_path(ca_file := tmp_path / "ca.pem")
    response = build_response(
        body=build_app('show("Result 42")').encode(), Content_Type="text/html"
    )
    url = (await start_server(ScriptedServer(response, tls=tls))).get_url()
    assert "not trusted" in (await await_error(render_page(url))).detail
    page = await render_page(url, network=NetworkSettings(ca_file=str(ca_file)))
    assert "Result 42" in page.content
