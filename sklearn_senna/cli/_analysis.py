"""Run every layer over a batch of texts."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from .._finding import Batch, TextBatch, Wanted
from .._finding.spans import ScoredSpans
from .._utils.streams import answer_stream
from .._utils.types import Tag
from ..tags import Entity, Span, predicate_samples
from ..text._bulk import Splits
from ..text._tokenizer import Split, Tokenizer
from ._models import Layer

# A sentence is tagged again for each predicate, so its roles take quadratic time and room.
MOST_TOKENS_FOR_ROLES = 2000
_BATCH_TOKENS = 20_000


class Column(NamedTuple):
    """One layer's answers."""

    tags: list[Tag]
    places: np.ndarray  # each token's in ``tags``
    entities: list[list[Entity]] | None  # each text's; plain tags have none


@dataclass
class Sentence:
    split: Split
    tags: dict[str, Sequence[Tag]] = field(default_factory=dict)
    frames: list[ScoredSpans] | None = None  # each predicate's roles, if some layer finds them

    @property
    def words(self) -> list[str]:
        return self.split.tokens


class Analysis(NamedTuple):
    splits: Splits
    columns: dict[str, Column]
    frames: list[list[ScoredSpans]] | None  # each sentence's

    def sentences(self, text: int) -> Iterator[Sentence]:
        for number in range(*self.splits.text_offsets[text : text + 2]):
            own = slice(*self.splits.sentence_offsets[number : number + 2])
            tags = {
                name: [column.tags[place] for place in column.places[own].tolist()]
                for name, column in self.columns.items()
            }
            frames = None if self.frames is None else self.frames[number]
            yield Sentence(_split(self.splits, own), dict(tags), frames)


def _split(splits: Splits, tokens: slice) -> Split:
    extents = zip(splits.starts[tokens].tolist(), splits.ends[tokens].tolist(), strict=True)
    return Split(splits.words[tokens], list(extents))


class _WholeTexts(Tokenizer):
    """Takes each text for one sentence, already split at spaces."""

    def _splits(self, texts: list[str]) -> Splits:
        return Splits.of(texts, [[split] if split.tokens else [] for split in self._split(texts)])


class Analyser:
    """``finder`` gives the predicates, where a layer finds roles."""

    def __init__(
        self,
        layers: Sequence[Layer],
        finder: Layer | None,
        tokenizer: Tokenizer | None,
        wanted: Wanted,
        needs_tags: bool,
    ) -> None:
        self._layers = [layer for layer in layers if not layer.finds_roles]
        self._roles = next((layer for layer in layers if layer.finds_roles), None)
        self._finder = finder
        self._tokenizer = tokenizer
        self._wanted = wanted
        self._needs_tags = needs_tags

    def __call__(self, texts: list[str]) -> Analysis:
        batch = self.batch(texts)
        splits = batch.splits
        longest = np.diff(splits.sentence_offsets).max(initial=0)
        if self._roles and longest > MOST_TOKENS_FOR_ROLES:
            raise ValueError(
                f"a sentence has {longest:,} tokens, and the limit for roles is "
                f"{MOST_TOKENS_FOR_ROLES:,}. Break it up, or choose a --model such as en_upos."
            )
        columns = {layer.name: self._column(layer, batch) for layer in self._layers}
        if self._roles and self._finder:
            return Analysis(splits, columns, _frames(batch, self._finder, self._roles))
        return Analysis(splits, columns, None)

    def batch(self, texts: list[str]) -> Batch:
        return TextBatch(texts, self._tokenizer or _WholeTexts("whitespace"))

    def _column(self, layer: Layer, batch: Batch) -> Column:
        if not self._needs_tags and layer.finder.scheme:
            spans = layer.finder.find(batch, self._wanted)
            return Column([], np.empty(0, np.int64), batch.entities(spans))
        tags, places, marked = layer.finder.tag(batch, self._wanted)
        return Column(tags, places, None if marked is None else batch.entities(marked))


def _frames(batch: Batch, finder: Layer, roles: Layer) -> list[list[list[tuple[Span, float]]]]:
    sentences = list(map(list, batch.sentences))
    predicates = [[span for span, _ in pairs] for pairs in finder.finder.predict_spans(batch)]
    samples = (
        sample
        for words, own in zip(sentences, predicates, strict=True)
        for predicate in own
        for sample in predicate_samples([words], [[predicate]])
    )
    frames = answer_stream(
        samples,
        _BATCH_TOKENS,
        lambda X, _: roles.finder.predict_spans(roles.finder.batch_of_sentences(X)),
    )
    return [[next(frames) for _ in own] for own in predicates]
