"""A fitted tagger's working parts, rebuilt from its plain data."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np

from .._encoding.predicates import first_v_tag, predicate_span_tags
from .._encoding.sentences import Tokens
from .._encoding.tagset import TagSet
from .._encoding.tokens import TokenEncoder
from .._runtime.decoding import FORBIDDEN, Chain, marginals, viterbi
from .._runtime.engine import GPU_TOKENS, uses_keras
from .._runtime.networks import NETWORKS

# Input is taken about this many tokens at a time, so that working memory stays in the cache.
_CHUNK_TOKENS = 2048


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


class Predictor:
    def __init__(
        self,
        network: Mapping[str, Any],
        encoder: TokenEncoder,
        tagset: TagSet,
        weights: Mapping[str, np.ndarray],
    ) -> None:
        self.network = network
        self.encoder = encoder
        self.tagset = tagset
        self.weights = weights
        self.numpy_network = NETWORKS[network["architecture"]](network, encoder, weights)
        transitions, starts, ends = tagset.legal_moves()
        self.chain = Chain(
            np.where(transitions, weights["crf/transitions"], FORBIDDEN),
            np.where(starts, weights["crf/start"], FORBIDDEN),
            np.where(ends, np.float32(0), FORBIDDEN),
        )
        self._class_after = tagset.class_after()
        self._first_v_tag = first_v_tag(tagset) if encoder.predicate_input else -1

    def to_keras(self) -> Any:
        from .._training.networks import build_tagger
        from .._training.weights import set_weights

        model = build_tagger(self.network, self.encoder, self.tagset)
        set_weights(model, self.weights)
        return model

    def tags(self, sentences: list[Any], engine: str) -> np.ndarray:
        result = np.empty(len(sentences), object)
        for numbers, tokens, offsets, scores in self._scored_chunks(sentences, engine):
            path = viterbi(scores, offsets, *self.chain, self._class_after)
            tags = self.tagset.classes.take(path).tolist()
            for number, (start, end) in zip(numbers, pairwise(tokens.offsets), strict=True):
                result[number] = tags[start:end]
        return result

    def probabilities(self, sentences: list[Any], engine: str) -> list[np.ndarray]:
        is_class = self.tagset.class_of_tag[:, None] == np.arange(len(self.tagset.classes))
        result = []
        for _, tokens, offsets, scores in self._scored_chunks(sentences, engine):
            by_class = marginals(scores, offsets, self.chain)
            if self.tagset.scheme is not None:
                by_class = np.minimum(by_class @ is_class, 1)
            result += [by_class[start:end] for start, end in pairwise(tokens.offsets)]
        return result

    @cached_property
    def _keras_scorer(self) -> Any:
        from .._training.tagging import KerasScorer

        return KerasScorer(self.to_keras())

    def _scored_chunks(
        self, sentences: list[Any], engine: str
    ) -> Iterator[tuple[range, Tokens, np.ndarray, np.ndarray]]:
        in_keras = uses_keras(engine, lambda: sum(map(len, sentences)))
        lacking, is_empty = self.encoder.required, True
        for numbers in _chunks(sentences, GPU_TOKENS if in_keras else _CHUNK_TOKENS):
            chunk = sentences[numbers.start : numbers.stop]
            tokens = Tokens(chunk, self.encoder.word_column, numbers)
            offsets = np.array(tokens.offsets)
            if not tokens.words:
                scores = np.empty((0, len(self.tagset.tags)), np.float32)
            elif in_keras:
                scores = self._keras_scorer(self.encoder.encode(tokens))
            else:
                scores = self.numpy_network(tokens, offsets)
            if self._first_v_tag >= 0 and tokens.words:
                self._pin_predicates(tokens, scores)
            lacking = [column for column in lacking if not tokens.has(column)]
            is_empty = is_empty and not tokens.words
            yield numbers, tokens, offsets, scores
        refuse_lacking([] if is_empty else lacking)

    def _pin_predicates(self, tokens: Tokens, scores: np.ndarray) -> None:
        """Allow only a V span on each run of predicate tokens, and no V elsewhere."""
        flags, places = predicate_span_tags(tokens)
        tags = self._first_v_tag + places
        scores[:, self._first_v_tag : self._first_v_tag + 4] = FORBIDDEN
        scores[flags] = FORBIDDEN
        scores[np.flatnonzero(flags), tags] = 0
