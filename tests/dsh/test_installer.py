"""`searchrelay dsh` and the doctor, on profiles alone: there is no dsh or pnpm on PATH."""

import errno
import io
import json
import os
import shutil
import stat
import sys
from pathlib import Path

import pytest

from searchrelay.cli import output
from searchrelay.cli.root import run_command_line
from searchrelay.dsh.install import check_profiles, launch
from searchrelay.settings import AppPaths
from tests.dsh.helpers import make_key, snapshot_directory

OVERRIDE = "- id: web\n  config: {searchProvider: deepseek-official, fetchProvider: http}\n"
probe_launch = launch.probe_launch


@pytest.fixture
def dsh(dsh_home, capsys, monkeypatch):
    """Runs a `dsh` command to the given status, and returns its JSON."""
    # Starting the child is slow, so only the tests of the probe do it.
    monkeypatch.setattr(launch, "probe_launch", lambda _: None)

    def command(*arguments, status=0):
        capsys.readouterr()
        assert run_command_line(["dsh", *arguments, "--json"]) == status, capsys.readouterr()
        return json.loads(capsys.readouterr().out)

    return command


def read_manifest(dsh_home, profile="web"):
    return json.loads((dsh_home / "profiles" / profile / "package.json").read_bytes())


def edit_bundle_list(dsh_home, change):
    edited = read_manifest(dsh_home)
    edited["dsh"]["profile"]["bundles"] = change(edited["dsh"]["profile"]["bundles"])
    (dsh_home / "profiles/web/package.json").write_text(json.dumps(edited))


def read_launch(dsh_home):
    return json.loads((dsh_home / "plugins/searchrelay/launch.json").read_bytes())


def list_failed_checks():
    return [finding for finding in check_profiles(AppPaths.from_home()) if not finding.ok]


def test_install_updates_default_profiles_and_uninstall_restores_them(dsh, dsh_home, home):
    shutil.copytree(dsh_home / "profiles/web", dsh_home / "profiles/experiment")
    before = snapshot_directory(dsh_home)

    report = dsh("install")

    assert (report["profiles"], report["restart"]) == (["desktop", "web"], True)
    assert read_manifest(dsh_home, "desktop")["dsh"]["profile"]["bundles"][-1] == "searchrelay"
    assert read_manifest(dsh_home, "experiment")["dependencies"] == {}
    assert read_launch(dsh_home)["command"][0] == sys.executable
    assert read_launch(dsh_home)["variables"] == {"SEARCHRELAY_HOME": str(home)}

    dsh("install", "--profile", "experiment")
    assert dsh("install")["profiles"] == ["desktop", "experiment", "web"]
    dsh("uninstall", "--profile", "web")
    assert (dsh_home / "plugins/searchrelay").exists()
    dsh("uninstall")
    after = snapshot_directory(dsh_home)
    assert {name: after[name] for name in before} == before
    assert not [name for name in after if "searchrelay" in name]
    assert dsh("uninstall")["restart"] is False


@pytest.mark.skipif(sys.platform != "linux", reason="the variable means nothing elsewhere")
def test_xdg_variables_are_recorded_for_desktop_app(dsh, dsh_home, monkeypatch, tmp_path):
    monkeypatch.delenv("SEARCHRELAY_HOME")
    xdg_variables = {
        f"XDG_{kind}_HOME": str(tmp_path / kind) for kind in ("CONFIG", "STATE", "CACHE")
    }
    for name, value in xdg_variables.items():
        monkeypatch.setenv(name, value)
    dsh("install")
    assert read_launch(dsh_home)["variables"] == xdg_variables


def test_text_output_lists_changes_and_restart_hint(dsh, capsys):
    assert run_command_line(["dsh", "install", "--profile", "web"]) == 0
    printed = capsys.readouterr()
    assert "in profile web." in printed.out
    assert "Restart dsh" in printed.err
    assert run_command_line(["dsh", "install", "--profile", "web"]) == 0
    assert capsys.readouterr() == ("Already installed in web.\n", "")


