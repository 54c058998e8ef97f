"""The families that we ship, and where their parts lie. Each part is imported on first use."""

from clausework.puzzles.families import Flag, family

family(
    "berlekamp",
    solution="clausework.puzzles.berlekamp:BerlekampSolution",
    example="clausework.puzzles.berlekamp:EXAMPLE",
    generate="clausework.puzzles.berlekamp.generators:generate",
    samples="clausework.puzzles.berlekamp.samples:TRIALS",
    draw="clausework.puzzles.berlekamp.image:draw",
    from_solver="clausework.puzzles.berlekamp.from_solver:solution",
    formats="clausework.puzzles.berlekamp.formats",
    encodings="clausework.encodings.berlekamp",
    decoder="clausework.encodings.berlekamp.decoder:BerlekampDecoder",
    count_models="clausework.encodings.berlekamp.counting:count",
    certificate_v1="clausework.encodings.berlekamp.certificate_v1",
    solvers=["clausework.solvers.berlekamp.methods", "clausework.solvers.berlekamp.textbook"],
    baseline="clausework.solvers.berlekamp.methods:BASELINE",
    choose="clausework.solvers.berlekamp.methods:choose",
    commands="clausework.berlekamp.commands:berlekamp",
    settings=[Flag("presses", int, "Berlekamp: exactly this many presses.")],
    reading=[Flag("lit", str, "Boards: the symbol or sign of a lit bulb.")],
    cost_column="lit",
)("clausework.puzzles.berlekamp:Berlekamp")

family(
    "dimacs",
    solution="clausework.puzzles.dimacs:Assignment",
    example="clausework.puzzles.dimacs:EXAMPLE",
    samples="clausework.puzzles.dimacs.samples:TRIALS",
    from_solver="clausework.puzzles.dimacs.model:from_solver",
    formats="clausework.puzzles.dimacs.formats",
    encodings="clausework.encodings.dimacs",
    decoder="clausework.encodings.dimacs.decoder:DimacsDecoder",
    count_models="clausework.encodings.registry:count_projections",
    choose="clausework.solvers.dimacs.auto:choose",
    reading=[
        Flag("ignore_header", bool, "DIMACS: read the clauses, whatever sizes the p line gives."),
        Flag("ignore_weights", bool, "DIMACS: count without the weights of literals."),
    ],
)("clausework.puzzles.dimacs:Dimacs")

family(
    "jigsaw",
    solution="clausework.puzzles.jigsaw:JigsawSolution",
    example="clausework.puzzles.jigsaw:EXAMPLE",
    generate="clausework.puzzles.jigsaw.generators:generate",
    samples="clausework.puzzles.jigsaw.samples:TRIALS",
    draw="clausework.puzzles.jigsaw.image:draw",
    corpora="clausework.puzzles.jigsaw.corpora:CORPORA",
    from_solver="clausework.puzzles.jigsaw.from_solver:solution",
    formats="clausework.puzzles.jigsaw.formats",
    encodings="clausework.encodings.jigsaw",
    decoder="clausework.encodings.jigsaw.decoder:JigsawDecoder",
    count_models="clausework.encodings.jigsaw.counting:count",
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
)("clausework.puzzles.jigsaw:Jigsaw")

family(
    "nonogram",
    solution="clausework.puzzles.nonogram:NonogramSolution",
    example="clausework.puzzles.nonogram:EXAMPLE",
    generate="clausework.puzzles.nonogram.generators:generate",
    samples="clausework.puzzles.nonogram.samples:TRIALS",
    draw="clausework.puzzles.nonogram.image:draw",
    corpora="clausework.puzzles.nonogram.corpora:CORPORA",
    from_solver="clausework.puzzles.nonogram.from_solver:solution",
    formats="clausework.puzzles.nonogram.formats",
    encodings="clausework.encodings.nonogram",
    decoder="clausework.encodings.nonogram.decoder:NonogramDecoder",
    count_models="clausework.encodings.registry:count_projections",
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
)("clausework.puzzles.nonogram:Nonogram")
