"""Every kind of tagger goes through every use, and agrees with its own ``predict_spans``."""

import copy
import functools
import json
from pathlib import Path

import joblib
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib.figure import Figure
from oracles import small_tagger
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from toy_finder import LongWordTagger

from sklearn_senna import (
    EnsembleTagger,
    Entity,
    FunctionTagger,
    GreedyTagger,
    HubTagger,
    RuleTagger,
    SennaTagger,
    SpanTagger,
    Tokenizer,
    distill,
    evaluate,
    extract,
    load,
    make_tagger,
    redact,
)
from sklearn_senna._finding import Spans, TextBatch
from sklearn_senna.datasets import load_sample
from sklearn_senna.distillation import _distill
from sklearn_senna.inspection import (
    SpanPrecisionRecallDisplay,
    error_report,
    rank_by_uncertainty,
)
from sklearn_senna.tags import Span, tags_to_spans

SAVED = Path(__file__).with_name("saved")


def second_words(texts):
    """Find the second word of each text."""
    pairs = (text.split(" ")[:2] for text in texts)
    return [[(len(a) + 1, len(a) + 1 + len(b), "SECOND", 0.8)] for a, b in pairs]


def lower_case(X):
    return [[word.lower() for word in sentence] for sentence in X]


class Outsider:
    """No estimator, and with nothing but this method."""

    def predict_spans(self, X):
        return [[(Span(0, 1, "FIRST"), 0.7)] if sentence else [] for sentence in X]


class Subclass(SennaTagger):
    def predict_spans(self, X):
        return super().predict_spans(X)


def as_subclass(tagger):
    tagger = copy.copy(tagger)
    tagger.__class__ = Subclass
    return tagger


def fitted(estimator, as_spans=False):
    """Give a maker of a small tagger, which is fitted once."""

    @functools.cache
    def make(tagger):
        X, y = (part[:40] for part in load_sample())
        return estimator.fit(X, list(map(tags_to_spans, y)) if as_spans else y)

    return make


SMALL = {"max_iter": 20, "learning_rate_init": 0.03, "word_features": ("case",), "random_state": 0}
nested = fitted(
    SpanTagger(hidden_layer_sizes=48, max_iter=40, dropout=0, random_state=0), as_spans=True
)
KINDS = {
    "window": lambda tagger: tagger,
    "subclass": as_subclass,
    "frozen": FrozenEstimator,
    "greedy": fitted(GreedyTagger(hidden_layer_sizes=16, **SMALL)),
    "ensemble": lambda tagger: EnsembleTagger(
        [(name, FrozenEstimator(tagger)) for name in "ab"]
    ).fit(*load_sample()),
    "documents": lambda tagger: load(SAVED / "format2/documents.skops"),
    "spans": nested,
    "features": lambda tagger: load(SAVED / "format2/pipeline.skops"),
    "hub": lambda tagger: HubTagger(SAVED / "format2/classifier"),
    "function": lambda tagger: FunctionTagger(second_words),
    "toy": lambda tagger: LongWordTagger(),
    "outsider": lambda tagger: Outsider(),
    "rules": lambda tagger: RuleTagger(terms={"WORD": ["the", "in"]}),
    "rules around a network": lambda tagger: RuleTagger(terms={"WORD": ["the"]}, tagger=tagger),
    "rules around spans": lambda tagger: RuleTagger(terms={"WORD": ["the"]}, tagger=nested(tagger)),
    "rules around rules": lambda tagger: RuleTagger(
        terms={"WORD": ["the"]}, tagger=RuleTagger(patterns={"IN": r"\bin\b"}, tagger=tagger)
    ),
    "rules around a function": lambda tagger: RuleTagger(
        terms={"WORD": ["the"]}, tagger=FunctionTagger(second_words)
    ),
    "a step before rules": lambda tagger: make_tagger(
        FunctionTransformer(lower_case), RuleTagger(terms={"WORD": ["the"]})
    ),
}


@pytest.fixture(scope="module")
def sentences(sample):
    """Those that the tokenizer gives back as they are."""
    return [words for words in sample[0][:40] if Tokenizer().sentences(" ".join(words)) == [words]]


