import io
import os
import pickle
import sys
from pathlib import Path

import joblib
import numpy as np
import pytest
from oracles import run_python
from saved.answers import assert_alike, saved_answers
from sklearn.base import clone
from sklearn.pipeline import Pipeline

import sklearn_senna
from sklearn_senna import SennaTagger
from sklearn_senna._saving.formats import Versioned

SAVED = Path(__file__).with_name("saved")


SAVED_FILES = sorted(SAVED.glob("format*/*.skops"))


@pytest.mark.parametrize("path", SAVED_FILES, ids=lambda path: f"{path.parent.name}-{path.stem}")
def test_saved_models_open_whole(path, monkeypatch):
    monkeypatch.chdir(path.parent)
    method, X, answers = saved_answers(path)
    for model in (sklearn_senna.load(path, [len]), joblib.load(path.with_suffix(".joblib"))):
        assert_alike(getattr(model, method)(X), answers)
        assert clone(model).get_params().keys() == model.get_params().keys()
    if isinstance(model, SennaTagger):
        tags = model.predict(X).tolist()
        assert model.set_params(engine="keras").predict(X).tolist() == tags
        assert_alike(model.predict_proba(X), answers)


def test_every_estimator_has_a_saved_model_in_its_current_format(monkeypatch):
    saved = set()

    def recording(kind, state):
        saved.add((kind, state["format_version"]))
        return original(kind, state)

    original = Versioned._migrated.__func__
    monkeypatch.setattr(Versioned, "_migrated", classmethod(recording))
    for path in SAVED.glob("format*/*.joblib"):
        joblib.load(path)
    public = (getattr(sklearn_senna, name) for name in sklearn_senna.__all__)
    own = (kind for kind in public if hasattr(kind, "fit") and not issubclass(kind, Pipeline))
    assert {(kind, kind._format_version()) for kind in own} <= saved


@pytest.mark.parametrize(
    "name", ["greedy", "convolutional", "feed_forward", "language_model", "ranking"]
)
def test_keras_models_survive_a_file(name, tmp_path):
    model = joblib.load(SAVED / "format1" / f"{name}.joblib")
    inputs = model.encode(joblib.load(SAVED / "format1" / "answers.joblib")[name][1])
    (network := model.to_keras()).save(tmp_path / "model.keras")
    loaded = sys.modules["keras"].saving.load_model(tmp_path / "model.keras")
    np.testing.assert_array_equal(loaded(inputs), network(inputs))


def test_the_state_is_plain_data_even_after_use():
    tagger = joblib.load(SAVED / "format1" / "dilated.joblib")
    X = joblib.load(SAVED / "format1" / "answers.joblib")["dilated"][1]
    before = pickle.dumps(tagger)
    tagger.set_params(engine="keras").predict(X)
    tagger.set_params(engine="auto").predict(X)
    assert len(pickle.dumps(tagger)) == pytest.approx(len(before), abs=50)
    classes = []

    class Recorder(pickle.Unpickler):
        def find_class(self, module, name):
            classes.append(name if module.startswith("sklearn_senna") else module.split(".")[0])
            return super().find_class(module, name)

    loaded = Recorder(io.BytesIO(pickle.dumps(tagger))).load()
    assert set(classes) == {"SennaTagger", "WordVectors", "numpy"}
    assert loaded.encoder_["pretrained_inputs"][0]["vectors"] is loaded.word_vectors


def test_a_new_process_tags_without_tensorflow_and_leaves_no_file(tagger, sample, tmp_path):
    X = sample[0][:30]
    joblib.dump((tagger, X), tmp_path / "model.joblib")
    code = (
        "import sys, joblib\n"
        "tagger, X = joblib.load('model.joblib', mmap_mode='r')\n"
        "print([tagger.predict(X).tolist() for _ in range(3)])\n"
        "assert not {'tensorflow', 'keras'} & set(sys.modules)"
    )
    finished = run_python(code, cwd=tmp_path, env={**os.environ, "TMPDIR": str(tmp_path)})
    assert finished.stdout.strip() == repr([tagger.predict(X).tolist()] * 3)
    assert os.listdir(tmp_path) == ["model.joblib"]


def test_a_newer_format_is_refused_by_name(tagger):
    state = tagger.__getstate__()
    assert state["format_version"] == 3
    with pytest.raises(ValueError, match=r"saved in format 4.*up to 3\. Upgrade sklearn_senna"):
        SennaTagger.__new__(SennaTagger).__setstate__({**state, "format_version": 4})


def test_parameters_added_since_saving_get_their_defaults(tagger):
    state = tagger.__getstate__()
    del state["engine"]
    loaded = SennaTagger.__new__(SennaTagger)
    loaded.__setstate__(state)
    assert loaded.get_params() == tagger.get_params()


def test_an_unfitted_tagger_pickles():
    assert pickle.loads(pickle.dumps(SennaTagger(window_size=3))).window_size == 3


def test_a_loaded_multi_task_tagger_tags_a_stream(sample):
    model, X = joblib.load(SAVED / "format1" / "multi_task.joblib"), sample[0][:9]
    assert list(model.predict_iter(iter(X))) == model.predict(X).tolist()


def test_migrations_run_in_order_from_the_saved_format_and_for_one_class(tagger, monkeypatch):
    def adding(step):
        return lambda state: state | {"steps": [*state.get("steps", []), step]}

    state = tagger.__getstate__()
    current = state["format_version"]
    migrations = (*SennaTagger._migrations, adding("a"), adding("b"))
    monkeypatch.setattr(SennaTagger, "_migrations", migrations)
    for version, steps in {current: ["a", "b"], current + 1: ["b"]}.items():
        loaded = SennaTagger.__new__(SennaTagger)
        loaded.__setstate__(state | {"format_version": version})
        assert loaded.steps == steps
        assert loaded.__getstate__()["format_version"] == current + 2
    assert sklearn_senna.FeedForwardClassifier().__getstate__()["format_version"] == 1
