"""Usage errors, with a hint that shows the correct command line."""

import click

from searchrelay.common.validation import suggest_name
from searchrelay.settings.errors import mask_keys
from searchrelay.types.errors import RelayError


def convert_usage_error(error: click.UsageError) -> RelayError:
    detail = mask_keys(error.format_message()).rstrip(".")
    terminator = "" if detail.endswith(("?", "?)")) else "."
    hint = _build_hint(error, error.ctx) if error.ctx else None
    return RelayError("invalid", detail + terminator, hint=hint)


def describe_unknown_command(root: click.Group, context: click.Context, word: str) -> str:
    """Suggest a subcommand named `word`, a similar command, or else a search or a fetch."""
    names = root.list_commands(context)
    subcommands = [
        f"`{context.command_path} {name} {word}`"
        for name in names
        if word in getattr(root.get_command(context, name), "commands", ())
    ]
    if subcommands:
        suggestion = f" Did you mean {' or '.join(subcommands)}?"
    elif "://" in word:
        return f"To read a URL, run `{context.command_path} fetch URL`."
    else:
        search_hint = f" To search, run `{context.command_path} search WORDS`."
        suggestion = suggest_name(word, names) or search_hint
    return f'There is no command "{word}".{suggestion}'


def _build_hint(error: click.UsageError, context: click.Context) -> str:
    command, path = context.command, context.command_path
    help_hint = f"See `{path} --help`."
    if isinstance(error, click.NoSuchOption):
        if command.name == "search" and not error.possibilities:
            return f"If it is part of the query, put -- before the query. {help_hint}"
        return help_hint
    if not isinstance(command, click.Group):
        if isinstance(error, click.BadParameter) and isinstance(error.param, click.Option):
            return help_hint
        return f"Usage: `{' '.join([path, *command.collect_usage_pieces(context)])}`."
    if context.parent:
        return f"The commands of `{path}` are: {', '.join(command.list_commands(context))}."
    return help_hint
