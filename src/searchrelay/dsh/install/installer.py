"""Install and uninstall. Both edit the profile themselves, so they need neither dsh nor pnpm."""

from collections.abc import Callable, Mapping
from pathlib import Path

from msgspec import Struct

from searchrelay.common.text import format_single_line
from searchrelay.dsh.install import launch, patch_text, routing, staging
from searchrelay.dsh.install.profiles import (
    PACKAGE,
    Profile,
    get_environments_directory,
    get_staging_directory,
    list_default_profiles,
    list_profiles,
    select_profiles,
)
from searchrelay.dsh.install.transaction import (
    FileTransaction,
    open_transaction,
    read_text_lossless,
)
from searchrelay.settings import AppPaths
from searchrelay.types import limits
from searchrelay.types.errors import RelayError
from searchrelay.types.version import VERSION

_DEPENDENCY = f"file:../../plugins/{PACKAGE}"


class InstallSummary(Struct, frozen=True):
    """The selected profiles, and a sentence for each change."""

    profiles: tuple[str, ...]
    changes: tuple[str, ...]


def install_plugin(paths: AppPaths, dsh_home: Path, name: str | None = None) -> InstallSummary:
    """Install or upgrade in the profile `name`, or in all default profiles. Idempotent."""
    launch.reject_cached_python()
    profiles = list_default_profiles(dsh_home) if name is None else []
    profiles = profiles or [Profile(dsh_home, "web" if name is None else name)]
    launch_config = launch.build_launch(paths)
    if start_error := launch.probe_launch(launch_config):
        raise RelayError(
            "settings",
            f"dsh could not start searchrelay with {launch_config.command[0]} ({start_error}).",
            hint="Install searchrelay into that Python, not through PYTHONPATH. "
            "Nothing was changed.",
        )
    files = staging.build_bundle_files(launch_config)
    with open_transaction(dsh_home) as changes:
        for profile in profiles:
            if not profile.has_manifest():
                profile.create_profile()
                changes.messages.append(f"Created the dsh profile {profile.name}.")
        _stage_bundle(changes, get_staging_directory(dsh_home), files)
        for profile in profiles:
            other = _find_other_config_directory(profile, paths)
            _add_to_profile(changes, profile, files)
            if other:
                changes.messages.append(
                    f"Profile {profile.name} now uses the keys and settings in "
                    f"{paths.config.parent}, not those in {other}."
                )
            _remove_overrides(changes, profile)
    return InstallSummary(tuple(profile.name for profile in profiles), tuple(changes.messages))


def restore_routing(dsh_home: Path) -> InstallSummary:
    """Route each profile that lists the plugin to it, without changing the plugin's files."""
    profiles = [each for each in list_profiles(dsh_home) if PACKAGE in each.list_bundles()]
    with open_transaction(dsh_home) as changes:
        for profile in profiles:
            _update_manifest(changes, profile, listed=True)
            _remove_overrides(changes, profile)
    return InstallSummary(tuple(profile.name for profile in profiles), tuple(changes.messages))


