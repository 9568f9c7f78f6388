"""The card's fields, lists and keyboard access, in Chromium inside the newest host."""

import json
import re

import pytest
from playwright.sync_api import expect

from searchrelay.engines import ENGINES
from searchrelay.types.http import Response
from tests.card.browser import LANGUAGES, CardPage, read_config, store_keys

TAVILY = ("tvly-Zq81first7Hk2Lm9Xw", "tvly-Rb55second3Pd8Vn4")
EXA = "exa-Jw60only1Cy7Tg3Ms"


def test_every_field_saves_its_setting(english_page, shared_vendors, shared_home):
    store_keys(shared_home, tavily=TAVILY[0])
    ui = english_page
    ui.reopen_card()
    ui.submit_text("search.count", "５")
    ui.submit_text("search.region", "DE")
    ui.submit_text("search.language", "zh-CN")
    ui.select_choice("search.freshness", "search.freshness.week")
    ui.submit_text("search.sites", "docs.example，Wiki.example", action="edit_list")
    ui.submit_text("search.exclude_sites", "spam.example", action="edit_list")
    ui.submit_text("search.read", "0")
    ui.submit_text("fetch.allow_private", "localhost:3000", action="edit_list")
    ui.select_choice("routing.strategy", "routing.strategy.merge")
    with ui.expect_action("set"):
        ui.get_field("routing.width").select_option("3")
    ui.select_choice("routing.keyless", "routing.keyless.last")
    for switch in ("routing.rotate_on", "fetch.local", "fetch.engines", "dsh.advanced_tools"):
        ui.toggle_switch(switch)
    expect(ui.card).to_contain_text(ui.t("fetch.noFetcher"))
    proxy = shared_vendors.get_base_url("tavily").removesuffix("/tavily")
    ui.submit_text("network.proxy", proxy.replace("//", "//me:hunter2secret@"))
    tavily = ui.open_row("Tavily")
    ui.submit_text("engine.daily_limit", "40", tavily)
    ui.submit_text("engine.monthly_limit", "2,000", tavily)
    ui.select_choice("engine.rotate_on", "rotation.any", tavily)

    config = read_config(shared_home)
    assert config["search"] == {
        "count": 5,
        "read": 0,
        "region": "de",
        "language": "zh-cn",
        "freshness": "week",
        "sites": ["docs.example", "wiki.example"],
        "exclude_sites": ["spam.example"],
    }
    assert config["routing"] == {
        "strategy": "merge",
        "width": 3,
        "keyless": "last",
        "rotate_on": ["quota"],
    }
    assert config["fetch"] == {
        "local": False,
        "engines": False,
        "allow_private": ["localhost:3000"],
    }
    assert config["dsh"] == {"advanced_tools": True}
    assert config["engines"]["tavily"] == {
        "base_url": shared_vendors.get_base_url("tavily"),
        "daily_limit": 40,
        "monthly_limit": 2000,
        "rotate_on": ["quota", "auth", "rate_limit"],
    }
    assert "hunter2secret" in config["network"]["proxy"]
    expect(ui.get_field("network.proxy")).to_have_value(proxy.replace("//", "//***@"))
    expect(ui.get_field("search.region")).to_have_value("de")
    assert "hunter2secret" not in "".join(ui.responses)

    ui.submit_text("search.count", "900")
    expect(ui.card.get_by_role("alert")).to_contain_text("from 1 to 50")
    expect(ui.get_field("search.count")).to_have_value("900")
    assert read_config(shared_home)["search"]["count"] == 5
    ui.submit_text("search.count", "")
    expect(ui.get_field("search.count")).to_have_value("8")
    expect(ui.card.get_by_role("alert")).to_have_count(0)


def test_call_order_lists_only_enabled_engines(english_page, shared_vendors, shared_home):
    store_keys(shared_home, tavily=TAVILY[0], deepseek="sk-Wn48paid2Dr6Ys1")
    paid = ENGINES["deepseek"].metadata.name
    ui = english_page
    ui.reopen_card()
    ui.toggle_switch("engine.enabled", ui.open_row(paid))
    searxng = ui.open_row("SearXNG")
    expect(ui.get_field("keys.paste", searxng)).to_have_count(0)
    ui.submit_text("engine.base_url", shared_vendors.get_base_url("searxng"), searxng)
    expect(ui.get_call_order()).to_have_text(["Tavily", "SearXNG", paid])
    ui.get_button("test", searxng).click()
    expect(searxng.get_by_role("status")).to_contain_text(ui.t("outcome.ok"))

    with ui.expect_action("move_engine"):
        ui.get_drag_handle("Tavily").press("ArrowDown")
    ui.add_keys("Exa", EXA)
    expect(ui.get_call_order()).to_have_text(["SearXNG", "Tavily", "Exa", paid])

    ui.toggle_switch("engine.enabled", ui.open_row("Tavily"))
    expect(ui.get_call_order()).to_have_text(["SearXNG", "Exa", paid])
    expect(ui.get_row("Tavily")).to_contain_text(ui.t("state.off"))
    assert (shared_home / "keys/tavily").exists()


