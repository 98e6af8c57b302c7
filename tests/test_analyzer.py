"""Several models over raw texts, their writers, and scores on files: in Python and the command."""

import csv
import io
import json
import os
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest

from sklearn_senna import Analyzer, RuleTagger, evaluate, extract, load_pretrained, save
from sklearn_senna.inspection import score_files
from sklearn_senna.io import read_labelled, read_records, write_analyses, write_conll
from sklearn_senna.tags import tags_to_spans

RULES = RuleTagger(terms={"LOC": ["Tarn", "Oban"]})
PATTERN = "--pattern", "LOC=Tarn"


def records(output):
    return list(map(json.loads, output.splitlines()))


def test_roles_are_placed_in_their_own_texts():
    texts = ["", "Hello! She sang and he left.", "No.", "Café!  The captain sold her map."]
    analyses = Analyzer(load_pretrained("en_roles", copy=False)).analyze(texts)
    predicates = [[e.text for roles in a.roles for e in roles if e.label == "V"] for a in analyses]
    assert predicates == [[], ["sang", "left"], [], ["sold"]]
    assert ("ARG1", "her map") in [(role.label, role.text) for role in analyses[-1].roles[0]]
    assert [len(sentence.roles) for sentence in analyses[1].sentences] == [0, 2]


def test_models_share_their_tokens_and_agree_with_extract(tagger, sample):
    texts = [" ".join(words) for words in sample[0][300:320]]
    analyses = Analyzer({"model": tagger, "rules": RULES}).analyze(texts)
    assert [analysis.entities["model"] for analysis in analyses] == extract(tagger, texts)
    sentence = analyses[0].sentences[0]
    assert sentence.tags["model"] == tagger.predict([sentence.words])[0]
    with pytest.raises(ValueError, match="two columns would be called 'start'"):
        Analyzer({"start": tagger})


def test_python_writes_what_the_command_does(senna):
    Path("in.jsonl").write_text('{"id": 1, "text": "To Tarn"}')
    write_analyses("a.jsonl", Analyzer(RULES), read_records("in.jsonl"))
    assert Path("a.jsonl").read_text() == senna("tag", "in.jsonl", *PATTERN)


def test_other_fields_come_out_as_they_went_in(senna):
    Path("a.csv").write_text("a,a,a.1,text\n1,2,3,Tarn\n")
    rows = list(csv.reader(io.StringIO(senna("tag", "a.csv", *PATTERN, "-f", "csv"))))
    assert [row[:4] for row in rows] == [["a", "a", "a.1", "text"], ["1", "2", "3", "Tarn"]]
    for format in ("jsonl", "csv", "doccano", "label_studio"):
        assert "1e400" in senna("tag", *PATTERN, "-f", format, stdin='{"n":1e400,"text":"Tarn"}')


def test_parquet_gains_typed_columns(senna):
    arrow, parquet = pytest.importorskip("pyarrow"), pytest.importorskip("pyarrow.parquet")
    table = arrow.table({"n": arrow.array([1, 2, 3], "int8"), "text": [None, "so", "To Tarn"]})
    parquet.write_table(table, "a.parquet", row_group_size=1)
    senna("tag", "a.parquet", *PATTERN, "-o", "b.parquet")
    written = parquet.read_table("b.parquet")
    assert written.select(["n", "text"]).equals(table)
    assert written.to_pylist() == records(senna("tag", "a.parquet", *PATTERN))
    assert written["entities"][2][0]["text"].as_py() == "Tarn"
    senna("tag", "a.parquet", *PATTERN, "--sample", 2, "-o", "c.parquet")
    assert parquet.read_table("c.parquet").schema == written.schema
    assert "also an input" in senna("tag", "a.parquet", *PATTERN, "-o", "a.parquet", fails=True)


