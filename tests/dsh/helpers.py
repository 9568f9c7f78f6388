import re
import time

import psutil

from searchrelay.settings.files import write_private

LOOPBACK_ALLOWED = '[fetch]\nallow_private = ["127.0.0.1"]\n'


class SettingsDirectory:
    """The test's config directory: every engine uses the mock server, and keyless is disabled."""

    def __init__(self, home, vendors):
        self.home = home
        self._vendors = vendors
        self.write_config()

    def write_config(self, toml=""):
        if LOOPBACK_ALLOWED not in toml:
            # No result page is reachable, so reading would only start worker processes.
            toml = f"search.read = 0\n{toml}"
        routing = '[routing]\nstrategy = "fallback"\nkeyless = "never"\n'
        write_private(self.home / "config.toml", f"{toml}\n{routing}{self._vendors.build_config()}")

    def store_keys(self, *engines):
        for engine in engines:
            write_private(self.home / "keys" / engine, f"{make_key(engine)}\n")

    def read_keys(self, engine):
        path = self.home / "keys" / engine
        return path.read_text().split() if path.exists() else []

    @property
    def log(self):
        return (self.home / "dsh.log").read_text(encoding="utf-8")


def make_key(engine):
    return f"made-up-{engine}-key-0123456789"


def make_search_call(*queries):
    return "web_search", {"queries": list(queries)}


def make_fetch_call(url):
    return "web_fetch", {"url": url}


def find_next_page_url(text):
    match = re.search(r"To read on, fetch (\S+#relay-offset=\d+)", text)
    return match and match[1]


def wait_until(condition, timeout=60):
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        assert time.monotonic() < deadline, f"condition was not met in {timeout} s"
        time.sleep(0.02)
    return value


def has_exited(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def snapshot_directory(directory):
    """Every path under `directory`, with each file's bytes."""
    paths = sorted(directory.rglob("*"))
    return {
        str(path.relative_to(directory)): path.is_file() and path.read_bytes() for path in paths
    }
