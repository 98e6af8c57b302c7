import importlib
import inspect
import os
from pathlib import Path

import pytest
from oracles import run_python

DOCS = Path(__file__).parents[1] / "docs"
MODULES = [
    "",
    "datasets",
    "exceptions",
    "export",
    "inspection",
    "io",
    "layers",
    "metrics",
    "presets",
    "tags",
]


def test_the_manual_builds_and_runs_its_gallery():
    code = "import sys, sphinx.cmd.build as build; sys.exit(build.main(sys.argv[1:]))"
    options = "-W", "--keep-going", "-q"
    run_python(code, *options, DOCS, DOCS / "_build/html", env=os.environ | {"MPLBACKEND": "Agg"})
    for example, expected in {
        "quickstart": "PER: Orla Vennick",
        "ready_models": "[V founded]",
        "semantic_roles": "[ARG0 my neighbour]  [V found]  [ARG1 the boat]",
        "active_learning": "sphx_glr_active_learning_001.png",
        "inspect_errors": "wrong boundary",
        "tune_and_ship": "['O', 'O', 'O', 'B-LOC', 'O']",
        "language_model": "interpolated: perplexity",
    }.items():
        assert expected in (DOCS / "gallery" / f"{example}.rst").read_text()


@pytest.mark.parametrize("name", MODULES)
def test_every_public_name_is_in_the_reference_with_an_example(name):
    module = importlib.import_module(f"sklearn_senna.{name}".rstrip("."))
    reference = (DOCS / "api.rst").read_text()
    for public in module.__all__:
        value = getattr(module, public)
        if inspect.isclass(value) or inspect.isfunction(value):
            assert ">>> " in value.__doc__, public
            assert f"{public}\n" in reference
