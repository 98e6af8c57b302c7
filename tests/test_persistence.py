import io
import os
import pickle
from pathlib import Path

import joblib
import numpy as np
import pytest
from oracles import run_python
from sklearn.base import clone

from sklearn_senna import SennaTagger
from sklearn_senna._base import FORMAT_VERSION

SAVED = Path(__file__).with_name("saved")


@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
@pytest.mark.parametrize("name", ["window", "sentence", "dilated"])
def test_saved_models_open_whole(name, version):
    tagger, X, tags, probabilities = joblib.load(SAVED / f"{name}-format{version}.joblib")
    for engine in ("numpy", "keras"):
        assert tagger.set_params(engine=engine).predict(X).tolist() == tags
        got = np.vstack(tagger.predict_proba(X))
        np.testing.assert_allclose(got, np.vstack(probabilities), atol=1e-4)
    assert clone(tagger).get_params().keys() == SennaTagger().get_params().keys()


@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
def test_other_saved_estimators_open_whole(version):
    for steps, method, data, answers in joblib.load(
        SAVED / f"others-format{version}.joblib"
    ).values():
        for step in steps:
            data = getattr(step, method)(data)
        assert list(data) == (pytest.approx(answers, abs=1e-3) if "score" in method else answers)


def test_the_state_is_plain_data_even_after_use():
    tagger, X, *_ = joblib.load(SAVED / f"dilated-format{FORMAT_VERSION}.joblib")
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
    assert state["format_version"] == 1
    with pytest.raises(ValueError, match=r"saved in format 2.*up to 1\. Upgrade sklearn_senna"):
        SennaTagger.__new__(SennaTagger).__setstate__({**state, "format_version": 2})


def test_parameters_added_since_saving_get_their_defaults(tagger):
    state = tagger.__getstate__()
    del state["engine"]
    loaded = SennaTagger.__new__(SennaTagger)
    loaded.__setstate__(state)
    assert loaded.get_params() == tagger.get_params()


def test_an_unfitted_tagger_pickles():
    assert pickle.loads(pickle.dumps(SennaTagger(window_size=3))).window_size == 3
