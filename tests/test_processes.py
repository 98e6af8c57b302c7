"""Forks, signals and caches."""

import os
import pickle
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from oracles import run_python, small_tagger
from sklearn.model_selection import GridSearchCV

from sklearn_senna import GazetteerFeature, Tokenizer, load, save
from sklearn_senna._training.in_keras import models
from sklearn_senna._training.in_keras.stepper import Stepper
from sklearn_senna.cli import main

FAULTS = Path(__file__).with_name("faults")
X, y = [["Orla", "left"]] * 8, [["B-PER", "O"]] * 8


@pytest.fixture
def ctrl_c_at_the_third_step(monkeypatch):
    step, steps = Stepper.__call__, []

    def interrupting(*arguments):
        steps.append(None)
        if len(steps) == 3:
            raise KeyboardInterrupt
        return step(*arguments)

    monkeypatch.setattr(Stepper, "__call__", interrupting)


def test_ctrl_c_stops_a_search(ctrl_c_at_the_third_step):
    with pytest.raises(KeyboardInterrupt):
        GridSearchCV(small_tagger(), {"dropout": [0, 0.1]}, cv=2).fit(X, y)


def test_ctrl_c_leaves_a_good_model_alone(ctrl_c_at_the_third_step, tmp_path):
    (output := tmp_path / "ner.skops").write_text("good")
    assert main(["train", str(FAULTS / "tag_first.bio"), "-o", str(output)]) == 130
    assert output.read_text() == "good"
    assert load(tmp_path / "ner.partial.skops").tag_scheme_ == "IOB2"


@pytest.mark.skipif(not hasattr(os, "fork"), reason="there is no fork here")
def test_children_forked_while_a_thread_tags_answer(tagger, tmp_path):
    (tmp_path / "tagger").write_bytes(pickle.dumps(tagger))
    code = """
import itertools, os, pickle, signal, threading
tagger = pickle.load(open("tagger", "rb"))
def tag():
    for n in itertools.count():
        tagger.predict_proba([[f"w{n}x{m}" for m in range(300)]])
tagger.predict_proba([["a"]])
threading.Thread(target=tag, daemon=True).start()
for _ in range(10):
    if not (child := os.fork()):
        signal.alarm(20)
        os._exit(len(tagger.predict_proba([["new", "words"]])[0]) - 2)
    assert os.waitpid(child, 0)[1] == 0
os._exit(0)
"""
    run_python(code, cwd=tmp_path)


def test_a_fit_in_a_forked_child_says_to_spawn(monkeypatch):
    monkeypatch.setattr(models, "_first_process", os.getppid)
    with pytest.raises(RuntimeError, match="spawn"):
        small_tagger().fit(X, y)


def test_sigterm_leaves_no_temporary_file(tmp_path):
    code = (
        "import os, signal\n"
        "from sklearn_senna._utils.text_files import replace_file\n"
        "os.fsync = lambda _: signal.raise_signal(signal.SIGTERM)\n"
        "replace_file('model', b'new')"
    )
    finished = subprocess.run([sys.executable, "-c", code], cwd=tmp_path, check=False)
    assert (finished.returncode, os.listdir(tmp_path)) == (-signal.SIGTERM, [])


def test_a_damaged_cache_and_a_full_disk_cost_only_a_compilation(tmp_path, monkeypatch):
    from numba.core import caching, config

    from sklearn_senna._runtime.jit import kernel

    def compiled():
        def twice(x):
            return 2 * x

        return kernel(twice)

    def full(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(config, "CACHE_DIR", str(tmp_path))
    with monkeypatch.context() as patch:
        patch.setattr(caching.IndexDataCacheFile, "save", full)
        assert compiled()(2) == 4
    assert compiled()(2) == 4
    (index,) = tmp_path.rglob("*.nbi")
    index.write_bytes(b"")
    assert compiled()(3) == 6
    assert index.stat().st_size > 0


def test_a_thousand_columns_share_two_inputs():
    def token(n):
        return {f"c{at}": [float(n), str(n), n > 0, [str(n)]][at % 4] for at in range(1000)}

    sentences = [[token(0), token(1)], [token(1)]]
    tagger = small_tagger().fit(sentences, [["a", "b"], ["b"]])
    assert len(tagger.encoder_["column_inputs"]) == 2
    assert tagger.predict([[token(1), token(0)]])[0] == ["b", "a"]
    with pytest.raises(ValueError, match="every training token had the column"):
        tagger.predict([[{"c0": 1.0}]])


def test_paths_are_saved_as_text(tmp_path):
    save(feature := GazetteerFeature({"A": ["name", Path("a", "b.txt")]}), tmp_path / "saved")
    assert load(tmp_path / "saved").entries == feature.entries
    assert b"pathlib" not in pickle.dumps(feature)
    assert pickle.loads(pickle.dumps(Tokenizer(stop_words=("a",)))).stop_words == ("a",)
