"""Changing config.toml."""

from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from searchrelay.settings import AppPaths, schema
from searchrelay.settings.config_edits import change_settings
from searchrelay.settings.errors import ConfigError
from searchrelay.settings.loader import load_config
from searchrelay.types.errors import RelayError
from tests.settings.helpers import KEY, get_error_message, load_settings, write_file


def apply_changes(changes):
    change_settings(AppPaths.from_home(), changes)


COMMENTED = """# my settings
order = [
    # fastest first
    "exa",  # work account
    "brave", # nearly spent
]

[Search]  # 搜索
count = 3   # few are enough

# about routing
[routing]
strategy = 'race'
"""


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_edit_changes_only_value(home, newline):
    path = write_file(home / "config.toml", COMMENTED.replace("\n", newline))
    apply_changes({"search.count": "7"})
    assert path.read_bytes().decode() == COMMENTED.replace("= 3", "= 7").replace("\n", newline)


def test_comments_inside_list_survive_reorder(home):
    path = write_file(home / "config.toml", COMMENTED)
    apply_changes({"order": ["tavily", "exa"]})
    assert load_settings(home).config.order == ("tavily", "exa")
    for kept in ("# fastest first", '"exa", # work account', "# nearly spent"):
        assert kept in path.read_text()


def test_unsetting_table_keeps_comment_above_next(home):
    path = write_file(home / "config.toml", COMMENTED)
    apply_changes({"search": None})
    assert path.read_text().endswith("]\n\n# about routing\n[routing]\nstrategy = 'race'\n")
    assert load_settings(home).config.search.count == 8


def test_first_change_writes_minimal_file(home):
    apply_changes({"engines.exa.daily_limit": "5", "search.timeout": "4"})
    apply_changes({"order": "exa"})
    assert (home / "config.toml").read_text() == (
        'order = ["exa"]\n\n[engines.exa]\ndaily_limit = 5\n\n[search]\ntimeout = 4\n'
    )


@pytest.mark.parametrize(
    ("name", "typed", "expected"),
    [
        ("order", "Tavily, exa", ("tavily", "exa")),
        ("order", '["tavily", "exa"]', ("tavily", "exa")),
        ("order", "[tavily,exa]", ("tavily", "exa")),
        ("order", "[]", ()),
        ("fetch.allow_private", "[::1]", ("[::1]",)),
        ("fetch.enabled", "off", False),
        ("fetch.enabled", False, False),
        ("search.timeout", "2.5", 2.5),
        ("search.region", "NO", "no"),
        ("search.region", "", None),
        ("fetch.browser", "OFF", "off"),
        ("fetch.browser", "~/Apps/Chrome", "~/Apps/Chrome"),
        ("fetch.contact", "Me@example.org", "Me@example.org"),
    ],
)
def test_text_input_is_converted_to_setting_type(home, name, typed, expected):
    apply_changes({name: typed})
    value = load_settings(home).config
    for part in name.split("."):
        value = getattr(value, part)
    assert value == expected


