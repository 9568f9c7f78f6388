"""Edits of list settings, applied to the current value so that concurrent changes are kept."""

from collections.abc import Sequence

from searchrelay.settings import LoadedConfig


def merge_list(current: Sequence[str], base: Sequence[str], edited: Sequence[str]) -> list[str]:
    """A three-way merge: apply to `current` the additions and removals from `base` to `edited`."""
    if list(current) == list(base):
        return list(dict.fromkeys(edited))
    removed = set(base) - set(edited)
    added = [item for item in edited if item not in base]
    return list(dict.fromkeys([*(item for item in current if item not in removed), *added]))


def compute_order(loaded_config: LoadedConfig, engine: str, before: str | None) -> list[str]:
    """The `order` setting with `engine` moved ahead of `before`, or to the end if that is None.

    Only engines in use change position. A disabled engine keeps its index for when it is enabled.
    """
    listed = [
        each
        for each in loaded_config.instances
        if each.in_use
        or each.id in loaded_config.config.order
        or (not each.engine.metadata.paid and (each.keys or each.settings.enabled is False))
    ]
    active = [each for each in listed if each.in_use]
    if (moved := loaded_config.get_instance(engine)) in active:
        active.remove(moved)
        ids = [each.id for each in active]
        active.insert(ids.index(before) if before in ids else len(active), moved)
    reordered = [active.pop(0) if each.in_use else each for each in listed]
    # An unlisted paid engine stays last even when a free one is added later.
    if reordered and reordered[-1].engine.metadata.paid:
        reordered.pop()
    return [each.id for each in reordered]