@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_of_tagger_serves_every_use(kind, tagger, sentences, senna, monkeypatch):
    model, texts = KINDS[kind](tagger), list(map(" ".join, sentences))
    answers = model.predict_spans(sentences)
    spans = [[span for span, _ in pairs] for pairs in answers]
    assert any(spans)

    def in_characters(words, span):
        start = len(" ".join([*words[: span.start], ""]))
        return start, len(" ".join(words[: span.end])), span.label

    expected = [
        [in_characters(w, span) for span in s] for w, s in zip(sentences, spans, strict=True)
    ]
    found = extract(model, texts)
    assert [[entity[:3] for entity in entities] for entities in found] == expected
    probabilities = [probability for pairs in answers for _, probability in pairs]
    assert [e.probability for es in found for e in es] == pytest.approx(probabilities, abs=1e-4)
    assert evaluate(model, texts, expected)["micro avg"]["f1-score"] == 1

    hidden = redact(model, texts, replacement=lambda entity: "#" * len(entity.text))
    for text, entities in zip(hidden, found, strict=True):
        assert not any(c.isalnum() for e in entities for c in text[e.start : e.end])

    taught = []
    monkeypatch.setattr(_distill, "fit_student", lambda _, examples, *rest: taught.extend(examples))
    monkeypatch.setattr(_distill, "_agreement", lambda *_: None)
    distill(model, texts, student=SpanTagger())
    assert len(taught) > len(texts) / 2
    assert all(list(answer) == spans[sentences.index(words)] for words, answer in taught)

    assert not error_report(model, sentences, spans).errors
    by_texts, by_tokens = rank_by_uncertainty(model, texts), rank_by_uncertainty(model, sentences)
    assert by_texts[0] == by_tokens[0]
    curves = (
        SpanPrecisionRecallDisplay.from_estimator(model, *data, ax=Figure().subplots())
        for data in [(texts, expected), (sentences, spans)]
    )
    assert len({curve.recall.max() for curve in curves}) == 1

    joblib.dump(model, "model.joblib")
    lines = senna("tag", "-m", "model.joblib", "--pickle", "-f", "jsonl", stdin="\n".join(texts))
    records = list(map(json.loads, lines.splitlines()))
    assert [
        [(e["start"], e["end"], e["label"]) for e in r["entities"]] for r in records
    ] == expected


@pytest.mark.parametrize("first", [FunctionTransformer(lower_case), Tokenizer(lowercase=True)])
def test_rules_see_the_words_that_a_pipeline_gives_them(first):
    model = make_pipeline(first, RuleTagger(terms={"LOC": ["oslo"]}, patterns={"N": r"\d+"}))
    (entities,) = extract(model, ["İİ went to  Oslo in XK42b."])  # "İ" grows in lower case
    assert [entity[:4] for entity in entities] == [(12, 16, "LOC", "Oslo"), (22, 24, "N", "42")]


def test_a_step_that_cannot_be_applied_is_refused(tagger):
    dropping = FunctionTransformer(lambda X: [sentence[1:] for sentence in X])
    with pytest.raises(ValueError, match="FunctionTransformer adds or drops tokens"):
        extract(make_pipeline(dropping, tagger), ["Orla left."])
    with pytest.raises(ValueError, match="changes texts before the Tokenizer"):
        extract(make_pipeline(FunctionTransformer(), Tokenizer(), tagger), ["Orla left."])


def test_a_subclass_has_its_parents_thresholds(tagger):
    options = {"threshold": 0.001, "overlap": "keep"}
    texts = ["Quillan Tressick saw Marlowe"]
    expected = extract(tagger, texts, **options)
    assert len(expected[0]) > len(extract(tagger, texts)[0])
    assert extract(as_subclass(tagger), texts, **options) == expected


def test_an_outsiders_bad_answer_is_named():
    class Broken:
        def predict_spans(self, X):
            return [[((0, 9, "A"), 1.0)] for _ in X]

    with pytest.raises(ValueError, match=r"document 0 .*predict_spans gave.*does not fit 2 tokens"):
        extract(Broken(), ["a b"])


def test_tokens_with_no_text_keep_their_spans():
    X, y = [[{"pos": "N"}, {"pos": "V"}]] * 20, [["B-A", "O"]] * 20
    tagger = small_tagger().fit(X, y)
    assert error_report(tagger, X, y).counts["correct"] == {"seen": 0, "unseen": 20}
    assert tags_to_spans(tagger.predict(X)[0]) == [(0, 1, "A")]


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.text("ab. \nQ", max_size=14), max_size=3), st.data())
def test_characters_become_the_tokens_that_they_touch(texts, data):
    by_text = []
    for text in texts:
        edges = st.lists(st.integers(0, len(text)), min_size=2, max_size=2).map(sorted)
        extents = data.draw(st.lists(edges, max_size=3))
        by_text.append([Entity(start, end, "A", "", 1) for start, end in extents if start < end])
    expected, n_before = [], 0
    for sentences, entities in zip(
        Tokenizer().sentences(texts, offsets=True), by_text, strict=True
    ):
        for extents in sentences:
            for start, end, *_ in entities:
                touched = n_before + np.flatnonzero([a < end and start < b for a, b in extents])
                expected += [(touched[0], touched[-1] + 1, "A")] if len(touched) else []
            n_before += len(extents)
    spans = TextBatch(texts, Tokenizer()).in_tokens(Spans.of(by_text))
    assert sorted(spans.as_tuples()) == sorted(expected)


@pytest.mark.parametrize(
    ("spans", "message"),
    [
        ([], "one list for each text"),
        ([(0, 4, "A")], "text 0 of spans: 0 is no span"),
        ([[(0, 40, "A")]], "text 0 of spans: .* does not fit 9 characters"),
    ],
)
def test_evaluate_names_a_bad_span(spans, message):
    with pytest.raises(ValueError, match=message):
        evaluate(FunctionTagger(second_words), ["Orla left"], spans)


def test_evaluate_counts_exact_characters_without_outer_spaces():
    texts, spans = ["Orla left", "Orla left"], [[(4, 9, "SECOND")], [(6, 9, "SECOND")]]
    report = evaluate(FunctionTagger(second_words), texts, spans)["SECOND"]
    assert report == {"precision": 0.5, "recall": 0.5, "f1-score": 0.5, "support": 2}
