import pytest

from searchrelay.dsh.importer import discover_legacy_config
from searchrelay.types.errors import RelayError
from tests.dsh.importer.helpers import KEYS, SETTINGS, STATE, A, B, C, has_line_with
from tests.support.vendors import make_mock_server


async def get_current_key(admin):
    [engine] = (each for each in (await admin.get_status()).engines if each.id == "anysearch")
    return next(key.number for key in engine.keys if key.current)


async def test_first_search_uses_sousuos_current_key_in_strict_mode(legacy_home, admin):
    legacy_home.write_file(KEYS, f"{A}\n{B}\n{C}\n")
    legacy_home.write_file(STATE, {"index": 1})
    with make_mock_server() as vendors:
        legacy_home.write_sousuo_patch(baseURL=vendors.get_base_url("anysearch"))
        legacy_home.run_import()
        assert admin.get_setting("engines.anysearch.base_url") == vendors.get_base_url("anysearch")
        vendors.set_behavior("anysearch", "auth", key=B)

        with pytest.raises(RelayError) as failure:
            await admin.relay.search("moving over")

        assert failure.value.kind == "auth"
        assert [call.key for call in vendors.calls] == [B]


def test_defaults_and_switches_arrive(legacy_home, admin):
    path = legacy_home.write_file(KEYS, A)
    legacy_home.write_file(SETTINGS, {"maxResults": 12, "zone": "intl", "language": "zh-CN"})
    legacy_home.write_sousuo_patch(
        baseURL="https://api.anysearch.com", advancedTools=True, maxRenderedContentChars=20000
    )

    report = legacy_home.run_import()

    config = admin.get_config()
    search = config.search
    assert (search.count, search.region, search.language) == (12, "intl", "zh-cn")
    assert (config.dsh.advanced_tools, config.dsh.max_chars) == (True, 20000)
    assert config.engines["anysearch"].rotate_on == ("quota",)
    assert config.engines["anysearch"].base_url is None
    assert config.routing.rotate_on == ("quota", "auth", "rate_limit")
    assert (report.not_imported, report.plain_text_keys) == ((), (str(path),))
    assert discover_legacy_config(legacy_home.directory).plugins == ("sousuo",)


def test_automatic_defaults_set_only_strict_mode(legacy_home):
    legacy_home.write_file(SETTINGS, {"maxResults": None, "zone": "auto", "language": ""})

    report = legacy_home.run_import()

    [line] = report.imported
    assert line.startswith('engines.anysearch.rotate_on = ["quota"]')
    assert report.not_imported == ()


@pytest.mark.parametrize(
    "saved",
    [
        f"\ufeff# 一行一把\r\n\r\n  {A}  \r\n{B}",
        f"# 一行一把\n{A}\n{B}\n".encode("gbk"),
        f'"{A}"  # work\r{B},\r',
    ],
    ids=["windows", "gbk comment", "typed loosely"],
)
async def test_key_file_variants_import_identically(legacy_home, admin, saved):
    legacy_home.write_file(KEYS, saved)
    legacy_home.write_file(STATE, '\ufeff{"index": 1}\r\n')

    assert legacy_home.run_import().not_imported == ()
    assert legacy_home.get_keys("anysearch") == [A, B]
    assert await get_current_key(admin) == 2


@pytest.mark.parametrize(("index", "number"), [(0, 2), (2, 2), (3, 3), (3.0, 3), ("3", 3), (4, 2)])
async def test_current_key_index_counts_duplicate_and_invalid_lines(
    legacy_home, admin, index, number
):
    admin.add_keys("anysearch", C)
    legacy_home.write_file(KEYS, f"# mine\n{A}\nnot a key\n\n{A}\n{B}\n")
    legacy_home.write_file(STATE, {"index": index})

    assert has_line_with(legacy_home.run_import().not_imported, "line 3 of", "space")
    assert legacy_home.get_keys("anysearch") == [C, A, B]
    assert await get_current_key(admin) == number


async def test_repeated_import_preserves_current_key(legacy_home, admin):
    legacy_home.write_file(KEYS, f"{A}\n{B}\n{C}\n")
    legacy_home.write_file(STATE, {"index": 1})
    legacy_home.run_import()
    admin.set_current_key("anysearch", 3)

    assert legacy_home.run_import().imported == ()
    assert await get_current_key(admin) == 3


@pytest.mark.parametrize("state", ["elsewhere/state.json", STATE, "named.json"])
async def test_files_kept_elsewhere_are_followed(legacy_home, admin, state):
    keys = legacy_home.write_file("elsewhere/my keys", f"{A}\n{B}\n")
    state = legacy_home.write_file(state, {"index": 1})
    named = {"statePath": str(state)} if state.name == "named.json" else {}
    legacy_home.write_sousuo_patch(keysPath=str(keys), **named)

    report = legacy_home.run_import()

    assert (report.not_imported, report.plain_text_keys) == ((), (str(keys),))
    assert await get_current_key(admin) == 2


@pytest.mark.parametrize(("path", "why"), [(B, "absolute"), (f"~/{B}", "does not exist")])
def test_missing_keys_path_is_reported(legacy_home, path, why):
    legacy_home.write_file(KEYS, A)
    legacy_home.write_sousuo_patch(keysPath=path)

    assert has_line_with(legacy_home.run_import().not_imported, "keysPath", why)
    assert legacy_home.get_keys("anysearch") == [A]


@pytest.mark.parametrize("state", ["{", "[]", '{"index": -1}', '{"index": true}', b"\xff"])
def test_invalid_state_file_skips_only_current_key(legacy_home, state):
    legacy_home.write_file(KEYS, A)
    path = legacy_home.write_file(STATE, state)

    assert has_line_with(legacy_home.run_import().not_imported, str(path))
    assert legacy_home.get_keys("anysearch") == [A]


def test_other_keys_are_not_sent_to_sousuos_address(legacy_home, admin):
    admin.add_keys("anysearch", B)
    legacy_home.write_file(KEYS, A)
    legacy_home.write_sousuo_patch(baseURL="https://gateway.example")

    assert has_line_with(legacy_home.run_import().not_imported, "baseURL", "other AnySearch keys")
    assert admin.get_setting("engines.anysearch.base_url") is None


def test_base_url_that_exposes_keys_is_skipped(legacy_home, admin):
    legacy_home.write_file(KEYS, A)
    legacy_home.write_sousuo_patch(baseURL="http://gateway.example")

    assert has_line_with(legacy_home.run_import().not_imported, "baseURL", "plain HTTP")
    assert (legacy_home.get_keys("anysearch"), admin.get_setting("engines.anysearch.base_url")) == (
        [A],
        None,
    )


async def test_both_plugins_share_one_list_of_keys(legacy_home, admin):
    legacy_home.write_free_patch(anysearchApiKey=f"{A}\n{B}", language="en")
    legacy_home.write_file(KEYS, f"{B}\n{C}\n")
    legacy_home.write_file(STATE, {"index": 0})
    legacy_home.write_file(SETTINGS, {"maxResults": None, "zone": "cn", "language": "ja"})

    report = legacy_home.run_import()

    assert legacy_home.get_keys("anysearch") == [A, B, C]
    assert await get_current_key(admin) == 2
    assert (admin.get_setting("search.language"), admin.get_setting("search.region")) == (
        "en",
        "cn",
    )
    assert has_line_with(report.not_imported, "language in", "settings.json", "differs")
