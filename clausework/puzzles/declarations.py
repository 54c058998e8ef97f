"""The families that we ship, and where their parts lie. Each part is imported on first use."""

from clausework.puzzles.families import LABELLED, SOLUTIONS, UP_TO_SYMMETRY, Flag, family
from clausework.puzzles.validation import MAX_SIDE

family(
    "berlekamp",
    solution="clausework.puzzles.berlekamp:BerlekampSolution",
    example="clausework.puzzles.berlekamp:EXAMPLE",
    generate="clausework.puzzles.berlekamp.generators:generate",
    samples="clausework.puzzles.berlekamp.generators:samples",
    draw="clausework.puzzles.berlekamp.image:draw",
    formats="clausework.puzzles.berlekamp.formats",
    encodings="clausework.encodings.berlekamp",
    certificate_v1="clausework.encodings.berlekamp.certificate_v1",
    solvers=["clausework.solvers.berlekamp.methods", "clausework.solvers.berlekamp.textbook"],
    baseline="clausework.solvers.berlekamp.methods:BASELINE",
    choose="clausework.solvers.berlekamp.methods:choose",
    commands="clausework.berlekamp.commands:berlekamp",
    settings=[Flag("presses", int, "Berlekamp: exactly this many presses.")],
    reading=[Flag("lit", str, "Boards: the symbol or sign of a lit bulb.")],
    cost_column="lit",
    conventions={"boards": UP_TO_SYMMETRY, "switch-sets": SOLUTIONS},
    confirming=["native/branch-and-bound", "native/enumerate", "sat/prefix-bounds"],
    longest={"board": MAX_SIDE},
)("clausework.puzzles.berlekamp.model:Berlekamp")

family(
    "dimacs",
    solution="clausework.puzzles.dimacs:Assignment",
    example="clausework.puzzles.dimacs:EXAMPLE",
    samples="clausework.puzzles.dimacs.samples:samples",
    corpora="clausework.puzzles.dimacs.samples:CORPORA",
    formats="clausework.puzzles.dimacs.formats",
    encodings="clausework.encodings.dimacs",
    choose="clausework.solvers.dimacs:choose",
    reading=[
        Flag("ignore_header", bool, "DIMACS, OPB: read the file, whatever its header declares."),
        Flag("ignore_weights", bool, "DIMACS: count without the weights of literals."),
    ],
    conventions={"assignments": LABELLED},
    verbatim="sat/as-is",
    confirming=["sat/as-is/cadical195", "sat/as-is/glucose4", "sat/as-is/z3:constraints=native"],
)("clausework.puzzles.dimacs.model:Dimacs")

family(
    "jigsaw",
    solution="clausework.puzzles.jigsaw:JigsawSolution",
    example="clausework.puzzles.jigsaw:EXAMPLE",
    generate="clausework.puzzles.jigsaw.generators:generate",
    samples="clausework.puzzles.jigsaw.generators:samples",
    draw="clausework.puzzles.jigsaw.image:draw",
    corpora="clausework.puzzles.jigsaw.corpora:CORPORA",
    formats="clausework.puzzles.jigsaw.formats",
    encodings="clausework.encodings.jigsaw",
    certificate_v1="clausework.encodings.jigsaw.certificate_v1",
    solvers=[
        "clausework.solvers.jigsaw.native.methods",
        "clausework.solvers.jigsaw.portfolio",
        "clausework.solvers.textbook.jigsaw",
    ],
    auto="hybrid/portfolio",
    reading=[
        Flag("size", str, "Piece lists: HEIGHTxWIDTH."),
        Flag("edge_order", str, "Piece lists: the order of a piece's sides, such as NSWE."),
        Flag("fit", str, "Piece lists: opposite or equal labels fit."),
        Flag("rim", str, "Piece lists: flat, free or uniform."),
        Flag("rim_label", int, "Piece lists: the label of the rim, if it is not 0."),
        Flag("rotate", bool, "Piece lists: whether pieces turn."),
    ],
    conventions={"up-to-rotation": UP_TO_SYMMETRY, "distinct": SOLUTIONS, "labelled": LABELLED},
    confirming=["sat/tiles", "sat/piece-classes"],
    longest=dict.fromkeys(("pieces", "fixed"), MAX_SIDE**2),
)("clausework.puzzles.jigsaw.model:Jigsaw")

family(
    "nonogram",
    solution="clausework.puzzles.nonogram:NonogramSolution",
    example="clausework.puzzles.nonogram:EXAMPLE",
    generate="clausework.puzzles.nonogram.generators:generate",
    samples="clausework.puzzles.nonogram.generators:samples",
    draw="clausework.puzzles.nonogram.image:draw",
    corpora="clausework.puzzles.nonogram.corpora:CORPORA",
    formats="clausework.puzzles.nonogram.formats",
    encodings="clausework.encodings.nonogram",
    certificate_v1="clausework.encodings.nonogram.certificate_v1",
    solvers=[
        "clausework.solvers.nonogram.hybrid",
        "clausework.solvers.nonogram.native.methods",
        "clausework.nonogram.textbook",
    ],
    preprocess="clausework.solvers.nonogram.native.methods:PREPROCESSOR",
    auto="hybrid/order",
    commands="clausework.nonogram.commands:nonogram",
    reading=[Flag("columns_first", bool, "Clue lists without headings: which list comes first.")],
    conventions={"grids": SOLUTIONS},
    yardstick="clausework.puzzles.nonogram.generators:YARDSTICK",
    confirming=["sat/order", "sat/automaton"],
    longest=dict.fromkeys(("rows", "columns", "row_colours", "column_colours", "givens"), MAX_SIDE),
)("clausework.puzzles.nonogram.model:Nonogram")
