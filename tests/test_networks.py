"""Every network gives the same answers in Keras, in NumPy and in its training form."""

import copy

import numpy as np
import pytest
from oracles import small_tagger

from sklearn_senna import WordVectors
from sklearn_senna._encoding.sentences import Tokens
from sklearn_senna._networks.heads import TagTargets
from sklearn_senna._runtime import blocks, networks
from sklearn_senna._training.batches.sentences import SentenceBatches
from sklearn_senna._training.in_keras.models import build_model, variables_by_path
from sklearn_senna._training.in_keras.operations import Training

# isort: split
import keras

WORDS = [f"w{number}" for number in range(40)]
VECTORS = [WordVectors(WORDS[5:], np.random.default_rng(0).normal(size=(35, d))) for d in (3, 140)]

NETWORKS = {
    "window": ({"word_features": ("shape", "suffixes", "characters")}, ["word"]),
    "window-alone": ({"architecture": "window", "hidden_layer_sizes": 21}, ["word"]),
    "window-deep": ({"activation": "tanh", "hidden_layer_sizes": (9, 7)}, ["word", "columns"]),
    "window-no-word": ({"activation": "hardtanh", "window_size": 1}, ["columns"]),
    "window-vectors": (
        {"word_vectors": VECTORS, "window_size": 7, "fine_tune_vectors": True},
        ["word"],
    ),
    "sentence": ({"architecture": "sentence", "max_distance": 2}, ["word", "predicate"]),
    "sentence-mean": (
        {"architecture": "sentence", "pooling": "mean", "max_distance": 3, "likelihood": "word"},
        ["word"],
    ),
    "recurrent": ({"word_vectors": VECTORS[1], "n_layers": 3}, ["word", "predicate", "columns"]),
    "recurrent-plain": (
        {"architecture": "recurrent", "n_layers": 1, "hidden_layer_sizes": (7, 5)},
        ["word"],
    ),
    "dilated": ({"architecture": "dilated", "dilations": (1, 2, 4, 1)}, ["word", "predicate"]),
    "dilated-plain": (
        {
            "architecture": "dilated",
            "activation": "tanh",
            "dilations": (1, 8),
            "sentence_mean": True,
        },
        ["word"],
    ),
}


def random_corpus(seed, parts, vocabulary):
    rng = np.random.default_rng(seed)
    X, y = [], []
    for length in [1, 2, 30, *rng.integers(1, 12, 10)]:
        tokens = [{} for _ in range(length)]
        predicate = rng.integers(length)
        for position, token in enumerate(tokens):
            if "word" in parts:
                token["word"] = str(rng.choice(vocabulary))
            if "predicate" in parts:
                token["predicate"] = bool(predicate <= position <= predicate + 1)
            if "columns" in parts and rng.random() < 0.8:
                token["class"] = str(rng.choice(vocabulary))
                token["number"], token["wide"] = rng.normal(), rng.normal(size=130)
                token["bag"] = {
                    str(word): rng.random() for word in rng.choice(vocabulary, position)
                }
        X.append(tokens)
        y.append(rng.choice(["B-X", "I-X", "B-Y", "O"], length).tolist())
    return X, y


@pytest.fixture(scope="module", params=NETWORKS)
def case(request):
    params, parts = NETWORKS[request.param]
    tagger = small_tagger(max_iter=3, dropout=0.1, **params)
    tagger.fit(*random_corpus(0, parts, WORDS[:25]))
    return tagger, random_corpus(1, parts, [*WORDS, "W30", "New"])[0]


def test_engines_agree(case):
    tagger, X = case
    X = [[], *X, []]
    in_keras = copy.copy(tagger).set_params(engine="keras")
    for got, expected in zip(tagger.predict_proba(X), in_keras.predict_proba(X), strict=True):
        np.testing.assert_allclose(got, expected, atol=1e-4)
    assert tagger.predict(X).tolist() == in_keras.predict(X).tolist()


def test_alone_as_in_a_batch_and_across_blocks(case, monkeypatch):
    tagger, X = case
    alone = [tagger.predict_proba([sentence])[0] for sentence in X]
    assert [tagger.predict([sentence])[0] for sentence in X] == tagger.predict(X).tolist()
    monkeypatch.setattr(blocks, "BLOCK", 7)
    monkeypatch.setattr(networks, "MOST_FUSED", 0)  # which turns the fused path off
    np.testing.assert_allclose(np.vstack(tagger.predict_proba(X)), np.vstack(alone), atol=1e-4)


def test_packed_training_rows_score_as_single_sentences(case):
    tagger, X = case
    runtime, tokens = tagger._runtime, Tokens(X, "word")
    network = runtime.network
    model = build_model("trained", network.forward, Training(dropout=0.0, seed=0))
    for path, variable in variables_by_path(model, network.weights).items():
        variable.assign(tagger.weights_[path])
    # Each token's index stands in for its tag, to show where it was put.
    (batch,) = SentenceBatches(
        runtime.encoder.encode(tokens),
        TagTargets(np.arange(len(tokens))),
        np.ones(len(X)),
        n_batches=0.5,
        gap=network.reach,
        word_dropout=lambda encoded, rng: encoded,
        rng=np.random.default_rng(0),
    )
    mask = batch.arrays["mask"]
    scores = model({name: batch.arrays[name] for name in model.input}).numpy()[mask]
    places = batch.arrays["targets"][mask]
    expected = runtime.numpy_network(tokens, np.array(tokens.offsets))[places]
    np.testing.assert_allclose(scores, expected, atol=1e-3)


def test_keras_model_survives_a_file_and_decodes_legally(case, tmp_path):
    tagger, X = case
    tagger.to_keras().save(tmp_path / "tagger.keras")
    model = keras.saving.load_model(tmp_path / "tagger.keras")
    assert type(model.get_layer("window")) is keras.layers.Conv1D
    paths = model.get_layer("crf").decode(model(tagger.encode(X)), list(map(len, X))).numpy()
    for path, expected in zip(paths, tagger.predict(X), strict=True):
        tags = [tagger.transition_tags_[tag] for tag in path[: len(expected)]]
        assert [tag.replace("S-", "B-").replace("E-", "I-") for tag in tags] == expected


def test_seventeen_tags_scored_against_the_last_give_the_same_probabilities(monkeypatch):
    X, y = [["a", "b", "c", "d", "e"]] * 4, [["B-A", "B-B", "B-C", "B-D", "O"]] * 4
    tagger = small_tagger(max_iter=3).fit(X, y)
    assert len(tagger.transition_tags_) == 17
    fused = tagger.predict_proba(X)[0]
    monkeypatch.setattr(networks, "MOST_FUSED", 0)
    np.testing.assert_allclose(fused, tagger.predict_proba(X)[0], atol=1e-5)
