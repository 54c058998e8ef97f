"""OPB, the format of the pseudo-Boolean competitions.

A file is a stream of statements that end with `;`, so lines matter only to comments.
"""

import re
from collections.abc import Iterator

from clausework.puzzles.dimacs.clauses import MAX_VARIABLES, PseudoBoolean, opb_sum
from clausework.puzzles.dimacs.model import Dimacs
from clausework.puzzles.files.source import Source

_NUMBER = "[0-9]{1,4000}+"
_NAME = r"[A-Za-z_][\w\[\](){}^.,#$']*+(?<![.,])"
_COMMENT = re.compile(r"(?:^|(?<=;))[ \t]*\*.*", re.M)
_HEADER = re.compile(r"^[ \t]*\*\s*#variable=\s*([0-9]{1,18})\s+#constraint=\s*([0-9]{1,18})", re.M)
_TERM = re.compile(rf"\s*+([+-]?)\s*+({_NUMBER})?+[\s*]*+(~?)({_NAME})")
#: Without a sign or a weight before it, a second name would be a factor.
_SUM = rf"(?:~?{_NAME})?+(?:\s*+(?:[+-]\s*+(?:{_NUMBER})?+|{_NUMBER})[\s*]*+~?{_NAME})*+"
_CONSTRAINT = re.compile(
    rf"(?:@\S+\s+)?(?P<sum>{_SUM})\s*(?P<relation>[<>=]=?)\s*(?P<sign>[+-]?)\s*(?P<bound>{_NUMBER})"
)
_OBJECTIVE = re.compile(rf"(?P<goal>min|max)\s*:\s*(?P<sum>{_SUM})", re.I)
_NUMBERED = re.compile("x[1-9][0-9]*")
_REFUSED = {
    r"soft\s*:|\[": "soft constraints (WBO) are not supported",
    r".*(?:==>|<==|<=>)": "implications between constraints are not supported",
    r".*[0-9]\.[0-9]": "coefficients and bounds must be whole numbers",
    rf".*(?<![^\s*~]){_NAME}[\s*]++~?{_NAME}": "products of literals are not supported",
}
_WAY_ON = "--ignore-header reads the constraints that are there"

_Terms = list[tuple[int, str, bool]]


def read(source: Source, ignore_header: bool = False) -> list[Dimacs]:
    objective, rows = None, []
    for line, text in _statements(source):
        if found := _CONSTRAINT.fullmatch(text):
            bound = int(found["sign"] + found["bound"])
            rows.append((_terms(found["sum"]), found["relation"], bound))
        elif (found := _OBJECTIVE.fullmatch(text)) is None:
            causes = (cause for mark, cause in _REFUSED.items() if re.match(mark, text, re.S))
            usual = f"a constraint is written `+2 x1 -1 ~x2 >= 1 ;`, not {text[:40]!r}"
            raise source.error(next(causes, usual), line)
        elif objective is not None:
            raise source.error("there is a second objective", line)
        else:
            objective = _terms(found["sum"])
            if found["goal"].lower() == "max":
                objective = [(-weight, name, is_negated) for weight, name, is_negated in objective]
                source.note("it maximises, so the cost is the negative of its objective", warn=True)
    sums = [objective or [], *(terms for terms, _, _ in rows)]
    number = _numbers(source, list(dict.fromkeys(name for terms in sums for _, name, _ in terms)))
    variables = _declared(source, max(number.values(), default=0), len(rows), ignore_header)
    if not (variables or rows):
        raise source.error("it holds neither a variable nor a constraint")
    cost, *numbered = (
        [(weight, -number[name] if is_negated else number[name]) for weight, name, is_negated in s]
        for s in sums
    )
    linear = [PseudoBoolean.comparing(s, *row[1:]) for s, row in zip(numbered, rows, strict=True)]
    return [Dimacs(variables, [], linear=linear, objective=None if objective is None else cost)]


def _statements(source: Source) -> Iterator[tuple[int, str]]:
    """Each with the line on which it starts."""
    *texts, rest = _COMMENT.sub("", source.text.replace("≥", ">=").replace("≤", "<=")).split(";")
    line = 1
    for text in texts:
        if statement := text.strip():
            yield line + text.count("\n", 0, text.index(statement[0])), statement
        line += text.count("\n")
    if rest.strip():
        line += rest.count("\n", 0, len(rest) - len(rest.lstrip()))
        raise source.error("a statement does not end with `;`; is the file cut short?", line)


def _terms(text: str) -> _Terms:
    return [
        (int(sign + (weight or "1")), name, bool(tilde))
        for sign, weight, tilde, name in _TERM.findall(text)
    ]


def _numbers(source: Source, names: list[str]) -> dict[str, int]:
    if not all(map(_NUMBERED.fullmatch, names)):
        source.note("variables are numbered in the order in which their names first occur")
        return {name: number for number, name in enumerate(names, 1)}
    if any(len(name) > 10 or int(name[1:]) > MAX_VARIABLES for name in names):
        raise source.error(f"the limit is {MAX_VARIABLES:,} variables")
    return {name: int(name[1:]) for name in names}


def _declared(source: Source, highest: int, constraints: int, ignore_header: bool) -> int:
    """The number of variables. Only the header shows a cut between two constraints."""
    if (header := _HEADER.search(source.head.text)) is None:
        return highest
    variables, declared = map(int, header.groups())
    if not ignore_header and (highest > variables or declared != constraints):
        cause = f"variable {highest} occurs, but the header declares {variables};"
        if declared != constraints:
            advice = "is it cut short? If not," if constraints < declared else "correct it, or"
            cause = f"the header declares {declared} constraints, but there are {constraints}; "
            cause += advice
        raise source.error(f"{cause} {_WAY_ON}", source.line_at(header.start()))
    return max(variables, highest)


def text_of(puzzle: Dimacs) -> str:
    """Of one with a variable, no XORs, and only units as soft clauses. The format has no `<=`."""
    rows = [PseudoBoolean(tuple((1, x) for x in clause), ">=", 1) for clause in puzzle.clauses]
    for terms, relation, bound in puzzle.linear:
        if relation == "<=":
            terms, relation, bound = tuple((-weight, x) for weight, x in terms), ">=", -bound
        rows.append(PseudoBoolean(terms, relation, bound))
    lines = [f"* #variable= {puzzle.variables} #constraint= {len(rows)}"]
    if puzzle.optimises:
        soft = zip(puzzle.weights, puzzle.soft or (), strict=True)
        cost = [*(puzzle.objective or ()), *((weight, -x) for weight, (x,) in soft)]
        lines.append(f"min: {opb_sum(cost)} ;")
    lines += (str(row._replace(terms=row.terms or ((0, 1),))) for row in rows)
    return "\n".join([*lines, ""])
