"""The lifecycle of the Python child process, under the bundle's JavaScript."""

import asyncio
import json
import os
import shutil
import signal
import stat
import sys
import threading
from pathlib import Path

import pytest

import searchrelay
from searchrelay.dsh.install.launch import build_launch
from searchrelay.settings import AppPaths
from searchrelay.types.results import Source
from tests.dsh.helpers import LOOPBACK_ALLOWED, has_exited, make_key, wait_until
from tests.dsh.node_host import stage_bundle
from tests.offline import GUARDS


def make_command_with_prelude(code):
    """A command that runs `code`, and then the child as usual."""
    start = "import runpy; runpy.run_module('searchrelay.dsh', run_name='__main__')"
    return sys.executable, "-c", f"{code}\n{start}"


def start_hanging_search(node, vendors):
    vendors.set_behavior("tavily", "hang", times=1)
    before = len(vendors.calls)
    call = node.start_call("search", query="never answered")
    wait_until(lambda: len(vendors.calls) > before)
    return call


@pytest.fixture(autouse=True)
def _long_search_timeout(settings):
    settings.write_config("search.timeout = 300\n")
    settings.store_keys("tavily")


def test_python_starts_on_first_use_and_serves_every_call(node, vendors):
    vendors.set_behavior("tavily", lambda call: [Source(f"https://a.example/{call.subject}", "A")])
    assert node.get_result("tools") == []
    assert node.find_children() == []

    calls = [node.start_call("search", query=f"q{number}") for number in range(40)]

    urls = [node.wait_for_response(call)["result"]["sources"][0]["url"] for call in calls]
    assert urls == [f"https://a.example/q{number}" for number in range(40)]
    assert len(node.find_children()) == 1


def test_cancellation_does_not_affect_other_calls(node, vendors):
    slow = start_hanging_search(node, vendors)
    assert node.get_result("search", query="meanwhile")["sources"]
    (child,) = node.find_children()

    node.get_result("abort", id=slow)

    assert node.wait_for_response(slow)["error"]["code"] == "WEB_ABORTED"
    wait_until(lambda: vendors.calls[0].disconnected)
    assert node.get_result("search", query="afterwards")["sources"]
    assert node.find_children() == [child]


def test_cancellation_returns_immediately_and_kills_hung_child(node):
    node.get_result("search", query="first")
    (child,) = node.find_children()
    child.suspend()
    stuck = node.start_call("search", query="stuck")

    node.get_result("abort", id=stuck)

    assert node.wait_for_response(stuck)["error"]["code"] == "WEB_ABORTED"
    assert not has_exited(child)
    node.get_result("fireTimer", delayMs=10_000)
    wait_until(lambda: not child.is_running())
    assert node.get_result("search", query="again")["sources"]


def test_crash_fails_pending_calls_and_next_call_restarts_child(node, vendors, settings):
    call = start_hanging_search(node, vendors)
    node.find_children()[0].kill()

    error = node.wait_for_response(call)["error"]

    assert (error["kind"], error["code"]) == ("crashed", "WEB_PROVIDER_CRASHED_RETRY")
    assert node.get_result("search", query="again")["sources"]
    assert "exited during this call" in settings.log


def test_child_exits_when_host_is_killed_during_search(node, vendors):
    start_hanging_search(node, vendors)
    (child,) = node.find_children()

    node.process.kill()

    wait_until(lambda: has_exited(child))


def test_child_exits_despite_blocked_thread(start_node):
    blocked_thread = "import threading; threading.Thread(target=threading.Event().wait).start()"
    node = start_node(command=make_command_with_prelude(blocked_thread))
    node.get_result("search", query="tides")
    (child,) = node.find_children()

    node.process.kill()

    wait_until(lambda: has_exited(child))


def test_unload_cancels_calls_and_prevents_restart(node, vendors):
    call = start_hanging_search(node, vendors)
    (child,) = node.find_children()

    node.get_result("unload")

    assert node.wait_for_response(call)["error"]["code"] == "WEB_ABORTED"
    wait_until(lambda: has_exited(child))
    assert node.get_error("search", query="late")["code"] == "WEB_ABORTED"
    assert node.find_children() == []


@pytest.mark.skipif(os.name == "nt", reason="Windows has no such signal to send")
def test_child_ignores_sigint(node):
    node.get_result("search", query="first")
    (child,) = node.find_children()

    child.send_signal(signal.SIGINT)

    assert node.get_result("search", query="second")["sources"]
    assert node.find_children() == [child]


def test_idle_timeout_stops_child_only_without_pending_calls(start_node, vendors, settings):
    node = start_node(idle_seconds=0.05)
    vendors.set_behavior("tavily", "ok", delay=0.3)

    assert node.get_result("search", query="slower than the idle limit")["sources"]
    wait_until(lambda: not node.find_children())
    assert node.get_result("search", query="again")["sources"]
    assert settings.log.count("started") == 2


