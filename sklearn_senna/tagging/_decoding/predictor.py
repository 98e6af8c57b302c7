"""The decoders of fitted networks, which score sentences a chunk at a time.

The *fused* path runs a small window network as one compiled kernel, from words straight to scores.
"""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from itertools import accumulate, chain, pairwise
from typing import ClassVar

import numpy as np
from joblib import effective_n_jobs
from scipy.special import softmax

from ..._encoding.context import are_whole, document_ranges, whole_documents
from ..._encoding.predicates import first_v_tag, predicate_span_tags
from ..._encoding.sentences import LONGEST_TOKEN, Tokens, check_sentences
from ..._encoding.text_words import TextWords
from ..._encoding.tokens import TokenEncoder
from ..._networks.heads import ChainHead, GreedyHead, TaggerHead
from ..._networks.network import TaggerNetwork
from ..._runtime.beam import GreedyWeights, beam_search
from ..._runtime.blocks import BLOCK
from ..._runtime.decoding import FORBIDDEN, Chain, viterbi
from ..._runtime.networks import NumpyTokenNetwork
from ..._training.engine import GPU_TOKENS, NUMPY_ENGINES, KerasEngine, uses_keras
from ..._utils.messages import located
from ..._utils.parameters import N_JOBS, check_argument
from ..._utils.processes import no_fork
from ..._utils.types import Sentence, Sentences, Tag, Weights
from ...text._bulk import Splits
from .decoder import Answer, Decoder, Request, Scored, sums_over

# Input is taken about this many tokens at a time, so that working memory stays in the cache.
CHUNK_TOKENS = 2048
# The fused path holds only scores, so it takes more tokens, and threads seldom wait for each other.
_FUSED_TOKENS, _FUSED_SCORES = 8192, 2**18


def sentence_ranges(sentences: list[Sentence], n_tokens: int) -> list[range]:
    """Cut sentences into chunks, each ending with the sentence that brings it to ``n_tokens``."""
    ends, chunks, start, done = list(accumulate(map(len, sentences))), [], 0, 0
    while (stop := bisect_left(ends, done + n_tokens, start) + 1) < len(sentences):
        chunks.append(range(start, stop))
        start, done = stop, ends[stop - 1]
    return [*chunks, range(start, len(sentences))]


