"""From the scores of any tagger to the caller's tags and their probabilities.

*Tags* are the network's (IOBES, for spans), and *classes* the same in the caller's scheme. A *path*
is a tag index for each token. The *chain* scores transitions; a *temperature* divides all scores.
"""

import copy
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple, Self, TypeVar

import numpy as np

from ..._encoding.sentences import Sliced
from ..._encoding.tagset import TagSet
from ..._encoding.tokens import TokenEncoder
from ..._finding.spans import BEST_PATH, ScoredSpans, TokenSpans, Wanted
from ..._runtime.decoding import FORBIDDEN, Chain, viterbi
from ..._runtime.lattice import ChainOdds, Lattice
from ..._runtime.likely_spans import likely_spans
from ..._runtime.nbest import best_paths
from ..._runtime.quick_spans import QuickSpans
from ..._utils.processes import no_fork
from ..._utils.types import Sentences, Tag
from ...tags import spans_to_tags
from ...tags._spelling import IO
from ...text._bulk import Splits

# What a method gives for one sentence.
Answer = TypeVar("Answer")

# A network that has not been calibrated is surer than it is right, by about this much.
_TEACHING_TEMPERATURE = 1.5


class Scored(NamedTuple):
    """A chunk of consecutive sentences, with a score for each tag at each token."""

    numbers: range  # of the sentences, in the caller's input
    offsets: np.ndarray  # (n_sentences + 1,): the sentences' bounds among the chunk's tokens
    scores: np.ndarray  # (n_tokens, n_tags)
    path: np.ndarray | None = None  # (n_tokens,), if the tagger has chosen the tags itself
    votes: np.ndarray | None = None  # (n_members, n_tokens): the paths of an ensemble's hard vote
    # From scores and offsets to the best path, in place of the compiled kernel.
    viterbi: Callable[[np.ndarray, np.ndarray], np.ndarray] | None = None

    def copied(self) -> "Scored":
        """Give the chunk with scores of its own, which may be overwritten."""
        return Scored(self.numbers, self.offsets, self.scores.copy(), *self[3:])

    def by_sentence(self, values: Sliced) -> list[Sliced]:
        """Cut a list or an array with one entry for each token into sentences."""
        return [values[start:end] for start, end in pairwise(self.offsets.tolist())]


@dataclass(slots=True)
class Request:
    """Sentences to score, and how."""

    X: Sentences
    engine: str = "auto"
    n_jobs: int | None = None
    first: int = 0  # the number of the first sentence, for messages


