"""`searchrelay dsh`."""

from collections.abc import Sequence

import click

from searchrelay.cli import output
from searchrelay.cli.session import open_admin
from searchrelay.types.errors import RelayError
lazy from searchrelay.admin import Admin
lazy from searchrelay.dsh import importer
lazy from searchrelay.dsh.importer import ImportReport
lazy from searchrelay.dsh.install import installer
lazy from searchrelay.dsh.install.installer import InstallSummary
lazy from searchrelay.dsh.install.profiles import get_dsh_home, select_profiles
lazy from searchrelay.dsh.install.variable_keys import COPY_COMMAND, VariableKeys

_profile_option = click.option(
    "--profile", metavar="NAME", help="Only this dsh profile, such as web or desktop."
)


@click.group("dsh")
def manage_plugin() -> None:
    """Serve web_search and web_fetch in the DeepSeek Harness. DSH_HOME sets its directory."""


@manage_plugin.command("install")
@_profile_option
@click.option(
    "--import/--no-import",
    "may_import",
    default=None,
    help="Import an older plugin's keys and settings. Default: prompt if there are any.",
)
@click.option(
    "--copy-keys/--no-copy-keys",
    "may_copy",
    default=None,
    help="Store keys that are only in variables, which the plugin cannot read. Default: prompt.",
)
@output.json_option
def install_plugin(
    profile: str | None, may_import: bool | None, may_copy: bool | None, as_json: bool
) -> None:
    """Install or upgrade the plugin, and route dsh to it."""
    with open_admin() as admin:
        with output.show_progress("Installing"):
            summary = installer.install_plugin(admin.paths, get_dsh_home(), profile)
        if not as_json:
            _print_summary(summary, f"Already installed in {', '.join(summary.profiles)}.")

        prompter = _Prompter(is_interactive=output.is_interactive() and not as_json)
        imported, copied = None, []
        try:
            imported = _run_import(admin, profile, prompter, may_import)
            if imported and not as_json:
                _print_import_report(imported)
            copied = _copy_keys(admin, prompter, may_copy)
            prompter.notices += admin.list_config_errors()
        except RelayError as error:
            # A settings error does not undo the installation.
            prompter.notices.append(error.message)

    if as_json:
        extras = {"imported": imported, "copied_keys": copied, "notices": prompter.notices}
        output.print_json({**_summary_to_json(summary), **extras})
        return
    if copied:
        output.print_result(f"Stored the keys from {', '.join(copied)}.")
    output.print_notices(prompter.notices)
    if summary.changes:
        output.print_message("Restart dsh to use searchrelay.", "green")


@manage_plugin.command("uninstall")
@_profile_option
@click.option("--purge", is_flag=True, help="Also delete all keys, settings, ledger and cache.")
@output.json_option
def uninstall_plugin(profile: str | None, purge: bool, as_json: bool) -> None:
    """Remove the plugin, and restore dsh's own search."""
    with open_admin() as admin:
        summary = installer.uninstall_plugin(admin.paths, get_dsh_home(), profile)
        purged = admin.clear_everything() if purge else None
    if as_json:
        output.print_json({**_summary_to_json(summary), "purged": purged})
        return
    _print_summary(summary, f"The plugin is not installed in {get_dsh_home()}.")
    if purged:
        output.print_result("Deleted the keys, settings, ledger and cache.")
        _print_list("User-owned, so not deleted:", purged.kept, wrap=False)
    elif summary.changes:
        output.print_message("Keys and settings are kept; --purge deletes them.")
    if summary.changes:
        output.print_message("Restart dsh to finish.", "green")


@manage_plugin.command("import")
@_profile_option
@output.json_option
def import_config(profile: str | None, as_json: bool) -> None:
    """Import keys and settings from dsh-web-search-free and sousuo."""
    select_profiles(get_dsh_home(), profile)  # a mistyped name must not look like nothing to import
    discovered = importer.discover_legacy_config(get_dsh_home(), profile)
    with open_admin() as admin:
        report = importer.import_config(discovered, admin)
    if as_json:
        output.print_json(report)
        return
    if not (discovered or report.not_imported):
        output.print_result(f"Neither plugin has stored anything in {get_dsh_home()}.")
    elif not report.imported:
        output.print_result("Nothing new to import.")
    _print_import_report(report)


class _Prompter:
    """Prompts when no option is given. Without a terminal, records a notice instead."""

    def __init__(self, *, is_interactive: bool) -> None:
        self.notices: list[str] = []
        self._is_interactive = is_interactive

    def confirm_offer(
        self, option_value: bool | None, offer: str, question: str, command: str
    ) -> bool:
        if option_value is not None:
            return option_value
        if self._is_interactive:
            return click.confirm(f"{offer} {question}", default=True, err=True)
        self.notices.append(f"{offer} `searchrelay {command}` imports them.")
        return False


def _run_import(
    admin: Admin, profile: str | None, prompter: _Prompter, option_value: bool | None
) -> ImportReport | None:
    discovered = importer.discover_legacy_config(get_dsh_home(), profile)
    if not discovered or (
        option_value is None and not importer.is_import_pending(discovered, admin)
    ):
        return None
    offer = f"{' and '.join(discovered.plugins)} left keys or settings."
    if prompter.confirm_offer(option_value, offer, "Import them?", "dsh import"):
        return importer.import_config(discovered, admin)
    return None


def _copy_keys(admin: Admin, prompter: _Prompter, option_value: bool | None) -> list[str]:
    keys = VariableKeys(admin.paths)
    if keys.variables and prompter.confirm_offer(
        option_value, keys.warning, "Store them?", COPY_COMMAND
    ):
        keys.store_keys()
        return keys.variables
    return []


def _summary_to_json(summary: InstallSummary) -> dict[str, object]:
    restart = bool(summary.changes)
    return {"profiles": summary.profiles, "changes": summary.changes, "restart": restart}


def _print_summary(summary: InstallSummary, if_unchanged: str) -> None:
    for sentence in summary.changes or [if_unchanged]:
        output.print_result(sentence)


def _print_import_report(report: ImportReport) -> None:
    _print_list("Imported:", report.imported)
    _print_list("Not imported:", report.not_imported)
    _print_list("Keys remain in plain text in:", report.plain_text_keys, wrap=False)


def _print_list(heading: str, lines: Sequence[str], *, wrap: bool = True) -> None:
    if lines:
        output.print_result((heading, "bold"))
    for line in lines:
        output.print_result(line, indent=2, wrap=wrap)
