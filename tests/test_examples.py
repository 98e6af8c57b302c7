"""The examples on real corpora run, and the package works when installed away from its checkout."""

import os
import runpy
import shutil
import subprocess
import sys
from contextlib import redirect_stdout
from io import StringIO
from pathlib import Path
from unittest import mock

import pytest

ROOT = Path(__file__).parents[1]


def run(*arguments, **options):
    command = [sys.executable, *map(str, arguments)]
    finished = subprocess.run(command, capture_output=True, text=True, check=False, **options)
    assert finished.returncode == 0, finished.stderr
    return finished


def printed_by(example, *arguments):
    """Run it in this process, which has TensorFlow loaded already."""
    with (
        mock.patch("sys.argv", [example, *map(str, arguments)]),
        redirect_stdout(StringIO()) as out,
    ):
        runpy.run_path(str(ROOT / "examples" / "corpora" / example), run_name="__main__")
    return out.getvalue()


@pytest.mark.parametrize(
    ("example", "corpora", "expected"),
    [
        ("topics.py", ["r8"], "weighted avg"),
        ("sentiment.py", ["mr"], "accuracy: 0."),
        ("chinese.py", ["ud_zh_gsd", "thucnews"], " / "),
        ("federalist.py", ["federalist"], "No. 51: Madison"),
    ],
)
@pytest.mark.slow
def test_example_on_the_start_of_its_corpus(example, corpora, expected, data_dir, tmp_path):
    for corpus in corpora:
        (tmp_path / corpus).mkdir()
        for path in (data_dir / corpus).iterdir():
            end = b"\n\n" if path.suffix == ".conllu" else b"\n"
            start = path.read_bytes().split(end)[: 100 if corpus != "ud_zh_gsd" else 30]
            (tmp_path / corpus / path.name).write_bytes(end.join(start).rstrip() + end)
    assert expected in printed_by(example, *(tmp_path / corpus for corpus in corpora))


@pytest.mark.slow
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
    assert "[ARG0 Marie Curie] [V won] [ARG1 the Nobel Prize]" in finished.stdout
    assert (site / "bin" / "senna").exists()
    assert str(site) in finished.stdout
    assert finished.stderr == ""
