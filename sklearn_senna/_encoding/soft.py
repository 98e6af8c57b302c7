"""Labels for distillation: tags or spans that carry the teacher model's probabilities."""

from collections.abc import Iterable, Sequence

import numpy as np

from .._utils.types import PartialTag, Tag
from ..tags import Span


class SoftTags(list[PartialTag]):
    """One sentence's likeliest tags, with the teacher's probability of every tag at each token.

    ``marginals`` is (n_tokens, n_names), and ``names`` are its tags, in IOBES for spans. To a
    tagger that cannot learn from probabilities, it is a plain list.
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
