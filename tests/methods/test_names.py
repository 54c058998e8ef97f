import pytest

import clausework
from clausework.methods.names import matching, resolve


@pytest.mark.parametrize(
    ("name", "full"),
    [
        ("sat/block-position", "sat/block-position/cadical195"),
        ("sat/block-position:amo=pairwise/glucose4", "sat/block-position/glucose4"),
        ("sat/block-position:amo=ladder", "sat/block-position:amo=ladder/cadical195"),
        ("auto", "auto"),
    ],
)
def test_full_names(name, full):
    assert resolve(name, "nonogram").name == full


def test_options_are_sorted_and_a_full_name_names_itself():
    @clausework.encoding("nonogram", "mine")
    def mine(puzzle, cnf, zeta=1, long_name=False):
        pass

    full = resolve("sat/mine:zeta=2:long_name=yes", "nonogram").name
    assert full == "sat/mine:long-name=true:zeta=2/cadical195"
    assert resolve(full, "nonogram").name == full


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("sat/block-postion", "did you mean sat/block-position"),
        ("sat/block-position/cadical19", "did you mean cadical195"),
        ("sat/block-position:amo=lader", "did you mean ladder"),
        ("sat/block-position:amoo=ladder", "did you mean amo"),
        ("sat/block-position:amo", "as :amo=VALUE"),
        ("textbook/dp/glucose4", "takes no engine"),
        ("sat/*", "is a pattern"),
        ("sat//", "a method is written"),
    ],
)
def test_bad_names(name, message):
    with pytest.raises(clausework.InputError, match=message):
        resolve(name, "nonogram")


def names(pattern, family="nonogram", task="solve"):
    return [method.name for method in matching(pattern, family, task)]


def test_patterns():
    assert names("textbook/*", "jigsaw") == ["textbook/grouped", "textbook/row-major"]
    assert names("sat/block-position/glucose*") == [
        f"sat/block-position/glucose{version}" for version in (3, 4, 42)
    ]
    assert "sat/block-position/kissat404" in names("*/*/kissat404")
    assert all(name.endswith("/kissat404") for name in names("*/*/kissat404"))
    assert all(":amo=bitwise" in name for name in names("*/*:amo=bitwise"))
    assert names("textbook/*", task="encode") == []
    assert names("sat/block-position", "jigsaw") == []


def test_every_listed_method_resolves_to_itself():
    listed = clausework.list_methods()
    assert {method.family for method in listed} == {"nonogram", "jigsaw", "berlekamp", "dimacs"}
    for method in listed:
        assert resolve(method.name, method.family).name == method.name


def test_symmetry_breaking_has_one_spelling():
    name = "sat/per-bulb:symmetry-breaking=false"
    assert resolve(name, "berlekamp").name == f"{name}/cadical195"
    with pytest.raises(clausework.InputError, match="unknown sat/per-bulb option 'break-symmetry'"):
        resolve("sat/per-bulb:break-symmetry=false", "berlekamp")
