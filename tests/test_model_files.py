"""``save`` and ``load``."""

import os
import signal
import subprocess
import sys
import zipfile

import joblib
import numpy as np
import pytest
from oracles import small_tagger
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.feature_selection import SelectKBest
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.pipeline import make_pipeline

import sklearn_senna as senna
from sklearn_senna import load, save
from sklearn_senna.metrics import span_f1_scorer


def initial(word):
    return word[:1]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "model.skops"


def test_a_fitted_search_over_a_pipeline(tagger, sample, path, tmp_path):
    X, y = (part[:30] for part in sample)
    senna.WordVectors(["the", "in"], np.eye(2)).save(tmp_path / "vectors.txt")
    pipeline = make_pipeline(
        senna.TaggerFeature(FrozenEstimator(tagger)),
        senna.VectorizerFeature(TfidfVectorizer(analyzer="char")),
        small_tagger(
            max_iter=3, word_vectors=tmp_path / "vectors.txt", random_state=np.random.RandomState(0)
        ),
    )
    grid = {"sennatagger__window_size": np.array([3])}
    search = GridSearchCV(pipeline, grid, scoring=span_f1_scorer, cv=KFold(2)).fit(X, y)
    save(search, path)
    (tmp_path / "vectors.txt").unlink()
    loaded = load(path)
    assert loaded.best_params_ == search.best_params_
    assert loaded.score(X, y) == search.score(X, y)
    np.testing.assert_array_equal(loaded.predict_proba(X)[0], search.predict_proba(X)[0])


def test_a_function_of_the_users_must_be_trusted_by_name(path):
    save(senna.FunctionFeature(initial), path)
    with pytest.raises(ValueError, match=r"not trusted.*pass trusted=\['test_model_files.initial'"):
        load(path)
    assert load(path, trusted=[initial]).function is initial
    assert load(path, trusted=["test_model_files.initial"]).function is initial


def test_what_a_trusted_module_merely_imports_is_not_trusted(path):
    save(senna.FunctionFeature(os.getcwd), path)
    with zipfile.ZipFile(path) as archive:
        schema = archive.read("schema.json").decode()
    schema = schema.replace('"getcwd"', '"Path"')
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("schema.json", schema.replace('"posix"', '"sklearn_senna._saving.files"'))
    with pytest.raises(ValueError, match="not trusted"):
        load(path)


def test_what_could_not_be_loaded_is_refused_and_the_old_file_stays(path):
    def local(word):
        return word

    path.write_text("old")
    for function in (lambda word: word, local):
        with pytest.raises(ValueError, match="top level of a module"):
            save(senna.FunctionFeature(function), path)
    assert path.read_text() == "old"


@pytest.mark.parametrize("compress", [0, 3, "gzip", "xz"])
def test_a_pickle_is_refused(tagger, path, compress):
    joblib.dump(senna.Tokenizer(), path, compress=compress)
    with pytest.raises(ValueError, match="is a pickle"):
        load(path)


def test_cut_damaged_and_newer_files_are_told_apart(tagger, path, monkeypatch):
    save(tagger, path)
    whole = path.read_bytes()
    for data in (b"", whole[:1000], whole[:-1], whole[:5000] + bytes(50) + whole[5050:]):
        path.write_bytes(data)
        with pytest.raises(ValueError, match="cut short, damaged"):
            load(path)
    with monkeypatch.context() as patch:
        patch.setattr(type(tagger), "_migrations", (dict,) * 98)
        save(tagger, path)
    with pytest.raises(ValueError, match=r"model.skops.*saved in format 99.*Upgrade"):
        load(path)


@pytest.mark.skipif(sys.platform == "win32", reason="needs limits on file size")
@pytest.mark.slow
def test_a_full_disk_and_a_kill_leave_the_old_file_whole(path):
    save(senna.Tokenizer("script"), path)
    code = """
import os, resource, signal, sys, pytest, skops.io
from sklearn_senna import Tokenizer, save
signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
limits = resource.getrlimit(resource.RLIMIT_FSIZE)
resource.setrlimit(resource.RLIMIT_FSIZE, (100, limits[1]))
with pytest.raises(OSError):
    save(Tokenizer(), sys.argv[1])
assert os.listdir(os.path.dirname(sys.argv[1])) == ["model.skops"]
resource.setrlimit(resource.RLIMIT_FSIZE, limits)
os.fsync = lambda file: os.kill(os.getpid(), signal.SIGKILL)
save(Tokenizer(), sys.argv[1])
"""
    finished = subprocess.run([sys.executable, "-Bc", code, path], capture_output=True, check=False)
    assert finished.returncode == -signal.SIGKILL, finished.stderr
    assert load(path).method == "script"


def test_values_that_skops_alone_would_lose(path):
    weights = {True: 5, False: 1}
    steps = (
        senna.FunctionFeature(str.istitle),
        SelectKBest(),
        senna.FeedForwardClassifier(class_weight=weights),
    )
    save(make_pipeline(*steps), path)
    assert (load(path)[0].function, load(path)[2].class_weight) == (str.istitle, weights)
    with pytest.raises(ValueError, match="keys of class_weight would not survive"):
        save(LogisticRegression(class_weight=weights), path)


def test_a_rounded_table_of_vectors_is_stored_once(tmp_path):
    table = np.random.default_rng(0).integers(-8, 8, (50, 7)) / 4
    vectors = senna.WordVectors([f"w{row}" for row in range(50)], table)
    tagger = small_tagger(word_vectors=vectors, max_iter=1).fit(
        [["w1", "w2"]] * 4, [["A", "B"]] * 4
    )
    senna.save(tagger, tmp_path / "model.skops")
    with np.load(tmp_path / "model.skops") as stored:
        arrays = [stored[name] for name in stored if "." not in name]
    assert [array.dtype for array in arrays if array.shape == table.shape] == [np.float16]
    np.testing.assert_array_equal(senna.load(tmp_path / "model.skops").word_vectors.vectors, table)