@pytest.mark.parametrize(
    ("arguments", "hint"),
    [
        (("install", "--profile", "sdk"), "Start dsh once"),
        (("install", "--profile", "../web"), "takes a name"),
        (("install", "--profile", ""), "takes a name"),
        (("uninstall", "--profile", "wbe"), "no profile wbe"),
        (("import", "--profile", "desktpo"), 'Did you mean "desktop"'),
    ],
)
def test_missing_profile_is_rejected(dsh, dsh_home, arguments, hint):
    before = snapshot_directory(dsh_home)
    assert hint in dsh(*arguments, status=2)["error"]["message"]
    assert snapshot_directory(dsh_home) == before


def test_missing_desktop_profile_has_hint(dsh, dsh_home):
    shutil.rmtree(dsh_home / "profiles/desktop")
    response = dsh("install", "--profile", "desktop", status=2)
    assert "Open the desktop app once" in response["error"]["message"]


@pytest.mark.parametrize("upgrade", [False, True], ids=["first install", "upgrade"])
@pytest.mark.parametrize(
    ("name", "damage"),
    [("package.json", "{"), ("package.json", '{"dsh": []}'), ("cordis.patch.yml", "- [")],
)
def test_error_in_last_profile_rolls_back_all_profiles(dsh, dsh_home, name, damage, upgrade):
    if upgrade:
        dsh("install")
        for script in dsh_home.rglob("index.js"):
            script.write_text("// an older release")
    (dsh_home / "profiles/desktop/cordis.patch.yml").write_text(OVERRIDE)
    (dsh_home / "profiles/web" / name).write_text(damage)
    before = snapshot_directory(dsh_home)

    message = dsh("install", status=2)["error"]["message"]

    assert str(Path("web", name)) in message
    assert "Nothing was changed" in message
    assert snapshot_directory(dsh_home) == before


@pytest.mark.parametrize(
    "injected_error", [PermissionError(13, "In use"), KeyboardInterrupt()], ids=repr
)
def test_error_at_any_step_rolls_back(dsh, dsh_home, monkeypatch, injected_error):
    dsh("install", "--profile", "web")
    for script in dsh_home.rglob("index.js"):
        script.write_text("// an older release")
    (dsh_home / "cordis.patch.yml").write_text(OVERRIDE)
    before, remaining_steps, failed_runs = snapshot_directory(dsh_home), 0, 0

    def inject_failure(move):
        def step(*paths):
            nonlocal remaining_steps
            remaining_steps -= 1
            if remaining_steps == -1:
                raise injected_error
            return move(*paths)

        return step

    def try_install():
        try:
            return run_command_line(["dsh", "install"]) == 0
        except KeyboardInterrupt:
            return False

    monkeypatch.setattr(Path, "replace", inject_failure(Path.replace))
    while not try_install():
        assert snapshot_directory(dsh_home) == before
        remaining_steps = failed_runs = failed_runs + 1
    assert failed_runs >= 8


def test_disk_full_error_at_any_write_rolls_back(dsh, dsh_home, monkeypatch, capsys):
    for profile in (dsh_home / "profiles").iterdir():
        (profile / "cordis.patch.yml").write_text(OVERRIDE)
    before, max_files = snapshot_directory(dsh_home), 4

    def limit_file_count(write):
        def step(*arguments):
            write(*arguments)
            if sum(len(files) for _, _, files in os.walk(dsh_home)) > max_files:
                raise OSError(errno.ENOSPC, "No space left on device")

        return step

    monkeypatch.setattr(Path, "write_bytes", limit_file_count(Path.write_bytes))
    monkeypatch.setattr(os, "fsync", limit_file_count(os.fsync))
    while run_command_line(["dsh", "install", "--json"]):
        message = json.loads(capsys.readouterr().out)["error"]["message"]
        assert str(dsh_home) in message
        assert message.endswith("Nothing was changed.")
        assert snapshot_directory(dsh_home) == before
        max_files += 1
    assert max_files > 50


