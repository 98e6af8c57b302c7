"""The fast path for a window network that reads documents.

A token's hidden units give two short vectors, "use" and "topic". A ReLU layer of "added" units
reads its use, the mean use of its word elsewhere in the document, and the other tokens' mean topic.
Tests hold it equal to ``_networks.document``, the general path.
"""

from collections.abc import Sequence

import numpy as np

from .._encoding.context import SAME_DOCUMENT, SAME_WORD, renumbered
from .._encoding.inputs import Encoded
from .._encoding.sentences import Word
from .._utils.types import Weights
from .first_layer import FirstLayer
from .fused import FusedWindow, add_mean_scores
from .jit import inlined_kernel, kernel
from .lanes import LANES, filled, larger, load, multiply_add, store
from .products import BLOCK_ROWS, multiply, panels
from .windows import add_to_means


@inlined_kernel
def _add_scaled(
    share: float, source: np.ndarray, start: int, target: np.ndarray, first: int, width: int
) -> None:
    """Add ``share`` times ``width`` numbers of ``source`` to ``target``; both count as flat."""
    factor = filled(np.float32(share))
    for unit in range(0, width, LANES):
        count = width - unit
        added, total = load(source, start + unit, count), load(target, first + unit, count)
        store(target, first + unit, count, multiply_add(factor, added, total))


@kernel
def _group_sums(
    values: np.ndarray, groups: np.ndarray, column: int, width: int
) -> tuple[np.ndarray, np.ndarray]:
    """Give each group's sum of ``width`` columns, and 1 / (its size - 1) to average the others."""
    sums, sizes = np.zeros((groups.max() + 1, width), np.float32), np.zeros(groups.max() + 1)
    for token in range(len(groups)):
        source = token * values.shape[1] + column
        _add_scaled(1.0, values, source, sums, groups[token] * width, width)
        sizes[groups[token]] += 1
    return sums, 1 / np.maximum(sizes - 1, 1)


@kernel
def _document_scores(
    values: np.ndarray,
    words: np.ndarray,
    documents: np.ndarray,
    offsets: np.ndarray,
    widths: tuple[int, int, int, int],
    middle: np.ndarray,
    top: np.ndarray,
    from_mean: np.ndarray,
) -> np.ndarray:
    """Give each token's tag scores, with what its document adds.

    A row of ``values`` has a token's use units, its topic units, and its scores from the window
    alone. ``words`` and ``documents`` number each token's groups. Of the packed matrices,
    ``middle`` gives the added units, ``top`` their scores, and ``from_mean`` the scores of their
    mean over the sentence.
    """
    n_use, n_topic, n_added, n_tags = widths
    stride, n_seen = values.shape[1], 2 * n_use + n_topic
    uses, use_shares = _group_sums(values, words, np.int64(0), n_use)
    topics, topic_shares = _group_sums(values, documents, n_use, n_topic)
    scores = np.empty((len(values), n_tags), np.float32)
    means = np.zeros((len(offsets) - 1 if len(from_mean) else 0, n_added), np.float32)
    for start in range(0, len(values), BLOCK_ROWS):
        stop = min(start + BLOCK_ROWS, len(values))
        seen = np.zeros((stop - start, n_seen), np.float32)
        for token in range(start, stop):
            source, row = token * stride, (token - start) * n_seen
            _add_scaled(1.0, values, source, seen, row, n_use)
            share = use_shares[words[token]]
            _add_scaled(share, uses, words[token] * n_use, seen, row + n_use, n_use)
            _add_scaled(-share, values, source, seen, row + n_use, n_use)
            share = topic_shares[documents[token]]
            _add_scaled(share, topics, documents[token] * n_topic, seen, row + 2 * n_use, n_topic)
            _add_scaled(-share, values, source + n_use, seen, row + 2 * n_use, n_topic)
        added = np.empty((stop - start, n_added), np.float32)
        multiply(seen, middle, added)
        for cell in range(0, added.size, LANES):  # the ReLU
            count = added.size - cell
            store(added, cell, count, larger(load(added, cell, count), filled(0.0)))
        multiply(added, top, scores[start:stop])
        if len(means):
            add_to_means(added, offsets, start, means)
        for token in range(start, stop):
            source = token * stride + n_use + n_topic
            _add_scaled(1.0, values, source, scores, token * n_tags, n_tags)
    add_mean_scores(means, from_mean, offsets, scores)
    return scores


class FusedDocuments:
    """Gives the tag scores of whole documents, of up to ``MOST_FUSED`` words in all.

    The head reads the window's units and the document's. It is linear, so one ``FusedWindow`` gives
    the window's part of the scores together with the use and topic units, and a kernel adds the
    rest.
    """

    def __init__(self, first_layer: FirstLayer, activation: str, weights: Weights) -> None:
        n_hidden, n_tags = len(weights["uses/kernel"]), len(weights["scores/bias"])
        layers, no_bias = ("uses", "topic", "scores"), np.zeros(n_tags, np.float32)
        joined = np.hstack([weights[f"{name}/kernel"][:n_hidden] for name in layers])
        of_window = {
            "scores/kernel": joined,
            "scores/bias": np.hstack([weights[f"{name}/bias"] for name in layers]),
        }
        top = panels(weights["scores/kernel"][n_hidden:], no_bias)
        from_mean = top[:0]
        if (kernel := weights.get("mean_scores/kernel")) is not None:
            before = joined.shape[1] - n_tags
            of_window["mean_scores/kernel"] = np.pad(kernel[:n_hidden], [(0, 0), (before, 0)])
            from_mean = panels(kernel[n_hidden:], no_bias)
        self._window = FusedWindow(first_layer, activation, of_window, are_tags=False)
        widths = tuple(len(weights[f"{n}/bias"]) for n in ("uses", "topic", "document", "scores"))
        middle = panels(weights["document/kernel"], weights["document/bias"])
        self._parameters = widths, middle, top, from_mean

    def __call__(self, words: Sequence[Word], groups: Encoded, offsets: np.ndarray) -> np.ndarray:
        values, word_ids = self._window(words, offsets), renumbered(np.asarray(groups[SAME_WORD]))
        documents = np.asarray(groups[SAME_DOCUMENT], np.int32)
        return _document_scores(values, word_ids, documents, offsets, *self._parameters)
