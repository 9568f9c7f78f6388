"""The environment that the bundle builds for itself, under Node.js with the real uv and pip."""

import json
import os
import platform
import re
import signal
import subprocess
from contextlib import ExitStack
from pathlib import Path

import psutil
import pytest

from tests.dsh.helpers import has_exited, wait_until
from tests.dsh.node_host import NodeHost
from tests.dsh.repository import BUNDLE, PYTHON, UserAccount, copy_repository

VIEW, RETRY = (json.dumps({"action": action}) for action in ("view", "retry"))


@pytest.fixture
def user(tmp_path):
    return UserAccount(tmp_path / "user 家", tmp_path / "bin")


@pytest.fixture
def repository(tmp_path):
    return copy_repository(tmp_path / "repository")


@pytest.fixture
def start_host(repository, user, settings, tmp_path):
    settings.store_keys("tavily")
    for name in (".git", "src"):
        (tmp_path / "workspace" / name).mkdir(parents=True)
    with ExitStack() as stack:

        def start(**variables):
            unset = {name: None for name in os.environ if name.startswith(("PIP_", "UV_", "XDG_"))}
            env = unset | user.env | {"PATH": str(user.bin), "HOME": str(user.home)} | variables
            host = NodeHost(repository / BUNDLE, env=env, cwd=tmp_path / "workspace/src")
            return stack.enter_context(host)

        yield start


def list_environments():
    return sorted(Path(os.environ["DSH_HOME"], "storages/searchrelay/environments").iterdir())


def wait_for_card(host):
    """The card's first response after the build has ended."""

    def get_final_response():
        response = host.get_result("card", body=VIEW)
        return response.get("error", {}).get("kind") != "installing" and response

    return wait_until(get_final_response, timeout=200)


def wait_for_step(host, step):
    wait_until(lambda: host.get_result("card", body=VIEW)["error"]["data"] == {"step": step})


def assert_search_succeeds(host):
    assert "result" in wait_for_card(host)
    assert host.get_result("search", query="tides")["sources"]


def test_concurrent_hosts_build_once_and_build_outlives_its_host(start_host, user):
    user.add_python()
    user.add_uv()
    with user.pause_uv():
        first = start_host()
        wait_for_step(first, "packages")
        second = start_host()
        wait_for_step(second, "lock")
        call = first.start_call("fetch", url="")
        first.get_result("fireTimer", delayMs=15_000)
        error = first.wait_for_response(call)["error"]
        assert error["code"] == "WEB_PROVIDER_INSTALLING_RETRY_LATER"
        assert "downloading and installing packages" in error["message"]
        call = second.start_call("search", query="cancelled while it waits")
        second.get_result("abort", id=call)
        assert second.wait_for_response(call)["error"]["code"] == "WEB_ABORTED"
        first.process.stdin.close()
        assert first.process.wait(60) == 0

    assert_search_succeeds(second)
    assert "result" in start_host(PATH="").get_result("card", body=VIEW)
    assert user.list_uv_calls() == ["pip"]
    assert len(list_environments()) == 1


def test_interrupted_or_damaged_build_is_repeated(start_host, user):
    user.add_python()
    user.add_uv()
    with user.pause_uv():
        host = start_host()
        wait_until(user.list_uv_calls)
        (bootstrap,) = psutil.Process(host.process.pid).children()
        host.process.kill()
        os.killpg(bootstrap.pid, signal.SIGKILL)
        wait_until(lambda: has_exited(bootstrap))

    assert_search_succeeds(start_host())

    (environment,) = list_environments()
    next(environment.glob("lib/*/site-packages/searchrelay/dsh/bridge/server.py")).unlink()
    host = start_host()
    assert host.get_error("search", query="x")["code"] == "WEB_PROVIDER_PYTHON_CANNOT_START"
    assert_search_succeeds(host)
    assert user.list_uv_calls() == ["pip"] * 3


def test_update_builds_new_environment_and_deletes_unused_ones(start_host, user, repository):
    user.add_python()
    user.add_uv()
    assert_search_succeeds(start_host())
    (previous,) = list_environments()
    (unused := previous.with_name("unused")).mkdir()
    os.utime(unused, (0, 0))
    with (repository / "src/searchrelay/types/version.py").open("a") as file:
        file.write('VERSION = "99.0"\n')

    assert wait_for_card(start_host())["result"]["view"]["versions"]["searchrelay"] == "99.0"
    assert len(list_environments()) == 2
    assert previous.exists()
    assert not unused.exists()


def test_hint_names_command_that_runs(start_host, user, vendors):
    user.add_python()
    user.add_uv()
    vendors.set_behavior("tavily", "quota")
    host = start_host()
    wait_for_card(host)

    command = host.get_error("search", query="tides")["message"].partition("searchrelay is: ")[2]

    assert "tavily" in subprocess.check_output(f"{command} keys list", shell=True, text=True)
    assert "searchrelay is: " not in host.get_error("fetch", url="")["message"]


def test_missing_python_is_reported_and_uv_alone_suffices(start_host, user, tmp_path):
    for directory in ("workspace/.venv/bin", "node_modules/.bin"):
        (tmp_path / directory).mkdir(parents=True)
        (tmp_path / directory / "python3").symlink_to(PYTHON)
    path = f".venv/bin::{tmp_path}/workspace/.venv/bin:{tmp_path}/node_modules/.bin:{user.bin}"
    host = start_host(PATH=path)

    error = host.get_error("search", query="tides")
    assert error["code"] == "WEB_PROVIDER_NEEDS_UV_OR_PYTHON_INSTALLED"
    assert "install uv (https://docs.astral.sh/uv/) or Python 3.15" in error["message"]

    name = f"cpython-{platform.python_version()}-linux-{platform.machine()}-gnu"
    (managed := user.home / ".local/share/uv/python" / name / "bin").mkdir(parents=True)
    (managed / "python3.15").symlink_to(PYTHON)
    user.add_uv()
    assert wait_for_card(host)["error"]["kind"] == "no_python"
    host.get_result("card", body=RETRY)
    assert_search_succeeds(host)
    assert user.list_uv_calls() == ["run", "pip"]


def test_pip_mirror_is_preferred_and_wrong_hash_is_rejected(start_host, user, repository):
    user.add_python()
    user.add_uv()
    user.configure_pip()
    lock = repository / "runtime.lock"
    pin = re.search(r"(?m)^click==\S+", lock.read_text())[0]
    lock.write_text(f"{pin} --hash=sha256:{'0' * 64}\n")
    host = start_host()

    error = wait_for_card(host)["error"]

    assert error["kind"] == "install_failed"
    pip_error, uv_error = error["data"]["cause"].splitlines()
    assert (pip_error.split()[0], uv_error.split()[0]) == ("pip", "uv")
    assert "0" * 64 in pip_error
    assert "0" * 64 in uv_error
    assert not list(list_environments()[0].glob("launch-*"))
    assert host.get_result("card", body=VIEW)["error"] == error
    assert user.list_uv_calls() == ["pip"]


def test_install_error_hides_index_credentials(start_host, user):
    (user.bin / "uv").write_text("#!/bin/sh\necho 'no https://me:Pw7secret@a.example/' >&2; exit 1")
    (user.bin / "uv").chmod(0o755)

    error = start_host().get_error("search", query="tides")

    assert error["code"] == "WEB_PROVIDER_INSTALL_FAILED"
    assert "no https://***@a.example/" in error["message"]
