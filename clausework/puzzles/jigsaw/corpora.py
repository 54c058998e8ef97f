"""Public sets of jigsaws. `corpora.csv` has the path and the checksum of each file."""

from functools import partial
from pathlib import Path

from clausework.puzzles.files.corpora import Corpus

_corpus = partial(Corpus, family="jigsaw", index=Path(__file__).with_name("corpora.csv"))
_OWEN = (
    "david3x3x3/eternity2",
    "b61ef56e2493b13139572bfad3c37db3ec19fa5e",
    "The repository is under GPL-2.0. Brendan Owen has stated no terms for the boards.",
)
_NO_TERMS = "The repository states no terms."


CORPORA = (
    _corpus("owen1", "Brendan Owen's benchmark boards, set 1", *_OWEN),
    _corpus("owen2", "Brendan Owen's benchmark boards, set 2", *_OWEN),
    _corpus(
        "heule",
        "Marijn Heule's edge-matching benchmarks, with the pieces in solved order",
        "marijnheule/edge-matching",
        "2aeaa96ab186677b2977425ff74a8c6a9f82cfac",
        _NO_TERMS,
    ),
    _corpus(
        "e2",
        "Eternity II, its clue puzzles and contest boards",
        "jwortmann/Eternity2Puzzles.jl",
        "6d28c92fbab065a6d385348e3fae5c407881e1bc",
        "The repository is under MIT, copyright Janos Wortmann. The pieces are those of a "
        "commercial puzzle and of a contest.",
    ),
    _corpus(
        "gallicchio",
        "Boards with known counts from James Gallicchio's suite",
        "JamesGallicchio/eternity2",
        "4f99cbc10f6a03cd7f14f51a682f6f6e40dc8948",
        _NO_TERMS,
    ),
)
