import json
import pickle
import re
from html.parser import HTMLParser

import numpy as np
import pytest
from oracles import run_python
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline

from sklearn_senna import (
    EnsembleTagger,
    FunctionTagger,
    GazetteerFeature,
    SennaTagger,
    Span,
    SpanTagger,
    distill,
    extract,
    in_documents,
    load,
    metrics,
    save,
)
from sklearn_senna._encoding.span_labels import SpanLabels
from sklearn_senna._networks.heads import SpanHead
from sklearn_senna._runtime.groups import over_spans
from sklearn_senna.cli import main
from sklearn_senna.exceptions import InputWarning
from sklearn_senna.inspection import error_report, render_spans
from sklearn_senna.io import read_annotations, read_conll, write_conll
from sklearn_senna.tags._span_lists import in_order, stacked_tags

PHRASES = [
    ("Bank of {}", [(0, 3, "ORG"), (2, 3, "LOC")]),
    ("Friends of Bank of {}", [(0, 5, "ORG"), (2, 5, "ORG"), (4, 5, "LOC")]),
    ("team {}", [(1, 2, "LOC"), (1, 2, "ORG")]),
    ("red fox trot", [(0, 2, "ANIMAL"), (1, 3, "DANCE")]),
    ("rain", []),
]
SMALL = {"embedding_size": 16, "hidden_layer_sizes": 48, "random_state": 0}


def corpus(n_sentences, seed):
    rng, X, y = np.random.default_rng(seed), [], []
    for _ in range(n_sentences):
        X.append(words := [])
        y.append(spans := [])
        for at in rng.integers(len(PHRASES), size=2):
            words += rng.choice(["we", "saw", "the"], rng.integers(1, 3)).tolist()
            phrase, own = PHRASES[at]
            spans += [Span(len(words) + a, len(words) + b, label) for a, b, label in own]
            words += phrase.format("".join(rng.choice(list("aeklmn"), 5)).title()).split()
    return X, list(map(in_order, y))


def random_spans(rng, length):
    ends = (
        sorted(rng.choice(length + 1, 2, replace=False).tolist()) for _ in range(rng.integers(5))
    )
    return in_order({Span(start, end, str(rng.choice(["A", "B"]))) for start, end in ends})


@pytest.fixture(scope="module")
def tagger():
    return SpanTagger(max_iter=15, **SMALL).fit(*corpus(400, 0))


def test_spans_nest_cross_and_share_their_bounds(tagger):
    X, y = corpus(300, 1)
    assert tagger.score(X, y) > 0.99
    assert tagger.classes_.tolist() == ["ANIMAL", "DANCE", "LOC", "ORG"]
    predicted = tagger.predict([[], *X]).tolist()
    assert predicted == [[], *([span for span, _ in own] for own in tagger.predict_spans(X))]
    assert list(tagger.predict_iter(iter(X))) == predicted[1:]
    assert len(tagger.predict([])) == 0
    (inside,) = tagger.predict_proba([["the", "Bank", "of", "Kelma"]])
    assert (inside[:, 2:] > 0.5).T.tolist() == [[0, 0, 0, 1], [0, 1, 1, 1]]


def test_engines_threads_and_a_new_process_agree(tagger, tmp_path):
    X = corpus(400, 1)[0]
    expected = [chance for own in tagger.predict_spans(X) for _, chance in own]
    for params in {"engine": "keras"}, {"n_jobs": 2}:
        found = pickle.loads(pickle.dumps(tagger)).set_params(**params).predict_spans(X)
        assert [chance for own in found for _, chance in own] == pytest.approx(expected, abs=1e-4)
    save(tagger, tmp_path / "model")
    code = (
        "import sys, sklearn_senna as senna\n"
        "print([e.text for e in senna.extract(senna.load('model'), ['the Bank of Kelma'])[0]])\n"
        "assert not {'tensorflow', 'keras'} & set(sys.modules)"
    )
    assert run_python(code, cwd=tmp_path).stdout.strip() == "['Bank of Kelma', 'Kelma']"


