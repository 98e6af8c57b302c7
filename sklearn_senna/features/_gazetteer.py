"""Matches from lists of names as a column."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import ClassVar, Self

import numpy as np

from .._encoding.normal_form import normal_form
from .._encoding.patterns import token_extents
from .._encoding.sentences import is_sequence
from .._utils.messages import brief, warn
from .._utils.packed_strings import pack_strings, unpack_strings
from .._utils.parameters import FLAG, Rule, one_of
from .._utils.types import Labels, Sentences, State
from ..exceptions import InputWarning
from ..io._entries import LONGEST_ENTRY, Entries, read_entries
from ..tags import spans_to_tags
from ._base import ColumnFeature, Samples, with_column


class _Trie:
    """A trie of the entries, word by word. Node 0 is the root.

    In the saved form, node ``i + 1`` is reached from ``parents[i]`` by the word whose index is
    ``last_words[i]``. ``label_of[node]`` indexes ``labels``, or is -1 where no entry ends.
    """

    def __init__(self, state: State) -> None:
        words = unpack_strings(state["words"])
        self._ids = {word: index for index, word in enumerate(words)}
        steps = (state["parents"] * len(words) + state["last_words"]).tolist()
        self._children = dict(zip(steps, range(1, len(steps) + 1), strict=True))
        self._label_of = state["label_of"].tolist()
        self._labels = unpack_strings(state["labels"])
        self._folds = state["folds"]

    @staticmethod
    def build(entries: Iterable[tuple[Sequence[str], str]], folds: bool) -> State:
        """Give the saved form of a trie of (words, label) entries; ``folds`` ignores their case."""
        ids: dict[str, int] = {}
        nodes: dict[tuple[int, int], int] = {}
        labels: dict[int, tuple[str, ...]] = {}
        for words, label in entries:
            node = 0
            for word in map(normal_form, words):
                word = word.casefold() if folds else word
                node = nodes.setdefault((node, ids.setdefault(word, len(ids))), len(nodes) + 1)
            labels[node] = tuple(sorted({*labels.get(node, ()), label}))
        if not nodes:
            raise ValueError("entries is empty; give at least one name.")
        numbers = {both: number for number, both in enumerate(sorted(set(labels.values())))}
        label_of = np.full(len(nodes) + 1, -1, np.int32)
        label_of[list(labels)] = [numbers[both] for both in labels.values()]
        parents, last_words = np.array(list(nodes), np.int64).T.copy()
        return {
            "words": pack_strings(list(ids)),
            "parents": parents,
            "last_words": last_words,
            "label_of": label_of,
            "labels": pack_strings(["|".join(filter(None, both)) for both in numbers]),
            "folds": bool(folds),
        }

    def tags(self, words: list[str]) -> list[str]:
        """Give a sentence's IOBES tags, taking the longest entry at each token from the left."""
        if not "".join(words).isascii():
            words = list(map(normal_form, words))
        ids = list(map(self._ids.get, map(str.casefold, words) if self._folds else words))
        tags: list[str] = []
        while (start := len(tags)) < len(ids):
            node, length, label = 0, 0, ""
            for position in range(start, len(ids)):
                word = ids[position]
                node = 0 if word is None else self._children.get(node * len(self._ids) + word, 0)
                if not node:
                    break
                if self._label_of[node] >= 0:
                    length, label = position + 1 - start, self._labels[self._label_of[node]]
            tags += spans_to_tags([(0, length, label)], length, "IOBES") if length else ["O"]
        return tags


def _with_normal_trie(state: State) -> State:
    """Migrate an older saved gazetteer, by rebuilding its trie with Unicode-normalised words."""
    if "trie_" not in state:
        return state
    trie = dict(state["trie_"])
    if trie.pop("normalises", False):
        return state | {"trie_": trie}
    words, labels = unpack_strings(trie["words"]), unpack_strings(trie["labels"])
    beginnings: list[tuple[str, ...]] = [()]  # by node; a parent comes before its children
    for parent, word in zip(trie["parents"].tolist(), trie["last_words"].tolist(), strict=True):
        beginnings.append((*beginnings[parent], words[word]))
    nodes = zip(beginnings, trie["label_of"].tolist(), strict=True)
    entries = ((entry, labels[label]) for entry, label in nodes if label >= 0)
    return state | {"trie_": _Trie.build(entries, trie["folds"])}


