"""Card tests that need their own host, because they modify it, stop it or run a chat in it."""

import json
import re
import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect

from searchrelay.engines import ENGINES
from searchrelay.types.http import Response
from tests.card.browser import LANGUAGES, CardPage, make_installed_host, read_config, store_keys
from tests.dsh.hosts import OLDEST
from tests.dsh.repository import copy_repository
from tests.dsh.scripted_model import ScriptedModel

TAVILY = ("tvly-Zq81first7Hk2Lm9Xw", "tvly-Rb55second3Pd8Vn4")
EXA = "exa-Jw60only1Cy7Tg3Ms"
BRAVE = "BSA-Ue27only9Fh4Kx6Qa"


@pytest.fixture
def host(tmp_path, vendors):
    return make_installed_host(tmp_path)


@pytest.fixture
def open_card(browser, host):
    @contextmanager
    def open_page(language="en", model=None, **options):
        with host.serve_web(model) as web, CardPage(browser, web, language, **options) as ui:
            ui.find_card_link().click()
            yield ui

    return open_page


@pytest.mark.parametrize("language", LANGUAGES)
def test_end_to_end_flow_adds_keys_searches_and_clears(open_card, vendors, home, language):
    model = ScriptedModel()
    with open_card(language, model) as ui:
        card, t = ui.card, ui.t

        def get_first_engine_called(query):
            before = len(vendors.calls)
            assert "http" in ui.call_tool_in_chat(model, "web_search", queries=[query])
            return vendors.calls[before].engine

        expect(card).to_contain_text(t("ready.keyless"))
        expect(ui.get_button("others", n=len(ENGINES))).to_have_attribute("aria-expanded", "false")

        ui.add_keys("Tavily", *TAVILY)
        expect(ui.get_call_order()).to_have_text(["Tavily"])
        expect(ui.get_call_order()).to_be_focused()
        expect(ui.get_row("Tavily")).to_contain_text(t("keys.count.other", n=2))
        ui.add_keys("Exa", EXA)
        ui.add_keys("Brave", BRAVE)
        ui.get_call_order().last.click()
        expect(ui.get_call_order()).to_have_text(["Exa", "Tavily", "Brave"])
        expect(card).to_contain_text(t("ready.other", n=3))
        assert vendors.calls == []
        assert get_first_engine_called("lighthouses") == "exa"

        ui.drag_row("Brave", onto="Exa")
        expect(ui.get_call_order()).to_have_text(["Brave", "Exa", "Tavily"])
        assert get_first_engine_called("lighthouses") == "brave"

        ui.get_drag_handle("Tavily").focus()
        for key in ("ArrowUp", "ArrowDown", "Home"):
            with ui.expect_action("move_engine"):
                ui.page.keyboard.press(key)
            expect(ui.get_drag_handle("Tavily")).to_be_focused()
        expect(ui.get_call_order()).to_have_text(["Tavily", "Brave", "Exa"])
        assert get_first_engine_called("lighthouses") == "tavily"

        echo = {"detail": {"error": f"Unauthorized: {TAVILY[1]} is not a key"}}
        vendors.set_behavior(
            "tavily", Response(status=401, body=json.dumps(echo).encode()), key=TAVILY[1]
        )
        tavily = ui.open_row("Tavily")
        expect(tavily).to_contain_text(t("test.hint.each"))
        before = len(vendors.calls)
        ui.get_button("test", tavily).click()
        results = tavily.get_by_role("status")
        expect(results).to_contain_text(re.compile(rf"1 · {t('outcome.ok')} · \d"))
        expect(results).to_contain_text(f"2 · {t('outcome.auth')}")
        expect(results).to_contain_text(t("outcome.auth.hint"))
        assert sorted(call.key for call in vendors.calls[before:]) == sorted(TAVILY)

        rejected = tavily.get_by_role("group", name=t("keys.name", n=2))
        expect(rejected).to_contain_text(t("state.rejected"))
        ui.get_button("keys.delete", rejected).click()
        ui.get_button("keys.delete.confirm", rejected).click()
        expect(rejected).to_have_count(0)
        assert (home / "keys/tavily").read_text().split() == [TAVILY[0]]

        ui.toggle_switch("fetch.enabled")
        expect(ui.get_field("fetch.enabled")).not_to_be_checked()
        result = ui.call_tool_in_chat(model, "web_fetch", url=vendors.get_base_url("tavily"))
        assert re.search("Error: .*(off|disabled)", result)

        ui.get_button("advanced").click()
        expect(card).to_contain_text(str(home / "config.toml"))
        shown = ui.page.content()

        ui.get_button("clear").dblclick()
        expect(ui.get_button("clear.confirm")).to_be_visible()
        assert (home / "keys/exa").exists()
        ui.get_button("clear.confirm").click()
        expect(card).to_contain_text(t("ready.keyless"))
        expect(ui.get_field("fetch.enabled")).to_be_checked()
        assert not (home / "config.toml").exists()
        assert not list(home.glob("keys/*"))

        assert len(ui.responses) > 10
        for key in (*TAVILY, EXA, BRAVE):
            assert key[-12:] not in shown + "".join(ui.responses)


