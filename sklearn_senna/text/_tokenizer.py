"""The Tokenizer transformer."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import KW_ONLY, dataclass
from functools import cache, partial
from itertools import chain, compress, filterfalse
from typing import Any, ClassVar, NamedTuple, Self, TypeAlias

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS
from sklearn.frozen import FrozenEstimator
from sklearn.utils import Tags as EstimatorTags

from .._encoding.addresses import holds_address
from .._encoding.documents import check_documents, check_text, check_texts
from .._encoding.normal_form import INVISIBLE, normal_form
from .._encoding.patterns import FIRST_SPLIT, PATTERNS, Extent, sentence_ends, token_extents
from .._encoding.sentences import is_sequence
from .._estimators.base import PlainStateEstimator
from .._estimators.composition import KeepsFitted, fitted_tagger, unfrozen
from .._saving.formats import without
from .._utils.extras import import_extra
from .._utils.packed_strings import PackedStrings, pack_strings, unpack_strings
from .._utils.parameters import FLAG, STRING, WORDS, Rule, check_params, one_of, whole
from .._utils.types import Document, Labels, Sentence
from ._bulk import Splits, split_words
from ._methods import (
    PartFinder,
    Parts,
    lower_in_place,
    segmented,
    sentence_slices,
    warn_of_split_words,
    with_abbreviations,
)

_INVISIBLE = re.compile(INVISIBLE)
# In characters: the least input worth the compiled path, and the most of a text split at a time.
_LEAST_IN_BULK, _LONGEST_PART = 2000, 1_000_000


class Split(NamedTuple):
    """The tokens of a text or of a sentence, and where each stands in the text."""

    tokens: list[str]
    extents: list[Extent]


def _cut(text: str, extents: Iterable[Extent]) -> list[str]:
    return [text[start:end] for start, end in extents]


def _inner_extents(words: list[str], extents: list[Extent], parts: Parts) -> list[Extent]:
    """Give where the parts of the words stand in the text."""
    pairs = zip(words, extents, strict=True)
    return [(start + a, start + b) for word, (start, _) in pairs for a, b in parts[word]]


def _piece(word: str, start: int, end: int) -> str:
    """Spell a part of a word as a word piece: one that goes on from another starts with ##."""
    return word[:end] if start == 0 else f"##{word[start:end]}"


def _piece_splitter(packed: PackedStrings) -> PartFinder:
    from ._tensorflow import piece_splitter

    return piece_splitter(unpack_strings(packed))


