"""A home directory in which every engine points at the mock server."""

from searchrelay.engines import ENGINES
from searchrelay.settings.files import write_private


def make_secret(engine, number):
    return f"{number}-made-up-secret-{engine}-{number}"


def write_home(directory, vendors, keys, settings="", **engine_settings):
    """`keys` maps engines to how many keys they get. Settings are TOML with dotted names."""
    tables = "".join(
        vendors.build_config(name) + engine_settings.get(name, "") + "\n"
        for name, engine in ENGINES.items()
        if engine.metadata.hosts or name in engine_settings
    )
    write_private(directory / "config.toml", f"{settings}\n{tables}")
    for engine, count in keys.items():
        lines = "".join(f"{make_secret(engine, number)}\n" for number in range(1, count + 1))
        write_private(directory / "keys" / engine, lines)
    return directory
