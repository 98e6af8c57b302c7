"""An immutable table of word vectors."""

import os
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from .._saving.formats import Versioned, damaged
from .._utils.messages import brief
from .._utils.packed_strings import PackedStrings, pack_strings, unpack_strings
from .._utils.parameters import FLAG, check_argument, one_of, whole
from .._utils.text_files import unpacked_name
from .._utils.types import FilePath, State
from ._files import read_vectors, write_vectors
from ._hub import read_pieces
from ._pieces import Pieces

__all__ = ["WordVectors"]

_STEPS = 8  # a reduced table is rounded to this many steps in a standard deviation


class WordVectors(Versioned):
    """Words and their vectors.

    The table is immutable, so ``clone`` and ``deepcopy`` return it uncopied. ``word in table``
    and ``table[word]`` match exactly; :meth:`lookup` also tries the word in lower case.
    :doc:`/guide/vectors` has more examples.

    Parameters
    ----------
    words : sequence of str
        Distinct words.
    vectors : array-like of shape (n_words, n_dimensions)
        One row of finite numbers for each word. They are copied as float32.

    Examples
    --------
    >>> table = WordVectors(["tarn", "lake"], [[1, 0], [4, 3]])
    >>> table
    <WordVectors: 2 words, 2 dimensions>
    >>> "lake" in table, table["lake"]
    (True, array([4., 3.], dtype=float32))
    >>> table.most_similar("Tarn")
    [('lake', 0.8)]
    """

    # The tokenizer, in a table from from_hub. Its ``shares`` is a sparse (words, rows) matrix
    # that averages each word's pieces.
    _pieces: Pieces | None = None

    def __init__(self, words: Iterable[str], vectors: ArrayLike) -> None:
        if isinstance(words, set | frozenset):
            raise ValueError("a set has no order; list the words in the order of their vectors.")
        words = [str(word) for word in _checked_words(words)]
        try:
            # Numbers too large for float32 become infinite, and are reported below.
            with np.errstate(over="ignore"):
                matrix = np.array(vectors, np.float32, order="C")
        except (TypeError, ValueError) as error:
            raise ValueError(
                f"vectors must be rows of numbers, all of one length ({error})."
            ) from None
        self._adopt(words, matrix)
        # In float64 a sum of float32 numbers is finite just when they all are.
        with np.errstate(invalid="ignore"):
            is_finite = np.isfinite(matrix.sum(axis=1, dtype=np.float64))
        if not is_finite.all():
            row = int(is_finite.argmin())
            raise ValueError(
                f"the vector of word {row}, {brief(words[row])}, holds NaN or a number too large "
                "for float32. Remove the word, or train the vectors again."
            )

    def _adopt(self, words: Sequence[str], matrix: np.ndarray) -> None:
        """Take a float32 array that nobody else writes to, without copying it."""
        if matrix.ndim != 2 or len(matrix) != len(words) or not matrix.size:
            raise ValueError(
                f"there are {len(words)} words but vectors has shape {matrix.shape}; give at "
                "least one word, and one row of numbers for each."
            )
        self._words = tuple(words)
        if len(self._rows) != len(words):
            row, word = next((row, w) for row, w in enumerate(words) if self._rows[w] != row)
            raise ValueError(
                f"words {row} and {self._rows[word]} are both {brief(word)}; give each word once."
            )
        matrix.flags.writeable = False
        self._matrix = matrix

    # A loaded table has only its words packed and its ``_matrix`` as it was saved, in any type of
    # number. A fitted tagger needs no more, so the rest is made when first asked for.
    @cached_property
    def _packed(self) -> PackedStrings:
        return pack_strings(self._words)

    @cached_property
    def _words(self) -> tuple[str, ...]:
        return tuple(unpack_strings(self._packed))

    @cached_property
    def _rows(self) -> dict[str, int]:
        return {word: row for row, word in enumerate(self._words)}

    @cached_property
    def _vectors(self) -> np.ndarray:
        matrix = self._matrix.astype(np.float32, copy=False)
        matrix.flags.writeable = False
        return matrix

    @classmethod
    def load(cls, path: FilePath, *, max_words: int | None = None, encoding: str = "utf-8") -> Self:
        """Read a word2vec text or binary file, a GloVe file or a fastText ``.vec`` file.

        The format is recognised from the content. A repeated word keeps its first vector, with
        a warning.

        Parameters
        ----------
        path : str or path-like
            The file, gzipped if its name ends in ``.gz``.
        max_words : int, optional
            Read only this many rows. Most files have the most frequent words first.
        encoding : str, default="utf-8"
            The encoding of the words.

        Returns
        -------
        WordVectors
            The file's words, in its order.
        """
        check_argument("max_words", max_words, one_of(None) | whole(1))
        table = cls.__new__(cls)
        table._adopt(*read_vectors(path, max_words, encoding))
        return table

    @classmethod
    def from_hub(cls, model_name: FilePath, *, revision: str | None = None) -> Self:
        """Take the table of word pieces of a Hugging Face model. It needs the ``hub`` extra.

        Any word then has a vector: the mean of its pieces, as the model's tokenizer splits it.
        ``words``, ``vectors`` and ``len`` cover the pieces themselves. The table holds the
        tokenizer, so once made it needs no file or network. Write it with
        :func:`sklearn_senna.save`. A tagger with it exports as a SavedModel only if the tokenizer
        is a WordPiece like BERT's, which RoBERTa's is not, and ``fine_tune_vectors`` is false.

        Parameters
        ----------
        model_name : str or path-like
            A model's name on the Hub, or a folder with ``tokenizer.json`` (or ``vocab.txt``) and
            safetensors weights.
        revision : str, optional
            A branch, tag or commit on the Hub.

        Returns
        -------
        WordVectors

        Examples
        --------
        >>> table = WordVectors.from_hub("google-bert/bert-base-cased")  # doctest: +SKIP
        >>> table["Tarnmouth"].shape  # doctest: +SKIP
        (768,)
        """
        pieces, matrix, tokenizer_json = read_pieces(model_name, revision)
        table = cls(pieces, matrix)
        table._pieces = Pieces(tokenizer_json)
        return table

    def save(self, path: FilePath, *, binary: bool | None = None) -> None:
        """Write a word2vec file in UTF-8. A failed write leaves an earlier file whole.

        A table from :meth:`from_hub` is refused, since the format has no place for its tokenizer.

        Parameters
        ----------
        path : str or path-like
            The file, gzipped if its name ends in ``.gz``.
        binary : bool, optional
            Whether to write the binary format. By default, true if the name ends in ``.bin`` or
            ``.bin.gz``. Both formats are exact; only text can hold a word with a space in it.
        """
        check_argument("binary", binary, one_of(None) | FLAG)
        if self._pieces:
            raise ValueError(
                "a word2vec file cannot hold the tokenizer of a table from from_hub, without which "
                "most words would have no vector. Write it with sklearn_senna.save(table, path), "
                "and read it with sklearn_senna.load."
            )
        if binary is None:
            binary = unpacked_name(path).suffix == ".bin"
        write_vectors(path, self._words, self._vectors, binary)

    @property
    def words(self) -> tuple[str, ...]:
        """The words, in the order of the rows."""
        return self._words

    @property
    def vectors(self) -> np.ndarray:
        """The read-only float32 array of shape (n_words, n_dimensions)."""
        return self._vectors

    @property
    def n_dimensions(self) -> int:
        """The width of a vector."""
        return self._matrix.shape[1]

    def lookup(self, words: Iterable[str]) -> tuple[np.ndarray, np.ndarray]:
        """Give each word's vector, or else that of its lower-case form, or else zeros.

        In a table from :meth:`from_hub`, a word of over three capitals is read in title case if
        that takes fewer pieces: a cased model spells out ``LONDON`` but knows ``London``.

        Parameters
        ----------
        words : iterable of str
            The words to look up.

        Returns
        -------
        matrix : ndarray of shape (n_words, n_dimensions)
            A new float32 array.
        found : ndarray of shape (n_words,)
            Whether the table has the word or its lower-case form.
        """
        if self._pieces:
            shares = self._pieces.shares(_checked_words(words), recase=True)
            return shares @ self._vectors, np.diff(shares.indptr) > 0
        rows = self._find(words)
        found = rows >= 0
        matrix = self._matrix[rows].astype(np.float32, copy=False)
        matrix[~found] = 0
        return matrix, found

    def most_similar(self, word: str, n: int = 10) -> list[tuple[str, float]]:
        """Give the other words whose vectors have the largest cosine with a word's.

        Parameters
        ----------
        word : str
            The word, found as in :meth:`lookup`. An unknown word raises ``KeyError``.
        n : int, default=10
            The most words to return.

        Returns
        -------
        list of (str, float)
            Words and their cosines, nearest first. A vector of zeros has cosine 0 with all.
        """
        check_argument("n", n, whole(1))
        (vector,), (found,) = self.lookup([word])
        if not found:
            raise KeyError(word)
        # einsum sums in float64, where squares cannot overflow, without a copy of the table.
        vectors = self._vectors
        norms = np.sqrt(np.einsum("wd,wd->w", vectors, vectors, dtype=np.float64))
        products = np.einsum("wd,d->w", vectors, vector, dtype=np.float64)
        scales = norms * np.linalg.norm(vector.astype(float))
        cosines = (products / np.where(scales > 0, scales, 1)).clip(-1, 1)
        order = np.argsort(-cosines, kind="stable")
        # A word that is one piece may be spelled with a mark, as in "Ġlake".
        rows = self._pieces.shares([word]).indices if self._pieces else self._find([word])
        others = order[order != rows[0]] if len(rows) == 1 else order
        return [(self._words[other], float(cosines[other])) for other in others[:n]]

    def _reduced(self, n_dimensions: int) -> Self:
        """Keep the principal components, rounded so that a saved table is small."""
        centred = self._vectors - self._vectors.mean(axis=0)
        _, axes = np.linalg.eigh(centred.T @ centred)
        matrix = centred @ axes[:, ::-1][:, :n_dimensions]
        table = type(self)(self._words, np.round(_STEPS * matrix / (matrix.std() or 1)) / _STEPS)
        table._pieces = self._pieces
        return table

    def _find(self, words: Iterable[str]) -> np.ndarray:
        """Give each word's row, or -1."""
        rows = self._rows
        found = [rows[w] if w in rows else rows.get(w.lower(), -1) for w in _checked_words(words)]
        return np.array(found, np.intp)

    def __len__(self) -> int:
        return len(self._matrix)

    def __iter__(self) -> Iterator[str]:
        return iter(self._words)

    def __contains__(self, word: object) -> bool:
        if self._pieces and isinstance(word, str) and word not in self._rows:
            return bool(self._pieces.shares([word]).nnz)
        return word in self._rows

    def __getitem__(self, word: str) -> np.ndarray:
        if self._pieces and isinstance(word, str) and (shares := self._pieces.shares([word])).nnz:
            return (shares @ self._vectors)[0]
        return self._vectors[self._rows[word]]

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {len(self):,} words, {self.n_dimensions} dimensions>"

    def __sklearn_clone__(self) -> Self:
        return self

    def __copy__(self) -> Self:
        return self

    def __deepcopy__(self, memo: dict[int, object]) -> Self:
        return self

    @cached_property
    def _stored(self) -> np.ndarray:
        """The vectors to save, in the smallest type that loses nothing, as when they were rounded.

        It is kept, since a tagger refers to its table twice and one array is saved only once.
        """
        for dtype in np.int8, np.float16:
            with np.errstate(over="ignore", invalid="ignore"):
                parts = self._matrix[:100], self._matrix  # the first is a quick test
                if all(np.array_equal(part.astype(dtype), part) for part in parts):
                    return self._matrix.astype(dtype, copy=False)
        return self._matrix

    def __getstate__(self) -> State:
        tokenizer = self._pieces and pack_strings([self._pieces.json])
        state = {"words": self._packed, "vectors": self._stored, "tokenizer": tokenizer}
        return self._stamped(state)

    def __setstate__(self, state: State) -> None:
        state = self._migrated(state)
        self._packed, self._matrix = state["words"], np.ascontiguousarray(state["vectors"])
        if self._matrix.ndim != 2 or len(self._matrix) != len(self._packed["lengths"]):
            raise damaged("a table of vectors has not one row for each word")
        if state["tokenizer"]:
            self._pieces = Pieces(unpack_strings(state["tokenizer"])[0])


