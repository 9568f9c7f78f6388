"""The structural rules, with a mock scorer so that no result depends on the trained weights."""

from tests.extraction.html.pages import SENTENCES, make_paragraphs, read_body, wrap_in_site


class MockScorer:
    """Rejects the boilerplate of `wrap_in_site` and each unit with one of `rejected_texts`."""

    def __init__(self, *rejected_texts):
        self.rejected_texts = ("Clutter", *rejected_texts)

    def predict_probabilities(self, statistics):
        return [
            0.01 if any(text in unit.text for text in self.rejected_texts) else 0.9
            for unit in statistics.page.units
        ]


def read_content(body, *rejected_texts):
    html = wrap_in_site(f"<h1>Shop</h1>{make_paragraphs(10)}{body}")
    return read_body(html, scorer=MockScorer(*rejected_texts)).page.content


def test_layout_for_another_screen_size_is_dropped():
    description = "<p>The gate is made of galvanized steel and oak.</p><ul><li>Width: 4 m</li></ul>"
    content = read_content(
        f'<div class="description desktop">{description}</div>'
        f'<div class="description mobile">{description}</div>'
    )
    assert (content.count("galvanized"), content.count("Width: 4 m")) == (1, 1)


def test_equal_values_in_layouts_for_one_screen_size_are_kept():
    row = f'<h2>Gate</h2><div class="hidden-xs"><p>Note: {SENTENCES[0]}</p></div>'
    assert read_content(f"{row}<p>Or:</p>{row}").count("Note:") == 2


def test_heading_is_kept_instead_of_earlier_duplicate():
    title = "How the harbour authority maintains its gates"
    content = read_content(f"<div>{title}</div><h2>{title}</h2><p>With grease.</p>")
    assert content.count(title) == 1
    assert content.endswith(f"## {title}\n\nWith grease.")


def test_price_in_listing_keeps_its_product_name():
    items = "".join(
        f"""<div class="cell"><div><a href="/{index}">Galvanized steel gate, model {index}</a></div>
        <div>${index}9</div></div>"""
        for index in range(1, 5)
    )
    content = read_content(f"<div>{items}</div>", "Galvanized")
    for index in range(1, 5):
        assert f"model {index}](https://example.com/{index})\n\n${index}9" in content


def test_list_completion_adds_no_repeated_buttons():
    items = "".join(
        f'<li><div>Galvanized steel gate, model {index}</div><div class="btn">Quick view</div>'
        '<div class="stock">Sold out</div></li>'
        for index in range(4)
    )
    content = read_content(f"<ul>{items}</ul>", "Quick view", "Sold out")
    assert (content.count("Quick view"), content.count("Sold out")) == (0, 4)


def test_product_page_keeps_list_and_sale_price():
    head = '<script type="application/ld+json">{"@type": "Product"}</script>'
    body = wrap_in_site(
        '<h1>Gate</h1><div class="price-was"><s>$90</s></div><div class="price-now">$70</div>'
        f'<div class="extra">Also bought:</div><div class="price">$5</div>{make_paragraphs(20)}'
    )
    content = read_body(body, head=head, scorer=MockScorer("$", "Also")).page.content
    assert content.startswith(f"# Gate\n\n~~$90~~\n\n$70\n\n{SENTENCES[0]}")


def test_items_of_listing_keep_the_same_fields():
    items = "".join(
        f"""<div class="cell"><h3>Gate {index}</h3><div class="cost">${index}9</div>
        <div class="size"><div>Width:</div><div>{index} m</div></div></div>"""
        for index in range(1, 5)
    )
    content = read_content(f"<div>{items}</div>", "$49", "Width", " m")
    assert content.endswith("### Gate 4\n\n$49\n\n- **Width:** 4 m")


def test_hidden_filter_drawer_is_dropped_and_hidden_details_are_kept():
    content = read_content(
        '<div class="drawer" aria-hidden="true"><div>Weight 9 kg</div></div>'
        '<div class="filter-drawer" aria-hidden="true"><div>Oak (12)</div></div>'
    )
    assert ("Weight 9 kg" in content, "Oak" in content) == (True, False)