@dataclass(eq=False, repr=False)
class GazetteerFeature(ColumnFeature[_Trie]):
    """Mark the tokens that match a list of names.

    From left to right, the longest entry that starts at a token matches. The column has the
    token's place in the match, ``B``, ``I``, ``E``, or ``S`` for one word, with the entry's label
    if it has one; elsewhere ``O``. Matching takes no more steps for a longer list.

    Parameters
    ----------
    entries : list, path, or dict of these by label
        An entry is a string or a list of tokens, of at most 100 tokens. A file has one a line,
        with an optional tab and label, and is read at :meth:`fit`. An entry under several labels
        gets them all, as in ``S-LOC|PER``.
    column : str, default="gazetteer"
        The new column's name.
    case_sensitive : bool, default=True
        If false, entries and text are compared with their case folded.
    tokenizer : callable, optional
        Splits a string entry as the text was split; ``list`` gives characters. By default
        an entry matches both as split at white space and as :class:`Tokenizer` splits it.
    encoding : str, default="utf-8"
        The files' encoding.
    word_column : str, default="word"
        The key that holds the text in tokens that are dicts.

    Attributes
    ----------
    trie_ : dict
        The entries, so that a saved transformer needs no file. Its layout is private.

    Examples
    --------
    >>> feature = GazetteerFeature({"LOC": ["Tarn"], "ORG": ["Bank of Tarn"]})
    >>> (sentence,) = feature.fit_transform([["Bank", "of", "Tarn", "left", "Tarn"]])
    >>> [token["gazetteer"] for token in sentence]
    ['B-ORG', 'I-ORG', 'E-ORG', 'O', 'S-LOC']
    """

    entries: Entries
    _: KW_ONLY
    column: str = "gazetteer"
    case_sensitive: bool = True
    tokenizer: Callable[[str], list[str]] | None = None
    encoding: str = "utf-8"
    word_column: str = "word"

    _rules: ClassVar[dict[str, Rule]] = {
        **ColumnFeature._rules,
        "case_sensitive": FLAG,
        "tokenizer": one_of(None) | Rule(callable, "a function"),
    }
    _migrations = (dict, _with_normal_trie)

    def fit(self, X: Sentences | None = None, y: Labels | None = None) -> Self:
        """Read and index the entries.

        Parameters
        ----------
        X : sequence of sentences, optional
            Nothing is learned from it, but it draws a warning if no entry occurs in it.
        y : ignored
            Present for the sake of pipelines.

        Returns
        -------
        self
        """
        can_be_read = is_sequence(X) and not isinstance(X, Iterator)
        tokens = self._tokens(X if X is not None and can_be_read else [])
        sentences = tokens.by_sentence(tokens.required_words())
        self._adopt({"trie_": _Trie.build(self._split_entries(), not self.case_sensitive)})
        if len(tokens) and all(set(self._runtime.tags(words)) <= {"O"} for words in sentences):
            advice = (
                "Entries must be split and cased as the text is. Labels go in a dict, "
                "{label: [names]}; a file in a list is a Path."
            )
            warn(InputWarning("No entry of the gazetteer occurs in X.", advice))
        return self

    def _transform(self, X: Sentences) -> Samples:
        trie, tokens = self._fitted_runtime(), self._tokens(X)
        sentences = tokens.by_sentence(tokens.required_words())
        return with_column(tokens, self.column, [tag for s in sentences for tag in trie.tags(s)])

    def _build_runtime(self) -> _Trie:
        return _Trie(self.trie_)

    def _split_entries(self) -> Iterator[tuple[Sequence[str], str]]:
        """Give each entry's words and label, a second time if the tokenizer splits it more."""
        for place, entry, label in read_entries(self.entries, self.encoding):
            words = (self.tokenizer or str.split)(entry) if isinstance(entry, str) else entry
            if not (isinstance(words, list | tuple) and all(isinstance(w, str) for w in words)):
                raise ValueError(f"{place} is {brief(entry)}; give a str or a list of str.")
            if len(words) > LONGEST_ENTRY:
                raise ValueError(
                    f"{place} has {len(words)} tokens, and the limit is {LONGEST_ENTRY}. "
                    "Give each name an entry, or a line, of its own."
                )
            if words:
                yield words, label
            if self.tokenizer is None and isinstance(entry, str) and not "".join(words).isalpha():
                tokens = [entry[start:end] for start, end in token_extents(entry, "words")]
                if 0 < len(tokens) <= LONGEST_ENTRY:
                    yield tokens, label
