"""`searchrelay doctor`."""

import click

from searchrelay.cli import output
from searchrelay.cli.formatting import format_count
from searchrelay.cli.session import run_with_admin
lazy from searchrelay.dsh.install import check_profiles


@click.command("doctor")
@output.json_option
def run_doctor(as_json: bool) -> int:
    """Check settings, keys, the ledger, the proxy and dsh, with a hint for each error.

    It calls no vendor, and its report is safe to paste into a bug report.
    """
    findings = run_with_admin("Checking", lambda admin: admin.run_doctor(check_profiles))
    error_count = sum(not finding.ok for finding in findings)
    if as_json:
        output.print_json({"ok": not error_count, "findings": findings})
    else:
        width = max(len(finding.check) for finding in findings) + 2
        for finding in findings:
            mark = ("ok    ", "green") if finding.ok else ("FAIL  ", "bold red")
            output.print_result(mark, (finding.check.ljust(width), "bold"), finding.detail)
            if finding.hint:
                output.print_result((finding.hint, "yellow"), indent=len(mark[0]) + width)
        summary = format_count(error_count, "error")
        output.print_message(f"\nFound {summary}. Vendor connections were not tested.", "dim")
    return 1 if error_count else 0
