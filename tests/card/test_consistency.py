"""The card shows the true state and loses no input, in Chromium inside the newest host."""

import asyncio
import os
import re
import shutil
import threading
from pathlib import Path

import pytest
from playwright.sync_api import expect

from searchrelay import blocking
from tests.card.browser import CardPage, read_config, store_keys
from tests.dsh.helpers import wait_until

REJECTED, GOOD, NEW = (f"tvly-{name}Zq81k7Hk2Lm9Xw" for name in ("rejected", "good", "new"))
FIND_LOW_CONTRAST = Path(__file__).with_name("contrast.js").read_text()


@pytest.fixture
def ui(english_page, shared_vendors, shared_home):
    """A new card, with one key for each of Exa, Tavily and Brave."""
    shared_vendors.set_behavior("tavily", "auth", key=REJECTED)
    store_keys(shared_home, tavily=GOOD, exa="exa-Jw60Cy7Tg3Ms", brave="BSA-Ue27Fh4Kx6Qa")
    english_page.reopen_card()
    return english_page


@pytest.fixture
def run_cli(host):
    def run(*arguments, status=0, **options):
        completed = host.run_searchrelay(*arguments, **options)
        assert completed.returncode == status, completed.stdout + completed.stderr

    return run


def reject_first_key(ui, home):
    store_keys(home, tavily=f"{REJECTED}\n{GOOD}\n")
    ui.reload_view()
    row = ui.open_row("Tavily")
    expect(ui.get_key(row, 2)).to_be_visible()
    ui.get_button("test", row).click()
    expect(ui.get_key(row, 1)).to_contain_text(ui.t("state.rejected"))
    expect(ui.get_button("test", row)).to_be_visible()
    return row


def test_stale_delete_is_rejected(ui, shared_home, run_cli):
    row = reject_first_key(ui, shared_home)
    ui.get_button("keys.delete", ui.get_key(row, 1)).click()
    with ui.block_polling():
        run_cli("keys", "remove", "tavily", "1")
        run_cli("keys", "add", "tavily", input=NEW)
        with ui.expect_action("remove_key"):
            ui.get_button("keys.delete.confirm", row).click()

    ui.reload_view()
    expect(row.get_by_role("alert")).to_have_text(ui.t("error.stale_key"))
    assert (shared_home / "keys/tavily").read_text().split() == [GOOD, NEW]


def test_armed_delete_follows_its_key_when_keys_are_renumbered(ui, shared_home):
    row = reject_first_key(ui, shared_home)
    ui.get_button("keys.delete", ui.get_key(row, 1)).click()
    store_keys(shared_home, tavily=f"{NEW}\n{REJECTED}\n{GOOD}\n")
    ui.reload_view()

    ui.get_button("keys.delete.confirm", ui.get_key(row, 2)).click()

    expect(ui.card).to_contain_text(ui.t("keys.deleted", n=2))
    assert (shared_home / "keys/tavily").read_text().split() == [NEW, GOOD]


@pytest.mark.parametrize("text", ["100 calls", "1.000"])
def test_invalid_cap_error_stays_visible_when_row_closes(ui, shared_home, text):
    row = ui.open_row("Tavily")
    ui.get_field("engine.monthly_limit", row).fill(text)
    row.get_by_role("button", name="Tavily", exact=True).click()

    expect(row.get_by_role("alert")).to_contain_text("Monthly cap was not saved. Enter an integer")
    assert "monthly_limit" not in read_config(shared_home)["engines"]["tavily"]
    expect(ui.get_field("engine.monthly_limit", ui.open_row("Tavily"))).to_have_value(text)
    ui.submit_text("engine.monthly_limit", "100", row)
    expect(row.get_by_role("alert")).to_have_count(0)


def test_key_draft_is_kept_and_masked_key_is_rejected(ui, shared_home):
    row = ui.open_row("Tavily")
    ui.get_field("keys.paste", row).fill("tvly-****abcd")
    ui.open_row("Exa")
    expect(row).to_contain_text(ui.t("keys.unsaved"))

    expect(ui.get_field("keys.paste", ui.open_row("Tavily"))).to_have_value("tvly-****abcd")
    ui.get_button("keys.save", row).click()
    expect(row.get_by_role("alert")).to_have_text(ui.t("error.key_masked", line=1))
    assert (shared_home / "keys/tavily").read_text() == GOOD


def test_remaining_quota_is_smaller_of_cap_and_balance(ui):
    row = ui.open_row("Tavily")
    ui.submit_text("engine.monthly_limit", "5", row)
    ui.get_button("refresh").click()
    expect(ui.card).to_contain_text(ui.t("refresh.done"))
    expect(row).to_contain_text("5 of 5 calls left")

    for index in range(3):
        blocking.search(f"query {index}", engine="tavily")
    ui.reload_view()

    expect(row).to_contain_text("2 of 5 calls left")


def test_closed_row_shows_rejected_key_and_counts_only_usable_quota(ui, shared_home):
    ui.submit_text("engine.monthly_limit", "10", ui.open_row("Tavily"))
    row = reject_first_key(ui, shared_home)
    expect(ui.get_key(row, 1)).to_contain_text(re.compile(r"cooldown until .*\d:\d\d"))
    ui.open_row("Exa")

    expect(row.locator(".sr-row-state")).to_have_text(ui.t("keys.rejected.one", n=1))
    expect(row.get_by_role("meter")).to_have_accessible_name("9 of 10 calls left")


def test_disabled_engine_keeps_its_position_through_reorder(ui):
    expect(ui.get_call_order()).to_have_text(["Exa", "Tavily", "Brave"])
    ui.toggle_switch("engine.enabled", ui.open_row("Tavily"))
    expect(ui.get_call_order()).to_have_text(["Exa", "Brave"])
    with ui.expect_action("move_engine"):
        ui.get_drag_handle("Brave").press("Home")

    ui.toggle_switch("engine.enabled", ui.open_row("Tavily"))

    expect(ui.get_call_order()).to_have_text(["Brave", "Tavily", "Exa"])


