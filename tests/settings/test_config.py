"""Reading config.toml."""

import shutil
from pathlib import Path

import msgspec
import pytest
import tomlkit
from hypothesis import given
from hypothesis import strategies as st

from searchrelay.engines import ENGINES
from searchrelay.settings import AppPaths, schema
from searchrelay.types.config import Config
from searchrelay.types.errors import RelayError
from tests.settings.helpers import KEY, get_error_message, get_secrets, load_settings, write_file

FROZEN = Path(__file__).parent / "frozen"


def test_no_files_give_defaults_and_none_is_created(home):
    loaded = load_settings(home)
    assert loaded.config == Config()
    assert {each.id for each in loaded.instances} == set(ENGINES)
    assert not any(each.in_use for each in loaded.instances)
    assert not home.exists()


def test_release_0_1_files_load(home):
    shutil.copytree(FROZEN, home)
    (home / "keys/tavily").chmod(0o600)
    loaded = load_settings(home)

    written = tomlkit.parse((FROZEN / "config.toml").read_text()).unwrap()
    written["search"]["language"] = "zh-cn"
    read = msgspec.json.decode(msgspec.json.encode(loaded.config))
    assert read["order"] == written.pop("order")
    for name, table in written.pop("engines").items():
        assert {field: read["engines"][name][field] for field in table} == table
    for name, table in written.items():
        assert {field: read[name][field] for field in table} == table

    assert get_secrets(home) == get_secrets(home, "office") == ["sample-key-one", "sample-key-two"]
    # Ledgers name keys by this digest.
    assert loaded.get_instance("tavily").keys[0].digest == "97b20282c25eeeb3b38e3922c59a5c42"


CLEAN = """order = ["exa", "tavily"]
[search]
count = 5
sites = ["a.example", "b.example"]
[routing]
strategy = "race"
[engines.tavily]
enabled = false
base_url = "https://t.example"
"""


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff" + CLEAN,
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", "  \n\n\t"),
        CLEAN.replace("tavily", "Tavily").replace("search", "SEARCH").replace("race", " Race"),
        CLEAN.replace("5", '"5"').replace("false", '"No"'),
        CLEAN.replace("5", "5.0"),
        CLEAN.replace("5", '"5.0"'),
        CLEAN.replace(" = ", "\xa0=\u3000"),
        CLEAN.replace('["a.example", "b.example"]', '"https://A.example/, b.example"'),
        CLEAN.replace('"tavily"]', '"tavily", "exa", ""]'),
        CLEAN.replace("t.example", "t.example/"),
        CLEAN.replace("count", 'region = ""\ncount'),
    ],
)
def test_config_file_variants_parse_identically(home, saved):
    write_file(home / "config.toml", CLEAN)
    clean = load_settings(home).config
    assert (clean.search.count, clean.routing.strategy) == (5, "race")
    write_file(home / "config.toml", saved)
    assert load_settings(home).config == clean


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("[serach]\ncount = 1", 'no setting "serach". Did you mean "search"?'),
        ("[search]\ncuont = 1", 'Did you mean "search.count"?'),
        ("count = 1", 'Did you mean "search.count"?'),
        ('[search]\norder = ["exa"]', 'Did you mean "order"?'),
        ("[tavily]\nenabled = true", 'Did you mean "engines.tavily"?'),
        ("[engines.exa]\ndaily-limit = 1", 'Did you mean "engines.exa.daily_limit"?'),
        ("[engines.tavly]\nenabled = true", 'no engine "tavly". Did you mean "tavily"?'),
        ('order = ["barve"]', 'Did you mean "brave"?'),
        ('[engines.work]\ntype = "firecrwl"', 'Did you mean "firecrawl"?'),
        ('[engines.exa]\ntype = "brave"', "built in"),
        ('search = "exa"', "is a table"),
        ("[engines]\nexa = true", 'such as "engines.exa.type"'),
        ("[search]\ncount = 0", "search.count must be an integer from 1 to 50"),
        ("[search]\ncount = true", "an integer"),
        ("[search]\ntimeout = nan", "search.timeout must be a number, above 0"),
        ("[search]\ncount = 1\nCount = 2", "set twice"),
        ('[routing]\nstrategy = "hege"', 'Did you mean "hedge"?'),
        ('[routing]\nrotate_on = ["429"]', 'a list, each one of "'),
        ('[search]\nregion = "germany"', "two-letter"),
        ('[fetch]\nallow_private = ["10.0.0.0/99"]', "fetch.allow_private is not valid"),
        ('[engines.exa]\nbase_url = "exa.example"', "absolute URL"),
        ('[engines.exa]\nbase_url = "https://exa.example:port"', "absolute URL"),
        ('[engines.exa]\nkeys_file = "C:\\Users\\me\\exa"', "single quotes"),
        ('[engines.exa]\nkeys_file = "C:\\tools\\new"', "single quotes"),
        ("[routing]\nstrategy = race", "Put text in quotes"),
        ("[routing]\nstrategy = “race”", "ASCII quotes"),
        ("\n[fetch]\nlocal = False", "line 3, column 9). Write true and false in lower case"),
        (f"```toml\n{CLEAN}```", "Delete the ``` lines"),
        pytest.param("".join(f"k{n}=1\n" for n in range(20_000)), "lists 47 more", id="many"),
        (CLEAN.encode("utf-16"), "Save the file as UTF-8"),
        ("\n# 中文\n".encode("gbk"), "line 2 is not UTF-8"),
        pytest.param("#" * 300_000, "larger than 256 KiB", id="huge"),
        pytest.param("order = " + "[" * 5000, "not valid TOML", id="deep"),
    ],
)
def test_error_names_its_file_and_hint(home, text, expected):
    path = write_file(home / "config.toml", text)
    message = get_error_message(load_settings, home)
    assert expected in message
    assert str(path) in message


