"""dsh's own JavaScript, taken out of a wheel's executable and run under Node.

No wheel's executable can serve the web page. The archive's layout is private to dsh, which is why
the versions are pinned.
"""

import json
import mmap
import struct
from pathlib import Path

from tests.dsh import hosts, tools

_SCOPE = Path("node_modules/@deepseek-ai")
_PICKER = "dsh-host-directory-picker"


def get_unpacked_command(version: str) -> list[Path]:
    """The command that replaces the `dsh` executable."""
    directory = tools.build_once(
        f"dsh-unpacked-{version}", lambda directory: _unpack_host(version, directory)
    )
    return [tools.NODE, directory / _SCOPE / "dsh/lib/bin.js"]


def _unpack_host(version, directory):
    with (
        hosts.install_executable(version).open("rb") as file,
        mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as image,
    ):
        start, length = _find_asset(image, b"__pkg_manifest__")
        manifest = json.loads(image[start : start + length])
        archive, _ = _find_asset(image, b"__pkg_archive__")
        root = manifest["entrypoint"].removeprefix("/snapshot").partition("/node/")[0] + "/node/"
        for name, (offset, size) in manifest["offsets"].items():
            if name.startswith(root):
                path = directory / name.removeprefix(root)
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(image[archive + offset : archive + offset + size])
    # 0.2.1rc2 keeps this package where one of its importers cannot find it.
    if not (picker := directory / _SCOPE / _PICKER).exists():
        nested = min((directory / _SCOPE).rglob(_PICKER))
        picker.symlink_to(nested.relative_to(picker.parent))


def _find_asset(image, name):
    """The offset and length of an asset, stored as name length, name, data length, data."""
    header = struct.pack("<Q", len(name)) + name
    end = image.rfind(header) + len(header)
    return end + 8, struct.unpack_from("<Q", image, end)[0]
