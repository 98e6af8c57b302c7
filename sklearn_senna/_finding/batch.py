"""Batches of documents, and the conversion of their spans between characters and tokens.

``Spans`` count characters within each document; ``TokenSpans`` count tokens through the batch.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from functools import cached_property
from itertools import pairwise

import numpy as np
from sklearn.base import BaseEstimator

from .._encoding.context import document_ranges, has_documents, in_same_documents
from .._encoding.documents import check_text
from .._encoding.sentences import LONGEST_TOKEN, Tokens, check_sentences
from .._utils.messages import located
from .._utils.types import Sentence, Sentences, State
from ..tags import Entity
from ..text._bulk import Splits
from ..text._tokenizer import Tokenizer
from .spans import Spans, TokenSpans, batch_positions, named_tuples

# About so much text goes in one batch: enough to spread the cost of a call, and no more.
BATCH_CHARACTERS = 100_000

# A pipeline's steps take about so many tokens at once, as they may add a wide vector to each.
_STEP_TOKENS = 20_000

# Gives the entities of each of some texts.
TextSearch = Callable[[list[str]], Sequence[Sequence[Entity]]]


class Batch:
    """Documents as texts and as sentences of tokens. Each form is made when first asked for.

    ``splits`` has each token's ``starts`` and ``ends`` in its text, each sentence's first token
    (``sentence_offsets``) and each text's first sentence (``text_offsets``). ``sentences`` are the
    tokens as a tagger takes them, with any columns. ``first`` is the number of the first document
    in the caller's input, for messages.
    """

    first: int
    texts: list[str]
    splits: Splits
    sentences: Sequence[Sentence]
    # The number that messages give the first sentence.
    first_sentence = 0

    @property
    def bare_words(self) -> Sequence[str] | None:
        """All the tokens end to end, if they are known to be text with no columns."""
        return None

    def parts(self) -> Iterator[tuple[int, Sequence[Sentence]]]:
        """Give the sentences in runs that are small enough to hold, each with its first's place."""
        yield 0, self.sentences

    def located(self) -> AbstractContextManager[None]:
        """Make an error about one of the sentences say which of the caller's documents it is in."""
        return nullcontext()

    def search(self, find: TextSearch) -> Spans:
        """Let a function of texts, such as a rule, find spans."""
        return Spans.of(find(self.texts))

    @cached_property
    def token_offsets(self) -> np.ndarray:
        """Document ``i`` has the tokens from ``token_offsets[i]`` up to the next offset."""
        return self.splits.sentence_offsets[self.splits.text_offsets]

    @property
    def sentence_documents(self) -> np.ndarray:
        """The place in the batch of each sentence's document."""
        return np.arange(len(self.texts)).repeat(np.diff(self.splits.text_offsets))

    def in_characters(self, spans: TokenSpans) -> Spans:
        """Give spans of tokens as stretches of their documents' texts."""
        documents = self.token_offsets.searchsorted(spans.starts, "right") - 1
        starts, ends = self.splits.starts[spans.starts], self.splits.ends[spans.ends - 1]
        return Spans(documents, starts, ends, spans.labels, spans.probabilities)

    def in_tokens(self, spans: Spans) -> TokenSpans:
        """Widen spans to whole tokens, and cut them where a sentence ends. They may overlap."""
        splits, offsets = self.splits, self.splits.sentence_offsets
        documents = np.arange(len(self.texts)).repeat(np.diff(self.token_offsets))
        starts = batch_positions(documents, splits.ends).searchsorted(
            batch_positions(spans.documents, spans.starts), "right"
        )
        ends = batch_positions(documents, splits.starts).searchsorted(
            batch_positions(spans.documents, spans.ends)
        )
        first_sentences = np.searchsorted(offsets, starts, "right") - 1
        # A span that covers no token has no part.
        n_parts = (np.searchsorted(offsets, ends) - first_sentences) * (starts < ends)
        rows = np.arange(len(starts)).repeat(n_parts)
        part_numbers = np.arange(len(rows)) - (n_parts.cumsum() - n_parts)[rows]
        sentences = first_sentences[rows] + part_numbers
        return TokenSpans(
            np.maximum(starts[rows], offsets[sentences]),
            np.minimum(ends[rows], offsets[sentences + 1]),
            spans.labels[rows],
            spans.probabilities[rows],
        ).in_order()

    def entities(self, spans: Spans) -> list[list[Entity]]:
        """Give each document's entities, from spans that stand in order."""
        texts, starts, ends = self.texts, spans.starts.tolist(), spans.ends.tolist()
        extents = zip(spans.documents.tolist(), starts, ends, strict=True)
        covered = [texts[document][start:end] for document, start, end in extents]
        columns = starts, ends, spans.labels.tolist(), covered, spans.probabilities.tolist()
        entities = list(named_tuples(Entity, *columns))
        bounds = spans.documents.searchsorted(np.arange(len(texts) + 1)).tolist()
        return [entities[first:stop] for first, stop in pairwise(bounds)]


