"""A fitted network's working parts, rebuilt from its plain data."""

from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np
from joblib import effective_n_jobs
from scipy.special import softmax

from .._encoding.predicates import first_v_tag, predicate_span_tags
from .._encoding.sentences import LONGEST_TOKEN, Tokens, check_sentences
from .._encoding.tagset import TagSet
from .._encoding.tokens import TokenEncoder
from .._params import N_JOBS, check_argument
from .._runtime.beam import History, beam_search
from .._runtime.decoding import FORBIDDEN, Chain, viterbi
from .._runtime.engine import GPU_TOKENS, uses_keras
from .._runtime.networks import NETWORKS
from .._runtime.shapes import check_weights, tagger_shapes
from ._decoder import Decoder, Request, Scored, sums_over

# Input is taken about this many tokens at a time, so that working memory stays in the cache.
CHUNK_TOKENS = 2048


def _chunks(sentences: list[Any], n_tokens: int) -> list[range]:
    chunks, start, size = [], 0, 0
    for index, sentence in enumerate(sentences):
        if size >= n_tokens:
            chunks.append(range(start, index))
            start, size = index, 0
        size += len(sentence)
    return [*chunks, range(start, len(sentences))]


class Predictor(Decoder):
    def __init__(
        self,
        network: Mapping[str, Any],
        encoder: TokenEncoder,
        tagset: TagSet,
        weights: Mapping[str, np.ndarray],
    ) -> None:
        check_weights(weights, tagger_shapes(network, encoder, len(tagset.tags)))
        moves = weights.get("crf/transitions", 0), weights.get("crf/start", 0)
        super().__init__(tagset, Chain.among(tagset.legal_moves(), *moves))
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

    def scored(self, request: Request, chunk_tokens: int | None = None) -> Iterator[Scored]:
        sentences, chunks, in_keras = self._plan(request, chunk_tokens)
        return (self._score(sentences, places, request.first, in_keras) for places in chunks)

    def answers(self, request: Request, answer: Callable[[Scored], Any]) -> list[Any]:
        sentences, chunks, in_keras = self._plan(request)

        def work(places: range) -> Any:
            return answer(self._score(sentences, places, request.first, in_keras))

        if len(chunks) == 1:
            return list(work(chunks[0]))
        if request.n_jobs is None:
            return list(chain.from_iterable(map(work, chunks)))
        check_argument("n_jobs", request.n_jobs, N_JOBS)
        with ThreadPoolExecutor(effective_n_jobs(request.n_jobs)) as pool:
            return list(chain.from_iterable(pool.map(work, chunks)))

    def quick_tags(self, X: Any) -> list[Any] | None:
        """Tag ``X`` if it is one short list of str, where the general way is mostly overhead."""
        if type(X) is not list or len(X) != 1 or type(words := X[0]) is not list:
            return None
        try:
            is_short = 0 < len(words) <= self.numpy_network.most_fused_words
            if not is_short or len("".join(words)) > LONGEST_TOKEN:
                return None
        except TypeError:
            return None
        offsets = np.array((0, len(words)))
        scores = self.numpy_network.fused_scores(words, offsets)
        classes = viterbi(scores, offsets, *self.chain, self.class_after)
        return self.tagset.classes[classes].tolist()

    def _plan(
        self, request: Request, chunk_tokens: int | None = None
    ) -> tuple[list[Any], list[range], bool]:
        sentences = check_sentences(request.X, "X", request.first)
        self.encoder.refuse_lacking(sentences, request.first)
        in_keras = uses_keras(request.engine, lambda: sum(map(len, sentences)))
        chunk_tokens = chunk_tokens or (GPU_TOKENS if in_keras else CHUNK_TOKENS)
        return sentences, _chunks(sentences, chunk_tokens), in_keras

    def _score(self, sentences: list[Any], places: range, first: int, in_keras: bool) -> Scored:
        numbers = range(first + places.start, first + places.stop)
        tokens = Tokens(sentences[places.start : places.stop], self.encoder.word_column, numbers)
        offsets = np.array(tokens.offsets)
        if not tokens.words:
            nothing = np.empty((0, len(self.tagset.tags)), np.float32)
            return Scored(numbers, tokens, offsets, nothing, np.empty(0, np.int32))
        if in_keras:
            outputs = self._keras_scorer(self.encoder.encode(tokens))
        else:
            outputs = self.numpy_network(tokens, offsets)
        return self._finish(Scored(numbers, tokens, offsets, outputs))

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

    def _span_probabilities(
        self, chunk: Scored, path: np.ndarray, starts: np.ndarray, ends: np.ndarray
    ) -> np.ndarray:
        return np.exp(sums_over(chunk.scores[np.arange(len(path)), path], starts, ends))


def build_predictor(network: Mapping[str, Any], *parts: Any) -> Predictor:
    return (GreedyPredictor if network["architecture"] == "greedy" else Predictor)(network, *parts)
