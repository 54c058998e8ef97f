"""The command line: parse, call the library, print. Each file in `commands` adds its commands."""

import gc
import sys
from collections.abc import Sequence

from clausework.cli.process import Interruptions, use_sturdy_streams

_TYPER_WAS_INTERRUPTED = 130


def main(arguments: Sequence[str] | None = None) -> None:
    interruptions = Interruptions()
    use_sturdy_streams()
    gc.disable()

    from clausework.cli.app import application_for
    from clausework.console.printing import EXIT_UNDECIDED, exit_code_of, print_what_is_read
    from clausework.errors import ClauseworkError
    from clausework.worker.client import POOL
    from clausework.worker.system import require_fork

    POOL.may_copy = True
    if sys.stderr.isatty():
        from clausework.console.progress import StatusLine

        POOL.listener = StatusLine()
    print_what_is_read()
    try:
        require_fork()
        app = application_for(sys.argv[1:] if arguments is None else arguments)
        _spare_the_collector(arguments)
        gc.enable()
        with interruptions.allowed():
            try:
                app(arguments, prog_name="clausework")
            except SystemExit as ending:
                if ending.code == _TYPER_WAS_INTERRUPTED:
                    raise KeyboardInterrupt from None
                raise
            finally:
                sys.stdout.flush()
                _spare_the_collector(arguments)
    except ClauseworkError as error:
        message, code = str(error), exit_code_of(error)
    except MemoryError:
        message, code = "out of memory", EXIT_UNDECIDED
    except KeyboardInterrupt:
        message, code = "interrupted", EXIT_UNDECIDED
    except Exception as error:
        from clausework.blame import blame_a_plugin

        if (mistake := blame_a_plugin(error)) is None:
            raise
        message, code = str(mistake), exit_code_of(mistake)
    print(f"clausework: {message}", file=sys.stderr)
    sys.exit(code)


def _spare_the_collector(arguments: Sequence[str] | None) -> None:
    """Searching our modules for garbage, above all at exit, would be a tenth of an easy command.

    A user's code may rely on that search to close its files: a caller's, or a plug-in's.
    """
    from clausework.methods.plugins import LOADED
    from clausework.registry import load_entry_points, registrations

    may_have_plugins = LOADED or registrations() or load_entry_points.cache_info().currsize
    if arguments is None and not may_have_plugins:
        gc.freeze()
