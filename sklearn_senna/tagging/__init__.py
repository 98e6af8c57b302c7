"""Sequence taggers."""

from ._tagger import SennaTagger

__all__ = ["SennaTagger"]
