"""What a user does with a new install, from another folder. tox's small environments run this."""

import os
import shutil
import subprocess
import sys
import sysconfig
from importlib.util import find_spec
from pathlib import Path

import joblib
import numpy as np
import pytest
from saved.answers import assert_alike, saved_answers

import sklearn_senna
from sklearn_senna.cli import main
from sklearn_senna.cli._arguments import build_parser
from sklearn_senna.datasets import load_sample
from sklearn_senna.io import write_conll

ROOT = Path(__file__).parents[2]
SAVED = sorted(ROOT.glob("tests/saved/format*/*.skops"))
NOTE, REDACTED = "Maria Lopez wrote from jo@example.org.", "[PER] wrote from [EMAIL]."
UNSEEN = ["Orlannixa", "quibbled", "near", "Zürichovia", "McX-ray", "ZRBTQK", "北京", "İΣ", "☃"]
NO_TENSORFLOW = "pip install tensorflow"

# The fixtures that cannot answer in a smaller install, by the start of their names.
NEEDS = {
    "hub": "transformers",
    "transformer_feature": "transformers",
    "llm": "openai",
    "tokenizer": "tensorflow",
}

QUICK = "--set max_iter=1 --set hidden_layer_sizes=8"
# Each subcommand's arguments, and some text that it prints or the file that it writes.
COMMANDS = {
    "tag": ("-m en_entities note.txt", "B-PER"),
    "redact": ("note.txt", REDACTED),
    "info": ("en_entities", "SennaTagger"),
    "evaluate": ("-m en_entities train.conll", "PER"),
    "convert": ("train.conll -f jsonl", "PER"),
    "train": (f"train.conll {QUICK} -o out.skops", Path("out.skops")),
    "check": (f"train.conll {QUICK} --cv 2 -n 1 -f jsonl", '"text"'),
    "distill": (f"--teacher en_entities texts.txt {QUICK} -o out.skops", Path("out.skops")),
    "pretrain": ("texts.txt --set max_iter=1 -o out.bin", Path("out.bin")),
}
TRAINING = {"train", "check", "distill", "pretrain"}


def subcommands():
    (commands,) = (action for action in build_parser()._actions if action.dest == "command")
    return list(commands.choices)


def run(*command, **options):
    """Run a program as a user would, without the settings that this process has made."""
    environment = {name: v for name, v in os.environ.items() if not name.startswith("TF_")}
    finished = subprocess.run(command, capture_output=True, text=True, env=environment, **options)
    assert finished.returncode == 0, finished.stderr
    # The command may say what it did, but no library may print a notice or a warning.
    assert all(line.startswith("senna redact: read") for line in finished.stderr.splitlines())
    return finished.stdout


@pytest.fixture(autouse=True)
def another_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_the_package_is_an_installed_copy(is_serving):
    package = Path(sklearn_senna.__file__).parent
    assert package.is_relative_to(sysconfig.get_path("purelib"))
    for path in (ROOT / "sklearn_senna").rglob("*.*"):
        if not any(part.startswith((".", "__pycache__")) for part in path.relative_to(ROOT).parts):
            assert (package.parent / path.relative_to(ROOT)).exists()
    for library in "tensorflow", "keras":
        assert (find_spec(library) is None) == is_serving


def test_the_quickstart_redacts_and_trains(is_serving):
    if is_serving:
        pytest.skip("it trains")
    printed = run(sys.executable, shutil.copy(ROOT / "examples/quickstart.py", "."))
    assert f"redacted: {REDACTED}" in printed
    assert "PER: Orla Vennick\n  LOC: Tarnmouth" in printed


def test_the_script_redacts():
    script = Path(sysconfig.get_path("scripts"), "senna")
    assert run(script, "redact", input=f"{NOTE}\n") == f"{REDACTED}\n"


@pytest.mark.parametrize("name", sklearn_senna.list_pretrained())
def test_a_ready_model_reads_words_that_it_has_never_seen(name):
    sentences = [["They", "met", word] for word in UNSEEN]
    if "roles" in name:
        sentences = [[{"word": w, "predicate": w == "met"} for w in words] for words in sentences]
    probabilities = np.array(sklearn_senna.load_pretrained(name).predict_proba(sentences))
    np.testing.assert_allclose(probabilities.sum(axis=-1), 1, atol=1e-4)
    # Words that were all taken for one unknown word would get the same answer.
    assert len(np.unique(probabilities[:, -1], axis=0)) >= len(UNSEEN) - 1


@pytest.mark.parametrize("name", subcommands())
def test_a_subcommand_works_or_says_what_to_install(name, is_serving, capsys):
    if name == "serve":  # which never ends, but for want of its extra or of its model
        assert main(["serve", "--port", "0", "-m", "missing.skops"]) == 1
        expected = "no model file" if find_spec("fastapi") else "sklearn-senna[serve]"
        assert expected in capsys.readouterr().err
        return
    assert name in COMMANDS, "give the new subcommand a line in COMMANDS"
    X, y = (part[:40] for part in load_sample())
    write_conll("train.conll", X, y)
    Path("texts.txt").write_text("".join(" ".join(words) + "\n" for words in X))
    Path("note.txt").write_text(NOTE)
    arguments, expected = COMMANDS[name]
    status = main([name, *arguments.split()])
    printed, errors = capsys.readouterr()
    if is_serving and name in TRAINING:
        assert status == 1
        assert NO_TENSORFLOW in errors
    else:
        assert status == 0, errors
        assert expected.exists() if isinstance(expected, Path) else expected in printed


@pytest.mark.parametrize("path", SAVED, ids=lambda path: f"{path.parent.name}-{path.stem}")
def test_a_saved_model_gives_its_answers(path, monkeypatch):
    for start, library in NEEDS.items():
        if path.stem.startswith(start) and not find_spec(library):
            pytest.skip(f"it needs {library}")
    monkeypatch.chdir(path.parent)
    method, X, answers = saved_answers(path)
    for model in sklearn_senna.load(path, [len]), joblib.load(path.with_suffix(".joblib")):
        assert_alike(getattr(model, method)(X), answers)