def test_relative_path_is_taken_from_working_directory(home, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_file(tmp_path / "mine", "one")
    apply_changes({"engines.exa.keys_file": "mine"})
    assert Path(load_settings(home).config.engines["exa"].keys_file).samefile(tmp_path / "mine")


@pytest.mark.parametrize(
    ("name", "value", "expected"),
    [
        ("search.count", 51, "from 1 to 50"),
        ("search.cuont", 5, 'Did you mean "search.count"?'),
        ("search.cuont", None, 'Did you mean "search.count"?'),
        ("search", 5, "is a table"),
        ("order", ["tavly"], 'Did you mean "tavily"?'),
        ("engines.tavly.enabled", True, 'Did you mean "tavily"?'),
        ("engines.tavily.api_key", KEY, "keys add tavily"),
        ("engines.tavily.keys_file", KEY, "looks like a key"),
        ("network.ca_file", "missing.pem", "not a file"),
        ("network.dns_resolvers", "dns.example", "expected an IP address"),
        ("engines.exa.keys_file", "~/\udcff", "not valid UTF-8"),
        ("", 1, "no setting"),
        ("fetch.contact", "me@example.org\r\nX-Other: 1", "e-mail address or a URL"),
        ("fetch.contact", "nobody", "e-mail address or a URL"),
        ("engines.exa.daily_limit", 10**30, "an integer from 0"),
        (KEY, "x", "no setting"),
        ("engines.tavily.base_url", "http://t.example", "plain HTTP"),
        ("network.proxy", f"ftp://me:{KEY}@127.0.0.1:9", "network.proxy is not valid"),
        ("engines.a/b.type", "exa", "cannot be an engine's name"),
    ],
)
def test_invalid_change_writes_nothing(home, name, value, expected):
    path = write_file(home / "config.toml", COMMENTED)
    write_file(home / "keys/tavily", KEY)
    assert expected in get_error_message(apply_changes, {"cache.ttl": 5, name: value})
    assert path.read_text() == COMMENTED


@given(name=st.sampled_from(list(schema.list_setting_names("exa"))), typed=st.text(max_size=8))
def test_any_input_leaves_valid_file(home, name, typed):
    write_file(home / "config.toml", COMMENTED)
    with suppress(RelayError):
        apply_changes({name: typed})
    _, issues = load_config(AppPaths.from_home())
    assert not [issue for issue in issues if issue.setting]


PARTS = ["", "engines", "exa", "search", "order", "count", "type", "keys", "x y", "X1" * 9]


@settings(max_examples=300)
@given(parts=st.lists(st.sampled_from(PARTS), max_size=4), value=st.sampled_from([None, 1, "exa"]))
def test_any_name_is_applied_or_rejected(home, parts, value):
    write_file(home / "config.toml", COMMENTED)
    with suppress(RelayError):
        apply_changes({".".join(parts): value})
    assert load_settings(home).config.routing.strategy == "race"


def test_invalid_file_is_fixed_one_setting_at_time(home):
    write_file(home / "keys/tavily", KEY)
    write_file(
        home / "config.toml",
        f"""[serach]\ncount = 1\n[search]\ncount = 0\n[engines.tavly]\nenabled = true
        [engines.tavily]\napi_key = "{KEY}"\nbase_url = "http://t.example"\n""",
    )
    for name, value in {
        "search.count": 2,
        "serach.count": None,
        "engines.tavly": None,
        "engines.tavily.api_key": None,
        "engines.tavily.base_url": "https://t.example",
    }.items():
        get_error_message(load_settings, home)
        apply_changes({name: value})
    assert load_settings(home).get_instance("tavily").in_use


@pytest.mark.parametrize(
    ("name", "value", "code", "params"),
    [
        ("search.count", "1.000", "integer", {"min": 1, "max": 50}),
        ("engines.exa.daily_limit", "1e3", "integer", {"min": 0, "max": 10**9}),
        ("search.timeout", "0", "number", {"min": 0, "max": 3600, "exclusive_min": True}),
        ("routing.keyless", "always", "choice", {"choices": ["auto", "last", "never"]}),
        ("fetch.local", "maybe", "boolean", {}),
        ("search.region", "germany", "format", {}),
        ("network.proxy", "false", "format", {}),
        ("network.proxy", "http://7890", "format", {}),
        ("network.proxy", "http://***@127.0.0.1:9", "masked", {}),
    ],
)
def test_issue_has_code_and_params(name, value, code, params):
    with pytest.raises(ConfigError) as caught:
        apply_changes({name: value})
    [issue] = caught.value.issues
    assert (issue.setting, issue.code, issue.params) == (name, code, params)


def test_callable_computes_changes_from_current_config(home):
    write_file(home / "config.toml", COMMENTED)
    apply_changes(lambda loaded: {"order": [*loaded.config.order, "jina"]})
    assert load_settings(home).config.order == ("exa", "brave", "jina")


def test_invalid_toml_is_not_modified(home):
    path = write_file(home / "config.toml", "[search\n")
    assert "line 1" in get_error_message(apply_changes, {"search.count": 2})
    assert path.read_text() == "[search\n"


LAYOUTS = [
    "# note",
    COMMENTED,
    "search.count = 3 \nengines.exa.daily_limit = 3\n# note\n",
    "# note\nsearch = { count = 3 }\nengines = { exa = { daily_limit = 3 } }\n",
    "[engines.exa]\n# note\ndaily_limit = 3\n[search]\ncount = 3\n[engines.brave]\ndaily_limit = 3",
    "[engines]\n# note\nexa.daily_limit = 3\nbrave = { daily_limit = 3 }\n",
]
NAMES = [
    "search.count",
    "cache.ttl",
    *(f"engines.{e}.daily_limit" for e in ("exa", "brave", "jina")),
]


@pytest.mark.parametrize("layout", LAYOUTS)
@given(steps=st.lists(st.tuples(st.sampled_from(NAMES), st.none() | st.integers(1, 7)), max_size=4))
def test_edits_round_trip_and_preserve_comments(home, layout, steps):
    def read_values():
        loaded = load_settings(home)
        limits = (
            loaded.get_instance(name.split(".")[1]).settings.daily_limit for name in NAMES[2:]
        )
        found = [loaded.config.search.count, loaded.config.cache.ttl, *limits]
        return dict(zip(NAMES, found, strict=True))

    path = write_file(home / "config.toml", layout)
    expected = read_values()
    for name, value in steps:
        apply_changes({name: value})
        expected[name] = value or {"search.count": 8, "cache.ttl": 600}.get(name)
    assert read_values() == expected
    assert all(line.strip() in path.read_text() for line in layout.split("\n") if line[:1] == "#")
