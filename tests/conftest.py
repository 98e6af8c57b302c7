import gc
import io
import os
import re
from pathlib import Path

import pytest

from sklearn_senna import SennaTagger
from sklearn_senna.cli import main
from sklearn_senna.datasets import load_sample


def pytest_collection_finish():
    # Each full collection would walk all that TensorFlow's import has made.
    gc.freeze()


@pytest.fixture(scope="session")
def data_dir():
    """The folder of real corpora; tests that need it skip without it."""
    if not os.environ.get("SENNA_DATA"):
        pytest.skip("SENNA_DATA is not set")
    return Path(os.environ["SENNA_DATA"])


@pytest.fixture(scope="session")
def sample():
    return load_sample()


@pytest.fixture(scope="session")
def tagger(sample):
    """Fitted on the sample's first 300 sentences. Tests must not change it."""
    X, y = sample
    return SennaTagger(max_iter=12, hidden_layer_sizes=64, random_state=0).fit(X[:300], y[:300])


@pytest.fixture
def senna(capsys, monkeypatch, tmp_path):
    """Run it in this process, and give what it printed; with ``fails``, its one line of error."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments, stdin="", fails=False):
        data = stdin if isinstance(stdin, bytes) else stdin.encode()
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(data)))
        try:
            status = main(list(map(str, arguments)))
        except SystemExit as exit:
            status = exit.code
        run.out, run.err = capsys.readouterr()
        assert bool(status) == fails, run.err
        lines = run.err.splitlines()[: -fails or None]
        assert all(re.match(r"senna \w+: (warning:|read) ", line) for line in lines)
        return run.err if fails else run.out

    return run
