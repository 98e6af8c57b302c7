"""The guides' Python blocks run, on stand-ins for a user's data. Their doctests run apart."""

import copy
import re
import shutil
import textwrap
from pathlib import Path

import joblib
import numpy as np
import pytest

from sklearn_senna import WordVectors
from sklearn_senna._training.in_keras.stepper import Stepper

ROOT = Path(__file__).parents[1]
MODELS = Path(__file__).with_name("saved") / "format2"
_BLOCK = re.compile(
    r"^\.\. code-block:: python\n\n((?:    .*\n|\n)+)|^>>> (from .*)|^```python\n([^`]+)", re.M
)
PAGES = [
    path
    for path in [
        ROOT / "README.md",
        ROOT / "docs/index.rst",
        *sorted(ROOT.glob("docs/guide/*.rst")),
    ]
    if re.search("code-block:: python|```python", path.read_text())
]
# These need a network, or a cluster; test_fetch_ud, test_dask and test_spark run the same calls.
NEEDS_MORE = ("fetch_ud(", "scheduler:8786", "client.scatter", "pyspark", "dask.bag")
ROLES = "{0} NNP (S(NP*) - (ARG0*)\nleft VBD (VP*)) leave (V*)\n\n"


@pytest.fixture
def users_data(sample, tagger, tmp_path, monkeypatch):
    """Give the variables that the guides take for granted, in a folder with their files."""
    monkeypatch.chdir(tmp_path)
    X, y = sample[0][:30], sample[1][:30]
    texts = list(map(" ".join, sample[0][30:70]))
    columns = "\n\n".join(
        "\n".join(f"{word} {word.istitle()} {tag}" for word, tag in zip(*pair, strict=True))
        for pair in zip(X, y, strict=True)
    )
    Path("train.txt").write_text(columns)
    Path("train.props").write_text("".join(map(ROLES.format, "ABCDEF")))
    Path("text").mkdir()
    for name in "news.txt", "text/a.txt":
        Path(name).write_text("\n".join(texts))
    WordVectors(["the", "left"], np.eye(2)).save("vectors.bin.gz")
    for name in "google-bert/bert-base-cased", "google-bert/bert-base-multilingual-cased":
        shutil.copytree(MODELS / "encoder", name)
    shutil.copytree(MODELS / "classifier", "dslim/bert-base-NER")
    return {
        **dict.fromkeys(
            ["X", "X_news", "X_web", "X_dev", "X_test", "train", "dev", "sentences"], X
        ),
        **dict.fromkeys(["y", "y_news", "y_web", "y_dev", "y_test"], y),
        **dict.fromkeys(["texts", "disputed"], texts),
        **dict.fromkeys(["tagger", "pos_tagger"], copy.deepcopy(tagger)),
        "authors": ["Orla", "Tarn"] * 20,
    }


@pytest.fixture(autouse=True)
def without_training(monkeypatch):
    """A fit's first step costs seconds, and other tests show that the networks learn."""
    monkeypatch.setattr(Stepper, "__call__", lambda *arguments: 0.0)
    with joblib.parallel_config(backend="sequential"):  # other processes would train
        yield


def run_page(path, names):
    for block, imports, fenced in _BLOCK.findall(path.read_text()):
        if not any(call in block for call in NEEDS_MORE):
            code = textwrap.dedent(block or imports or fenced).replace('"int8"', '"float32"')
            exec(compile(code, path.name, "exec"), names)


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)
def test_a_pages_snippets_run(path, users_data):
    run_page(path, users_data)
    if path.name == "serving.rst":
        found = users_data["table"]["entities"]
        assert [[entity.text for entity in entities] for entities in found] == [["Tarnmouth"], []]
