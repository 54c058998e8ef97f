"""Another program as a method: its arguments, its input format, and how to read its verdict."""

import json
import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from clausework.errors import CheckFailed, ClauseworkError, InputError, Unsupported
from clausework.experiments.planning import keys
from clausework.experiments.privacy import ELSEWHERE, folder_name, name_of, path_of
from clausework.methods.method import Method
from clausework.methods.outcome import Status, Verdict, parse_count
from clausework.puzzles.families import family_named
from clausework.puzzles.files.known_formats import format_named
from clausework.puzzles.files.writing import serialise
from clausework.puzzles.solutions import Solution
from clausework.worker import messages, system
from clausework.worker.run import Run

_KEYS = {
    **dict.fromkeys(("name", "family", "format", "solution"), keys.Text),
    **dict.fromkeys(("command", "verdicts"), Any),
}
_ANSWERS = {
    "solve": ("solved", "optimal"),
    "unique": ("unique", "multiple"),
    "count": ("counted",),
}
_VERDICTS = (*(word for words in _ANSWERS.values() for word in words), "unsolvable", "unknown")


@dataclass(frozen=True, kw_only=True)
class OutsideSolver(Method):
    #: Its [[solvers]] section, checked. `command` is a list of arguments; no shell sees it.
    section: Mapping[str, Any]
    #: Where it starts, and so what its relative paths mean.
    directory: str

    @classmethod
    def of(cls, section: Mapping[str, Any], directory: Path) -> Self:
        section = keys.checked(section, _KEYS)
        for key in ("name", "family", "command", "verdicts"):
            if key not in section:
                raise InputError(f"a [[solvers]] section needs the key {key}")
        if not re.fullmatch(r"\w[\w.+-]*", name := section["name"]):
            raise InputError("a solver's name has letters, digits and hyphens", field=("name",))
        with keys.about("family"):
            family_named(family := section["family"])
        with keys.about("format"):
            file_format = format_named(section.get("format", "json"), family)
            if file_format.write is None:
                raise InputError(f"the {file_format.name} format can be read, but not written")
        with keys.about("verdicts"):
            _check_verdicts(verdicts := section["verdicts"])
        if "solution" in section:
            _check_pattern(section["solution"], "solution", needs_group=True)
        with keys.about("command"):
            _check_command(section["command"], directory)
        tasks = [task for task, words in _ANSWERS.items() if verdicts.keys() & set(words)]
        if "unique" in tasks and "solve" not in tasks:
            tasks.append("solve")
        return cls(
            family=family,
            base=f"outside/{name}",
            tasks=tuple(tasks),
            needs=(__name__, *family_named(family).formats),
            section={**section, "format": file_format.name},
            directory=os.path.abspath(directory),
        )

    def to_record(self) -> dict[str, Any]:
        """For a journal. Only on this machine do its names of folders lead anywhere."""
        command = [
            re.sub(r"(?:^|(?<==))/[^/]+/.*", lambda path: name_of(path[0], os.sep), word)
            for word in self.section["command"]
        ]
        section = {**self.section, "command": command}
        return {"section": section, "directory": folder_name(self.directory)}

    @classmethod
    def from_record(cls, record: Mapping[str, Any]) -> Self:
        """Elsewhere it starts in the current folder, and has its files by their bare names."""

        def found(match: re.Match[str]) -> str:
            path = path_of(match[0], "")
            return path if os.path.isabs(path) else os.path.basename(path)

        words = record["section"]["command"]
        command = [re.sub(rf"{ELSEWHERE}\w{{8}}/.*", found, word) for word in words]
        directory = path_of(record["directory"], "")
        section = {**record["section"], "command": command}
        return cls.of(section, Path(directory if os.path.isdir(directory) else ""))

    def programs(self) -> dict[str, str]:
        """The path of its executable, of each file among its arguments, and of what those call."""
        program, *arguments = self.section["command"]
        paths = {word: os.path.join(self.directory, word) for word in arguments}
        paths[program] = _executable(program, self.directory) or ""
        found = {word: path for word, path in paths.items() if os.path.isfile(path)}
        called = (_called_by(path, self.directory) for path in found.values())
        return {word: path for each in called for word, path in each.items()} | found

    def admit(self, puzzle: object, task: str) -> None:
        """It is given whatever its input format can hold."""

    def solutions(self, puzzle: Any, run: Run) -> Iterator[Solution]:
        raise Unsupported(f"{self.name} gives a verdict, and does not list solutions")

    def verdict(self, puzzle: Any, run: Run) -> Verdict:
        with run.suspended():
            try:
                content = serialise([puzzle], self.section["format"])
            except InputError as error:
                raise Unsupported(error.cause) from None
            folder = tempfile.mkdtemp(prefix="clausework-")
            run.send(messages.SCRATCH, folder)
            system.guard_group(lambda: shutil.rmtree(folder, ignore_errors=True))
            extensions = format_named(self.section["format"]).extensions
            path = Path(folder, "puzzle" + "".join(extensions[:1]))
            path.write_bytes(content)
        code = self._execute(path, Path(folder, "output"), run)
        with run.untimed():
            run.send(messages.PEAK, system.peak_of_programs())
            output = Path(folder, "output").read_text(errors="replace")
            self._send_solutions(output, run)
            return self._read(output, code, run)

    def _execute(self, puzzle: Path, output: Path, run: Run) -> int:
        values = {"puzzle": puzzle, "seed": run.request.seed, "threads": run.request.threads}
        command = [
            re.sub(r"\{(puzzle|seed|threads)\}", lambda match: str(values[match[1]]), word)
            for word in self.section["command"]
        ]
        directory = self.directory if os.path.isdir(self.directory) else None  # on a cluster
        with open(puzzle, "rb") as given, open(output, "wb") as printed:
            try:
                return subprocess.call(
                    command, stdin=given, stdout=printed, stderr=printed, cwd=directory
                )
            except OSError as error:
                raise ClauseworkError(f"cannot start {command[0]}: {error.strerror}") from None

    def _send_solutions(self, output: str, run: Run) -> None:
        if "solution" not in self.section:
            return
        for match in re.finditer(self.section["solution"], output, re.MULTILINE):
            try:
                solution = family_named(self.family).solution.from_json(json.loads(match[1]))
            except (ValueError, TypeError) as error:
                raise CheckFailed(f"it printed a malformed solution: {error}") from None
            run.send(messages.SOLUTION, solution)

    def _read(self, output: str, code: int, run: Run) -> Verdict:
        """The first verdict whose pattern is in the output, or whose number is the exit code."""
        for word, sign in self.section["verdicts"].items() if code >= 0 else ():
            if sign == code:
                return _verdict(word, None, self.family, run)
            if isinstance(sign, str) and (match := re.search(sign, output, re.MULTILINE)):
                named = {k: v for k, v in match.groupdict().items() if v and v.isdecimal()}
                run.stats(**{name: int(value) for name, value in named.items() if len(value) < 19})
                return _verdict(word, match, self.family, run)
        ending = f"was killed by signal {-code}" if code < 0 else f"exited with code {code}"
        raise ClauseworkError(f"it {ending} without a verdict: {output.strip()[-200:]!r}")