def test_probabilities_are_those_of_the_model_that_trains(tagger):
    from sklearn_senna._encoding.grid import padded
    from sklearn_senna._networks.heads.spans import span_inputs

    X = corpus(1, 3)[0]
    firsts, lasts = np.triu_indices(len(X[0]))
    inputs = padded(tagger._encoded(X)) | span_inputs(firsts, lasts)
    chances = 1 / (1 + np.exp(-tagger._runtime.keras_engine.model()(inputs).numpy()))
    expected = {
        (firsts[row], lasts[row] + 1, tagger.classes_[label]): chances[row, label]
        for row, label in np.argwhere(chances > tagger.threshold)
        if lasts[row] - firsts[row] < tagger.network_["max_length"]
    }
    assert expected
    assert dict(tagger.predict_spans(X)[0]) == pytest.approx(expected, abs=1e-4)


def test_the_kernel_over_spans_is_its_definition():
    rng = np.random.default_rng(0)
    values = rng.random((9, 6), np.float32)
    firsts, lasts = np.sort(rng.integers(9, size=(2, 80), dtype=np.int32), axis=0)
    for a, b, found in zip(firsts, lasts, over_spans(values, firsts, lasts), strict=True):
        expected = values[a, :2] + values[b, 2:4] + values[a : b + 1, 4:].mean(axis=0)
        np.testing.assert_allclose(found, expected, atol=1e-5)


def test_sampled_spans_stand_for_all_of_a_sentence_and_none_across_two():
    y = [[Span(1, 6, "A")], [Span(0, 1, "B")], []]
    head = SpanHead.restore({"max_length": 6}, SpanLabels.learn(y, ""))
    targets, rng = head.targets(y, np.array([0, 7, 10, 12]), False), np.random.default_rng(0)
    mask = np.array([[1] * 7, [1, 1, 1, 0, 1, 1, 0]], bool)
    weights = np.zeros((14, 14))
    for _ in range(1500):
        batch = targets.in_batch(np.arange(12), mask, rng)
        ends = np.stack([batch["span_firsts"], batch["span_lasts"]])
        weights[*ends] += batch["span_weights"] / 1500
        rows, labels = np.nonzero(batch["targets"])
        assert (ends[:, rows].T.tolist(), labels.tolist()) == ([[1, 5], [7, 7]], [0, 1])
    expected = np.zeros((14, 14))
    for start, stop in (0, 7), (7, 10), (11, 13):
        expected[start:stop, start:stop] = np.tril(np.triu(np.ones((stop - start,) * 2)), 5)
    np.testing.assert_allclose(weights, expected, rtol=0.2)


def test_calibration_matches_how_often_spans_are_right(tagger):
    X, y = corpus(400, 1)
    rng = np.random.default_rng(0)
    y = [[span for span in own if rng.random() < 0.8] for own in y]
    model = pickle.loads(pickle.dumps(tagger)).set_params(threshold=0.5)
    before = model.predict(X).tolist()
    model.calibrate(X, y)
    chances = [chance for own in model.predict_spans(X) for _, chance in own]
    assert np.mean(chances) == pytest.approx(0.8, abs=0.07)
    assert model.predict(X).tolist() == before


