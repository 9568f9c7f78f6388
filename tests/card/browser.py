"""The card in Chromium, inside a real dsh whose model and vendors are on loopback."""

import json
import re
import shutil
import tomllib
from contextlib import contextmanager
from importlib.resources import files

from playwright.sync_api import expect, sync_playwright

from searchrelay.settings.files import write_private
from tests.card import unpacked
from tests.dsh.hosts import NEWEST, DshHost
from tests.dsh.scripted_model import FINAL_ANSWER

TIMEOUT_MS = 60_000
LANGUAGES = ("en", "zh")
RPC = "/api/searchrelay/rpc"

_OFFLINE = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]
# dsh's page does not connect, even to loopback, while the machine has no network.
_ONLINE = "Object.defineProperty(Navigator.prototype, 'onLine', { get: () => true })"
_SET_HIDDEN = (
    "value => { Object.defineProperty(document, 'hidden', { value, configurable: true }) }"
)
_HOST_LOCALES = {"en": "en-US", "zh": "zh-CN"}

expect.set_options(timeout=TIMEOUT_MS)


def read_locale(language):
    path = files("searchrelay") / "dsh" / "bundle" / "locale" / f"{language}.json"
    return json.loads(path.read_text(encoding="utf-8"))


def store_keys(home, **keys):
    for engine, text in keys.items():
        write_private(home / "keys" / engine, text)


def read_config(home):
    return tomllib.loads((home / "config.toml").read_text(encoding="utf-8"))


@contextmanager
def launch_chromium():
    # With neither, Playwright uses its own download.
    executable = shutil.which("chromium") or shutil.which("chromium-browser")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=executable, args=_OFFLINE)


def make_installed_host(directory, version=NEWEST):
    """A dsh with searchrelay in its web profile, and a directory for the chat's workspace."""
    host = DshHost(version, directory, command=unpacked.get_unpacked_command(version))
    host.install_plugin("web")
    if version == NEWEST:
        entry = {"id": "workspace-controller", "config": {"documentsDirectory": str(directory)}}
        (host.home / "cordis.patch.yml").write_text(json.dumps([entry]))
    return host


