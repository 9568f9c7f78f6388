"""The browser's command line and environment."""

import os
import re
import secrets
from collections.abc import Mapping

MAX_SCRIPT_HEAP_MB = 512

_DISABLED_FEATURES = (
    # Background traffic and multicast.
    *("AutofillServerCommunication", "NetworkTimeServiceQuerying", "OptimizationHints"),
    *("MediaRouter", "PreconnectToSearch", "Translate", "WebRtcHideLocalIpsWithMdns"),
    # These request the https URL in place of the given http URL.
    *("HttpsUpgrades", "HttpsFirstBalancedModeAutoEnable"),
    # Each of these starts another renderer process for every tab.
    *("InitialWebUI", "PreloadTopChromeWebUI", "WebUIOmniboxAimPopup", "WebUIOmniboxPopup"),
    *("WebUIReloadButton", "SpareRendererForSitePerProcess", "BackForwardCache"),
)
_FLAGS = (
    "--headless",
    "--window-size=1280,2000",
    "--no-startup-window",
    "--no-first-run",
    "--no-default-browser-check",
    "--disable-gpu",
    "--disable-3d-apis",
    "--mute-audio",
    "--deny-permission-prompts",
    "--block-new-web-contents",
    f"--js-flags=--max-old-space-size={MAX_SCRIPT_HEAP_MB}",
    "--renderer-process-limit=8",
    # No access to the user's keychain, extensions or account.
    "--password-store=basic",
    "--use-mock-keychain",
    "--disable-extensions",
    "--disable-component-extensions-with-background-pages",
    "--disable-default-apps",
    "--disable-sync",
    # No background traffic.
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-domain-reliability",
    "--disable-breakpad",
    "--no-pings",
    f"--disable-features={','.join(_DISABLED_FEATURES)}",
    # No UDP, which would bypass the proxy. The last two are Chrome's and the headless shell's.
    "--disable-quic",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    # Every tab runs at full speed, although none is in the foreground.
    "--disable-background-timer-throttling",
    "--disable-backgrounding-occluded-windows",
    "--disable-renderer-backgrounding",
    # Edge would otherwise restart itself without the DevTools pipes.
    "--edge-skip-compat-layer-relaunch",
)
# What the browser needs to start. Keys and proxy credentials are not passed on.
_INHERITED_VARIABLE = re.compile(
    r"PATH|HOME|USER|LANG|LC_\w+|TZ|TMPDIR|XDG_RUNTIME_DIR|FONTCONFIG_\w+|CHROME_DEVEL_SANDBOX"
    r"|(?:DY)?LD_LIBRARY_PATH|SYSTEMROOT|SYSTEMDRIVE|WINDIR|TEMP|TMP|USERPROFILE|PROGRAMDATA"
    r"|(?:LOCAL)?APPDATA|PROGRAMFILES(?:\(X86\))?"
)


def create_tunnel_host() -> str:
    """The only name that the browser can resolve. Pages must not be able to guess it."""
    return f"{secrets.token_hex(8)}.invalid"


def build_arguments(tunnel_host: str, *, is_root: bool) -> list[str]:
    """The browser cannot open a connection, except to `tunnel_host`, which maps to loopback.

    The resolver rules apply to IP literals too, and also hold if a policy overrides the proxy.
    """
    return [
        *_FLAGS,
        f"--host-resolver-rules=MAP {tunnel_host} 127.0.0.1, MAP * ~NOTFOUND",
        "--proxy-server=http://unresolvable.invalid:1",
        "--proxy-bypass-list=<-loopback>",
        *(["--no-sandbox"] if is_root else []),  # Chromium cannot start its sandbox as root
    ]


def is_root_user() -> bool:
    return hasattr(os, "geteuid") and os.geteuid() == 0


def filter_environment(environ: Mapping[str, str]) -> dict[str, str]:
    return {name: value for name, value in environ.items() if _INHERITED_VARIABLE.fullmatch(name)}
