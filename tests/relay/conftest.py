import pytest

from searchrelay import Relay
from tests.support.homes import write_home
from tests.support.vendors import make_mock_server


@pytest.fixture
def vendors():
    with make_mock_server() as running:
        yield running


@pytest.fixture
def write_settings(home, vendors):
    """Hedging is off unless a test's settings say otherwise: a busy machine would set it off."""

    def write(keys, settings="", **engine_settings):
        if "routing.strategy" not in settings:
            settings += "\nrouting.strategy = 'fallback'"
        write_home(home, vendors, keys, settings, **engine_settings)

    return write


@pytest.fixture
async def relay():
    async with Relay() as opened:
        yield opened
