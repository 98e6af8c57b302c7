"""The examples run, and the package works when installed away from its checkout."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


def run(*arguments, **options):
    command = [sys.executable, *map(str, arguments)]
    finished = subprocess.run(command, capture_output=True, text=True, check=False, **options)
    assert finished.returncode == 0, finished.stderr
    return finished


@pytest.mark.parametrize(
    ("example", "expected"),
    [
        ("tune_and_ship.py", "['O', 'O', 'O', 'B-LOC', 'O']"),
        ("language_model.py", "interpolated: perplexity"),
        ("semantic_roles.py", "  [ARG0 my neighbour]  [V found]  [ARG1 the boat]\n"),
    ],
)
def test_example(example, expected, tmp_path):
    assert expected in run(ROOT / "examples" / example, cwd=tmp_path).stdout


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_quickstart_from_an_installed_copy(source, tmp_path):
    offline = ["--no-deps", "--no-build-isolation", "--no-index", "-q"]
    if source == "wheel":
        checkout = tmp_path / "checkout"  # a build leaves files beside its source
        shutil.copytree(ROOT, checkout, ignore=shutil.ignore_patterns(".*", "docs", "__pycache__"))
        run("-m", "pip", "wheel", *offline, "-w", tmp_path, checkout)
        (requirement,) = tmp_path.glob("*.whl")
    elif (ROOT / ".git").exists():
        requirement = f"git+{ROOT.as_uri()}"
    else:
        pytest.skip("not a git checkout")
    site = tmp_path / "site"
    run("-m", "pip", "install", *offline, "--target", site, requirement)
    assert (site / "sklearn_senna" / "py.typed").exists()

    script = shutil.copy(ROOT / "examples" / "quickstart.py", tmp_path)
    code = f"import runpy, sklearn_senna; runpy.run_path({script!r}); print(sklearn_senna.__file__)"
    environment = {k: v for k, v in os.environ.items() if not k.startswith("TF_")}
    finished = run("-c", code, cwd=tmp_path, env={**environment, "PYTHONPATH": str(site)})
    assert "PER: Orla Vennick\n  LOC: Tarnmouth" in finished.stdout
    assert str(site) in finished.stdout
    assert finished.stderr == ""
