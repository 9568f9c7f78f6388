import os

import pytest
from hypothesis import HealthCheck, settings

from searchrelay.net.system_proxy import SystemProxies
from tests.offline import GUARDS, loopback_only

loopback_only.install_guard()
os.environ |= GUARDS

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=60,
    suppress_health_check=[HealthCheck.too_slow, HealthCheck.function_scoped_fixture],
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """An empty home directory, and none of the developer's own keys, proxies or dsh."""
    for name in list(os.environ):
        if name.upper().endswith(("_KEY", "_PROXY")):
            monkeypatch.delenv(name)
    monkeypatch.setattr("searchrelay.net.proxies.read_system_proxies", SystemProxies)
    monkeypatch.setenv("DSH_HOME", str(tmp_path / "dsh-home"))
    directory = tmp_path / "searchrelay-home"
    monkeypatch.setenv("SEARCHRELAY_HOME", str(directory))
    return directory
