"""CP-SAT, of Google's OR-Tools. It takes clauses, the objective and whole constraints as they are.

It is not incremental, so each question starts it afresh.
"""

import math
import threading
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import cache, partial
from random import Random
from typing import Any, cast

from clausework.encodings.builder import Builder
from clausework.encodings.constraints import kinds
from clausework.encodings.formula import Model
from clausework.encodings.integers import Integer, Linear
from clausework.encodings.whole import as_linear, intervals
from clausework.errors import InputError, Undecided, Unsupported
from clausework.options import spell
from clausework.solvers.engines.clausal import ClausalSession
from clausework.solvers.engines.parameters import (
    Parameter,
    Parameters,
    Settings,
    by_name,
    in_declared_order,
    refusal_of,
)
from clausework.solvers.engines.session import Engine, library_version, register
from clausework.worker.run import Run

_MODULE = "ortools.sat.python.cp_model"
#: It compares costs with its bounds as floats, which tell no larger whole numbers apart.
_MAX_COST = 2**53
#: No sum may overflow its 64 bits, with some to spare.
_MAX_SUM = 2**61
#: A range with a step and more values becomes a multiple of another integer.
_MAX_HOLES = 1000
#: It has no lex, whose encoding comes to it as linear constraints.
_WHOLE = kinds.WHOLE_KINDS - {"lex"}
#: Presolving and symmetry breaking may remove the first model of the order.
_DECLARED_ORDER = {
    "search_branching": "fixed_search",
    "cp_model_presolve": False,
    "symmetry_level": 0,
    "use_sat_inprocessing": False,
    "optimize_with_core": False,
    "optimize_with_max_hs": False,
    "optimize_with_lb_tree_search": False,
    "use_probing_search": False,
    "randomize_search": False,
    "interleave_search": False,
}
_REFUSED = {
    "give --threads": "num_workers num_search_workers",
    "limits are the run's": "max_time_in_seconds max_number_of_conflicts max_memory_in_mb "
    "catch_sigint_signal",
    "it would call a dearer model optimal": "*_gap_limit",
    "the task says when to stop": "enumerate_all_solutions stop_after_*",
    "it prints, or writes files": "log_* output_*",
    "it can abort the process": "debug_* check_*",
    "it is for one worker of many, and alone may never end": "use_probing_search use_ls_only "
    "use_shared_tree_search",
    "it leaves models partial": "instantiate_all_variables",
}
_COUNTERS = {
    "conflicts": "num_conflicts",
    "decisions": "num_branches",
    "propagations": "num_binary_propagations",
}


@cache
def _parameters() -> Parameters:
    """Those of the installed release that take a single value."""
    from ortools.sat.sat_parameters_pb2 import SatParameters

    def parameter(field: Any) -> Parameter:
        name, default = field.name.replace("_", "-"), field.default_value
        refusal = refusal_of(field.name, _REFUSED)
        if values := field.enum_type:
            choices = tuple(value.name.lower() for value in values.values)
            default = values.values_by_number[default].name.lower()
            return Parameter(name, default, str, choices, refusal=refusal)
        if field.name == "optimize_with_core":
            default = True
        if bits := {field.CPPTYPE_INT32: 31, field.CPPTYPE_INT64: 63}.get(field.cpp_type):
            lowest, highest = -(2**bits), 2**bits - 1
            return Parameter(name, default, int, lowest=lowest, highest=highest, refusal=refusal)
        kind = float if field.cpp_type == field.CPPTYPE_DOUBLE else type(default)
        return Parameter(name, default, kind, refusal=refusal)

    fields = SatParameters.DESCRIPTOR.fields
    single = (field for field in fields if isinstance(field.default_value, int | float))
    return by_name(*map(parameter, single))


def _references(literals: Iterable[int]) -> list[int]:
    """CP-SAT numbers variables from 0, and writes the negation of variable i as -i - 1."""
    return [literal - 1 if literal > 0 else literal for literal in literals]


def _numbered(things: Iterable[Any]) -> dict[Any, int]:
    return {thing: number for number, thing in enumerate(dict.fromkeys(things))}


def _small(numbers: Sequence[int]) -> Sequence[int]:
    if max(map(abs, numbers)) >= _MAX_SUM:
        raise Unsupported("cpsat needs numbers and sums below 2^61")
    return numbers


class _Solution(Model):
    def __init__(self, values: Iterable[int]) -> None:
        self.values = list(values)
        super().__init__(self.values)


