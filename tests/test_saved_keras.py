"""Keras files and checkpoints that a release wrote still open, and give its answers."""

import shutil
from pathlib import Path

import joblib
import numpy as np
import pytest

from sklearn_senna import RankingLanguageModel, layers

# isort: split
import keras

FOLDERS = sorted(Path(__file__).with_name("saved").glob("keras*"))
KERAS_FILES = [path for folder in FOLDERS for path in sorted(folder.glob("*.keras"))]


def test_every_public_layer_has_a_file():
    assert {path.stem for path in KERAS_FILES} == set(layers.__all__) - {"CRFLoss"}


@pytest.mark.parametrize("path", KERAS_FILES, ids=lambda path: f"{path.parent.name}-{path.stem}")
def test_a_keras_file_gives_its_answers(path):
    answers = joblib.load(path.with_name("layers.joblib"))[path.stem]
    model = keras.saving.load_model(path)
    layer = model.layers[-1]
    assert type(layer) is getattr(layers, path.stem)
    np.testing.assert_allclose(model(answers["inputs"]), answers["output"], atol=1e-5)
    if path.stem == "CRF":
        scores, lengths = answers["output"], answers["lengths"]
        np.testing.assert_array_equal(layer.decode(scores, lengths), answers["paths"])
        marginals = layer.marginals(scores, lengths)
        np.testing.assert_allclose(marginals, answers["marginals"], atol=1e-5)


@pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: folder.name)
def test_a_checkpoint_resumes_to_the_model_of_an_unbroken_run(folder, tmp_path):
    run = joblib.load(folder / "checkpoint.joblib")
    path = shutil.copy(folder / "ranking.checkpoint", tmp_path)
    steps = []

    def count(batch, logs):
        steps.append(int(counter.model.optimizer.iterations))

    counter = keras.callbacks.LambdaCallback(on_train_batch_end=count)
    model = RankingLanguageModel(checkpoint_path=path, **run["params"])
    model.fit(run["X"], X_val=run["X_val"], keras_callbacks=[counter])
    assert steps[0] == run["steps_done"] + 1
    assert model.loss_curve_ == pytest.approx(run["loss_curve"], abs=1e-4)
    assert model.validation_scores_ == pytest.approx(run["validation_scores"], abs=0.002)
    for name, expected in run["weights"].items():
        np.testing.assert_allclose(model.weights_[name], expected, atol=1e-3)
