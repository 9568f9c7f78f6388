"""The proxy settings of Windows and macOS. Linux desktops pass theirs on as variables.

urllib reads these too, but its bypass checks block on DNS and it treats SOCKS as HTTP on macOS.
"""

import re
import sys
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from msgspec import Struct

if sys.platform == "win32":
    lazy import winreg
elif sys.platform == "darwin":
    lazy import _scproxy


class SystemProxies(Struct, frozen=True):
    """A proxy for each URL scheme, and the bypassed hosts (`<local>`: names with no dot)."""

    urls: Mapping[str, str] = {}
    bypass: tuple[str, ...] = ()


def read_system_proxies() -> SystemProxies:
    if sys.platform == "win32":
        path = r"Software\Microsoft\Windows\CurrentVersion\Internet Settings"
        values = {}
        with suppress(OSError), winreg.OpenKey(winreg.HKEY_CURRENT_USER, path) as key:
            for name in ("ProxyEnable", "ProxyServer", "ProxyOverride"):
                values[name] = winreg.QueryValueEx(key, name)[0]
        return parse_windows_settings(values)
    if sys.platform == "darwin":
        with suppress(ImportError):
            return parse_macos_settings(_scproxy._get_proxies(), _scproxy._get_proxy_settings())
    return SystemProxies()


def parse_windows_settings(values: Mapping[str, Any]) -> SystemProxies:
    """`ProxyServer` is `host:port`, or a list like `http=host:port;socks=host:port`."""
    server = str(values.get("ProxyServer", "")).strip()
    if not values.get("ProxyEnable") or not server:
        return SystemProxies()
    proxies = dict(re.findall(r"(\w+)=([^;\s]+)", server)) or {"http": server, "https": server}
    bypass = re.findall(r"[^;\s]+", str(values.get("ProxyOverride", "")))
    return SystemProxies(_map_by_scheme(proxies), tuple(bypass))


def parse_macos_settings(proxies: Mapping[str, str], settings: Mapping[str, Any]) -> SystemProxies:
    simple = ["<local>"] if settings.get("exclude_simple") else []
    bypass = [entry for entry in settings.get("exceptions", ()) if entry]
    return SystemProxies(_map_by_scheme(proxies), (*bypass, *simple))


def _map_by_scheme(proxies: Mapping[str, str]) -> dict[str, str]:
    socks = "socks5://" + proxies["socks"].rpartition("://")[2] if "socks" in proxies else ""
    return {scheme: url for scheme in ("http", "https") if (url := proxies.get(scheme) or socks)}
