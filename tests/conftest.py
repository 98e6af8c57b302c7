import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def data_dir():
    """The folder of real corpora; tests that need it skip without it."""
    if not os.environ.get("SENNA_DATA"):
        pytest.skip("SENNA_DATA is not set")
    return Path(os.environ["SENNA_DATA"])
