import json
import os
import subprocess
import sys

import pytest

from searchrelay.dsh.importer import discover_legacy_config, is_import_pending
from tests.dsh.importer.helpers import KEYS, MARK, SETTINGS, A, B, C


def run_import(legacy_home, *options):
    done = subprocess.run(
        [sys.executable, "-m", "searchrelay", "dsh", "import", *options],
        env={**os.environ, "DSH_HOME": str(legacy_home.directory), "PYTHONUTF8": "1"},
        capture_output=True,
        encoding="utf-8",
        check=True,
    )
    assert MARK not in done.stdout + done.stderr
    return done.stdout


def test_command_reports_as_text_and_json(legacy_home):
    patch = legacy_home.write_free_patch(exaApiKey=A, snippetLength=500)
    keys = legacy_home.write_file(KEYS, B)
    broken = legacy_home.write_file("settings.yaml", f"web-search-free:\n  jinaApiKey: '{C}\n")

    words = run_import(legacy_home)
    repeat = json.loads(run_import(legacy_home, "--json"))

    assert all(part in words for part in ("1 exa key", "1 anysearch key", "snippetLength"))
    assert (legacy_home.get_keys("exa"), legacy_home.get_keys("anysearch")) == ([A], [B])
    assert repeat["carried"] == []
    assert set(repeat["plain_text_keys"]) == {str(patch), str(keys), str(broken)}


@pytest.mark.parametrize(
    ("name", "content", "plugin"),
    [
        ("settings.yaml", f"web-search-free:\n  exaApiKey: '{A}\n", "dsh-web-search-free"),
        ("settings.yaml", f"web-search-free:\nexaApiKey: {A}\n", "dsh-web-search-free"),
        (KEYS, f"{A}\n" * 30_000, "sousuo"),
        (SETTINGS, "{", "sousuo"),
    ],
    ids=["broken", "stray", "huge", "not JSON"],
)
def test_unreadable_file_is_reported(legacy_home, name, content, plugin):
    legacy_home.write_file(name, content)
    found = discover_legacy_config(legacy_home.directory)
    assert found.plugins == (plugin,)
    assert is_import_pending(found, legacy_home.admin)
    assert "Neither plugin" not in run_import(legacy_home)


@pytest.mark.parametrize(
    "config",
    [
        {"exaApiKey": A, "snippetLength": 500},
        {"searxngApiKey": "https://a.example\nhttps://b.example", "providerOrder": ["searxng"]},
        {"searxngApiKey": "https://a.example"},
        {"enableFetch": False},
    ],
    ids=["key", "order", "address", "setting"],
)
def test_import_is_pending_until_run(legacy_home, config):
    legacy_home.write_free_patch(**config)
    found = discover_legacy_config(legacy_home.directory)
    assert is_import_pending(found, legacy_home.admin)
    legacy_home.run_import()
    assert not is_import_pending(found, legacy_home.admin)
    legacy_home.admin.update_settings({"fetch.enabled": True})
    assert not is_import_pending(found, legacy_home.admin)
