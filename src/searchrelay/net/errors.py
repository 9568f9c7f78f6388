"""Translate transport exceptions into `RelayError`.

Library messages are never passed on: they quote URLs, headers and the peer's bytes.
"""

import errno
import re
import ssl

from searchrelay.common.proxy import Proxy
from searchrelay.net.request_context import RequestContext, RequestStage
from searchrelay.types.errors import RelayError

_LOCAL_ERRNOS = {
    *(errno.ENETDOWN, errno.ENETUNREACH, errno.EHOSTUNREACH, errno.EADDRNOTAVAIL),  # offline
    *(errno.EACCES, errno.EPERM, errno.EMFILE, errno.ENFILE),  # firewall; no file descriptors
}
# ERROR_NETWORK_UNREACHABLE and ERROR_HOST_UNREACHABLE, whose `errno` is EINVAL.
_LOCAL_WINERRORS = (1231, 1232)
_CONNECTION_HINT = "Check the connection, or set network.proxy if this network needs a proxy."
_TIMEOUT_STEPS = {RequestStage.SENT: "answer", RequestStage.HEADERS_RECEIVED: "finish its response"}


class ProxyRefusedError(Exception):
    """The proxy opened no tunnel. `status` is an HTTP status, or None for a malformed response."""

    def __init__(self, status: int | None) -> None:
        self.status = status


def translate_error(error: BaseException, context: RequestContext, timeout: float) -> RelayError:
    """Classify `error` by `context.stage`. `timeout` is the request's limit in seconds."""
    host, proxy = context.target.host, context.proxy
    via = f" through the proxy {proxy}" if proxy else ""
    if isinstance(error, ssl.SSLCertVerificationError):
        peer = f"the proxy {proxy}" if proxy and context.stage < RequestStage.CONNECTED else host
        reason = getattr(error, "verify_message", None) or "verification failed"
        return RelayError(
            "network",
            f"The certificate of {peer} is not trusted ({reason}).",
            hint="If your network inspects HTTPS, set network.ca_file or SSL_CERT_FILE to its CA "
            "certificate.",
        )
    if proxy and (proxy_error := _translate_proxy_error(error, context, proxy)):
        return proxy_error
    if context.stage == RequestStage.RESOLVING:
        detail = f"DNS gave no address for {host}."
        return RelayError("network", detail, hint=_CONNECTION_HINT, transient=True)
    if isinstance(error, TimeoutError):
        step = _TIMEOUT_STEPS.get(context.stage, "connect")
        detail = f"{host} did not {step} within {round(max(timeout, 0), 1):g} s{via}."
        return RelayError("timeout", detail, transient=True)
    if context.stage == RequestStage.HEADERS_RECEIVED:
        detail = f"{host} sent a truncated or malformed body{via}."
    elif context.stage == RequestStage.SENT:
        detail = f"{host} sent no valid HTTP response{via}."
    elif isinstance(error, ssl.SSLError):
        detail = f"{host} failed the TLS handshake."
    elif isinstance(error, OSError) and (code := _get_local_error_code(error)):
        detail = f"This machine cannot connect to {host} ({code})."
        return RelayError("network", detail, hint=_CONNECTION_HINT, transient=True)
    else:
        detail = f"{host} refused or dropped the connection."
    return RelayError("outage", detail, transient=True)


def _get_local_error_code(error: OSError) -> str | None:
    """The name of `error` if its cause is on this machine or its network."""
    if error.errno in _LOCAL_ERRNOS:
        return errno.errorcode[error.errno]
    # When several addresses fail, aiohappyeyeballs keeps `winerror` only in the combined message.
    codes = [getattr(error, "winerror", None), *map(int, re.findall(r"WinError (\d+)", str(error)))]
    winerrors = [code for code in codes if code is not None]
    if winerrors and all(code in _LOCAL_WINERRORS for code in winerrors):
        return f"WinError {winerrors[0]}"
    return None


def _translate_proxy_error(
    error: BaseException, context: RequestContext, proxy: Proxy
) -> RelayError | None:
    host, transient = context.target.host, True
    if context.stage < RequestStage.CONNECTED:
        problem, hint = "cannot be reached", "Start it, or correct its address."
        if proxy.scheme == "https":
            hint += " Most proxies are written http://, even for HTTPS."
    elif not isinstance(error, ProxyRefusedError):
        if context.stage >= RequestStage.SENT or isinstance(error, TimeoutError):
            return None
        problem = f"dropped the connection to {host}"
        hint = "Check its upstream, and its scheme and port."
    elif error.status is not None and error.status >= 500:
        problem, hint = f"could not reach {host}", "Check its upstream and its rules."
    elif error.status in (401, 407):  # tinyproxy answers wrong credentials with 401
        problem, hint = "requires valid credentials", "Put USER:PASSWORD@ before its host."
        transient = False
    else:
        problem, hint = f"refused to connect to {host}", "Check its rules, and its scheme and port."
        transient = False
    return RelayError("network", f"The proxy {proxy} {problem}.", hint=hint, transient=transient)
