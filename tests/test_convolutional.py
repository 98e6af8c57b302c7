import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone

from sklearn_senna import ConvolutionalClassifier, Tokenizer, WordVectors

FILLERS = ["the", "sea", "was", "calm", "not", "today", "and", "wide"]
SMALL = {"n_filters": 8, "embedding_size": 8, "learning_rate_init": 0.03, "random_state": 0}


def corpus(n, seed):
    """Only the order of two words tells the class."""
    rng, texts = np.random.default_rng(seed), []
    for index in range(n):
        words = list(rng.choice(FILLERS, rng.integers(0, 12)))
        words.insert(rng.integers(len(words) + 1), ["red kite", "kite red"][index % 2])
        texts.append(" ".join(words))
    return texts, ["bird", "toy"] * (n // 2)


@pytest.fixture(scope="module")
def model():
    return ConvolutionalClassifier(**SMALL, dropout=0.1, max_iter=8).fit(*corpus(200, 0))


def test_it_learns_word_order_from_texts_or_tokens(model):
    texts, y = corpus(40, 1)
    assert model.score(pd.Series(texts, index=range(40, 0, -1)), y) == 1
    tokens = [text.split() for text in texts]
    np.testing.assert_array_equal(model.predict_proba(tokens), model.predict_proba(texts))


@pytest.mark.parametrize(
    "params",
    [
        {"window_sizes": (1, 2, 5)},
        {"activation": "tanh", "word_vectors": WordVectors(["red", "sea"], np.eye(2))},
        {"pooling": "mean", "window_sizes": 4, "tokenizer": Tokenizer("wordpiece")},
    ],
)
def test_the_same_alone_in_a_batch_and_in_keras(params):
    texts, y = corpus(20, 0)
    fitted = ConvolutionalClassifier(**SMALL, max_iter=2, **params)
    fitted.fit([*texts, ""], [*y, "neither"])
    X = ["", "red", "red kite " * 700, *texts[:3], "unheard of"]
    together = fitted.predict_proba(X)
    np.testing.assert_allclose([fitted.predict_proba([x])[0] for x in X], together, atol=1e-5)
    np.testing.assert_allclose(
        fitted.set_params(engine="keras").predict_proba(X), together, atol=1e-4
    )
    assert fitted.predict([]).shape == (0,)


def test_a_book_is_read_to_its_end(model):
    book = "the sea was calm " * 40_000
    assert list(model.predict([book + "red kite", book + "kite red"])) == ["bird", "toy"]


def test_long_texts_and_several_labels_train():
    X = [["calm"] * 25_000, ["calm"], ["rough"], ["rough", "calm"], []]
    flags = [[1, 0], [1, 0], [0, 1], [1, 1], [0, 0]]
    params = {**SMALL, "window_sizes": 1, "dropout": 0, "max_iter": 40, "word_features": ()}
    fitted = ConvolutionalClassifier(**params).fit(X + X[1:] * 9, flags + flags[1:] * 9)
    assert fitted.predict(X).tolist() == flags


def test_explain_quotes_the_deciding_phrase(model):
    (phrases,) = model.explain(["the sea was calm today and RED  kite was wide and not calm today"])
    assert "RED  kite" in phrases[0][0]
    assert [weight for _, weight in phrases] == sorted((w for _, w in phrases), reverse=True)
    assert model.explain([""]) == [[]]
    with pytest.raises(ValueError, match="not among the classes"):
        model.explain(["a"], label="fish")


def test_early_stopping_keeps_the_best_epoch(model):
    held = corpus(20, 2)
    fitted = clone(model).fit(*corpus(40, 0), X_val=held[0], y_val=held[1])
    assert fitted.score(*held) == max(fitted.validation_scores_)


@pytest.mark.parametrize(
    ("X", "y", "message"),
    [
        ("one text", [0], "not one string"),
        (["a", np.nan], [0, 1], "document 1 of X is nan"),
        (["", " "], [0, 1], "empty vocabulary"),
        (["a", "b"], [0, 0], "only one class"),
        (["a", "b"], pd.Series(["x", None], dtype="string"), "<NA> for sample 1"),
        (["a", "b"], ["x", 1], "all labels text"),
        (["a", "b"], [["x"], ["x", "y"]], "MultiLabelBinarizer"),
        (["a", "b"], [0], "X has 2 samples but y has 1"),
    ],
)
def test_bad_input(X, y, message):
    with pytest.raises(ValueError, match=message):
        ConvolutionalClassifier().fit(X, y)
