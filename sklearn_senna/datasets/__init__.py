"""Data to try the estimators on."""

from sklearn_senna.datasets._sample import load_sample

__all__ = ["load_sample"]