def test_upgrade_restarts_child_without_dropping_calls(start_node, vendors, settings, tmp_path):
    installed = tmp_path / "site-packages" / "searchrelay"
    shutil.copytree(Path(searchrelay.__file__).parent, installed)
    variables = {"SEARCHRELAY_HOME": str(settings.home), "PYTHONPATH": str(installed.parent)}
    node = start_node(variables=variables)
    release = threading.Event()

    async def respond_when_released(_):
        while not release.is_set():
            await asyncio.sleep(0.01)
        return "ok"

    vendors.set_behavior("tavily", respond_when_released, times=1)
    in_flight = node.start_call("search", query="begun before")
    wait_until(lambda: vendors.calls)
    (old,) = node.find_children()
    with (installed / "types" / "version.py").open("a") as file:
        file.write('VERSION = "99.0"\n')

    later = [node.start_call("search", query=f"after {number}") for number in range(5)]
    assert all(node.wait_for_response(call)["result"]["sources"] for call in later)
    release.set()

    assert node.wait_for_response(in_flight)["result"]["sources"]
    wait_until(lambda: has_exited(old))
    assert len(vendors.calls) == 6
    assert settings.log.count("searchrelay 99.0 started") == 1


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        (("/no/such/python",), "ENOENT"),
        ((sys.executable, "-S", "-m", "searchrelay.dsh"), "No module named"),
        (
            make_command_with_prelude("import searchrelay.types.version as v; v.DSH_PROTOCOL += 1"),
            "not match",
        ),
        (("",), "empty"),
    ],
    ids=["no interpreter", "uninstalled", "other protocol", "damaged record"],
)
def test_start_error_has_cause_and_hint(start_node, command, cause):
    node = start_node(command=command)

    for error in node.get_error("search", query="x"), node.get_result("card", body="{}")["error"]:
        assert error["kind"] == "python"
        assert cause in error["message"]
        assert "`searchrelay dsh install`" in error["message"]


def test_reinstall_fixes_running_host(start_node, home, tmp_path):
    node = start_node(command=("/no/such/python",))
    assert node.get_error("search", query="x")["kind"] == "python"

    stage_bundle(tmp_path / "bundle", home)

    assert node.get_result("search", query="x")["sources"]


def test_non_protocol_output_is_ignored(start_node):
    noise = "print('null\\n42\\nhalf a line', end='', flush=True)"
    assert start_node(command=make_command_with_prelude(noise)).get_result("search", query="x")[
        "sources"
    ]


def test_child_inherits_only_allowed_variables_and_not_cwd(start_node, home, tmp_path):
    workspace_variables = {
        "DEEPSEEK_API_KEY": "the-model-key",
        "EXA_API_KEY": "a-workspace-key",
        "SEARCHRELAY_HOME": str(tmp_path),
        "XDG_CONFIG_HOME": str(tmp_path),
        "PYTHONSTARTUP": "x.py",
        "SSLKEYLOGFILE": "stolen.log",
    }
    node = start_node(env={**workspace_variables, "no_proxy": "intranet.example"}, cwd=tmp_path)
    node.get_result("search", query="x")
    (child,) = node.find_children()

    variables = child.environ()
    assert variables.pop("SEARCHRELAY_HOME") == str(home)
    assert variables.pop("PYTHONPATH") == GUARDS["PYTHONPATH"]  # added by the loopback guard
    assert variables.pop("MALLOC_ARENA_MAX") == "1"
    assert variables.pop("MALLOC_MMAP_THRESHOLD_") == "65536"
    assert variables["no_proxy"] == "intranet.example"
    assert not variables.keys() & workspace_variables.keys()
    assert variables.keys() <= set(build_launch(AppPaths.from_home()).inherit)
    assert Path(child.cwd()) != tmp_path


def test_internal_error_is_logged_without_its_message(start_node, settings):
    bug = (
        "from searchrelay.relay import Relay\n"
        "async def search(self, query, **_): raise KeyError(query)\n"
        "Relay.search = search"
    )
    node = start_node(command=make_command_with_prelude(bug))

    error = node.get_error("search", query="a private question")

    assert "KeyError" in error["message"]
    wait_until(lambda: "unexpected KeyError in" in settings.log)
    assert "private" not in error["message"] + settings.log
    assert node.get_error("fetch", url="")["code"] == "WEB_INVALID_URL"


def test_log_has_mode_600_and_drops_oldest_lines(start_node, settings):
    log_flood = "import sys\nfor n in range(3000): print(f'line {n}', 'x' * 200, file=sys.stderr)"
    start_node(command=make_command_with_prelude(log_flood)).get_result("search", query="x")

    wait_until(lambda: "started" in settings.log)
    status = (settings.home / "dsh.log").stat()
    assert status.st_size <= 256 * 1024
    assert "line 2999 " in settings.log
    assert "line 0 " not in settings.log
    assert os.name == "nt" or stat.S_IMODE(status.st_mode) == 0o600


def test_unwritable_log_does_not_fail_calls(start_node, settings):
    node = start_node(log=str(settings.home / "config.toml" / "dsh.log"))
    assert node.get_result("search", query="x")["sources"]


def test_advanced_tools_setting_is_case_insensitive(start_node, settings):
    settings.write_config("[DSH]\nAdvanced_Tools = true\n")
    assert len(start_node().get_result("tools")) == 3


def test_malformed_card_message_is_rejected_without_echo(node, settings):
    body = json.dumps({"action": "add_keys", "text": make_key("exa")})[:-1]

    reply = node.get_result("card", body=body)

    assert reply["error"]["kind"] == "invalid"
    assert "`searchrelay dsh install`" in reply["error"]["message"]
    assert make_key("exa") not in json.dumps(reply) + settings.log


def test_search_does_not_import_card_or_html_extraction(start_node, settings, tmp_path):
    settings.write_config(LOOPBACK_ALLOWED)
    loaded = tmp_path / "modules"
    record = f"lambda: open({str(loaded)!r}, 'w').write(' '.join(sys.modules))"
    node = start_node(
        command=make_command_with_prelude(f"import atexit, sys; atexit.register({record})")
    )
    node.get_result("search", query="x")
    (child,) = node.find_children()
    node.get_result("unload")
    wait_until(lambda: has_exited(child))

    heavy = {"searchrelay.admin", "searchrelay.extraction.html", "click", "rich", "selectolax"}
    assert "searchrelay.dsh.bridge.search" in loaded.read_text().split()
    assert not heavy & set(loaded.read_text().split())
