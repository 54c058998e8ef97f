"""Running an outside program on files of ours."""

import os
import re
import shlex
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import IO, Any, NamedTuple

from clausework.errors import ClauseworkError, InputError
from clausework.solvers.engines.parameters import Parameter, Parameters, Settings, by_name
from clausework.solvers.engines.session import Engine, Session
from clausework.worker import messages
from clausework.worker.run import Run

_VERSION_SECONDS = 2


class ScratchFile(NamedTuple):
    #: What a program that inherits the stream calls it.
    path: str
    stream: IO[bytes]


@contextmanager
def scratch_file(content: bytes = b"") -> Iterator[ScratchFile]:
    """On Linux it has no name, so a run that is killed leaves nothing behind."""
    with ExitStack() as stack:
        if sys.platform == "linux":
            stream: IO[bytes] = stack.enter_context(tempfile.TemporaryFile())
            path = f"/dev/fd/{stream.fileno()}"
        else:
            path = str(Path(stack.enter_context(tempfile.TemporaryDirectory()), "scratch"))
            stream = stack.enter_context(open(path, "w+b"))
        stream.write(content)
        stream.seek(0)
        yield ScratchFile(path, stream)


@contextmanager
def scratch_folder(run: Run) -> Iterator[Path]:
    """If the run is killed, its supervisor removes the folder."""
    with tempfile.TemporaryDirectory(prefix="clausework-") as folder:
        run.send(messages.SCRATCH, folder)
        yield Path(folder)


def run_program(
    program: str,
    files: Sequence[ScratchFile],
    flags: Sequence[str] = (),
    *,
    before: Sequence[str] = (),
    link: Path | None = None,
    asks: bool = False,
) -> subprocess.CompletedProcess[str]:
    """Run `program BEFORE... FILE... FLAG...`. The first file is its standard input too.

    For programs that tell formats apart by name, `link` is made and stands for the first file.
    With `asks`, the time limit's SIGINT reaches it as SIGTERM, on which it may print what it has.
    """
    paths = [file.path for file in files]
    nameless = sys.platform == "linux"
    if nameless:  # a wrapper script passes on standard input, but maybe no other descriptor
        paths[0] = "/dev/fd/0"
    try:
        if link is not None:
            link.symlink_to(paths[0])
            paths[0] = str(link)
        with subprocess.Popen(
            [program, *before, *paths, *flags],
            stdin=files[0].stream,
            pass_fds=[file.stream.fileno() for file in files if nameless],
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            errors="replace",
        ) as process:
            usual = signal.signal(signal.SIGINT, lambda *_: process.terminate()) if asks else None
            try:
                printed, errors = process.communicate()
            finally:
                if asks:
                    signal.signal(signal.SIGINT, usual)
        return subprocess.CompletedProcess(process.args, process.returncode, printed, errors)
    except OSError as error:
        raise ClauseworkError(f"cannot run {program}: {error.strerror}") from None


class _Flags(Parameter):
    """Arguments, split as a shell would split them. No shell ever sees them."""

    def parse(self, value: object) -> str:
        try:
            words = shlex.split(text := super().parse(value))
        except ValueError as error:
            raise InputError(f"cannot split the flags {value}: {str(error).lower()}") from None
        for placeholder in re.findall(r"\{\w*\}", " ".join(words)):
            if placeholder != "{seed}":
                raise InputError(f"flags can hold {{seed}}, but not {placeholder}")
        return str(text)


def program_parameters() -> Parameters:
    return by_name(_Flags("flags", None, str))


def flags_of(settings: Settings, seed: int) -> list[str]:
    """
    >>> flags_of({"flags": "--sat --seed={seed}"}, 7)
    ['--sat', '--seed=7']
    """
    return shlex.split(settings.get("flags", "").replace("{seed}", str(seed)))


def engine_of_program(name: str, path: str, session: type[Session], **traits: Any) -> Engine:
    path = os.path.abspath(path)
    traits.setdefault("own_parameters", program_parameters)
    version = partial(program_version, path)
    return Engine(name, "sat", session, (), program=path, version=version, **traits)


def program_version(program: str) -> str | None:
    """The line with which it answers `--version`; None if it has no such flag."""
    with scratch_file() as printed:
        try:
            subprocess.run(
                [program, "--version"],
                stdin=subprocess.DEVNULL,
                stdout=printed.stream,
                stderr=subprocess.DEVNULL,
                timeout=_VERSION_SECONDS,
                check=True,
            )
        except (OSError, subprocess.SubprocessError):
            return None
        printed.stream.seek(0)
        lines = printed.stream.read(4096).decode(errors="replace").splitlines()
    versions = (line for line in lines if re.search(r"\d\.\d|^\w*\d+$", line))
    return next((line.removeprefix("c ").strip()[:100] for line in versions), None)


def last_words(done: subprocess.CompletedProcess[str]) -> str:
    """How a program ended, for a message."""
    from clausework.solvers.engines.solver_output import complaint

    lines = (done.stderr.strip() or done.stdout.strip()).splitlines()
    words = complaint(f"{done.stderr}\n{done.stdout}") or "".join(lines[-1:])[:200]
    return f"exit code {done.returncode}" + (f": {words}" if words else "")
