import copy
import signal
import subprocess
import sys

import numpy as np
import pytest

from sklearn_senna import RankingLanguageModel, SennaTagger, presets
from sklearn_senna._encoding import text
from sklearn_senna._networks.language import RankingNetwork
from sklearn_senna._training.in_keras.losses import KerasLosses
from sklearn_senna._training.in_keras.models import build_model
from sklearn_senna.io import TextCorpus

# isort: split
import keras
import tensorflow as tf

NAMES, PLACES = ([f"{kind}{letter}" for letter in "abcdefgh"] for kind in ("na", "pl"))
TEXT = [
    sentence
    for name in NAMES
    for place in PLACES
    for sentence in (["then", name, "sang"], ["far", "from", place], [name, "left", place])
] * 3
SMALL = {"embedding_size": 8, "hidden_layer_sizes": 16, "n_corrupt": 4, "max_iter": 8}


@pytest.fixture(scope="module")
def model():
    return RankingLanguageModel(**SMALL, random_state=0).fit(TEXT)


def test_words_of_a_kind_become_neighbours_and_help_a_tagger(model):
    vectors = model.word_vectors_
    for kind in (NAMES, PLACES):
        assert {word for word, _ in vectors.most_similar(kind[0], 7)} == set(kind[1:])
    tagger = SennaTagger(word_vectors=vectors, word_features=None, dropout=0, random_state=0)
    tagger.fit([[word] for word in NAMES[:5] + PLACES[:5]], [["PER"]] * 5 + [["LOC"]] * 5)
    assert tagger.predict([[NAMES[7].upper()], [PLACES[7]]]).tolist() == [["PER"], ["LOC"]]


def test_scores_and_engines(model):
    X = [["far", "from", "pla"], ["from", "pla", "far"], []]
    fluent, jumbled, empty = model.score_samples(X)
    assert fluent > max(jumbled, 1)
    assert empty == 0
    assert model.score(TEXT) > 0.8 > model.score(X[1:2])
    in_keras = copy.copy(model).set_params(engine="keras")
    np.testing.assert_allclose(in_keras.score_samples(X), [fluent, jumbled, 0], atol=1e-4)
    assert model.to_keras()(model.encode(X)).shape == (1, 6, 33)


@pytest.mark.parametrize(
    ("activation", "criterion"), [("relu", "ranking"), ("hardtanh", "ranking"), ("tanh", "entropy")]
)
def test_loss_and_gradient_equal_the_plain_definition(activation, criterion):
    rng = np.random.default_rng(0)
    described = RankingNetwork(6, 4, [7], activation, 5, criterion, n_corrupt=3)
    network = build_model("ranking", described.forward)
    network.set_weights([rng.normal(0, 0.4, weight.shape) for weight in network.get_weights()])
    inputs = {"windows": rng.integers(6, size=(2, 3, 5)), "corrupt": rng.integers(6, size=(2, 3))}
    inputs = {name: tf.constant(ids, tf.int32) for name, ids in inputs.items()}
    with tf.GradientTape(persistent=True) as tape:
        fast = described.loss(KerasLosses(network))({**inputs, "weights": tf.ones((2, 3))})
        scores, plain = network(inputs), 0
        for group, row in np.ndindex(2, 3):
            true, false = scores[group, row, 0], scores[group, row, 1:]
            false = false[inputs["corrupt"][group] != inputs["windows"][group, row, -1]]
            if criterion == "ranking":
                plain += tf.reduce_sum(tf.maximum(0, 1 - true + false)) / 3
            else:
                plain += tf.math.log(tf.exp(true) + tf.reduce_sum(tf.exp(false))) - true
    assert float(fast) == pytest.approx(float(plain), abs=1e-4)
    gradients = (tape.gradient(loss, network.trainable_weights) for loss in (fast, plain))
    for got, expected in zip(*gradients, strict=True):
        np.testing.assert_allclose(*map(tf.convert_to_tensor, (got, expected)), atol=1e-4)


def test_the_papers_setting_learns():
    plain = RankingLanguageModel(**presets.COLLOBERT_LANGUAGE_MODEL, max_iter=10, random_state=0)
    assert plain.fit(TEXT).score(TEXT) > 0.7


@pytest.mark.slow
def test_a_killed_run_resumes_to_the_model_of_an_unbroken_one(model, tmp_path):
    corpus, path = tmp_path / "text.txt", tmp_path / "run.checkpoint"
    corpus.write_text("\n".join(map(" ".join, TEXT)))
    params = {**SMALL, "checkpoint_path": str(path), "checkpoint_interval": 0}
    code = (
        "import os, sklearn_senna as senna, sklearn_senna.layers, keras\n"
        "def kill(batch, logs):\n"
        "    if callback.model.optimizer.iterations == 40: os.kill(os.getpid(), 9)\n"
        "callback = keras.callbacks.LambdaCallback(on_train_batch_end=kill)\n"
        f"model = senna.RankingLanguageModel(random_state=0, **{params})\n"
        f"model.fit(senna.io.TextCorpus({str(corpus)!r}), keras_callbacks=[callback])"
    )
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == -signal.SIGKILL

    saved = path.read_bytes()
    with pytest.raises(ValueError, match="another run: its window_size is 5, not 3"):
        RankingLanguageModel(**params, window_size=3).fit(TEXT)
    with pytest.raises(ValueError, match="another run: its text is"):
        RankingLanguageModel(**params).fit(TEXT[::-1])
    assert path.read_bytes() == saved

    # With no seed of its own, only the checkpoint can lead it to the same weights.
    resumed = RankingLanguageModel(**params).set_params(checkpoint_interval=60)
    pause = keras.callbacks.LambdaCallback(
        on_train_batch_end=lambda batch, logs: setattr(pause.model, "stop_training", True)
    )
    assert resumed.fit(TEXT, keras_callbacks=[pause]).n_iter_ < model.n_iter_
    for _ in range(2):
        resumed.fit(TextCorpus(corpus))
        assert resumed.loss_curve_ == pytest.approx(model.loss_curve_, abs=1e-5)
        np.testing.assert_allclose(
            resumed.word_vectors_.vectors, model.word_vectors_.vectors, atol=1e-4
        )

    path.write_bytes(saved[:1000])
    with pytest.raises(ValueError, match="no whole checkpoint"):
        resumed.fit(TEXT)


def test_counting_forgets_rare_words_and_keeps_the_frequent(monkeypatch):
    monkeypatch.setattr(text, "_MOST_TYPES", 1000)
    X = [["often", f"once{number}", "Often", "mostly"] for number in range(30_000)]
    lexicon, n_sentences = text.Lexicon.learn(X, 2, "word", lowercase=True)
    assert (lexicon.words[2:].tolist(), n_sentences) == (["often", "mostly"], 30_000)


def test_windows_stop_at_their_sentence():
    ids = np.array([5, 6, text.END, 7, text.END])
    around = text.windows(ids, text.sentence_numbers(ids), np.array([0, 1, 3]), np.arange(-2, 3))
    assert around.tolist() == [[1, 1, 5, 6, 1], [1, 5, 6, 1, 1], [1, 1, 7, 1, 1]]
