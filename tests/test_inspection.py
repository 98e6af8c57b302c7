from html.parser import HTMLParser

import numpy as np
import pytest
from matplotlib.figure import Figure
from oracles import small_tagger
from sklearn.pipeline import make_pipeline

from sklearn_senna import Entity, GazetteerFeature, RuleTagger, Span, Tokenizer, extract
from sklearn_senna.inspection import (
    SpanConfusionDisplay,
    TransitionDisplay,
    compare_by_folds,
    error_report,
    rank_by_uncertainty,
    render_spans,
    suspect_labels,
)
from sklearn_senna.metrics import span_precision_score, span_recall_score
from sklearn_senna.tags import predicate_samples, tags_to_spans

WORDS, TAGS = ["Orla", "Vennick", "left", "Tarn", "today"], ["B-PER", "I-PER", "O", "B-LOC", "O"]


@pytest.fixture(scope="module")
def pipeline():
    model = make_pipeline(GazetteerFeature(["Tarn"]), small_tagger())
    return model.fit([WORDS] * 10, [TAGS] * 10)


def test_each_kind_of_error(pipeline):
    X = [WORDS, [*WORDS[:4], "anew"]]
    y = [["B-PER", "O", "O", "B-ORG", "O"], ["O", "O", "O", "B-LOC", "B-DATE"]]
    report = error_report(pipeline, X, y)
    assert {(e.sentence, e.kind, e.text, e.is_seen) for e in report.errors} == {
        (0, "wrong boundary", "Orla", True),
        (0, "wrong type", "Tarn", True),
        (1, "spurious", "Orla Vennick", True),
        (1, "missed", "anew", False),
    }
    assert report.counts["correct"] == {"seen": 1, "unseen": 0}
    assert "missed                  0       1       1  'anew'" in str(report)


def test_counts_agree_with_the_metrics(tagger, sample):
    X, y = (part[300:] for part in sample)
    counts = {kind: sum(own.values()) for kind, own in error_report(tagger, X, y).counts.items()}
    recall = counts["correct"] / (sum(counts.values()) - counts["spurious"])
    assert recall == pytest.approx(span_recall_score(y, tagger.predict(X)))
    matrix = SpanConfusionDisplay.from_estimator(tagger, X, y, ax=Figure().gca()).confusion_matrix
    assert matrix.trace() / matrix[:-1].sum() == pytest.approx(recall)
    precision = span_precision_score(y, tagger.predict(X))
    assert matrix.trace() / matrix[:, :-1].sum() == pytest.approx(precision)


@pytest.mark.parametrize("written", [list, tags_to_spans])
def test_the_gain_in_roles_is_the_difference_of_the_scores(written):
    X = predicate_samples([["Orla", "left"], ["Tam", "left"]], [[1], [1]])
    y = [written(["B-ARG0", "B-V"])] * 2
    taggers = {
        "one": RuleTagger(terms={"V": ["left"], "ARG0": ["Orla"]}),
        "both": RuleTagger(terms={"V": ["left"], "ARG0": ["Orla", "Tam"]}),
    }
    (*_, before, _), (*_, after, gain) = compare_by_folds(taggers, X, y, cv=2)
    assert gain.difference == pytest.approx(after - before) == pytest.approx(1 / 3)


def test_planted_mistakes_are_the_top_suspects():
    X = [[*WORDS, f"w{number}"] for number in range(40)]
    y = [[*TAGS, "O"] for _ in X]
    y[3][3], y[30][:2], y[12][2] = "B-PER", ["O", "O"], None
    suspects = suspect_labels(small_tagger(), X, y, cv=2)
    assert {suspect[:6] for suspect in suspects} == {
        (3, 3, 4, "Tarn", "PER", "LOC"),
        (30, 0, 2, "Orla Vennick", "O", "PER"),
    }


def test_the_least_sure_sentence_comes_first_and_repeats_last(tagger, sample):
    X = sample[0][300:330]
    order = rank_by_uncertainty(tagger, X)
    assert (np.diff(tagger.score_samples(X)[order]) >= 0).all()
    assert rank_by_uncertainty(tagger, [*X, X[order[0]]])[-1] in (30, order[0])
    assert rank_by_uncertainty(tagger, []).tolist() == []


def test_displays_draw_awkward_labels(pipeline):
    shown = TransitionDisplay.from_estimator(pipeline, ax=Figure().gca())
    drawn = shown.ax_.images[0].get_array()
    np.testing.assert_array_equal(drawn.mask, np.isinf(pipeline[-1].transitions_))
    plain = SpanConfusionDisplay.from_predictions([["$\\x$", "N"]], [["N", "N"]], ax=Figure().gca())
    plain.figure_.draw_without_rendering()
    assert plain.confusion_matrix.tolist() == [[0, 1], [0, 1]]


class Parsed(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.texts = [], []
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.tags.append(tag)

    def handle_data(self, data):
        self.texts.append(data)


def test_users_text_stays_text(tmp_path):
    text, label = "<script>x</script> &amp; <b>", '"><img src=x>'
    html = render_spans([text], [[Entity(0, 8, label, text[:8], 0.5)]])
    assert Parsed(html).tags == ["p", "mark", "bdi"]
    assert Parsed(html).texts == ["<script>", f"{label} 0.50", text[8:]]
    html.save(tmp_path / "page.html")
    assert html in (tmp_path / "page.html").read_text()


def test_every_form_of_spans_renders_alike(pipeline):
    text = " ".join(WORDS)
    assert render_spans([WORDS], [TAGS]) == render_spans(text, [(0, 12, "PER"), (18, 22, "LOC")])
    X = pipeline[0].transform([WORDS])
    by_token = render_spans(X, pipeline[1].predict_spans(X))
    assert by_token == render_spans([text], extract(pipeline, [text]))


def test_a_pipeline_that_opens_with_a_tokenizer(pipeline):
    whole, texts = make_pipeline(Tokenizer(), *pipeline), [" ".join(WORDS), "Who?"]
    assert error_report(whole, texts[:1], [TAGS]).counts["correct"]["seen"] == 2
    assert rank_by_uncertainty(whole, texts).tolist() == [1, 0]


def test_spans_in_the_wrong_form_are_refused():
    for spans in ([[Entity(0, 1, "A", "a", 1.0)] * 3], [(Span(0, 1, "A"), 0.5)]):
        with pytest.raises(ValueError, match=r"text 0: .*(one list|counts tokens)"):
            render_spans("a b", spans)
    assert "mark" not in render_spans([["a", "b"]], [["O", None]])
