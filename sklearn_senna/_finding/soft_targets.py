"""Targets for distillation: a teacher's answers and probabilities, as arrays for a cache."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np

from .._encoding.soft import SoftSpans, SoftTags
from .._encoding.tagset import TagSet
from ..tags import Span, spans_to_tags, tags_to_spans
from ..tags._spelling import join_tag
from .spans import TokenSpans


class TagTargets(NamedTuple):
    """Tags for tokens laid end to end. Spans are in IOBES tags, whatever the teacher's scheme."""

    names: np.ndarray  # the distinct tags
    path: np.ndarray  # the place in ``names`` of each token's best tag
    marginals: np.ndarray  # (n_tokens, n_names)
    n_overlapping: np.ndarray = np.array(0)  # how many spans were dropped for overlapping

    @classmethod
    def of_spans(cls, spans: TokenSpans, n_tokens: int) -> Self:
        """Write spans as tags. In a span of probability p, a token's tag has p and O has 1 - p."""
        # Of spans that are about as likely, such as a name and one inside it, the longer stays.
        flat = spans.likeliest(decimals=1)
        names = [join_tag(prefix, label) for label in sorted(set(flat.labels)) for prefix in "BIES"]
        names.append("O")
        places = {name: place for place, name in enumerate(names)}
        path = np.array([places[tag] for tag in spans_to_tags(flat.as_tuples(), n_tokens, "IOBES")])
        confidence = np.ones(n_tokens)
        for start, end, probability in zip(flat.starts, flat.ends, flat.probabilities, strict=True):
            confidence[start:end] = probability
        marginals = np.zeros((n_tokens, len(names)), np.float16)
        marginals[:, -1] = 1 - confidence
        marginals[np.arange(n_tokens), path] = confidence
        return cls(np.array(names), path, marginals, np.array(len(spans.starts) - len(flat.starts)))

    def by_sentence(self, offsets: np.ndarray, tagset: TagSet) -> Iterator[SoftTags]:
        """Give each sentence's tags, in the scheme and spelling of ``tagset``."""
        names, all_tags = self.names.tolist(), self.names[self.path].tolist()
        for start, end in pairwise(offsets.tolist()):
            tags = all_tags[start:end]
            if tagset.scheme is not None:
                tags = tagset.written(tags_to_spans(tags), len(tags))
            yield SoftTags(tags, self.marginals[start:end], names)


class SpanTargets(NamedTuple):
    """Spans for a student that scores spans, in order, counted through tokens laid end to end."""

    names: np.ndarray  # the distinct labels
    spans: np.ndarray  # (n_spans, 4): start, end, place in ``names``, and whether it was chosen
    probabilities: np.ndarray
    n_overlapping: np.ndarray = np.array(0)  # none are lost here

    @classmethod
    def of(cls, spans: TokenSpans, is_chosen: np.ndarray) -> Self:
        """Take the spans that a teacher considered, and say which of them are its answer."""
        names, labels = np.unique(spans.labels.astype(str), return_inverse=True)
        rows = np.column_stack([spans.starts, spans.ends, labels, is_chosen])
        return cls(names, rows, spans.probabilities.astype(np.float32))

    def by_sentence(self, offsets: np.ndarray, tagset: TagSet) -> Iterator[SoftSpans]:
        """Give each sentence's spans. They need no ``tagset``."""
        names = self.names.tolist()
        rows = list(zip(self.spans.tolist(), self.probabilities.tolist(), strict=True))
        bounds = np.searchsorted(self.spans[:, 0], offsets).tolist()
        for shift, (first, stop) in zip(offsets.tolist(), pairwise(bounds), strict=False):
            soft = SoftSpans([], {})
            for (start, end, label, is_chosen), probability in rows[first:stop]:
                span = Span(start - shift, end - shift, names[label])
                soft.probabilities[span] = probability
                if is_chosen:
                    soft.append(span)
            yield soft


SoftTargets = TagTargets | SpanTargets