# What an estimator's ``word_vectors`` parameter takes.
GivenVectors = WordVectors | FilePath | Sequence[WordVectors | FilePath] | None


def loaded_vectors(word_vectors: GivenVectors) -> list[WordVectors]:
    """Give the tables that an estimator's ``word_vectors`` parameter names."""
    given = word_vectors if isinstance(word_vectors, list | tuple) else [word_vectors]
    for vectors in given:
        if not isinstance(vectors, WordVectors | str | os.PathLike | None):
            raise ValueError(
                "word_vectors takes a WordVectors, a path or a list of these, not "
                f"{type(vectors).__name__}. Wrap your own as WordVectors(words, matrix)."
            )
    paths_or_tables = (v for v in given if isinstance(v, WordVectors | str | os.PathLike))
    return [v if isinstance(v, WordVectors) else WordVectors.load(v) for v in paths_or_tables]


def _checked_words(words: Iterable[str]) -> list[str]:
    if isinstance(words, str | bytes) or not isinstance(words, Iterable):
        raise ValueError(
            f"words must be a list of str, not {brief(words)}; put one word in a list."
        )
    words = list(words)
    if not {str}.issuperset(map(type, words)):
        for index, word in enumerate(words):
            if not isinstance(word, str):
                raise ValueError(f"word {index} is {brief(word)}; every word must be a str.")
    return words