class TextBatch(Batch):
    """Raw texts, each a document. ``name`` is that of the caller's argument, for messages."""

    def __init__(
        self, texts: Iterable[str], tokenizer: Tokenizer, first: int = 0, name: str = "texts"
    ) -> None:
        self.texts = [check_text(text, index, name) for index, text in enumerate(texts, first)]
        self.first = first
        self._name = name
        self._tokenizer = tokenizer

    @cached_property
    def splits(self) -> Splits:  # type: ignore[override]
        return self._tokenizer._splits(self.texts)

    @cached_property
    def sentences(self) -> Sequence[Sentence]:  # type: ignore[override]
        return self.splits.sentences()

    @property
    def bare_words(self) -> Sequence[str]:
        return self.splits.words

    def located(self) -> AbstractContextManager[None]:
        if max(map(len, self.texts), default=0) > LONGEST_TOKEN:
            self._refuse_long_tokens()
        if len(self.texts) == 1:
            return located(f"document {self.first} of {self._name}")
        last = self.first + len(self.texts) - 1
        return located(f"in documents {self.first} to {last} of {self._name}")

    def _refuse_long_tokens(self) -> None:
        """Name such a token by its text and offset, which a tagger's own check would not know."""
        lengths = self.splits.ends - self.splits.starts
        if lengths.max(initial=0) > LONGEST_TOKEN:
            token = lengths.argmax()
            document = self.first + self.token_offsets.searchsorted(token, "right") - 1
            raise ValueError(
                f"document {document} of {self._name}: the token at offset "
                f"{self.splits.starts[token]:,} has {lengths[token]:,} characters, and the limit "
                f"is {LONGEST_TOKEN:,}. If it is a run such as base64, cut it out of the text."
            )

    def __getstate__(self) -> State:
        """Pickle the tokens in place of the tokenizer, which may hold a whole tagger."""
        names = "texts", "first", "_name", "splits"
        return {name: getattr(self, name) for name in names}


class SentenceBatch(Batch):
    """Sentences of tokens. Each is a document, whose text has one space between its words."""

    def __init__(
        self, X: Sentences, word_column: str = "word", first: int = 0, name: str = "X"
    ) -> None:
        self.sentences = check_sentences(X, name, first)
        self.first = self.first_sentence = first
        self._word_column = word_column

    @cached_property
    def tokens(self) -> Tokens:
        numbers = range(self.first, self.first + len(self.sentences))
        return Tokens(self.sentences, self._word_column, numbers)

    @cached_property
    def splits(self) -> Splits:  # type: ignore[override]
        # A token with no text still needs a place, or no span could be counted in characters.
        words = [word or "\ufffd" for word in self.tokens.words]
        return Splits.of_joined(self.tokens.by_sentence(words))

    @cached_property
    def texts(self) -> list[str]:  # type: ignore[override]
        return self.splits.texts

    def search(self, find: TextSearch) -> Spans:
        self.tokens.required_words()
        return super().search(find)


class TransformedBatch(Batch):
    """A batch after a pipeline's steps. Its tokens keep their places in the caller's texts."""

    def __init__(self, source: Batch, steps: Sequence[BaseEstimator], word_column: str) -> None:
        self.first, self.first_sentence = source.first, source.first_sentence
        self.texts, self.splits = source.texts, source.splits
        self._source = source
        self._steps = steps
        self._word_column = word_column

    @cached_property
    def sentences(self) -> Sequence[Sentence]:  # type: ignore[override]
        return [sentence for _, part in self.parts() for sentence in part]

    def parts(self) -> Iterator[tuple[int, Sequence[Sentence]]]:
        for first, sentences in self._source.parts():
            for places in document_ranges(sentences, _STEP_TOKENS):
                part = sentences[places.start : places.stop]
                for step in self._steps if part else ():  # some transformers refuse an empty list
                    part = _transformed(step, part)
                yield first + places.start, part

    @property
    def bare_words(self) -> Sequence[str] | None:
        return None if self._steps else self._source.bare_words

    def located(self) -> AbstractContextManager[None]:
        return self._source.located()

    def search(self, find: TextSearch) -> Spans:
        """Search the texts as the steps rewrote them; give the spans in the original texts."""
        with self.located():
            words = Tokens(self.sentences, self._word_column).required_words()
        extents = list(zip(self.splits.starts.tolist(), self.splits.ends.tolist(), strict=True))
        bounds = pairwise(self.token_offsets.tolist())
        rewritten = [
            _rewritten(text, words[first:stop], extents[first:stop])
            for text, (first, stop) in zip(self.texts, bounds, strict=True)
        ]
        by_document = []
        found = find([text for text, _, _ in rewritten])
        for entities, (_, starts, ends) in zip(found, rewritten, strict=True):
            by_document.append(
                [e._replace(start=starts[e.start], end=ends[e.end - 1]) for e in entities]
            )
        return Spans.of(by_document)


def _transformed(step: BaseEstimator, sentences: Sequence[Sentence]) -> Sequence[Sentence]:
    """Apply a pipeline's step, which must keep every token."""
    name = f"what the step {type(step).__name__} gives"
    result = check_sentences(step.transform(sentences), name)
    if list(map(len, result)) != list(map(len, sentences)):
        raise ValueError(
            f"the step {type(step).__name__} adds or drops tokens, so spans cannot be placed in "
            "the text. Let it change each token in place. To drop words, open the pipeline with "
            "Tokenizer(stop_words=...)."
        )
    # A caller's step may build plain lists, which know no document.
    return result if has_documents(result) else in_same_documents(sentences, result)


def _rewritten(
    text: str, words: list[str], extents: list[tuple[int, int]]
) -> tuple[str, list[int], list[int]]:
    """Put words in the place of a text's tokens.

    Give the new text, and for each of its characters where its source starts and ends in ``text``.
    """
    parts: list[str] = []
    starts: list[int] = []
    ends: list[int] = []
    done = 0
    for word, (start, end) in zip([*words, ""], [*extents, (len(text), len(text))], strict=True):
        parts += text[done:start], word
        is_same_length = len(word) == end - start
        exact = range(done, end if is_same_length else start)
        starts += exact
        ends += (position + 1 for position in exact)
        if not is_same_length:
            starts += [start] * len(word)
            ends += [end] * len(word)
        done = end
    return "".join(parts), starts, ends
