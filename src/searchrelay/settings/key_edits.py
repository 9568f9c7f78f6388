"""Adds and removes keys in an engine's key file, preserving comments."""

from pathlib import Path

from searchrelay.settings import files
from searchrelay.settings.errors import ConfigError, ConfigIssue
from searchrelay.settings.instances import Instance
from searchrelay.settings.keys import FROM_FILE, KeyText, parse_stored_secrets
from searchrelay.settings.loader import load_config
from searchrelay.settings.paths import AppPaths
from searchrelay.types import limits
from searchrelay.types.errors import RelayError


def get_engine_for_key(paths: AppPaths, engine: str) -> Instance:
    """Return the instance named `engine`; raise if it cannot safely be given a key."""
    instance = load_config(paths)[0].get_instance(engine)
    if not instance.engine.metadata.takes_key:
        raise RelayError(
            "invalid",
            f"{instance.engine.metadata.name} takes no key.",
            hint=f"Run `searchrelay config set engines.{instance.id}.base_url URL`.",
        )
    if issue := instance.check_plain_http():
        raise ConfigError([issue])
    return instance


def add_keys(paths: AppPaths, engine: str, pasted: str) -> int:
    """Atomically append the keys that are not yet stored, and return their count."""
    secrets = _parse_pasted_keys(pasted)
    with files.lock_directory(paths.config.parent):
        instance = get_engine_for_key(paths, engine)
        path = instance.get_key_file(paths)
        stored = KeyText.from_file(path) or KeyText("")
        existing = set(parse_stored_secrets(stored, path, instance.id))
        new_secrets = [secret for secret in secrets if secret not in existing]
        text = stored.append_keys(new_secrets)
        if len(text.encode(errors="surrogateescape")) > limits.KEY_FILE_BYTES:
            raise _make_size_error()
        if new_secrets:
            _write_key_file(path, text)
    return len(new_secrets)


def remove_key(paths: AppPaths, engine: str, number: int) -> None:
    """Remove a key by its 1-based `number`, even from an invalid key file."""
    with files.lock_directory(paths.config.parent):
        instance, path, stored = _read_key_file(paths, engine)
        entries = stored.list_entries()
        if 1 <= number <= len(entries):
            _write_key_file(path, stored.remove_entry(entries[number - 1]))
            return

    variables = [key.origin for key in instance.keys if key.origin != FROM_FILE]
    if 1 <= number - len(entries) <= len(variables):
        origin = variables[number - len(entries) - 1]
        raise RelayError(
            "invalid",
            f"Key {number} of {instance.id} comes from the variable {origin}.",
            hint="Remove it from that variable.",
        )
    raise RelayError(
        "invalid", f"{instance.id} has no key number {number}.", hint="See `searchrelay keys list`."
    )


def remove_secret(paths: AppPaths, engine: str, secret: str) -> bool:
    """Remove `secret` from the key file of `engine`. Return whether it was there."""
    with files.lock_directory(paths.config.parent):
        _, path, stored = _read_key_file(paths, engine)
        is_stored = secret in stored.list_entries()
        if is_stored:
            _write_key_file(path, stored.remove_entry(secret))
    return is_stored


def _read_key_file(paths: AppPaths, engine: str) -> tuple[Instance, Path, KeyText]:
    """Read even an oversized or invalid key file, so that its entries can be removed."""
    instance = load_config(paths)[0].get_instance(engine)
    path = instance.get_key_file(paths)
    return instance, path, KeyText.from_file(path, limits.CONFIG_BYTES) or KeyText("")


def _parse_pasted_keys(pasted: str) -> list[str]:
    if len(pasted.encode(errors="replace")) > limits.KEY_FILE_BYTES:
        raise _make_size_error()
    text = KeyText(pasted)
    if invalid := text.find_invalid_entry(reject_masked=True):
        detail = f"No key was added: line {invalid.line_number} {invalid.reason}."
        raise _make_input_error(detail, invalid.code, line=invalid.line_number)
    if not text.list_entries():
        raise _make_input_error("No key was given.", "key_missing")
    return text.list_entries()


def _make_size_error() -> ConfigError:
    detail = f"No key was added: an engine's keys must fit in {limits.KEY_FILE_BYTES // 1024} KiB."
    return _make_input_error(detail, "key_file_too_large")


def _make_input_error(detail: str, code: str, **params: object) -> ConfigError:
    issue = ConfigIssue(None, detail, "Enter one key per line.", code, params)
    return ConfigError([issue], kind="invalid")


def _write_key_file(path: Path, text: str) -> None:
    files.delete_temp_files(path)
    files.write_private(path, text)
