"""From the scores of any tagger to the caller's tags and their probabilities."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple, TypeVar

import numpy as np

from .._encoding.sentences import Tokens
from .._encoding.tagset import TagSet
from .._processes import no_fork
from .._runtime.decoding import Chain, viterbi
from .._runtime.lattice import Lattice
from .._runtime.nbest import best_paths
from .._types import Sentences, Tag
from ..tags import Span

# What a method gives for one sentence.
Answer = TypeVar("Answer")


class Scored(NamedTuple):
    """Tag scores of consecutive sentences, with their offsets."""

    numbers: range
    tokens: Tokens
    offsets: np.ndarray
    scores: np.ndarray  # (n_tokens, n_tags)
    path: np.ndarray | None = None  # where the tagger has chosen one itself
    votes: np.ndarray | None = None  # (n_members, n_tokens), where that was by their paths


@dataclass(slots=True)
class Request:
    """Sentences to score, and how."""

    X: Sentences
    engine: str = "auto"
    n_jobs: int | None = None
    first: int = 0  # the number of the first sentence, for messages


def object_array(items: list[Answer]) -> np.ndarray:
    return np.fromiter(items, object, len(items))


class Decoder:
    """Its methods on a chunk give one answer for each sentence, and may overwrite the scores."""

    temperature = 1.0

    def __init__(self, tagset: TagSet, chain: Chain) -> None:
        self.tagset = tagset
        self.chain = chain
        self.class_after = tagset.class_after()

    def scored(self, request: Request) -> Iterator[Scored]:
        raise NotImplementedError

    def answers(
        self, request: Request, answer: Callable[[Scored], Iterable[Answer]]
    ) -> list[Answer]:
        answers: list[Answer] = []
        for chunk in self.scored(request):
            with no_fork():
                answers += answer(chunk)
        return answers

    @cached_property
    def same_tags(self) -> np.ndarray:
        """Makes ``viterbi`` give tags as the network numbers them, not classes."""
        return np.tile(np.arange(len(self.tagset.tags), dtype=np.int32), (len(self.class_after), 1))

    def path(self, chunk: Scored) -> np.ndarray:
        """Give each token's place in ``tagset.tags``."""
        if chunk.path is not None:
            return chunk.path
        return viterbi(chunk.scores, chunk.offsets, *self.chain, self.same_tags)

    def lattice(self, chunk: Scored) -> Lattice:
        return Lattice(chunk.scores, chunk.offsets, self.chain, self.temperature)

    def tags(self, chunk: Scored) -> list[list[Tag]]:
        if chunk.path is None:
            classes = viterbi(chunk.scores, chunk.offsets, *self.chain, self.class_after)
        else:
            classes = self._classes(chunk.path, chunk.offsets)
        return chunk.tokens.by_sentence(self.tagset.classes.take(classes).tolist())

    def probabilities(self, chunk: Scored) -> list[np.ndarray]:
        by_class = self.tag_probabilities(chunk)
        if self.tagset.scheme is not None:
            is_class = self.tagset.class_of_tag[:, None] == np.arange(len(self.tagset.classes))
            by_class = np.minimum(by_class @ is_class, 1)
        return chunk.tokens.by_sentence(by_class)

    def spans(self, chunk: Scored) -> list[list[tuple[Span, float]]]:
        path = self.path(chunk._replace(scores=chunk.scores.copy()))
        opens, closes, labels = self.tagset.span_parts
        starts, ends = np.flatnonzero(opens[path]), np.flatnonzero(closes[path]) + 1
        bounds = np.searchsorted(starts, chunk.offsets)
        shifts = np.repeat(chunk.offsets[:-1], np.diff(bounds))
        fields = starts - shifts, ends - shifts, labels[path[starts]]
        spans = map(Span, *(field.tolist() for field in fields))
        chances = self._span_probabilities(chunk, path, starts, ends).tolist()
        pairs = list(zip(spans, chances, strict=True))
        return [pairs[first:stop] for first, stop in pairwise(bounds.tolist())]

    def best_log_probabilities(self, chunk: Scored) -> np.ndarray:
        lattice = self.lattice(chunk)
        return lattice.log_path_probabilities(self.path(chunk))

    def best_few(self, chunk: Scored, n: int) -> list[list[tuple[list[Tag], float]]]:
        # This runs viterbi, which leaves the scores as best_paths needs them.
        leads = self.best_log_probabilities(chunk).tolist()
        answers = []
        for lead, best in zip(leads, chunk.tokens.by_sentence(chunk.scores), strict=True):
            ranked = []
            for path, behind in best_paths(best, self.chain, n):
                tags = self.tagset.classes[self._classes(path, np.array([0]))].tolist()
                ranked.append((tags, lead - behind / self.temperature))
            answers.append(ranked)
        return answers

    def tag_probabilities(self, chunk: Scored) -> np.ndarray:
        return self.lattice(chunk).marginals()

    def _span_probabilities(
        self, chunk: Scored, path: np.ndarray, starts: np.ndarray, ends: np.ndarray
    ) -> np.ndarray:
        return np.exp(self.lattice(chunk).log_run_probabilities(path, starts, ends))

    def _classes(self, path: np.ndarray, offsets: np.ndarray) -> np.ndarray:
        previous = np.concatenate([[0], path])
        previous[offsets] = len(self.tagset.tags)
        return self.class_after[previous[:-1], path]


def sums_over(values: np.ndarray, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """Sum the last axis over each span."""
    so_far = np.cumulative_sum(values, axis=-1, dtype=float, include_initial=True)
    return so_far[..., ends] - so_far[..., starts]