@dataclass(eq=False, repr=False)
class Tokenizer(KeepsFitted, TransformerMixin, PlainStateEstimator[Callable[[], PartFinder]]):
    """Split texts into tokens, and into sentences.

    Only ``"wordpiece"`` needs :meth:`fit`. A tokenizer can be called on one text, so it also
    serves as the ``tokenizer=`` of scikit-learn's vectorisers.

    Parameters
    ----------
    method : str or fitted tagger, default="words"
        ``"words"`` splits off punctuation and clitics; keeps links, addresses, numbers, emoji and
        combining marks whole; and splits scripts with no spaces, such as Chinese, by character.
        ``"whitespace"`` and ``"characters"`` do what they say. ``"script"`` splits wherever the
        Unicode script changes, and ``"wordpiece"`` splits words into pieces learned in
        :meth:`fit`; these two use tensorflow-text. A tagger fitted on characters, with span tags
        such as ``B M E S``, makes each span a token; it stays fitted through ``clone``.
    lowercase : bool, default=False
        Whether to give tokens in lower case.
    stop_words : "english" or collection of str, optional
        Words to leave out, in whatever case they stand.
    lemmas : str, optional
        A language code such as ``"en"``: give each word's dictionary form, from simplemma. It
        needs the ``lemmas`` extra.
    split_lines : bool or "only", default=False
        Whether every line end also ends a sentence, as in lists, forms and brat files. With
        ``"only"`` nothing else does, so that no dot or tab parts a field's name from its value.
    vocabulary_size : int, default=8000
        About how many pieces ``"wordpiece"`` learns.
    abbreviations : collection of str, optional
        Further words that keep their dot and end no sentence, such as ``["Abb.", "z.B."]``. Their
        case counts.

    Attributes
    ----------
    vocabulary_ : list of str
        The pieces of ``"wordpiece"``. One that continues a word starts with ``##``.

    Examples
    --------
    >>> Tokenizer().transform(["Orla didn't pay $3.50 in 北京."])
    [['Orla', 'did', "n't", 'pay', '$', '3.50', 'in', '北', '京', '.']]
    >>> Tokenizer().offsets("Hi, Orla")
    [(0, 2), (2, 3), (4, 8)]
    >>> Tokenizer().sentences("Dr. Vennick left. Why?")
    [['Dr.', 'Vennick', 'left', '.'], ['Why', '?']]
    """

    method: str | BaseEstimator = "words"
    _: KW_ONLY
    lowercase: bool = False
    stop_words: str | Collection[str] | None = None
    lemmas: str | None = None
    split_lines: bool | str = False
    vocabulary_size: int = 8000
    abbreviations: Collection[str] | None = None

    _kept_fitted = "method"
    _rules: ClassVar[dict[str, Rule]] = {
        "method": one_of(*PATTERNS, "script", "wordpiece")
        | Rule(lambda value: hasattr(value, "predict"), "a fitted tagger"),
        "lowercase": FLAG,
        "split_lines": FLAG | one_of("only"),
        "stop_words": one_of(None, "english") | WORDS,
        "lemmas": one_of(None) | STRING,
        "vocabulary_size": whole(10),
        "abbreviations": one_of(None) | WORDS,
    }
    _migrations = (dict, without("legacy"))

    def fit(self, X: Iterable[str], y: Labels | None = None) -> Self:
        """Learn the pieces, if the method is ``"wordpiece"``.

        Parameters
        ----------
        X : iterable of str
            The texts.
        y : ignored
            Present for the sake of pipelines.

        Returns
        -------
        self
        """
        check_params(self, self._rules)
        texts = check_texts(X)
        if self.method == "wordpiece":
            tokens = chain.from_iterable(split.tokens for split in self._words(texts))
            if not (words := Counter(filterfalse(holds_address, tokens))):
                raise ValueError("empty vocabulary: no text has a word to learn pieces from.")
            from ._tensorflow import learn_pieces

            pieces = learn_pieces(words, self.vocabulary_size)
            self._adopt({"packed_vocabulary_": pack_strings(pieces)})
        return self

    def fit_transform(self, X: Iterable[str], y: Labels | None = None) -> list[list[str]]:
        """Fit on the texts and split them; they are read once.

        Parameters
        ----------
        X, y
            As for :meth:`fit`.

        Returns
        -------
        list of lists of str
        """
        texts = check_texts(X)
        return self.fit(texts).transform(texts)

    def transform(self, X: Iterable[str]) -> list[list[str]]:
        """Give each text's tokens.

        Parameters
        ----------
        X : iterable of str
            The texts.

        Returns
        -------
        list of lists of str
        """
        return [split.tokens for split in self._split(check_texts(X))]

    def offsets(self, X: Iterable[str]) -> list[Any]:
        """Give where each token stands in its text, as ``(start, end)`` in characters.

        Parameters
        ----------
        X : iterable of str, or str
            The texts, or one text.

        Returns
        -------
        list
            A list of pairs for each text, in step with :meth:`transform`; for one text, its list.
        """
        if isinstance(X, str):
            return self.offsets([X])[0]
        return [split.extents for split in self._split(check_texts(X))]

    def sentences(self, X: Iterable[str], *, offsets: bool = False) -> list[Any]:
        """Give each text's sentences, as lists of tokens.

        A sentence ends at a blank line, and after ``.``, ``!``, ``?`` or another script's full
        stop, unless a lower-case word follows on the line or the dot is an abbreviation's. Each
        cell of a line with tabs is a sentence of its own.

        Parameters
        ----------
        X : iterable of str, or str
            The texts, or one text.
        offsets : bool, default=False
            Whether to give each token's ``(start, end)`` in its text, in place of the token.

        Returns
        -------
        list
            A list of sentences for each text; for one text, its list.
        """
        if isinstance(X, str):
            return self.sentences([X], offsets=offsets)[0]
        return [
            [sentence.extents if offsets else sentence.tokens for sentence in sentences]
            for sentences in self._sentences(check_texts(X))
        ]

    def __call__(self, text: str) -> list[str]:
        return self._split([check_text(text, 0)])[0].tokens

    @property
    def vocabulary_(self) -> list[str]:
        """The pieces of ``"wordpiece"``."""
        self._fitted_runtime()
        return unpack_strings(self.packed_vocabulary_)

    def _build_runtime(self) -> Callable[[], PartFinder]:
        """Give a function that makes the piece splitter on first use, as that loads TensorFlow."""
        return cache(partial(_piece_splitter, self.packed_vocabulary_))

    def _sentences(self, texts: list[str]) -> list[list[Split]]:
        return [
            [Split(tokens[where], extents[where]) for where in self._sentence_slices(text, extents)]
            for text, (tokens, extents) in zip(texts, self._split(texts), strict=True)
        ]

    def _splits(self, texts: list[str]) -> Splits:
        """Give the texts' tokens and sentences in flat arrays, by compiled code where it can."""
        check_params(self, self._rules)
        options = self.stop_words, self.lemmas, self.abbreviations
        is_plain = self.method == "words" and not self.lowercase and all(o is None for o in options)
        if is_plain and not any(_INVISIBLE.search(text) for text in texts if not text.isascii()):
            if sum(map(len, texts)) >= _LEAST_IN_BULK:
                return split_words(texts, self.split_lines).with_long_sentences_cut()
            if len(texts) == 1:
                return self._splits_of_one(texts[0])
        is_huge = max(map(len, texts), default=0) > _LONGEST_PART
        by_text = map(self._sentences_by_part, texts) if is_huge else self._sentences(texts)
        return Splits.of(texts, by_text).with_long_sentences_cut()

    def _splits_of_one(self, text: str) -> Splits:
        """Split one short text into plain words. The general way would be mostly overhead."""
        extents = token_extents(text, "words")
        stops = [where.stop for where in sentence_slices(text, extents, self.split_lines)]
        bounds = np.fromiter(chain.from_iterable(extents), np.int64, 2 * len(extents))
        offsets = np.array([0, *stops]), np.array([0, len(stops)])
        return Splits([text], _cut(text, extents), bounds[::2], bounds[1::2], *offsets)

    def _sentences_by_part(self, text: str) -> Iterator[Split]:
        """Give a text's sentences, holding the Python objects of only a part of it at a time."""
        start = 0
        while start < len(text):
            part = text[start : start + _LONGEST_PART]
            if start + len(part) < len(text):  # end it with a sentence, or at least with a word
                ends = [part.rfind("\n") + 1] if self.split_lines else sentence_ends(part)
                part = part[: max(ends, default=0) or part.rfind(" ") + 1 or None]
            for tokens, extents in self._sentences([part])[0]:
                yield Split(tokens, [(start + first, start + stop) for first, stop in extents])
            start += len(part)

    def _sentence_slices(
        self, text: str, extents: Sequence[Extent], by_line: bool = False
    ) -> Iterator[slice]:
        split_lines = self.split_lines or by_line
        return sentence_slices(text, extents, split_lines, self._abbreviations())

    def _abbreviations(self) -> set[str]:
        """Give the caller's abbreviations, each with its dot."""
        given = () if self.abbreviations is None else self.abbreviations
        return {word.removesuffix(".") + "." for word in given}

    def _split(self, texts: list[str]) -> list[Split]:
        """Give each text's tokens: its words, or else their pieces."""
        check_params(self, self._rules)
        if self.method != "wordpiece":
            return self._words(texts)
        if self.lemmas is not None:
            raise ValueError("a piece of a word has no lemma; drop lemmas, or method='wordpiece'.")
        splitter, words = self._fitted_runtime()(), self._words(texts)
        pieces = splitter([split.tokens for split in words])
        return [
            Split(
                [_piece(word, a, b) for word in tokens for a, b in pieces[word]],
                _inner_extents(tokens, extents, pieces),
            )
            for tokens, extents in words
        ]

    def _extents(self, texts: list[str]) -> list[list[Extent]]:
        """Give where each text's words stand, before any are left out."""
        if not isinstance(self.method, str):
            if fitted_tagger(self.method, "method").tag_scheme_ is None:
                raise ValueError("the tagger's tags mark no spans; fit it on tags like B, M, E, S.")
            return segmented(texts, self.method)
        method = FIRST_SPLIT.get(self.method, self.method)
        extents = [token_extents(text, method) for text in texts]
        if method == "words" and (known := self._abbreviations()):
            extents = [
                with_abbreviations(*pair, known) for pair in zip(texts, extents, strict=True)
            ]
        if self.method != "script":
            return extents
        from ._tensorflow import script_parts

        parts = script_parts(words := list(map(_cut, texts, extents)))
        return [_inner_extents(*pair, parts) for pair in zip(words, extents, strict=True)]

    def _stop_words(self) -> frozenset[str]:
        given = ENGLISH_STOP_WORDS if isinstance(self.stop_words, str) else self.stop_words
        words = frozenset(() if given is None else map(str.lower, given))
        if words and self.method == "words":
            warn_of_split_words(words, "stop_words")
        return words

    def _words(self, texts: list[str]) -> list[Split]:
        """Give each text's words, without stop words and invisible ones, in the wanted form."""
        stop_words, splits = self._stop_words(), []
        for text, extents in zip(texts, self._extents(texts), strict=True):
            tokens = _cut(text, extents)
            has_invisible = not text.isascii() and bool(_INVISIBLE.search(text))
            if stop_words or has_invisible:
                kept = [token.lower() not in stop_words for token in tokens]
                if has_invisible:
                    kept = [a and bool(normal_form(b)) for a, b in zip(kept, tokens, strict=True)]
                tokens, extents = list(compress(tokens, kept)), list(compress(extents, kept))
            if self.lemmas is not None:
                lemmatize = import_extra("simplemma", "lemmas").lemmatize
                tokens = [lemmatize(token, self.lemmas) for token in tokens]
            if self.lowercase:
                lower = lower_in_place if self.method == "wordpiece" else str.lower
                tokens = list(map(lower, tokens))
            splits.append(Split(tokens, extents))
        return splits

    def __sklearn_is_fitted__(self) -> bool:
        return self.method != "wordpiece" or hasattr(self, "packed_vocabulary_")

    def __sklearn_tags__(self) -> EstimatorTags:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array, tags.input_tags.string = False, True
        tags.requires_fit = self.method == "wordpiece"
        return tags


