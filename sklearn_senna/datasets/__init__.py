"""Data to try the estimators on."""

from ._sample import load_sample
from ._ud import fetch_ud

__all__ = ["fetch_ud", "load_sample"]
