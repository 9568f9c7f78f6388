"""A module's tests share one host and one page, whose startup is most of a test's duration."""

import pytest

from tests.admin.fixtures import vendors
from tests.card.browser import CardPage, launch_chromium, make_installed_host
from tests.support.vendors import make_mock_server

__all__ = ["vendors"]


@pytest.fixture(scope="module")
def browser():
    with launch_chromium() as running:
        yield running


@pytest.fixture(scope="module")
def shared_home(tmp_path_factory):
    return tmp_path_factory.mktemp("card") / "config"


@pytest.fixture(scope="module")
def host(shared_home):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SEARCHRELAY_HOME", str(shared_home))
        return make_installed_host(shared_home.parent)


@pytest.fixture(scope="module")
def web(host):
    with host.serve_web() as session:
        yield session


@pytest.fixture(scope="module")
def english_page(browser, web):
    with CardPage(browser, web) as page:
        yield page


@pytest.fixture
def shared_vendors(web, shared_home, monkeypatch):
    """Resets the shared config directory."""
    monkeypatch.setenv("SEARCHRELAY_HOME", str(shared_home))
    web.call_card_rpc({"action": "clear"})
    with make_mock_server() as server:
        shared_home.mkdir(exist_ok=True)
        (shared_home / "config.toml").write_text(server.build_config(), encoding="utf-8")
        yield server