class Decoder:
    """Turns scores into answers, under the transitions of a chain. A subclass gives the scores.

    The methods that take a chunk may overwrite its scores. ``encoder`` is that of the network
    behind the scores, if there is one.
    """

    temperature = 1.0
    encoder: TokenEncoder | None = None
    _quick: QuickSpans | None = None

    def __init__(self, tagset: TagSet, chain: Chain) -> None:
        self.tagset = tagset
        self.chain = chain
        self.class_after = tagset.class_after()  # [previous tag, tag] to class; row -1: no previous

    def scored(self, request: Request) -> Iterator[Scored]:
        """Score the sentences, a chunk at a time."""
        raise NotImplementedError

    def takes_bare_words(self, splits: Splits, engine: str) -> bool:
        """Tell whether :meth:`scored_words` can score these tokens."""
        return False

    def scored_words(self, words: Sequence[str], offsets: np.ndarray) -> Iterator[Scored]:
        """Score words that are laid end to end, making no object for a token or a sentence."""
        raise NotImplementedError

    def answers(
        self, request: Request, answer: Callable[[Scored], Iterable[Answer]]
    ) -> list[Answer]:
        """Score the sentences, and gather what ``answer`` gives for each chunk."""
        answers: list[Answer] = []
        for chunk in self.scored(request):
            with no_fork():
                answers += answer(chunk)
        return answers

    def softened(self) -> Self:
        """Give this decoder as a teacher for distillation: less confident, unless calibrated."""
        if self.temperature != 1:
            return self
        teacher = copy.copy(self)
        teacher.temperature = _TEACHING_TEMPERATURE
        return teacher

    @cached_property
    def same_tags(self) -> np.ndarray:
        """The table that makes ``viterbi`` give tags as the network numbers them, not classes."""
        return np.tile(np.arange(len(self.tagset.tags), dtype=np.int32), (len(self.class_after), 1))

    def path(self, chunk: Scored) -> np.ndarray:
        """Give the place in ``tagset.tags`` of each token's tag on the best path."""
        if chunk.path is not None:
            return chunk.path
        if chunk.viterbi is not None:
            return chunk.viterbi(chunk.scores, chunk.offsets)
        return viterbi(chunk.scores, chunk.offsets, *self.chain, self.same_tags)

    def classes_along(self, path: np.ndarray, offsets: np.ndarray) -> np.ndarray:
        """Give the place in ``tagset.classes`` of each of a path's tags."""
        previous = np.concatenate([[0], path])
        previous[offsets] = len(self.tagset.tags)
        return self.class_after[previous[:-1], path]

    def lattice(self, chunk: Scored) -> Lattice:
        """Give the sums over all of a chunk's paths."""
        return Lattice(chunk.scores, chunk.offsets, self._quick_spans().odds)

    def _quick_spans(self) -> QuickSpans:
        # Kept, since with many tags the chain's odds cost far more than a sentence does.
        if self._quick is None or self._quick.odds.temperature != self.temperature:
            self._quick = QuickSpans(ChainOdds(self.chain, self.temperature))
        return self._quick

    def tags(self, chunk: Scored) -> list[list[Tag]]:
        """Give each sentence's best tags, in the caller's scheme."""
        if chunk.path is None and chunk.viterbi is None:
            classes = viterbi(chunk.scores, chunk.offsets, *self.chain, self.class_after)
        else:
            classes = self.classes_along(self.path(chunk), chunk.offsets)
        return chunk.by_sentence(self.tagset.classes.take(classes).tolist())

    def tag_probabilities(self, chunk: Scored) -> np.ndarray:
        """Give the probability of each of the network's tags at each token."""
        return self.lattice(chunk).marginals()

    def probabilities(self, chunk: Scored) -> list[np.ndarray]:
        """Give, for each sentence, the probability of each of the caller's tags at each token."""
        by_class = self.tag_probabilities(chunk)
        if self.tagset.scheme is not None:
            is_class = self.tagset.class_of_tag[:, None] == np.arange(len(self.tagset.classes))
            by_class = np.minimum(by_class @ is_class, 1)
        return chunk.by_sentence(by_class)

    def spans(self, chunk: Scored) -> list[ScoredSpans]:
        """Give each sentence's best spans."""
        return self.find(chunk, BEST_PATH).by_sentence(chunk.offsets)

    def find(self, chunk: Scored, wanted: Wanted) -> TokenSpans:
        """Give the wanted spans in order, counted through the chunk."""
        if wanted.threshold is None:
            return self.best(chunk)
        spans = self.likely(chunk, wanted.threshold)
        return spans if wanted.keeps_overlaps else self.chosen(spans)

    def best(self, chunk: Scored) -> TokenSpans:
        """Give the spans of the best path."""
        return self.spans_along(self.path(chunk.copied()), chunk)

    def likely(self, chunk: Scored, least: float) -> TokenSpans:
        """Give the spans of at least that probability, whether or not they clash."""
        if chunk.path is not None:  # no chain stands behind it, so it knows no other spans
            spans = self.best(chunk)
            return spans.take(spans.probabilities >= least)
        found = self._quick_spans()(chunk.scores, chunk.offsets, None, least)
        starts, ends, tags, probabilities = found or likely_spans(self.lattice(chunk), least)
        # A label's tags are numbered in the labels' order, and numbers sort faster than text.
        order = np.lexsort((tags, -ends, starts))
        return TokenSpans(starts, ends, self.tagset.span_parts[2][tags], probabilities).take(order)

    def chosen(self, spans: TokenSpans) -> TokenSpans:
        """Keep the likelier of any two spans that overlap."""
        return spans.likeliest()

    def considered(self, chunk: Scored) -> tuple[TokenSpans, np.ndarray]:
        """Give the spans to distil into a student, and a mask of those that are predicted."""
        spans = self.softened().best(chunk)
        return spans, np.ones(len(spans.starts), bool)

    def pin(self, chunk: Scored, spans: TokenSpans) -> None:
        """Allow the tokens of these spans only their tags, or only O where the label is unknown."""
        places = {tag: place for place, tag in enumerate(self.tagset.tags)}
        if chunk.path is not None or "O" not in places:
            return
        if self.tagset.scheme == IO:  # where two neighbours of one label would leave no legal path
            places = {"O": places["O"]}
        for start, end, label in spans.as_tuples():
            tags = spans_to_tags([(0, end - start, label)], end - start, "IOBES")
            chunk.scores[start:end] = FORBIDDEN
            chunk.scores[np.arange(start, end), [places.get(tag, places["O"]) for tag in tags]] = 0

    def spans_along(self, path: np.ndarray, chunk: Scored) -> TokenSpans:
        """Give a path's spans, each with the probability of all the paths that hold it."""
        opens, closes, labels = self.tagset.span_parts
        has_chain = chunk.path is None and chunk.votes is None
        if has_chain and (found := self._quick_spans()(chunk.scores, chunk.offsets, path, 0.0)):
            starts, ends, tags, probabilities = found
            return TokenSpans(starts, ends, labels[tags], probabilities)
        starts, ends = np.flatnonzero(opens[path]), np.flatnonzero(closes[path]) + 1
        probabilities = self._run_probabilities(chunk, path, starts, ends)
        return TokenSpans(starts, ends, labels[path[starts]], probabilities)

    def _run_probabilities(
        self, chunk: Scored, path: np.ndarray, starts: np.ndarray, ends: np.ndarray
    ) -> np.ndarray:
        """Give, for each of some runs of tokens, the probability of the path's tags there."""
        if not len(starts):
            return np.empty(0)
        return np.exp(self.lattice(chunk).log_run_probabilities(path, starts, ends))

    def best_log_probabilities(self, chunk: Scored) -> np.ndarray:
        """Give the log probability of each sentence's best path."""
        lattice = self.lattice(chunk)
        return lattice.log_path_probabilities(self.path(chunk))

    def confidence(self, chunk: Scored) -> np.ndarray:
        """Give the log probability that each sentence's whole answer is right."""
        if not len(chunk.scores):
            return np.zeros(len(chunk.numbers))
        if chunk.path is None:
            return self.best_log_probabilities(chunk)
        starts, ends = chunk.offsets[:-1], chunk.offsets[1:]
        return np.log(np.maximum(self._run_probabilities(chunk, chunk.path, starts, ends), 1e-300))

    def best_few(self, chunk: Scored, n: int) -> list[list[tuple[list[Tag], float]]]:
        """Give each sentence's ``n`` likeliest paths, with their log probabilities."""
        # viterbi overwrites each score with that of the best path into it, which best_paths needs.
        leads = self.best_log_probabilities(chunk._replace(viterbi=None)).tolist()
        answers = []
        for lead, scores in zip(leads, chunk.by_sentence(chunk.scores), strict=True):
            ranked = []
            for path, behind in best_paths(scores, self.chain, n):
                tags = self.tagset.classes[self.classes_along(path, np.array([0]))].tolist()
                ranked.append((tags, lead - behind / self.temperature))
            answers.append(ranked)
        return answers


def sums_over(values: np.ndarray, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """Sum the last axis over each span."""
    so_far = np.cumulative_sum(values, axis=-1, dtype=float, include_initial=True)
    return so_far[..., ends] - so_far[..., starts]