def uninstall_plugin(paths: AppPaths, dsh_home: Path, name: str | None = None) -> InstallSummary:
    selected = select_profiles(dsh_home, name)
    # `dsh plugin remove` leaves behind a copy that pnpm did not make.
    profiles = [
        each for each in selected if each.has_plugin() or each.get_package_directory().exists()
    ]
    with open_transaction(dsh_home) as changes:
        # A remaining entry that names searchrelay would make every search fail.
        for path in dict.fromkeys(path for each in selected for path in each.user_patches):
            if path.is_file() and PACKAGE in read_text_lossless(path):
                _remove_patch_field(
                    changes,
                    path,
                    "config",
                    routing.references_plugin,
                    "`web` entry that named searchrelay",
                )
        for profile in profiles:
            other = _find_other_config_directory(profile, paths)
            # Unlist first: a bundle that is listed but missing stops dsh 0.1 from starting.
            _update_manifest(changes, profile, listed=False)
            changes.remove_directory(profile.get_package_directory())
            changes.messages.append(f"Removed searchrelay from profile {profile.name}.")
            if other:
                changes.messages.append(
                    f"It used the keys and settings in {other}, which are kept."
                )
        staged = get_staging_directory(dsh_home)
        in_use = any(map(Profile.has_plugin, list_profiles(dsh_home)))
        if staged.is_dir() and not in_use and not staging.find_unknown_files(staged):
            changes.remove_directory(staged)
            changes.messages.append(f"Removed {staged}.")
        if (environments := get_environments_directory(dsh_home)).is_dir() and not in_use:
            changes.remove_directory(environments)
            changes.messages.append(f"Removed {environments}.")
    return InstallSummary(tuple(profile.name for profile in profiles), tuple(changes.messages))


def _find_other_config_directory(profile: Profile, paths: AppPaths) -> Path | None:
    """The config directory of the profile's plugin, if it differs from that of `paths`."""
    recorded = staging.read_launch(profile.get_package_directory())
    if recorded is None or recorded.config == str(paths.config):
        return None
    return Path(recorded.config).parent


def _stage_bundle(changes: FileTransaction, directory: Path, files: Mapping[str, bytes]) -> None:
    if staging.contains_files(directory, files):
        return
    if names := format_single_line(
        ", ".join(staging.find_unknown_files(directory)), limits.DIAGNOSTIC
    ):
        raise RelayError(
            "settings",
            f"{directory} contains user-owned files ({names}).",
            hint="Move them elsewhere and retry.",
        )
    changes.replace_directory(directory, files)
    changes.messages.append(f"Wrote the plugin to {directory}.")


def _add_to_profile(changes: FileTransaction, profile: Profile, files: Mapping[str, bytes]) -> None:
    verb = "Updated" if profile.has_plugin() else "Installed"
    is_stale = not staging.contains_files(profile.get_package_directory(), files)
    if is_stale:
        changes.replace_directory(profile.get_package_directory(), files)
    if _update_manifest(changes, profile, listed=True, dependency=_DEPENDENCY) or is_stale:
        changes.messages.append(f"{verb} searchrelay {VERSION} in profile {profile.name}.")


def _remove_overrides(changes: FileTransaction, profile: Profile) -> None:
    for path in profile.user_patches:
        description = "`web` entry that overrode searchrelay"
        _remove_patch_field(changes, path, "config", routing.overrides_plugin, description)
        description = "field that disabled searchrelay"
        _remove_patch_field(changes, path, "disabled", routing.disables_plugin, description)


def _update_manifest(
    changes: FileTransaction, profile: Profile, *, listed: bool, dependency: str | None = None
) -> bool:
    """List the bundle last, so that its routing wins, or unlist it. True if the file changed."""
    manifest = profile.read_manifest()
    bundles = [name for name in profile.list_bundles() if name != PACKAGE]
    if listed:
        manifest["dependencies"] |= {PACKAGE: dependency} if dependency else {}
        bundles.append(PACKAGE)
    else:
        manifest["dependencies"].pop(PACKAGE, None)
    manifest["dsh"]["profile"]["bundles"] = bundles
    if manifest == profile.read_manifest():
        return False
    changes.rewrite_file(profile.manifest_file, staging.format_json(manifest))
    return True


def _remove_patch_field(
    changes: FileTransaction,
    path: Path,
    field: str,
    predicate: Callable[[patch_text.Entry], bool],
    description: str,
) -> None:
    if not path.is_file():
        return
    text = read_text_lossless(path)
    edited = patch_text.remove_field(text, path, field, predicate)
    if edited != text:
        backup = changes.back_up_file(path)
        changes.rewrite_file(path, edited)
        changes.messages.append(
            f"Removed the {description} from {path}; the old file is {backup.name}."
        )
