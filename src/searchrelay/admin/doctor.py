"""Checks of a whole installation, worded so that they can be pasted into a bug report."""

import asyncio
import os
import platform
import re
from collections.abc import Callable, Iterable, Iterator
from urllib.parse import urlsplit

from searchrelay.admin.findings import Finding
from searchrelay.common.redaction import Redactor
from searchrelay.net.tls import make_context
from searchrelay.relay.keys import get_status
from searchrelay.relay.runtime import Runtime
from searchrelay.settings import AppPaths, LoadedConfig
from searchrelay.settings.errors import ConfigError, ConfigIssue
from searchrelay.settings.keys import FROM_FILE
from searchrelay.settings.loader import load_config
from searchrelay.types.config import FetchSettings
from searchrelay.types.errors import RelayError
from searchrelay.types.status import Status
from searchrelay.types.version import VERSION

_PROXY_TIMEOUT_SECONDS = 3


async def run_checks(
    runtime: Runtime, extra_checks: Iterable[Callable[[AppPaths], Iterable[Finding]]]
) -> tuple[Finding, ...]:
    paths = runtime.paths
    system = f"Python {platform.python_version()} on {platform.system()} {platform.machine()}"
    findings = [Finding("version", True, f"searchrelay {VERSION}, {system}")]
    secrets: list[str] = []
    try:
        loaded_config, issues = load_config(paths)
    except ConfigError as error:
        findings += (_report_config_issue("settings", issue) for issue in error.issues)
    else:
        secrets += (key.secret for instance in loaded_config.instances for key in instance.keys)
        findings += _check_files(paths, loaded_config, issues)
        if not issues:
            findings += [
                *_check_engines(loaded_config),
                *await _check_proxies(runtime, loaded_config),
                *_check_certificates(loaded_config),
                await _check_browser(runtime, loaded_config.config.fetch),
            ]
    findings.append(_check_ledger(runtime))
    if paths.state.exists() and all(finding.ok for finding in findings):
        findings += _find_rejected_keys(await get_status(runtime.get_context(), refresh=False))
    for check in extra_checks:
        findings += await asyncio.to_thread(check, paths)
    redact = Redactor(secrets)
    return tuple(_redact_finding(finding, redact) for finding in findings)


def _report_config_issue(check: str, issue: ConfigIssue) -> Finding:
    default_hint = f"Run `searchrelay config set {issue.setting} VALUE`, or `config unset` it."
    return Finding(check, False, issue.detail, issue.hint or default_hint)


def _report_error(check: str, error: RelayError) -> Finding:
    return Finding(check, False, error.detail, error.hint or "Correct the setting, or unset it.")


def _check_files(
    paths: AppPaths, loaded_config: LoadedConfig, issues: list[ConfigIssue]
) -> Iterator[Finding]:
    settings = [_report_config_issue("settings", issue) for issue in issues if issue.setting]
    state = "is valid" if paths.config.exists() else "does not exist, so the defaults apply"
    yield from settings or [Finding("settings", True, f"{paths.config} {state}.")]

    keys = [_report_config_issue("keys", issue) for issue in issues if not issue.setting]
    keys += _find_misnamed_key_files(paths, loaded_config)
    counts = ", ".join(
        f"{each.id} {len(each.keys)}" for each in loaded_config.instances if each.keys
    )
    yield from keys or [Finding("keys", True, f"{counts}." if counts else "No key is stored.")]


def _find_misnamed_key_files(paths: AppPaths, loaded_config: LoadedConfig) -> Iterator[Finding]:
    """Finds files such as the `tavily.txt` that Notepad saves."""
    key_files = {instance.id: instance.get_key_file(paths) for instance in loaded_config.instances}
    for path in sorted(paths.keys.glob("*")):
        expected_path = key_files.get(path.name.lower().partition(".")[0])
        if expected_path and not expected_path.exists() and path not in key_files.values():
            yield Finding("keys", False, f"{path} is never read.", f"Rename it to {expected_path}.")


def _check_engines(loaded_config: LoadedConfig) -> Iterator[Finding]:
    if in_use := [instance.id for instance in loaded_config.instances if instance.in_use]:
        yield Finding("engines", True, f"In call order: {', '.join(in_use)}.")
    elif loaded_config.config.routing.keyless == "never":
        yield Finding(
            "engines",
            False,
            'No engine is configured, and routing.keyless is "never".',
            "Run `searchrelay keys add ENGINE`, or `searchrelay config unset routing.keyless`.",
        )
    else:
        yield Finding("engines", True, "No engine is configured, so keyless routes are used.")

    for instance in loaded_config.instances:
        if instance.keys and not instance.in_use:
            yield Finding(
                "engines",
                True,
                f"{instance.id} has keys, but engines.{instance.id}.enabled is not true.",
            )


