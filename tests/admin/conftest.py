import pytest

from tests.admin.fixtures import vendors

__all__ = ["vendors"]


@pytest.fixture(autouse=True)
def _hide_installed_browsers(monkeypatch):
    """The doctor would otherwise start the machine's browser in every test."""
    monkeypatch.setattr("searchrelay.fetchers.browser.discovery.list_candidates", lambda *_: [])
