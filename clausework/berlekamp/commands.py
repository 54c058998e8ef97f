"""`berlekamp profile`, `radius`, `code` and `presses`."""

from typing import Annotated, Any

from typer import Argument, Exit, Option, Typer

import clausework
from clausework.console.parameters import (
    AsJson,
    Image,
    Seed,
    Solving,
    Threads,
    Timeout,
    with_groups,
)
from clausework.console.printing import EXIT_UNDECIDED, even_if_interrupted, print_json
from clausework.methods.outcome import Status
from clausework.methods.tasks import require_answer
from clausework.puzzles.files import images

_BOARD_HELP = "A file, FILE#N, - for standard input, or example:berlekamp."
BoardName = Annotated[str, Argument(metavar="BOARD", help=_BOARD_HELP)]
Format = Annotated[str | None, Option(help="The format, if the content leaves doubt.")]
Presses = Annotated[int | None, Option(help="Exactly this many presses.")]
Lit = Annotated[str | None, Option(help="The symbol or sign of a lit bulb.")]

berlekamp = Typer(no_args_is_help=True, rich_markup_mode=None)


def _read(name: str, format: str | None, lit: str | None) -> Any:
    return clausework.read(name, family="berlekamp", format=format, lit=lit)


@berlekamp.command()
def profile(
    board: BoardName,
    timeout: Timeout = None,
    threads: Threads = 1,
    seed: Seed = 0,
    image: Image = None,
    format: Format = None,
    lit: Lit = None,
    as_json: AsJson = False,
) -> None:
    """The optimum for every number of presses. --image plots it."""
    puzzle = _read(board, format, lit)
    if image is not None:
        images.image_kind(image)
    found = even_if_interrupted(
        lambda: clausework.berlekamp.profile(puzzle, timeout=timeout, threads=threads, seed=seed)
    )
    if as_json:
        print_json(found.to_json())
    else:
        print(f"{'presses':>7}  {'lit':>7}")
        for k, best in enumerate(found.best_found):
            sign = "" if best == found.lit_by_presses[k] else "<="
            print(f"{k:>7}  {'?' if best is None else f'{sign}{best}':>7}")
        print(f"unknown: {found.reason}" if found.reason else "then the last two alternate")
    if image is not None:
        images.save_figure(found.draw(), image)
    raise Exit(EXIT_UNDECIDED if found.reason else 0)


@berlekamp.command()
def radius(
    size: Annotated[str, Argument(metavar="HxW", help="HEIGHTxWIDTH, or one number.")],
    method: Annotated[str, Option(help="auto, row-by-row or syndrome-table.")] = "auto",
    timeout: Timeout = None,
    threads: Threads = 1,
    image: Image = None,
    as_json: AsJson = False,
) -> None:
    """The covering radius: the optimum of the worst board of a size, with such a board."""
    if image is not None:
        images.image_kind(image)
    found = even_if_interrupted(
        lambda: clausework.berlekamp.radius(size, method, timeout=timeout, threads=threads)
    )
    if as_json:
        print_json(found.to_json())
    elif found.reason:
        interval = f"the radius is between {found.lower} and {found.upper}"
        print(*found.board, f"\nunknown: {found.reason}: {interval}", sep="\n")
    else:
        print(*found.board, f"\nradius {found.lower}", sep="\n")
        print(f"{found.method}, {found.seconds:.3f} s")
    if image is not None:
        images.save_figure(
            images.draw(clausework.Berlekamp.from_json({"board": found.board})), image
        )
    raise Exit(EXIT_UNDECIDED if found.reason else 0)


@berlekamp.command()
@with_groups
def presses(
    board: BoardName, how: Solving, format: Format = None, lit: Lit = None, as_json: AsJson = False
) -> None:
    """An optimal solution as a sequence of single presses: exactly K with --presses K."""
    puzzle = _read(board, format, lit)
    outcome = even_if_interrupted(
        lambda: clausework.berlekamp.presses(puzzle, how.method, **how.settings)
    )
    if as_json:
        print_json(outcome.to_json())
    elif outcome.solutions:
        for line, index in outcome.learnt["sequence"]:
            print(line, index)
        print(f"{outcome.status}: {puzzle.cost(outcome.solutions[0])} lit")
    if outcome.status == Status.UNKNOWN and (as_json or outcome.solutions):
        raise Exit(EXIT_UNDECIDED)
    require_answer(outcome)


@berlekamp.command()
def code(
    board: BoardName,
    other: Annotated[str | None, Argument(help="A board to switch the first into.")] = None,
    presses: Presses = None,
    format: Format = None,
    lit: Lit = None,
    as_json: AsJson = False,
) -> None:
    """The view over F2: matrices, rank, syndrome, and the switches from one board to another."""
    start, target = _read(board, format, lit), _read(other, format, lit) if other else None
    view = clausework.berlekamp.code(start, target, presses=presses)
    facts = view.to_json()
    if as_json:
        print_json(facts)
        return
    for key, title in (("generator", "generator matrix"), ("parity_check", "parity-check matrix")):
        print(f"{title}:", *facts.get(key, ["(too large to print)"]), "", sep="\n")
    print(f"length {view.length}, rank {view.rank}\nsyndrome {facts['syndrome'] or '(empty)'}")
    if facts.get("reachable"):
        print(f"to the other board: press rows {facts['rows']}, columns {facts['columns']}")
    elif view.equivalent:
        print(f"switches lead to the other board, but not in exactly {view.puzzle.presses} presses")
    elif target is not None:
        print(f"no switches lead to the other board, whose syndrome is {facts['other_syndrome']}")
