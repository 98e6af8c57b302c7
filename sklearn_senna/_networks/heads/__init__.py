"""Heads turn hidden vectors into scores, and say what those are trained towards."""

from .base import Head, TaggerHead, TagTargets
from .chain import ChainHead
from .classes import ClassesHead
from .greedy import GreedyHead
from .spans import SpanHead

__all__ = ["ChainHead", "ClassesHead", "GreedyHead", "Head", "SpanHead", "TagTargets", "TaggerHead"]