async def _check_proxies(runtime: Runtime, loaded_config: LoadedConfig) -> list[Finding]:
    instances = [each for each in loaded_config.instances if each.in_use] or loaded_config.instances
    urls = [
        each.settings.base_url or f"https://{each.engine.metadata.hosts[0]}"
        for each in instances
        if each.settings.base_url or each.engine.metadata.hosts
    ]
    try:
        client = runtime.get_context().client
        proxies = {proxy for url in urls if (proxy := client.get_proxy_url(url))}
    except RelayError as error:
        return [_report_error("proxy", error)]
    return await asyncio.gather(*map(_check_proxy, sorted(proxies))) or [
        Finding("proxy", True, "No proxy applies to the engines.")
    ]


async def _check_proxy(proxy: str) -> Finding:
    address = urlsplit(proxy)
    try:
        async with asyncio.timeout(_PROXY_TIMEOUT_SECONDS):
            _, connection = await asyncio.open_connection(address.hostname, address.port)
    except OSError:
        return Finding(
            "proxy",
            False,
            f"{proxy} accepts no connection within {_PROXY_TIMEOUT_SECONDS} s.",
            "A proxy is never bypassed. Start it, or correct network.proxy, HTTPS_PROXY or the "
            "system's proxy settings.",
        )
    connection.close()
    return Finding("proxy", True, f"{proxy} accepts connections.")


def _check_certificates(loaded_config: LoadedConfig) -> Iterator[Finding]:
    if ca_file := loaded_config.config.network.ca_file:
        try:
            make_context(ca_file)
        except RelayError as error:
            yield _report_error("certificates", error)
        else:
            yield Finding("certificates", True, f"{ca_file} and the system store are trusted.")


async def _check_browser(runtime: Runtime, settings: FetchSettings) -> Finding:
    if not (settings.enabled and settings.local) or settings.browser == "off":
        return Finding("browser", True, "The fetch settings disable the browser.")
    try:
        browser = await runtime.get_fetchers().browser.check_browser(settings)
    except RelayError as error:
        if error.kind == "settings" and settings.browser == "auto":  # none is installed
            return Finding("browser", True, error.message)
        hint = error.hint or 'Set fetch.browser to the path of another browser, or to "off".'
        return Finding("browser", False, error.detail, hint)
    sandbox = "" if browser.is_sandboxed else ", without its sandbox because the user is root"
    return Finding("browser", True, f"{browser.path} ({browser.version}) starts{sandbox}.")


def _check_ledger(runtime: Runtime) -> Finding:
    path = runtime.paths.state
    if not path.exists():
        return Finding("ledger", True, f"{path} does not exist yet.")
    if error := runtime.ledger.check_file():
        return _report_error("ledger", error)
    return Finding("ledger", True, f"{path} is valid.")


def _find_rejected_keys(status: Status) -> Iterator[Finding]:
    for engine in status.engines:
        for key in engine.keys:
            if engine.in_use and key.number and key.state == "rejected":
                removal = (
                    f"run `searchrelay keys remove {engine.id} {key.number}`"
                    if key.origin == FROM_FILE
                    else f"correct {key.origin}"
                )
                yield Finding(
                    "keys",
                    False,
                    f"{engine.id} rejected key {key.number} when it was last used.",
                    f"Test it with `searchrelay keys test {engine.id}`, or {removal}.",
                )


def _redact_finding(finding: Finding, redact: Redactor) -> Finding:
    # The home directory's path reveals the user's name.
    home_directory = os.path.expanduser("~").rstrip("/\\") or "~"  # noqa: PTH111 (Path.home may raise)

    def redact_text(text: str) -> str:
        # Inside a shell's quotes, the ~ would not be expanded.
        text = text.replace(f"'{home_directory}/", "~/'")
        return redact(re.sub(rf"(?<![\w/]){re.escape(home_directory)}(?![\w-])", "~", text))

    hint = finding.hint and redact_text(finding.hint)
    return Finding(redact_text(finding.check), finding.ok, redact_text(finding.detail), hint)
