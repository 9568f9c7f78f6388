"""The real dsh hosts, each run in a scratch home with its model and its own search on loopback."""

import json
import os
import subprocess
import sys
import urllib.request
from contextlib import contextmanager
from pathlib import Path

from tests.dsh import tools
from tests.dsh.repository import UserAccount
from tests.dsh.scripted_model import FINAL_ANSWER, ScriptedModel
from tests.offline import GUARDS

OLDEST, NEWEST = VERSIONS = ("0.1.2rc1", "0.2.1rc2")
TIMEOUT = 150


def install_executable(version: str) -> Path:
    """The host's one executable, installed on first use."""
    runtime = tools.install_wheel(f"deepseek-harness-runtime-bin=={version}")
    programs = runtime.glob("deepseek_harness_runtime/runtime/deepseek-harness-sdk-runtime-*")
    return min(programs, key=lambda path: len(path.name))  # the longer names are helper executables


class DshHost:
    """One user's dsh under `directory`. PATH contains only `dsh` and, optionally, pnpm.

    `command` replaces the executable, for a host that was unpacked to run under Node.
    """

    def __init__(self, version, directory, *, pnpm=False, command=None):
        self.version = version
        self.command = command or [install_executable(version)]
        self.home = directory / "dsh home 家"
        self.workspace = directory / "workspace"
        self.bin = directory / "bin"
        self.user = UserAccount(directory / "user", self.bin)
        for path in (self.home, self.workspace):
            path.mkdir(parents=True)
        (self.bin / "dsh").symlink_to(install_executable(version))
        # The 0.1 wheels cannot load this row.
        self._patch = directory / "no-titles.yml"
        self._patch.write_text("[{id: session-title-llm, disabled: true}]")
        path = [str(self.bin)]
        if pnpm:
            path.append(tools.get_pnpm_path())
        self.env = {
            **GUARDS,
            "PATH": os.pathsep.join(path),
            "HOME": str(self.user.home),
            "TMPDIR": str(self.user.home),
            "LANG": "C.UTF-8",
            "DSH_HOME": str(self.home),
            "DSH_TELEMETRY_DISABLED": "1",
            "DEEPSEEK_API_KEY": "scripted-model-key",
            "npm_config_offline": "true",
            "npm_config_update_notifier": "false",
        }

    def get_profile_directory(self, name="headless") -> Path:
        return self.home / "profiles" / name

    def build_environment(self, model) -> dict[str, str]:
        search = f"{model.url}/official-search"
        return {**self.env, "DEEPSEEK_BASE_URL": model.url, "DEEPSEEK_SEARCH_BASE_URL": search}

    def run_dsh(self, *arguments, model=None) -> str:
        """Runs the host, asserts exit status 0, and returns its stdout."""
        with model or ScriptedModel() as running:
            completed = self._run_command(
                [*self.command, *arguments], self.build_environment(running)
            )
        assert completed.returncode == 0, completed.stdout + completed.stderr
        return completed.stdout

    def run_searchrelay(self, *arguments, python=sys.executable, env=None, **options):
        """Runs our command line as this user, on the test's config directory."""
        settings = {"SEARCHRELAY_HOME": os.environ["SEARCHRELAY_HOME"]}
        command = [python, "-m", "searchrelay", *arguments]
        return self._run_command(command, {**self.env, **settings, **(env or {})}, **options)

    def install_plugin(self, profile="headless", **options) -> dict:
        completed = self.run_searchrelay(
            "dsh", "install", "--profile", profile, "--json", **options
        )
        assert completed.returncode == 0, completed.stdout + completed.stderr
        return json.loads(completed.stdout)

    def add_plugin(self, name, source):
        """Another author's plugin, in the headless profile."""
        directory = self.get_profile_directory() / "node_modules" / name
        directory.mkdir()
        manifest = {"name": name, "version": "1.0.0", "main": "index.mjs"}
        (directory / "package.json").write_text(json.dumps(manifest))
        (directory / "index.mjs").write_text(source)
        entry = f"- insert: [{{id: {name}, name: {name}}}]\n"
        (self.get_profile_directory() / "cordis.patch.yml").write_text(entry)

    def run_turn(self, *steps) -> ScriptedModel:
        """One headless turn in which the model takes `steps`. See ScriptedModel."""
        model = ScriptedModel(*steps)
        printed = self.run_dsh("--profile", "headless", "--patch", self._patch, "go", model=model)
        assert FINAL_ANSWER in printed
        return model

    def run_sdk_turn(self, *steps) -> tuple[ScriptedModel, list[str | None]]:
        """A turn in the sdk profile, which also shows each tool result's error code."""
        model, codes = ScriptedModel(*steps), []
        start = {"cwd": str(self.workspace), "provider": "deepseek-official"}
        prompt = {"sessionId": "one", "contentBlocks": [{"type": "text", "text": "go"}]}
        with self.start_process("--profile", "sdk", model=model) as process:

            def send_request(method, params):
                request = {"jsonrpc": "2.0", "id": method, "method": method, "params": params}
                print(json.dumps(request), file=process.stdin, flush=True)

            send_request("initialize", {**start, "model": "deepseek-v4-flash"})
            for message in map(json.loads, process.stdout):
                assert "error" not in message, message
                if message.get("id") == "initialize":
                    send_request("session/prompt", prompt)
                event = message.get("params", {}).get("event", {})
                if event.get("type") == "tool/result":
                    codes.append(event["data"].get("error", {}).get("code"))
                elif event.get("type") == "turn/end":
                    return model, codes
        raise AssertionError("dsh ended before the turn did")

    @contextmanager
    def start_process(self, *arguments, model=None):
        """The host as a live process, which ends with the block."""
        with (
            model or ScriptedModel() as running,
            subprocess.Popen(
                [*self.command, *arguments[:2], "--patch", self._patch, *arguments[2:]],
                env=self.build_environment(running),
                cwd=self.workspace,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                encoding="utf-8",
            ) as process,
        ):
            try:
                yield process
            finally:
                process.kill()

    @contextmanager
    def serve_web(self, model=None):
        """The web profile, serving on loopback."""
        with self.start_process(
            "--profile", "web", "--no-open", "--port", "0", model=model
        ) as process:
            for line in process.stdout:
                if "?token=" in line:
                    yield WebSession(line[line.index("http") :].split()[0], process)
                    return
            raise AssertionError("dsh ended without serving its page")

    def _run_command(self, command, env, **options):
        return subprocess.run(
            command,
            env=env,
            cwd=self.workspace,
            **(options or {"stdin": subprocess.DEVNULL}),
            capture_output=True,
            encoding="utf-8",
            timeout=TIMEOUT,
            check=False,
        )


class WebSession:
    """A running web profile. `url` carries the token that signs a browser in."""

    def __init__(self, url, process):
        self.url = url
        self.process = process
        self.origin = url.partition("/?")[0]
        self._opener = None

    def post_json(self, path, message):
        if self._opener is None:
            self._opener = urllib.request.build_opener(urllib.request.HTTPCookieProcessor())
            self._opener.open(self.url, timeout=TIMEOUT).close()
        request = urllib.request.Request(
            self.origin + path, json.dumps(message).encode(), {"content-type": "application/json"}
        )
        with self._opener.open(request, timeout=TIMEOUT) as response:
            return json.load(response)

    def call_remote(self, method, **arguments):
        """A call that the host's own pages make."""
        request = {"type": "client-request", "rpcId": "1", "method": method}
        result = self.post_json(f"/api/{method}", {**request, "payload": {"args": arguments}})[
            "result"
        ]
        assert result["ok"], result
        return result["value"]

    def call_card_rpc(self, message):
        """Returns the RPC response to a card message."""
        return self.post_json("/api/searchrelay/rpc", message)
