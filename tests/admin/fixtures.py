import pytest

from tests.settings.helpers import write_file
from tests.support.vendors import make_mock_server


@pytest.fixture
def vendors(home):
    """A mock server for every engine, and no keys."""
    with make_mock_server() as server:
        write_file(home / "config.toml", server.build_config())
        yield server