def test_disabling_plugin_removes_card_and_its_styles(open_card):
    with open_card() as ui:
        styles = ui.page.locator("style[data-plugin=searchrelay]")
        switch = ui.page.get_by_role("switch", name="Enable searchrelay").first
        expect(ui.card).to_contain_text(ui.t("ready.keyless"))
        for count in (0, 1):
            switch.click()
            expect(switch).to_be_checked(checked=bool(count))
            expect(styles).to_have_count(count)
            expect(ui.card).to_have_count(count)
        expect(ui.card).to_contain_text(ui.t("ready.keyless"))


def test_card_works_on_oldest_host(browser, tmp_path, vendors, home):
    with make_installed_host(tmp_path, OLDEST).serve_web() as web, CardPage(browser, web) as ui:
        ui.open_settings_tab()
        ui.add_keys("Tavily", TAVILY[0])
        expect(ui.card).to_contain_text(ui.t("ready.one", n=1))
        expect(ui.card.get_by_role("alert")).to_have_count(0)
        ui.toggle_switch("fetch.enabled")
        assert read_config(home)["fetch"] == {"enabled": False}


def test_routing_override_is_reported_and_removed(open_card, host):
    entry = {
        "id": "web",
        "config": {"searchProvider": "deepseek-official", "fetchProvider": "http"},
    }
    (host.get_profile_directory("web") / "cordis.patch.yml").write_text(json.dumps([entry]))
    with open_card() as ui:
        alert = ui.card.get_by_role("alert")
        expect(alert).to_contain_text(ui.t("alert.search"))
        expect(ui.card).not_to_contain_text(ui.t("ready.keyless"))
        ui.get_button("alert.route").click()
        expect(ui.card).to_contain_text(
            re.compile(f"{ui.t('alert.restart')}|{ui.t('ready.keyless')}")
        )
    with host.serve_web() as web:
        routing = web.call_card_rpc({"action": "view"})["host"]["routed"]
    assert routing == {"search": True, "fetch": True}


def test_card_reports_each_state_of_private_environment(open_card, host, tmp_path):
    plugin = host.get_profile_directory("web") / "node_modules/searchrelay"
    shutil.rmtree(plugin)
    copy_repository(plugin)
    host.env |= host.user.env
    with open_card("zh") as ui:
        expect(ui.card.get_by_role("alert")).to_contain_text(ui.t("alert.noPython"))
        host.user.add_python()
        host.user.add_uv()
        with host.user.pause_uv():
            ui.get_button("alert.retry").click()
            expect(ui.card).to_contain_text(ui.t("step.packages"))
        expect(ui.card).to_contain_text(ui.t("ready.keyless"))
        ui.get_button("advanced").click()
        expect(ui.card).to_contain_text("-m searchrelay")


def test_other_fetch_provider_gets_warning_and_no_fix_button(open_card, host):
    entry = {"id": "web", "config": {"searchProvider": "searchrelay", "fetchProvider": "http"}}
    (host.get_profile_directory("web") / "cordis.patch.yml").write_text(json.dumps([entry]))
    with open_card() as ui:
        expect(ui.card.get_by_role("alert")).to_contain_text(ui.t("alert.fetch.hint"))
        expect(ui.card).to_contain_text(ui.t("ready.keyless"))


def test_python_start_error_is_reported(open_card, host, tmp_path):
    for path in host.home.rglob("launch.json"):
        launch = json.loads(path.read_text(encoding="utf-8"))
        path.write_text(json.dumps({**launch, "command": [str(tmp_path / "gone")]}))
    with open_card() as ui:
        alert = ui.card.get_by_role("alert")
        expect(alert).to_contain_text(ui.t("alert.python"))
        expect(alert).to_contain_text("searchrelay dsh install")


def test_invalid_file_is_reported_until_it_is_fixed(open_card, home):
    config = (home / "config.toml").read_text()
    store_keys(home, tavily=f"{TAVILY[0]}\n{'x' * 5000}\n")
    with open_card() as ui:
        alert = ui.card.get_by_role("alert")
        expect(alert).to_contain_text(ui.t("alert.files"))
        expect(alert).to_contain_text(re.compile("tavily.*line 2", re.IGNORECASE))
        store_keys(home, tavily=TAVILY[0])
        ui.get_button("alert.retry").click()
        expect(ui.get_call_order()).to_have_text(["Tavily"])

        (home / "config.toml").write_text(f"key = {TAVILY[1]}\n{config}")
        ui.submit_text("search.count", "3")
        expect(alert.first).to_contain_text(re.compile("config.toml.*line 1"))
        assert not any(key in response for key in TAVILY for response in ui.responses)
        ui.get_button("clear").click()
        ui.get_button("clear.confirm").click()
        expect(ui.card).to_contain_text(ui.t("ready.keyless"))

        ui.web.process.kill()
        ui.web.process.wait()
        ui.get_field("fetch.enabled").click()
        expect(alert.first).to_contain_text(ui.t("alert.unreachable"))
        expect(ui.get_field("fetch.enabled")).to_be_checked()
