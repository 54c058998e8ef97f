"""Methods to try next, each with a reason from one search.

A rule turns evidence into options that change no answer. Each comes with the gain that it had
where it applied, roughly, which only orders the list. `benchmarks/advice.py` judges the rules.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, takewhile
from statistics import median
from typing import Any, NamedTuple

from clausework.encodings.symmetry.lex_leader import FOUND
from clausework.errors import InputError
from clausework.methods.formula_setup import BREAKING, FormulaSetup
from clausework.methods.outcome import Outcome, Status
from clausework.options import slug
from clausework.puzzles.families import family_named, has_method
from clausework.solvers.engines.parameters import in_declared_order
from clausework.trust.explaining.searching import Search, block_of

_MOST_ADVICE = 4
#: Of the learnt literals, or of the formula's: a smaller part is not worth a change.
_LARGE_SHARE = 0.2
#: Factoring costs more than a shorter search can gain.
_LONG_SEARCH = 2000
#: So many of the most learnt variables are looked at. Each should have so many partners in binary
#: clauses in common with another, and that part of all that it has.
_SAMPLE, _MANY_PARTNERS, _COMMON_PART = 20, 6, 0.6

#: By kind, the encodings to try, best first. The first that is not too large is advised, and
#: never one that comes after the encoding in use.
_INSTEAD = {
    "linear": ("mdd", "totalizer", "watchdog"),
    "circuit": ("vertex-elimination", "chinese-remainder"),
    "all-different": ("values",),
    "table": ("mdd", "supports"),
    "regular": ("mdd",),
}
#: The same for an encoding's own option, such as `amo`.
_COUNTERS = ("pairwise", "totalizer", "seqcounter")
#: On these unit propagation misses much, so that a change gains most.
_WEAK = frozenset({"adder", "radix", "bitwise", "binary", "unary"})


class Advice(NamedTuple):
    method: str
    why: str


@dataclass(frozen=True)
class Evidence:
    search: Search
    outcome: Outcome
    #: Whether the search found the model that it looked for.
    is_satisfiable: bool
    learnt_clauses: int
    #: How often each variable occurs in them.
    occurrences: Mapping[int, int]
    #: By group, how often its clauses served to learn one.
    uses: Counter[str]

    def shares(self, owners: Mapping[int, Any]) -> dict[Any, float]:
        """Of the learnt literals, by their variables' owner."""
        counts: Counter[Any] = Counter()
        for variable, count in self.occurrences.items():
            counts[owners.get(variable)] += count
        return {owner: count / counts.total() for owner, count in counts.most_common() if owner}


class _Idea(NamedTuple):
    gain: float
    why: str
    #: Alternatives, of which the first that works is taken.
    options: Sequence[Mapping[str, Any]]
    engine: str | None = None
    #: Whether the formula may grow too large.
    grows: bool = False


def advice_from(
    method: FormulaSetup, evidence: Evidence, fits: Callable[[FormulaSetup], bool]
) -> list[Advice]:
    """Best first. `fits` says whether a method builds a formula of a tolerable size."""
    ideas = chain.from_iterable(rule(method, evidence) for rule in _RULES)
    found: dict[str, Advice] = {}
    for idea in sorted(ideas, key=lambda idea: -idea.gain):
        changed = (other for other in _methods(method, idea) if other.name != method.name)
        if other := next((other for other in changed if not idea.grows or fits(other)), None):
            found.setdefault(other.name, Advice(other.name, idea.why))
        if len(found) == _MOST_ADVICE:
            break
    return list(found.values())


def _methods(method: FormulaSetup, idea: _Idea) -> Iterator[Any]:
    for options in idea.options:
        try:
            if idea.engine:
                yield method.with_engine(idea.engine, {**method.engine_choices, **options})
            else:
                yield method.with_options(options)
        except InputError:  # the encoding lacks that value, or the engine one of the options
            continue


def _symmetry(method: FormulaSetup, evidence: Evidence) -> Iterator[_Idea]:
    search, outcome = evidence.search, evidence.outcome
    if search.is_symmetry_broken or method.breaking or not evidence.learnt_clauses:
        return
    gain = 1.1 if evidence.is_satisfiable else 5
    effort = f"{evidence.learnt_clauses:,} clauses were learnt with no symmetry broken"
    seen = min((s for s in search.symmetries if not s.startswith("and ")), key=len, default=None)
    own = method.encoding.options.get(BREAKING)
    # Unless the family has symmetries, nothing restores the solutions that an encoding leaves out.
    needs_one = outcome.task == "solve" or outcome.status == Status.UNSOLVABLE
    is_safe = needs_one or has_method(family_named(method.family).puzzle, "symmetries")
    if search.has_declared_symmetry if own is None else own.kind is bool and is_safe:
        who = "the family declares some" if own is None else "the encoding can break some"
        why = f"{effort}, though {who}" + (f"; in this formula, {seen}" if seen else "")
        yield _Idea(gain, why, [{BREAKING: True}])
        if len(search.symmetries) < 2:  # nothing was found beyond that
            return
        gain /= 4
    # What found symmetries remove cannot be restored, so only `solve` breaks them.
    if seen and (outcome.task == "solve" or not outcome.solutions):
        where = "" if outcome.task == "solve" else " (it takes effect in the task solve)"
        yield _Idea(gain, f"{effort}, though {seen}{where}", [{BREAKING: FOUND}])