def test_failed_rollback_keeps_backup_and_listed_bundle(dsh, dsh_home, monkeypatch):
    patch, fsync = dsh_home / "profiles/desktop/cordis.patch.yml", os.fsync
    patch.write_text(OVERRIDE)

    def fail_after_edit(file):
        if patch.read_text() != OVERRIDE:
            raise OSError(errno.EIO, "Input/output error")
        fsync(file)

    with monkeypatch.context() as inject_failure:
        inject_failure.setattr(os, "fsync", fail_after_edit)
        assert "Some changes remain" in dsh("install", status=2)["error"]["message"]

    assert patch.with_name("cordis.patch.yml.before-searchrelay").read_text() == OVERRIDE
    assert "searchrelay" in read_manifest(dsh_home, "desktop")["dependencies"]
    assert (patch.parent / "node_modules/searchrelay/index.js").exists()
    dsh("install")
    assert list_failed_checks() == []


def test_interpreter_that_fails_probe_is_not_recorded(dsh, dsh_home, monkeypatch):
    monkeypatch.setattr(launch, "probe_launch", probe_launch)
    monkeypatch.setattr(sys, "executable", str(dsh_home / "gone"))
    before = snapshot_directory(dsh_home)
    assert "could not start" in dsh("install", status=2)["error"]["message"]
    assert snapshot_directory(dsh_home) == before


def test_user_owned_directory_is_never_replaced_or_removed(dsh, dsh_home):
    clone = dsh_home / "plugins/searchrelay"
    clone.mkdir(parents=True)
    (clone / "pyproject.toml").write_text("mine")
    assert "contains user-owned files" in dsh("install", status=2)["error"]["message"]
    dsh("uninstall")
    assert (clone / "pyproject.toml").read_text() == "mine"


# The first path matches sousuo's key file location.
@pytest.mark.parametrize("name", ["keys", "locale/fr.json"])
def test_upgrade_and_uninstall_preserve_user_files_in_staging_directory(dsh, dsh_home, name):
    dsh("install")
    staged = dsh_home / "plugins/searchrelay"
    (staged / ".DS_Store").touch()
    (staged / "index.js").write_text("// an older release")
    assert dsh("install")["restart"]

    (staged / name).write_text("mine")
    (staged / "index.js").write_text("// an older release")
    assert f"contains user-owned files ({name})" in dsh("install", status=2)["error"]["message"]
    dsh("uninstall")
    assert (staged / name).read_text() == "mine"


def test_symlinked_bundle_is_replaced_and_target_is_preserved(dsh, dsh_home, tmp_path):
    (tmp_path / "checkout").mkdir()
    (tmp_path / "checkout/index.js").write_text("mine")
    link = dsh_home / "profiles/web/node_modules/searchrelay"
    link.parent.mkdir()
    link.symlink_to(tmp_path / "checkout")
    dsh("install")
    assert not link.is_symlink()
    assert (tmp_path / "checkout/index.js").read_text() == "mine"


@pytest.mark.parametrize(
    ("environment", "tag", "hint"),
    [
        ("cache/uv/archive-v0/Ab3", None, "uv tool install"),
        ("cache/uv/environments-v2/1f/9a", None, "uv tool install"),
        ("cache/uv/builds-v0/.tmpX", None, "uv tool install"),
        (
            "cache/pipx/0a1b",
            "# This file is a cache directory tag created by pipx.",
            "pipx install",
        ),
        ("share/uv/tools/searchrelay", None, None),
        ("share/pipx/venvs/searchrelay", None, None),
        (".cache/pypoetry/virtualenvs/app", "# some other program's tag", None),
    ],
)
def test_only_uvx_and_pipx_cache_interpreters_are_rejected(
    dsh, monkeypatch, tmp_path, environment, tag, hint
):
    prefix = tmp_path / environment
    prefix.mkdir(parents=True)
    if tag:
        (prefix.parent / "CACHEDIR.TAG").write_text(tag)
    monkeypatch.setattr(sys, "prefix", str(prefix))
    if hint:
        assert hint in dsh("install", status=2)["error"]["message"]
    else:
        assert dsh("install")["restart"]


