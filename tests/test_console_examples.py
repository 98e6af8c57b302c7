"""The shell examples of the README and the guides run, and print what they show.

A page's ``console`` and ``bash`` blocks run in order, in one empty folder.

- In a ``console`` block, the lines under a command are its output: see ``console.pages.matches``.
  Under ``$ cat FILE`` they make the file, if it does not exist.
- Any other input is made from its name by ``console.inputs``.
- In a ``bash`` block training takes no steps, since a fit's first step costs seconds.
- A block that cannot run has the comment ``.. not run: the reason`` just above it.
"""

import re
import socket
from pathlib import Path

import joblib
import pytest
from console.inputs import Inputs
from console.pages import examples, matches
from console.shell import ROOT, Shell

from sklearn_senna import load_pretrained, save
from sklearn_senna._training.in_keras.stepper import Stepper

PAGES = [ROOT / "README.md", ROOT / "docs/index.rst", *sorted(ROOT.glob("docs/guide/*.rst"))]
# The README's two commands are what tox's environments do.
RUN_BY_TOX = "python3 -m venv"


@pytest.fixture(scope="module")
def model_file(tmp_path_factory):
    save(load_pretrained("en_entities"), path := tmp_path_factory.mktemp("model") / "ner.skops")
    return path


@pytest.fixture
def shell(sample, model_file, tmp_path, monkeypatch):
    def refuse(self, address):
        raise AssertionError(f"an example may not connect to {address}")

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(socket.socket, "connect", refuse)
    monkeypatch.setenv("XDG_CACHE_HOME", str(model_file.parent))
    sequential = joblib.parallel_config(backend="sequential")  # other processes would train
    with sequential, Shell(Inputs(sample, model_file), monkeypatch) as shell:
        yield shell


def run_page(path, shell):
    for command, shown, in_console in examples(path):
        if command.startswith(RUN_BY_TOX):
            continue
        listed = re.fullmatch(r"cat (\S+)", command)
        if listed and shown and not Path(listed[1]).exists():
            Path(listed[1]).write_text(f"{shown}\n", encoding="utf-8")
            continue
        with pytest.MonkeyPatch.context() as patch:
            if not in_console:
                patch.setattr(Stepper, "__call__", lambda *arguments: 0.0)
            status, *streams = shell.run(command)
        out, err = (stream.decode(errors="replace") for stream in streams)
        report = f"$ {command}\n{err}{out}"
        assert bool(status) == ("error:" in shown), report
        if shown:
            assert any(matches(shown, text) for text in (out, err + out, out + err)), report


@pytest.mark.parametrize("path", list(filter(examples, PAGES)), ids=lambda path: path.name)
def test_a_pages_commands_print_what_it_shows(path, shell):
    run_page(path, shell)


@pytest.mark.parametrize(
    "block",
    [
        "$ echo Orla left | cat\n    Orla stayed",
        "$ senna tag --no-such-option",
        "$ senna info absent | head",
        '$ pip install ".[absent]"',
    ],
)
def test_a_wrong_example_fails_unless_it_is_marked(block, shell):
    page, text = Path("page.rst"), f".. code-block:: console\n\n    {block}\n"
    page.write_text(text)
    with pytest.raises(AssertionError):
        run_page(page, shell)
    page.write_text(f".. not run: it is wrong\n\n{text}")
    assert examples(page) == []
