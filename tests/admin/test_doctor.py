"""The doctor finds each kind of error, gives a hint, and changes nothing."""

import socket
import subprocess
import sys

import pytest

from searchrelay.admin import Admin
from searchrelay.dsh.install import check_profiles
from searchrelay.fetchers.browser.discovery import find_browser
from searchrelay.relay import Relay
from tests.settings.helpers import KEY, write_file


@pytest.fixture(scope="module")
def browser_path():
    return find_browser("auto")


async def run_doctor():
    async with Relay() as relay:
        return await Admin(relay).run_doctor(check_profiles)


async def list_failed_checks():
    failed = [finding for finding in await run_doctor() if not finding.ok]
    assert all(finding.detail and finding.hint for finding in failed)
    assert KEY not in repr(failed)
    return [(finding.check, f"{finding.detail} {finding.hint}") for finding in failed]


async def test_new_installation_passes_and_creates_no_files(home):
    findings = await run_doctor()
    assert all(finding.ok for finding in findings)
    assert {"settings", "keys", "engines", "proxy", "ledger", "dsh"} < {f.check for f in findings}
    assert not home.exists()


@pytest.mark.parametrize(
    ("name", "content", "check", "expected"),
    [
        ("config.toml", "[search", "settings", "not valid TOML"),
        ("config.toml", "[search]\ncount = 0", "settings", "config set search.count"),
        ("config.toml", '[routing]\nkeyless = "never"', "engines", "keys add"),
        ("config.toml", '[network]\nca_file = "config.toml"', "certificates", "no certificate"),
        ("keys/exa", f"{KEY}\x00", "keys", "keys remove exa 1"),
        ("keys/exa.txt", KEY, "keys", "Rename it"),
        ("state.sqlite3", "not a database", "ledger", "Move it away"),
    ],
)
async def test_each_error_has_hint(vendors, home, name, content, check, expected):
    path = write_file(home / name, content)
    ((actual_check, message),) = await list_failed_checks()
    assert actual_check == check
    assert expected in message
    assert path.read_text() == content
    assert not vendors.calls


async def test_browser_is_started_unless_it_is_disabled(vendors, home, browser_path):
    async def get_browser_finding(value):
        write_file(home / "config.toml", f"fetch.browser = '{value}'")
        return next(finding for finding in await run_doctor() if finding.check == "browser")

    working = await get_browser_finding(browser_path)
    assert (working.ok, "Chrome/" in working.detail) == (True, True)
    assert (await get_browser_finding("off")).ok
    assert (await get_browser_finding("auto")).ok
    for path in (home / "missing", sys.executable):
        finding = await get_browser_finding(path)
        assert (finding.ok, "fetch.browser" in finding.detail + finding.hint) == (False, True)


async def test_path_containing_period_is_not_truncated(vendors, home):
    ca_file = write_file(home / "J. Smith/ca.pem", "not a certificate")
    write_file(home / "config.toml", f"network.ca_file = '{ca_file}'")
    (finding,) = [finding for finding in await run_doctor() if not finding.ok]
    assert "J. Smith" in finding.detail
    assert "Smith" not in finding.hint


async def test_all_errors_are_listed_in_one_run(vendors, home):
    write_file(home / "config.toml", f'a = 1\nb = 2\nc = 3\napi_key = "{KEY}"')
    write_file(home / "keys/exa", "two words")
    write_file(home / "state.sqlite3", "not a database")
    assert [check for check, _ in await list_failed_checks()] == [
        *["settings"] * 4,
        "keys",
        "ledger",
    ]


async def test_proxy_is_probed_and_reported_without_credentials(vendors, home, monkeypatch):
    write_file(home / "config.toml", '[engines.exa]\nbase_url = "https://exa.example"')
    write_file(home / "keys/exa", "a-key")
    with socket.socket() as proxy:
        proxy.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{proxy.getsockname()[1]}"
        monkeypatch.setenv("HTTPS_PROXY", f"http://me:{KEY}@{address}")
        ((check, message),) = await list_failed_checks()
        assert check == "proxy"
        assert f"http://{address} accepts no connection" in message
        proxy.listen()
        assert await list_failed_checks() == []

    monkeypatch.setenv("HTTPS_PROXY", f"ftp://me:{KEY}@{address}")
    ((_, message),) = await list_failed_checks()
    assert "https_proxy" in message.lower()


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no mode bits")
async def test_chmod_hint_works_with_home_directory_redacted(vendors, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("SEARCHRELAY_HOME", str(tmp_path / "Application Support"))
    write_file(tmp_path / "Application Support/keys/exa", KEY, 0o644)
    ((_, message),) = await list_failed_checks()
    assert tmp_path.name not in message
    subprocess.run(["sh", "-c", message.split("`")[1]], check=True)
    assert await list_failed_checks() == []


async def test_home_directory_is_redacted(vendors, tmp_path, monkeypatch):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path))
    details = " ".join(finding.detail for finding in await run_doctor())
    assert tmp_path.name not in details
    assert "~/searchrelay-home/config.toml" in details.replace("\\", "/")


async def test_rejected_key_is_reported_until_it_succeeds(vendors, home):
    write_file(home / "keys/exa", f"good-key\n{KEY}")
    vendors.set_behavior("exa", "auth", key=KEY, times=1)
    async with Relay() as relay:
        await Admin(relay).test_keys()
        ((check, message),) = await list_failed_checks()
        assert (check, len(vendors.calls)) == ("keys", 2)
        assert "keys remove exa 2" in message
        await Admin(relay).test_keys()
    assert await list_failed_checks() == []
