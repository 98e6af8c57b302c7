import copy

import numpy as np
import pandas as pd
import pytest
import seqeval.metrics
import seqeval.scheme
import sklearn
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from sklearn.base import BaseEstimator
from sklearn.exceptions import UndefinedMetricWarning
from sklearn.model_selection import GridSearchCV, cross_validate
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from sklearn_senna.metrics import (
    span_classification_report,
    span_f1_score,
    span_f1_scorer,
    span_precision_score,
    span_recall_score,
    token_accuracy_score,
    token_accuracy_scorer,
    unscored_labels,
)
from sklearn_senna.tags import convert_tags, predicate_samples

seeded = settings(derandomize=True, max_examples=30, deadline=None, database=None)
ORACLES = {
    span_precision_score: seqeval.metrics.precision_score,
    span_recall_score: seqeval.metrics.recall_score,
    span_f1_score: seqeval.metrics.f1_score,
}
PREFIXES = {None: "BIES", "IOB1": "BI", "IOB2": "BI", "IOBES": "BIES", "BILOU": "BILU"}
TRUE = [["B-PER", "I-PER", "O"], [], ["B-LOC"]]
PREDICTED = [["B-PER", "I-PER", "O"], [], ["B-ORG"]]


@st.composite
def true_and_predicted(draw, scheme=None):
    """Tags in any order, legal or not, with predictions that often agree."""
    tags = st.sampled_from(["O", *(f"{p}-{x}" for p in PREFIXES[scheme] for x in ("X", "Y-Z"))])
    tokens = st.tuples(tags, st.none() | tags)
    sentences = draw(st.lists(st.lists(tokens, min_size=2, max_size=8), min_size=1, max_size=4))
    true = [[tag for tag, _ in sentence] for sentence in sentences]
    predicted = [[other or tag for tag, other in sentence] for sentence in sentences]
    if scheme == "IOB1":  # seqeval keeps parts of spans that break IOB1
        return convert_tags(true, scheme), convert_tags(predicted, scheme)
    return true, predicted


@pytest.mark.parametrize("scheme", PREFIXES)
@seeded
@given(data=st.data(), zero_division=st.sampled_from([0, 1]))
def test_equal_to_seqeval(scheme, data, zero_division):
    y = data.draw(true_and_predicted(scheme))
    ours = {"zero_division": zero_division, "strict": bool(scheme), "scheme": scheme}
    theirs = {"zero_division": zero_division}
    if scheme:
        theirs |= {"mode": "strict", "scheme": getattr(seqeval.scheme, scheme)}
    assume(span_f1_score(*y, average=None, **ours).size)  # else seqeval fails
    for metric, oracle in ORACLES.items():
        for average in ("micro", "macro", "weighted", None):
            expected = oracle(*y, average=average, **theirs)
            assert metric(*y, average=average, **ours) == pytest.approx(expected)
    expected = seqeval.metrics.classification_report(*y, output_dict=True, **theirs)
    report = span_classification_report(*y, output_dict=True, **ours)
    assert report == {name: pytest.approx(row) for name, row in expected.items()}
    expected = seqeval.metrics.classification_report(*y, digits=6, **theirs)
    assert span_classification_report(*y, digits=6, **ours) == expected
    assert token_accuracy_score(*y) == pytest.approx(seqeval.metrics.accuracy_score(*y))


@seeded
@given(true_and_predicted(), st.lists(st.integers(0, 3), min_size=4, max_size=4))
def test_a_weight_is_a_number_of_repeats(y, repeats):
    weights = repeats[: len(y[0])]
    assume(any(weights))
    repeated = [
        [tags for tags, n in zip(side, weights, strict=True) for _ in range(n)] for side in y
    ]
    assert token_accuracy_score(*y, sample_weight=weights) == token_accuracy_score(*repeated)
    options = {"output_dict": True, "zero_division": 0}
    weighted = span_classification_report(*y, sample_weight=weights, **options)
    assert weighted == span_classification_report(*repeated, **options)


