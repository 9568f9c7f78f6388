"""Regions and languages as people type them, before any vendor sees them."""

import pytest

from searchrelay import RelayError
from searchrelay.common import validation
from searchrelay.common.countries import COUNTRY_NAMES
from searchrelay.engines.filters import MARKET_LANGUAGES, MARKETS


@pytest.mark.parametrize(
    ("check", "typed"),
    [
        *((validation.validate_region, code) for code in ("zh", "en", "ja", "usa")),
        *((validation.validate_language, tag) for tag in ("cn", "jp", "us-en", "english")),
    ],
)
def test_language_and_region_codes_are_not_interchangeable(check, typed):
    with pytest.raises(RelayError, match=f'"{typed}" is not a valid'):
        check(typed)


def test_every_code_that_vendor_lists_is_accepted():
    for code in (*COUNTRY_NAMES, *MARKETS, "intl"):
        assert validation.validate_region(code.upper()) == code
    for tag in (*MARKET_LANGUAGES, "fil"):
        assert validation.validate_language(tag.upper().replace("-", "_")) == tag
    assert validation.validate_region("UK") == "gb"


@pytest.mark.parametrize("between", [",", " ", ";", "，", "；", "、", ", "])
def test_sites_may_be_separated_as_people_type_lists(between):
    assert validation.validate_sites(f"a.example{between}b.example") == ("a.example", "b.example")


def test_site_is_normalized_as_in_browser():
    assert validation.validate_sites("Straße.example.") == ("xn--strae-oqa.example",)
