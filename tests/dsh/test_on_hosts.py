"""Installing, disabling and uninstalling the plugin on the real hosts."""

import json
import re
import tarfile
from contextlib import suppress
from urllib.error import HTTPError

import pytest

from searchrelay.types.version import VERSION
from tests.dsh.helpers import has_exited, make_search_call, snapshot_directory, wait_until
from tests.dsh.hosts import NEWEST, DshHost
from tests.dsh.node_host import find_children

VIEW = {"action": "view"}


@pytest.fixture
def pnpm_host(version, tmp_path):
    return DshHost(version, tmp_path, pnpm=True)


def detect_search_provider(host):
    model = host.run_turn(make_search_call("tides"))
    if model.official_searches:
        return "dsh"
    return "searchrelay" if "Sources:" in model.results[0] else model.results[0]


def run_dsh_command(host, *arguments):
    done = host.run_searchrelay("dsh", *arguments, "--json")
    assert done.returncode == 0, done.stdout + done.stderr
    return json.loads(done.stdout)


def list_failed_checks(host):
    host.run_searchrelay("config", "set", "fetch.browser", "off")
    report = json.loads(host.run_searchrelay("doctor", "--json").stdout)
    findings = [finding for finding in report["findings"] if finding["check"] == "dsh headless"]
    assert findings
    return [finding["detail"] for finding in findings if not finding["ok"]]


def try_get_view(web):
    try:
        return web.call_card_rpc(VIEW)
    except HTTPError as error:
        error.close()
        return None


def write_until(path, text, condition):
    """The host misses a save made before it watches the file, or right after another save."""

    def save_and_wait():
        path.write_text(text)
        with suppress(AssertionError):
            return wait_until(condition, timeout=6)

    return wait_until(save_and_wait)


def make_other_bundle(directory, name, patch="[]"):
    (directory / name).mkdir()
    manifest = {"name": name, "version": "1.0.0", "dsh": {"bundle": {"patch": "./patch.yml"}}}
    (directory / name / "package.json").write_text(json.dumps(manifest))
    (directory / name / "patch.yml").write_text(patch)
    return f"file:{directory / name}"


def simulate_older_release(host):
    """Simulates an earlier release, with a file that the next one drops."""
    for copy in (
        host.home / "plugins/searchrelay",
        host.get_profile_directory() / "node_modules/searchrelay",
    ):
        (copy / "index.js").unlink()
        (copy / "index.js").write_text("export function apply() {}")
        (copy / "dropped.js").write_text("")
        manifest = json.loads((copy / "package.json").read_bytes())
        manifest["files"].append("dropped.js")
        (copy / "package.json").unlink()
        (copy / "package.json").write_text(json.dumps(manifest))


def test_install_repeat_upgrade_and_uninstall_without_pnpm(host, settings):
    settings.store_keys("tavily")
    host.run_dsh("--profile", "headless", "--dump-default-config")
    manifest = (host.get_profile_directory() / "package.json").read_bytes()

    assert run_dsh_command(host, "install")["profiles"] == ["headless"]
    assert detect_search_provider(host) == "searchrelay"

    before = snapshot_directory(host.get_profile_directory())
    assert run_dsh_command(host, "install")["changes"] == []
    assert snapshot_directory(host.get_profile_directory()) == before

    simulate_older_release(host)
    assert (
        f"Updated searchrelay {VERSION} in profile headless."
        in run_dsh_command(host, "install")["changes"]
    )
    assert snapshot_directory(host.get_profile_directory()) == before

    assert run_dsh_command(host, "uninstall")["restart"]
    assert detect_search_provider(host) == "dsh"
    assert (host.get_profile_directory() / "package.json").read_bytes() == manifest
    assert settings.read_keys("tavily")


def test_install_upgrade_and_uninstall_with_pnpm(pnpm_host, settings, tmp_path):
    host = pnpm_host
    settings.store_keys("tavily")
    host.install_plugin()
    rival = "[{id: web, config: {searchProvider: rival, fetchProvider: http}}]"
    host.run_dsh(
        "plugin", "--profile", "headless", "add", make_other_bundle(tmp_path, "rival", rival)
    )
    assert "Search goes to rival" in list_failed_checks(host)[0]

    simulate_older_release(host)
    host.install_plugin()
    assert run_dsh_command(host, "install")["changes"] == []
    host.run_dsh("plugin", "--profile", "headless", "install")
    assert detect_search_provider(host) == "searchrelay"

    run_dsh_command(host, "uninstall")
    host.run_dsh("plugin", "--profile", "headless", "add", make_other_bundle(tmp_path, "later"))
    host.run_dsh("plugin", "--profile", "headless", "remove", "rival")
    assert detect_search_provider(host) == "dsh"


@pytest.mark.parametrize("version", [NEWEST])
def test_plugin_command_adds_and_removes_staged_bundle(pnpm_host, settings):
    host = pnpm_host
    settings.store_keys("tavily")
    host.install_plugin()

    host.run_dsh("plugin", "--profile", "headless", "remove", "searchrelay")
    assert detect_search_provider(host) == "dsh"
    assert list_failed_checks(host) == []

    host.run_dsh(
        "plugin", "--profile", "headless", "add", f"file:{host.home / 'plugins/searchrelay'}"
    )
    assert detect_search_provider(host) == "searchrelay"

    host.run_dsh("plugin", "--profile", "headless", "remove", "searchrelay")
    assert "searchrelay" not in host.run_dsh("--profile", "headless", "--dump-config")


