"""The application that commands add themselves to."""

import copy
import importlib
import logging
import pkgutil
import sys
from collections import Counter
from collections.abc import Sequence
from contextlib import redirect_stdout
from itertools import pairwise
from typing import Any

import typer
from typer.core import TyperGroup, TyperOption
from typer.models import CommandInfo

from clausework.cli import commands
from clausework.console.parameters import LOADED_EARLY, OWN_VALUES, spelling
from clausework.errors import InputError
from clausework.methods.plugins import load_plugins
from clausework.puzzles.families import families
from clausework.registry import load_entry_points


class Commands(TyperGroup):
    """The group of all commands, which warns that a repeated flag keeps only its last value."""

    def resolve_command(self, ctx: Any, args: list[str]) -> Any:
        _, command, words = resolved = super().resolve_command(ctx, args)
        while isinstance(command, TyperGroup) and words:
            command, words = command.commands.get(words[0]), words[1:]
        if command is not None:
            _add_own_flags(command, words)
            for flag in _repeated_flags(command, words):
                warn_of_repeat(flag)
        return resolved


def _add_own_flags(command: Any, words: list[str]) -> None:
    """Those of a plug-in's families. They are looked for only if a flag is not the command's."""
    OWN_VALUES.clear()
    LOADED_EARLY.clear()
    groups = [g for g in getattr(command.callback, "groups", ()) if hasattr(g, "own_flags")]
    taken = {word for flag in command.params for word in (*flag.opts, *flag.secondary_opts)}
    words = [part for w in words for part in (w.split("=", 1) if w.startswith("--") else [w])]
    if not groups or all(word in taken for word in words if word.startswith("--")):
        return
    sweeps = any(hasattr(group, "sweeps") for group in groups)
    with redirect_stdout(sys.stderr):  # what a plug-in prints is no result
        load_entry_points()
        LOADED_EARLY.extend(path for flag, path in pairwise(words) if flag == "--plugin")
        load_plugins(LOADED_EARLY)
        for spec in (word for word in words if sweeps and word.endswith(".toml")):
            from clausework.experiments.planning.spec import open_spec

            open_spec(spec)

    def keep(ctx: Any, flag: Any, value: Any) -> None:
        if value not in (None, (), []):
            OWN_VALUES[flag.name] = list(value) if flag.multiple else value

    for flag in {flag.name: flag for group in groups for flag in group.own_flags()}.values():
        if taken.isdisjoint(spelling(flag).split("/")):
            is_switch = flag.kind is bool
            option = TyperOption(
                param_decls=[flag.name, spelling(flag)],
                type=None if is_switch else flag.kind,
                is_flag=is_switch or None,
                default=None,
                multiple=sweeps and not is_switch,
                help=flag.help,
                expose_value=False,
                callback=keep,
            )
            command.params.append(option)


def warn_of_repeat(flag: str) -> None:
    logging.getLogger("clausework").warning(
        "%s is given more than once, but takes one value here: only the last counts", flag
    )


def family_options(words: list[str]) -> dict[str, str]:
    """`--name value`, `--name=value`, or a bare `--name` for true."""
    options: dict[str, str] = {}
    awaiting = None
    for word in words:
        if word.startswith("--"):
            name, equals, value = word[2:].partition("=")
            if name in options:
                warn_of_repeat(f"--{name}")
            options[name] = value if equals else "true"
            awaiting = None if equals else name
        elif awaiting is not None:
            options[awaiting], awaiting = word, None
        else:
            raise InputError(f"unexpected argument {word!r}; options are written --name VALUE")
    return options


def _repeated_flags(command: Any, words: list[str]) -> list[str]:
    # Mistakes are left to the real parse, which reports them.
    context = command.context_class(command, resilient_parsing=True, **command.context_settings)
    *_, given = command.make_parser(context).parse_args(list(words))
    return [
        "/".join([*flag.opts, *flag.secondary_opts])
        for flag, times in Counter(given).items()
        if times > 1 and not flag.multiple and (flag.secondary_opts or not flag.is_flag)
    ]


app = typer.Typer(
    cls=Commands,
    help="Compare SAT and SMT encodings with native solvers, on our puzzles or on your own.",
    epilog="Exit codes: 0 answered, 1 a check failed, 2 bad input or usage, 3 undecided.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


def application_for(arguments: Sequence[str]) -> typer.Typer:
    """Typer is slow to build a command, so one that is asked for by name is the only one."""
    chosen = copy.copy(app)
    for module in pkgutil.iter_modules(commands.__path__):
        importlib.import_module(f"{commands.__name__}.{module.name}")
        if asked := [c for c in app.registered_commands if _name_of(c) in arguments[:1]]:
            chosen.registered_commands, chosen.registered_groups = asked, []
            return chosen
    chosen.registered_groups = list(app.registered_groups)
    _add_family_commands(chosen, arguments)
    return chosen


def _name_of(command: CommandInfo) -> str:
    return command.name or getattr(command.callback, "__name__", "")


@app.callback()
def _group() -> None:
    """Keeps a lone command a subcommand."""


def _add_family_commands(chosen: typer.Typer, arguments: Sequence[str]) -> None:
    """Only the family that is asked for is imported; the others are just listed."""
    for family in families():
        if family.has("commands"):
            group = family.commands if family.name in arguments[:1] else typer.Typer()
            summary = f"Questions that only the {family.name} family has."
            chosen.add_typer(group, name=family.name, help=summary)
