"""The token: its storage, its accepted forms and its rotation."""

import base64
import sys

import pytest

from searchrelay.settings import AppPaths, tokens
from tests.cli.helpers import run_cli
from tests.settings.helpers import get_error_message, write_file

SEARCH = "/searxng/search?q=tides"
ROUTES = [
    ("POST", "/mcp"),
    ("POST", "/tavily/search"),
    ("POST", "/tavily/extract"),
    ("GET", "/searxng?q=tides"),
    ("GET", SEARCH),
    ("GET", "/searxng/config"),
    ("GET", "/unknown"),
]


def list_token_forms(token):
    basic = base64.b64encode(f"user:{token}".encode()).decode()
    return [
        ("GET", SEARCH, {"headers": {"Authorization": f"bearer {token}"}}),
        ("GET", SEARCH, {"headers": {"X-API-Key": token}}),
        ("GET", SEARCH, {"headers": {"Authorization": f"Basic {basic}"}}),
        ("GET", f"/t/{token}{SEARCH}", {"headers": {"Authorization": "Bearer "}}),
        ("POST", "/tavily/search", {"json": {"query": "tides", "api_key": token}}),
    ]


async def send_in_every_form(server, token):
    results = [
        await server.send_request(method, path, authorize=False, **options)
        for method, path, options in list_token_forms(token)
    ]
    assert not any(server.token.encode() in result.body for result in results)
    return {result.status for result in results}


async def test_every_form_accepts_only_exact_token(server, vendors):
    for token in ("", server.token[:-1], f"{server.token}x", server.token.swapcase()):
        assert await send_in_every_form(server, token) == {401}
    assert not vendors.calls
    assert await send_in_every_form(server, server.token) == {200}


async def test_only_healthz_needs_no_token(server, vendors):
    for method, path in ROUTES:
        result = await server.send_request(method, path, authorize=False, json={"query": "tides"})
        assert (result.status, result.headers["WWW-Authenticate"]) == (401, "Bearer")
    assert not vendors.calls
    assert (await server.send_request("GET", "/healthz", authorize=False)).json == {"status": "ok"}


async def test_rotation_applies_to_running_server(server):
    new_token = tokens.rotate_token(AppPaths.from_home())
    assert await send_in_every_form(server, server.token) == {401}
    assert await send_in_every_form(server, new_token) == {200}


async def test_empty_token_file_authenticates_nobody(server, home):
    write_file(home / "token", "\n")
    result = await server.send_request("GET", SEARCH, authorize=False)
    assert result.status == 503
    assert str(home) not in result.json["error"]


def test_commands_show_and_rotate_private_token(home):
    first = run_cli("token", "show").stdout
    assert run_cli("token", "show", "--json").json == {"token": first.strip()}
    assert first != run_cli("token", "rotate").stdout == (home / "token").read_text()
    if sys.platform != "win32":
        assert (home / "token").stat().st_mode & 0o777 == 0o600


def test_variable_overrides_file(home, monkeypatch):
    paths = AppPaths.from_home()
    write_file(paths.token, "\ufeffstored-token-0123456789\r\n")
    assert tokens.load_token(paths) == "stored-token-0123456789"
    monkeypatch.setenv("SEARCHRELAY_TOKEN", "variable-token-0123456789")
    assert tokens.load_token(paths) == "variable-token-0123456789"
    assert "overrides" in get_error_message(tokens.rotate_token, paths)


@pytest.mark.parametrize("token", ["secret1", "secret1/with/slashes/0123"])
def test_invalid_variable_is_rejected_without_echo(monkeypatch, token):
    monkeypatch.setenv("SEARCHRELAY_TOKEN", token)
    assert "16 to 256" in get_error_message(tokens.load_token, AppPaths.from_home())