def test_a_sample_is_seeded_and_even(senna):
    Path("a.txt").write_text("\n".join(map(str, range(10))))
    command = "tag", "a.txt", *PATTERN, "--sample", 3, "-f", "doccano", "--seed"
    draws = [[int(task["text"]) for task in records(senna(*command, n))] for n in (0, *range(30))]
    assert draws[0] == draws[1]
    assert all(len(set(draw)) == 3 for draw in draws)
    assert np.abs(np.bincount(np.ravel(draws), minlength=10) - 9).max() < 8


def test_overlapping_spans_are_kept_when_asked(senna):
    options = "tag", "--pattern", "A=Tarn Bay", "--pattern", "B=Bay", "--no-tokens"
    for more, labels in ((), ["A"]), (("--overlap", "keep"), ["A", "B"]):
        (record,) = records(senna(*options, *more, stdin="Tarn Bay"))
        assert [entity["label"] for entity in record["entities"]] == labels


def test_label_studios_configuration_fits_the_tasks(senna):
    options = "tag", "--pattern", 'A<"&=Tarn', "--label-key", "ner"
    view = ElementTree.fromstring(senna(*options, "--label-config"))
    (task,) = json.loads(senna(*options, "-f", "label_studio", stdin="Tarn"))
    (result,) = task["predictions"][0]["result"]
    assert view.find("Labels").attrib == {"name": result["from_name"], "toName": result["to_name"]}
    assert [label.get("value") for label in view.iter("Label")] == result["value"]["labels"]
    assert view.find("Text").get("value")[1:] in task["data"]


def test_a_hub_models_name_is_opened(senna, monkeypatch):
    opened = []
    monkeypatch.setattr(
        "sklearn_senna.cli._models.HubTagger", lambda *name, **_: opened.extend(name) or RULES
    )
    assert "B-LOC" in senna("tag", "-m", "someone/bert-v1.5", stdin="Tarn")
    assert "no model file" in senna("tag", "-m", "models/ner.skops", fails=True)
    assert opened == ["someone/bert-v1.5"]


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a device that is always full")
def test_a_full_disk_is_named(senna, monkeypatch):
    with open("/dev/full", "w") as full, monkeypatch.context() as patch:
        patch.setattr("sys.stdout", full)
        assert "standard output: No space" in senna("tag", *PATTERN, stdin="Tarn", fails=True)


def test_an_export_is_read_scored_and_its_errors_sorted(tmp_path):
    text, spans = (
        "From Tarn Bay to Oban, not Ayr.",
        [(5, 13, "LOC"), (17, 21, "LOC"), (27, 30, "LOC")],
    )
    (path := tmp_path / "a.jsonl").write_text(json.dumps({"id": 4, "text": text, "label": spans}))
    data = read_labelled(path)
    assert (data.texts, data.spans, data.ids, data.kind) == ([text], [spans], [4], "tags")
    report = score_files(RULES, path)
    assert report.labels == evaluate(RULES, data.texts, data.spans)
    assert report.calibration_error == 0.5  # both spans are certain, and one is right
    errors = report.errors.errors
    assert [(e.kind, e.text, e.true) for e in errors] == [
        ("wrong boundary", "Tarn Bay", spans[0]),
        ("missed", "Ayr", spans[2]),
    ]
    assert errors[0].context == "From [Tarn Bay] to Oban , not Ayr ."


def test_the_calibration_error_is_the_mean_gap_of_ten_bins(senna, tagger, sample):
    X, y = sample[0][300:], sample[1][300:]
    write_conll("test.txt", X, y)
    save(tagger, "ner.skops")
    bins = [[] for _ in range(10)]
    for pairs, tags in zip(tagger.predict_spans(X), y, strict=True):
        for span, probability in pairs:
            bins[min(int(10 * probability), 9)].append(probability - (span in tags_to_spans(tags)))
    expected = sum(abs(sum(gaps)) for gaps in bins) / sum(map(len, bins))
    results = json.loads(senna("evaluate", "test.txt", "-m", "ner.skops", "-f", "json"))
    assert results["calibration_error"] == pytest.approx(expected)
