"""A copy installed outside the checkout searches, reads documents and serves each interface."""

import json
import os
import re
import shutil
import socket
import subprocess
import sys
import tarfile
import zipfile
from pathlib import Path

import aiohttp
import pytest
from mcp import Client, StdioServerParameters
from uv import find_uv_bin

from searchrelay import __version__
from tests.dsh.helpers import make_fetch_call, make_search_call
from tests.dsh.hosts import DshHost
from tests.extraction.formats.office_files import make_docx, make_word_paragraph
from tests.extraction.formats.pdfs import make_pdf
from tests.offline import remove_guards
from tests.support.homes import write_home
from tests.support.site import MockSite
from tests.support.vendors import make_mock_server

ROOT = Path(__file__).parents[2]
UV = find_uv_bin()
# Installers need the network, so they get neither the fixtures' environment nor the loopback guard.
INSTALLING = remove_guards(os.environ)

pytestmark = pytest.mark.timeout(900)


def run_command(*command, env=INSTALLING, **options):
    done = subprocess.run(command, env=env, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    directory = tmp_path_factory.mktemp("built")
    run_command(UV, "build", "--python", sys.executable, "--out-dir", directory, ROOT)
    [wheel], [sdist] = directory.glob("*.whl"), directory.glob("*.tar.gz")
    with tarfile.open(sdist) as archive:
        archive.extractall(directory, filter="data")
    clone = directory / f"searchrelay-{__version__}"
    git = ["git", "-C", clone, "-c", "user.name=test", "-c", "user.email=test@example.com"]
    for arguments in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "Release"]):
        run_command(*git, *arguments)
    return {"wheel": wheel, "sdist": sdist, "git": f"git+{clone.as_uri()}", "clone": clone}


@pytest.fixture
def vendors(home):
    with make_mock_server() as running:
        write_home(home, running, {}, "fetch.allow_private = ['127.0.0.1']\nsearch.read = 0")
        yield running


def install_package(installer, source, directory):
    """Returns the environment's Python."""
    pinned = ["--constraint", ROOT / "requirements.lock"]
    if installer == "pip":
        run_command(sys.executable, "-m", "venv", directory)
        run_command(
            directory / "bin/python", "-m", "pip", "install", "--no-compile", *pinned, source
        )
        return directory / "bin/python"
    directories = {"UV_TOOL_DIR": str(directory), "UV_TOOL_BIN_DIR": str(directory / "bin")}
    run_command(
        UV,
        "tool",
        "install",
        "--python",
        sys.executable,
        *pinned,
        source,
        env=INSTALLING | directories,
    )
    return directory / "searchrelay/bin/python"


async def search_over_http(command, options):
    token = run_command(command, "token", "show", **options).strip()
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
    with subprocess.Popen(
        [command, "serve", "--port", str(port)], stdout=subprocess.PIPE, **options
    ) as server:
        try:
            server.stdout.readline()
            async with aiohttp.request(
                "GET", f"http://127.0.0.1:{port}/t/{token}/searxng/search?q=ebb&format=json"
            ) as response:
                return await response.json()
        finally:
            server.terminate()


@pytest.mark.parametrize("source", ["wheel", "sdist", "git"])
@pytest.mark.parametrize("installer", ["pip", "uv tool"])
async def test_installed_package_serves_every_interface(
    built, installer, source, tmp_path, vendors
):
    directory = tmp_path / "my tools 工具"
    python, command = (
        install_package(installer, built[source], directory),
        directory / "bin/searchrelay",
    )
    outside = {"env": dict(os.environ), "cwd": tmp_path}

    assert str(directory) in run_command(
        python, "-c", "import searchrelay as s; print(s.__file__)", **outside
    )
    assert __version__ in run_command(command, "--version", **outside)
    assert json.loads(run_command(command, "search", "tides", "--json", **outside))["sources"]

    async with Client(StdioServerParameters(command=str(command), args=["mcp"], **outside)) as mcp:
        assert "](https://" in (await mcp.call_tool("web_search", {"query": "sea"})).content[0].text

    host = DshHost("0.2.1rc2", tmp_path)
    host.install_plugin(python=python)
    with MockSite() as site:
        sources, page = host.run_turn(
            make_search_call("moon"), make_fetch_call(site.add_resource("/tides"))
        ).results
    assert "](https://" in sources
    assert "the sea rises to meet it" in page

    documents = [
        make_pdf("High water at noon"),
        make_docx(make_word_paragraph("High water at noon")),
    ]
    with MockSite() as site:
        for number, body in enumerate(documents):
            url = site.add_resource(f"/{number}", body, 200, "application/octet-stream")
            assert "High water at noon" in run_command(command, "fetch", url, **outside)

    assert (await search_over_http(command, outside))["results"]
    assert len(vendors.calls) == 4


def test_readme_first_commands_work_in_fresh_clone(built, tmp_path, vendors, home):
    clone = shutil.copytree(built["clone"], tmp_path / "clone")
    lines = re.findall(
        r"(?m)^python (scripts/run\.py [^#]+)", (clone / "README.md").read_text("utf-8")
    )
    options = {"env": INSTALLING | {"SEARCHRELAY_HOME": str(home)}, "cwd": clone}
    run_command(sys.executable, "scripts/run.py", "--version", **options)
    options["env"] = dict(os.environ)
    found, demo = (run_command(sys.executable, *line.split(), **options) for line in lines)
    assert "https://" in found
    assert "out of quota" in demo


def test_wheel_contains_package_type_marker_and_licence(built):
    names = zipfile.ZipFile(built["wheel"]).namelist()
    assert {name.split("/")[0] for name in names} == {
        "searchrelay",
        f"searchrelay-{__version__}.dist-info",
    }
    assert "searchrelay/py.typed" in names
    assert any(name.endswith("/LICENSE") for name in names)
    assert f"## {__version__}" in (built["clone"] / "CHANGELOG.md").read_text("utf-8")


def test_lock_file_pins_all_packages_without_index_url():
    lines = [
        line for line in (ROOT / "requirements.lock").read_text().splitlines() if line[0] != "#"
    ]
    assert all(re.fullmatch(r"[\w.-]+==[\w.]+( ; [^/:]+)?", line) for line in lines)
    installed = run_command(UV, "pip", "freeze", "--python", sys.executable, "--exclude-editable")
    expected = {line.split(" ;")[0] for line in lines if ";" not in line}
    assert expected <= set(installed.split())
