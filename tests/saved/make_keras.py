"""Save a Keras model around each public layer, and a half-done checkpoint, with their answers.

Run it once for a release that changes either format, naming a new folder. Files of a release are
never made again: they show that old files still open.
"""

import sys
from pathlib import Path

import joblib
import numpy as np

from sklearn_senna import RankingLanguageModel, layers
from sklearn_senna.datasets import load_sample

# isort: split
import keras

STEPS_BEFORE_THE_PAUSE = 40


def layer_cases(rng):
    """Give each public layer with the arrays that it is called on."""
    mask = np.array([[True, True, True, False, True], [True, True, False, False, False]])
    ids = rng.integers(7, size=(2, 5), dtype=np.int32)
    vectors = rng.normal(size=(2, 5, 6)).astype(np.float32)
    members = [ids, rng.random((2, 5), np.float32), ids % 5, mask]
    steps = np.array([[1, 0, -1, 0, 0], [0, -1, 0, 0, 0]], np.int32)
    return {
        "BagEmbedding": (layers.BagEmbedding(7, 3), members),
        "ByteDropout": (layers.ByteDropout(0.25, seed=3), [vectors]),
        "CRF": (
            layers.CRF(6, rng.random((6, 6)) < 0.8, allowed_starts=[1, 1, 0, 1, 1, 0]),
            [vectors],
        ),
        "GatedRecurrence": (layers.GatedRecurrence(), [vectors, mask]),
        "LearnedPadding": (layers.LearnedPadding(2), [vectors, mask]),
        "PairScores": (layers.PairScores("tanh"), [vectors, vectors[::-1], vectors[:, :2]]),
        "PredicateContext": (layers.PredicateContext(), [vectors, steps]),
        "ProductConv1D": (layers.ProductConv1D(4, 3, padding="same", dilation_rate=2), [vectors]),
        "RowEmbedding": (layers.RowEmbedding(7, 3), [ids]),
        "SentenceMean": (layers.SentenceMean(), [vectors, mask]),
        "SentencePooling": (layers.SentencePooling(3, 2, 4, "max"), [vectors, mask]),
        "SparseDense": (layers.SparseDense(7, 3), members),
        "TiedEmbedding": (layers.TiedEmbedding(7, 3), [ids]),
    }


def save_layers(folder):
    rng, answers = np.random.default_rng(0), {}
    for name, (layer, arrays) in layer_cases(rng).items():
        inputs = [keras.Input((None, *a.shape[2:]), dtype=a.dtype.name) for a in arrays]
        output = layer(inputs if len(inputs) > 1 else inputs[0])
        if name == "TiedEmbedding":
            output = layer(output, reverse=True)
        layer.set_weights([rng.normal(size=weight.shape) for weight in layer.weights])
        model = keras.Model(inputs, output)
        model.save(folder / f"{name}.keras")
        answers[name] = {"inputs": arrays, "output": model(arrays).numpy()}
        if name == "CRF":
            scores, lengths = arrays[0], [5, 2]
            answers[name]["lengths"] = lengths
            answers[name]["paths"] = layer.decode(scores, lengths).numpy()
            answers[name]["marginals"] = layer.marginals(scores, lengths).numpy()
    return answers


def save_checkpoint(folder):
    """Pause a run within its second epoch. The answers are those of the same run, unbroken."""
    text = load_sample()[0]
    params = {
        "max_words": 60,
        "embedding_size": 4,
        "hidden_layer_sizes": 5,
        "n_corrupt": 4,
        "subsample": None,
        "dropout": 0.2,
        "batch_size": 128,
        "max_iter": 3,
        "random_state": 0,
    }
    X, X_val = text[:300], text[300:]

    def pause(batch, logs):
        callback.model.stop_training = callback.model.optimizer.iterations == STEPS_BEFORE_THE_PAUSE

    callback = keras.callbacks.LambdaCallback(on_train_batch_end=pause)
    paused = RankingLanguageModel(checkpoint_path=folder / "ranking.checkpoint", **params)
    assert paused.fit(X, X_val=X_val, keras_callbacks=[callback]).n_iter_ == 2
    whole = RankingLanguageModel(**params).fit(X, X_val=X_val)
    return {
        "params": params,
        "X": X,
        "X_val": X_val,
        "steps_done": STEPS_BEFORE_THE_PAUSE,
        "weights": whole.weights_,
        "loss_curve": whole.loss_curve_,
        "validation_scores": whole.validation_scores_,
    }


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    folder.mkdir(parents=True)
    joblib.dump(save_layers(folder), folder / "layers.joblib", compress=3)
    joblib.dump(save_checkpoint(folder), folder / "checkpoint.joblib", compress=3)