def test_list_edit_merges_with_cli_change(ui, shared_home, run_cli):
    ui.submit_text("search.exclude_sites", "old.example, kept.example", action="edit_list")
    expect(ui.card).to_contain_text(ui.t("saved"))
    ui.get_field("search.exclude_sites").fill("kept.example, card.example")
    run_cli("config", "set", "search.exclude_sites", "old.example,kept.example,cli.example")
    ui.reload_view()

    ui.get_field("search.exclude_sites").press("Enter")

    expected = ["kept.example", "cli.example", "card.example"]
    expect(ui.get_field("search.exclude_sites")).to_have_value(", ".join(expected))
    assert read_config(shared_home)["search"]["exclude_sites"] == expected


def test_last_error_has_timestamp_and_is_deleted_with_its_key(ui, shared_home):
    row = reject_first_key(ui, shared_home)
    expect(row).to_contain_text(re.compile(r"Last error: Rejected · HTTP 401 · .*\d:\d\d"))

    ui.get_button("keys.delete", ui.get_key(row, 1)).click()
    ui.get_button("keys.delete.confirm", row).click()
    ui.add_keys("Tavily", NEW)

    expect(row).not_to_contain_text("Last error")
    expect(row).not_to_contain_text("Rejected")


def test_keys_are_tested_concurrently_and_results_are_kept(ui, shared_home, shared_vendors):
    release = threading.Event()

    async def respond_when_released(call):
        while call.key != f"{GOOD}0" and not release.is_set():
            await asyncio.sleep(0.01)
        return "ok"

    shared_vendors.set_behavior("tavily", respond_when_released)
    store_keys(shared_home, tavily="\n".join(f"{GOOD}{index}" for index in range(4)))
    ui.reload_view()
    row = ui.open_row("Tavily")
    expect(ui.get_key(row, 4)).to_be_visible()
    ui.get_button("test", row).click()

    expect(row.get_by_role("status")).to_contain_text(re.compile("1 · Works.*4 · Testing"))
    wait_until(lambda: len(shared_vendors.calls) == 4)
    ui.open_row("Exa")
    release.set()
    expect(row.get_by_role("status")).to_contain_text(re.compile(r"(Key \d · Works.*){4}"))
    expect(ui.open_row("Tavily").get_by_role("status")).to_contain_text("Key 4 · Works")


def test_invalid_values_have_chinese_errors(browser, web, shared_vendors):
    with CardPage(browser, web, "zh", is_first_visit=False) as ui:
        ui.find_card_link().click()
        for name, text, action, key, values in [
            ("search.count", "900", "set", "error.integer", {"min": 1, "max": 50}),
            ("search.read", "三", "set", "error.integer", {"min": 0, "max": 8}),
            ("search.region", "火星", "set", "error.format.region", {}),
            ("search.language", "!", "set", "error.format.language", {}),
            ("search.sites", "a..b", "edit_list", "error.format.sites", {}),
            ("fetch.allow_private", "10.0.0.0/99", "edit_list", "error.format.allow_private", {}),
            ("network.proxy", "ftp://127.0.0.1", "set", "error.format.proxy", {}),
        ]:
            ui.submit_text(name, text, action=action)
            error = ui.card.locator(".sr-field", has=ui.get_field(name, ui.page))
            expect(error.get_by_role("alert")).to_have_text(ui.t(key, **values))


def test_clear_confirmation_warns_about_keyless_routes(ui):
    ui.select_choice("routing.keyless", "routing.keyless.never")
    ui.get_button("clear").click()
    expect(ui.card.get_by_role("alert")).to_contain_text("keyless routes will be on")
    ui.get_button("clear.confirm").click()
    expect(ui.card).to_contain_text(ui.t("ready.keyless"))


def test_older_plugin_is_offered_for_import(ui, host, shared_home):
    (sousuo := host.home / "plugins/sousuo").mkdir()
    try:
        (sousuo / "keys").write_text(NEW)
        ui.reopen_card()
        ui.get_button("import").click()

        expect(ui.card).to_contain_text("1 anysearch key")
        expect(ui.card).to_contain_text(os.fspath(sousuo / "keys"))
        expect(ui.get_row("AnySearch")).to_contain_text(ui.t("state.ready"))
        assert (shared_home / "keys/anysearch").read_text().split() == [NEW]
        assert NEW not in "".join(ui.responses)
        assert ui.web.call_card_rpc({"action": "find_imports"})["result"]["plugins"] == []
    finally:
        shutil.rmtree(sousuo)


@pytest.mark.parametrize("color_scheme", ["dark", "light"])
def test_text_contrast_is_at_least_4_5(ui, shared_home, color_scheme):
    ui.page.emulate_media(color_scheme=color_scheme, reduced_motion="reduce")
    ui.reopen_card()
    ui.open_row("DeepSeek")
    reject_first_key(ui, shared_home)
    ui.submit_text("search.count", "900")
    ui.get_button("advanced").click()
    ui.get_button("clear").click()
    expect(ui.card.get_by_role("alert")).to_have_count(2)
    red = int(re.search(r"\d+", ui.card.evaluate("card => getComputedStyle(card).color"))[0])
    assert (red > 128) == (color_scheme == "dark")

    assert ui.card.evaluate(FIND_LOW_CONTRAST) == []
    ui.card.locator(".sr-hint").first.evaluate("hint => { hint.style.color = '#8888' }")
    assert len(ui.card.evaluate(FIND_LOW_CONTRAST)) == 1
