"""The TLS context, which trusts the system's certificates and the user's CA file."""

import os
import ssl
import sys
from contextlib import suppress
from pathlib import Path

lazy import truststore

from searchrelay.types.errors import RelayError

# Debian and Arch, Fedora, Alpine and the BSDs, SUSE.
_SYSTEM_BUNDLES = (
    "/etc/ssl/certs/ca-certificates.crt",
    "/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem",
    "/etc/ssl/cert.pem",
    "/etc/ssl/ca-bundle.pem",
)


def make_context(ca_file: str | None) -> ssl.SSLContext:
    """A context that always verifies certificates. It takes tens of milliseconds, so reuse it."""
    files = [os.environ.get("SSL_CERT_FILE")]
    context: ssl.SSLContext
    if sys.platform in ("win32", "darwin"):
        context = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    else:
        # Here truststore would parse the whole bundle again for every connection.
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        defaults = ssl.get_default_verify_paths()
        bundles = (*_SYSTEM_BUNDLES, defaults.openssl_cafile)
        files.append(next((bundle for bundle in bundles if Path(bundle).is_file()), None))
        if defaults.capath:
            context.load_verify_locations(capath=defaults.capath)
    for path in {Path(file).resolve() for file in files if file}:
        with suppress(OSError, ValueError):  # OpenSSL also ignores a stale SSL_CERT_FILE
            _load_ca_file(context, path)
    if ca_file:
        try:
            _load_ca_file(context, Path(ca_file).expanduser())
        except OSError, ValueError, RuntimeError:
            raise RelayError(
                "settings",
                f"network.ca_file ({ca_file}) is missing, unreadable or holds no certificate.",
                hint="Set it to a PEM or DER file, or unset it.",
            ) from None
    context.set_alpn_protocols(["http/1.1"])
    return context


def _load_ca_file(context: ssl.SSLContext, path: Path) -> None:
    data = path.read_bytes()
    # PEM is ASCII, so this removes a BOM, UTF-16's padding and comments in any language.
    text = data.decode("ascii", "ignore").replace("\0", "")
    context.load_verify_locations(cadata=text if "-----BEGIN" in text else data)
