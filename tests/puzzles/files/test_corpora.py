import hashlib
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

import clausework
from clausework.puzzles.files.corpora import Corpus, CorpusFile, corpora
from tests.support.data import DATA, needs_data
from tests.support.running import cli, cli_json

CONTENT = {"a.txt": b"10\n00\n", "b+c.txt": b"11\n01\n"}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requested.append(self.path)
        body = self.server.files.get(self.path.rsplit("/", 1)[1].replace("%2B", "+"))
        self.send_response(404 if body is None else 200)
        self.send_header("Content-Length", self.server.length or len(body or b""))
        self.end_headers()
        self.wfile.write(body or b"")

    def log_message(self, *arguments):
        pass


@pytest.fixture
def server(monkeypatch, tmp_path):
    """A server on loopback that stands in for the home of the corpus `heule`."""
    files = [CorpusFile(n, f"sets/{n}", hashlib.sha256(c).hexdigest()) for n, c in CONTENT.items()]
    monkeypatch.setattr(Corpus, "files", files)
    with HTTPServer(("127.0.0.1", 0), Handler) as httpd:
        httpd.files, httpd.requested, httpd.length = dict(CONTENT), [], None
        threading.Thread(target=httpd.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.delenv("CLAUSEWORK_DATA", raising=False)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setenv("CLAUSEWORK_CACHE", str(tmp_path))
        monkeypatch.setenv("CLAUSEWORK_MIRROR", f"http://127.0.0.1:{httpd.server_port}")
        yield httpd
        httpd.shutdown()


def test_downloads_once_from_the_pinned_commit_and_shows_the_terms(server, caplog):
    assert {path.name: path.read_bytes() for path in clausework.corpus("heule")} == CONTENT
    assert "states no terms" in caplog.text
    assert server.requested[0].startswith("/marijnheule/edge-matching/2aeaa96a")
    clausework.corpus("heule")
    assert len(server.requested) == 2


def test_a_damaged_cache_is_mended(server):
    path = clausework.corpus("heule")[0]
    path.write_text("11\n11\n")
    assert clausework.corpus("heule")[0].read_bytes() == CONTENT[path.name]


@pytest.mark.parametrize("length", [None, 6], ids=["complete response", "broken connection"])
def test_a_truncated_file_is_discarded(server, tmp_path, length):
    server.files["a.txt"], server.length = b"10\n", length
    with pytest.raises(clausework.InputError, match="cut short"):
        clausework.corpus("heule")
    assert not [path for path in tmp_path.rglob("*") if path.is_file()]


def test_a_missing_file_is_named_and_the_others_are_kept(server, tmp_path):
    del server.files["b+c.txt"]
    with pytest.raises(clausework.InputError, match=r"b%2Bc.txt: .*404"):
        clausework.corpus("heule")
    assert (tmp_path / "jigsaw" / "heule" / "a.txt").exists()


def test_offline_says_what_to_do(server):
    server.shutdown()
    server.server_close()
    with pytest.raises(clausework.InputError, match=r"cannot be reached.*CLAUSEWORK_DATA"):
        clausework.corpus("heule")


def test_a_local_copy_is_never_downloaded_into(server, monkeypatch, tmp_path):
    monkeypatch.setenv("CLAUSEWORK_DATA", str(tmp_path))
    with pytest.raises(clausework.InputError, match=r"a\.txt: it is missing"):
        clausework.corpus("heule")
    assert server.requested == []


@needs_data
@pytest.mark.parametrize("corpus", corpora(), ids=lambda corpus: corpus.name)
def test_every_file_has_its_checksum_and_its_family(corpus, monkeypatch):
    if not (DATA / corpus.family).is_dir():
        pytest.skip(f"no reference puzzles of the family {corpus.family}")
    monkeypatch.setenv("CLAUSEWORK_DATA", str(DATA))
    families = {clausework.read(f"{path}#1").family for path in clausework.corpus(corpus.name)}
    assert families == {corpus.family}


def test_commands():
    listed = {row["name"]: row for row in cli_json("corpus", "list")}
    assert (listed["wolter"]["files"], listed["wolter"]["family"]) == (14, "nonogram")
    refused = cli("corpus", "get", "walter")
    assert (refused.returncode, "did you mean wolter" in refused.stderr) == (2, True)