def test_edited_file_keeps_its_mode_and_each_backup_is_private(dsh, dsh_home):
    patch = dsh_home / "profiles/web/cordis.patch.yml"
    originals = [f"\ufeff# {n}\n{OVERRIDE}".replace("\n", "\r\n").encode() for n in "12"]
    for original in originals:
        patch.write_bytes(original)
        patch.chmod(0o640)
        assert any(str(patch) in change for change in dsh("install")["changes"])

    backups = sorted(patch.parent.glob("cordis.patch.yml.*"))
    assert [backup.read_bytes() for backup in backups] == originals
    assert patch.read_bytes() == "\ufeff# 2\r\n[]\r\n".encode()
    if os.name != "nt":
        assert [stat.S_IMODE(p.stat().st_mode) for p in (patch, *backups)] == [0o640, 0o600, 0o600]


def test_custom_fetch_provider_is_preserved_until_uninstall(dsh, dsh_home):
    patch = dsh_home / "profiles/web/cordis.patch.yml"
    patch.write_text(choice := OVERRIDE.replace("deepseek-official", "searchrelay"))
    dsh("install")
    assert patch.read_text() == choice
    assert list_failed_checks() == []
    dsh("uninstall")
    assert patch.read_text() == "[]\n"


def test_uninstall_deletes_keys_only_with_purge(dsh, settings):
    settings.store_keys("tavily")
    dsh("install")
    assert dsh("uninstall")["purged"] is None
    assert settings.read_keys("tavily")
    assert dsh("uninstall", "--purge")["purged"]["removed"]
    assert not settings.read_keys("tavily")
    assert not (settings.home / "config.toml").exists()


def test_keys_in_variables_are_copied_only_on_request(dsh, settings, monkeypatch):
    monkeypatch.setenv("TAVILY_API_KEY", f"{make_key('tavily')},{make_key('second')}")
    monkeypatch.setenv("DEEPSEEK_API_KEY", make_key("model"))

    (notice,) = dsh("install")["notices"]
    assert "TAVILY_API_KEY. `searchrelay dsh install --copy-keys`" in notice
    assert dsh("install", "--no-copy-keys")["notices"] == []
    assert not settings.read_keys("tavily")

    report = dsh("install", "--copy-keys")
    assert report["copied_keys"] == ["TAVILY_API_KEY"]
    assert "made-up" not in json.dumps(report)
    assert settings.read_keys("tavily") == [make_key("tavily"), make_key("second")]
    assert not settings.read_keys("deepseek")
    assert dsh("install")["notices"] == []


def test_terminal_prompts_for_import_and_key_copy(dsh, dsh_home, settings, monkeypatch, capsys):
    (dsh_home / "plugins/sousuo").mkdir(parents=True)
    (dsh_home / "plugins/sousuo/keys").write_text(make_key("anysearch"))
    monkeypatch.setenv("TAVILY_API_KEY", make_key("tavily"))
    monkeypatch.setattr(output, "is_interactive", lambda: True)
    monkeypatch.setattr(sys, "stdin", io.StringIO("y\nn\n"))

    assert run_command_line(["dsh", "install"]) == 0

    assert settings.read_keys("anysearch") == [make_key("anysearch")]
    assert not settings.read_keys("tavily")
    assert "made-up" not in "".join(capsys.readouterr())


def test_completed_import_is_not_offered_again(dsh, dsh_home):
    (dsh_home / "plugins/sousuo").mkdir(parents=True)
    (dsh_home / "plugins/sousuo/keys").write_text(make_key("anysearch"))
    assert "`searchrelay dsh import`" in dsh("install")["notices"][0]
    dsh("import")
    assert dsh("install")["notices"] == []
    assert dsh("install", "--import")["imported"]["plain_text_keys"]