def _verdict(word: str, match: re.Match[str] | None, family: str, run: Run) -> Verdict:
    task = run.request.task
    if word == "unknown":
        return Verdict(Status.UNKNOWN, "it gave up")
    if word == "optimal" and match:
        run.learn(
            **dict.fromkeys({"cost", family_named(family).cost_column or "cost"}, int(match[1]))
        )
    if word in ("counted", "unsolvable", "unique", "multiple"):
        known = {"unsolvable": 0, "unique": 1, "multiple": 2}
        count = parse_count(match[1]) if match and word == "counted" else known[word]
        if task == "count" and word != "multiple":
            return Verdict.of_count(count, run.request.limit)
        if count == 0:
            return Verdict(Status.UNSOLVABLE)
        if task == "unique":
            return Verdict(Status.UNIQUE if count == 1 else Status.MULTIPLE)
    if task == "solve":
        return Verdict(Status.OPTIMAL if word == "optimal" else Status.SOLVED)
    return Verdict(Status.UNKNOWN, f"it said {word}, which does not settle the task")


def _check_verdicts(verdicts: Any) -> None:
    if not isinstance(verdicts, Mapping) or not verdicts:
        raise InputError('verdicts is a table such as { unique = "^UNIQUE", unsolvable = 20 }')
    keys.only_keys(verdicts, _VERDICTS, "verdict")
    for word, sign in verdicts.items():
        has_number = word in ("counted", "optimal")
        if has_number or type(sign) is not int:
            _check_pattern(sign, word, needs_group=has_number)


def _check_pattern(pattern: Any, key: str, *, needs_group: bool) -> None:
    try:
        groups = re.compile(keys.text(pattern, key)).groups
    except re.error as error:
        raise InputError(f"{key} is not a regular expression: {error}", field=(key,)) from None
    if needs_group and not groups:
        raise InputError(f"{key} needs a (group) around its value", field=(key,))


def _check_command(command: Any, directory: Path) -> None:
    if not isinstance(command, list):
        raise InputError('command is a list of arguments, such as ["solver", "{puzzle}"]')
    if _executable(program := keys.texts(command, "command")[0], str(directory)) is None:
        raise InputError(f"{program} is not a program that can be run here")


def _called_by(script: str, directory: str) -> dict[str, str]:
    """The programs and scripts that a shell script names, by word."""
    with suppress(OSError), open(script, errors="replace") as file:
        if re.match(r"#!.*sh\b", file.readline(200)) or script.endswith(".sh"):
            words = set(re.findall(r"[\w./+-]+", file.read()))
            places = (directory, os.path.dirname(script))
            paths = {
                w: [os.path.join(f, way) for f in places for way in (w, f"./{w}")] for w in words
            }
            return {
                word: path
                for word in sorted(words)
                for path in (shutil.which(word) or "", *paths[word])
                if os.path.isfile(path)
                if os.access(path, os.X_OK) or path.endswith((".py", ".jar", ".sh"))
            }
    return {}


def _executable(program: str, directory: str) -> str | None:
    is_path = os.path.dirname(program)
    return shutil.which(os.path.abspath(os.path.join(directory, program)) if is_path else program)
