"""Testing one encoding of a kind of constraint against brute force, from small cases to larger."""

import operator
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from html import escape
from itertools import product
from random import Random
from typing import Any, NamedTuple

from clausework.blame import blame, origin
from clausework.encodings.builder import Builder
from clausework.encodings.constraints import kinds
from clausework.errors import InputError, Interrupted, unknown_name
from clausework.methods.tasks import make_job
from clausework.puzzles.validation import whole_number
from clausework.registry import is_shipped, load_entry_points
from clausework.solvers.engines.propagation import UnitPropagator
from clausework.worker.client import run_stoppably
from clausework.worker.run import Run

#: Of each size, by whether the audit is quick.
_CASES = {True: 6, False: 40}
#: The partial assignments of a case that are tried from the smallest up, before random ones.
_PARTIAL_ASSIGNMENTS = {True: 30, False: 750}
_RELATIONS = {"<=": operator.le, ">=": operator.ge, "==": operator.eq, "!=": operator.ne}


@dataclass(frozen=True)
class Counterexample:
    #: `sound` or `complete`.
    refutes: str
    constraint: str
    assignment: tuple[str, ...]
    reason: str

    def __str__(self) -> str:
        return f"not {self.refutes}: {self.reason}\n{self.constraint}\n{'; '.join(self.assignment)}"


@dataclass(frozen=True)
class Miss:
    """Under the constraint, the `known` literals force the `missed` one."""

    constraint: str
    known: tuple[str, ...]
    missed: str
    #: The literals of a clause that the constraint implies, and that would find it.
    repair: tuple[str, ...]

    def __str__(self) -> str:
        given = "; ".join(self.known) or "nothing"
        repair = f"a clause that would repair it: {' or '.join(self.repair)}"
        return f"smallest miss: {self.missed}, when given {given}\n{repair}\n{self.constraint}"


@dataclass(frozen=True)
class Propagation:
    """Of the literals that partial assignments `forced`, unit propagation `found` so many."""

    forced: int = 0
    found: int = 0
    miss: Miss | None = None

    @property
    def strength(self) -> float | None:
        return self.found / self.forced if self.forced else None

    def to_json(self) -> dict[str, Any]:
        miss = self.miss and _plain(self.miss)
        return vars(self) | {"against": "brute force", "strength": self.strength, "miss": miss}

    def __str__(self) -> str:
        share = "" if self.strength is None else f" ({self.strength:.1%})"
        found = f"finds {self.found} of {self.forced} forced values{share}"
        heading = f"unit propagation {found}, against brute force"
        return f"{heading}\n{self.miss}" if self.miss else heading


@dataclass(frozen=True)
class ConstraintAudit:
    """True when the encoding is sound and complete. A property is None if it was not settled."""

    constraint: str
    encoding: str
    checked: int = 0
    #: The first one found for each property, so from small to large.
    counterexamples: tuple[Counterexample, ...] = ()
    #: None for an encoding that is wrong.
    propagation: Propagation | None = Propagation()
    #: Why it ended before all cases were checked.
    stopped: str | None = None

    def _holds(self, name: str) -> bool | None:
        if any(found.refutes == name for found in self.counterexamples):
            return False
        return None if self.stopped else True

    @property
    def sound(self) -> bool | None:
        return self._holds("sound")

    @property
    def complete(self) -> bool | None:
        return self._holds("complete")

    @property
    def counterexample(self) -> Counterexample | None:
        return next(iter(self.counterexamples), None)

    def __bool__(self) -> bool:
        return bool(self.sound and self.complete)

    def to_json(self) -> dict[str, Any]:
        data = vars(self) | {"sound": self.sound, "complete": self.complete}
        if self.counterexample:
            data["counterexample"] = _plain(self.counterexample)
        return data | {
            "counterexamples": list(map(_plain, self.counterexamples)),
            "propagation": self.propagation and self.propagation.to_json(),
        }

    def __str__(self) -> str:
        words = {True: "yes", False: "no", None: "unknown"}
        heading = f"{self.constraint}={self.encoding}: {self.checked} constraints checked"
        heading += f", then stopped: {self.stopped}" if self.stopped else ""
        summary = f"{heading}\nsound: {words[self.sound]}\ncomplete: {words[self.complete]}"
        return "\n\n".join(
            map(str, filter(None, [summary, *self.counterexamples, self.propagation]))
        )

    def _repr_html_(self) -> str:
        return f"<pre>{escape(str(self))}</pre>"


def _plain(finding: Counterexample | Miss) -> dict[str, Any]:
    return {k: list(v) if isinstance(v, tuple) else v for k, v in vars(finding).items()}