class CpSatSession(ClausalSession):
    def __init__(
        self, engine: str, formula: Builder, run: Run, settings: Settings | None = None
    ) -> None:
        super().__init__(engine, formula, run, settings, _WHOLE)
        self._cp = run.load(_MODULE)
        self._problem = self._cp.CpModel()
        self._proto = self._problem.proto
        self._counters: Counter[str] = Counter()
        for clause in self.all_clauses():
            self._proto.constraints.add().bool_or.literals.extend(_references(clause))
        #: The index of each integer among its variables.
        self._index: dict[Integer, int] = {}
        domains = list(self.whole.domains.items())
        if run.request.seed:
            Random(run.request.seed).shuffle(domains)
        for x, values in domains:
            self._index[x] = self._new_integer(values)
        for constraint in self.whole.constraints:
            self._state(constraint)
        if in_declared_order(self.settings):
            if run.request.threads > 1:
                raise Unsupported("cpsat follows a declared order only with one thread")
            self._declare_order(len(set(map(abs, formula.decision_order or ()))))

    def _declare_order(self, count: int) -> None:
        """The declared literals have become the first variables."""
        strategy = self._proto.search_strategy.add()
        strategy.variables.extend(range(count))
        strategy.variable_selection_strategy = self._cp.CHOOSE_FIRST
        strategy.domain_reduction_strategy = self._cp.SELECT_MAX_VALUE

    @classmethod
    def unheeded(cls, settings: Settings, optimising: Settings | None, task: str) -> set[str]:
        return {name for name in settings if optimising is None and name.startswith("optimize_")}

    def _declare_booleans(self) -> None:
        for _ in range(self.variable_count - len(self._proto.variables)):
            self._proto.variables.add().domain.extend((0, 1))

    def _new_integer(self, values: Sequence[int]) -> int:
        _small([values[0], values[-1]])
        is_spaced = isinstance(values, range) and values.step > 1 and len(values) > _MAX_HOLES
        self._declare_booleans()
        ends = [(values[0], values[-1])] if is_spaced else intervals(values)
        self._proto.variables.add().domain.extend([end for pair in ends for end in pair])
        index, self.variable_count = self.variable_count, self.variable_count + 1
        if is_spaced:
            steps = self._new_integer(range(len(values)))
            self._linear({index: 1, steps: values[0] - values[1]}, [values[0]] * 2)
        return index

    def _state(self, constraint: kinds.Constraint) -> None:
        match constraint:
            case Linear():
                self._condition(constraint, self.renamed(constraint.when))
            case kinds.AtMost():
                self._condition(as_linear(constraint), [])
            case kinds.Xor(literals, odd):
                first, *others = self.renamed(literals)
                references = _references([first if odd else -first, *others])
                self._proto.constraints.add().bool_xor.literals.extend(references)
            case kinds.AllDifferent(xs):
                self._fill(self._proto.constraints.add().all_diff, xs)
            case kinds.Table(xs, rows):
                self._fill(table := self._proto.constraints.add().table, xs)
                table.values.extend(_small([value for row in rows for value in row]))
            case kinds.Regular(xs, transitions, start, accepting):
                tails, labels = zip(*transitions, strict=True)
                number = _numbered([start, *tails, *transitions.values()])
                if not (final := [n for state, n in number.items() if state in accepting]):
                    return self._add([])
                self._fill(automaton := self._proto.constraints.add().automaton, xs)
                automaton.final_states.extend(final)
                automaton.transition_tail.extend([number[state] for state in tails])
                automaton.transition_label.extend(_small(labels))
                automaton.transition_head.extend([number[s] for s in transitions.values()])
            case kinds.Circuit(arcs):
                number = _numbered(node for arc in arcs for node in arc)
                circuit = self._proto.constraints.add().circuit
                circuit.tails.extend([number[u] for u, _ in arcs])
                circuit.heads.extend([number[v] for _, v in arcs])
                circuit.literals.extend(_references(self.renamed(arcs.values())))
            case _:
                raise Unsupported(f"cpsat has no constraint {constraint.kind}")

    def _fill(self, constraint: Any, xs: Sequence[Integer]) -> None:
        for x in xs:
            _small([x.factor, x.offset, x.values[0], x.values[-1]])
            expression = constraint.exprs.add()
            expression.vars.append(self._index[x.base])
            expression.coeffs.append(x.factor)
            expression.offset = x.offset

    def _sum(
        self, integers: Sequence[tuple[int, Integer]], literals: Sequence[tuple[int, int]]
    ) -> tuple[dict[int, int], int, int]:
        """The weight of each variable, a constant, and how far from 0 those terms can reach."""
        weights: Counter[int] = Counter()
        constant = reach = 0
        for weight, x in integers:
            weights[self._index[x]] += weight
            values = self.whole.domains[x]
            reach += abs(weight) * max(-values[0], values[-1], 1)
        for (weight, _), y in zip(literals, self.renamed(y for _, y in literals), strict=True):
            # A negative literal of weight w adds w, less w times its variable.
            weights[abs(y) - 1] += weight if y > 0 else -weight
            constant += 0 if y > 0 else weight
            reach += abs(weight)
        return {index: weight for index, weight in weights.items() if weight}, constant, reach

    def _condition(self, condition: Linear, when: list[int]) -> None:
        terms, constant, reach = self._sum(condition.integers, condition.literals)
        (far,) = _small([reach + 2])
        bound = max(1 - far, min(far - 1, condition.bound - constant))
        domains = {"<=": [-far, bound], "==": [bound] * 2, "!=": [-far, bound - 1, bound + 1, far]}
        self._linear(terms, domains[condition.relation], when)

    def _linear(self, terms: dict[int, int], domain: list[int], when: Sequence[int] = ()) -> None:
        constraint = self._proto.constraints.add()
        constraint.enforcement_literal.extend(_references(when))
        linear = constraint.linear
        linear.vars.extend(terms.keys())
        linear.coeffs.extend(terms.values())
        linear.domain.extend(domain)

    def add(self, clause: Sequence[int]) -> None:
        literals, conditions = self.whole.split(clause)
        for link in self.whole.links(literals):
            self._state(link)
        literals = self.renamed(literals)
        for condition in conditions:
            self.variable_count += 1
            literals.append(self.variable_count)
            self._condition(condition, literals[-1:])
        self._add(literals)

    def _add(self, clause: list[int]) -> None:
        self._proto.constraints.add().bool_or.literals.extend(_references(clause))

    def solve(self, assumptions: Sequence[int] = ()) -> Model | None:
        for link in self.whole.links(assumptions):
            self._state(link)
        return super().solve(assumptions)

    def original(self, model: Model) -> Model:
        values = cast(_Solution, model).values
        return self.whole.model(super().original(model), lambda x: values[self._index[x]])

    def _solve(self, assumptions: list[int]) -> Model | None:
        self._proto.assumptions.clear()
        self._proto.assumptions.extend(_references(assumptions))
        return self._search(self._solver())

    def optimise(self, improved: Callable[[Model], None]) -> Model | None:  # type: ignore[override]
        integers, literals, least = self.whole.objective()
        terms, constant, reach = self._sum(integers, literals)
        if reach >= _MAX_COST:
            raise Unsupported("cpsat needs weights whose sum is below 2^53")
        if not terms:
            return self.solve()
        self._proto.assumptions.clear()
        self._proto.objective.vars.extend(terms.keys())
        self._proto.objective.coeffs.extend(terms.values())
        # Cores suit a sum of many literals, and raise the bound on an integer step by step.
        best = self._minimise(improved, offset := least + constant, by_cores=not integers)
        self._proto.clear_objective()
        if best is not None:
            self._linear(terms, [self.formula.cost_of(best) - offset] * 2)
        return best

    def _minimise(
        self, improved: Callable[[Model], None], offset: int, by_cores: bool
    ) -> Model | None:
        """The callbacks come from CP-SAT's own threads, which an exception would not leave."""
        solver, lock = self._solver(optimize_with_core=by_cores), threading.Lock()
        failures: list[BaseException] = []

        def report(function: Callable[[Any], None], news: Any) -> None:
            with lock:
                try:
                    function(news)
                except BaseException as error:
                    failures.append(error)
                    solver.stop_search()

        def on_bound(bound: float) -> None:
            if abs(bound) < _MAX_COST:
                report(self.proved, offset + math.floor(bound))

        original = self.original

        class Reporting(self._cp.CpSolverSolutionCallback):  # type: ignore[misc, name-defined]
            def on_solution_callback(self) -> None:
                report(improved, original(_Solution(self.response_proto.solution)))

        solver.best_bound_callback = on_bound
        try:
            best = self._search(solver, Reporting())
        finally:
            if failures:
                raise failures[0]
        return best and self.original(best)

    def _solver(self, **ours: Any) -> Any:
        request = self.run.request
        ours |= {"num_workers": request.threads, "catch_sigint_signal": False}
        if request.seed:
            ours["random_seed"] = request.seed % 2**31
        if request.threads == 1 and (left := self.run.conflicts_left) is not None:
            ours["max_number_of_conflicts"] = min(left + 1, 2**63 - 1)
        if in_declared_order(self.settings):
            ours |= _DECLARED_ORDER
        solver = self._cp.CpSolver()
        for name, value in {**ours, **self.settings}.items():
            text = value.upper() if isinstance(value, str) else spell(value)
            if name != "branching" and not solver.parameters.merge_text_format(f"{name}: {text}"):
                raise InputError(f"cpsat does not take {name}={spell(value)}")
        return solver

    def _search(self, solver: Any, callback: Any = None) -> Model | None:
        """Without an objective, any model is `OPTIMAL`."""
        self._declare_booleans()
        status = solver.solve(self._problem, callback)
        if status == self._cp.MODEL_INVALID:
            if cause := self._problem.validate():
                raise Unsupported(f"cpsat cannot take this formula: {cause[:200]}")
            raise InputError(f"cpsat refuses its options: {solver.solution_info()}")
        response = solver.response_proto
        # With several workers, the response has the counters of just one.
        if self.run.request.threads == 1:
            self._counters.update({name: getattr(response, k) for name, k in _COUNTERS.items()})
            self.run.stats(**self._counters)
        if status not in (self._cp.OPTIMAL, self._cp.INFEASIBLE):
            raise Undecided("cpsat gave up")
        return _Solution(response.solution) if status == self._cp.OPTIMAL else None


register(
    Engine(
        "cpsat",
        "sat",
        CpSatSession,
        (_MODULE,),
        "ortools",
        counts_conflicts=True,
        own_parameters=_parameters,
        version=partial(library_version, "ortools"),
        declared_order=_DECLARED_ORDER,
        whole=_WHOLE,
    )
)
