"""The doctor's checks of each dsh profile."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache

import msgspec

from searchrelay.admin.findings import Finding
from searchrelay.dsh.install import staging
from searchrelay.dsh.install.launch import Launch, probe_launch
from searchrelay.dsh.install.profiles import (
    PACKAGE,
    Profile,
    get_dsh_home,
    get_environments_directory,
    get_staging_directory,
    list_default_profiles,
)
from searchrelay.dsh.install.routing import resolve_routing
from searchrelay.dsh.install.variable_keys import COPY_COMMAND, VariableKeys
from searchrelay.settings import AppPaths
from searchrelay.types.errors import RelayError


def check_profiles(paths: AppPaths) -> list[Finding]:
    """A profile without the plugin is not an error: the plugin is optional."""
    profiles = list_default_profiles(get_dsh_home())
    if not profiles:
        return [Finding("dsh", True, f"There is no profile in {get_dsh_home()}.")]
    # Profiles usually share one launch command, and each probe starts a process.
    probe = cache(lambda recorded: probe_launch(msgspec.json.decode(recorded, type=Launch)))
    findings: list[Finding] = []
    for profile in profiles:
        try:
            findings += _check_profile(profile, paths, probe)
        except (RelayError, OSError) as error:
            findings.append(_report_file_error(profile, error))
    if any(map(Profile.has_plugin, profiles)):
        findings += _check_variable_keys(paths)
    return findings


def _check_variable_keys(paths: AppPaths) -> Iterator[Finding]:
    """Not an error, since those keys may be meant only for the CLI."""
    with suppress(RelayError):  # the check of the settings reports this
        if (keys := VariableKeys(paths)).variables:
            yield Finding("dsh", True, f"{keys.warning} `searchrelay {COPY_COMMAND}` stores them.")


def _check_profile(
    profile: Profile, paths: AppPaths, probe: Callable[[bytes], str | None]
) -> Iterator[Finding]:
    yield _check_routing(profile)
    if not profile.has_plugin():
        return
    if profile.has_source_bundle():
        environments = get_environments_directory(profile.home)
        detail = f"The plugin builds its own environment in {environments}; the card has its state."
        yield Finding(_get_check_name(profile), True, detail)
        return
    launch = staging.read_launch(profile.get_package_directory())
    if launch is None:
        yield _report_error(
            profile,
            f"The plugin's files in {profile.get_package_directory()} are missing or damaged.",
        )
        return
    if not staging.contains_files(
        profile.get_package_directory(), staging.build_bundle_files(launch)
    ):
        yield _report_error(
            profile, "The plugin's files are not those of this version of searchrelay."
        )
    if not get_staging_directory(profile.home).is_dir():
        yield _report_error(
            profile, f"{get_staging_directory(profile.home)} is missing, so `dsh plugin` will fail."
        )
    if launch.config != str(paths.config):
        yield _report_error(
            profile, f"It uses the settings in {launch.config}, not {paths.config}."
        )
    if start_error := probe(msgspec.json.encode(launch)):
        yield _report_error(
            profile, f"{launch.command[0]} does not start searchrelay: {start_error}."
        )
    else:
        yield Finding(_get_check_name(profile), True, f"{launch.command[0]} starts searchrelay.")


def _check_routing(profile: Profile) -> Finding:
    routing = resolve_routing(profile)
    search, fetch = (name or "no provider" for name in (routing.search, routing.fetch))
    state = f"Search goes to {search} and fetch to {fetch}"
    source = f", by {routing.decided_by}" if routing.decided_by else ""
    if PACKAGE not in profile.list_bundles():
        if PACKAGE in (search, fetch):
            return _report_error(profile, f"{state}{source}, but the plugin is not installed.")
        if profile.has_plugin():
            return _report_error(profile, f"The plugin is disabled. {state}.")
        return Finding(_get_check_name(profile), True, f"The plugin is not installed. {state}.")
    if path := routing.disabled_by.get(PACKAGE):
        return _report_error(profile, f"{path} disables the plugin's component.")
    if path := routing.disabled_by.get("web"):
        detail = f"{path} disables dsh's web service."
        return Finding(
            _get_check_name(profile), False, detail, "Delete `disabled` from its `web` entry."
        )
    if routing.search != PACKAGE or routing.fetch is None:
        return _report_error(profile, f"{state}{source}.")
    return Finding(_get_check_name(profile), True, f"{state}.")


def _report_file_error(profile: Profile, error: RelayError | OSError) -> Finding:
    detail, hint = (error.detail, error.hint) if isinstance(error, RelayError) else (error, None)
    hint = hint or "Fix that file, then restart dsh."
    return Finding(_get_check_name(profile), False, str(detail), hint)


def _get_check_name(profile: Profile) -> str:
    return f"dsh {profile.name}"


def _report_error(profile: Profile, detail: str) -> Finding:
    hint = f"Run `searchrelay dsh install --profile {profile.name}`, then restart dsh."
    return Finding(_get_check_name(profile), False, detail, hint)
