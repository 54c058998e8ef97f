"""The examples of the manual run, page by page, beside `examples/`, and print what it shows.

Under a command, a lone `...` stands for any text. A number with a decimal point, unless it is a
percentage, is a time or a size in memory and stands for any number.
A page may leave out the messages on standard error, or all of the output.
"""

import doctest
import os
import re
import shlex
import shutil
import subprocess

import pytest

import clausework
from tests.support.data import ROOT
from tests.support.running import COMMAND, ENVIRONMENT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
#: A block whose first line is a comment with a file name is that file.
FILE_NAME = re.compile(r"# ([\w-]+\.\w+)\n")
COMMAND_AND_OUTPUT = re.compile(r"^\$ (clausework(?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", re.M)
VARIABLE = re.compile(r"((?<!\S)\.\.\.(?!\S)\n?|(?<![\w.])\d[\d,]*\.\d+(?![\d.%]))")
ON_FIRST_USE = "compiling kernels; only a first use waits for this\n"
ON_A_BUSY_MACHINE = re.compile(r"^Note: wall time was well above CPU time.*\n", re.M)


def blocks(page):
    return re.findall(r"^```(\w*)\n(.*?)^```$", page.read_text(encoding="utf-8"), re.S | re.M)


def without_layout(text):
    """The widths of a table's columns follow its times."""
    lines = (" ".join(re.sub("---+", "---", line).split()) for line in text.splitlines())
    return "".join(f"{line}\n" for line in lines if line)


def shows(shown, printed):
    def pattern(part):
        if part.rstrip() == "...":
            return r"[\s\S]*?"
        return r"\d[\d,.]*(?:e[-+]\d+)?" if VARIABLE.fullmatch(part) else re.escape(part)

    parts = VARIABLE.split(without_layout(shown))
    return bool(re.fullmatch("".join(map(pattern, parts)), without_layout(printed)))


def run_commands(block):
    define = f'clausework() {{ {shlex.join(COMMAND)} "$@"; }}'
    for command, shown in COMMAND_AND_OUTPUT.findall(block):
        done = subprocess.run(
            ["bash", "-o", "pipefail", "-c", f"{define}; {command}"],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            env=ENVIRONMENT,
        )
        output = ON_A_BUSY_MACHINE.sub("", done.stdout)
        printed = done.stderr.replace(ON_FIRST_USE, "") + output
        assert done.returncode == 0, f"{command}\n{printed}"
        if shown.strip():
            is_right = shows(shown, output) or shows(shown, printed)
            assert is_right, f"{command} prints:\n{printed}"


@pytest.mark.parametrize(
    ("shown", "is_right"),
    [
        ("counted: 12\n-----\nsat/a  9.5 s, 40.5%", True),
        ("...\nsat/a ...", True),
        ("counted: 12\n...", True),
        ("counted: 1\n...", False),
        ("counted: 13\n...", False),
        ("counted: 12", False),
        ("...\nsat/b ...", False),
        ("...\nsat/a 9.5 s, 40.6%", False),
        ("counted: 12\n...\none more line", False),
    ],
)
def test_only_times_and_layout_may_differ(shown, is_right):
    assert shows(shown, "counted: 12\n\n---\nsat/a 1e-05 s, 40.5%\n") == is_right


def test_a_wrong_line_under_a_command_fails():
    block = "$ clausework count example:nonogram\n{}\n...\n"
    run_commands(block.format("counted: 1 (grids)"))
    with pytest.raises(AssertionError, match="prints"):
        run_commands(block.format("counted: 2 (grids)"))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(ROOT / "examples", "examples")
    namespace = {"__name__": "__main__"}
    runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE)
    for language, block in blocks(page):
        if named := FILE_NAME.match(block):
            (tmp_path / named[1]).write_text(block, encoding="utf-8")
        elif language == "console":
            run_commands(block)
        elif language in ("python", "pycon"):
            test = doctest.DocTestParser().get_doctest(block, namespace, page.name, str(page), 0)
            assert runner.run(test, clear_globs=False).failed == 0
            namespace = test.globs


def test_every_command_and_public_name_is_listed():
    usage = subprocess.check_output([*COMMAND, "--help"], text=True, env=ENVIRONMENT)
    listed = re.findall(r"^  ([a-z]+)  ", usage, re.M)
    assert "solve" in listed
    for page, names in [("commands.md", listed), ("python.md", clausework.__all__)]:
        text = (ROOT / "docs" / page).read_text(encoding="utf-8")
        assert [name for name in names if not re.search(rf"`{name}[` ]", text)] == []


@pytest.mark.parametrize("page", [*PAGES, *ROOT.glob("results/*.md")], ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`]*`", "", page.read_text(encoding="utf-8"), flags=re.S)
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)(?:#([^)]*))?\)", prose):
        path = page.parent / target if target else page
        assert os.path.exists(path), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text(encoding="utf-8"), re.M)
            slugs = [re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in headings]
            assert anchor in slugs, f"{target}#{anchor}"