class Predictor(Decoder):
    """A fitted network that ends in a chain of tags. A subclass has another ``head_type``."""

    head_type: ClassVar[type[TaggerHead]] = ChainHead
    encoder: TokenEncoder

    def __init__(self, network: TaggerNetwork, weights: Weights) -> None:
        self.numpy_network = NumpyTokenNetwork(network, weights)
        self.keras_engine = KerasEngine(network, weights)
        self.network = network
        self.encoder = network.encoder
        self.weights = weights
        self._prepare_decoding()

    def _prepare_decoding(self) -> None:
        """Take the tags and their transitions from the network's head."""
        head = self.network.head
        tagset, transitions = head.tagset, head.transitions(self.weights)
        super().__init__(tagset, Chain.among(tagset.legal_transitions(), *transitions))
        self._first_v_tag = first_v_tag(tagset) if self.encoder.predicate_input else -1

    def scored(self, request: Request, chunk_tokens: int | None = None) -> Iterator[Scored]:
        sentences, chunks, in_keras = self._plan(request, chunk_tokens)

        def score(places: range) -> Scored:
            with no_fork():
                return self._score(sentences, places, request.first, in_keras)

        return map(score, chunks)

    def answers(
        self, request: Request, answer: Callable[[Scored], Iterable[Answer]]
    ) -> list[Answer]:
        sentences, chunks, in_keras = self._plan(request)

        def work(places: range) -> Iterable[Answer]:
            with no_fork():
                return answer(self._score(sentences, places, request.first, in_keras))

        if len(chunks) == 1:
            return list(work(chunks[0]))
        if request.n_jobs is None:
            return list(chain.from_iterable(map(work, chunks)))
        check_argument("n_jobs", request.n_jobs, N_JOBS)
        with ThreadPoolExecutor(effective_n_jobs(request.n_jobs)) as pool:
            return list(chain.from_iterable(pool.map(work, chunks)))

    def quick_tags(self, X: Sentences) -> list[Tag] | None:
        """Tag ``X`` if it is one short list of str, where the general way is mostly overhead."""
        fused = self.numpy_network.fused
        if fused is None or type(X) is not list or len(X) != 1 or type(words := X[0]) is not list:
            return None
        try:
            if not 0 < len(words) <= BLOCK or len("".join(words)) > LONGEST_TOKEN:
                return None
        except TypeError:
            return None
        offsets = np.array((0, len(words)))
        with no_fork():
            classes = viterbi(fused(words, offsets), offsets, *self.chain, self.class_after)
            return self.tagset.classes[classes].tolist()

    @cached_property
    def _chunk_tokens(self) -> int:
        """About how many tokens to score at once."""
        if self.numpy_network.fused or self.numpy_network.fused_documents:
            return max(min(_FUSED_SCORES // len(self.tagset.tags), _FUSED_TOKENS), CHUNK_TOKENS)
        return CHUNK_TOKENS

    def takes_bare_words(self, splits: Splits, engine: str) -> bool:
        # Tokens past a limit go the general way, which says what is wrong with them.
        if self.numpy_network.fused is None or engine not in NUMPY_ENGINES or not len(splits.words):
            return False
        if sum(map(len, splits.texts)) <= min(LONGEST_TOKEN, BLOCK):  # spares a short call
            return True
        offsets = splits.sentence_offsets
        longest_token = (splits.ends - splits.starts).max()
        return longest_token <= LONGEST_TOKEN and (offsets[1:] - offsets[:-1]).max() <= BLOCK

    def scored_words(self, words: Sequence[str], offsets: np.ndarray) -> Iterator[Scored]:
        fused = self.numpy_network.fused
        assert fused is not None
        if len(words) <= self._chunk_tokens:
            yield Scored(range(len(offsets) - 1), offsets, fused(words, offsets))
            return
        n_chunks = -(-len(words) // self._chunk_tokens)
        cuts = np.unique(np.searchsorted(offsets, np.linspace(0, len(words), n_chunks + 1)))
        for first, stop in pairwise(cuts.tolist()):
            tokens = slice(offsets[first], offsets[stop])
            chunk_words = words.part(tokens) if isinstance(words, TextWords) else words[tokens]
            chunk_offsets = offsets[first : stop + 1] - offsets[first]
            yield Scored(range(first, stop), chunk_offsets, fused(chunk_words, chunk_offsets))

    def _plan(
        self, request: Request, chunk_tokens: int | None = None
    ) -> tuple[list[Sentence], list[range], bool]:
        """Check a request. Give its sentences, their chunks, and whether Keras scores them."""
        sentences = check_sentences(request.X, "X", request.first)
        self.encoder.refuse_lacking(sentences, request.first)
        in_keras = uses_keras(request.engine, lambda: sum(map(len, sentences)))
        # An ensemble names the size, and all its members must cut alike.
        cut = document_ranges if chunk_tokens or self.encoder.reads_documents else sentence_ranges
        chunk_tokens = chunk_tokens or (GPU_TOKENS if in_keras else self._chunk_tokens)
        return sentences, cut(sentences, chunk_tokens), in_keras

    def _score(
        self, sentences: list[Sentence], places: range, first: int, in_keras: bool
    ) -> Scored:
        """Score the chunk of ``sentences`` at ``places``; messages count them from ``first``."""
        numbers = range(first + places.start, first + places.stop)
        tokens = Tokens(sentences[places.start : places.stop], self.encoder.word_column, numbers)
        offsets = np.array(tokens.offsets)
        if not tokens.words:
            nothing = np.empty((0, len(self.tagset.tags)), np.float32)
            return Scored(numbers, offsets, nothing, np.empty(0, np.int32))
        if self.encoder.reads_documents:
            outputs = self._outputs_in_documents(tokens, offsets, in_keras)
        else:
            outputs = self._outputs(tokens, offsets, in_keras)
        decode = self.keras_engine.best_path if in_keras else None
        return self._finish(Scored(numbers, offsets, outputs, viterbi=decode), tokens)

    def _outputs(self, tokens: Tokens, offsets: np.ndarray, in_keras: bool) -> np.ndarray:
        if in_keras:
            return self.keras_engine.token_outputs(self.encoder.encode(tokens))
        return self.numpy_network(tokens, offsets)

    def _outputs_in_documents(
        self, tokens: Tokens, offsets: np.ndarray, in_keras: bool
    ) -> np.ndarray:
        """Run the network on whole documents, and give the outputs of the wanted sentences."""
        if are_whole(tokens.sentences):
            return self._outputs(tokens, offsets, in_keras)
        sentences, places = whole_documents(tokens.sentences)
        with located(f"in the documents of sentences {tokens.numbers[0]} to {tokens.numbers[-1]}"):
            whole = Tokens(sentences, tokens.word_column)
            outputs = self._outputs(whole, np.array(whole.offsets), in_keras)
        by_sentence = whole.by_sentence(outputs)
        return np.concatenate([by_sentence[place] for place in places])

    def _finish(self, chunk: Scored, tokens: Tokens) -> Scored:
        """Turn the network's outputs into the scores that are decoded."""
        # With semantic roles, each run of predicate tokens is a V span, and nothing else is.
        if (first := self._first_v_tag) >= 0:
            mask, places = predicate_span_tags(tokens)
            chunk.scores[:, first : first + 4] = FORBIDDEN
            chunk.scores[mask] = FORBIDDEN
            chunk.scores[np.flatnonzero(mask), first + places] = 0
        return chunk


class GreedyPredictor(Predictor):
    """Chooses tags from left to right, by a beam search.

    The network gives the words' part of the hidden layer, and the search adds the earlier tags'.
    """

    head_type = GreedyHead
    beam_size = 1

    @cached_property
    def _head_weights(self) -> GreedyWeights:
        return GreedyWeights.of(self.network.backbone.activation, self.weights)

    def _finish(self, chunk: Scored, tokens: Tokens) -> Scored:
        path, log_probabilities = beam_search(
            chunk.scores, chunk.offsets, *self._head_weights, *self.chain, self.beam_size
        )
        return chunk._replace(scores=log_probabilities, path=path)

    def tag_probabilities(self, chunk: Scored) -> np.ndarray:
        return softmax(chunk.scores.astype(float), axis=1)

    def _run_probabilities(
        self, chunk: Scored, path: np.ndarray, starts: np.ndarray, ends: np.ndarray
    ) -> np.ndarray:
        return np.exp(sums_over(chunk.scores[np.arange(len(path)), path], starts, ends))
