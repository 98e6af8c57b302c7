"""Sequence taggers."""

from ._ensemble import EnsembleTagger
from ._extraction import extract, extract_iter
from ._greedy import GreedyTagger
from ._multi_task import MultiTaskTagger
from ._tagger import SennaTagger

__all__ = [
    "EnsembleTagger",
    "GreedyTagger",
    "MultiTaskTagger",
    "SennaTagger",
    "extract",
    "extract_iter",
]
