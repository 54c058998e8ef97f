import time

import pytest

import clausework
from clausework import InputError
from clausework.methods.names import resolve
from tests.support.running import run_here

PUZZLE = clausework.read("example:nonogram")


@pytest.fixture(params=["sat", "z3"])
def padded(request):
    @clausework.encoding("nonogram", "padded", kind=request.param)
    def encode(puzzle, cnf, pause=0.0):
        cells = cnf.include("order", puzzle)
        spare = cnf.block("spare", range(3))
        with cnf.group("Spare (one)", redundant=True):
            time.sleep(pause)
            cnf.add(spare)
        with cnf.group("spare units", redundant=True):
            cnf.extend([x] for x in spare)
        if puzzle.height > 5:
            with cnf.group("only if tall"):
                cnf.add(spare[:2])
        return cells

    return f"{request.param}/padded"


def test_the_groups_are_left_out_and_named_in_one_way(padded):
    whole = run_here(PUZZLE, padded, "unique")
    less = run_here(PUZZLE, f"{padded}:drop=spare-units+Spare (one)", "unique")
    assert less.method.startswith(f"{padded}:drop=spare-one+spare-units")
    assert (less.status, less.stats["clauses"]) == ("unique", whole.stats["clauses"] - 4)
    assert "no_effect" not in less.learnt


def test_writing_a_dropped_group_is_off_the_clock(padded, monkeypatch):
    now, clock = [0.0], time.perf_counter
    monkeypatch.setattr(time, "sleep", lambda seconds: now.append(now.pop() + seconds))
    monkeypatch.setattr(time, "perf_counter", lambda: clock() + now[0])
    assert run_here(PUZZLE, f"{padded}:pause=1000:drop=spare-units").seconds.encode >= 1000
    assert run_here(PUZZLE, f"{padded}:pause=1000:drop=spare-one").seconds.total < 1000


def test_a_misspelt_group_is_refused_wherever_a_method_is_named():
    name, message = "block-position:drop=one-strat", "unknown clause group 'one-strat'"
    assert message in clausework.solve(PUZZLE, f"sat/{name}").reason
    for call in (
        lambda: clausework.encode(PUZZLE, name),
        lambda: clausework.audit("nonogram", name, quick=True),
        lambda: clausework.compare(PUZZLE, f"sat/{name}"),
    ):
        with pytest.raises(InputError, match=message):
            call()


def test_a_star_sweeps_the_redundant_groups_beside_the_whole(padded):
    tall = clausework.generate("nonogram", "6x2")
    runs = clausework.compare([PUZZLE, tall], [f"{padded}:drop=*", f"{padded}:drop=only-if-tall"])
    options = runs["options"].fillna("").unique().tolist()
    assert options == ["", "drop=spare-one", "drop=spare-units", "drop=only-if-tall"]
    assert runs["no_effect"].dropna().to_dict() == {3: "drop"}


def test_the_audit_sees_that_a_needed_group_is_gone():
    [needed, *_] = clausework.encode("example:berlekamp", "per-bulb", stats=True).stats["groups"]
    name = resolve(f"sat/per-bulb:drop={needed}", "berlekamp").name
    assert clausework.audit("berlekamp", name, quick=True).sound is False


def test_an_encodings_own_option_of_that_name_stays_its_own():
    seen = []

    @clausework.encoding("nonogram", "own")
    def encode(puzzle, cnf, drop=0):
        seen.append(drop)
        return cnf.include("order", puzzle)

    assert (run_here(PUZZLE, "sat/own:drop=2").status, seen) == ("solved", [2])


@pytest.mark.parametrize("kind", ["sat", "z3"])
def test_the_size_is_that_of_an_encoding_that_lacks_the_group(kind):
    @clausework.encoding("nonogram", "extra", kind=kind)
    def encode(puzzle, cnf, extra=True):
        cells = cnf.include("order", puzzle)
        with cnf.group("extra"):
            used_later = cnf.block("kept", range(4))
            if extra:
                cnf.variable("idle")
                with cnf.shared():
                    cnf.add([cnf.any_of(used_later), 1])
        cnf.at_most(used_later, 2)
        return cells

    whole, dropped, lacking = (
        run_here(PUZZLE, f"{kind}/extra{option}", "encode").stats
        for option in ("", ":drop=extra", ":extra=false")
    )
    assert dropped == lacking
    assert whole["variables"] == dropped["variables"] + 2
