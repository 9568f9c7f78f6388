"""Return types of `Admin`. None contains a secret."""

from msgspec import Struct, field

from searchrelay.engines.base import EngineMetadata
from searchrelay.types.attempts import Outcome


class EngineInfo(Struct, frozen=True, kw_only=True):
    """One instance. `key_origins` has an entry per key: "file" or a variable's name."""

    id: str
    type: str
    in_use: bool
    enabled: bool | None
    base_url: str | None
    key_origins: tuple[str, ...]
    metadata: EngineMetadata = field(name="facts")


class KeyTestResult(Struct, frozen=True, kw_only=True):
    """One real search. `number` is None without a key. `detail` is `message` without its hint."""

    engine: str
    number: int | None
    outcome: Outcome
    ms: int
    message: str = ""
    detail: str = ""

    @property
    def passed(self) -> bool:
        return self.outcome in ("ok", "empty")


class Paths(Struct, frozen=True, kw_only=True):
    config: str
    keys: str
    token: str
    state: str
    cache: str
    log: str


class ClearResult(Struct, frozen=True, kw_only=True):
    """`kept` names the files and variables that may contain keys but are user-owned."""

    removed: tuple[str, ...]
    kept: tuple[str, ...]
