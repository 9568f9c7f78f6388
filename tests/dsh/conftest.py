import json
from contextlib import ExitStack

import pytest

from tests.dsh import hosts
from tests.dsh.helpers import SettingsDirectory
from tests.dsh.node_host import NodeHost, stage_bundle
from tests.support.site import MockSite
from tests.support.vendors import make_mock_server


@pytest.fixture
def vendors():
    with make_mock_server() as running:
        yield running


@pytest.fixture
def site():
    with MockSite() as running:
        yield running


@pytest.fixture(autouse=True)
def settings(home, vendors):
    return SettingsDirectory(home, vendors)


@pytest.fixture(params=hosts.VERSIONS)
def version(request):
    return request.param


@pytest.fixture
def host(version, tmp_path):
    return hosts.DshHost(version, tmp_path)


@pytest.fixture
def start_node(tmp_path, home):
    """Starts the bundle under plain Node. Other keywords override fields of `Launch`."""
    with ExitStack() as stack:

        def start(*, env=None, cwd=None, **launch):
            bundle = stage_bundle(tmp_path / "bundle", home, **launch)
            return stack.enter_context(NodeHost(bundle, env=env, cwd=cwd))

        yield start


@pytest.fixture
def node(start_node, settings):
    settings.store_keys("tavily")
    return start_node()


@pytest.fixture
def dsh_home(tmp_path, monkeypatch):
    """Two profiles as dsh 0.2 makes them, with no dsh and no pnpm on PATH."""
    directory = tmp_path / "dsh 家"
    for name in ("web", "desktop"):
        profile = directory / "profiles" / name
        profile.mkdir(parents=True)
        bundles = ["@deepseek-ai/dsh-base", "@deepseek-ai/dsh-web-app"]
        manifest = {"private": True, "dependencies": {}, "dsh": {"profile": {"bundles": bundles}}}
        (profile / "package.json").write_text(json.dumps(manifest, indent=2) + "\n")
        (profile / "cordis.patch.yml").write_text("# Your patch layer\n[]\n")
    monkeypatch.setenv("DSH_HOME", str(directory))
    monkeypatch.setenv("PATH", str(tmp_path / "no-programs"))
    return directory
