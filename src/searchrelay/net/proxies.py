"""Select the proxy for a request."""

import os
import re
import time
from collections.abc import Iterable
from contextlib import suppress

from searchrelay.common import hosts
from searchrelay.common.hosts import HostRule
from searchrelay.common.proxy import Proxy, parse_proxy
from searchrelay.common.urls import Target, is_loopback
from searchrelay.net.system_proxy import SystemProxies, read_system_proxies
from searchrelay.types.errors import RelayError

# Users toggle the system proxy while the process runs.
_SYSTEM_SETTINGS_TTL = 2.0

_SHORT_NETWORK = re.compile(r"([0-9]+(?:\.[0-9]+){0,2})(?:(?:\.\*)+|/([0-9]+))")


def _parse_proxy_setting(text: str, origin: str) -> Proxy:
    try:
        return parse_proxy(text, origin)
    except ValueError as error:
        raise RelayError("settings", f"The proxy in {origin} is invalid: {error}.") from None


def parse_bypass(entries: Iterable[str]) -> tuple[HostRule, ...]:
    """Parse `NO_PROXY`, Windows or macOS bypass entries. An invalid entry matches nothing."""
    rules: list[HostRule] = []
    for entry in entries:
        with suppress(ValueError):
            rules += _parse_bypass_entry(entry.lower())
    return tuple(rules)


def _parse_bypass_entry(entry: str) -> list[HostRule]:
    if short := _SHORT_NETWORK.fullmatch(entry):  # 192.168.* or 169.254/16
        octets = short[1].split(".")
        entry = ".".join([*octets, "0", "0", "0"][:4]) + f"/{short[2] or 8 * len(octets)}"
    if "*" in entry.removeprefix("*.") and re.fullmatch(r"[\w.*-]+", entry):
        return [HostRule(entry)]
    rule = hosts.parse_rule(entry)
    if not isinstance(rule.hosts, str) or entry.startswith("*."):
        return [rule]
    domain = rule.hosts.removeprefix("*.")
    return [HostRule(domain, rule.port), HostRule(f"*.{domain}", rule.port)]


class ProxySelector:
    """Precedence: `setting`, then environment variables, then the system's settings."""

    def __init__(self, setting: str | None) -> None:
        environ = os.environ
        self._configured: dict[str, tuple[str, str]] = {}
        for scheme in ("http", "https"):
            names = (f"{scheme}_proxy", f"{scheme.upper()}_PROXY", "all_proxy", "ALL_PROXY")
            candidates = [
                (setting or "", "network.proxy"),
                *((environ.get(n, ""), n) for n in names),
            ]
            if candidate := next(
                (candidate for candidate in candidates if candidate[0].strip()), None
            ):
                self._configured[scheme] = candidate
        no_proxy = f"{environ.get('no_proxy', '')},{environ.get('NO_PROXY', '')}"
        entries = re.findall(r"[^\s,;\"']+", no_proxy)
        self._bypass_all = "*" in entries
        self._no_proxy = parse_bypass(entry for entry in entries if entry != "*")
        self._system = SystemProxies()
        self._system_bypass: tuple[HostRule, ...] = ()
        self._system_expires_at = float("-inf")

    @property
    def secrets(self) -> tuple[str, ...]:
        secrets: list[str] = []
        for candidate in self._configured.values():
            with suppress(RelayError):
                if (proxy := _parse_proxy_setting(*candidate)).password:
                    secrets += [proxy.password, proxy.basic_token]
        return tuple(dict.fromkeys(secrets))

    def is_in_no_proxy(self, target: Target) -> bool:
        """Whether `NO_PROXY` names this host. `*` does not count."""
        return any(rule.matches(target.host, target.port) for rule in self._no_proxy)

    def has_proxy(self) -> bool:
        """Whether this machine uses a proxy for anything."""
        return not self._bypass_all and bool(self._configured or self._get_system_proxies().urls)

    def select_proxy(self, target: Target) -> Proxy | None:
        if not self.has_proxy() or is_loopback(target.host) or self.is_in_no_proxy(target):
            return None
        if self._configured:
            candidate = self._configured.get(target.scheme)
            return _parse_proxy_setting(*candidate) if candidate else None
        url = self._system.urls.get(target.scheme)
        if not url or self._is_bypassed_by_system(target):
            return None
        return _parse_proxy_setting(url, "the system's settings")

    def _is_bypassed_by_system(self, target: Target) -> bool:
        if "<local>" in self._system.bypass and not re.search("[.:]", target.host):
            return True
        return any(rule.matches(target.host, target.port) for rule in self._system_bypass)

    def _get_system_proxies(self) -> SystemProxies:
        if (now := time.monotonic()) >= self._system_expires_at:
            self._system = read_system_proxies()
            self._system_bypass = parse_bypass(self._system.bypass)
            self._system_expires_at = now + _SYSTEM_SETTINGS_TTL
        return self._system
