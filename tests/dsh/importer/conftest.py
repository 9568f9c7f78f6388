import pytest

from searchrelay.admin import Admin
from searchrelay.relay import Relay
from tests.dsh.importer.helpers import LegacyHome


@pytest.fixture
async def admin(home):
    async with Relay(home) as relay:
        yield Admin(relay)


@pytest.fixture
def legacy_home(tmp_path, admin):
    return LegacyHome(tmp_path / "旧的 dsh", admin)


@pytest.fixture
def settings():
    """Overrides the autouse fixture in tests/dsh: an import starts from an empty home."""
