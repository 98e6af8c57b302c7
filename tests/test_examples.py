"""The examples on real corpora run, and the package works when installed away from its checkout."""

import os
import re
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


def start_of(corpus, n_records, data_dir, tmp_path):
    (folder := tmp_path / corpus).mkdir()
    for path in (data_dir / corpus).iterdir():
        end = b"\n\n" if path.suffix == ".conllu" else b"\n"
        records = path.read_bytes().rstrip().split(end)
        (folder / path.name).write_bytes(end.join(records[:n_records]) + end)
    return folder


# Each floor is well above what the commonest class would score.
@pytest.mark.parametrize(
    ("example", "corpora", "floor"),
    [
        ("topics.py", {"r8": 1000}, 0.85),
        ("sentiment.py", {"mr": 2000}, 0.62),
        ("chinese.py", {"ud_zh_gsd": 300, "thucnews": 3000}, 0.5),
    ],
)
@pytest.mark.slow
def test_example_learns_from_the_start_of_its_corpus(example, corpora, floor, data_dir, tmp_path):
    folders = [start_of(*corpus, data_dir, tmp_path) for corpus in corpora.items()]
    printed = printed_by(example, *folders)
    assert float(re.findall(r"accuracy:? +([0-9.]+)", printed)[-1]) > floor


@pytest.mark.slow
def test_the_disputed_papers_are_madisons_and_the_habits_are_the_known_ones(data_dir):
    printed = printed_by("federalist.py", data_dir / "federalist")
    assert len(re.findall(r"No\. \d+: Madison", printed)) >= 10
    assert "upon" in printed.partition("Hamilton's habits:")[2].partition("\n")[0]


@pytest.mark.slow
@pytest.mark.skipif(not (ROOT / ".git").exists(), reason="this is no git checkout")
def test_a_copy_installed_from_a_git_url_redacts_and_trains(tmp_path):
    """tests/installed does the same with the wheel."""
    offline = ["--no-deps", "--no-build-isolation", "--no-index", "-q"]
    site = tmp_path / "site"
    run("-m", "pip", "install", *offline, "--target", site, f"git+{ROOT.as_uri()}")
    assert (site / "sklearn_senna" / "py.typed").exists()

    script = shutil.copy(ROOT / "examples" / "quickstart.py", tmp_path)
    code = f"import runpy, sklearn_senna; runpy.run_path({script!r}); print(sklearn_senna.__file__)"
    environment = {k: v for k, v in os.environ.items() if not k.startswith("TF_")}
    finished = run("-c", code, cwd=tmp_path, env={**environment, "PYTHONPATH": str(site)})
    assert "PER: Orla Vennick\n  LOC: Tarnmouth" in finished.stdout
    assert "redacted: [PER] wrote from [EMAIL]." in finished.stdout
    assert (site / "bin" / "senna").exists()
    assert str(site) in finished.stdout
    assert finished.stderr == ""
