"""Installs with less in them: no TensorFlow, and nowhere to write."""

import os
import shutil
import tomllib
from pathlib import Path

from oracles import run_python

import sklearn_senna
from sklearn_senna import extract, save

ROOT = Path(__file__).parents[1]


def test_the_serving_requirements_are_all_but_tensorflow_and_keras():
    needed = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    listed = (ROOT / "requirements-serving.txt").read_text().splitlines()[1:]
    assert listed == [name for name in needed if not name.startswith(("keras", "tensorflow"))]


def test_without_tensorflow_a_model_serves_and_fit_says_what_to_install(tagger, tmp_path):
    save(tagger, tmp_path / "ner.skops")
    code = """
import sys
sys.modules.update(dict.fromkeys(["tensorflow", "tensorflow_text", "keras"]))
from sklearn_senna import extract, load
tagger = load("ner.skops")
try:
    tagger.fit([["a"]], [["O"]])
except ImportError as error:
    print(error)
print([entity[:4] for entity in extract(tagger, [sys.argv[1]])[0]])
"""
    text = "Orla Vennick lives in Tarnmouth."
    advice, entities = run_python(code, text, cwd=tmp_path).stdout.splitlines()
    assert "pip install tensorflow" in advice
    assert entities == str([entity[:4] for entity in extract(tagger, [text])[0]])


def test_kernels_compile_where_no_folder_is_writable(tmp_path):
    """A file stands where each cache folder would, which stops even the root user."""
    package = tmp_path / "sklearn_senna"
    ignored = shutil.ignore_patterns("__pycache__")
    shutil.copytree(Path(sklearn_senna.__file__).parent, package, ignore=ignored)
    for blocker in (package / "_runtime" / "__pycache__", tmp_path / "home"):
        blocker.touch()
    kept = {k: v for k, v in os.environ.items() if k not in ("NUMBA_CACHE_DIR", "XDG_CACHE_HOME")}
    code = """
import numpy as np
from sklearn_senna._runtime import first_layer as module
print(module.__file__, module._sum_bags(np.arange(2), np.arange(1), np.ones(1), np.eye(1)))
"""
    printed = run_python(code, cwd=tmp_path, env=kept | {"HOME": str(tmp_path / "home")}).stdout
    assert printed == f"{package / '_runtime' / 'first_layer.py'} [[1.]]\n"
