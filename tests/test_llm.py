"""LLMTagger against a stand-in server that follows the chat protocol, and its alignment."""

import gc
import json
import re
import shutil
import sqlite3
import threading
import time
import tracemalloc
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from oracles import small_tagger

from sklearn_senna import (
    FunctionTagger,
    LLMTagger,
    RuleTagger,
    describe,
    distill,
    evaluate,
    extract,
    extract_iter,
    load,
    redact,
    save,
)
from sklearn_senna._finding.alignment import Mention, align
from sklearn_senna.distillation import _distill
from sklearn_senna.io import read_conll
from sklearn_senna.tags import tags_to_spans

pytest.importorskip("openai")

KEY = "sk-not-a-real-key"
TEXTS = [f"Take {n} mg of omeprazole at night." for n in range(1, 41)]


def completion(content, finish_reason="stop"):
    message = {"role": "assistant", "content": content}
    return 200, {
        "id": "1",
        "object": "chat.completion",
        "created": 0,
        "model": "m",
        "choices": [{"index": 0, "message": message, "finish_reason": finish_reason}],
        "usage": {"prompt_tokens": 10, "completion_tokens": 3, "total_tokens": 13},
    }


def listing(*pairs):
    return completion(json.dumps({"entities": [{"text": t, "label": k} for t, k in pairs]}))


def refusal(status, message, **headers):
    return status, {"error": {"message": message, "type": "invalid_request_error"}}, headers


def doses(passage, request=None):
    return listing(*((found, "DOSE") for found in re.findall(r"\d+ mg", passage)))


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(request | {"key": self.headers["Authorization"]})
        status, body, *headers = self.server.answer(request["messages"][-1]["content"], request)
        self.send_response(status)
        for pair in {"Content-Type": "application/json", **dict(*headers)}.items():
            self.send_header(*pair)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *arguments):
        pass


