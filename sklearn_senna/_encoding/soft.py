"""Tags that come with a teacher's probabilities."""

from collections.abc import Iterable, Sequence

import numpy as np

from .._utils.types import PartialTag, Tag
from ..tags import Span


class SoftTags(list[PartialTag]):
    """One sentence's likeliest tags. What cannot learn from probabilities sees a plain list.

    ``marginals`` is (n_tokens, n_names), and ``names`` are tags as a network scores them.
    """

    def __init__(
        self, tags: Iterable[PartialTag], marginals: np.ndarray, names: Sequence[Tag]
    ) -> None:
        super().__init__(tags)
        self.marginals = marginals
        self.names = names


class SoftSpans(list[Span]):
    """A teacher's spans, with its probability of these and of others that it considered."""

    def __init__(self, spans: Iterable[Span], probabilities: dict[Span, float]) -> None:
        super().__init__(spans)
        self.probabilities = probabilities
