"""`searchrelay search`."""

from typing import Any, get_args, override

import click

from searchrelay.cli import output
from searchrelay.cli.completion import complete_engine_id
from searchrelay.cli.formatting import format_count, format_latency
from searchrelay.cli.session import run_with_relay
from searchrelay.common.text import format_single_line
from searchrelay.types import limits
from searchrelay.types.config import Strategy
from searchrelay.types.query import Freshness
from searchrelay.types.results import SearchResult, Source

_INDENT = 4
_TERMINAL_SNIPPET_CHARS = 320


class _SearchCommand(click.Command):
    @override
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        # With a leading space, the query operator is not parsed as the options -s -i -t -e.
        escaped = [f" {arg}" if arg.lower().startswith("-site:") else arg for arg in args]
        return super().parse_args(ctx, escaped)


@click.command("search", cls=_SearchCommand)
@click.argument("query", nargs=-1, required=True)
@click.option("-n", "--count", type=int, metavar="N", help=f"Sources, 1 to {limits.SOURCES}.")
@click.option(
    "-e", "--engine", metavar="ID", shell_complete=complete_engine_id, help="Use only this engine."
)
@click.option(
    "--strategy",
    type=click.Choice(get_args(Strategy), case_sensitive=False),
    help="How to use several engines.",
)
@click.option("--region", metavar="CODE", help='A country code such as "de", or "intl".')
@click.option("--language", metavar="TAG", help='A language tag such as "en" or "zh-CN".')
@click.option(
    "--freshness",
    type=click.Choice((*get_args(Freshness), "any"), case_sensitive=False),
    help="Only recent pages. any overrides the setting search.freshness.",
)
@click.option(
    "--site",
    "sites",
    multiple=True,
    metavar="SITE",
    help="Only this host or host/path; repeatable.",
)
@click.option(
    "--exclude-site",
    "exclude_sites",
    multiple=True,
    metavar="SITE",
    help="Never this host or host/path; repeatable.",
)
@click.option(
    "--read",
    type=int,
    default=0,
    metavar="N",
    help=f"Add the matching passages of the top N pages, up to {limits.READ_PAGES}.",
)
@click.option(
    "--max-chars", type=int, metavar="N", help="With --read, the total size of the passages."
)
@click.option("--no-cache", is_flag=True, help="Bypass the cache.")
@output.json_option
def run_search(
    query: tuple[str, ...],
    sites: tuple[str, ...],
    exclude_sites: tuple[str, ...],
    no_cache: bool,
    as_json: bool,
    **options: Any,
) -> None:
    """Search the web. Omitted options take their values from the settings.

    QUERY may have site: and -site: filters. If another word starts with a dash, put --
    before the query.
    """
    result = run_with_relay(
        "Searching and reading" if options["read"] else "Searching",
        lambda relay: relay.search(
            " ".join(query),
            sites=sites or None,
            exclude_sites=exclude_sites or None,
            cache=not no_cache,
            **options,
        ),
    )
    if as_json:
        output.print_json(result)
        return
    if result.answer:
        output.print_result(result.answer + "\n", wrap=True)
    for number, source in enumerate(result.sources, 1):
        _print_source(number, source)
    output.print_notices(result.notices)
    if output.is_styled() or not result.sources:
        output.print_message(_format_summary(result), "dim")


def _print_source(number: int, source: Source) -> None:
    date = f"  {source.published_at[:10]}" if source.published_at else ""
    label = f"{number}.".ljust(_INDENT)
    output.print_result((label, "dim"), (source.title or source.url, "bold"), (date, "dim"))
    output.print_result((source.url, "cyan"), indent=_INDENT)
    snippet = (
        format_single_line(source.snippet, _TERMINAL_SNIPPET_CHARS)
        if output.is_styled()
        else source.snippet
    )
    if text := source.content or snippet:
        output.print_result(text, indent=_INDENT, wrap=True)
    output.print_result()


def _format_summary(result: SearchResult) -> str:
    summary = format_count(len(result.sources), "source") if result.sources else "No results"
    latencies = [attempt.ms for attempt in result.attempts if attempt.outcome in ("ok", "empty")]
    origin = "cached" if result.cached else format_latency(max(latencies, default=0))
    return f"{summary} from {result.engine} ({origin})."
