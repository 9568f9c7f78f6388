"""How each program is installed, set up and started. All get the same two engines."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from uv import find_uv_bin

from benchmarks.speed.programs import HttpServer, McpServer, Program
from searchrelay.types.version import DSH_PROTOCOL
from tests.dsh.tools import build_once, install_npm_package
from tests.support.homes import write_home

ROOT = Path(__file__).resolve().parents[2]
DRIVER = Path(__file__).with_name("python_driver.py")
PEERS = ("web-search-plus-mcp==5.1.2", "litellm==1.116.0", "mcp-server-fetch==2026.10.24")
NPM_PEER = "pi-web-access@0.48.0"


def install_peer(requirement, directory):
    """Into an environment of its own, compiled, as a user would have it."""
    uv = [find_uv_bin(), "--quiet"]
    subprocess.run([*uv, "venv", "--clear", "--python", sys.executable, directory], check=True)
    subprocess.run(
        [*uv, "pip", "install", "--compile-bytecode", "--python", directory, requirement],
        check=True,
    )


def install_peers():
    return [install_npm_package(NPM_PEER).parent] + [
        build_once(
            peer.replace("==", "-"), lambda directory, peer=peer: install_peer(peer, directory)
        )
        / "bin"
        for peer in PEERS
    ]


class Launcher:
    def __init__(self, vendors, scratch, bin_directory):
        self._vendors, self._scratch, self._bin_directory = vendors, scratch, bin_directory
        self._node_modules, self._plus, self._litellm, self._fetch = install_peers()

    def make_environment(self, settings=""):
        """A new, empty home for one of our programs, with the ledger and the cache on."""
        home = self._make_home()
        keys = {"firecrawl": 1, "linkup": 1}
        write_home(home, self._vendors, keys, f"fetch.allow_private = ['127.0.0.1']\n{settings}")
        return {"HOME": str(home), "SEARCHRELAY_HOME": str(home), "PATH": os.defpath}

    def run_command(self, environment, *arguments):
        command = [self._bin_directory / "searchrelay", *arguments]
        return subprocess.run(command, env=environment, capture_output=True, check=True).stdout

    def start_python(self):
        return Program([self._bin_directory / "python", "-P", DRIVER], self.make_environment())

    def start_mcp(self):
        return McpServer([self._bin_directory / "searchrelay", "mcp"], self.make_environment())

    def start_http(self):
        return HttpServer([self._bin_directory / "searchrelay", "serve"], self.make_environment())

    def start_dsh_child(self, read=0):
        command = [self._bin_directory / "python", "-P", "-m", "searchrelay.dsh", str(DSH_PROTOCOL)]
        return Program(command, self.make_environment(f"search.read = {read}"))

    def start_web_search_plus(self):
        home, base = self._make_home(), self._vendors.url
        order = {"order": "custom", "provider_priority": ["firecrawl", "linkup"]}
        config = {
            "version": 1,
            "auto_routing": order | {"fallback_provider": "linkup"},
            "firecrawl": {"api_url": f"{base}/firecrawl/v2/search"},
            "linkup": {"api_url": f"{base}/linkup/v1/search"},
        }
        (home / "config.json").write_text(json.dumps(config))
        environment = {
            "HOME": str(home),
            "WEB_SEARCH_PLUS_CONFIG": str(home / "config.json"),
            "WSP_CACHE_DIR": str(home / "cache"),
            "FIRECRAWL_API_KEY": "fake-key-0001",
            "LINKUP_API_KEY": "fake-key-0002",
        }
        return McpServer([self._plus / "web-search-plus-mcp"], environment)

    def start_litellm(self):
        offline = {"LITELLM_OFFLINE_MODE": "true", "LITELLM_LOCAL_MODEL_COST_MAP": "true"}
        command = [self._litellm / "python", "-P", DRIVER, self._vendors.url]
        return Program(command, {"HOME": str(self._make_home()), **offline})

    def start_mcp_server_fetch(self):
        # With no Node on its PATH it extracts in Python, which is its faster mode.
        command = [self._fetch / "mcp-server-fetch", "--allow-private-ips", "--ignore-robots-txt"]
        return McpServer(command, {"HOME": str(self._make_home()), "PATH": str(self._fetch)})

    def start_pi_web_access(self):
        home = self._make_home()
        (home / ".pi/agent").mkdir(parents=True)
        config = {"ssrf": {"allowRanges": ["127.0.0.1/32"]}}
        (home / ".pi/agent/web-search.json").write_text(json.dumps(config))
        script = self._node_modules / "pi-web-access/dist/mcp-cli.js"
        return McpServer([shutil.which("node"), script], {"HOME": str(home)})

    def _make_home(self):
        return Path(tempfile.mkdtemp(dir=self._scratch))
