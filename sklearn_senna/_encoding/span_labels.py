"""The label set of a network that scores whole spans, rather than a tag for each token."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from typing import Any, Self

import numpy as np

from .._utils.messages import counted, warn
from .._utils.types import State
from ..exceptions import Argument, InputWarning
from ..tags import Span
from ..tags._span_lists import SPANS, kind_of_overlap, overlaps, stacked_tags
from .sentences import Numbers
from .tagset import MOST_TAGS, TagSet


@dataclass
class SpanLabels(TagSet):
    """The ``TagSet`` of a ``SpanTagger``: ``tags`` are the labels, and ``y`` holds span lists."""

    # The kinds of overlap among training spans, such as nesting. Predictions may have only these.
    overlaps: list[str] = field(default_factory=list)
    lengths: Counter[int] = field(default_factory=Counter)  # spans by length; only in training

    @classmethod
    def learn(cls, y: Sequence[Any], tag_scheme: str, numbers: Numbers | None = None) -> Self:
        return cls(SPANS, []).grown(y, tag_scheme)

    def grown(self, y: Sequence[Any], tag_scheme: str, numbers: Numbers | None = None) -> Self:
        """Give a label set that also holds the labels, overlaps and lengths of ``y``'s spans."""
        spans = list(chain.from_iterable(y))
        labels = sorted({*self.tags, *(span.label for span in spans)})
        if len(labels) > MOST_TAGS:
            raise ValueError(
                f"y has {len(labels):,} different labels, and the limit is {MOST_TAGS:,}. "
                "A span is (start, end, label), and not (start, end, text)."
            )
        kinds = {kind_of_overlap(*pair) for sentence in y for pair in overlaps(sentence)}
        lengths = self.lengths + Counter(span.end - span.start for span in spans)
        return type(self)(SPANS, labels, overlaps=sorted({*self.overlaps, *kinds}), lengths=lengths)

    def check_learnable(self, max_length: int) -> None:
        """Refuse labels with no span, and warn of spans that are over ``max_length``."""
        if not self.tags:
            raise ValueError("y has no span, so there is nothing to learn; label at least one.")
        if n_longer := sum(n for length, n in self.lengths.items() if length > max_length):
            problem = (
                f"{counted(n_longer, 'span')} of {self.lengths.total():,} in y cannot be learned "
                f"or found, being longer than {counted(max_length, 'token')}."
            )
            warn(InputWarning(problem, "Set ", Argument("max_length", max(self.lengths)), "."))

    def standard(self, y: Sequence[Any]) -> Sequence[Any]:
        return y

    def written(self, spans: Iterable[Span], length: int) -> list[str]:
        """Give a tag for each token; overlapping spans share one, as in ``I-ORG|B-LOC``."""
        return stacked_tags(spans, length)

    def attributes(self) -> State:
        return {"classes_": self.classes.copy(), "tag_scheme_": self.scheme}

    @cached_property
    def classes(self) -> np.ndarray:
        return np.array(self.tags, dtype=object)