def test_packed_bundle_contains_no_keys_or_state(settings, tmp_path):
    host = DshHost(NEWEST, tmp_path, pnpm=True)
    settings.store_keys("tavily")
    host.install_plugin()
    host.run_turn(make_search_call("leaves a ledger, a cache and a log behind"))

    staged = host.home / "plugins" / "searchrelay"
    pack = ("--dir", staged, "pack", "--pack-destination", tmp_path)
    host.run_dsh("plugin", "--profile", "headless", *pack)

    with tarfile.open(tmp_path / f"searchrelay-{VERSION}.tgz") as packed:
        files = {each.name[len("package/") :]: packed.extractfile(each).read() for each in packed}
    assert {name for name in files if not re.fullmatch(r"host/[\w-]+\.js(on)?", name)} == {
        "package.json",
        "cordis.patch.yml",
        "index.js",
        "client.js",
        "launch.json",
        "icon.svg",
        "locale/en.json",
        "locale/zh.json",
    }
    assert files.keys() == {name for name, content in snapshot_directory(staged).items() if content}
    assert not any(
        settings.read_keys("tavily")[0].encode() in content for content in files.values()
    )
    assert not [field for field in json.loads(files["package.json"]) if "ependencies" in field]


def test_overriding_entry_is_reported_and_removed(host, settings):
    settings.store_keys("tavily")
    host.install_plugin()
    kept = "\ufeff# 我的设置\r\n- id: tool-todo\r\n  disabled: !!js 1 > 0\r\n"
    entry = "- id: web\r\n  config:\r\n    searchProvider: sousuo\r\n    fetchProvider: http\r\n"
    patch = host.get_profile_directory() / "cordis.patch.yml"
    patch.write_bytes((kept + entry).encode())
    (host.home / "cordis.patch.yml").write_text("- id: web\n  config: {searchProvider: sousuo}\n")

    assert '"sousuo" is not registered' in detect_search_provider(host)
    assert "Search goes to sousuo and fetch to no provider" in list_failed_checks(host)[0]

    host.install_plugin()
    model = host.run_turn(make_search_call("tides"))
    assert "Sources:" in model.results[0]
    assert "todo_write" not in model.tools
    assert patch.read_bytes() == kept.encode()
    assert list_failed_checks(host) == []


@pytest.mark.parametrize("version", [NEWEST])
def test_install_preserves_disabled_web_tools(host):
    host.run_dsh("--profile", "headless", "--dump-default-config")
    (host.get_profile_directory() / "cordis.patch.yml").write_text(
        "- id: tool-web\n  disabled: true\n"
    )
    host.install_plugin()

    assert not {"web_search", "web_fetch"} & host.run_turn().tools.keys()


@pytest.mark.parametrize("version", [NEWEST])
def test_keys_imported_from_each_plugin_serve_next_search(host, vendors):
    host.run_dsh("--profile", "headless", "--dump-default-config")
    (host.get_profile_directory() / "cordis.patch.yml").write_text(
        "- id: web\n  config: {searchProvider: sousuo, fetchProvider: http}\n"
        "- id: web-search-free\n"
        "  config: {tavilyApiKey: old-tavily-key, providerOrder: [tavily, anysearch]}\n"
    )
    sousuo = host.home / "plugins" / "sousuo"
    sousuo.mkdir(parents=True)
    (sousuo / "keys").write_text("# mine\nold-first-key\nold-second-key\n")
    (sousuo / "state.json").write_text('{"index": 1}')
    vendors.set_behavior("tavily", "quota")

    assert "searchrelay dsh import" in run_dsh_command(host, "install")["notices"][0]
    report = run_dsh_command(host, "import")

    assert detect_search_provider(host) == "searchrelay"
    assert [call.key for call in vendors.calls] == ["old-tavily-key", "old-second-key"]
    assert str(sousuo / "keys") in report["plain_text_keys"]
    assert any(path.endswith(".before-searchrelay") for path in report["plain_text_keys"])
    assert "-key" not in json.dumps(report)


def test_component_can_be_disabled_and_enabled_at_runtime(host, settings):
    host.install_plugin("web")
    patch = host.get_profile_directory("web") / "cordis.patch.yml"

    with host.serve_web() as web:
        first = web.call_card_rpc(VIEW)
        assert first["host"]["routed"] == {"search": True, "fetch": True}
        (child,) = find_children(web.process.pid)

        write_until(patch, "- id: searchrelay\n  disabled: true\n", lambda: has_exited(child))
        assert "result" in write_until(patch, "[]\n", lambda: try_get_view(web))
        (successor,) = find_children(web.process.pid)

    assert "could not" not in settings.log
    wait_until(lambda: has_exited(successor))


def test_bundle_can_be_disabled_and_enabled_from_plugins_page(settings, tmp_path):
    host = DshHost(NEWEST, tmp_path)
    host.install_plugin("web")

    with host.serve_web() as web:
        for _ in range(2):
            assert web.call_card_rpc(VIEW)["host"]["routed"] == {"search": True, "fetch": True}
            (child,) = find_children(web.process.pid)
            web.call_remote("pluginManager/setBundleEnabled", name="searchrelay", enabled=False)
            wait_until(lambda child=child: has_exited(child))
            web.call_remote("pluginManager/setBundleEnabled", name="searchrelay", enabled=True)
        assert "result" in web.call_card_rpc(VIEW)

    assert "could not" not in settings.log
