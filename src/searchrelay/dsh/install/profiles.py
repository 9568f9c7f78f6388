"""dsh's home directory and the profiles in it."""

import json
import os
import re
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from searchrelay.common.text import format_single_line
from searchrelay.common.validation import suggest_name
from searchrelay.types.errors import RelayError

PACKAGE = "searchrelay"
PATCH = "cordis.patch.yml"

_STANDARD_PROFILES = ("web", "desktop", "headless", "sdk")
_CREATE_TIMEOUT_SECONDS = 120


def get_dsh_home() -> Path:
    """DSH_HOME, or ~/.dsh if it is blank, as dsh resolves it."""
    configured = os.environ.get("DSH_HOME", "")
    return Path(configured if configured.strip() else "~/.dsh").expanduser().absolute()


def get_staging_directory(home: Path) -> Path:
    """The profiles' `file:` dependency. Not in site-packages, which may be deleted."""
    return home / "plugins" / PACKAGE


def get_environments_directory(home: Path) -> Path:
    """Contains the private environments. bundle/host/private-environment.js has the same path."""
    return home / "storages" / PACKAGE / "environments"


@dataclass(frozen=True)
class Profile:
    home: Path
    name: str

    def __post_init__(self) -> None:
        if self.name in ("", ".", "..", "node_modules") or re.search(r"[/\\\0]", self.name):
            raise RelayError("invalid", "--profile takes a name, such as web or desktop.")

    @property
    def directory(self) -> Path:
        return self.home / "profiles" / self.name

    @property
    def manifest_file(self) -> Path:
        return self.directory / "package.json"

    @property
    def user_patches(self) -> tuple[Path, Path]:
        """In the order that dsh applies them, after every bundle."""
        return self.directory / PATCH, self.home / PATCH

    def get_package_directory(self, name: str = PACKAGE) -> Path:
        return self.directory / "node_modules" / name

    def has_manifest(self) -> bool:
        return self.manifest_file.is_file()

    def read_manifest(self) -> dict[str, Any]:
        """The manifest, with defaults for `dependencies` and `dsh.profile.bundles`."""
        try:
            manifest: dict[str, Any] = json.loads(self.manifest_file.read_bytes())
            profile = manifest.setdefault("dsh", {}).setdefault("profile", {})
            match manifest.setdefault("dependencies", {}), profile.setdefault("bundles", []):
                case dict(), list():
                    return manifest
            reason = "its dependencies or bundles have the wrong type"
        except OSError as error:
            reason = str(error.strerror)
        except ValueError, AttributeError:
            reason = "it is not a JSON object"
        raise RelayError(
            "settings", f"Cannot use {self.manifest_file}: {reason}.", hint="Fix or restore it."
        )

    def list_bundles(self) -> list[str]:
        return list(map(str, self.read_manifest()["dsh"]["profile"]["bundles"]))

    def has_plugin(self) -> bool:
        """Also true if the plugin is disabled."""
        try:
            return PACKAGE in (*self.read_manifest()["dependencies"], *self.list_bundles())
        except RelayError:
            return self.get_package_directory().exists()

    def has_source_bundle(self) -> bool:
        """Whether `dsh plugin add` installed the repository, which builds its own environment."""
        return (self.get_package_directory() / "runtime.lock").is_file()

    def create_profile(self) -> None:
        """Run dsh to create the profile, because the template depends on its version."""
        missing = f"dsh has no profile {self.name} in {self.home}"
        if self.name == "desktop":
            raise RelayError(
                "invalid", f"{missing}.", hint="Open the desktop app once, quit it, and retry."
            )
        program = shutil.which("dsh")
        if program is None:
            raise RelayError(
                "invalid",
                f"{missing}, and there is no `dsh` on PATH to create it.",
                hint="Start dsh once and retry; if it keeps its files elsewhere, set DSH_HOME.",
            )
        try:
            stderr = subprocess.run(
                [program, "--profile", self.name, "--dump-default-config"],
                env={**os.environ, "DSH_HOME": str(self.home)},
                stdin=subprocess.DEVNULL,
                capture_output=True,
                timeout=_CREATE_TIMEOUT_SECONDS,
                check=False,
            ).stderr.decode(errors="replace")
        except (OSError, subprocess.TimeoutExpired) as error:
            stderr = str(error)
        if not self.has_manifest():
            cause = next(iter(re.findall(r"(?m)^\w*Error: (.*)", stderr)), stderr)
            raise RelayError(
                "invalid",
                f"{missing}, and did not create it ({format_single_line(cause, 200)}).",
                hint=f"The standard profiles are {', '.join(_STANDARD_PROFILES)}.",
            )


def list_profiles(home: Path) -> list[Profile]:
    names = sorted(path.parent.name for path in (home / "profiles").glob("*/package.json"))
    return [Profile(home, name) for name in names if name != "node_modules"]


def list_default_profiles(home: Path) -> list[Profile]:
    """The standard profiles that exist, and any other that has the plugin."""
    return [
        each for each in list_profiles(home) if each.name in _STANDARD_PROFILES or each.has_plugin()
    ]


def select_profiles(home: Path, name: str | None) -> list[Profile]:
    """The profile `name`, which must exist, or all profiles if it is None."""
    profiles = list_profiles(home)
    if name is None:
        return profiles
    if not Profile(home, name).directory.is_dir():
        hint = suggest_name(name, [each.name for each in profiles])
        raise RelayError(
            "invalid", f"dsh has no profile {name} in {home}.", hint=hint.strip() or None
        )
    return [Profile(home, name)]
