import pytest
from hypothesis import given
from hypothesis import strategies as st

from clausework import InputError
from clausework.solvers.engines.solver_output import Said, parse_solver_output

SAT, OPTIMUM = Said.SATISFIABLE, Said.OPTIMUM


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("c 1 2 3\ns SATISFIABLE\nv -1 2\nv 3 -4 0\nc exit 10", SAT),
        ("s SATISFIABLE\nv -1 2 3 -4 99\nv 0\n", SAT),
        ("v 1 2 3 4 0\nv -1 2 3 0\ns SATISFIABLE", SAT),
        ("SAT\n-1 2 3 -4 0\n", SAT),
        ("s SATISFIABLE\nv -1 2 3 0\ns UNSATISFIABLE", SAT),
        ("|  Number of variables: 4 |\nrestarts : 1\nSATISFIABLE\n\nSAT\n-1 2 3 0", SAT),
        ("[-1, 2, 3, -4]", None),
        ("o 3\nv 1 -2 3 4\no 2\nv -1 2 3 -4\ns OPTIMUM FOUND", OPTIMUM),
        ("o 2\ns OPTIMUM FOUND\nv 0110\n", OPTIMUM),
        ("s UNKNOWN\nv 1111\nv 0110", Said.UNKNOWN),
        ("sat\n((v1 false) (v2 true)\n (v3 true) (v4 false))", SAT),
        ("sat\n(\n(define-fun v2 () Bool true)\n(define-fun v3 () Bool\n  true)\n)", SAT),
    ],
)
def test_every_dialect_gives_the_same_model(text, said):
    output = parse_solver_output(text, 4)
    assert (output.said, [output.model[v] for v in (1, 2, 3, 4)]) == (
        said,
        [False, True, True, False],
    )


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("s UNSATISFIABLE", Said.UNSATISFIABLE),
        ('unsat\n(error "cannot get value")', Said.UNSATISFIABLE),
        ("INDET", Said.UNKNOWN),
        ("s SATISFIABLE", SAT),
        ("c s UNSATISFIABLE\nthe formula is unsat, I think", None),
        ("", None),
    ],
)
def test_verdicts_without_a_model(text, said):
    output = parse_solver_output(text, 4)
    assert (output.said, output.model) == (said, None)


@pytest.mark.parametrize(
    ("text", "cause", "line"),
    [
        ("s SATISFIABLE\nv 1 x 0", "not 'x'", 2),
        ("v 1 2\nv 3 -2 0", "both -2 and 2", 2),
        ("s SATISFIABLE\ns UNSATISFIABLE", "both satisfiable and", 2),
        ("s UNSATISFIABLE\ns SATISFIABLE\nv 1 0", "both satisfiable and", 1),
    ],
)
def test_nonsense_is_refused(text, cause, line):
    with pytest.raises(InputError, match=cause) as raised:
        parse_solver_output(text, 4)
    assert raised.value.line == line


@given(
    st.lists(st.sampled_from([*"svc01-()[,\n ", "sat", "v1 true)", "9" * 5000, "²"])).map("".join)
)
def test_only_input_errors_escape(text):
    try:
        model = parse_solver_output(text, 3).model
    except InputError:
        return
    assert model is None or model[1] != model[-1]