def test_install_succeeds_with_invalid_settings(dsh, settings):
    settings.write_config("[search")
    report = dsh("install")
    assert report["restart"]
    assert "config.toml" in report["notices"][0]


def test_missing_dsh_or_plugin_is_not_error(dsh_home):
    assert [finding.ok for finding in check_profiles(AppPaths.from_home())] == [True, True]
    shutil.rmtree(dsh_home)
    assert [finding.ok for finding in check_profiles(AppPaths.from_home())] == [True]


def _make_writer(name, text):
    return lambda home: (home / name).write_text(text)


def _move_python(home):
    path = home / PLUGIN / "launch.json"
    path.write_text(json.dumps(json.loads(path.read_bytes()) | {"command": ["/gone/python"]}))


PLUGIN = "profiles/web/node_modules/searchrelay"
DAMAGE = {
    "Search goes to deepseek-official": _make_writer("cordis.patch.yml", OVERRIDE),
    "disables the plugin's component": _make_writer(
        "cordis.patch.yml", "- {id: searchrelay, disabled: true}"
    ),
    "is disabled": lambda home: edit_bundle_list(home, lambda names: names[:-1]),
    "missing or damaged": lambda home: shutil.rmtree(home / PLUGIN),
    "not those of this version": _make_writer(f"{PLUGIN}/client.js", ""),
    "`dsh plugin` will fail": lambda home: shutil.rmtree(home / "plugins"),
    "does not start searchrelay": _move_python,
}


@pytest.mark.parametrize("detail", DAMAGE)
def test_doctor_reports_each_error_with_working_hint(dsh, dsh_home, detail):
    dsh("install", "--profile", "web")
    DAMAGE[detail](dsh_home)

    (finding,) = [finding for finding in list_failed_checks() if detail in finding.detail]
    assert "`searchrelay dsh install --profile web`" in finding.hint

    dsh("install", "--profile", "web")
    assert list_failed_checks() == []


def test_doctor_reports_config_directory_mismatch(dsh, home, tmp_path):
    dsh("install", "--profile", "web")
    (finding,) = [
        each for each in check_profiles(AppPaths.from_home(tmp_path / "other")) if not each.ok
    ]
    assert str(home) in finding.detail


def test_previous_config_directory_is_reported(dsh, home, monkeypatch):
    assert "now uses" not in "".join(dsh("install")["changes"])
    monkeypatch.setenv("SEARCHRELAY_HOME", str(other := home.with_name("other")))
    assert dsh("install", "--profile", "web")["changes"][-1].endswith(
        f"in {other}, not those in {home}."
    )
    remaining = [
        message for message in dsh("uninstall", "--purge")["changes"] if "which are kept" in message
    ]
    assert remaining == [f"It used the keys and settings in {home}, which are kept."]


def test_doctor_reports_keys_only_in_variables(dsh, monkeypatch):
    def report():
        return " ".join(finding.detail for finding in check_profiles(AppPaths.from_home()))

    monkeypatch.setenv("TAVILY_API_KEY", make_key("tavily"))
    assert "TAVILY_API_KEY" not in report()
    dsh("install")
    assert "TAVILY_API_KEY. `searchrelay dsh install --copy-keys`" in report()
    dsh("install", "--copy-keys")
    assert "TAVILY_API_KEY" not in report()


def test_doctor_reports_unreadable_profile_and_continues(dsh, dsh_home):
    (dsh_home / "profiles/desktop/cordis.patch.yml").write_text("- id: a\n key: secret-key\n")
    broken, valid = check_profiles(AppPaths.from_home())
    assert (broken.ok, valid.ok) == (False, True)
    assert "line 2" in broken.detail
    assert "secret" not in broken.detail
