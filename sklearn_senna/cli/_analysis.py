"""Run every layer over a batch of texts."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, count, pairwise
from typing import NamedTuple

import numpy as np

from .._utils.streams import answer_stream
from .._utils.types import Tag
from ..tagging._decoding.decoder import Decoder, Found, Scored, Wanted
from ..tagging._extraction import entities_along, entities_of
from ..tagging._text_tagger import token_spans
from ..tags import Entity, predicate_samples, tags_to_spans
from ..tags._span_lists import SPANS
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
    frames: list[Found] | None = None  # each predicate's roles, if some layer finds them

    @property
    def words(self) -> list[str]:
        return self.split.tokens


class Analysis(NamedTuple):
    splits: Splits
    columns: dict[str, Column]
    frames: list[list[Found]] | None  # each sentence's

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


def _numbered(tags: Iterator[Tag]) -> tuple[list[Tag], np.ndarray]:
    numbers: dict[Tag, int] = defaultdict(count().__next__)
    places = np.fromiter(map(numbers.__getitem__, tags), np.int64)
    return list(numbers), places


def _of_best_paths(layer: Layer, splits: Splits) -> Column:
    tagset = layer.tagset
    if quick := layer.stages.quick_paths(splits):
        path, spans = quick
        classes = layer.tagger._fitted_runtime().classes_along(path, splits.sentence_offsets)
        in_texts = entities_along(splits, spans) if tagset.scheme else None
        return Column(tagset.classes.tolist(), classes.astype(np.int64), in_texts)

    def answer(decoder: Decoder, chunk: Scored) -> list[tuple[np.ndarray, list[Found]]]:
        path = decoder.path(chunk._replace(scores=chunk.scores.copy()))
        found = decoder.spans(chunk._replace(path=path)) if tagset.scheme else []
        return [(decoder.classes_along(path, chunk.offsets), found)]

    places, found = zip(*layer.stages.answers(layer.stages.samples(splits), answer), strict=True)
    entities = entities_of(splits, list(chain.from_iterable(found))) if tagset.scheme else None
    return Column(tagset.classes.tolist(), np.concatenate(places).astype(np.int64), entities)


def _tags_of_entities(layer: Layer, splits: Splits, by_text: list[list[Entity]]) -> Iterator[Tag]:
    tagset, firsts = layer.tagset, splits.sentence_offsets[splits.text_offsets].tolist()
    for entities, (first, stop) in zip(by_text, pairwise(firsts), strict=True):
        extents = _split(splits, slice(first, stop)).extents
        found = token_spans(entities, extents, may_overlap=tagset.scheme == SPANS)
        yield from tagset.written([span for span, _ in found], stop - first)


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
        splits = self.splits(texts)
        longest = np.diff(splits.sentence_offsets).max(initial=0)
        if self._roles and longest > MOST_TOKENS_FOR_ROLES:
            raise ValueError(
                f"a sentence has {longest:,} tokens, and the limit for roles is "
                f"{MOST_TOKENS_FOR_ROLES:,}. Break it up, or choose a --model such as en_upos."
            )
        columns = {layer.name: self._column(layer, splits) for layer in self._layers}
        if self._roles and self._finder:
            return Analysis(splits, columns, _frames(splits, self._finder, self._roles))
        return Analysis(splits, columns, None)

    def splits(self, texts: list[str]) -> Splits:
        """With no tokenizer, a text is one sentence, already split at spaces."""
        if self._tokenizer:
            return self._tokenizer._splits(texts)
        whole = Tokenizer("whitespace")._split(texts)
        return Splits.of(texts, [[split] if split.tokens else [] for split in whole])

    def _column(self, layer: Layer, splits: Splits) -> Column:
        stages, scheme = layer.stages, layer.tagger.tag_scheme_
        is_best_path = scheme is None or (scheme != SPANS and self._wanted.threshold is None)
        if stages.has_decoder and is_best_path:
            return _of_best_paths(layer, splits)
        if scheme is None:
            tags = chain.from_iterable(layer.tagger.predict(stages.samples(splits)))
            return Column(*_numbered(tags), None)
        if stages.reads_text:
            entities = stages.entities(splits.texts, 0, self._wanted)
        else:
            entities = entities_of(splits, stages.spans(stages.samples(splits), self._wanted))
        written = _tags_of_entities(layer, splits, entities) if self._needs_tags else iter(())
        return Column(*_numbered(written), entities)


def _frames(splits: Splits, finder: Layer, roles: Layer) -> list[list[Found]]:
    sentences = splits.sentences(in_documents=False)
    found = finder.tagger.predict(finder.stages.with_features(sentences))
    predicates = list(map(tags_to_spans, found))
    samples = (
        sample
        for words, own in zip(sentences, predicates, strict=True)
        for predicate in own
        for sample in predicate_samples([words], [[predicate]])
    )
    frames = answer_stream(
        samples,
        _BATCH_TOKENS,
        lambda X, _: roles.tagger.predict_spans(roles.stages.with_features(X)),
    )
    return [[next(frames) for _ in own] for own in predicates]
