"""From the scores of any tagger to the caller's tags and their probabilities."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise, repeat
from typing import NamedTuple, TypeVar

import numpy as np

from ..._encoding.sentences import Tokens
from ..._encoding.tagset import TagSet
from ..._runtime.decoding import Chain, viterbi
from ..._runtime.lattice import ChainOdds, Lattice
from ..._runtime.likely_spans import likely_spans
from ..._runtime.nbest import best_paths
from ..._utils.processes import no_fork
from ..._utils.types import Sentences, Tag
from ...tags import Span
from ...tags._span_lists import in_order, without_clashes

# What a method gives for one sentence.
Answer = TypeVar("Answer")
Fields = TypeVar("Fields", bound=tuple)


class Scored(NamedTuple):
    """Tag scores of consecutive sentences, with their offsets."""

    numbers: range
    tokens: Tokens
    offsets: np.ndarray
    scores: np.ndarray  # (n_tokens, n_tags)
    path: np.ndarray | None = None  # where the tagger has chosen one itself
    votes: np.ndarray | None = None  # (n_members, n_tokens), where that was by their paths
    # From scores and offsets to the best path, in place of the compiled kernel.
    viterbi: Callable[[np.ndarray, np.ndarray], np.ndarray] | None = None


@dataclass(slots=True)
class Request:
    """Sentences to score, and how."""

    X: Sentences
    engine: str = "auto"
    n_jobs: int | None = None
    first: int = 0  # the number of the first sentence, for messages


class Wanted(NamedTuple):
    """Which spans to give: with a threshold, all that are so likely, on the best path or not."""

    threshold: float | None = None
    keeps_overlaps: bool = False


USUAL = Wanted()
Found = list[tuple[Span, float]]  # one sentence's spans, with their probabilities


class SpanArrays(NamedTuple):
    """Spans in order, counted through all the tokens of some sentences."""

    starts: np.ndarray
    ends: np.ndarray
    labels: np.ndarray
    chances: np.ndarray


def object_array(items: Sequence[Answer]) -> np.ndarray:
    return np.fromiter(items, object, len(items))


class Decoder:
    """Its methods on a chunk give one answer for each sentence, and may overwrite the scores."""

    temperature = 1.0
    _odds: ChainOdds | None = None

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
        if chunk.viterbi is not None:
            return chunk.viterbi(chunk.scores, chunk.offsets)
        return viterbi(chunk.scores, chunk.offsets, *self.chain, self.same_tags)

    def lattice(self, chunk: Scored) -> Lattice:
        return Lattice(chunk.scores, chunk.offsets, self._chain_odds())

    def _chain_odds(self) -> ChainOdds:
        """With many tags, these cost far more than a sentence does."""
        if self._odds is None or self._odds.temperature != self.temperature:
            self._odds = ChainOdds(self.chain, self.temperature)
        return self._odds

    def tags(self, chunk: Scored) -> list[list[Tag]]:
        if chunk.path is None and chunk.viterbi is None:
            classes = viterbi(chunk.scores, chunk.offsets, *self.chain, self.class_after)
        else:
            classes = self.classes_along(self.path(chunk), chunk.offsets)
        return chunk.tokens.by_sentence(self.tagset.classes.take(classes).tolist())

    def probabilities(self, chunk: Scored) -> list[np.ndarray]:
        by_class = self.tag_probabilities(chunk)
        if self.tagset.scheme is not None:
            is_class = self.tagset.class_of_tag[:, None] == np.arange(len(self.tagset.classes))
            by_class = np.minimum(by_class @ is_class, 1)
        return chunk.tokens.by_sentence(by_class)

    def spans(self, chunk: Scored) -> list[Found]:
        path = self.path(chunk._replace(scores=chunk.scores.copy()))
        return _by_sentence(chunk.offsets, *self.spans_along(path, chunk))

    def spans_along(self, path: np.ndarray, chunk: Scored) -> SpanArrays:
        opens, closes, labels = self.tagset.span_parts
        starts, ends = np.flatnonzero(opens[path]), np.flatnonzero(closes[path]) + 1
        chances = self._span_probabilities(chunk, path, starts, ends)
        return SpanArrays(starts, ends, labels[path[starts]], chances)

    def likely(self, chunk: Scored, least: float) -> list[dict[Span, float]]:
        """Give each sentence's spans of at least that probability, whether or not they clash."""
        if chunk.path is not None:  # no chain stands behind it, so it knows no other spans
            return [{span: p for span, p in own if p >= least} for own in self.spans(chunk)]
        starts, ends, tags, chances = likely_spans(self.lattice(chunk), least)
        labels = self.tagset.span_parts[2][tags]
        return list(map(dict, _by_sentence(chunk.offsets, starts, ends, labels, chances)))

    def chosen(self, chances: dict[Span, float]) -> list[Span]:
        """Of two spans that may not overlap as they do, keep the likelier."""
        if len(chances) < 2:
            return list(chances)
        ranked = sorted(chances, key=chances.__getitem__, reverse=True)
        return in_order(without_clashes(ranked, getattr(self.tagset, "overlaps", ())))

    def wanted_spans(self, chunk: Scored, wanted: Wanted) -> list[Found]:
        if wanted.threshold is None:
            return self.spans(chunk)
        choose = in_order if wanted.keeps_overlaps else self.chosen
        return [
            [(span, chances[span]) for span in choose(chances)]
            for chances in self.likely(chunk, wanted.threshold)
        ]

    def best_log_probabilities(self, chunk: Scored) -> np.ndarray:
        lattice = self.lattice(chunk)
        return lattice.log_path_probabilities(self.path(chunk))

    def sureness(self, chunk: Scored) -> np.ndarray:
        """Give the log probability that a sentence's whole answer is right."""
        if not len(chunk.scores):
            return np.zeros(len(chunk.numbers))
        if chunk.path is None:
            return self.best_log_probabilities(chunk)
        chances = self._span_probabilities(chunk, chunk.path, chunk.offsets[:-1], chunk.offsets[1:])
        return np.log(np.maximum(chances, 1e-300))

    def best_few(self, chunk: Scored, n: int) -> list[list[tuple[list[Tag], float]]]:
        # This runs the kernel, which leaves the scores as best_paths needs them.
        leads = self.best_log_probabilities(chunk._replace(viterbi=None)).tolist()
        answers = []
        for lead, best in zip(leads, chunk.tokens.by_sentence(chunk.scores), strict=True):
            ranked = []
            for path, behind in best_paths(best, self.chain, n):
                tags = self.tagset.classes[self.classes_along(path, np.array([0]))].tolist()
                ranked.append((tags, lead - behind / self.temperature))
            answers.append(ranked)
        return answers

    def tag_probabilities(self, chunk: Scored) -> np.ndarray:
        return self.lattice(chunk).marginals()

    def _span_probabilities(
        self, chunk: Scored, path: np.ndarray, starts: np.ndarray, ends: np.ndarray
    ) -> np.ndarray:
        if not len(starts):
            return np.empty(0)
        # Only the sentences that have a span need the sums over their paths.
        lengths = np.diff(chunk.offsets) * (np.diff(np.searchsorted(starts, chunk.offsets)) > 0)
        kept = np.flatnonzero((lengths > 0).repeat(np.diff(chunk.offsets)))
        offsets = np.cumulative_sum(lengths, include_initial=True)
        lattice = Lattice(chunk.scores.take(kept, axis=0), offsets, self._chain_odds())
        firsts = np.searchsorted(kept, starts)
        return np.exp(lattice.log_run_probabilities(path[kept], firsts, firsts + ends - starts))

    def classes_along(self, path: np.ndarray, offsets: np.ndarray) -> np.ndarray:
        previous = np.concatenate([[0], path])
        previous[offsets] = len(self.tagset.tags)
        return self.class_after[previous[:-1], path]


def _by_sentence(
    offsets: np.ndarray,
    starts: np.ndarray,
    ends: np.ndarray,
    labels: np.ndarray,
    chances: np.ndarray,
) -> list[Found]:
    """The spans are counted through all the sentences' tokens, and stand in order."""
    bounds = np.searchsorted(starts, offsets)
    shifts = np.repeat(offsets[:-1], np.diff(bounds))
    fields = (starts - shifts).tolist(), (ends - shifts).tolist(), labels.tolist()
    pairs = list(zip(named_tuples(Span, *fields), chances.tolist(), strict=True))
    return [pairs[first:stop] for first, stop in pairwise(bounds.tolist())]


def named_tuples(kind: type[Fields], *columns: Iterable[object]) -> Iterator[Fields]:
    """Skip the class's own constructor, which runs in Python and takes three times as long."""
    return map(tuple.__new__, repeat(kind), zip(*columns, strict=True))


def sums_over(values: np.ndarray, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """Sum the last axis over each span."""
    so_far = np.cumulative_sum(values, axis=-1, dtype=float, include_initial=True)
    return so_far[..., ends] - so_far[..., starts]
