"""Every span of at least some probability, on the best path or not."""

import numpy as np

from .lattice import Lattice

# The network's tags are B, I, E and S for each label in turn, and then O.
_INSIDE, _END, _SINGLE = 1, 2, 3


def likely_spans(lattice: Lattice, least: float) -> tuple[np.ndarray, ...]:
    """Give the sorted starts, ends, last tags and probabilities of spans that reach ``least``.

    A span is no likelier than its prefix, so prefixes grow a token at a time for as long as
    they are likely enough. At most ``1 / least`` of them can pass through one token.
    """
    marginals = lattice.marginals()
    n_span_tags = marginals.shape[1] // 4 * 4
    starts, tags = np.nonzero(marginals[:, :n_span_tags] >= least)
    so_far = marginals[starts, tags]  # the probability of each prefix
    is_single, is_open = tags % 4 == _SINGLE, tags % 4 == 0
    found = [(starts[is_single], starts[is_single] + 1, tags[is_single], so_far[is_single])]
    starts, tags, so_far, length = starts[is_open], tags[is_open], so_far[is_open], 1
    while len(starts):
        lasts, begin = starts + length - 1, tags // 4 * 4
        closed = so_far * lattice.next_tag_probabilities(lasts, tags, begin + _END)
        kept = closed >= least
        found.append((starts[kept], lasts[kept] + 2, begin[kept] + _END, closed[kept]))
        so_far = so_far * lattice.next_tag_probabilities(lasts, tags, begin + _INSIDE)
        kept = so_far >= least
        starts, tags, so_far = starts[kept], begin[kept] + _INSIDE, so_far[kept]
        length += 1
    starts, ends, tags, probabilities = map(np.concatenate, zip(*found, strict=True))
    order = np.argsort(starts, kind="stable")
    return starts[order], ends[order], tags[order], np.minimum(probabilities[order], 1)
