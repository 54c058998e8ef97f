"""cvc5 (Barbosa and others, 2022). Its counters cover only parts of its search, so we give none."""

import math
from functools import cache, partial
from typing import Any

from clausework.errors import InputError, Undecided
from clausework.options import spell
from clausework.solvers.engines.parameters import Parameter, Parameters, by_name, refusal_of
from clausework.solvers.engines.session import (
    SMT_TERMS,
    WHOLE_IN_SMT,
    Engine,
    library_version,
    register,
)
from clausework.solvers.engines.smt_solvers import TRANSLATION, SmtLibSession

_OURS = {"produce-models": True, "incremental": True}
_REFUSED = {
    "limits are the run's": "tlimit*",
    "it prints, or writes files": "*dump-* stats* print-* verbosity help* version copyright "
    "show-* write-* compute-partitions partition-* interactive",
    "it needs models, question after question": "produce-models incremental model-cores "
    "parse-only preprocess-only force-logic assign-function-values",
    "it can give wrong answers": "global-negate solve-int-as-bv",
}


@cache
def _parameters() -> Parameters:
    """Those that take a number, a truth value or one of a list, under their main names."""
    import cvc5

    def parameter(info: dict[str, Any]) -> Parameter:
        name, kind = info["name"], info["type"]
        default = _OURS.get(name, info["default"])
        plain = partial(Parameter, name, default, refusal=refusal_of(name, _REFUSED))
        if kind == "mode":
            return plain(str, tuple(info["modes"]))
        lowest, highest = info.get("minimum"), info.get("maximum")
        return plain(
            kind,
            lowest=-math.inf if lowest is None else lowest,
            highest=math.inf if highest is None else highest,
        )

    solver = cvc5.Solver(cvc5.TermManager())
    described = map(solver.getOptionInfo, solver.getOptionNames())
    return by_name(*(parameter(i) for i in described if i["type"] in (bool, int, float, "mode")))


class Cvc5Session(SmtLibSession):
    has_integers = True

    def _start(self, logic: str) -> None:
        self._library = self.run.load("cvc5")
        self._solver = self._library.Solver(self._library.TermManager())
        self._parser = self._library.InputParser(self._solver)
        seed = self.run.request.seed % 2**31
        seeds = {"seed": seed, "sat-random-seed": seed} if seed else {}
        given = {n.replace("_", "-"): v for n, v in self.settings.items() if n != "branching"}
        try:
            for name, value in {**_OURS, **seeds, **given}.items():
                self._solver.setOption(name, spell(value))
            # Options that do not go together are noticed with the first assertion.
            self._execute(f"(set-logic {logic}) (assert true)")
        except self._errors as error:
            raise InputError(f"cvc5 refuses its options: {str(error).strip()}") from None

    @property
    def _errors(self) -> type[Exception]:
        return RuntimeError

    def _read(self, text: str) -> None:
        self._parser.setStringInput(self._library.InputLanguage.SMT_LIB_2_6, text, "formula")

    def _execute(self, commands: str) -> None:
        self._read(commands)
        symbols = self._parser.getSymbolManager()
        while not (command := self._parser.nextCommand()).isNull():
            # A command that fails raises nothing, and the formula would just lack it.
            if (answer := command.invoke(self._solver, symbols)).startswith("(error"):
                raise RuntimeError(answer.strip().removeprefix('(error "').removesuffix('")'))

    def _term(self, text: str) -> Any:
        self._read(text)
        return self._parser.nextTerm()

    def _is_satisfiable(self, assumptions: list[Any]) -> bool:
        solver = self._solver
        result = solver.checkSatAssuming(*assumptions) if assumptions else solver.checkSat()
        if result.isUnknown():
            raise Undecided(f"cvc5 gave up: {result.getUnknownExplanation().name.lower()}")
        return bool(result.isSat())

    def _truths(self, terms: list[Any]) -> list[bool]:
        return [self._solver.getValue(term).getBooleanValue() for term in terms]

    def _number(self, term: Any) -> int | str:
        value = self._solver.getValue(term)
        return (
            int(value.getIntegerValue())
            if value.isIntegerValue()
            else str(value.getBitVectorValue())
        )


register(
    Engine(
        "cvc5",
        "z3",
        Cvc5Session,
        ("z3", SMT_TERMS, TRANSLATION, "cvc5"),
        "cvc5",
        own_parameters=_parameters,
        version=partial(library_version, "cvc5"),
        whole=WHOLE_IN_SMT,
    )
)
