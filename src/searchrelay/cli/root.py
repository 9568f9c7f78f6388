"""The root command group, and the mapping of errors to exit statuses."""

from importlib import import_module
from itertools import takewhile
from typing import override

import click

from searchrelay.cli import output
from searchrelay.types.errors import RelayError
from searchrelay.types.version import VERSION
lazy from searchrelay.cli.usage import convert_usage_error, describe_unknown_command

PROGRAM = "searchrelay"

# Each command is defined in the module of the same name, which is imported on first use.
COMMANDS = {
    "search": "Search the web.",
    "fetch": "Fetch a page or document as Markdown.",
    "map": "List the pages of a site.",
    "keys": "Add, list, test and remove API keys.",
    "engines": "List the engines with their free tiers and sign-up URLs.",
    "status": "Show each key's state and remaining quota.",
    "config": "Read and change settings.",
    "cache": "Clear the result cache.",
    "doctor": "Check the installation, with a hint for each error.",
    "demo": "Demonstrate key rotation and engine fallback, offline.",
    "mcp": "Serve MCP over stdio, or register that server with a client.",
    "serve": "Serve MCP, Tavily's API and SearXNG's API over HTTP.",
    "token": "Show or replace the token that clients of serve send.",
    "dsh": "Install into dsh, uninstall, or import from another plugin.",
    "completion": "Print a shell's tab completion script.",
}


class _LazyGroup(click.Group):
    @override
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    @override
    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        members = vars(import_module(f"{__package__}.{cmd_name}")).values()
        return next(
            member
            for member in members
            if isinstance(member, click.Command) and member.name == cmd_name
        )

    @override
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        match args:
            case ["help", *command_path]:
                args = [*command_path, "--help"]
            case ["version"]:
                args = ["--version"]
            case ["--json", command, *_] if command in COMMANDS:
                ctx.fail("--json goes after the command.")
        return super().parse_args(ctx, args)

    @override
    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0] not in COMMANDS and not ctx.resilient_parsing:
            ctx.fail(describe_unknown_command(self, ctx, args[0]))
        return super().resolve_command(ctx, args)

    @override
    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(COMMANDS.items()))


@click.group(PROGRAM, cls=_LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(VERSION, "-V", "--version", prog_name=PROGRAM, message="%(prog)s %(version)s")
def run_root() -> None:
    """Web search and page fetch for AI agents, relayed over many search APIs.

    A first search needs no key: searchrelay search python asyncio timeout
    """


def run_command_line(args: list[str]) -> int:
    """Run `args` and return the exit status: 2 for invalid input or settings, else 0 or 1."""
    # Detected here, because a usage error is raised before the options are parsed.
    output.configure_streams(as_json="--json" in takewhile(lambda arg: arg != "--", args))
    try:
        return run_root.main(args, PROGRAM, standalone_mode=False) or 0
    except click.Abort:
        raise KeyboardInterrupt from None
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        return 2
    except click.UsageError as error:
        failure = convert_usage_error(error)
    except RelayError as error:
        failure = error
    except ModuleNotFoundError as error:
        # The dsh plugin's private environment omits the packages of `mcp` and `serve`.
        failure = RelayError(
            "unsupported",
            f"This command requires the package {error.name}, which this installation lacks.",
            hint="Install searchrelay with `uv tool install` or pip.",
        )
    except OSError as error:
        output.print_message(f"Error: {error}", "red")
        return 1
    output.print_error(failure)
    return 2 if failure.kind in ("settings", "invalid") else 1
