"""Pre-label, correct, compare and ship."""

import csv
import io
import json
from pathlib import Path

import numpy as np
import pytest
from oracles import run_python, small_tagger

import sklearn_senna
from sklearn_senna import GazetteerFeature, RuleTagger, describe, extract, make_tagger, save
from sklearn_senna.inspection import error_report, rank_by_uncertainty
from sklearn_senna.io import read_annotations
from sklearn_senna.metrics import span_precision_recall_curve

SAVED = Path(__file__).with_name("saved") / "format1"
POOL = [
    {"id": "a1", "ward": 3, "text": "😀 See (1):  She moved to Tarnmouth.\r\nShe didn't stay."},
    {"id": "a2", "ward": 4, "text": "and so it was"},
]


def as_lines(records):
    return "".join(json.dumps(record) + "\n" for record in records)


def parsed(output):
    return json.loads(output) if output[0] == "[" else list(map(json.loads, output.splitlines()))


@pytest.fixture
def model(tagger, tmp_path):
    save(tagger, tmp_path / "ner.skops", metadata={"by": "Orla"})
    return "ner.skops"


@pytest.mark.parametrize("format", ["doccano", "label_studio", "prodigy"])
def test_a_task_keeps_its_records_text_and_fields_and_has_a_score(senna, model, format):
    tasks = parsed(senna("tag", "-m", model, "-f", format, stdin=as_lines(POOL)))
    for task, record in zip(tasks, POOL, strict=True):
        assert record.items() <= task.get("data", task).items()
        holder = task["predictions"][0] if format == "label_studio" else task.get("meta", task)
        assert 0 < holder["score"] <= 1


@pytest.mark.parametrize("format", ["doccano", "prodigy"])
def test_converting_between_tools_keeps_texts_ids_and_spans(senna, model, tagger, format):
    Path("a.jsonl").write_text(senna("tag", "-m", model, "-f", "doccano", stdin=as_lines(POOL)))
    senna("convert", "a.jsonl", "-f", format, "--empty", "keep", "-o", "b.jsonl")
    converted = parsed(Path("b.jsonl").read_text())
    assert [(one["id"], one["text"]) for one in converted] == [(r["id"], r["text"]) for r in POOL]
    X, y, ids = read_annotations("b.jsonl", empty="keep", return_ids=True)
    assert ids == ["a1", "a1", "a2"]
    assert y == tagger.predict(X).tolist()


def test_least_sure_picks_what_rank_by_uncertainty_does(senna, model, tagger, sample):
    texts = [" ".join(words) for words in sample[0][300:]]
    lines = as_lines({"id": number, "text": text} for number, text in enumerate(texts))
    chosen = parsed(senna("tag", "-m", model, "--least-sure", 5, stdin=lines))
    assert [one["id"] for one in chosen] == rank_by_uncertainty(tagger, texts)[:5].tolist()


def test_a_table_goes_in_and_text_comes_out_as_text(senna):
    Path("in.csv").write_text("id,text\n1,=Tarn+1\n2,nothing\n")
    rows = senna("tag", "in.csv", "--pattern", r"X==\w+", "-f", "csv")
    first, second = csv.DictReader(io.StringIO(rows))
    assert (first["id"], first["span"], first["text"]) == ("1", "'=Tarn", "'=Tarn+1")
    assert (second["id"], second["label"]) == ("2", "")
    (record, _) = parsed(senna("tag", "in.csv", "--pattern", "X=Tarn", "--no-tokens"))
    assert record.keys() == {"id", "text", "entities"}


def test_an_export_is_scored_without_the_help_of_its_spans(senna):
    X, y = [["in", "Tarn", "mouth"], ["in", "Tarnmouth"]], [["O", "B-LOC", "O"], ["O", "O"]]
    save(small_tagger().fit(X * 9, y * 9), "m.skops")
    Path("a.jsonl").write_text(
        as_lines([{"id": "r9", "text": "in Tarnmouth", "label": [[3, 7, "LOC"]]}])
    )
    options = "evaluate", "a.jsonl", "-m", "m.skops"
    assert json.loads(senna(*options, "-f", "json"))["f1"] == 0
    assert json.loads(senna(*options, "-f", "json", "--gold-tokens"))["f1"] == 1
    assert "r9" in senna(*options, "--errors")


