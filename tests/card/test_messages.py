"""The settings and data that card messages can write and read."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from searchrelay.admin import Admin
from searchrelay.dsh.bridge.card import CardSession
from searchrelay.dsh.migration import DshMigration
from searchrelay.engines import ENGINES
from searchrelay.relay import Relay
from searchrelay.settings import schema
from searchrelay.types.errors import RelayError
from tests.card.browser import read_locale
from tests.settings.helpers import write_file

KEY = "tvly-Zq81first7Hk2Lm9Xw"


@pytest.fixture
async def admin(vendors):
    async with Relay() as relay:
        yield Admin(relay)


@pytest.fixture
def send(admin):
    session = CardSession(admin, DshMigration())
    return lambda action, **fields: session.handle_message({"action": action, **fields})


async def test_only_displayed_settings_are_editable(send, admin, vendors):
    admin.update_settings({"engines.office.type": "firecrawl"})
    shown = set((await send("view"))["view"]["settings"])
    all_names = {
        name for engine in (*ENGINES, "office", "new") for name in schema.list_setting_names(engine)
    }
    tables = {"", "engines", "network", "engines.tavily"}
    other_spellings = {
        "ENGINES.TAVILY.BASE_URL",
        " engines.tavily.base_url",
        "engines.searxng.type ",
    }
    before = admin.paths.config.read_bytes()
    for name in (all_names - shown) | tables | other_spellings:
        for value in (vendors.get_base_url("exa"), None):
            with pytest.raises(RelayError, match="cannot change that setting"):
                await send("set", name=name, value=value)
        with pytest.raises(RelayError, match="cannot change that setting"):
            await send("edit_list", name=name, base=[], value=["127.0.0.1"])
    assert admin.paths.config.read_bytes() == before

    sensitive = ("base_url", "keys_file", "type", "ca_file", "browser")
    assert {name for name in shown if name.endswith(sensitive)} == {"engines.searxng.base_url"}


async def test_base_url_is_editable_only_for_keyless_engine(send):
    with pytest.raises(RelayError, match="takes no key"):
        await send("add_keys", engine="searxng", text=KEY)


async def test_named_instance_has_separate_row(send, admin, vendors):
    address = vendors.get_base_url("firecrawl")
    admin.update_settings({"engines.office.type": "firecrawl", "engines.office.base_url": address})
    first = (await send("add_keys", engine="office", text=KEY))["view"]["engines"][0]
    assert (first["name"], first["address"]) == ("Firecrawl (office)", address)


@pytest.mark.parametrize(
    "proxy",
    [
        "http://me:Pw7secret@127.0.0.1:7890",
        "socks5://me:a@b/Pw7secret#@127.0.0.1:7890",
        "me:Pw7secret@127.0.0.1:7890",
        "gopher://me:Pw7secret@127.0.0.1:port",
    ],
)
async def test_response_omits_proxy_password(send, proxy):
    try:
        response = json.dumps(await send("set", name="network.proxy", value=proxy))
    except RelayError as error:
        response = error.message
    assert "Pw7secret" not in response


async def test_masked_proxy_password_does_not_overwrite_stored_password(send, admin):
    response = await send("set", name="network.proxy", value="http://me:Pw7secret@127.0.0.1:7890")
    edited = response["view"]["settings"]["network.proxy"].replace("7890", "7891")
    with pytest.raises(RelayError, match=r"\*\*\*"):
        await send("set", name="network.proxy", value=edited)
    assert "Pw7secret@127.0.0.1:7890" in admin.paths.config.read_text()


async def test_stale_key_id_deletes_and_tests_no_key(send, home):
    response = await send("add_keys", engine="tavily", text=f"{KEY}1\r\n\r\n {KEY}2 \r\n{KEY}3")
    key_id = response["view"]["engines"][0]["status"]["keys"][0]["id"]
    await send("remove_key", engine="tavily", id=key_id)
    for action in ("remove_key", "test_key"):
        with pytest.raises(RelayError, match="out of date"):
            await send(action, engine="tavily", id=key_id)
    assert (home / "keys/tavily").read_text().split() == [f"{KEY}2", f"{KEY}3"]


async def test_key_test_rejects_empty_engine_id(send, vendors):
    await send("add_keys", engine="tavily", text=KEY)
    assert (await send("test_key", engine="", id=None))["test"]["outcome"] == "invalid"
    assert vendors.calls == []


async def test_clear_reports_user_owned_key_file(send, admin, tmp_path):
    key_file = tmp_path / "my-keys"
    key_file.write_text(KEY)
    admin.update_settings({"engines.tavily.keys_file": str(key_file)})
    assert list((await send("clear"))["kept"]) == [str(key_file)]
    assert key_file.read_text() == KEY


VALUES = st.sampled_from([None, 1, 1.5, True, "", KEY, [KEY], {KEY: KEY}])
FIELDS = st.sampled_from(["name", "value", "engine", "text", "id", "base", "before", KEY])
ACTIONS = st.sampled_from(["set", "add_keys", "remove_key", "test_key", "edit_list", KEY, None])
MESSAGES = st.builds(lambda a, f: {"action": a, **f}, ACTIONS, st.dictionaries(FIELDS, VALUES))


@given(message=MESSAGES | VALUES)
async def test_malformed_message_is_rejected_without_echo(admin, message):
    with pytest.raises(RelayError) as raised:
        await CardSession(admin, DshMigration()).handle_message(message)
    assert raised.value.kind == "invalid"
    assert KEY.lower() not in raised.value.message.lower()


@pytest.mark.parametrize(
    ("name", "content", "code"),
    [
        ("config.toml", "count ＝ 5", "syntax"),
        ("config.toml", "# 设置".encode("gbk"), "encoding"),
        ("config.toml", f"{KEY} = 1", "unknown_setting"),
        ("config.toml", f"api_key = '{KEY}'", "key_setting"),
        ("keys/tavily", f"Bearer {KEY}", "key_space"),
    ],
)
async def test_invalid_file_has_code_with_chinese_text(send, home, name, content, code):
    write_file(home / name, content)
    view = (await send("view"))["view"]
    assert view["error_data"]["code"] == code
    assert f"error.{code}" in read_locale("zh")["card"]
    assert KEY not in json.dumps(view)