def test_balances_and_errors_render_as_text(english_page, shared_vendors, shared_home):
    store_keys(shared_home, tavily="\n".join(TAVILY))
    markup = "<img src=x onerror=alert(1)> is no key"
    body = json.dumps({"detail": {"error": markup}}).encode()
    ui = english_page
    ui.reopen_card()
    ui.get_button("refresh").click()
    expect(ui.card).to_contain_text(ui.t("refresh.done"))
    assert {call.operation for call in shared_vendors.calls} == {"balance"}
    tavily = ui.open_row("Tavily")
    first, second = (tavily.get_by_role("group", name=f"Key {n}") for n in (1, 2))
    expect(first.get_by_role("meter")).to_have_accessible_name(re.compile("credits left"))

    shared_vendors.set_behavior("tavily", "quota", key=TAVILY[0])
    shared_vendors.set_behavior("tavily", Response(status=401, body=body), key=TAVILY[1])
    ui.get_button("test", tavily).click()
    expect(first).to_contain_text(ui.t("state.spent"))
    expect(first).to_contain_text("resets")
    expect(second).to_contain_text("Last error: Rejected · HTTP 401")
    expect(tavily.get_by_role("status")).to_contain_text(markup)
    expect(tavily.get_by_role("status")).not_to_contain_text("searchrelay keys")
    expect(ui.card.locator("img")).to_have_count(0)
    expect(ui.card).to_contain_text(ui.t("ready.none"))


WATCH_FOR_LOST_FOCUS = """new MutationObserver(() => {
  window.lostFocus ||= document.activeElement === document.body;
}).observe(document.body, { childList: true, subtree: true })"""


def test_keyboard_input_adds_and_deletes_key(english_page, shared_vendors):
    ui = english_page
    ui.reopen_card()
    keyboard = ui.page.keyboard
    ui.get_button("others", n=len(ENGINES)).focus()
    first = next(iter(ENGINES.values())).metadata
    for key in ("Enter", "Tab", "Enter", "Tab", "Tab"):
        keyboard.press(key)
    keyboard.insert_text(EXA)
    ui.page.evaluate(WATCH_FOR_LOST_FOCUS)
    for key in ("Tab", "Enter"):
        keyboard.press(key)
    expect(ui.get_call_order()).to_have_text([first.name])
    assert ui.page.evaluate("window.lostFocus") is False

    for key in ("Tab", "Tab", "Enter"):
        keyboard.press(key)
    expect(ui.get_button("keys.delete.confirm")).to_be_focused()
    keyboard.press("Enter")
    expect(ui.get_call_order()).to_have_count(0)
    expect(ui.card.get_by_role("button", name=first.name, exact=True)).to_be_focused()


@pytest.mark.usefixtures("english_page", "shared_vendors")
@pytest.mark.parametrize("language", LANGUAGES)
def test_narrow_viewport_has_no_overflow(browser, web, shared_home, language):
    store_keys(shared_home, tavily="\n".join(TAVILY))
    viewport = {"width": 420, "height": 800}
    with CardPage(browser, web, language, is_first_visit=False, viewport=viewport) as ui:
        ui.reopen_card()
        ui.open_row("Exa")
        ui.open_row("Tavily")
        ui.get_button("advanced").click()
        assert ui.card.evaluate("card => card.scrollWidth <= card.clientWidth")


def test_request_to_another_origin_fails_test(browser, web, shared_vendors):
    with (
        pytest.raises(AssertionError, match="left dsh"),
        CardPage(browser, web, is_first_visit=False) as ui,
    ):
        ui.page.evaluate("url => fetch(url).catch(() => {})", shared_vendors.get_base_url("exa"))
    assert shared_vendors.calls == []
