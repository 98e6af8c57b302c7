"""The lookup tables and the convolution over them, with which every network over tokens starts.

The convolution is linear in each word, so what a word adds from each place of a window, its
projection, is computed once for its type. A token then costs one row addition for each place.
"Columns" are the inputs that depend on more than the word, and so are projected for each token.
"""

from collections.abc import Callable, Sequence
from functools import cache, partial

import numpy as np

from .._encoding.inputs import N_RESERVED, Encoded, Input
from .._encoding.pretrained import Pretrained
from .._encoding.sentences import Word
from .._encoding.tokens import TokenEncoder
from .._networks.operations import Window, widest_margin
from .._utils.bags import Bags
from .._utils.types import Weights
from ..vectors import WordVectors
from .cache import CACHE_BYTES, TypeCache
from .jit import kernel
from .products import Product
from .spelling import Speller
from .windows import UNBOUNDED, side_by_side, sum_windows
from .word_index import PlainPieces, WordIndex


@kernel
def _sum_bags(
    offsets: np.ndarray, ids: np.ndarray, weights: np.ndarray, table: np.ndarray
) -> np.ndarray:
    """Give each bag's weighted sum of the table's rows."""
    sums = np.zeros((len(offsets) - 1, table.shape[1]), np.float32)
    for bag in range(len(sums)):
        for member in range(offsets[bag], offsets[bag + 1]):
            weight, row = weights[member], table[ids[member]]
            for unit in range(len(row)):
                sums[bag, unit] += weight * row[unit]
    return sums


def embedder(source: Input, weights: Weights) -> Callable[[Encoded], np.ndarray]:
    """Give a function from encoded tokens to one input's part of their vectors."""
    matrix = weights.get(f"{source.layer_name}/kernel")
    narrow = None if matrix is None else Product(matrix)
    return partial(_embed, source, weights=weights, narrow=narrow)


def _embed(
    source: Input, encoded: Encoded, weights: Weights, narrow: Product | None = None
) -> np.ndarray:
    """Give one input's part of the tokens' vectors. ``narrow`` projects a wide dense input."""
    values = encoded[source.name]
    if isinstance(values, Bags):
        table = weights[f"{source.layer_name}/embeddings"]
        return _sum_bags(values.offsets, values.ids, values.weights, table)
    if source.kind == "lookup":
        return weights[f"{source.layer_name}/embeddings"].take(values, axis=0)
    if isinstance(source, Pretrained) and source.tuned:
        is_tuned = np.asarray(encoded[source.tuned.name])[:, None] >= N_RESERVED
        values = values + _embed(source.tuned, encoded, weights) * is_tuned
    return values if narrow is None else narrow(values)


def _one_centred_kernel(windows: Sequence[Window], weights: Weights) -> np.ndarray:
    """Join the windows' kernels. A narrower one gets zeros at the places that it does not see."""
    margin = widest_margin(windows)
    kernels = [
        np.pad(weights[f"{name}/kernel"], [(margin - before, margin - after), (0, 0), (0, 0)])
        for name, before, after, _ in windows
    ]
    return np.concatenate(kernels, axis=2)


def _piece_means(
    vectors: WordVectors, table: np.ndarray
) -> Callable[[list[str]], tuple[np.ndarray, np.ndarray]]:
    """Give a function from words to the mean of their pieces' rows, and whether they have any."""
    pieces = vectors._pieces
    assert pieces is not None

    def means_of(bags: Bags) -> tuple[np.ndarray, np.ndarray]:
        return _sum_bags(bags.offsets, bags.ids, bags.weights, table), bags.sizes > 0

    def of_any(words: list[str]) -> tuple[np.ndarray, np.ndarray]:
        return means_of(pieces.bags(words, recase=True))

    if pieces.bert_options is None:
        return of_any
    plain_pieces = PlainPieces(vectors)

    def of_mostly_plain(words: list[str]) -> tuple[np.ndarray, np.ndarray]:
        others = [index for index, word in enumerate(words) if not plain_pieces.is_plain(word)]
        plain = words.copy()
        for index in others:
            plain[index] = ""
        means, found = means_of(plain_pieces.bags(plain))
        if others:
            means[others], found[others] = of_any([words[index] for index in others])
        return means, found

    return of_mostly_plain


