"""A network is described once, and all else follows from that description."""

import os
from pathlib import Path

import numpy as np
import pytest
from oracles import run_python
from toy_backbone import ToyBackbone

from sklearn_senna import SennaTagger, save
from sklearn_senna._networks.declarations import Declarations
from sklearn_senna._training.in_keras.models import variables_by_path

# isort: split
import keras


def test_a_toy_backbone_trains_saves_and_predicts_without_tensorflow(tmp_path):
    # A tag depends on the word two places on, which only the toy's own layer can see.
    rng = np.random.default_rng(0)
    X = [rng.choice(["a", "b", "c"], 8).tolist() for _ in range(300)]
    y = [[word.upper() for word in [*words[2:], "end", "end"]] for words in X]
    options = {"max_iter": 15, "word_features": (), "learning_rate_init": 0.02, "random_state": 0}
    tagger = SennaTagger(architecture=ToyBackbone.architecture, **options).fit(X[20:], y[20:])
    assert tagger.score(X[:20], y[:20]) > 0.95
    assert tagger.weights_["wide/kernel"].shape == (5, 24, 24)
    save(tagger, tmp_path / "toy.skops")
    code = (
        "import sys, toy_backbone, sklearn_senna\n"
        f"print(sklearn_senna.load('toy.skops').predict({X[:20]}).tolist())\n"
        "assert not {'tensorflow', 'keras'} & set(sys.modules)"
    )
    environment = os.environ | {"PYTHONPATH": str(Path(__file__).parent)}
    printed = run_python(code, cwd=tmp_path, env=environment).stdout
    assert printed.strip() == repr(tagger.set_params(engine="keras").predict(X[:20]).tolist())


def test_two_layers_cannot_share_a_path():
    declared = Declarations()
    declared.dense("hidden", 3, 4)
    with pytest.raises(ValueError, match="two layers declare the weight 'hidden/kernel'"):
        declared.dense("hidden", 4, 4)


def test_a_sublayers_variables_are_not_lost_in_silence():
    declared = Declarations()
    declared.dense("hidden", 3, 3)
    inner = [keras.layers.Dense(3, name=name) for name in ("first", "second")]
    given = keras.Input((3,))
    model = keras.Model(given, keras.Sequential(inner, name="hidden")(given))
    with pytest.raises(ValueError, match=r"'hidden/first/kernel'.*does not declare"):
        variables_by_path(model, declared.weights)
