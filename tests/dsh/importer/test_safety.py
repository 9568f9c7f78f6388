import shutil

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from searchrelay.dsh.importer import discover_legacy_config
from searchrelay.types import limits
from tests.dsh.importer.helpers import KEYS, SETTINGS, WEB, A, B, C, has_line_with

NAMES = [
    *("exaApiKey", "searxngApiKey", "providerOrder", "enableFetch", "fetchSource", "region"),
    *("searchStrategy", "parallelEngines", "language", "freshness", "blockedDomains"),
    *("snippetLength", "keylessJinaFetch", "cacheMinutes", "keysPath", "statePath", "baseURL"),
    *("advancedTools", "maxRenderedContentChars", "maxResults", "zone", B),
]
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=8) | st.just(B),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.just(B), inner),
    max_leaves=3,
)


def test_import_is_idempotent(legacy_home, admin):
    legacy_home.write_free_patch(
        exaApiKey=A, providerOrder=["exa"], cacheMinutes=5, blockedDomains="spam.example"
    )
    legacy_home.write_file(KEYS, B)
    first = legacy_home.run_import()
    config = admin.paths.config.read_bytes()

    second = legacy_home.run_import()

    assert (second.imported, second.not_imported) == ((), ())
    assert second.plain_text_keys == first.plain_text_keys
    assert admin.paths.config.read_bytes() == config
    assert (legacy_home.get_keys("exa"), legacy_home.get_keys("anysearch")) == ([A], [B])


def test_explicit_setting_equal_to_default_is_preserved(legacy_home, admin, home):
    home.mkdir()
    admin.paths.config.write_text("order = []  # mine\n[Fetch]\nEnabled = true\n")
    admin.add_keys("exa", B)
    legacy_home.write_free_patch(
        exaApiKey=f"{A}\n{B}", providerOrder=["jina"], enableFetch=False, region="JP"
    )

    report = legacy_home.run_import()

    config = admin.get_config()
    assert (config.order, config.fetch.enabled, config.search.region) == ((), True, "jp")
    assert has_line_with(report.not_imported, "providerOrder", "order is already set")
    assert has_line_with(report.not_imported, "enableFetch", "fetch.enabled is already set")
    assert legacy_home.get_keys("exa") == [B, A]
    assert "# mine" in admin.paths.config.read_text()


def test_key_that_is_also_in_variable_is_stored(legacy_home, monkeypatch):
    legacy_home.write_free_patch(exaApiKey=A)
    with monkeypatch.context() as shell:
        shell.setenv("EXA_API_KEY", A)
        legacy_home.run_import()

    assert legacy_home.get_keys("exa") == [A]


def test_legacy_file_used_as_keys_file_is_not_modified(legacy_home, admin):
    path = legacy_home.write_file(KEYS, A)
    path.chmod(0o600)
    admin.update_settings({"engines.anysearch.keys_file": str(path)})
    legacy_home.write_free_patch(anysearchApiKey=B)

    assert has_line_with(legacy_home.run_import().not_imported, "unset engines.anysearch.keys_file")


def test_code_is_reported_and_never_run(legacy_home, tmp_path):
    witness = tmp_path / "ran"
    legacy_home.write_file(
        WEB,
        f"""
- id: web-search-free
  config:
    tavilyApiKey: !!js process.env.KEY ?? '{B}'
    braveApiKey: !!python/object/apply:os.mkdir ['{witness}']
    enableFetch: !!js "false"
    exaApiKey: {A}
- id: sousuo
  config: !!js ({{}})
""",
    )

    report = legacy_home.run_import()

    for name in ("tavilyApiKey", "braveApiKey", "enableFetch", "sousuo"):
        assert has_line_with(report.not_imported, name, "does not evaluate")
    assert (
        legacy_home.get_keys("exa"),
        legacy_home.get_keys("tavily"),
        legacy_home.get_keys("brave"),
    ) == ([A], [], [])
    assert not witness.exists()