TOKENIZER = one_of(None, *PATTERNS, "script") | Rule(
    lambda value: isinstance(getattr(value, "estimator", value), Tokenizer), "a Tokenizer"
)


# What a ``tokenizer`` argument takes. A FrozenEstimator may hold the Tokenizer.
GivenTokenizer: TypeAlias = Tokenizer | FrozenEstimator | str | None


def as_tokenizer(tokenizer: GivenTokenizer, default: str = "words") -> Tokenizer:
    """Give the tokenizer that a ``tokenizer`` argument names."""
    if not TOKENIZER.accepts(tokenizer):
        raise ValueError(f"tokenizer must be {TOKENIZER.description}. Got {tokenizer!r} instead.")
    if tokenizer is None or isinstance(tokenizer, str):
        return Tokenizer(tokenizer or default)
    return unfrozen(tokenizer)


def token_lists(
    X: Iterable[Document], tokenizer: Tokenizer, name: str, first: int = 0
) -> list[Sentence]:
    """Split the documents that are texts, and take the others as lists of tokens."""
    documents = check_documents(X, name)
    texts = [
        check_text(document, number, name)
        for number, document in enumerate(documents, first)
        if not is_sequence(document)
    ]
    split = iter(tokenizer.transform(texts) if texts else ())
    lists = (item if isinstance(item, str | list) else list(item) for item in documents)
    return [next(split) if isinstance(item, str) else item for item in lists]
