"""Damage a sample of each format at random, and read it. Only `InputError` may come of that.

Run as `python -m tests.support.fuzzing ROUNDS`, it caps its own memory and refuses the network.
"""

import logging
import resource
import sys
from contextlib import suppress
from random import Random

from clausework import InputError
from clausework.puzzles.files.known_formats import format_named
from clausework.puzzles.files.reading import parse
from clausework.puzzles.files.source import Source
from tests.support.samples import samples

_PIECES = [
    *(bytes([byte]) for byte in b"\n\t\0\xff ,;:=#$-[](){}<>|&\"'019axe."),
    *(b"99999999", b"9" * 5000, b"[" * 3000, b"\n" * 2000, b"1e9", "²٣".encode()),
    b'<!DOCTYPE a [<!ENTITY e "&e;&e;">]>',
]
#: Layouts that take other paths through a reader than its format's sample.
_LAYOUTS = [
    ("clues", b"[Dimensions]\n1\n2\n[Row clues]\n2\n[Column clues]\n1\n1\n"),
    ("clues", b"[colors]\nr = (9, 0, 0) %\n[clues]\nrows = 1r 1\ncolumns = 1r, 1\n"),
    ("clues", b"* mine\n2\n&\n1\n1\n"),
    ("non", b"width 2\nheight 1\ncolor red FF0000 #\nrows\nred 1 1\ncolumns\nred 1\n1?\n"),
    ("dzn", b"rows=1;row_rule_len=2;row_rules=[|0,1|];cols=1;col_rule_len=1;col_rules=[|1|];"),
    ("xml", b"<puzzle><solution><image>|X.|\n|XX|</image></solution></puzzle>"),
    ("tatham", b"2x2:1/1/1/1,bBa"),
    ("json-clues", b'{"rows": [[1]], "cols": [[1]], "width": 1, "content": [1]}'),
    ("pieces", b"2\n0230\n0042 @\n3500\n4005\n1\n0000\n0\n"),
    ("edge-table", b"id,N,E,S,W\n1,A/T,B/T,A/B,B/B\n"),
    ("board", b"2\n2 2\nHT\nTT\n1 2\nTH\nThe end\n"),
]


def damaged(content, rng):
    for _ in range(rng.randint(1, 4)):
        start = rng.randrange(len(content) + 1)
        end = start + rng.choice((0, 0, 1, 3, 20, len(content)))
        patch = rng.choice((b"", content[start:end] * 2, rng.choice(_PIECES), rng.choice(_PIECES)))
        content = content[:start] + patch + content[end:]
    return content


def refuse_the_network(event, arguments):
    if event.startswith(("socket.", "urllib.")):
        raise SystemExit(f"a reader used the network: {event}")


def main(rounds):
    logging.disable()
    cases, rng = [(found, content) for found, content, _ in samples()], Random(0)
    cases += [(format_named(name), content) for name, content in _LAYOUTS]
    if sys.platform == "linux":
        resource.setrlimit(resource.RLIMIT_AS, (2**31, 2**31))
    sys.addaudithook(refuse_the_network)
    for found, content in cases * rounds:
        source = Source("file" + rng.choice(["", *found.extensions]), damaged(content, rng))
        try:
            with suppress(InputError):
                parse(source, None, rng.choice((None, found.name)), {})
        except Exception as error:
            error.add_note(f"{source.name}: {source.data[:300]!r}")
            raise


if __name__ == "__main__":
    main(int(sys.argv[1]))