class CardPage:
    """One user's browser on dsh's page.

    `external_requests` lists requests to other origins, which are aborted; `page_errors`
    lists uncaught errors; `responses` has the body of each RPC response.
    """

    def __init__(self, browser, web, language="en", *, is_first_visit=True, **options):
        self.web = web
        self.texts = read_locale(language)
        self.external_requests, self.page_errors, self.responses = [], [], []
        self.context = browser.new_context(locale=_HOST_LOCALES[language], **options)
        self.context.set_default_timeout(TIMEOUT_MS)
        self.context.add_init_script(_ONLINE)
        self.context.route(re.compile(f"^(?!{re.escape(web.origin)}/)"), self._abort_request)
        self.context.on("weberror", lambda event: self.page_errors.append(event.error.message))
        self.context.on("requestfinished", self._record_response)
        self.page = self.context.new_page()
        self.page.goto(web.url)
        if is_first_visit:
            self.page.get_by_role("button", name=re.compile("^(Continue|继续)$")).click()
        self.card = self.page.get_by_role("region", name="searchrelay", exact=True)
        self._chat = None

    def __enter__(self):
        return self

    def __exit__(self, error_type, *_):
        self.context.remove_listener("requestfinished", self._record_response)
        self.context.close()
        if not error_type:
            assert not self.external_requests, f"Requests left dsh: {self.external_requests}"
            assert not self.page_errors, f"The page threw: {self.page_errors}"

    def t(self, key, **values):
        return self.texts["card"][key].format(**values)

    def find_card_link(self):
        """The link that opens the card on dsh 0.2."""
        self.page.get_by_role("button", name=re.compile("^(Plugins|插件)$")).first.click()
        return self.page.get_by_text(self.texts["meta"]["title"], exact=True).first

    def reopen_card(self):
        """Mounts a new card, without reloading dsh's page."""
        if self.card.count():
            self.page.get_by_role("button", name=re.compile("^New session", re.I)).first.click()
            expect(self.card).to_have_count(0)
        with self.expect_action("find_imports"):
            self.find_card_link().click()

    def reload_view(self):
        """The card reloads when its window gains focus."""
        with self.expect_action("view"):
            self.page.evaluate("window.dispatchEvent(new Event('focus'))")

    @contextmanager
    def block_polling(self):
        """The card does not poll while the page is hidden."""
        self.page.evaluate(_SET_HIDDEN, True)
        yield
        self.page.evaluate(_SET_HIDDEN, False)

    def get_key(self, row, number):
        return row.get_by_role("group", name=self.t("keys.name", n=number))

    def open_settings_tab(self):
        """On 0.1, the card is a tab in Settings."""
        for name in ("^(Settings|设置)$", "^(Plugins|插件)$"):
            self.page.get_by_role("button", name=re.compile(name)).click()
        self.page.get_by_role("tab", name="searchrelay").click()

    def get_button(self, key, within=None, **values):
        return (within or self.card).get_by_role("button", name=self.t(key, **values), exact=True)

    def get_field(self, key, within=None):
        return (within or self.card).get_by_label(self.t(key), exact=True)

    def get_row(self, name):
        return self.card.get_by_role("listitem", name=name, exact=True)

    def get_drag_handle(self, name):
        return self.get_row(name).locator(".sr-handle")

    def get_call_order(self):
        return self.card.get_by_role("region", name=self.t("order")).locator(".sr-name")

    def open_row(self, name):
        expect(self.card.get_by_role("region", name=self.t("order"))).to_be_visible()
        row = self.get_row(name)
        if not row.count():
            self.card.locator(".sr-toggle").first.click()
        toggle = row.get_by_role("button", name=name, exact=True)
        if toggle.get_attribute("aria-expanded") == "false":
            toggle.click()
        return row

    def add_keys(self, name, *keys):
        row = self.open_row(name)
        self.get_field("keys.paste", row).fill("\n".join(keys))
        with self.expect_action("add_keys"):
            self.get_button("keys.save", row).click()
        expect(self.get_field("keys.paste", row)).to_be_empty()

    def submit_text(self, key, text, within=None, action="set"):
        self.get_field(key, within).fill(text)
        with self.expect_action(action):
            self.get_field(key, within).press("Enter")

    def select_choice(self, key, choice, within=None):
        with self.expect_action("set"):
            self.get_field(key, within).select_option(label=self.t(choice))

    def toggle_switch(self, key, within=None):
        with self.expect_action("set"):
            self.get_field(key, within).click()

    def drag_row(self, name, onto):
        self.get_drag_handle(name).hover()
        target = self.get_drag_handle(onto).bounding_box()
        self.page.mouse.down()
        self.page.mouse.move(target["x"], target["y"] + target["height"] / 2, steps=5)
        with self.expect_action("move_engine"):
            self.page.mouse.up()

    def expect_action(self, action):
        """A context manager that waits for the RPC response to `action`."""
        return self.page.expect_response(
            lambda response: (
                response.url.endswith(RPC) and response.request.post_data_json["action"] == action
            )
        )

    def call_tool_in_chat(self, model, tool, **arguments):
        """Makes the model call `tool` in a second tab, and returns the tool result."""
        if self._chat is None:
            self._chat = self.context.new_page()
            self._chat.goto(self.web.origin)
        model.steps.append((tool, arguments))
        turns = len(model.results) + 1
        composer = self._chat.locator("[role=textbox][contenteditable=true]")
        composer.fill("go")
        composer.press("Enter")
        answers = self._chat.get_by_role("paragraph").filter(has_text=FINAL_ANSWER)
        expect(answers).to_have_count(turns)
        self.page.bring_to_front()
        return model.results[-1]

    def _abort_request(self, route):
        self.external_requests.append(route.request.url)
        route.abort()

    def _record_response(self, request):
        if request.url.endswith(RPC):
            self.responses.append(request.response().text())