class _Case(NamedTuple):
    text: str
    #: The values of x0, x1 and so on; None for a literal, which is 0 or 1.
    domains: Sequence[Sequence[int] | None]
    #: `state(cnf, xs, encoding)`
    state: Callable[[Builder, list[Any], str], object]
    holds: Callable[[Sequence[int]], bool]
    #: The conditions through which the integers are seen.
    relations: Sequence[str] = ("==",)
    representation: str = "direct"
    #: Whether it counts towards the strength of propagation.
    is_measured: bool = True


def audit_constraint(
    kind: str, encoding: str, *, quick: bool = False, seed: int = 0, timeout: float | None = None
) -> ConstraintAudit:
    """Test that the clauses allow just what the constraint does, and what propagation finds.

    >>> found = audit_constraint("table", "conflicts", quick=True)
    >>> found.sound, found.complete, found.propagation.strength < 1
    (True, True, True)
    """
    job = make_job(
        partial(audit_here, kind, encoding, quick, whole_number(seed, "seed", 0)), timeout=timeout
    )
    found = kinds.encoders(kind).get(known_encoding(kind, encoding))
    code = () if found is None or is_shipped(found.function) else (found.function,)
    result = run_stoppably(replace(job, name=f"{kind}={encoding}", code=code))
    so_far = ConstraintAudit(kind, encoding) if result.value is None else result.value
    audit = replace(so_far, stopped=result.stopped)
    if result.stopped == "interrupted":
        raise Interrupted(audit)
    return audit


def known_encoding(kind: str, encoding: str) -> str:
    load_entry_points()
    known = kinds.encoding_names(kinds.checked_kind(kind))
    if encoding not in known and (encoding != kinds.AUTO or kind == "amo"):
        raise unknown_name(f"{kind} encoding", encoding, known)
    return encoding


def audit_here(kind: str, encoding: str, quick: bool, seed: int, run: Run) -> ConstraintAudit:
    random, result, (sizes, make) = Random(seed), ConstraintAudit(kind, encoding), _KINDS[kind]
    for size, _ in product(sizes, range(_CASES[quick])):
        for case in make(random, size, encoding):
            result = _checked(result, case, random, quick)
        run.progress(result)
    return result


def _checked(result: ConstraintAudit, case: _Case, random: Random, quick: bool) -> ConstraintAudit:
    trial = _Trial(case, result.constraint, result.encoding)
    refuted = {found.refutes for found in result.counterexamples}
    faults = (*result.counterexamples, *(f for f in trial.faults() if f.refutes not in refuted))
    propagation = None if faults else result.propagation
    if propagation and case.is_measured:
        propagation = trial.measured(propagation, random, _PARTIAL_ASSIGNMENTS[quick])
    return replace(
        result, checked=result.checked + 1, counterexamples=faults, propagation=propagation
    )


