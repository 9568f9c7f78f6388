"""AnySearch's catalog of vertical searches."""

from msgspec import Struct


class Param(Struct, frozen=True, kw_only=True):
    name: str
    description: str = ""
    required: bool = False


class Tag(Struct, frozen=True, kw_only=True):
    """`name` ("code.doc") is the value to send as a search's tag."""

    name: str
    description: str = ""
    params: tuple[Param, ...] = ()


class Domain(Struct, frozen=True, kw_only=True):
    """`tags` is filled only when the domain was requested by name; `tag_count` always is."""

    name: str
    description: str = ""
    tag_count: int = 0
    tags: tuple[Tag, ...] = ()
