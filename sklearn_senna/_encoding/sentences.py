"""Check the caller's ``X``, ``y`` and weights, and lay all tokens end to end."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set, Sized
from itertools import accumulate, chain, pairwise
from typing import Any, Protocol, Self, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from .._utils.messages import brief
from .._utils.types import Labels, PartialTag, Row, Sentence, Sentences, Tags, Token
from ..exceptions import InputError, Place
from ..tags._span_lists import holds_spans
from .context import DocumentSentence, share_document

# A token's text, or None where it has only columns.
Word = str | None
# The positions of some sentences in the caller's input, for messages.
Numbers = Sequence[int] | np.ndarray
Item = TypeVar("Item")


class _Sliceable(Protocol):
    def __getitem__(self, where: slice, /) -> Self: ...


Sliced = TypeVar("Sliced", bound=_Sliceable)

# The column that holds a token given as a list of features, as CRFsuite takes them.
FEATURE_LIST_COLUMN = "features"

# Far above real use. Past them, whole files have most likely been passed as one item.
LONGEST_SENTENCE = 1_000_000
LONGEST_TOKEN = 100_000

_TAG_TYPES = (str, int, np.integer)
_SEQUENCE_TYPES = {list, tuple, DocumentSentence}
_NOT_SEQUENCES = (str, bytes, Mapping, Set)


def is_sequence(value: object) -> bool:
    """Tell whether a value is an ordered collection of items: no string, mapping, set or table."""
    if type(value) is list:
        return True
    if isinstance(value, np.ndarray):
        return value.ndim > 0
    is_table = hasattr(value, "columns")
    return isinstance(value, Iterable) and not isinstance(value, _NOT_SEQUENCES) and not is_table


def _as_sentences(
    data: Iterable[Sequence[Item]], name: str, holds: str, if_string: str, first: int = 0
) -> list[Sequence[Item]]:
    """Check that ``data`` holds one sequence a sentence, and give them as lists or tuples.

    For messages, ``holds`` names a sentence's items, and ``if_string`` is the advice for a string.
    """
    if type(data) is list and _SEQUENCE_TYPES.issuperset(map(type, data)):
        return data
    if not is_sequence(data):
        mend = if_string if isinstance(data, str) else ""
        raise ValueError(
            f"{name} must be a list with one list of {holds} for each sentence, "
            f"not {type(data).__name__}.{mend}"
        )
    sentences: list[Any] = list(data)
    for index, sentence in enumerate(sentences, first):
        if not (is_sequence(sentence) and hasattr(sentence, "__len__")):
            mend = if_string if isinstance(sentence, str) else ""
            raise ValueError(
                f"sentence {index} of {name} is {brief(sentence)}, not a list of {holds}.{mend}"
            )
        if not isinstance(sentence, list | tuple):
            # An array's tolist gives Python's strings and numbers, and not NumPy's.
            is_array = hasattr(sentence, "tolist")
            sentences[index - first] = sentence.tolist() if is_array else list(sentence)
    return sentences


def check_sentences(X: Sentences, name: str = "X", first: int = 0) -> list[Sentence]:
    """Give ``X`` as a list of sentences that are lists or tuples; messages count from ``first``."""
    mend = (
        " Split raw text into tokens first, with a Tokenizer or text.split(); "
        "a single sentence goes in a list of its own: [['One', 'sentence']]."
    )
    return _as_sentences(X, name, "tokens", mend, first)


def sentence_chunks(
    X: Sentences, n_tokens: int, name: str = "X"
) -> Iterator[tuple[range, list[Sentence]]]:
    """Read ``X`` once, giving about ``n_tokens`` of sentences at a time, with their numbers."""
    chunk: list[Sentence] = []
    first = size = 0
    for sentence in X if is_sequence(X) else check_sentences(X, name):
        if type(sentence) not in _SEQUENCE_TYPES:
            (sentence,) = check_sentences([sentence], name, first + len(chunk))
        if size >= n_tokens and not share_document(chunk[-1], sentence):
            yield range(first, first + len(chunk)), chunk
            first, size, chunk = first + len(chunk), 0, []
        chunk.append(sentence)
        size += len(sentence) + 1
    if chunk:
        yield range(first, first + len(chunk)), chunk


def _checked_tag(tag: PartialTag, place: str) -> PartialTag:
    """Give a tag as it is, and a set of tags frozen; refuse anything else."""
    if isinstance(tag, Set) and tag and all(isinstance(member, _TAG_TYPES) for member in tag):
        return frozenset(tag) if len(tag) > 1 else next(iter(tag))
    if tag is None or isinstance(tag, _TAG_TYPES):
        return tag
    raise InputError(
        f"the tag is {brief(tag)}; give every token a tag that is a str or an int, None if it is "
        "unlabelled, or a set of the tags that it may have.",
        where=Place(item=place),
    )


def check_tags(
    y: Labels, sentences: Sequence[Sized], suffix: str = "", y_name: str = "y", first: int = 0
) -> list[Tags]:
    """Give ``y`` as lists of tags that match ``sentences`` token by token; sets become frozen."""
    x_name, y_name = f"X{suffix}", y_name + suffix
    labels = _as_sentences(y, y_name, "tags", " A tagger needs one tag for each token.", first)
    if holds_spans(labels):
        raise ValueError(
            f"{y_name} holds lists of spans, where one tag for each token is needed. To fit "
            "on them, use SpanTagger. Or write spans that do not overlap with tags.spans_to_tags."
        )
    if len(labels) != len(sentences):
        raise unequal_lengths(first + len(sentences), first + len(labels), x_name, y_name)
    for index, (sentence, tags) in enumerate(zip(sentences, labels, strict=True), first):
        if len(sentence) != len(tags):
            raise ValueError(
                f"sentence {index} has {len(sentence)} tokens but {len(tags)} tags; "
                f"{x_name} and {y_name} must match sentence by sentence."
            )
    kinds = set(map(type, chain.from_iterable(labels))) - {type(None)}
    if all(issubclass(kind, _TAG_TYPES) for kind in kinds):
        return labels
    checked: list[Tags] = []
    for index, tags in enumerate(labels, first):
        places = (f"sentence {index}, token {i} of {y_name}" for i in range(len(tags)))
        checked.append(list(map(_checked_tag, tags, places)))
    return checked


def unequal_lengths(n_sentences: int, n_labels: int, x_name: str, y_name: str) -> ValueError:
    return ValueError(
        f"{x_name} has {n_sentences} sentences but {y_name} has {n_labels}; "
        "give one list of tags for each sentence."
    )


def check_weights(
    sample_weight: ArrayLike | None, n_sentences: int, unit: str = "sentence"
) -> np.ndarray:
    """Give one finite weight of at least 0 for each sentence, by default 1."""
    if sample_weight is None:
        return np.ones(n_sentences)
    rule = f"sample_weight takes one number a {unit} ({n_sentences} here)"
    if unit == "sentence":
        rule += ", not one a token"
    try:
        weights = np.asarray(sample_weight, dtype=float)
    except (TypeError, ValueError):
        raise ValueError(f"{rule}; got something other than a flat list of numbers.") from None
    if weights.shape != (n_sentences,):
        raise ValueError(f"{rule}; got shape {weights.shape}.")
    bad = np.flatnonzero(~np.isfinite(weights) | (weights < 0))
    if bad.size:
        raise ValueError(
            f"sample_weight is {weights[bad[0]]} for {unit} {bad[0]}; "
            "weights must be finite and at least 0."
        )
    return weights


class Tokens:
    """The tokens of some sentences, end to end.

    ``words`` has each token's text, or None where it has none. ``rows`` has each token's columns,
    and is None where all tokens are strings. Sentence ``i`` is ``offsets[i]:offsets[i + 1]``.
    ``numbers`` are the sentences' positions in the caller's input, for messages.
    """

    __slots__ = ("numbers", "offsets", "rows", "sentences", "word_column", "words")

    def __init__(
        self, sentences: Sequence[Sentence], word_column: str, numbers: Numbers | None = None
    ) -> None:
        self.numbers = range(len(sentences)) if numbers is None else numbers
        self.sentences = sentences
        self.word_column = word_column
        self.offsets = [0, *accumulate(map(len, sentences))]
        self.rows: list[Row] | None = None
        tokens: list[Any] = list(chain.from_iterable(sentences))  # not checked yet
        if len(tokens) > LONGEST_SENTENCE:
            self._refuse_long_sentences()
        try:
            n_characters = len("".join(tokens))  # also the quickest check that all are text
            self.words: list[Word] = tokens
        except TypeError:
            self.rows = [
                token if type(token) is dict else self._as_row(index, token)
                for index, token in enumerate(tokens)
            ]
            self.words = [row.get(word_column) for row in self.rows]
            for index, word in enumerate(self.words):
                if not (word is None or isinstance(word, str)):
                    raise self._not_text(index, word) from None
            n_characters = sum(map(len, filter(None, self.words)))
        if n_characters > LONGEST_TOKEN:
            self._refuse_long_tokens()

    def __len__(self) -> int:
        return len(self.words)

    def column(self, name: Any) -> list[Any]:
        """Each token's value in a column, None where it has none."""
        if self.rows is None:
            return [None] * len(self)
        return [row.get(name) for row in self.rows]

    def required_words(self, of_whom: str = "") -> list[str]:
        """Each token's text, where every token must have one."""
        words = [word for word in self.words if word is not None]
        if len(words) < len(self.words):
            raise ValueError(
                f"{self.place(self.words.index(None))}{of_whom} has no column "
                f"{self.word_column!r}. Name the column that holds the text with word_column."
            )
        return words

    def by_sentence(self, values: Sliced) -> list[Sliced]:
        """Cut a list or an array with one entry for each token into sentences."""
        return [values[start:end] for start, end in pairwise(self.offsets)]

    def texts(self) -> Iterator[tuple[Word, ...]]:
        """Each sentence's words."""
        return (tuple(self.words[start:end]) for start, end in pairwise(self.offsets))

    def has(self, name: Any) -> bool:
        """Whether any token has a value in a column."""
        if self.rows is None:
            return name == self.word_column and bool(self.words)
        return any(row.get(name) is not None for row in self.rows)

    def place(self, index: int) -> str:
        """Name a token as the caller counts it."""
        sentence = bisect_right(self.offsets, index) - 1
        return f"sentence {self.numbers[sentence]}, token {index - self.offsets[sentence]}"

    def error(self, index: int, problem: str) -> InputError:
        return InputError(problem, where=Place(item=self.place(index)))

    def _refuse_long_sentences(self) -> None:
        lengths = np.diff(self.offsets)
        if lengths.max() > LONGEST_SENTENCE:
            number = self.numbers[int(lengths.argmax())]
            raise ValueError(
                f"sentence {number} has {lengths.max():,} tokens, and the "
                f"limit is {LONGEST_SENTENCE:,}. Split it, as Tokenizer.sentences does."
            )

    def _refuse_long_tokens(self) -> None:
        if len(longest := max(filter(None, self.words), key=len)) > LONGEST_TOKEN:
            raise ValueError(
                f"{self.place(self.words.index(longest))} has {len(longest):,} characters, and the "
                f"limit is {LONGEST_TOKEN:,}. If it is a run such as base64, cut it out of the "
                "text; if it is a whole text, give its tokens."
            )

    def _as_row(self, index: int, token: Token) -> Row:
        """Give any kind of token as a mapping of its columns."""
        if isinstance(token, str):
            return {self.word_column: token}
        if isinstance(token, Mapping):
            return token
        if isinstance(token, list | tuple | Set):
            return {FEATURE_LIST_COLUMN: token}
        raise self._not_text(index, token)

    def _not_text(self, index: int, token: object) -> InputError:
        mend = (
            "Decode bytes first."
            if isinstance(token, bytes)
            else "pandas reads words such as NA and null as missing, and 7 as a number: "
            "pass it dtype=str and keep_default_na=False."
        )
        return self.error(
            index,
            f"{brief(token)} is not text; a token is a str, or a dict of columns whose word is a "
            f"str. {mend}",
        )