def _word_embedder(source: Pretrained, weights: Weights) -> Callable[[list[str]], np.ndarray]:
    """Give a function from words to this input's part of their vectors."""
    embed, vectors = embedder(source, weights), source.vectors
    if source.tuned:
        return lambda words: embed(source.encode_words(words))
    if vectors._pieces is None:
        index = WordIndex(vectors)

        def of_whole_words(words: list[str]) -> np.ndarray:
            rows = index.rows(words)
            return embed({source.name: source.scaled(vectors._matrix[rows], rows >= 0)})

        return of_whole_words
    if source.width == source.size:
        # Kernels read a ready model's bytes as they are, but not float16.
        is_in_bytes = vectors._matrix.dtype == np.int8
        means = _piece_means(vectors, vectors._matrix if is_in_bytes else vectors.vectors)
        return lambda words: source.scaled(*means(words))
    # A word's vector is the mean of its pieces', so each piece can be projected once.
    kernel = weights[f"{source.layer_name}/kernel"]
    scaled = kernel[:-1] * np.float32(source.scale)
    means = _piece_means(vectors, Product(scaled, -source.mean @ scaled)(vectors.vectors))

    def of_projected_pieces(words: list[str]) -> np.ndarray:
        projected, found = means(words)
        projected[~found] = kernel[-1]
        return projected

    return of_projected_pieces


def _word_cache(encoder: TokenEncoder, weights: Weights, matrix: np.ndarray) -> TypeCache:
    """Give a cache that computes each new word's vector and its product with ``matrix``."""
    # Made on first use, so that fitting and loading do not wait for the compiler.
    speller = cache(partial(Speller, encoder.spelling_inputs, weights))
    sources = encoder.pretrained_inputs
    embedders = cache(lambda: [_word_embedder(source, weights) for source in sources])
    product = Product(matrix)

    def project(new_words: list[Word], out: np.ndarray) -> None:
        texts = encoder.as_seen(new_words)
        pretrained = [embed(texts) for embed in embedders()]
        vectors = speller()(texts, new_words.index(None) if None in new_words else -1)
        product(np.concatenate([vectors, *pretrained], axis=1) if sources else vectors, out)

    # With vectors, a word costs several times as much to compute again.
    return TypeCache(project, matrix.shape[1], CACHE_BYTES * (3 if sources else 1))


class FirstLayer:
    """Computes the first layer: from words through the cache, and from columns token by token."""

    def __init__(self, encoder: TokenEncoder, windows: Sequence[Window], weights: Weights) -> None:
        joined, padding = _one_centred_kernel(windows, weights), weights["padding/vector"]
        split = sum(source.width for source in encoder.word_inputs)
        word_matrix = side_by_side(joined[:, :split])
        column_matrix = side_by_side(joined[:, split:])
        self._column_product = Product(column_matrix)
        self._column_padding = padding[split:] @ column_matrix
        self._column_embedders = [embedder(source, weights) for source in encoder.token_inputs]
        self._has_words = split > 0
        self._margin = len(joined) // 2
        self.word_padding = padding[:split] @ word_matrix
        self.bias = np.concatenate([weights[f"{window.name}/bias"] for window in windows])[None]
        self.cache = _word_cache(encoder, weights, word_matrix)

    def __call__(
        self, words: Sequence[Word], columns: Encoded, offsets: np.ndarray, tokens: range
    ) -> np.ndarray:
        """Give (len(tokens), n_units) values. Sentence ``i`` starts at word ``offsets[i]``."""
        if not tokens:
            return self.bias[:0]
        first = max(tokens.start - self._margin, 0)
        seen = slice(first, tokens.stop + self._margin)
        add_windows = partial(
            sum_windows,
            offsets=offsets,
            first=first,
            tokens=(tokens.start, tokens.stop),
            dilation=1,
            bounds=UNBOUNDED,
        )
        total = self.bias
        if self._column_embedders:
            encoded = {name: values[seen] for name, values in columns.items()}
            parts = [embed(encoded) for embed in self._column_embedders]
            projections = self._column_product(np.concatenate(parts, axis=1))
            rows = np.arange(len(projections), dtype=np.int32)
            total = add_windows(projections, rows, self._column_padding, base=total)
        if self._has_words:
            projections, rows = self.cache.lookup(words[seen])
            total = add_windows(projections, rows, self.word_padding, base=total)
        return total
