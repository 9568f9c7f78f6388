"""Keeps a Python process from connecting, sending or resolving anything beyond loopback."""

import errno
import socket
import sys
from ipaddress import ip_address

BLOCKED_MESSAGE = "tests may only use loopback"

_LOOKUPS = ("socket.getaddrinfo", "socket.gethostbyname", "socket.gethostbyaddr")
_SENDS = ("socket.connect", "socket.sendto", "socket.sendmsg")


def _is_loopback(host):
    if isinstance(host, bytes):
        host = host.decode("latin-1")
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _check_destination(sock, address):
    if (
        address
        and sock.family in (socket.AF_INET, socket.AF_INET6)
        and not _is_loopback(address[0])
    ):
        raise OSError(errno.ENETUNREACH, f"{BLOCKED_MESSAGE}, not {address[0]}")


def _audit_socket_event(event, args):
    if event in _SENDS:
        _check_destination(*args)
    elif event in _LOOKUPS or event == "socket.getnameinfo":
        host = args[0][0] if isinstance(args[0], tuple) else args[0]
        if host is not None and not _is_loopback(host):
            raise socket.gaierror(socket.EAI_NONAME, f"{BLOCKED_MESSAGE}, not {host}")


def _wrap_socket_method(method):
    def call_checked(self, *args):
        _check_destination(self, args[-1])
        return method(self, *args)

    return call_checked


def install_guard():
    sys.addaudithook(_audit_socket_event)
    # Given a name, these resolve it before their audit event is raised.
    for name in ("connect", "connect_ex", "sendto"):
        setattr(socket.socket, name, _wrap_socket_method(getattr(socket.socket, name)))
