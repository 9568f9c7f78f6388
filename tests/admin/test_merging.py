"""List edits merge with concurrent changes."""

from hypothesis import given
from hypothesis import strategies as st

from searchrelay.admin.merging import merge_list

LISTS = st.lists(st.sampled_from("abcdef"), unique=True)


@given(current=LISTS, base=LISTS, edited=LISTS)
def test_merge_applies_edit_and_keeps_every_other_change(current, base, edited):
    merged = merge_list(current, base, edited)
    assert len(merged) == len(set(merged))
    for item in "abcdef":
        is_edited = (item in base) != (item in edited)
        assert (item in merged) == (item in (edited if is_edited else current))


@given(base=LISTS, edited=LISTS)
def test_edit_without_concurrent_change_keeps_its_order(base, edited):
    assert merge_list(base, base, edited) == edited