@pytest.mark.parametrize("name", ["api_key", "apiKey", "keys", "token", "TAVILY_API_KEY"])
def test_key_setting_is_rejected_with_keys_add_hint(home, name):
    write_file(home / "config.toml", f'[engines.tavily]\n{name} = "{KEY}"')
    assert "searchrelay keys add tavily" in get_error_message(load_settings, home)


@pytest.mark.parametrize(
    "text",
    [
        "KEY",
        "KEY = 1",
        "x = KEY",
        "[KEY]\n[KEY]",
        "[engines.KEY]",
        '[engines]\ntavily = "KEY"',
        '[keys]\ntavily = "KEY"',
        'order = ["KEY"]',
        '[search]\nregion = "KEY"',
        '[routing]\nstrategy = "KEY"',
        '[engines.tavily]\ntype = "KEY"',
        '[engines.tavily]\nkeys_file = "KEY"',
        '[engines.tavily]\nbase_url = "https://t.example/?api_key=KEY"',
        '[engines.searxng]\nbase_url = "https://me:KEY@t.example"',
    ],
)
def test_key_in_wrong_field_is_not_echoed(home, text):
    write_file(home / "config.toml", text.replace("KEY", KEY))
    assert get_error_message(load_settings, home)


@pytest.mark.parametrize("name", ["../x", "a/b", "a\\b", "..", ".", "", "c:x", "nul", "local"])
def test_engine_id_cannot_leave_keys_directory(home, name):
    write_file(home / "config.toml", f"[engines.'{name}']\ntype = 'exa'")
    assert "cannot be an engine's name" in get_error_message(load_settings, home)


VALUES = st.recursive(
    st.booleans() | st.integers(-5, 10**12) | st.floats() | st.text(max_size=12) | st.dates(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner),
    max_leaves=4,
)


@pytest.mark.parametrize("name", list(schema.list_setting_names("exa")))
@given(value=VALUES)
def test_any_value_is_accepted_or_reported_as_issue(name, value):
    for part in reversed(name.split(".")):
        value = {part: value}
    config, issues = schema.validate_config(value)
    assert msgspec.convert(msgspec.to_builtins(config), Config) == config
    assert all(issue.setting.split(".")[0] == name.split(".")[0] for issue in issues)


def test_call_order_is_order_then_default_then_paid(home):
    write_file(home / "config.toml", 'order = ["brave", "work"]\n[engines.work]\ntype = "exa"')
    instances = load_settings(home).instances
    assert [each.id for each in instances[:4]] == ["brave", "work", "tinyfish", "anysearch"]
    paid = [each.engine.metadata.paid for each in instances]
    assert paid == sorted(paid)
    assert paid[-1]


@pytest.mark.parametrize(
    ("engine", "settings", "has_key", "in_use"),
    [
        ("exa", "", True, True),
        ("exa", "enabled = false", True, False),
        ("exa", "enabled = true", False, False),
        ("deepseek", "", True, False),
        ("deepseek", "enabled = true", True, True),
        ("searxng", "", True, False),
        ("searxng", 'base_url = "http://searx.lan"', True, True),
    ],
)
def test_which_engines_are_in_use(home, engine, settings, has_key, in_use):
    write_file(home / "config.toml", f"[engines.{engine}]\n{settings}")
    write_file(home / "keys" / engine, KEY if has_key else "")
    assert load_settings(home).get_instance(engine).in_use is in_use


def test_spaces_inside_string_are_preserved(home):
    write_file(home / "我的\u3000key", KEY)
    write_file(
        home / "config.toml", "[engines.exa]\n\u3000keys_file = '我的\u3000key' # it's\xa0mine"
    )
    assert get_secrets(home, "exa") == [KEY]


def test_unknown_instance_is_invalid(home):
    with pytest.raises(RelayError, match='Did you mean "tavily"') as caught:
        load_settings(home).get_instance("tavliy")
    assert caught.value.kind == "invalid"
    assert load_settings(home).get_instance(" Tavily").id == "tavily"


def test_home_precedence_is_argument_variable_platform(home, tmp_path, monkeypatch):
    assert AppPaths.from_home(tmp_path / "设置 x").keys == tmp_path / "设置 x" / "keys"
    assert AppPaths.from_home().config == home / "config.toml"
    monkeypatch.setenv("SEARCHRELAY_HOME", "")
    default_paths = AppPaths.from_home()
    assert default_paths.home_directory is None
    assert all(
        "searchrelay" in path.parts
        for path in (default_paths.config, default_paths.state, default_paths.cache)
    )


@pytest.mark.parametrize("address", ["https://a..example", "https://my!host", "https://a:0"])
def test_invalid_base_url_is_rejected_on_load(address):
    with pytest.raises(RelayError, match="absolute URL"):
        schema.parse_setting("engines.exa.base_url", address)


@pytest.mark.parametrize("proxy", ["squid", "user:password@squid", "http://u:a//***@squid:1"])
def test_stored_proxy_is_exempt_from_checks_on_typed_input(proxy):
    config, issues = schema.validate_config({"network": {"proxy": proxy}})
    assert (config.network.proxy, issues) == (proxy, [])


def test_invalid_instance_in_order_is_reported_once(home):
    write_file(home / "config.toml", 'order = ["office"]\n[engines.office]\ntype = "firecrawll"')
    message = get_error_message(load_settings, home)
    assert (message.count("There is no engine"), "Did you mean" in message) == (1, True)