@pytest.mark.parametrize(
    ("lines", "why"),
    [
        (f"  exaApiKey: '{B}\n", "not valid YAML (line 3"),
        (f"  exaApiKey: {B}: x\n", "not valid YAML (line 2"),
        (f"  exaApiKey: *{B}\n", "not valid YAML (line 2"),
        (f"  exaApiKey: !!int {B}\n", "not valid YAML"),
        (f"  exaApiKey: {B}\n  exaApiKey: {C}\n", "twice (line 3"),
        (f'  exaApiKey: "{B}\\UFFFFFFFF"\n', "not valid YAML"),
        (f"\texaApiKey: {B}\n", "not tabs"),
        (f"  region:\xa0CN\n  exaApiKey: {B}\n", "unusual space"),
        (f"  exaApiKey: {B}\n```\n", "Delete the ```"),
        (f"  exaApiKey: {B}\x00\n", "UTF-8"),
        (f"  exaApiKey: {B}\n  deep: {'[' * 600}", "not valid YAML"),
    ],
    ids=[
        "quote",
        "colon",
        "alias",
        "tag",
        "twice",
        "escape",
        "tab",
        "nbsp",
        "fence",
        "binary",
        "deep",
    ],
)
def test_invalid_file_is_named_without_its_text_and_does_not_affect_others(legacy_home, lines, why):
    broken = legacy_home.write_file("settings.yaml", f"web-search-free:\n{lines}")
    legacy_home.write_free_patch(exaApiKey=A)

    report = legacy_home.run_import()

    assert has_line_with(report.not_imported, str(broken), why)
    assert str(broken) in report.plain_text_keys
    assert legacy_home.get_keys("exa") == [A]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("settings.yaml", f"web-search-free:\n\xa0\xa0exaApiKey: {A}\n"),
        (WEB, f"- id: web-search-free\n  exaApiKey: {A}\n"),
        (WEB, f"# - id: web-search-free\n#   config: {{exaApiKey: {A}}}\n"),
    ],
    ids=["unusual indentation", "no config line", "commented out"],
)
def test_keys_outside_plugin_entry_are_reported(legacy_home, name, content):
    path = legacy_home.write_file(name, content)

    report = legacy_home.run_import()

    assert has_line_with(report.not_imported, str(path), "indentation")
    assert (legacy_home.get_keys("exa"), report.plain_text_keys) == ([], (str(path),))


def test_parsers_warnings_show_no_key(legacy_home, recwarn):
    legacy_home.write_file(
        "settings.yaml", f"web-search-free:\n  exaApiKey: &k {A}\n  jinaApiKey: &k {B}\n"
    )

    legacy_home.run_import()

    assert not [warning for warning in recwarn if A in str(warning.message)]
    assert legacy_home.get_keys("jina") == [B]


def test_recursive_yaml_alias_is_read_once(legacy_home):
    legacy_home.write_file(
        WEB, f"&all [{{id: web-search-free, config: {{exaApiKey: {A}}}}}, {{insert: *all}}]"
    )
    legacy_home.run_import()
    assert legacy_home.get_keys("exa") == [A]


def test_huge_file_or_directory_does_not_affect_other_files(legacy_home):
    legacy_home.write_file("settings.yaml", "#" * (limits.CONFIG_BYTES + 1))
    (legacy_home.directory / KEYS).mkdir(parents=True)
    legacy_home.write_free_patch(exaApiKey=A)

    report = legacy_home.run_import()

    assert has_line_with(report.not_imported, "settings.yaml is larger than")
    assert has_line_with(report.not_imported, "keys is not a regular file")
    assert legacy_home.get_keys("exa") == [A]


def test_one_invalid_key_does_not_affect_others(legacy_home):
    legacy_home.write_free_patch(exaApiKey=f"{A}\nBearer {B}\n{C}", jinaApiKey=[A, 12345, B])

    report = legacy_home.run_import()

    assert (legacy_home.get_keys("exa"), legacy_home.get_keys("jina")) == ([A, C], [A, B])
    assert has_line_with(report.not_imported, "line 2 of exaApiKey", "space")
    assert has_line_with(report.not_imported, "jinaApiKey", "Quote")


def test_keys_past_key_files_limit_are_counted(legacy_home):
    keys = [f"{A}-{number}".ljust(3999, "x") for number in range(6)]
    legacy_home.write_free_patch(exaApiKey="\n".join(keys))

    assert has_line_with(legacy_home.run_import().not_imported, "2 exa keys", "16 KiB")
    assert legacy_home.get_keys("exa") == keys[:4]


def test_backups_that_hold_key_are_listed(legacy_home):
    path = legacy_home.write_free_patch(exaApiKey=A)
    backup = legacy_home.write_file(f"{WEB}.bak", path.read_bytes())
    legacy_home.write_file(f"{WEB}.older", "[]")

    assert legacy_home.run_import().plain_text_keys == (str(path), str(backup))


@settings(max_examples=40)
@given(config=st.dictionaries(st.sampled_from(NAMES), VALUES, min_size=3, max_size=8))
def test_no_value_drops_key_leaks_one_or_invalidates_config(legacy_home, admin, home, config):
    admin.clear_everything()
    shutil.rmtree(legacy_home.directory, ignore_errors=True)
    legacy_home.write_free_patch(tavilyApiKey=A, **config)
    legacy_home.write_sousuo_patch("cordis.patch.yml", **config)
    legacy_home.write_file(SETTINGS, config)

    legacy_home.run_import()

    assert admin.list_config_errors() == ()
    assert legacy_home.get_keys("tavily") == [A]
    assert legacy_home.run_import().imported == ()


def test_missing_dsh_directory_imports_nothing(tmp_path):
    found = discover_legacy_config(tmp_path / "absent")
    assert not found
    assert found.errors == []
