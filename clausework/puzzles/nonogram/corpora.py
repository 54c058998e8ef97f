"""Public sets of nonograms. `corpora.csv` has the path and the checksum of each file."""

from functools import partial
from pathlib import Path

from clausework.puzzles.files.corpora import Corpus

_corpus = partial(Corpus, family="nonogram", index=Path(__file__).with_name("corpora.csv"))

CORPORA = (
    _corpus(
        "wolter",
        "The free puzzles of Jan Wolter's solver survey, with Knotty and Faase",
        "ci5437-ene-mar-2018/proyecto-3-liay",
        "f72efcf69ebf19653764cfcd9fd82acb39f7da45",
        "May be passed on with credit. Copyright Robert Kummerfeldt (803), Nancy Snyder (1611), "
        "Gator (6574), Joe Cooke (Knotty), Kerrin Mansfield (Faase) and Jan Wolter (the others).",
    ),
    _corpus(
        "nonogram-db",
        "Drawn puzzles from free games",
        "mikix/nonogram-db",
        "8351eed642a28dc5c77d97485d0b2f75e01f46c8",
        "Each file names its author and licence: CC-BY-3.0, CC-BY-SA-4.0, or GPL-2.0 as the "
        "repository's owner assumes.",
    ),
    _corpus(
        "jwilk",
        "The samples of Jakub Wilk's solver",
        "jwilk-archive/nonogram",
        "f925a426b8849799d48a0a12a59b416f4cf368c2",
        "The repository is under MIT, copyright Jakub Wilk, and is silent on the puzzles.",
    ),
    _corpus(
        "minizinc",
        "From the MiniZinc benchmarks, n-Dom included",
        "MiniZinc/minizinc-benchmarks",
        "26bcd0a78433025f7b6896a6fa8caf128795760b",
        "The repository is under MIT, and does not say where the puzzles come from.",
    ),
    _corpus(
        "number-loom",
        "Paul Stansifer's puzzles, some in colour",
        "paulstansifer/number-loom",
        "627766f6a036d64526014a15751b2566974e1469",
        "CC BY 4.0, Paul Stansifer, where a file says so. The repository is under MIT.",
    ),
    _corpus(
        "olsak",
        "The samples of the Olšák solver, some in colour",
        "avi-levy/pbnsolve",
        "c0489d4b5d00ab8a4cf47f2097b4063dbdba5600",
        "Unclear. The repository is under Apache-2.0, but the puzzles are other people's. "
        "Use them for testing only.",
    ),
    _corpus(
        "json",
        "The samples of a JavaScript solver",
        "ThomasR/nonogram-solver",
        "67d61f4dfded96f689e16ddf11bf80561fa6f4ac",
        "The repository is under Apache-2.0.",
    ),
    _corpus(
        "tournament",
        "Four tournament sets of 1,000 random 25x25 puzzles",
        "zxkyjimmy/NonogramRecord",
        "8b393b8bee10d03c68c8034cbd9407afd8b91a3a",
        "The repository is under GPL-3.0.",
    ),
)
