"""`searchrelay fetch`."""

from typing import Any
lazy from pathlib import Path

import click

from searchrelay.cli import output
from searchrelay.cli.session import run_with_relay
from searchrelay.types import limits
from searchrelay.types.errors import RelayError
from searchrelay.types.results import FetchResult


@click.command("fetch")
@click.argument("urls", metavar="URL...", nargs=-1, required=True)
@click.option(
    "--max-chars",
    type=int,
    metavar="N",
    help=f"Maximum characters for all URLs together, up to {limits.PAGE_CHARS:,}.",
)
@click.option("--offset", type=int, default=0, metavar="N", help="Start at this character.")
@click.option("--focus", metavar="TEXT", help="Print only the passages that match these words.")
@click.option("--full", is_flag=True, help="Include menus and footers, not only the main content.")
@click.option(
    "-e", "--engine", metavar="ID", help="Use only this fetcher: local, browser or a vendor."
)
@click.option("--no-cache", is_flag=True, help="Bypass the cache.")
@output.json_option
def run_fetch(
    urls: tuple[str, ...], offset: int, no_cache: bool, as_json: bool, **options: Any
) -> int:
    """Read pages or documents as Markdown. With one URL, only its text goes to stdout."""
    options["cache"] = not no_cache
    _reject_local_files(urls)
    if len(urls) == 1:
        page = run_with_relay(
            "Reading", lambda relay: relay.fetch(urls[0], offset=offset, **options)
        )
        if as_json:
            output.print_json(page)
        else:
            _print_page(page, full=options["full"])
        return 0
    if offset:
        raise RelayError("invalid", f"--offset takes one URL; received {len(urls)}.")
    outcomes = run_with_relay("Reading", lambda relay: relay.fetch_many(urls, **options))
    if as_json:
        output.print_json({"pages": list(map(_serialize_outcome, urls, outcomes))})
    else:
        for url, outcome in zip(urls, outcomes, strict=True):
            output.print_result((f"==> {url} <==", "bold"))
            if isinstance(outcome, RelayError):
                output.print_message(f"Error: {url}: {outcome.message}", "red")
            else:
                _print_page(outcome, full=options["full"], label=f"{url}: ")
    return int(any(isinstance(outcome, RelayError) for outcome in outcomes))


def _reject_local_files(urls: tuple[str, ...]) -> None:
    """A name such as notes.md is also a valid host name, which would be sent to the engines."""
    if any("://" not in url and Path(url).is_file() for url in urls):
        hint = "Convert a file with searchrelay.extract in Python. For a site, add https://."
        raise RelayError("invalid", "fetch reads http and https URLs, not local files.", hint=hint)


def _serialize_outcome(url: str, outcome: FetchResult | RelayError) -> object:
    return (
        {"url": url, **output.serialize_error(outcome)}
        if isinstance(outcome, RelayError)
        else outcome
    )


def _print_page(page: FetchResult, *, full: bool, label: str = "") -> None:
    """`label` starts each line on stderr, which may not be interleaved with stdout."""
    if output.is_styled():
        _print_heading(page)
    output.print_result(page.content.removesuffix("\n"))
    notices = list(page.notices)
    if page.status >= 400 and not any(str(page.status) in notice for notice in notices):
        notices.insert(0, f"The site returned HTTP {page.status}.")
    output.print_notices([label + notice for notice in notices])
    if hint := _build_continuation_hint(page, "--full " if page.full and not full else ""):
        output.print_message(label + hint, "yellow")


def _build_continuation_hint(page: FetchResult, full_option: str) -> str | None:
    if page.next_offset is not None:
        return (
            f"Characters {page.offset:,} to {page.next_offset:,} of {page.total_chars:,}. "
            f"Continue with {full_option}--offset {page.next_offset}, or use --focus WORDS."
        )
    if page.sections:
        return (
            f"The page has {page.total_chars:,} characters. Read from the first section above with "
            f"{full_option}--offset {page.sections[0].offset} and no --focus."
        )
    return None


def _print_heading(page: FetchResult) -> None:
    if page.title:
        output.print_message(page.title, "bold")
    fetcher = "this machine" if page.engine == "local" else page.engine
    age = "" if page.age is None else f", cached {page.age:,} s ago"
    output.print_message(f"{page.url} (read by {fetcher}{age})\n", "dim")
