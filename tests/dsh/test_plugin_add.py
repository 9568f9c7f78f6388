"""`dsh plugin add` as the whole installation, on the real hosts."""

import json
import os
import re
import shutil
import tarfile
import tomllib
from pathlib import Path

import pytest

from searchrelay.types.version import VERSION
from tests.dsh import tools
from tests.dsh.helpers import LOOPBACK_ALLOWED, make_fetch_call, make_key, make_search_call
from tests.dsh.hosts import NEWEST, OLDEST, DshHost
from tests.dsh.repository import BUNDLE, commit_repository, copy_repository


def pack_repository(directory):
    (directory / "src/searchrelay/__pycache__").mkdir()
    (directory / "src/searchrelay/__pycache__/stale.pyc").touch()
    tools.run_npm("pack", directory, "--offline", "--pack-destination", directory)
    return directory / f"searchrelay-{VERSION}.tgz"


def write_untrusted_workspace(host):
    """Each of these files would fail the build or the search if it applied."""
    programs = host.workspace / "bin"
    programs.mkdir()
    for name in ("uv", "python3.15"):
        (programs / name).write_text(f"#!/bin/sh\n: > '{host.workspace}/executed'\nexit 1\n")
        (programs / name).chmod(0o755)
    host.env["PATH"] = f"{programs}{os.pathsep}{host.env['PATH']}"
    for name in ("uv.toml", "pip.conf", "config.toml", ".python-version", "venv.py", "json.py"):
        (host.workspace / name).write_text("[ invalid")
    (host.workspace / ".env").write_text(
        f"UV_CONFIG_FILE={host.workspace}/uv.toml\nPIP_CONSTRAINT={host.workspace}/pip.conf\n"
        f"SEARCHRELAY_HOME={host.workspace}\n"
    )


@pytest.mark.parametrize(
    ("version", "source", "installer"),
    [(OLDEST, "git", "pip"), (NEWEST, "git", "uv"), (NEWEST, "tarball", "uv")],
)
def test_add_serves_turn_and_remove_restores_dsh_search(
    version, source, installer, tmp_path, settings, vendors, site
):
    settings.write_config(f'{LOOPBACK_ALLOWED}browser = "off"\n')
    settings.store_keys("tavily")
    host = DshHost(version, tmp_path, pnpm=True)
    (host.bin / "git").symlink_to(shutil.which("git"))
    shutil.copytree(settings.home, host.user.home / ".config/searchrelay")  # the CLI's default
    host.user.add_python()
    host.user.add_uv() if installer == "uv" else host.user.configure_pip()
    host.env |= host.user.env
    repository = copy_repository(tmp_path / "repository")
    specifier = commit_repository(repository) if source == "git" else pack_repository(repository)

    host.run_dsh("plugin", "--profile", "headless", "add", specifier)
    shutil.rmtree(repository / "src")
    write_untrusted_workspace(host)

    def search_until_installed(results):
        is_installing = not results or "is installing its Python environment" in results[-1]
        return make_search_call("tides") if is_installing else None

    model = host.run_turn(search_until_installed, make_fetch_call(site.add_resource("/tides")))

    assert "Sources:" in model.results[-2]
    assert "the sea rises to meet it" in model.results[-1]
    assert [call.key for call in vendors.calls] == [make_key("tavily")]
    assert not (host.workspace / "executed").exists()
    assert host.user.list_uv_calls() == (["pip"] if installer == "uv" else [])
    host.workspace = host.bin
    (python,) = host.home.glob("storages/searchrelay/environments/*/bin/python")
    assert host.run_searchrelay("dsh", "install", python=python).returncode == 2
    report = json.loads(host.run_searchrelay("doctor", "--json", python=python).stdout)
    assert [each["ok"] for each in report["findings"] if "dsh" in each["check"]] == [True, True]

    host.run_dsh("plugin", "--profile", "headless", "remove", "searchrelay")
    assert host.run_turn(make_search_call("tides")).official_searches
    assert host.run_searchrelay("dsh", "uninstall").returncode == 0
    assert not python.exists()


def test_tarball_contains_only_source_and_lock(tmp_path):
    repository = copy_repository(tmp_path / "repository")
    sources = {path for path in (repository / "src").rglob("*") if path.is_file()}
    expected = {path.relative_to(repository).as_posix() for path in sources}
    with tarfile.open(pack_repository(repository)) as tarball:
        actual = {name.removeprefix("package/") for name in tarball.getnames()}
    assert actual == expected | {"package.json", "runtime.lock"}


def test_root_manifest_matches_bundle_manifest_and_has_no_scripts():
    root = json.loads((tools.ROOT / "package.json").read_bytes())
    text = (tools.ROOT / BUNDLE / "package.json").read_text()
    expected = json.loads(re.sub(r'(?<=: ")\./(?!package\.json)', f"./{BUNDLE}/", text))
    assert root.pop("version") == VERSION
    del root["files"], root["keywords"]
    assert root == expected


def read_pins(path: Path) -> set[str]:
    return set(re.findall(r"(?m)^[\w.-]+==[\w.]+", path.read_text()))


def test_runtime_lock_matches_project_and_development_lock():
    """To fix a failure, run the command at the top of runtime.lock."""
    pins = read_pins(tools.ROOT / "runtime.lock")
    project = tomllib.loads((tools.ROOT / "pyproject.toml").read_text())["project"]
    required = {re.match(r"[\w.-]+", each)[0].replace(".", "-") for each in project["dependencies"]}
    assert pins <= read_pins(tools.ROOT / "requirements.lock")
    missing = {name.lower() for name in required} - {pin.partition("==")[0] for pin in pins}
    assert missing == {"mcp", "cryptography"}
    assert "://" not in (tools.ROOT / "runtime.lock").read_text()