class _Trial:
    """One case as clauses, beside its solutions by brute force."""

    def __init__(self, case: _Case, kind: str, encoding: str) -> None:
        cnf = Builder(strict=True)
        xs: list[Any] = []
        #: For each literal that is looked at: the place of its variable, and what it says of that.
        meanings: list[tuple[int, int, str, int]] = []
        try:
            for place, values in enumerate(case.domains):
                if values is None:
                    xs.append(cnf.variable())
                    meanings.append((xs[-1], place, "==", 1))
                    continue
                xs.append(x := cnf.integer(f"x{place}", values, case.representation))
                x.literals()  # so that no value is ruled out before the encoding sees it
                for relation, value in product(case.relations, values):
                    literal = cnf.define(_RELATIONS[relation](x, value))
                    meanings.append((literal, place, relation, value))
            case.state(cnf, xs, encoding)
            self._clauses = list(cnf.clauses())
        except kinds.ClausesNotAdded:
            raise
        except (Exception, SystemExit) as error:
            if (found := kinds.encoders(kind).get(encoding)) is None:
                raise
            placed = blame(error, *origin(found.function))
            raise InputError(f"{placed.cause}, on {case.text}", placed.file, placed.line) from error
        self._words: dict[int, str] = {}
        for literal, place, relation, value in reversed(meanings):
            is_literal = case.domains[place] is None
            self._words[literal] = f"x{place}" + ("" if is_literal else f" {relation} {value}")
            self._words[-literal] = f"not {self._words[literal]}"
        self._variables = sorted(set(map(abs, self._words)))
        self._solutions = [
            frozenset(x if _RELATIONS[r](values[p], v) else -x for x, p, r, v in meanings)
            for values in product(*(domain or (0, 1) for domain in case.domains))
            if case.holds(values)
        ]
        ranges = [f"x{i} in {list(d)}" for i, d in enumerate(case.domains) if d is not None]
        self._text = ", ".join([case.text, *ranges])

    def _said(self, literals: frozenset[int]) -> tuple[str, ...]:
        return tuple(self._words[literal] for literal in sorted(literals, key=abs))

    def faults(self) -> Iterator[Counterexample]:
        from pysat.solvers import Solver

        with Solver("minisat22", self._clauses) as solver:
            missing = next((s for s in self._solutions if not solver.solve(sorted(s))), None)
            if missing is not None:
                reason = "the constraint allows this, but the clauses do not"
                yield Counterexample("complete", self._text, self._said(missing), reason)
            solver.append_formula([-x for x in solution] for solution in self._solutions)
            if solver.solve():
                true = set(solver.get_model())
                wrong = frozenset(v if v in true else -v for v in self._variables)
                reason = "the clauses allow this, but the constraint does not"
                yield Counterexample("sound", self._text, self._said(wrong), reason)

    def measured(self, so_far: Propagation, random: Random, budget: int) -> Propagation:
        """Partial assignments that extend to a solution suffice: where propagation finds all that
        these force, it also finds every conflict.
        """
        propagator, (forced, found, miss) = UnitPropagator(self._clauses), vars(so_far).values()

        def missed(known: frozenset[int]) -> tuple[frozenset[int], frozenset[int]]:
            implied = frozenset.intersection(*(s for s in self._solutions if known <= s)) - known
            return implied, implied - (propagator.forced(known) or set())

        for known in self._partial_assignments(random, budget):
            implied, lost = missed(known)
            forced, found = forced + len(implied), found + len(implied - lost)
            if lost and miss is None:
                for literal in sorted(known):
                    if fewer := missed(known - {literal})[1]:
                        known, lost = known - {literal}, fewer
                first = self._said(lost)[0]
                repair = (*self._said(frozenset(-x for x in known)), first)
                miss = Miss(self._text, self._said(known), first, repair)
        return Propagation(forced, found, miss)

    def _partial_assignments(self, random: Random, budget: int) -> Iterator[frozenset[int]]:
        queue = deque([(frozenset[int](), self._solutions)] if self._solutions else [])
        for _ in range(budget):
            if not queue:
                return
            known, solutions = queue.popleft()
            yield known
            last = max(map(abs, known), default=0)
            for literal in (s * v for v in self._variables if v > last for s in (1, -1)):
                if len(queue) < budget and (left := [s for s in solutions if literal in s]):
                    queue.append((known | {literal}, left))
        for _ in range(budget if queue else 0):
            solution = sorted(random.choice(self._solutions))
            yield frozenset(random.sample(solution, random.randint(0, len(solution))))


def _domains(random: Random, count: int, most: int = 3) -> list[Sequence[int]]:
    return [sorted(random.sample(range(-1, most), random.randint(2, most))) for _ in range(count)]


def _at_most_ones(random: Random, size: int, encoding: str) -> Iterator[_Case]:
    signs = [random.choice((1, 1, 1, -1)) for _ in range(size)]
    names = ", ".join(f"x{i}" if sign > 0 else f"not x{i}" for i, sign in enumerate(signs))
    yield _Case(
        f"at most one of {names}",
        [None] * size,
        lambda cnf, xs, name: cnf.at_most_one(map(operator.mul, signs, xs), name),
        lambda values: sum(v == (s > 0) for v, s in zip(values, signs, strict=True)) <= 1,
    )


def _integers(random: Random, size: int, encoding: str) -> Iterator[_Case]:
    values = sorted(random.sample(range(-3, size + random.choice((-3, 3))), size))
    for relations in (["=="], ["==", "<="]):
        yield _Case("an integer", [values], lambda *_: None, lambda _: True, relations, encoding)


def _linears(random: Random, size: int, encoding: str) -> Iterator[_Case]:
    """Propagation is measured on inequalities over literals. The last literal is a condition."""
    greatest = random.choice((1, 3, 8, 40))

    def case(domains: list[Any], relation: str, has_condition: bool, exclusive: int = 0) -> _Case:
        weights = [random.randint(1, greatest) * random.choice((1, 1, 1, -1)) for _ in domains]
        some = [random.choice(domain or (0, 1)) for domain in domains]
        bound, compare = sum(map(operator.mul, weights, some)), _RELATIONS[relation]

        def state(cnf: Builder, xs: list[Any], name: str) -> None:
            terms = [cnf.total([x]) if isinstance(x, int) else x for x in xs]
            cnf.at_most_one(xs[:exclusive])
            condition = compare(sum(map(operator.mul, weights, terms)), bound)
            cnf.require(condition, xs[-1] if has_condition else None, name)

        def holds(values: Sequence[int]) -> bool:
            is_met = compare(sum(map(operator.mul, weights, values)), bound)
            return sum(values[:exclusive]) <= 1 and (is_met or (has_condition and not values[-1]))

        text = " + ".join(f"{w} x{i}" for i, w in enumerate(weights)).replace("+ -", "- ")
        text += f" {relation} {bound}" + (f" if x{len(domains)}" if has_condition else "")
        text += f", at most one of x0 to x{exclusive - 1}" if exclusive else ""
        is_plain = not any(domains) and relation in ("<=", ">=") and not exclusive
        representation = random.choice(kinds.REPRESENTATIONS)
        every = [*domains, *[None] * has_condition]
        return _Case(text, every, state, holds, ["<="], representation, is_plain)

    yield case([None] * size, random.choice(("<=", ">=")), random.random() < 0.3)
    relation, has_condition = random.choice(list(_RELATIONS)), random.random() < 0.5
    if size <= 4:
        yield case(_domains(random, size, 5), relation, has_condition)
    else:
        yield case([None] * size, relation, has_condition, random.choice((0, 3, 4)))


