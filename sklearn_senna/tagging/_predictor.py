"""A fitted network's working parts, rebuilt from its plain data."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Any

import numpy as np
from scipy.special import softmax

from .._encoding.predicates import first_v_tag, predicate_span_tags
from .._encoding.sentences import Tokens, check_sentences
from .._encoding.tagset import TagSet
from .._encoding.tokens import TokenEncoder
from .._runtime.beam import History, beam_search
from .._runtime.decoding import FORBIDDEN
from .._runtime.engine import GPU_TOKENS, uses_keras
from .._runtime.networks import NETWORKS
from ._decoder import Decoder, Scored, legal_chain

# Input is taken about this many tokens at a time, so that working memory stays in the cache.
CHUNK_TOKENS = 2048


def _chunks(sentences: list[Any], n_tokens: int) -> Iterator[range]:
    start = size = 0
    for index, sentence in enumerate(sentences):
        if size >= n_tokens:
            yield range(start, index)
            start, size = index, 0
        size += len(sentence)
    yield range(start, len(sentences))


def refuse_lacking(columns: list[Any]) -> None:
    if columns:
        raise ValueError(
            f"every training token had the column {columns[0]!r}, but no token has it now. "
            "Was a feature step skipped? Give tokens the same columns as in fit."
        )


class Predictor(Decoder):
    def __init__(
        self,
        network: Mapping[str, Any],
        encoder: TokenEncoder,
        tagset: TagSet,
        weights: Mapping[str, np.ndarray],
    ) -> None:
        moves = weights.get("crf/transitions", 0), weights.get("crf/start", 0)
        super().__init__(tagset, legal_chain(tagset, *moves))
        self.network = network
        self.encoder = encoder
        self.weights = weights
        self.numpy_network = NETWORKS[network["architecture"]](network, encoder, weights)
        self._first_v_tag = first_v_tag(tagset) if encoder.predicate_input else -1

    def to_keras(self) -> Any:
        from .._training.networks import build_tagger
        from .._training.weights import set_weights

        model = build_tagger(self.network, self.encoder, self.tagset)
        set_weights(model, self.weights)
        return model

    def scored(self, X: Any, engine: str, chunk_tokens: int | None = None) -> Iterator[Scored]:
        sentences = check_sentences(X)
        in_keras = uses_keras(engine, lambda: sum(map(len, sentences)))
        chunk_tokens = chunk_tokens or (GPU_TOKENS if in_keras else CHUNK_TOKENS)
        lacking, is_empty = self.encoder.required, True
        for numbers in _chunks(sentences, chunk_tokens):
            chunk = sentences[numbers.start : numbers.stop]
            tokens = Tokens(chunk, self.encoder.word_column, numbers)
            offsets = np.array(tokens.offsets)
            lacking = [column for column in lacking if not tokens.has(column)]
            is_empty = is_empty and not tokens.words
            if not tokens.words:
                nothing = np.empty((0, len(self.tagset.tags)), np.float32)
                yield Scored(numbers, tokens, offsets, nothing, np.empty(0, np.int32))
                continue
            if in_keras:
                outputs = self._keras_scorer(self.encoder.encode(tokens))
            else:
                outputs = self.numpy_network(tokens, offsets)
            yield self._finish(Scored(numbers, tokens, offsets, outputs))
        refuse_lacking([] if is_empty else lacking)

    @cached_property
    def _keras_scorer(self) -> Any:
        from .._training.tagging import KerasScorer

        return KerasScorer(self.to_keras())

    def _finish(self, chunk: Scored) -> Scored:
        """Allow only a V span on each run of predicate tokens, and no V elsewhere."""
        if (first := self._first_v_tag) >= 0:
            flags, places = predicate_span_tags(chunk.tokens)
            chunk.scores[:, first : first + 4] = FORBIDDEN
            chunk.scores[flags] = FORBIDDEN
            chunk.scores[np.flatnonzero(flags), first + places] = 0
        return chunk


class GreedyPredictor(Predictor):
    """Its network gives the words' part of the hidden layer, and the search does the rest."""

    beam_size = 1

    @cached_property
    def _history(self) -> History:
        return History.from_weights(self.network, self.weights)

    def _finish(self, chunk: Scored) -> Scored:
        search = *self._history, *self.chain, self.beam_size
        path, log_probabilities = beam_search(chunk.scores, chunk.offsets, *search)
        return chunk._replace(scores=log_probabilities, path=path)

    def _tag_probabilities(self, chunk: Scored) -> np.ndarray:
        return softmax(chunk.scores.astype(float), axis=1)


def build_predictor(network: Mapping[str, Any], *parts: Any) -> Predictor:
    return (GreedyPredictor if network["architecture"] == "greedy" else Predictor)(network, *parts)
