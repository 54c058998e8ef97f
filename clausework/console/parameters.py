"""The arguments and flags that several commands share."""

import functools
import inspect
import sys
from collections.abc import Callable, Iterable
from contextlib import redirect_stdout
from dataclasses import asdict, dataclass, field, is_dataclass, make_dataclass
from types import GenericAlias
from typing import Annotated, Any

from typer import Argument, Option

from clausework.methods.plugins import load_plugins
from clausework.options import spell
from clausework.puzzles.families import Flag, families, family_named
from clausework.puzzles.files.known_formats import own_options
from clausework.puzzles.files.reading import read
from clausework.worker.run import SETTINGS

PuzzleName = Annotated[
    str, Argument(metavar="PUZZLE", help="A file, FILE#N, - for standard input, or example:FAMILY.")
]
Jobs = Annotated[int, Option(help="Runs at a time.")]
MethodName = Annotated[str, Option("--method", help="See `clausework methods`.")]
AsJson = Annotated[bool, Option("--json", help="Print one JSON value and nothing else.")]
Limit = Annotated[int | None, Option(help="Stop after this many solutions.")]
FormatName = Annotated[str | None, Option(help="The format, if the content leaves doubt.")]
Image = Annotated[str | None, Option(help="Draw it into this .svg, .png or .pdf file.")]
PluginFiles = Annotated[
    list[str] | None, Option("--plugin", help="A Python file with code of your own. Repeatable.")
]


def _annotation(flag: Flag, repeatable: bool) -> Any:
    kind = GenericAlias(list, flag.kind) if repeatable else flag.kind
    hint = f"{flag.help} Repeatable." if repeatable else flag.help
    return Annotated[kind | None, Option(spelling(flag), help=hint)]


def spelling(flag: Flag) -> str:
    word = flag.name.replace("_", "-")
    return f"--{word}/--no-{word}" if flag.kind is bool else f"--{word}"


Timeout = Annotated[float | None, Option(help=SETTINGS["timeout"].help)]
MaxConflicts = Annotated[int | None, Option(help=SETTINGS["max_conflicts"].help)]
Threads = Annotated[int, Option(help=SETTINGS["threads"].help)]
Seed = Annotated[int, Option(help=SETTINGS["seed"].help)]


def flag_group(flags: Iterable[Flag], *, repeatable: bool = False) -> Any:
    """A dataclass, for `with_groups`, with a field for each flag that the families declare."""
    fields = [(flag.name, _annotation(flag, repeatable), field(default=None)) for flag in flags]
    return make_dataclass("Flags", fields)


def run_settings(*, sweeping: bool = False) -> Any:
    """The same for a run's settings. In an experiment, a flag that is left out replaces no key."""
    fields = [
        (
            name,
            _annotation(Flag(name, setting.kind, setting.help), sweeping and setting.sweeps),
            field(default=None if sweeping else setting.default),
        )
        for name, setting in SETTINGS.items()
    ]
    return make_dataclass("RunSettings", fields)


_OURS = [family for family in families() if family.is_shipped]
SETTING_FLAGS = [flag for family in _OURS for flag in family.settings]
_SettingFlags = flag_group(SETTING_FLAGS)
_ReadingFlags = flag_group(flag for family in _OURS for flag in family.reading)

#: The values that the present command was given for the flags of a plug-in's families.
OWN_VALUES: dict[str, Any] = {}
#: The plug-ins that were loaded to find those flags.
LOADED_EARLY: list[str] = []


def own_reading_flags() -> list[Flag]:
    return [
        Flag(name, option.kind, f"Of your family's reader; by default {spell(option.default)}.")
        for name, option in own_options().items()
    ]


def own_setting_flags() -> list[Flag]:
    return [flag for family in families() if not family.is_shipped for flag in family.settings]


def own_values(flags: Callable[[], list[Flag]]) -> dict[str, Any]:
    names = [flag.name for flag in flags()] if OWN_VALUES else []
    return {name: OWN_VALUES[name] for name in names if name in OWN_VALUES}


@dataclass
class FamilySettings(_SettingFlags):  # type: ignore[misc, valid-type]
    own_flags = staticmethod(own_setting_flags)

    @property
    def settings(self) -> dict[str, Any]:
        ours = {flag.name: getattr(self, flag.name) for flag in SETTING_FLAGS}
        return ours | own_values(own_setting_flags)


@dataclass
class Reading(_ReadingFlags):  # type: ignore[misc, valid-type]
    """How to read puzzle files."""

    family: Annotated[str | None, Option(help="The family, if the content leaves doubt.")] = None
    format: FormatName = None
    own_flags = staticmethod(own_reading_flags)

    @property
    def options(self) -> dict[str, Any]:
        return asdict(self) | own_values(own_reading_flags)

    def puzzle(self, name: str) -> object:
        return read(name, **self.options)


def reading_of(name: str) -> Any:
    """`Reading` for the commands of one family, which take only that family's flags."""

    @dataclass
    class FamilyReading(flag_group(family_named(name).reading)):  # type: ignore[misc]
        format: FormatName = None

        def puzzle(self, source: str) -> object:
            return read(source, family=name, **asdict(self))

    return FamilyReading


@dataclass
class Plugins:
    plugin: PluginFiles = None

    def __post_init__(self) -> None:
        with redirect_stdout(sys.stderr):  # what a plug-in prints is no result
            load_plugins([] if self.plugin == LOADED_EARLY else self.plugin or ())


@dataclass
class Solving(run_settings(), FamilySettings, Plugins):  # type: ignore[misc]
    method: MethodName = "auto"

    @property
    def settings(self) -> dict[str, Any]:
        return {**super().settings, **{name: getattr(self, name) for name in SETTINGS}}


def with_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command a flag for each field of its dataclass parameters, such as `Reading`."""
    parameters: list[inspect.Parameter] = []
    groups = {}
    for name, parameter in inspect.signature(command).parameters.items():
        if isinstance(parameter.annotation, type) and is_dataclass(parameter.annotation):
            fields = inspect.signature(parameter.annotation).parameters
            groups[name] = (parameter.annotation, list(fields))
            parameters += fields.values()
        else:
            parameters.append(parameter)

    @functools.wraps(command)
    def expanded(**values: Any) -> None:
        for name, (group, fields) in groups.items():
            values[name] = group(**{key: values.pop(key) for key in fields})
        command(**values)

    keywords = [parameter.replace(kind=parameter.KEYWORD_ONLY) for parameter in parameters]
    expanded.__signature__ = inspect.Signature(keywords)  # type: ignore[attr-defined]
    expanded.__annotations__ = {parameter.name: parameter.annotation for parameter in keywords}
    expanded.groups = [group for group, _ in groups.values()]  # type: ignore[attr-defined]
    return expanded
