"""Validate a caller's search arguments and apply the configured defaults."""

from typing import get_args

from searchrelay.common import validation
from searchrelay.common.site_filter import (
    SiteOperators,
    extract_site_operators,
    get_site_host,
    validate_sites,
)
from searchrelay.types import limits
from searchrelay.types.config import SearchSettings
from searchrelay.types.errors import RelayError
from searchrelay.types.query import Freshness, Query

_FRESHNESS: tuple[Freshness, ...] = get_args(Freshness)


def build_query(
    defaults: SearchSettings,
    text: object,
    *,
    count: object = None,
    region: object = None,
    language: object = None,
    freshness: object = None,
    sites: object = None,
    exclude_sites: object = None,
) -> Query:
    """None selects the default. An empty value, or the freshness "any", disables the filter."""
    if freshness in ("", "any"):
        period = None
    elif freshness is None:
        period = defaults.freshness
    else:
        period = validation.validate_choice("freshness", freshness, _FRESHNESS)
    if count is not None:
        count = validation.validate_integer("count", count, 1, limits.SOURCES)
    region = defaults.region if region is None else region
    language = defaults.language if language is None else language
    operators = extract_site_operators(validation.validate_text("query", text))
    included, excluded = _resolve_sites(defaults, operators, sites, exclude_sites)
    return Query(
        # Vendors reject an empty query, so a bare `site:` operator searches for the site's name.
        text=validation.validate_text("query", operators.text or " ".join(operators.sites)),
        count=count or defaults.count,
        region=validation.validate_region(region) if region else None,
        language=validation.validate_language(language) if language else None,
        freshness=period,
        sites=tuple(dict.fromkeys(map(get_site_host, included))),
        exclude_sites=tuple(site for site in excluded if site == get_site_host(site)),
        site_prefixes=included,
        exclude_site_prefixes=excluded,
    )


def _resolve_sites(
    defaults: SearchSettings, operators: SiteOperators, sites: object, exclude_sites: object
) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Return the included and excluded sites. A site that the call names overrides a default."""
    included = validate_sites(() if sites is None else sites) + operators.sites
    excluded = validate_sites(() if exclude_sites is None else exclude_sites)
    excluded += operators.exclude_sites
    default_included = defaults.sites if sites is None and not included else ()
    default_excluded = defaults.exclude_sites if exclude_sites is None else ()
    overridden = {*included, *map(get_site_host, included)}
    included += tuple(site for site in default_included if site not in excluded)
    excluded += tuple(site for site in default_excluded if site not in overridden)
    if conflicts := set(included) & set(excluded):
        detail = f"{min(conflicts)} is in both sites and exclude_sites."
        raise RelayError("invalid", detail, hint="Remove it from one of them.")
    return tuple(dict.fromkeys(included)), tuple(dict.fromkeys(excluded))