def _all_differents(random: Random, size: int, encoding: str) -> Iterator[_Case]:
    yield _Case(
        "all different",
        _domains(random, size, size - (size > 3 and random.random() < 0.5)),
        lambda cnf, xs, name: cnf.all_different(xs, name),
        lambda values: len(set(values)) == size,
    )


def _tables(random: Random, size: int, encoding: str) -> Iterator[_Case]:
    every = list(product(range(-1, 3), repeat=size))
    rows = sorted(random.sample(every, random.randint(1, min(len(every), 12 * size))))
    yield _Case(
        f"one of the rows {rows}",
        _domains(random, size),
        lambda cnf, xs, name: cnf.table(xs, rows, name),
        lambda values: values in rows,
    )


def _regulars(random: Random, size: int, encoding: str) -> Iterator[_Case]:
    states = range(random.randint(2, 4))
    pairs = (pair for pair in product(states, range(-1, 3)) if random.random() < 0.8)
    transitions = {pair: random.choice(states) for pair in pairs}
    accepting = sorted(random.sample(states, random.randint(1, len(states) - 1)))

    def holds(values: Sequence[int]) -> bool:
        state = 0
        for value in values:
            state = transitions.get((state, value), -1)
        return state in accepting

    yield _Case(
        f"from state 0 to one of {accepting} by {transitions}",
        _domains(random, size),
        lambda cnf, xs, name: cnf.regular(xs, transitions, 0, accepting, name),
        holds,
    )


def _lexes(random: Random, size: int, encoding: str) -> Iterator[_Case]:
    yield _Case(
        f"the first {size} come no later than the other {size}",
        _domains(random, 2 * size, 3 if size < 3 else 2),
        lambda cnf, xs, name: cnf.lex(xs[:size], xs[size:], name),
        lambda values: tuple(values[:size]) <= tuple(values[size:]),
        ["<="],
        "order",
    )


def _circuits(random: Random, size: int, encoding: str) -> Iterator[_Case]:
    """A cycle through all nodes, two shorter ones that cover them, and a few other arcs."""
    nodes, cut = random.sample(range(size), size), random.randint(0, size // 2)
    cycles = (list(range(size)), nodes[:cut], nodes[cut:])
    arcs = [(u, v) for cycle in cycles for u, v in zip(cycle, cycle[1:] + cycle[:1], strict=True)]
    arcs += random.choices(list(product(nodes, nodes)), k=max(0, 7 - size))
    arcs = sorted(set(arcs))

    def holds(values: Sequence[int]) -> bool:
        if sum(values) != size:
            return False
        following, tour = dict(arc for arc, v in zip(arcs, values, strict=True) if v), [0]
        for _ in range(size):
            tour.append(following.get(tour[-1], -1))
        return tour[-1] == 0 and len(set(tour)) == size

    yield _Case(
        f"a circuit on the arcs {', '.join(f'x{i}: {u}>{v}' for i, (u, v) in enumerate(arcs))}",
        [None] * len(arcs),
        lambda cnf, xs, name: cnf.circuit(dict(zip(arcs, xs, strict=True)), name),
        holds,
    )


#: For each kind, the sizes of its cases, and what makes those of one size.
_KINDS: dict[str, tuple[range, Callable[[Random, int, str], Iterator[_Case]]]] = {
    "amo": (range(3, 11), _at_most_ones),
    "integer": (range(3, 10), _integers),
    "linear": (range(2, 9), _linears),
    "all-different": (range(2, 6), _all_differents),
    "table": (range(1, 5), _tables),
    "regular": (range(1, 6), _regulars),
    "lex": (range(1, 5), _lexes),
    "circuit": (range(1, 8), _circuits),
}
