"""`searchrelay completion`, and the completion callbacks for arguments."""

import click
lazy from click.shell_completion import get_completion_class

from searchrelay.cli import output
from searchrelay.types.errors import RelayError
lazy from searchrelay.settings import AppPaths, schema
lazy from searchrelay.settings.loader import load_config


@click.command("completion")
@click.argument("shell", metavar="SHELL", type=click.Choice(["bash", "zsh", "fish"]))
@click.pass_context
def print_completion_script(context: click.Context, shell: str) -> None:
    """Print the tab completion script for SHELL.

    \b
    bash, in ~/.bashrc:   eval "$(searchrelay completion bash)"
    zsh, in ~/.zshrc:     eval "$(searchrelay completion zsh)"
    fish, in config.fish: searchrelay completion fish | source
    """
    completion_class = get_completion_class(shell)
    assert completion_class is not None
    root_command = context.find_root().command
    completion = completion_class(root_command, {}, "searchrelay", "_SEARCHRELAY_COMPLETE")
    output.print_result(completion.source())


def complete_engine_id(
    context: click.Context, parameter: click.Parameter, prefix: str
) -> list[str]:
    try:
        loaded_config, _ = load_config(AppPaths.from_home())
    except RelayError:
        return []
    return [instance.id for instance in loaded_config.instances if instance.id.startswith(prefix)]


def complete_setting_name(
    context: click.Context, parameter: click.Parameter, prefix: str
) -> list[str]:
    engines = complete_engine_id(context, parameter, "")
    names = dict.fromkeys(name for engine in engines for name in schema.list_setting_names(engine))
    return [name for name in names if name.startswith(prefix)]