def _option(method: FormulaSetup, search: Search, kind: str, scope: str) -> str | None:
    """The plainest option for that group or block alone. A bare `linear` also bounds a cost."""
    scoped, given = f"{kind}@{slug(scope)}", method.choices.given
    if scope not in search.scopes.get(kind, ()) or not slug(scope):
        return None
    is_alone = len(search.scopes[kind]) == 1 and (kind != "linear" or kind in given)
    is_ours = kind.replace("-", "_") not in method.encoding.options
    return kind if is_alone and is_ours and scoped not in given else scoped


def _constraints(method: FormulaSetup, evidence: Evidence) -> Iterator[_Idea]:
    search, values = evidence.search, method.encoding_values
    owners = {
        variable: made[1:]
        for made in search.auxiliaries
        for variable in made.variables
        if variable in evidence.occurrences and not search.names[variable - 1]
    }
    for (kind, group, name, follows_option), share in evidence.shares(owners).items():
        # What a weak encoding fails to propagate is learnt in the constraint's own variables.
        if share < (_LARGE_SHARE / 10 if name in _WEAK else _LARGE_SHARE):
            continue
        others = takewhile(name.__ne__, _INSTEAD.get(kind, ()))
        # The diagram of a cardinality constraint is a sequential counter.
        better = [other for other in others if (name, other) != ("seqcounter", "mdd")]
        if follows_option:
            option = _option(method, search, kind, group)
            options = [{option: other} for other in better if option]
        else:  # its call named it, perhaps by an option of the encoding
            options = [
                {option: other}
                for option, declared in method.encoding.options.items()
                if values.get(option, declared.default) == name
                for other in (*takewhile(name.__ne__, _COUNTERS), *better)
                if other in declared.choices
            ]
        why = f"{share:.0%} of the learnt literals are auxiliaries of {name} in the group {group!r}"
        yield _Idea((6 if name in _WEAK else 2.5) * share**0.25, why, options, grows=True)


def _integers(method: FormulaSetup, evidence: Evidence) -> Iterator[_Idea]:
    names = ((v, evidence.search.names[v - 1] or "") for v in evidence.occurrences)
    owners = {variable: block_of(name) for variable, name in names if ".bit[" in name}
    for block, share in evidence.shares(owners).items():
        if share >= _LARGE_SHARE and (option := _option(method, evidence.search, "integer", block)):
            why = f"{share:.0%} of the learnt literals are bits of `{block}`, which propagate badly"
            yield _Idea(6, why, [{option: "order"}], grows=True)


def _redundant_groups(method: FormulaSetup, evidence: Evidence) -> Iterator[_Idea]:
    groups, uses = evidence.search.groups, evidence.uses
    size = sum(len(group.literals) for group in groups)
    for group in groups if uses.total() and "drop" not in method.encoding.options else ():
        part, used = len(group.literals) / size, uses[group.name] / uses.total()
        if group.redundant and slug(group.name) and part >= _LARGE_SHARE and used < part / 10:
            why = (
                f"the redundant group {group.name!r} is {part:.0%} of the formula, but only "
                f"{used:.1%} of the clauses that conflict analysis took from the formula"
            )
            dropped = "+".join([*method.dropped.slugs, slug(group.name)])
            yield _Idea(1 / (1 - 0.9 * part), why, [{"drop": dropped}])


def _factoring(method: FormulaSetup, evidence: Evidence) -> Iterator[_Idea]:
    """One new variable replaces the binary clauses between two sets of literals."""
    if evidence.learnt_clauses < _LONG_SEARCH or in_declared_order(method.engine.settings):
        return
    partners = defaultdict(set)
    for clause in chain.from_iterable(evidence.search.groups):
        if len(clause) == 2:
            partners[clause[0]].add(clause[1])
            partners[clause[1]].add(clause[0])

    def shared(variable: int) -> tuple[int, float]:
        """The most partners that it has in common with another literal, and their part of all."""
        own = partners[literal := max(variable, -variable, key=lambda x: len(partners[x]))]
        others = Counter(chain.from_iterable(partners[partner] for partner in own))
        del others[literal]
        return (most := max(others.values(), default=0)), most / max(len(own), 1)

    busiest = Counter(evidence.occurrences).most_common(_SAMPLE)
    count, part = map(median, zip(*(shared(variable) for variable, _ in busiest), strict=True))
    if count >= _MANY_PARTNERS and part >= _COMMON_PART:
        why = (
            f"the most learnt variables each have about {count:.0f} partners in binary clauses in "
            "common with another, for which CaDiCaL 3 can bring in one new variable"
        )
        yield _Idea(1.5, why, [{"factor": 1}], "cadical300")


def _declared_order(method: FormulaSetup, evidence: Evidence) -> Iterator[_Idea]:
    if evidence.search.has_declared_order and evidence.learnt_clauses:
        why = (
            f"the engine chose its own decisions while it learnt {evidence.learnt_clauses:,} "
            "clauses, though the encoding declares an order"
        )
        yield _Idea(2, why, [{"branching": "declared"}], method.engine.name)


_RULES = (_symmetry, _constraints, _integers, _redundant_groups, _factoring, _declared_order)