@pytest.mark.slow
def test_a_search_over_a_pipeline_with_documents_and_early_stopping():
    X, y = corpus(200, 0)
    last = SpanTagger(context="document", early_stopping=True, max_iter=12, **SMALL)
    search = GridSearchCV(
        make_pipeline(GazetteerFeature(["Bank"]), last),
        {"spantagger__threshold": [0.5]},
        cv=[(np.arange(160), np.arange(160, 200))],
        scoring=metrics.span_f1_scorer,
        refit=False,
        error_score="raise",
    )
    assert search.fit(in_documents(X, np.arange(200) // 4), y).best_score_ > 0.8


def test_long_spans_are_counted_and_flat_labels_give_flat_answers():
    X, y = corpus(100, 0)
    y = [[span for span in own if span.label == "ORG" and span.end - span.start != 3] for own in y]
    n_long = sum(span.end - span.start > 4 for own in y for span in own)
    with pytest.warns(InputWarning, match=rf"{n_long} spans of .* 4 tokens. Set max_length=5"):
        model = SpanTagger(max_length=4, max_iter=1, threshold=0.01, **SMALL).fit(X, y)
    assert any(found := model.predict(X))
    assert not any(
        "|" in tag for x, own in zip(X, found, strict=True) for tag in stacked_tags(own, len(x))
    )


@pytest.mark.parametrize(
    ("spans", "message"),
    [
        ([(1, 3, "A")], r"sentence 1 of y: the span \(1, 3, 'A'\) does not fit 2 tokens"),
        ([(-1, 1, "A")], "sentence 1 of y: .* does not fit"),
        ([(1, 1, "A")], "sentence 1 of y: .* does not fit"),
        ([(0.5, 1, "A")], "sentence 1 of y: .* is no span"),
        ([(0, 1, None)], "sentence 1 of y: the label"),
        ((0, 1, "A"), "sentence 1 of y: .* put a single span in a list"),
        (None, "sentence 1 of y: None is no list"),
        ([], "y has no span"),
    ],
)
def test_bad_spans_are_named(spans, message):
    with pytest.raises(ValueError, match=message):
        SpanTagger().fit([["a"], ["b", "c"]], [[], spans])


def test_what_needs_tags_says_so():
    with pytest.raises(ValueError, match=r"y holds lists of spans.*use SpanTagger"):
        SennaTagger().fit([["a"]], [[(0, 1, "A")]])
    with pytest.raises(ValueError, match="'a' is a SpanTagger"):
        EnsembleTagger([("a", SpanTagger())]).fit([["a"]], [[(0, 1, "A")]])
    with pytest.raises(ValueError, match="no token accuracy"):
        metrics.token_accuracy_score([[(0, 1, "A")]], [[(0, 1, "A")]])


def test_metrics_count_sets_of_spans():
    rng = np.random.default_rng(0)
    true, found = ([random_spans(rng, 3) for _ in range(200)] for _ in range(2))
    right = sum(len(set(a) & set(b)) for a, b in zip(true, found, strict=True))
    f1 = 2 * right / sum(map(len, true + found))
    assert metrics.span_f1_score(true, found) == pytest.approx(f1)
    assert metrics.compare(true, found, true).difference == pytest.approx(1 - f1)
    assert metrics.span_recall_score([[(0, 2, "A"), [1, 2, "B"]]], [["B-A", "I-A"]]) == 0.5
    assert metrics.span_recall_score([[(0, 2, "A")]], [[]]) == 0
    assert metrics.compare([["B-A"]], [[]], [["B-A"]]).difference == 1


def test_errors_among_nested_spans(tagger):
    X = [["the", "Bank", "of", "Kelma"]] * 3
    y = [
        [(1, 4, "ORG"), (3, 4, "PER")],
        [(1, 4, "ORG")],
        [(0, 4, "ORG"), (3, 4, "LOC"), (0, 1, "X")],
    ]
    errors = error_report(tagger, X, y).errors
    assert [(one.sentence, one.kind, one.text) for one in errors] == [
        (0, "wrong type", "Kelma"),
        (1, "spurious", "Kelma"),
        (2, "wrong boundary", "the Bank of Kelma"),
        (2, "missed", "the"),
    ]


class Marks(HTMLParser):
    """Counts the marks that are open over each character of the text."""

    def __init__(self):
        super().__init__()
        self.open, self.depths, self.labels = [], [], []

    def handle_starttag(self, tag, attrs):
        self.open.append(tag)

    def handle_endtag(self, tag):
        assert self.open.pop() == tag

    def handle_data(self, data):
        if self.open[-1] == "bdi":
            self.labels.append((len(self.depths), data))
        else:
            self.depths += [self.open.count("mark")] * len(data)


def test_html_marks_every_span_of_any_that_overlap():
    rng = np.random.default_rng(0)
    for spans in (random_spans(rng, 6) for _ in range(200)):
        (page := Marks()).feed(render_spans("ab<def", list(map(tuple, spans))))
        assert page.depths == [sum(a <= at < b for a, b, _ in spans) for at in range(6)]
        assert sorted(page.labels) == sorted(span[1:] for span in spans)


def test_span_lists_survive_every_file(tmp_path):
    rng = np.random.default_rng(0)
    X, y = [list("abcde")] * 60, [random_spans(rng, 5) for _ in range(60)]
    write_conll(layers := tmp_path / "layers.txt", X, y)
    tag = list(range(1, layers.read_text().splitlines()[0].count("\t") + 1))
    assert read_conll(layers, tag=tag) == (X, y)
    assert read_conll(layers, tag=range(1, 9)) == (X, y)
    with pytest.warns(InputWarning, match="column 3 holds a further layer"):
        read_conll(layers, tag=[1, 2])
    with pytest.warns(InputWarning, match=re.escape(f"join them with tag={tag}")):
        read_conll(layers)
    write_conll(stacked := tmp_path / "stacked.txt", X, [stacked_tags(own, 5) for own in y])
    assert read_conll(stacked, tag=[1]) == (X, y)
    with pytest.warns(InputWarning, match=r"several layers.*tag=\[1\]"):
        read_conll(stacked)
    for format in "jsonl", "doccano", "label_studio":
        options = ["--tag", ",".join(map(str, tag)), "-f", format, "-o", str(tmp_path / "out.json")]
        assert main(["convert", str(layers), *options]) == 0
        if format != "label_studio":  # whose predictions are no labels
            found = read_annotations(tmp_path / "out.json", overlap="keep", empty="drop")[1]
            assert found == list(filter(None, y))


def test_an_export_keeps_spans_that_overlap_and_no_sentence_ends_inside_one():
    text = "Rain. The Bank of St. Tarn. Fell now. So."
    records = [
        {"text": text, "label": [[10, 32, "A"], [18, 26, "B"], [22, 26, "C"], [22, 26, "D"]]}
    ]
    X, y = read_annotations(records, overlap="keep")
    assert [" ".join(X[1][a:b]) for a, b, _ in y[1]] == [
        "Bank of St. Tarn . Fell",
        "St. Tarn",
        *["Tarn"] * 2,
    ]
    assert (len(X), y[0], y[2]) == (3, [], [])
    rows = [{"tokens": ["a", "b"], "tags": ["O", "B-A"]}]
    assert read_annotations(rows, overlap="keep")[1] == [[(1, 2, "A")]]
    with pytest.raises(ValueError, match="overlap='keep' for a SpanTagger"):
        read_annotations(records)
    half = {"text": "Al left", "spans": [{"start": 0, "end": 2, "label": "A"}], "answer": "accept"}
    with pytest.warns(InputWarning, match="only some spans judged"):
        read_annotations([half | {"_view_id": "ner"}], overlap="keep")
    with pytest.raises(ValueError, match="does not go with 'unlabelled'"):
        read_annotations(records, overlap="keep", unmarked="unlabelled")


def banks(texts):
    found = (re.finditer(r"Bank of (\w+)", text) for text in texts)
    return [[s for m in own for s in ((*m.span(), "ORG"), (*m.span(1), "LOC"))] for own in found]


@pytest.mark.slow
def test_students_of_spans(tagger, tmp_path):
    X, unseen = corpus(400, 2)[0], corpus(100, 1)
    student = distill(tagger, X, cache=tmp_path, random_state=0)
    assert isinstance(student, SpanTagger)
    assert student.agreement_ > 0.95
    assert student.score(*unseen) > 0.95
    with pytest.warns(InputWarning, match=r"\d+ spans of the teacher's left out.*SpanTagger"):
        flat = distill(tagger, X, cache=tmp_path, student=SennaTagger(max_iter=8, **SMALL))
    with pytest.warns(InputWarning, match="9 spans of the teacher's left out"):
        distill(FunctionTagger(banks), ["Bank of Tarn"] * 9, student=SennaTagger(max_iter=1))
    assert FunctionTagger(banks).score([["Bank", "of", "X"]], [[(0, 3, "ORG"), (2, 3, "LOC")]]) == 1
    assert flat.predict([["the", "Bank", "of", "Kelma"]])[0] == ["O", "B-ORG", "I-ORG", "I-ORG"]
    student = distill(FunctionTagger(banks), X, student=SpanTagger(max_iter=8, **SMALL))
    assert [one.text for one in extract(student, ["the Bank of Kelma"])[0]] == [
        "Bank of Kelma",
        "Kelma",
    ]


def test_the_command_trains_scores_and_tags_nested_spans(tmp_path, capsys):
    write_conll(path := str(tmp_path / "train.txt"), *corpus(300, 0))
    model, layers = str(tmp_path / "model"), ["--tag", "1,2,3"]
    assert main(["train", path, *layers, "--set", "max_iter=12", "-o", model]) == 0
    assert isinstance(load(model), SpanTagger)
    assert "over others" in capsys.readouterr().err
    assert main(["evaluate", path, *layers, "-m", model, "-f", "json", "--errors"]) == 0
    assert json.loads(capsys.readouterr().out)["f1"] > 0.95
    (tmp_path / "text").write_text("the Bank of Kelma")
    for format, expected in {"conll": "Kelma\tI-ORG|B-LOC", "html": "LOC</bdi></mark><bdi"}.items():
        assert main(["tag", "-m", model, "-f", format, str(tmp_path / "text")]) == 0
        assert expected in capsys.readouterr().out
