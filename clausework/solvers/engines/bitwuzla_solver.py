"""Bitwuzla (Niemetz and Preiner, 2023), an SMT solver for bit-vectors. It reports no counters."""

from functools import cache, partial
from typing import Any

from clausework.errors import InputError, Undecided
from clausework.solvers.engines.parameters import Parameter, Parameters, by_name, refusal_of
from clausework.solvers.engines.session import (
    SMT_TERMS,
    WHOLE_IN_SMT,
    Engine,
    library_version,
    register,
)
from clausework.solvers.engines.smt_solvers import TRANSLATION, SmtLibSession

_REFUSED = {
    "give --threads": "nthreads",
    "limits are the run's": "time-limit-per memory-limit",
    "it prints, or writes files": "log-level verbosity write-* dbg-* *-stats",
    "it needs a model, and nothing else": "produce-*",
}


@cache
def _parameters() -> Parameters:
    import bitwuzla

    def parameter(info: Any) -> Parameter:
        name, default, kind = info.lng(), info.dflt(), info.kind().name
        if name == "produce-models":
            default = True
        plain = partial(Parameter, name, default, refusal=refusal_of(name, _REFUSED))
        if kind == "NUMERIC":
            return plain(int, lowest=info.min(), highest=info.max())
        if kind == "MODE":
            modes = tuple(sorted(info.modes()))
            return plain(str, modes, refused_values=dict(filter(None, map(objection, modes))))
        return plain(type(default))

    def objection(mode: str) -> tuple[str, str] | None:
        """Why a mode is refused. A SAT solver is listed even if it is not compiled in."""
        if mode == "prop":
            return mode, "it cannot refute, so may never end; preprop can"
        if mode not in bitwuzla.OptionInfo(options, bitwuzla.Option.SAT_SOLVER).modes():
            return None
        try:
            bitwuzla.Options().set("sat-solver", mode)
        except bitwuzla.BitwuzlaException:
            return mode, "this build of Bitwuzla lacks it"
        return None

    options = bitwuzla.Options()
    return by_name(*(parameter(bitwuzla.OptionInfo(options, o)) for o in bitwuzla.Option))


class BitwuzlaSession(SmtLibSession):
    has_integers = False

    def _start(self, logic: str) -> None:
        self._library = self.run.load("bitwuzla")
        options = self._library.Options()
        ours = {"produce_models": True, "nthreads": self.run.request.threads}
        seed = {"seed": self.run.request.seed % 2**32} if self.run.request.seed else {}
        try:
            for name, value in {**ours, **seed, **self.settings}.items():
                if name != "branching":
                    options.set(name.replace("_", "-"), value)
            self._parser = self._library.Parser(self._library.TermManager(), options)
            self._execute(f"(set-logic {logic})")
            self._solver = self._parser.bitwuzla()
        except self._errors as error:
            raise InputError(f"bitwuzla refuses its options: {error}") from None

    @property
    def _errors(self) -> type[Exception]:
        return self._library.BitwuzlaException  # type: ignore[no-any-return]

    def _execute(self, commands: str) -> None:
        if commands:
            self._parser.parse(commands, parse_only=True, parse_file=False)

    def _term(self, text: str) -> Any:
        return self._parser.parse_term(text)

    def _is_satisfiable(self, assumptions: list[Any]) -> bool:
        if (result := self._solver.check_sat(*assumptions)) == self._library.Result.UNKNOWN:
            raise Undecided("Bitwuzla gave up")
        return bool(result == self._library.Result.SAT)

    def _truths(self, terms: list[Any]) -> list[bool]:
        return [self._solver.get_value(term).value() for term in terms]

    def _number(self, term: Any) -> str:
        return str(self._solver.get_value(term).value(2))


register(
    Engine(
        "bitwuzla",
        "z3",
        BitwuzlaSession,
        ("z3", SMT_TERMS, TRANSLATION, "bitwuzla"),
        "bitwuzla",
        own_parameters=_parameters,
        version=partial(library_version, "bitwuzla"),
        whole=WHOLE_IN_SMT,
    )
)
