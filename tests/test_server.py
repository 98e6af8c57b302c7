"""senna serve, as a real process on loopback."""

import http.client
import json
import os
import re
import shutil
import signal
import socket
import subprocess
import sys
import time
from contextlib import contextmanager

import jsonschema
import pytest
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline

from sklearn_senna import extract, load_pretrained, redact, save

TOKEN = "not-a-real-token"
TEXTS = ["Marie Curie left Warsaw.", "", "😀 Ask Maria Lopez, jo@example.org.\nOslo is cold."]


class Server:
    def __init__(self, process, log):
        self.process, self.log = process, log
        while not (started := re.search(r"http://127.0.0.1:(\d+)", log.read_text())):
            assert process.poll() is None, log.read_text()
            time.sleep(0.1)
        self.port = int(started[1])
        while "startup complete" not in log.read_text():
            assert process.poll() is None, log.read_text()
            time.sleep(0.1)

    def connect(self):
        return http.client.HTTPConnection("127.0.0.1", self.port, timeout=120)

    def ask(self, path, body=None, token=TOKEN):
        connection = self.connect()
        headers = {"Content-Type": "application/json", "Authorization": f"Bearer {token}"}
        data = json.dumps(body).encode() if isinstance(body, dict | list) else body
        connection.request("GET" if body is None else "POST", path, data, headers)
        with connection.getresponse() as response:
            return response.status, json.load(response)


@contextmanager
def serving(folder, *options):
    command = [sys.executable, "-m", "sklearn_senna", "serve", "--port", "0", *map(str, options)]
    with (folder / "log").open("w") as log:
        environment = os.environ | {"SENNA_TOKEN": TOKEN}
        process = subprocess.Popen(command, stdout=log, stderr=log, env=environment)
    try:
        yield Server(process, folder / "log")
    finally:
        process.terminate()
        process.wait(60)


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("server"), "--max-bytes", 300_000) as server:
        yield server


def test_the_answers_are_the_librarys(server):
    expected = extract(load_pretrained("en_entities", copy=False), TEXTS)
    assert any(expected)
    entities = [[entity._asdict() for entity in found] for found in expected]
    assert server.ask("/extract", {"texts": TEXTS}) == (200, {"entities": entities})
    assert server.ask("/redact", {"texts": TEXTS}) == (200, {"texts": redact(None, TEXTS)})
    assert server.ask("/extract", {"texts": []}) == (200, {"entities": []})
    assert server.ask("/model")[1]["layers"][0]["labels"] == ["LOC", "ORG", "PER"]


@pytest.mark.parametrize("body", [{"texts": TEXTS}, {"texts": [1]}, b"\xff"])
def test_every_route_keeps_to_the_description(server, body):
    description = server.ask("/openapi.json")[1]
    assert description["paths"].keys() == {"/extract", "/redact", "/classify", "/health", "/model"}
    for path, methods in description["paths"].items():
        ((method, route),) = methods.items()
        status, answer = server.ask(path, body if method == "post" else None)
        schema = route["responses"][str(status)]["content"]["application/json"]["schema"]
        jsonschema.validate(answer, schema | {"components": description["components"]})


@pytest.mark.parametrize("path", ["/extract", "/redact"])
@pytest.mark.parametrize(
    ("body", "place"),
    [
        ({"texts": ["Vennick", None]}, "text 1"),
        (b'{"texts": ["Vennick", "Vennick \\ud800"]}', "text 1"),
        ({"texts": "Vennick"}, "'texts'"),
        ({"texts": ["Vennick"], "labels": []}, "'labels'"),
        ({"texts": [""] * 10_001}, "at most 10000"),
        (["Vennick"], "the body"),
        (b'{"texts": ["Vennick"', "the body"),
    ],
)
def test_a_bad_body_is_named_and_not_logged(server, path, body, place):
    status, answer = server.ask(f"{path}?text=Vennick", body)
    assert status == 422
    assert place in answer["detail"]
    assert "Vennick" not in answer["detail"] + server.log.read_text()


