"""One small file of every puzzle format, with the puzzle that it holds."""

import io

from PIL import Image

from clausework import Berlekamp, Jigsaw, Nonogram
from clausework.puzzles.files.known_formats import formats
from clausework.puzzles.files.source import Source
from clausework.puzzles.files.writing import serialise

# Neither is its own transpose. The tournament format holds only squares.
WIDE = Nonogram.from_picture(["1101", "0111"])
SQUARE = Nonogram.from_picture(["110", "101", "001"])
PUZZLES = {
    "nonogram": WIDE,
    "jigsaw": Jigsaw(2, 2, [(0, 2, 3, 0), (0, 0, 4, 2), (3, 5, 0, 0), (4, 0, 0, 5)], "equal"),
    "berlekamp": Berlekamp(["101", "001"]),
}
_FORMULAS = {
    "cnf": "p cnf 2 2\n1 -2 0\n2 0\n",
    "wcnf": "p wcnf 2 2 9\n9 1 -2 0\n3 2 0\n",
    "knf": "p knf 3 2\n1 -2 0\nk 2 1 2 3 0\n",
    "cnfp": "p cnf+ 3 2\n1 -2 0\n1 2 3 <= 2\n",
    "opb": "* #variable= 2 #constraint= 1\nmin: +3 x1 ;\n+2 x1 +1 x2 >= 1 ;\n",
    "weights": "weights\n3 -2\n0 5\n",
}
_ONLY_READ = {
    "mk": "2 4\n2 1\n3\n#\n1\n2\n1\n2\n",
    "cwd": "2\n4\n2 1\n3\n\n1\n2\n1\n2\n",
    "olsak": "A title\n: rows\n2 1\n3\n: columns\n1\n2\n1\n2\n: end\n",
    "dzn": "X = 4;\nY = 2;\nmaxlen = 4;\nrows = [|1,1,0,1\n|1,1,1,-1\n|];\n"
    "cols = [|1,-1,-1,-1\n|1,1,-1,-1\n|1,-1,-1,-1\n|1,1,-1,-1\n|];\n",
    "python": "cle_l = [[2, 1], [3]]\ncle_c = [[1], [2], [1], [2]]\n",
    "clues": "1\n2 4\n2 1 0\n3 0\n1 0\n2 0\n1 0\n2 0\n",
    "laid-out": "Clues,1,2,1,2\n2 1,,,,\n3,,,,\n",
    "letters": "BA C\nA B A B\n",
    "tatham": "4x2:1/2/1/2/2.1/3\n",
    "puzzlink": "https://puzz.link/p?nonogram/4/2/1212123g\n",
    "json-clues": '{"title": "A", "ver": [[2, 1], [3]], "hor": [[1], [2], [1], [2]]}\n',
    "pbm": "P1\n4 2\n1 1 0 1\n0 1 1 1\n",
    "bucas": "https://e2.bucas.name/#board_w=2&board_h=2&board_edges=acdaaaecdfaaeaaf\n",
    "picture": "##.#\n.###\n",
    "pieces": "2 2\n0 2 3 0\n0 0 4 2\n3 5 0 0\n4 0 0 5\n",
    "edge-table": "top,right,bottom,left\n0,2,3,0\n0,0,4,2\n3,5,0,0\n4,0,0,5\n",
}


#: Formats whose files are no text.
BINARY = ("npy", "image")


def png(grid, colours=((255, 255, 255), (0, 0, 0))):
    image = Image.new("RGB", (len(grid[0]), len(grid)))
    image.putdata([colours[int(cell)] for row in grid for cell in row])
    image.save(file := io.BytesIO(), "PNG")
    return file.getvalue()


def samples():
    """(format, content, puzzle) for each format."""
    for found in formats():
        if found.name in _FORMULAS:
            content = _FORMULAS[found.name].encode()
            yield found, content, found.read(Source("sample", content))[0]
            continue
        puzzle = SQUARE if found.name == "tournament" else PUZZLES[found.family or "nonogram"]
        if found.name == "image":
            yield found, png(["1101", "0111"]), puzzle
            continue
        text = _ONLY_READ.get(found.name)
        yield found, text.encode() if text else serialise([puzzle], found.name), puzzle