def test_two_models_are_compared_with_an_interval(senna):
    save(RuleTagger(terms={"LOC": ["Tarn"]}), "a.skops")
    save(RuleTagger(terms={"LOC": ["Tarn", "Oban"]}), "b.skops")
    record = {"text": "Tarn or Oban", "label": [[0, 4, "LOC"], [8, 12, "LOC"]]}
    Path("a.jsonl").write_text(as_lines([record] * 9))
    last = senna("evaluate", "a.jsonl", "-m", "a.skops", "-m", "b.skops").splitlines()[-1]
    assert last.count("+0.3333") == 3


def test_an_error_names_its_record(tagger):
    X = [["She", "moved", "to", "Tarnmouth", "."]]
    (error,) = error_report(tagger, X, [["O", "O", "O", "B-PER", "O"]], ids=["r7"]).errors
    assert error.id == "r7"
    assert "moved to" in error.context


def test_the_curve_counts_spans_above_each_threshold():
    true = [[(0, 1, "A"), (2, 3, "A")]]
    found = [[((0, 1, "A"), 0.9), ((1, 2, "A"), 0.5), ((2, 3, "A"), 0.2)]]
    precision, recall, thresholds = span_precision_recall_curve(true, found)
    np.testing.assert_allclose(thresholds, [0.2, 0.5, 0.9])
    np.testing.assert_allclose(precision, [2 / 3, 1 / 2, 1, 1])
    np.testing.assert_allclose(recall, [1, 1 / 2, 1 / 2, 0])


def test_a_file_describes_itself_without_tensorflow(senna, model, tagger, sample):
    described = describe(model)
    assert described["metadata"] == {"by": "Orla"}
    assert described["version"] == sklearn_senna.__version__
    assert set(described["labels"]) == {tag[2:] for tag in tagger.classes_ if tag != "O"}
    assert described["training_data"]["tokens"] == sum(map(len, sample[0][:300]))
    code = (
        "import sys; from sklearn_senna.cli import main; main(['info', 'ner.skops'])\n"
        "assert 'tensorflow' not in sys.modules"
    )
    assert "by='Orla'" in run_python(code).stdout


@pytest.mark.parametrize("path", sorted(SAVED.glob("*.skops")), ids=lambda path: path.stem)
def test_an_older_file_gives_what_it_has(path):
    described = describe(path)
    assert hasattr(sklearn_senna, described["estimator"])
    assert (described["version"], described["metadata"]) == (None, {})


def test_make_tagger_keeps_the_taggers_methods(sample):
    X, y = sample[0][:40], sample[1][:40]
    model = make_tagger(GazetteerFeature(["Tarnmouth"]), small_tagger(max_iter=5)).fit(X, y)
    columns = model[0].transform(X)
    assert model.calibrate(X, y)[-1].temperature_ != 1
    assert model.predict_spans(X) == model[-1].predict_spans(columns)
    assert model.predict_nbest(X, 2) == model[-1].predict_nbest(columns, 2)


def test_a_spacy_pipeline_gets_entities_and_keeps_its_model(model, tagger, tmp_path):
    spacy = pytest.importorskip("spacy")
    nlp, text = spacy.blank("en"), POOL[0]["text"]
    nlp.add_pipe("senna", config={"model": str(tmp_path / model)})
    expected = [entity[:3] for entity in extract(tagger, [text])[0]]
    assert expected
    nlp.to_disk(tmp_path / "nlp")
    (tmp_path / model).unlink()
    doc = spacy.load(tmp_path / "nlp")(text)
    assert [(span.start_char, span.end_char, span.label_) for span in doc.ents] == expected

    spacy.tokens.DocBin(docs=[doc]).to_disk(tmp_path / "train.spacy")
    X, y = read_annotations(tmp_path / "train.spacy")
    pairs = [
        pair for words, tags in zip(X, y, strict=True) for pair in zip(words, tags, strict=True)
    ]
    assert ("Tarnmouth", "B-LOC") in pairs


def test_a_task_has_its_text_where_the_tool_looks_for_it(senna):
    Path("in.csv").write_text("ID;Text\n007;Hi Tarn\n")
    options = "--pattern", "LOC=Tarn", "-f", "doccano"
    Path("a.jsonl").write_text(senna("tag", "in.csv", *options))
    assert read_annotations("a.jsonl") == ([["Hi", "Tarn"]], [["O", "B-LOC"]])
    record = as_lines([{"body": "Hi Tarn", "text": "Re: ferry"}])
    assert "'text'" in senna("tag", "--text-key", "body", *options, stdin=record, fails=True)