@pytest.fixture
def server(monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.answer = [], doses
        server.passages = lambda: [r["messages"][-1]["content"] for r in server.requests]
        monkeypatch.setenv("OPENAI_BASE_URL", f"http://127.0.0.1:{server.server_port}/v1")
        monkeypatch.setenv("OPENAI_API_KEY", KEY)
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def taught(monkeypatch):
    """The sentences that a student would have been fitted on, as texts."""
    texts = []

    def record(student, examples, *_):
        texts[:] = (" ".join(words) for words, _ in examples)

    monkeypatch.setattr(_distill, "fit_student", record)
    monkeypatch.setattr(_distill, "_agreement", lambda *_: None)
    monkeypatch.setattr(_distill, "_HELD_SHARE", 0)
    return texts


def teacher(**options):
    return LLMTagger({"DOSE": "an amount of a medicine", "DRUG": ""}, "m", **options)


def found(tagger, text):
    return [(entity.text, entity.label) for entity in extract(tagger, [text])[0]]


def test_it_is_a_finder_like_any_other(server, tmp_path):
    tagger = teacher()
    assert found(tagger, TEXTS[4]) == [("5 mg", "DOSE")]
    (request,) = server.requests
    assert (request["key"], request["messages"][-1]["content"]) == (f"Bearer {KEY}", TEXTS[4])
    assert "DOSE: an amount of a medicine" in request["messages"][0]["content"]
    assert request["response_format"]["type"] == "json_schema"
    assert "5 mg" not in redact(tagger, TEXTS[4:5])[0]
    assert evaluate(tagger, TEXTS[:1], [[(5, 9, "DOSE")]])["DOSE"]["f1-score"] == 1
    assert tagger.predict([["a", "5", "mg"]])[0] == ["O", "B-DOSE", "I-DOSE"]
    student = distill(tagger, TEXTS, student=small_tagger())
    assert found(student, "Take 77 mg of omeprazole at night.") == [("77 mg", "DOSE")]
    assert tagger.usage_["prompt_tokens"] == 10 * len(server.requests)
    save(tagger, path := tmp_path / "llm.skops")
    assert found(load(path), TEXTS[0]) == [("1 mg", "DOSE")]
    assert KEY not in repr([describe(path), tagger, tagger.__getstate__()])


def test_there_is_no_default_address(monkeypatch):
    monkeypatch.delenv("OPENAI_BASE_URL", raising=False)
    with pytest.raises(ValueError, match="has no default"):
        extract(teacher(), TEXTS)


@pytest.mark.parametrize(
    "answer",
    [
        refusal(401, f"Incorrect API key provided: {KEY}"),
        refusal(404, "The model `some-model` does not exist"),
        refusal(400, "Invalid model: some-model"),
        refusal(307, "Moved", Location="/elsewhere"),
    ],
)
def test_a_wrong_key_or_model_fails_at_the_first_request(server, answer):
    server.answer = lambda *_: answer
    words = answer[1]["error"]["message"].replace(KEY, "[key]")
    with pytest.raises(ConnectionError, match=re.escape(words)) as caught:
        extract(LLMTagger(["DOSE"], "some-model"), TEXTS)
    assert len(server.requests) == 1
    assert caught.value.__context__ is None


def test_a_server_with_no_schemas_and_a_chatty_model(server):
    def answer(passage, request):
        if "response_format" in request:
            return refusal(400, "response_format is not supported")
        listed = doses(passage)[1]["choices"][0]["message"]["content"]
        return completion(f"<think>{{hm}}</think>Here you are:\n```json\n{listed}\n```")

    server.answer = answer
    assert all(extract(teacher(), TEXTS[:5]))
    assert len(server.requests) == 2 + 5


def test_requests_overlap_and_obey_retry_after(server):
    together, times = threading.Barrier(3, timeout=60), []

    def answer(passage, request):
        if passage == TEXTS[0]:
            times.append(time.monotonic())
            return doses(passage) if times[1:] else refusal(429, "Slow", **{"Retry-After": "1"})
        together.wait()
        return doses(passage)

    server.answer = answer
    assert all(extract(teacher(concurrency=3), TEXTS[:4]))
    assert times[1] - times[0] >= 1


@pytest.mark.parametrize(
    "bad",
    [
        completion('{"entities": []}', "length"),
        completion('{"entities": [{"text": "1 m'),
        completion('{"entities": {}}'),
        completion('{"entities": [{"text": 1, "label": "DOSE"}]}'),
        completion(None),
        (200, {"choices": []}),
    ],
)
def test_a_bad_answer_never_becomes_a_text_with_no_entities(server, bad):
    server.answer = lambda passage, _: bad if passage == TEXTS[1] else doses(passage)
    with pytest.raises(ValueError, match=r"text 1, 'Take 2 mg.* has no labels"):
        extract(teacher(), TEXTS[:3])
    assert sorted(server.passages()) == [TEXTS[0], TEXTS[1], TEXTS[1], TEXTS[2]]


def test_no_text_is_paid_for_twice(server, taught, tmp_path):
    def asked(texts, **options):
        server.requests.clear()
        rules = RuleTagger(terms={"DRUG": ["omeprazole"]}, tagger=teacher(**options))
        distill(rules, texts, cache=tmp_path, n_jobs=2)
        return sorted(server.passages())

    with pytest.raises(PermissionError, match="max_requests=7"):
        asked(TEXTS[10:], max_requests=7)
    paid = server.passages()
    assert len(paid) == 7
    bad = TEXTS[30]
    server.answer = lambda passage, _: completion("Sorry.") if passage == bad else doses(passage)
    with pytest.warns(UserWarning, match="1 text left out"):
        assert asked(TEXTS[10:]) == sorted([*set(TEXTS[10:]) - set(paid), bad])
    assert len(taught) == 29
    assert not any("31 mg" in text for text in taught)
    server.answer = doses
    assert teacher(cache=tmp_path).plan(TEXTS * 2)["requests"] == 11
    assert asked(TEXTS) == sorted([*TEXTS[:10], bad])
    assert len(taught) == len(TEXTS)


def test_answers_follow_a_tagger_from_one_cache_to_the_next(server, tmp_path):
    tagger, first, second = teacher(), tmp_path / "first", tmp_path / "second"
    for n_texts, cache in enumerate([None, first, None, second], 1):
        assert all(extract(tagger.set_params(cache=cache), TEXTS[:n_texts]))
    assert server.passages() == TEXTS[:4]
    assert teacher(cache=second).plan(TEXTS[:4])["requests"] == 0
    shutil.rmtree(first)
    (second / "language_model.sqlite").write_text("no database" * 100)
    with pytest.raises(OSError, match="Choose another cache"):
        extract(tagger, TEXTS[:5])
    assert all(extract(tagger.set_params(cache=tmp_path / "third"), TEXTS[:5]))
    assert not first.exists()


def test_cached_answers_are_read_together_and_not_written_again(server, tmp_path, monkeypatch):
    expected = extract(tagger := teacher(cache=tmp_path), TEXTS)
    connect, statements = sqlite3.connect, []

    def traced(*arguments, **options):
        database = connect(*arguments, **options)
        database.set_trace_callback(lambda statement: statements.append(statement.split()[0]))
        return database

    monkeypatch.setattr(sqlite3, "connect", traced)
    assert extract(tagger, TEXTS) == expected
    assert statements == ["CREATE"] + ["SELECT"] * len(TEXTS)


def test_answers_on_disk_do_not_stay_in_memory(server, tmp_path):
    server.answer = lambda *_: completion(" " * 200_000 + '{"entities": []}')
    extract(tagger := teacher(cache=tmp_path), TEXTS[:1])
    tracemalloc.start()
    try:
        assert not any(extract_iter(tagger, TEXTS))
        gc.collect()
        n_bytes = tracemalloc.get_traced_memory()[0]
    finally:
        tracemalloc.stop()
    assert n_bytes < 200_000 * len(TEXTS) / 4


def test_a_text_that_the_server_refuses_stops_no_run(server, taught, tmp_path):
    server.answer = lambda text, _: refusal(400, "content policy") if "bad" in text else doses(text)
    for _ in range(2):
        with pytest.warns(UserWarning, match="1 text left out"):
            distill(teacher(), ["bad \udc80", *TEXTS[:3]], cache=tmp_path)
        assert len(taught) == 3


def test_a_model_that_never_answers_is_soon_given_up(server):
    server.answer = lambda *_: completion("<think>", "length")
    with pytest.raises(ConnectionError, match="8 passages failed; its answer was cut short"):
        distill(teacher(), TEXTS)
    assert len(server.requests) == 16


def test_a_file_cannot_choose_the_address(monkeypatch, tmp_path):
    monkeypatch.delenv("OPENAI_BASE_URL", raising=False)
    save(teacher(base_url="https://llm.invalid/v1"), tmp_path / "llm.skops")
    monkeypatch.setattr("sklearn_senna.tagging._llm_tagger._given_addresses", set())
    tagger = load(tmp_path / "llm.skops")
    with pytest.raises(ValueError, match="which you have not given"):
        tagger._address()
    monkeypatch.setenv("OPENAI_BASE_URL", "https://llm.invalid/v1")
    assert tagger._address() == "https://llm.invalid/v1"


def test_a_long_text_goes_as_passages(server):
    text = " ".join(TEXTS * 4).replace("night", "n" * 7)
    (entities,) = extract(teacher(), [text])
    assert [entity[:2] for entity in entities] == [m.span() for m in re.finditer(r"\d+ mg", text)]
    assert all(len(passage) <= 1500 and passage.strip()[-1] == "." for passage in server.passages())


def test_what_was_not_asked_for_is_dropped_and_counted(server):
    pairs = ("OMEPRAZOLE", "drug"), ("aspirin", "DRUG"), ("night", "TIME"), ("", "DOSE")
    server.answer = lambda *_: listing(*pairs)
    assert found(tagger := teacher(), TEXTS[0]) == [("omeprazole", "DRUG")]
    assert (tagger.usage_["not_in_text"], tagger.usage_["unknown_type"]) == (2, 1)


def test_the_nearest_examples_are_shown(tmp_path):
    texts, spans = ["Rain all day", "Give 9 mg of omeprazole"], [[], [(5, 9, "DOSE"), (0, 4, "X")]]
    tags = [["O"] * 3, ["O", "B-DOSE", "I-DOSE", "O", "O"]]
    for X, y in (texts, spans), ([text.split() for text in texts], tags):
        save(teacher(n_examples=1).fit(X, y), tmp_path / "llm.skops")
        messages = load(tmp_path / "llm.skops").plan(TEXTS)["messages"]
        assert [message["content"] for message in messages[1:]] == [
            texts[1],
            '{"entities": [{"text": "9 mg", "label": "DOSE"}]}',
            TEXTS[0],
        ]


@pytest.mark.parametrize(
    ("marked", "pairs"),
    [
        ("<A Ann> met <A Ann> at the Annual", [("Ann", "A")]),
        ("<A Jordan> left <B Jordan>", [("Jordan", "A"), ("Jordan", "B")]),
        ("<A New York> and <B York>", [("York", "B"), ("New York", "A")]),
        ("the <A US> told us", [("US", "A")]),
        ("<A AT & T> in <B São\nPaulo>", [("at&t", "A"), ("Sa\u0303o Paulo", "B")]),
        ("<A O’Neil>, <B STRASSE>", [("O'Neil", "A"), ("Straße", "B")]),
        ("他在<A 北京大学>和<B 北京>工作", [("北京 大学", "A"), ("北京", "B")]),
        ("<A 5 mg>, not 2.5 mg", [("5 mg", "A")]),
        ("<A 서울>에 산다", [("서울", "A")]),
    ],
)
def test_alignment(marked, pairs):
    text, expected = re.sub(r"<\w |>", "", marked), []
    for number, match in enumerate(re.finditer(r"<(\w) ([^>]+)>", marked)):
        start = match.start() - 4 * number
        expected.append((start, start + len(match[2]), match[1]))
    entities, missing = align(text, [Mention(*pair) for pair in pairs])
    assert ([entity[:3] for entity in entities], missing) == (expected, [])


def test_a_function_may_give_strings_or_dicts():
    answer = [
        ("orla", "PER"),
        {"start": 10, "end": 14, "text": "Oslo", "label": "LOC", "score": 0.5},
    ]
    tagger = FunctionTagger(lambda texts: [[*answer, ("Bergen", "LOC")]])
    with pytest.warns(UserWarning, match="Dropped 1 string .* 'Bergen'"):
        (entities,) = extract(tagger, ["Orla left Oslo"])
    assert entities == [(0, 4, "PER", "Orla", 1), (10, 14, "LOC", "Oslo", 0.5)]


@pytest.mark.parametrize(
    ("path", "space"),
    [
        ("conll2003/dev.txt", " "),
        ("ncbi_disease/dev.tsv", " "),
        ("zh_resume_ner/dev.char.bmes", ""),
    ],
)
def test_true_strings_are_placed_again(data_dir, path, space):
    n_right = n_all = 0
    for words, tags in zip(*read_conll(data_dir / path), strict=True):
        spans = tags_to_spans(tags)
        true = {(len(space.join(words[:end])), label) for _, end, label in spans}
        mentions = [Mention(space.join(words[start:end]), label) for start, end, label in spans]
        placed = {(e.end, e.label) for e in align(space.join(words), mentions)[0]}
        n_right, n_all = n_right + len(true & placed), n_all + len(true) + len(placed)
    assert 2 * n_right / n_all >= 0.99


def test_the_command_plans_stops_and_goes_on(server, senna, tmp_path):
    (tmp_path / "a.txt").write_text("\n".join(TEXTS))
    (tmp_path / "gold.txt").write_text("Swallow O\n9 B-DOSE\ng I-DOSE\n")
    command = "distill", "a.txt", "--llm", "m", "--type", "DOSE=an amount", "--type", "DRUG"
    plan = senna(*command, "--dry-run", "--labelled", "gold.txt")
    assert all(part in plan for part in ("DOSE: an amount", "Swallow 9 g", "requests 40,"))
    assert not server.requests
    command += "-o", "m.skops", "--set", "max_iter=1", "--set", "word_vectors=None"
    assert "requests 15," in senna(*command, "--max-requests", 15, fails=True)
    assert "requests 25," in senna(*command, "--dry-run")
    senna(*command, "--pattern", "DRUG=omeprazole")
    assert sorted(server.passages()) == sorted(TEXTS)
    assert {"B-DOSE", "B-DRUG"} <= set(load("m.skops").classes_)


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("llama-server"), reason="llama.cpp is not on the PATH")
def test_a_real_server_takes_the_schema_the_examples_and_the_key(monkeypatch, tmp_path):
    from llama_server import convert, serving

    convert("HuggingFaceTB/SmolLM2-135M-Instruct", path := tmp_path / "model.gguf", "Q8_0")
    names, texts = ["Orla", "Piet", "Maria"], ["Maria left early.", "Anna left early."]
    with serving(path, "--threads", "1", "--parallel", "2", "--api-key", KEY) as address:
        teacher = LLMTagger({"person": "a person's name"}, "any", base_url=address, cache=tmp_path)
        teacher.fit([f"{n} left early." for n in names], [[(0, len(n), "person")] for n in names])
        monkeypatch.setenv("OPENAI_API_KEY", "wrong")
        with pytest.raises(ConnectionError, match="Invalid API Key"):
            extract(teacher, texts)
        monkeypatch.setenv("OPENAI_API_KEY", KEY)
        found = extract(teacher, texts)
    assert [[entity[2:4] for entity in entities] for entities in found] == [
        [("person", "Maria")],
        [("person", "Anna")],
    ]
    assert teacher.usage_["requests"] == 3
    assert teacher.usage_["prompt_tokens"] > teacher.usage_["completion_tokens"] > 0
    assert extract(teacher, texts) == found  # with the server gone
