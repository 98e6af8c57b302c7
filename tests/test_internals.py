"""The package imports only what it declares, and survives a change in another library's insides."""

import ast
import io
import json
import re
import sys
import tomllib
import zipfile
from importlib.metadata import packages_distributions
from pathlib import Path

import numba
import numpy as np
import pytest
from oracles import run_python
from sklearn.base import BaseEstimator
from sklearn.model_selection import GridSearchCV, cross_val_score

import sklearn_senna
from sklearn_senna import RuleTagger, describe, save
from sklearn_senna._runtime.jit import kernel
from sklearn_senna._saving import files
from sklearn_senna._utils.processes import is_one_of_many_fits
from sklearn_senna.metrics import span_f1_scorer

ROOT = Path(__file__).parents[1]
PACKAGE = Path(sklearn_senna.__file__).parent
# Parts of libraries that their manuals leave out, and the only files that may import them.
UNDOCUMENTED = re.compile(r"\._|^numba\.core|^keras\.src|^tensorflow\.python|^joblib\.hashing")
GUARDED = {"_runtime/jit.py", "_runtime/lanes/vector.py"}


def outside_imports():
    """Give each file with the full name of each thing that it imports from another library."""
    for path in PACKAGE.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.Import):
                names = [alias.name for alias in node.names]
            elif isinstance(node, ast.ImportFrom) and not node.level:
                names = [f"{node.module}.{alias.name}" for alias in node.names]
            else:
                continue
            for name in names:
                if name.partition(".")[0] not in {*sys.stdlib_module_names, "sklearn_senna"}:
                    yield path.relative_to(PACKAGE).as_posix(), name


def test_only_guarded_files_import_what_is_undocumented():
    found = {pair for pair in outside_imports() if UNDOCUMENTED.search(pair[1])}
    # Despite its name, this function is in scikit-learn's reference.
    found = {(path, name) for path, name in found if name != "sklearn.utils._safe_indexing"}
    assert not {(path, name) for path, name in found if path not in GUARDED}


def test_every_imported_library_is_declared_with_an_upper_bound():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    extras = project["optional-dependencies"]
    groups = [extras[name] for name in extras.keys() - {"bench", "docs", "test"}]
    requirements = {line for group in (project["dependencies"], *groups) for line in group}
    requirements = {line for line in requirements if not line.startswith(project["name"])}
    assert not [line for line in requirements if not re.search(r">=[\d.]+,<\d", line)]

    def normalised(name):
        return re.match(r"[\w-]+", name)[0].lower().replace("_", "-")

    # JAX is imported only once Keras has, and _typeshed only by mypy.
    declared = set(map(normalised, ["jax", "_typeshed", *requirements]))
    providers = packages_distributions()
    for path, name in outside_imports():
        module = name.partition(".")[0]
        assert declared & set(map(normalised, providers.get(module, [module]))), (path, name)


def test_a_saved_model_answers_after_numba_renames_its_internals(tmp_path):
    code = """
import sys, joblib, numba, numpy as np
from numba.core import caching, cgutils, options

numba.njit(lambda: 0)  # so that Numba itself has imported all that it needs
hidden = [(caching, "FunctionCache"), (cgutils, "create_struct_proxy"), (options, "DefaultOptions")]
kept = [vars(module).pop(name) for module, name in hidden]
from sklearn_senna._runtime import jit
assert not jit.USES_VECTORS and "no_cfunc_wrapper" not in jit._options()
for (module, name), value in zip(hidden, kept):
    setattr(module, name, value)

_, X, answers = joblib.load("answers.joblib")["window"]
found = joblib.load("window.joblib").predict_proba(X)
np.testing.assert_allclose(np.vstack(found), np.vstack(answers), atol=1e-4)
"""
    run_python(code, cwd=ROOT / "tests/saved/format2")


def test_a_kernel_runs_if_numba_keeps_its_cache_elsewhere(monkeypatch):
    def njit(cache, **options):
        # A plain function has none of the attributes of Numba's own object.
        return lambda function: lambda x: numba.jit(**options)(function)(x)

    monkeypatch.setattr(numba, "njit", njit)
    assert kernel(lambda x: 2 * x)(2) == 4


def test_a_crf_learns_if_its_checks_cannot_find_the_model(monkeypatch):
    from sklearn_senna.layers import CRF, CRFLoss, _compiled

    keras = sys.modules["keras"]
    monkeypatch.setattr(_compiled, "RUNS", ("renamed",))
    crf = CRF(2, output="tags", padded=False)
    model = keras.Sequential([keras.Input((2, 2)), crf])
    model.compile("sgd", CRFLoss(), jit_compile=False)
    model.fit(np.zeros((2, 2, 2)), np.array([[0, 1]] * 2), verbose=0)
    assert crf.transitions.numpy().argmax() == 1


def test_a_search_weighs_its_scores_without_the_scorers_private_hook(monkeypatch):
    class Constant(BaseEstimator):
        def fit(self, X, y, sample_weight=None):
            return self

        def predict(self, X):
            return [["B-PER"]] * len(X)

    monkeypatch.delattr(type(span_f1_scorer), "_accept_sample_weight")
    search = GridSearchCV(Constant(), {}, scoring=span_f1_scorer, cv=2)
    search.fit([["a"]] * 4, [["B-PER"], ["B-LOC"]] * 2, sample_weight=np.array([3, 1, 3, 1]))
    assert search.best_score_ == pytest.approx(0.75)


def test_a_fit_knows_whether_it_is_one_of_many():
    answers = []

    class Asking(BaseEstimator):
        def fit(self, X, y=None):
            answers.append(is_one_of_many_fits())
            return self

        def score(self, X, y=None):
            return 0

    X = [[0], [1]]
    Asking().fit(X)
    cross_val_score(Asking(), X, cv=2)
    GridSearchCV(Asking(), {}, cv=2).fit(X)
    assert answers == [False] + [True] * 5


def test_skops_is_imported_even_if_it_needs_a_hidden_module(monkeypatch):
    files._import_skops()
    monkeypatch.delitem(sys.modules, "skops.io")
    monkeypatch.setattr(files, "_ARRAY_ADAPTERS", {"skops.io"})
    assert callable(files._import_skops().loads)


def test_a_path_that_is_not_recognised_is_refused_by_name(monkeypatch):
    monkeypatch.setattr(files, "SCHEMA_FILE", "renamed.json")
    with pytest.raises(ValueError, match=r"not trusted.*WindowsPath"):
        files.load(ROOT / "tests/faults/path_windows.skops")


def test_a_file_in_a_new_layout_of_skops_is_described_by_its_notes(tmp_path):
    save(RuleTagger(terms={"BOAT": ["Heron"]}), path := tmp_path / "a.skops", {"by": "Orla"})
    with zipfile.ZipFile(io.BytesIO(path.read_bytes())) as old, zipfile.ZipFile(path, "w") as new:
        new.writestr("senna.json", old.read("senna.json"))
        new.writestr("schema.json", json.dumps({"root": json.loads(old.read("schema.json"))}))
    described = describe(path)
    assert (described["estimator"], described["metadata"]) == (None, {"by": "Orla"})
