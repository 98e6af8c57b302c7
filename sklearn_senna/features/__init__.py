"""Transformers that add columns to each token."""

from ._parse import ParseFeature

__all__ = ["ParseFeature"]