@pytest.mark.parametrize(
    "container",
    [
        iter,
        lambda y: tuple(map(tuple, y)),
        lambda y: np.array(y, dtype=object),
        lambda y: pd.Series(y, index=[9, 4, 7]),
        lambda y: [np.array(tags) for tags in y],
    ],
)
def test_containers(container):
    assert span_f1_score(container(TRUE), container(PREDICTED)) == 0.5
    weights = pd.Series([1, 1, 2], index=[9, 4, 7])
    assert token_accuracy_score(container(TRUE), container(PREDICTED), sample_weight=weights) == 0.6


def test_a_span_opened_with_inside_is_wrong_only_when_strict():
    y = [["B-X", "I-X"]], [["I-X", "I-X"]]
    assert (span_f1_score(*y), span_f1_score(*y, strict=True)) == (1, 0)


def test_strict_takes_its_scheme_from_all_sentences():
    assert span_recall_score([["S-X"], ["S-X"]], [["S-X"], ["B-X"]], strict=True) == 0.5


def test_strict_on_iob1_asks_for_the_scheme():
    y = [["I-X", "B-X", "O", "I-X"]]
    with pytest.warns(UserWarning, match="Pass scheme='IOB1'"):
        span_f1_score(y, y, strict=True)


def test_scheme_without_strict_warns():
    with pytest.warns(UserWarning, match="no effect without strict"):
        span_f1_score(TRUE, PREDICTED, scheme="IOB2")


def test_schemes_that_seqeval_lacks():
    assert span_precision_score([["B", "M", "E", "S"]], [["B", "E", "S", "S"]]) == 1 / 3
    assert "_" in span_classification_report([["S"]], [["S"]], output_dict=True)


def test_ignore_labels():
    assert span_f1_score(TRUE, PREDICTED, ignore_labels=["LOC", "ORG"], average="macro") == 1


@pytest.mark.parametrize("average", ["micro", "macro", "weighted"])
def test_no_span_at_all(average):
    with pytest.warns(UndefinedMetricWarning, match="zero_division"):
        assert span_f1_score([["O"]], [["O"]], average=average) == 0
    assert span_f1_score([["O"]], [["O"]], average=average, zero_division=1) == 1


def test_accuracy_of_partly_labelled_and_integer_tags():
    assert token_accuracy_score([[None, {1, 2}, {1, 2}, 7, 7]], [[0, 2, 3, 7, "7"]]) == 0.5
    with pytest.raises(ValueError, match="nothing to score"):
        token_accuracy_score([[None]], [["O"]])


@pytest.mark.parametrize("metric", [token_accuracy_score, *ORACLES, span_classification_report])
@pytest.mark.parametrize(
    ("predicted", "weights", "message"),
    [
        (TRUE[:2], None, "y_true has 3 sentences but y_pred has 2"),
        ([*TRUE[:2], []], None, "sentence 2 has 1 tags in y_true but 0 in y_pred"),
        (["O", "O", "O"], None, "y_pred needs one sequence of tags a sentence"),
        (None, None, "y_pred needs one sequence of tags a sentence"),
        (TRUE, [[1, 1, 1], [], [1]], "sample_weight takes one number a sentence"),
        (TRUE, [1, 1, 1, 1], "sample_weight takes one number a sentence"),
        (TRUE, [1, np.nan, 1], "sample_weight is nan for sentence 1"),
        (TRUE, [1, 1, -1], "sample_weight is -1.0 for sentence 2"),
    ],
)
def test_mismatches_are_explained(metric, predicted, weights, message):
    with pytest.raises(ValueError, match=message):
        metric(TRUE, predicted, sample_weight=weights)