def test_a_text_that_the_model_refuses_is_named(server):
    status, answer = server.ask("/extract", {"texts": ["Fine.", "a" * 100_001]})
    assert status == 422
    assert re.search(r"(text|document) 1\b", answer["detail"])


def test_the_token_guards_all_but_the_health_check(server):
    assert server.ask("/health", token="")[0] == 200
    assert server.ask("/model", token="wrong")[0] == 401
    assert server.ask("/redact", {"texts": []}, token="")[0] == 401


def test_a_large_body_is_refused_before_it_is_sent(server):
    connection = server.connect()
    headers = {"Content-Length": "300001", "Authorization": f"Bearer {TOKEN}"}
    connection.request("POST", "/extract", headers=headers)
    assert connection.getresponse().status == 413


def test_a_large_body_in_chunks_is_refused(server):
    connection = server.connect()
    headers = {"Transfer-Encoding": "chunked", "Authorization": f"Bearer {TOKEN}"}
    connection.request("POST", "/extract", headers=headers)
    connection.send(b"%x\r\n%s" % (300_001, b" " * 300_001))
    assert connection.getresponse().status == 413


@pytest.mark.parametrize("workers", [1, pytest.param(2, marks=pytest.mark.slow)])
def test_it_finishes_a_request_after_sigterm(tmp_path, workers):
    with serving(tmp_path, "--pattern", "BOAT=grey heron", "--workers", workers) as server:
        body = json.dumps({"texts": ["Maria Lopez saw the grey heron."]}).encode()
        headers = {"Content-Type": "application/json", "Authorization": f"Bearer {TOKEN}"}
        headers |= {"Content-Length": str(len(body)), "Expect": "100-continue"}
        (connection := server.connect()).request("POST", "/redact", headers=headers)
        assert connection.sock.recv(100).startswith(b"HTTP/1.1 100")  # so it has begun
        server.process.send_signal(signal.SIGTERM)
        while "Waiting for connections to close" not in server.log.read_text():
            assert server.process.poll() is None
            time.sleep(0.05)
        connection.send(body)
        assert json.load(connection.getresponse()) == {"texts": ["[PER] saw the [BOAT]."]}
        assert server.process.wait(60) == 0


def test_a_classifier(tmp_path):
    model = make_pipeline(CountVectorizer(), MultinomialNB()).fit(["good", "bad"], ["up", "down"])
    save(model, tmp_path / "model.skops")
    with serving(tmp_path, "-m", tmp_path / "model.skops") as server:
        expected = {"labels": ["down"], "probabilities": [pytest.approx(2 / 3)]}
        assert server.ask("/classify", {"texts": ["bad"]}) == (200, expected)
        assert server.ask("/extract", {"texts": ["bad"]})[0] == 400


def test_what_stops_it_from_starting(senna, monkeypatch):
    assert "no model file" in senna("serve", "--port", 0, "-m", "missing.skops", fails=True)
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "--port" in senna("serve", "--port", taken.getsockname()[1], fails=True)
    monkeypatch.setenv("SENNA_TOKEN", "")
    assert "SENNA_TOKEN is empty" in senna("serve", "--port", 0, fails=True)


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("chromium"), reason="chromium is not on the PATH")
def test_the_page_marks_spans_and_keeps_markup_as_text(server):
    from playwright.sync_api import expect, sync_playwright

    text = "😀 <img src=x onerror=alert(1)> <b>Hello</b>. Marie Curie left Warsaw."
    address, requested = f"http://127.0.0.1:{server.port}/", []
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.on("request", lambda request: requested.append(request.url))
        page.goto(address)
        page.fill("#text", text)
        page.click("#extract")
        page.fill("#token", TOKEN)
        page.click("#extract")
        expect(page.locator("#answer")).to_have_text(text)
        assert page.locator("#answer mark").all_text_contents()[-2:] == ["Marie Curie", "Warsaw"]
        assert page.locator("#answer :not(mark)").count() == 0
        page.click("#redact")
        expect(page.locator("#answer")).to_contain_text("<b>Hello</b>. [PER] left [LOC].")
    assert all(url.startswith(address) for url in requested)
