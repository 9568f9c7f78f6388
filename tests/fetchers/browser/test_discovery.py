import sys

import pytest

from searchrelay import RelayError
from searchrelay.fetchers.browser.arguments import build_arguments, filter_environment
from searchrelay.fetchers.browser.discovery import find_browser, list_candidates


@pytest.mark.parametrize(
    ("platform", "environ", "expected"),
    [
        (
            "win32",
            {"PROGRAMFILES(X86)": r"C:\Program Files (x86)"},
            r"C:\Program Files (x86)\Microsoft\Edge\Application\msedge.exe",
        ),
        (
            "darwin",
            {"HOME": "/Users/me"},
            "/Users/me/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
        ),
        ("linux", {}, "/opt/google/chrome/chrome"),
    ],
)
def test_candidates_include_installation_paths_and_commands(platform, environ, expected):
    assert {expected, "chromium"} <= set(list_candidates(platform, environ))


def test_setting_selects_an_executable():
    assert find_browser(sys.executable) == sys.executable


@pytest.mark.parametrize(("setting", "kind"), [("off", "disabled"), ("~/no/chrome", "settings")])
def test_unusable_setting_is_named(setting, kind):
    with pytest.raises(RelayError, match=r"fetch\.browser") as caught:
        find_browser(setting)
    assert caught.value.kind == kind


@pytest.mark.parametrize("is_root", [False, True])
def test_sandbox_is_disabled_only_for_root(is_root):
    arguments = build_arguments("tunnel.invalid", is_root=is_root)
    assert [argument for argument in arguments if "sandbox" in argument] == [
        "--no-sandbox"
    ] * is_root


def test_environment_omits_keys_and_proxies():
    environ = {"PATH": "/bin", "EXA_API_KEY": "secret", "HTTPS_PROXY": "http://me:secret@proxy:1"}
    assert filter_environment(environ) == {"PATH": "/bin"}
