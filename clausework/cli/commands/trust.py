"""`audit`, `encode`, `decode` and `explain`."""

import sys
from functools import partial
from typing import Annotated, Any

from typer import Argument, Exit, Option

import clausework
from clausework.cli.app import app
from clausework.console.parameters import (
    AsJson,
    FamilySettings,
    Image,
    MaxConflicts,
    Plugins,
    PuzzleName,
    Reading,
    Seed,
    Timeout,
    with_groups,
)
from clausework.console.printing import (
    EXIT_CHECK_FAILED,
    EXIT_UNDECIDED,
    answer,
    even_if_interrupted,
    print_json,
)
from clausework.errors import InputError, Interrupted

_ENCODING_HELP = "NAME[:option=value]..., or with sat/ or z3/ in front."
EncodingName = Annotated[str, Option("--encoding", help=_ENCODING_HELP)]
RunSeed = Annotated[
    int | None, Option(help="The formula as an experiment's run with this seed gets it.")
]
RunTask = Annotated[
    str | None, Option(help="That run's task. With unique, the first solution is excluded.")
]


@app.command()
@with_groups
def audit(
    encodings: Annotated[list[str], Option("--encoding", help=f"{_ENCODING_HELP} Repeatable.")],
    plugins: Plugins,
    reading: Reading,
    own: FamilySettings,
    files: Annotated[
        list[str] | None,
        Argument(metavar="[FILE...]", help="Your puzzles, in place of the samples of --family."),
    ] = None,
    constraint: Annotated[
        str | None, Option(metavar="KIND", help="In place of a family: linear, table and so on.")
    ] = None,
    quick: Annotated[bool, Option("--quick", help="Only a sample of the tiny puzzles.")] = False,
    drop: Annotated[
        list[str] | None, Option(metavar="GROUP", help="Leave out this clause group. Repeatable.")
    ] = None,
    seed: Annotated[int, Option(help="For the larger puzzles.")] = 0,
    timeout: Timeout = None,
    as_json: AsJson = False,
) -> None:
    """Test encodings against brute force, and measure their propagation and their shape."""
    from clausework.trust.auditing.auditor import subjects
    from clausework.trust.auditing.constraints import ConstraintAudit, known_encoding
    from clausework.trust.auditing.report import Audit
    from clausework.trust.naming import encoding_named, full_name

    # A misspelt name should not wait for the audits before it.
    run: Any
    unstarted: Any
    if (subject := files or reading.family) and not constraint:
        options = {**reading.options, **own.settings, **({} if files else {"family": None})}
        family, puzzles = subjects(subject, options)
        names = [full_name(encoding_named(encoding, family)) for encoding in encodings]
        run = partial(clausework.audit, puzzles or family, drop=drop or ())
        unstarted = partial(Audit, family)
    elif constraint and not subject and not drop:
        names = [known_encoding(constraint, encoding) for encoding in encodings]
        run = partial(clausework.audit_constraint, constraint)
        unstarted = partial(ConstraintAudit, constraint)
    else:
        raise InputError("give files, --family or --constraint; the last does not go with --drop")
    audits: list[Audit | ConstraintAudit] = []
    interrupted = False
    try:
        for name in names:
            if interrupted:
                found = unstarted(name, stopped="interrupted")
            else:
                try:
                    found = run(name, quick=quick, seed=seed, timeout=timeout)
                except Interrupted as interruption:
                    found, interrupted = interruption.outcome, True
            if not as_json:
                print(f"\n{found}" if audits else found, flush=True)
            audits.append(found)
    finally:  # an error in one encoding does not cost the verdicts on the others
        if as_json and audits:
            reports = [found.to_json() for found in audits]
            print_json(reports if len(names) > 1 else reports[0])
    if not all(audits):
        failed = any(found.counterexample for found in audits)
        raise Exit(EXIT_CHECK_FAILED if failed else EXIT_UNDECIDED)


@app.command()
@with_groups
def encode(
    puzzle: PuzzleName,
    encoding: EncodingName,
    plugins: Plugins,
    reading: Reading,
    own: FamilySettings,
    out: Annotated[str, Option(help="A .cnf, .wcnf, .opb or .smt2 file.")] = "-",
    to: Annotated[
        str | None,
        Option(help="cnf, wcnf, wcnf-old (with a p line), opb or smt2."),
    ] = None,
    bound: Annotated[int | None, Option(help="Admit only solutions of at most this cost.")] = None,
    keep_integers: Annotated[
        bool, Option("--keep-integers", help="SMT-LIB: do not turn them into bit-vectors.")
    ] = False,
    stats: Annotated[bool, Option("--stats", help="Print the formula's shape instead.")] = False,
    seed: RunSeed = None,
    task: RunTask = None,
    timeout: Timeout = None,
    as_json: AsJson = False,
) -> None:
    """Write a puzzle's formula for another solver."""
    from clausework.encodings.sizes import describe_shape

    export = clausework.encode(
        reading.puzzle(puzzle),
        encoding,
        None if out == "-" else out,
        to=to,
        bound=bound,
        keep_integers=keep_integers,
        stats=stats,
        seed=seed,
        task=task,
        timeout=timeout,
        **own.settings,
    )
    if as_json:
        print_json(export.to_json() | ({"text": export.text} if out == "-" and not stats else {}))
    elif stats:
        print(describe_shape(export.stats))
    elif out == "-":
        sys.stdout.buffer.write(export.text.encode())


@app.command()
@with_groups
def decode(
    puzzle: PuzzleName,
    output: Annotated[
        str, Argument(metavar="SOLVER_OUTPUT", help="What the solver printed, or - to pipe it in.")
    ],
    encoding: EncodingName,
    plugins: Plugins,
    reading: Reading,
    own: FamilySettings,
    seed: RunSeed = None,
    task: RunTask = None,
    timeout: Timeout = None,
    image: Image = None,
    as_json: AsJson = False,
) -> None:
    """Read a solver's answer to a formula from `encode`, and check it."""
    parsed = reading.puzzle(puzzle)
    answer(
        lambda: clausework.decode(
            parsed, encoding, output, seed=seed, task=task, timeout=timeout, **own.settings
        ),
        as_json,
        image,
    )


_TASK_HELP = "solve or unique. By default solve for a puzzle with a cost, and otherwise unique."


@app.command()
@with_groups
def explain(
    puzzle: PuzzleName,
    methods: Annotated[list[str], Option("--method", help="sat/NAME, with CaDiCaL. Repeatable.")],
    plugins: Plugins,
    reading: Reading,
    own: FamilySettings,
    task: Annotated[str | None, Option(help=_TASK_HELP)] = None,
    timeout: Timeout = None,
    max_conflicts: MaxConflicts = None,
    seed: Seed = 0,
    image: Image = None,
    as_json: AsJson = False,
) -> None:
    """Show what a search learns, and which methods to try next."""
    from clausework.puzzles.files import images

    if image is not None:
        images.image_kind(image)
    parsed = reading.puzzle(puzzle)
    settings = {**own.settings, "timeout": timeout, "max_conflicts": max_conflicts, "seed": seed}
    found = even_if_interrupted(lambda: clausework.explain(parsed, methods, task=task, **settings))
    print_json(found.to_json()) if as_json else print(found)
    if image is not None:
        images.save_figure(found.draw(), image)
    if not all(explanation.outcome.status.answered for explanation in found.values()):
        raise Exit(EXIT_UNDECIDED)
