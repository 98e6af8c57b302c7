"""A model is converted to int8 once, and runs in int8 only as far as it stays accurate."""

import json
import logging
import shutil
from pathlib import Path

import numpy as np
import pytest

from sklearn_senna._transformers import int8
from sklearn_senna._transformers.encoder import Encoder
from sklearn_senna.exceptions import InputWarning

onnxruntime = pytest.importorskip("onnxruntime")
pytest.importorskip("onnxscript")
pytestmark = pytest.mark.filterwarnings("error::sklearn_senna.exceptions.InputWarning")

FOLDER = Path(__file__).with_name("saved") / "format1" / "encoder"


def vectors(precision, folder=FOLDER):
    words = ["Orla", "left", *["the"] * 90]
    encoder = Encoder(str(folder), None, "cpu")
    return encoder(words, [0, 2, len(words)], (1, 2), lambda share: None, precision)


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    """The float32 graph, made once, since the exporter takes seconds."""
    folder = tmp_path_factory.mktemp("exported")
    with int8._quietly():
        int8._export(Encoder(str(FOLDER), None, "cpu")._model, (1, 2), folder / "float32.onnx")
    return folder


@pytest.fixture
def exports(exported, tmp_path, monkeypatch):
    """A list that grows with each conversion, into an empty cache."""
    calls = []

    def export(model, layers, path):
        calls.append(shutil.copytree(exported, path.parent, dirs_exist_ok=True))

    monkeypatch.setenv("SENNA_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(int8, "_export", export)
    return calls


def test_it_is_close_and_is_converted_once_for_any_copy(exports, tmp_path, monkeypatch):
    monkeypatch.setattr(logging.root, "handlers", [])
    exact, quick = vectors("float32"), vectors("int8")
    assert logging.root.handlers == []
    assert 0 < np.abs(exact - quick).mean() < 0.1 * np.abs(exact).mean()
    copy = shutil.copytree(FOLDER, tmp_path / "copy")
    np.testing.assert_array_equal(vectors("int8", copy), quick)
    assert len(exports) == 1


def test_another_configuration_or_library_or_a_damaged_file_is_converted_again(
    exports, tmp_path, monkeypatch
):
    quick = vectors("int8")
    (graph,) = tmp_path.glob("cache/int8/*/*.onnx")
    graph.write_bytes(graph.read_bytes()[:100])
    np.testing.assert_array_equal(vectors("int8"), quick)
    assert len(exports) == 2
    config = shutil.copytree(FOLDER, tmp_path / "copy") / "config.json"
    config.write_text(json.dumps(json.loads(config.read_text()) | {"layer_norm_eps": 1e-9}))
    vectors("int8", config.parent)
    assert len(exports) == 3
    monkeypatch.setattr(onnxruntime, "__version__", "99")
    vectors("int8")
    assert len(exports) == 4


def test_a_model_that_int8_spoils_runs_in_float32_and_says_so(exports, monkeypatch):
    monkeypatch.setattr(int8, "_LEAST_COSINE", 1.1)
    for _ in range(2):
        with pytest.warns(InputWarning, match="loses too much accuracy in int8, so it runs in f"):
            np.testing.assert_array_equal(vectors("int8"), vectors("float32"))
    assert len(exports) == 1


def test_the_second_graph_serves_where_the_first_fails(exports, monkeypatch):
    opened = int8._open

    def spoiled(path):
        run = opened(path)
        return (lambda ids, mask: -run(ids, mask)) if path.name == "full.onnx" else run

    monkeypatch.setattr(int8, "_open", spoiled)
    exact = vectors("float32")
    for _ in range(2):
        with pytest.warns(InputWarning, match="so it runs partly in float32"):
            assert 0 < np.abs(exact - vectors("int8")).mean() < 0.1 * np.abs(exact).mean()
    assert len(exports) == 1


def test_a_model_that_cannot_be_converted_runs_in_float32(exports, monkeypatch):
    monkeypatch.setattr(int8, "_export", lambda *arguments: 1 / 0)
    with pytest.warns(InputWarning, match=r"converted to int8 \(division by zero\), so it runs in"):
        np.testing.assert_array_equal(vectors("int8"), vectors("float32"))
