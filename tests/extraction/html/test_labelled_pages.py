"""The shipped weights on real pages. They were trained on these, so this only detects decay."""

import pytest

from searchrelay.extraction.html import read_html
from tests.support.labelled_pages import DEFAULT_DIRECTORY, load_pages, load_scorer


@pytest.mark.skipif(not DEFAULT_DIRECTORY.is_dir(), reason="the labelled pages are not here")
def test_shipped_weights_reach_minimum_f1():
    scorer = load_scorer(DEFAULT_DIRECTORY)
    scores = [
        scorer.score_page(page.record, read_html(page.html, page.record["url"]).page.content)
        for page in load_pages(DEFAULT_DIRECTORY)[::4]
    ]
    figures = scorer.summarise(scores)
    assert figures["f1"] > 0.85
    assert figures["recall<0.5"] < 0.03
