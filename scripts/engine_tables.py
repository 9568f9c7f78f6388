"""Rewrite the tables in docs/engines.md from the registry."""

import re
from collections.abc import Callable, Iterable
from pathlib import Path

from searchrelay.engines import ENGINES, Engine, EngineMetadata
from searchrelay.engines.filters import FILTERS
from searchrelay.types.quota import Rate

PAGE = Path(__file__).parent.parent / "docs" / "engines.md"
WINDOWS = {"day": "a day", "month": "a month", "rolling": "in 31 days"}
SPANS = {1: "a second", 60: "a minute", 3600: "an hour"}
RESETS = {"daily": "daily", "monthly": "on the 1st", "unknown": "unknown day", "never": "never"}


def describe_overview(engine: Engine) -> dict[str, str]:
    metadata = engine.metadata
    return {
        "Get a key": f"[{metadata.name}]({metadata.key_url})" if metadata.key_url else "",
        "Variable": ", ".join(f"`{name}`" for name in metadata.key_variables),
        "Does": ", ".join(metadata.operations),
        "With no key": ", ".join(metadata.keyless),
        "Free tier": metadata.free_tier.replace("$", r"\$"),
        "Contract confirmed": metadata.confidence,
    }


def describe_quotas(engine: Engine) -> dict[str, str]:
    metadata = engine.metadata
    caps = (
        f"{cap.operation or 'all'}: {cap.calls:,} {WINDOWS[cap.window]}"
        for cap in metadata.free_caps
    )
    return {
        "Default cap": "; ".join(caps),
        "Quota resets": RESETS[metadata.reset] if metadata.takes_key else "",
        "Rate limit": "; ".join(
            f"{name}: {format_rates(rates)}" for name, rates in metadata.rates.items()
        ),
        "Balance call": "yes" if engine.build_balance_request("key") else "",
    }


def describe_search_options(engine: Engine) -> dict[str, str]:
    metadata = engine.metadata
    lengths = ((metadata.query_limit, "characters"), (metadata.word_limit, "words"))
    return {
        **{f"`{name}`": describe_filter_support(metadata, name) for name in FILTERS},
        "Dates": "yes" if metadata.dates else "",
        "Maximum query": ", ".join(f"{limit} {unit}" for limit, unit in lengths if limit),
    }


def format_rates(rates: Iterable[Rate]) -> str:
    return ", ".join(f"{rate.calls:,} {SPANS[int(rate.seconds)]}" for rate in rates)


def describe_filter_support(metadata: EngineMetadata, name: str) -> str:
    if name not in metadata.filters:
        return ""
    return (
        "yes"
        if metadata.keyless_filters is None or name in metadata.keyless_filters
        else "with a key"
    )


def render_table(describe: Callable[[Engine], dict[str, str]]) -> str:
    rows = [{"Engine": f"`{name}`", **describe(engine)} for name, engine in ENGINES.items()]
    lines = [list(rows[0]), ["---"] * len(rows[0]), *(row.values() for row in rows)]
    return "".join(f"| {' | '.join(cells)} |\n" for cells in lines)


def replace_tables(page: str) -> str:
    """The page with a fresh table under each `<!-- table: NAME -->` line."""
    tables = {
        "overview": render_table(describe_overview),
        "quotas": render_table(describe_quotas),
        "search_options": render_table(describe_search_options),
    }
    marked = r"(<!-- table: (\w+) -->\n)\n?(?:\|.*\n)*"
    return re.sub(marked, lambda match: f"{match[1]}\n{tables[match[2]]}", page)


if __name__ == "__main__":
    PAGE.write_text(replace_tables(PAGE.read_text("utf-8")), "utf-8", newline="\n")
