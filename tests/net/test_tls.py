import ssl
import sys

import pytest
import trustme

from searchrelay.net import tls as trust
from tests.net.helpers import send_request
from tests.support.awaiting import await_error
from tests.support.servers import ScriptedServer


async def test_unknown_ca_is_rejected_with_ca_file_hint(start_server, make_client, tls):
    site = await start_server(ScriptedServer(tls=tls))
    error = await await_error(send_request(make_client(ca_file=None), site.get_url()))
    assert (error.kind, error.transient) == ("network", False)
    assert "network.ca_file" in error.message
    assert not site.requests


async def test_certificate_for_another_host_is_refused(start_server, client, mock_dns, tls):
    site = await start_server(ScriptedServer(tls=tls))
    mock_dns.table["other.example"] = "127.0.0.1"
    assert (
        "certificate"
        in (await await_error(send_request(client, site.get_url("other.example")))).message
    )


@pytest.mark.parametrize(
    "save",
    [
        lambda pem: ("# 公司证书\n" + pem).replace("\n", "\r\n").encode("utf-8-sig"),
        lambda pem: pem.encode("utf-8-sig"),
        lambda pem: pem.encode("utf-16"),
        ssl.PEM_cert_to_DER_cert,
    ],
)
async def test_ca_file_is_accepted_in_any_encoding(
    start_server, make_client, tls, authority, tmp_path, save
):
    path = tmp_path / "公司 CA.cer"
    path.write_bytes(save(authority.cert_pem.bytes().decode()))
    site = await start_server(ScriptedServer(tls=tls))
    assert (await send_request(make_client(ca_file=str(path)), site.get_url())).status == 200


async def test_ssl_cert_file_variable_is_trusted(
    start_server, make_client, tls, ca_file, monkeypatch
):
    monkeypatch.setenv("SSL_CERT_FILE", ca_file)
    site = await start_server(ScriptedServer(tls=tls))
    assert (await send_request(make_client(ca_file=None), site.get_url())).status == 200


@pytest.mark.skipif(sys.platform in ("win32", "darwin"), reason="their stores are not files")
async def test_user_ca_files_extend_system_bundle(
    start_server, make_client, tls, ca_file, tmp_path, monkeypatch
):
    trustme.CA().cert_pem.write_to_path(other := tmp_path / "other.pem")
    monkeypatch.setattr(trust, "_SYSTEM_BUNDLES", (ca_file,))
    monkeypatch.setenv("SSL_CERT_FILE", str(other))
    site = await start_server(ScriptedServer(tls=tls))
    assert (await send_request(make_client(ca_file=str(other)), site.get_url())).status == 200


@pytest.mark.parametrize("content", [None, b"", b"hello", b"-----BEGIN CERTIFICATE-----\n!"])
async def test_bad_ca_file_is_settings_error(make_client, tmp_path, content):
    path = tmp_path / "ca.pem"
    if content is not None:
        path.write_bytes(content)
    error = await await_error(send_request(make_client(ca_file=str(path)), "https://api.example/"))
    assert error.kind == "settings"
    assert "network.ca_file" in error.message
