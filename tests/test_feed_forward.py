import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array, random_array
from scipy.special import expit, softmax
from sklearn.feature_extraction import DictVectorizer
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.utils.estimator_checks import check_estimator

from sklearn_senna import FeedForwardClassifier

X = random_array((60, 30), density=0.1, random_state=0, format="csr")
LABELS = {
    "binary": np.where(X[:, :15].sum(axis=1) > X[:, 15:].sum(axis=1), "left", "right"),
    "three": np.stack([X[:, at : at + 10].sum(axis=1) for at in (0, 10, 20)]).argmax(axis=0),
    "flags": (X[:, :4].toarray() > 0).astype(int),
}


def test_scikit_learns_checks():
    reason = "a weight is not the same as a repeat when samples are drawn in batches"
    check_estimator(
        FeedForwardClassifier(hidden_layer_sizes=16, max_iter=5, learning_rate_init=0.05),
        expected_failed_checks={
            f"check_sample_weight_equivalence_on_{kind}_data": reason
            for kind in ("dense", "sparse")
        },
        on_skip=None,
    )


@pytest.mark.parametrize(
    ("kind", "activation"), [("binary", "tanh"), ("three", "relu"), ("flags", "logistic")]
)
def test_both_engines_compute_the_plain_definition(kind, activation):
    model = FeedForwardClassifier(
        activation=activation, dropout=0, learning_rate_init=0.05, max_iter=30, random_state=0
    )
    assert model.fit(X, LABELS[kind]).score(X, LABELS[kind]) > 0.9
    w, squash = model.weights_, {"tanh": np.tanh, "relu": lambda v: v.clip(0), "logistic": expit}
    hidden = X.toarray() * model.network_["scale"] @ w["hidden0/kernel"] + w["hidden0/bias"]
    scores = squash[activation](hidden) @ w["scores/kernel"] + w["scores/bias"]
    expected = softmax(scores, axis=1) if kind == "three" else expit(scores)
    expected = np.hstack([1 - expected, expected]) if kind == "binary" else expected
    for engine in ("numpy", "keras"):
        for form in (X, X.toarray()):
            found = model.set_params(engine=engine).predict_proba(form)
            np.testing.assert_allclose(found, expected, atol=1e-4)


def test_a_matrix_that_could_not_be_made_dense():
    n_rows, n_columns = 20_000, 2_000_000  # 160 GB if it were
    columns = np.arange(n_rows) % 2 * (n_columns - 1)
    wide = csr_array((np.ones(n_rows), columns, np.arange(n_rows + 1)), (n_rows, n_columns))
    model = FeedForwardClassifier(hidden_layer_sizes=4, max_iter=1, dropout=0, random_state=0)
    assert model.fit(wide, columns).score(wide, columns) == 1


@pytest.mark.parametrize(
    ("vectorizer", "samples"),
    [
        (CountVectorizer(), ["calm sea", "rough sea"]),
        (DictVectorizer(), [{"sea": "calm"}, {"sea": "rough"}]),
        (OneHotEncoder(), [["calm"], ["rough"]]),
    ],
)
def test_after_a_vectoriser(vectorizer, samples):
    model = make_pipeline(vectorizer, FeedForwardClassifier(max_iter=40, random_state=0))
    assert list(model.fit(samples * 5, ["sail", "stay"] * 5).predict(samples)) == ["sail", "stay"]


@pytest.mark.parametrize(
    ("params", "weights", "share"),
    [({}, None, 0.25), ({"class_weight": "balanced"}, None, 0.5), ({}, [1, 1, 1, 9] * 8, 0.75)],
)
def test_weights_set_the_prior(params, weights, share):
    model = FeedForwardClassifier(dropout=0, max_iter=80, batch_size=32, random_state=0, **params)
    model.fit(np.ones((32, 1)), [0, 0, 0, 1] * 8, weights)
    assert model.predict_proba([[1]])[0, 1] == pytest.approx(share, abs=0.05)


def test_partial_fit_learns_and_a_failed_call_changes_nothing():
    y, model = LABELS["three"], FeedForwardClassifier(learning_rate_init=0.03, random_state=0)
    model.partial_fit(X[y == 0], y[y == 0], classes=[0, 1, 2])
    for _ in range(20):
        model.partial_fit(X, y)
    assert (model.n_iter_, model.score(X, y) > 0.9) == (21, True)
    before = model.predict_proba(X)
    with pytest.raises(ValueError, match="not among the classes"):
        model.partial_fit(X, y + 1)
    with pytest.raises(ValueError, match="only one class"):
        model.fit(X[:, :5], y * 0)
    np.testing.assert_array_equal(model.predict_proba(X), before)


def test_text_is_refused_with_advice():
    with pytest.raises(ValueError, match="Put a TfidfVectorizer"):
        FeedForwardClassifier().fit(["a", "b"], [0, 1])


def test_nullable_labels_keep_their_type():
    y = pd.Series([True, False], dtype="boolean")
    assert FeedForwardClassifier(max_iter=1).fit(np.eye(2), y).classes_.dtype == bool