@pytest.mark.parametrize(
    ("y", "options", "message"),
    [
        ([["O"], ["DET", "NOUN", "DET"]], {}, "y_true, sentence 1: tag 0 is 'DET'.*token accuracy"),
        ([["SYM", 7]], {"strict": True}, "tag 0 is 'SYM'"),
        ([["B-X", {"O", "I-X"}]], {"strict": True}, "fully labelled"),
        ([["S-X"]], {"strict": True, "scheme": "IOB2"}, "IOB2 does not have"),
        (TRUE, {"average": "binary"}, "average is 'binary'"),
        (TRUE, {"zero_division": "0"}, "zero_division is '0'"),
        (TRUE, {"ignore_labels": "PER"}, r"pass \['PER'\]"),
    ],
)
def test_span_metrics_explain_bad_input(y, options, message):
    with pytest.raises(ValueError, match=message):
        span_f1_score(y, y, **options)


@pytest.fixture
def tagger():
    # Defined here so that it travels to worker processes by value.
    class CapitalsTagger(BaseEstimator):
        def __init__(self, tag="B-PER"):
            self.tag = tag

        def fit(self, X, y, sample_weight=None):
            self.tag_ = self.tag
            return self

        def predict(self, X):
            return [[self.tag_ if word.istitle() else "O" for word in words] for words in X]

    return CapitalsTagger()


WORDS = [["Orla", "left"], ["Oslo"]] * 2
NAMES = [["B-PER", "O"], ["B-LOC"]] * 2
WEIGHTS = np.array([3, 1] * 2)
SCORERS = {"f1": span_f1_scorer, "accuracy": token_accuracy_scorer}


def test_scorers_cross_validate_a_pipeline(tagger):
    pipeline = make_pipeline(FunctionTransformer(), tagger)
    scores = cross_validate(pipeline, WORDS, NAMES, cv=2, scoring=SCORERS, error_score="raise")
    assert scores["test_f1"].tolist() == [0.5, 0.5]
    assert scores["test_accuracy"].tolist() == [2 / 3, 2 / 3]


@pytest.mark.parametrize(("scoring", "refit"), [(span_f1_scorer, True), (SCORERS, "f1")])
def test_scorers_in_a_weighted_parallel_search(tagger, scoring, refit):
    grid = {"tag": ["B-LOC", "B-PER"]}
    search = GridSearchCV(tagger, grid, cv=2, n_jobs=2, scoring=scoring, refit=refit)
    search.fit(WORDS, NAMES, sample_weight=WEIGHTS)
    assert (search.best_params_, search.best_score_) == ({"tag": "B-PER"}, 0.75)


def test_weights_reach_scorers_through_metadata_routing(tagger):
    with sklearn.config_context(enable_metadata_routing=True):
        scoring = {
            name: copy.deepcopy(scorer).set_score_request(sample_weight=True)
            for name, scorer in SCORERS.items()
        }
        tagger.set_fit_request(sample_weight=False)
        params = {"sample_weight": WEIGHTS}
        scores = cross_validate(tagger, WORDS, NAMES, cv=2, scoring=scoring, params=params)
    assert scores["test_f1"].tolist() == [0.75, 0.75]
    assert scores["test_accuracy"].tolist() == [6 / 7, 6 / 7]


def test_the_scorer_leaves_out_the_predicate_only_where_it_is_given():
    class WrongRole:
        def predict(self, X):
            return [["B-V", "B-ARG0", "B-C-V"]]

    words, y = [["Give", "it", "up"]], [["B-V", "B-ARG1", "B-C-V"]]
    assert span_f1_scorer(WrongRole(), predicate_samples(words, [[0]]), y) == 0
    assert span_f1_scorer(WrongRole(), words, y) == 2 / 3


def test_only_a_column_marks_a_predicate():
    assert unscored_labels(["raw text", ["predicate"], [["predicate"]], []]) == ()
    assert unscored_labels([[{"word": "I"}, {"word": "go", "predicate": True}]]) == ("V", "C-V")
