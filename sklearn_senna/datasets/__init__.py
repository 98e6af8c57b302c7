"""Data to try the estimators on."""

from sklearn_senna.datasets._sample import load_sample
from sklearn_senna.datasets._ud import fetch_ud

__all__ = ["fetch_ud", "load_sample"]
