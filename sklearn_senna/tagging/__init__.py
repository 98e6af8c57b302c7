"""Sequence taggers."""

from ._documents import in_documents
from ._ensemble import EnsembleTagger
from ._function import FunctionTagger
from ._greedy import GreedyTagger
from ._hub import HubTagger
from ._llm_tagger import LLMTagger
from ._multi_task import MultiTaskTagger
from ._pipeline import TaggerPipeline, make_tagger
from ._rules import RuleTagger
from ._span_tagger import SpanTagger
from ._tagger import SennaTagger

__all__ = [
    "EnsembleTagger",
    "FunctionTagger",
    "GreedyTagger",
    "HubTagger",
    "LLMTagger",
    "MultiTaskTagger",
    "RuleTagger",
    "SennaTagger",
    "SpanTagger",
    "TaggerPipeline",
    "in_documents",
    "make_tagger",
]
