import pytest

from searchrelay.net import HttpClient
from searchrelay.types.config import NetworkSettings
from tests.engines.helpers import EngineClient
from tests.support.vendors import make_mock_server


@pytest.fixture(scope="module")
def vendors():
    with make_mock_server() as server:
        yield server


@pytest.fixture
async def client(vendors):
    vendors.clear()
    http_client = HttpClient(NetworkSettings())
    yield EngineClient(vendors, http_client)
    await http_client.aclose()
