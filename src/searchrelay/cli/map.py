"""`searchrelay map`."""

import click

from searchrelay.cli import output
from searchrelay.cli.session import run_with_relay
from searchrelay.types import limits


@click.command("map")
@click.argument("url")
@click.option("--focus", metavar="WORDS", help="List the pages that match these words first.")
@click.option(
    "-n",
    "--count",
    type=int,
    default=100,
    show_default=True,
    metavar="N",
    help=f"Pages to list, up to {limits.MAP_PAGES:,}.",
)
@output.json_option
def map_site(url: str, focus: str | None, count: int, as_json: bool) -> None:
    """List a site's pages under URL, from llms.txt, sitemaps and the page's own links."""
    site_map = run_with_relay(
        "Mapping", lambda relay: relay.map_site(url, focus=focus, count=count)
    )
    if as_json:
        output.print_json(site_map)
        return
    for page in site_map.pages:
        output.print_result((page.url, "cyan"), page.title and f"  {page.title}")
    output.print_notices(site_map.notices)
    if len(site_map.pages) < site_map.total:
        output.print_message(
            f"Listed {len(site_map.pages):,} of {site_map.total:,} pages. Use --focus or --count.",
            "yellow",
        )
