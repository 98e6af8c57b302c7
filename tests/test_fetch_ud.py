import io
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from sklearn_senna.datasets import fetch_ud

PATH = "/UD_Tarnish-Toy/archive/refs/tags/r2.16.zip"


def archive(**files):
    with zipfile.ZipFile(data := io.BytesIO(), "w") as zipped:
        for name, word in files.items():
            zipped.writestr(name, f"1\t{word}\t_\tNOUN\tNN\t_\t0\troot\t_\t_\n\n")
    return data.getvalue()


TREEBANK = archive(
    **{
        "UD_Tarnish-Toy-r2.16/tr_toy-ud-train-b.conllu": "second",
        "UD_Tarnish-Toy-r2.16/tr_toy-ud-train-a.conllu": "first",
        "UD_Tarnish-Toy-r2.16/tr_toy-ud-test.conllu": "held",
        "UD_Tarnish-Toy-r2.16/LICENSE.txt": "licence",
        "UD_Tarnish-Toy-r2.16/not-to-release/tr_toy-ud-dev.conllu": "draft",
    }
)


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        self.send_response(200 if self.path == PATH else 404)
        self.send_header("Content-Length", str(len(TREEBANK)))
        self.end_headers()
        self.wfile.write(self.server.body)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def server(tmp_path, monkeypatch):
    monkeypatch.setenv("SCIKIT_LEARN_DATA", str(tmp_path))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.body = [], TREEBANK
        url = f"http://127.0.0.1:{server.server_port}"
        server.fetch = lambda name="Tarnish-Toy", **options: fetch_ud(name, base_url=url, **options)
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def test_it_is_downloaded_once_with_its_licence(server, tmp_path):
    X, y, groups = server.fetch(return_groups=True)
    assert (X, y, groups.tolist()) == ([["first"], ["second"]], [["NOUN"]] * 2, [0, 1])
    options = {"subset": "test", "tag": "xpos", "download_if_missing": False}
    assert server.fetch("UD_Tarnish-Toy", **options) == ([["held"]], [["NN"]])
    assert server.requests == [PATH]
    assert (tmp_path / "universal_dependencies/2.16/UD_Tarnish-Toy/LICENSE.txt").exists()
    with pytest.raises(ValueError, match=r"no 'dev' split; choose a subset from \['train', 'test'"):
        server.fetch(subset="dev")


@pytest.mark.parametrize("body", [TREEBANK[:300], b"<html>", archive(**{"a/README.md": "x"})])
def test_a_failed_download_leaves_nothing(server, tmp_path, body):
    server.body = body
    with pytest.raises(OSError, match="could not be fetched"):
        server.fetch()
    assert not list((tmp_path / "universal_dependencies/2.16").iterdir())
    server.body = TREEBANK
    assert len(server.fetch()[0]) == 2


def test_bad_arguments(server):
    with pytest.raises(OSError, match=r"404.*Check the treebank's name"):
        server.fetch("Tarnish-Absent")
    with pytest.raises(OSError, match="download_if_missing is False"):
        server.fetch(download_if_missing=False)
    for name in ("en_ewt", "../English-EWT", None):
        with pytest.raises(ValueError, match="such as 'English-EWT'"):
            server.fetch(name)
    assert len(server.requests) == 1
