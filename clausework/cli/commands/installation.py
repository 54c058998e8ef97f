"""`methods` and `compile`: what is installed, and making it ready."""

import sys
import time
from typing import Annotated

from typer import Option

import clausework
from clausework.cli.app import app
from clausework.console.parameters import AsJson, Plugins, with_groups
from clausework.console.printing import print_json
from clausework.errors import InputError


@app.command()
@with_groups
def methods(
    plugins: Plugins,
    family: Annotated[str | None, Option(help="Only this family's.")] = None,
    engine: Annotated[str | None, Option(help="List this engine's options instead.")] = None,
    as_json: AsJson = False,
) -> None:
    """List what can run as installed."""
    from clausework.encodings.constraints.kinds import AUTO, KINDS, encoding_names
    from clausework.methods.ablation import DROP
    from clausework.methods.names import registered
    from clausework.options import spell
    from clausework.solvers.engines import simplifiers

    if engine is not None:
        _list_options(engine, as_json)
        return
    listed = clausework.list_methods(family)
    if as_json:
        print_json([method._asdict() for method in listed])
        return
    of_all = (DROP, *simplifiers.OPTIONS.values())
    for name in dict.fromkeys(method.family for method in listed):
        print(name)
        engines: dict[str, None] = {}
        for method in registered(name).values():
            print(f"  {method.name:<39} {' '.join(method.tasks)}")
            for option in (option for option in method.options.values() if option not in of_all):
                values = dict.fromkeys([option.default, *option.choices])
                print(f"      :{option.name}={'|'.join(map(spell, values))}")
            engines |= dict.fromkeys(method.engine_names())
        print(f"  engines: {' '.join(engines)}\n")
    print("An option's first value is its default. --engine NAME lists an engine's own options.")
    print("Every encoding also takes :drop=GROUP; `encode --stats` lists its clause groups.")
    print("Those for sat also take :simplifier=pysat, or a program, and :simplifier-flags.")
    print("These choose how constraints are encoded, also as KIND@GROUP or integer@BLOCK:")
    for kind in KINDS:
        print(f"      :{kind}={'|'.join([AUTO, *encoding_names(kind)])}")


def _list_options(name: str, as_json: bool) -> None:
    from clausework.methods.formula_setup import engine_named
    from clausework.options import spell
    from clausework.solvers.engines.session import engines as engines_of

    engine = engine_named(name, "z3" if name in engines_of("z3") else "sat")
    options = {parameter.name: parameter.describe() for parameter in engine.parameters.values()}
    if engine.declared_order is None:
        del options["branching"]
    for option in engine.options(optimises=True).values():
        values = "|".join(map(spell, option.every_value)) or "a value"
        options[option.name] = f"{values}, by default {spell(option.default)}; with a cost only"
    version, options = engine.version(), dict(sorted(options.items()))
    if as_json:
        print_json({"engine": engine.name, "version": version, "options": options})
        return
    print(engine.name, version or "")
    for option_name, description in options.items():
        print(f"  {option_name:<30} {description}")


@app.command("compile")
def compile_kernels(as_json: AsJson = False) -> None:
    """Compile every kernel ahead, so that no later command waits: for images and clusters."""
    from clausework.solvers.kernel_cache import unkept
    from clausework.solvers.kernels import kernel_modules
    from clausework.worker.run import load

    modules, seconds = kernel_modules(), {}
    for number, module in enumerate(modules, 1):
        start = time.perf_counter()
        load(module)
        seconds[module] = time.perf_counter() - start
        print(f"[{number}/{len(modules)}] {module}, {seconds[module]:.1f} s", file=sys.stderr)
    if unkept:
        raise InputError(f"{len(unkept)} kernels could not be kept; set NUMBA_CACHE_DIR")
    if as_json:
        print_json({"seconds": seconds})
    else:
        print("All kernels are compiled.")
