"""Backbones turn the first layer's output into the hidden vectors that a head scores."""

from .base import BACKBONES, Backbone, Defaults, TaggerBackbone
from .causal import CausalBackbone
from .filters import FilterBackbone
from .residual import DilatedBackbone, RecurrentBackbone
from .sentence import SentenceBackbone
from .window import WindowBackbone

__all__ = [
    "BACKBONES",
    "Backbone",
    "CausalBackbone",
    "Defaults",
    "DilatedBackbone",
    "FilterBackbone",
    "RecurrentBackbone",
    "SentenceBackbone",
    "TaggerBackbone",
    "WindowBackbone",
]
